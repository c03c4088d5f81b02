//! SMT-LIB's syntax: lists, symbols, string literals and comments.

use dreamcoder_language::syntax::MAX_NESTING;

use super::is_blank;

/// The most lists and words that one command may have.
const MAX_PARTS: usize = 1_000_000;

#[derive(Debug, PartialEq)]
pub enum Expression<'a> {
    /// A symbol or a number.
    Word(&'a str),
    Text(String),
    List(Vec<Self>),
}

/// A line, and what is wrong there.
pub type LineError = (usize, String);

/// The outermost expressions of a text, each with the line that it starts on.
pub struct Reader<'a> {
    rest: &'a str,
    line: usize,
    parts: usize,
}

impl<'a> Iterator for Reader<'a> {
    type Item = Result<(usize, Expression<'a>), LineError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.peek()?;
        self.parts = 0;
        let line = self.line;
        Some(self.expression(0).map(|expression| (line, expression)).map_err(|why| (line, why)))
    }
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1, parts: 0 }
    }

    fn expression(&mut self, depth: usize) -> Result<Expression<'a>, String> {
        self.parts += 1;
        match self.peek() {
            _ if depth > MAX_NESTING => Err(format!("nested more than {MAX_NESTING} deep")),
            _ if self.parts > MAX_PARTS => Err(format!("it has more than {MAX_PARTS} parts")),
            None => Err("a `(` is never closed".into()),
            Some(')') => Err("a `)` closes nothing".into()),
            Some('(') => {
                self.take(1);
                let mut items = Vec::new();
                while self.peek() != Some(')') {
                    items.push(self.expression(depth + 1)?);
                }
                self.take(1);
                Ok(Expression::List(items))
            }
            Some('|') => self.quoted('|').map(Expression::Word),
            Some('"') => {
                let mut text = self.quoted('"')?.to_owned();
                while self.rest.starts_with('"') {
                    text.push('"');
                    text += self.quoted('"')?;
                }
                unescaped(&text.replace("\r\n", "\n")).map(Expression::Text)
            }
            Some(_) => {
                let end = self.rest.find(|c| is_blank(c) || "()\";|".contains(c));
                Ok(Expression::Word(self.take(end.unwrap_or(self.rest.len()))))
            }
        }
    }

    /// Consumes a quoted token, and returns the text between its two `quote`s.
    fn quoted(&mut self, quote: char) -> Result<&'a str, String> {
        let length =
            self.rest[1..].find(quote).ok_or_else(|| format!("a `{quote}` is never closed"))?;
        Ok(&self.take(length + 2)[1..=length])
    }

    /// Skips whitespace and comments, and returns the next character.
    fn peek(&mut self) -> Option<char> {
        loop {
            self.take(self.rest.len() - self.rest.trim_start_matches(is_blank).len());
            if !self.rest.starts_with(';') {
                return self.rest.chars().next();
            }
            self.take(self.rest.find(['\n', '\r']).unwrap_or(self.rest.len()));
        }
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        let ends_line = |&(at, byte): &(usize, u8)| {
            byte == b'\n' || (byte == b'\r' && !taken[at..].starts_with("\r\n"))
        };
        self.line += taken.bytes().enumerate().filter(ends_line).count();
        self.rest = rest;
        taken
    }
}

/// Decodes the escapes `\uXXXX` and `\u{X}`. Any other backslash is literal.
fn unescaped(text: &str) -> Result<String, String> {
    let mut pieces = text.split("\\u");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (digits, rest) = match piece.strip_prefix('{') {
            Some(inner) => inner.split_once('}'),
            None => piece.split_at_checked(4),
        }
        .unwrap_or_default();
        let is_hex = digits.len() <= 5 && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
        match u32::from_str_radix(digits, 16).ok().filter(|&code| is_hex && code < 0x30000) {
            Some(code) => {
                let lone = || {
                    format!("the escape for {digits} is half of a UTF-16 pair, and no character")
                };
                plain.push(char::from_u32(code).ok_or_else(lone)?);
                plain += rest;
            }
            None => plain.extend(["\\u", piece]),
        }
    }
    Ok(plain)
}
