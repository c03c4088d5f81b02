//! From a file's bytes to its text, and back to the same bytes.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::records::line_after;

/// The encoding of the file's byte-order mark, or else the one `given`, or else UTF-8.
pub fn of(bytes: &[u8], given: Option<&'static Encoding>) -> &'static Encoding {
    Encoding::for_bom(bytes).map(|(marked, _)| marked).or(given).unwrap_or(UTF_8)
}

/// A file's text, with any byte-order mark, and its encoding. An error is a line and a message.
pub fn decode(
    bytes: Vec<u8>,
    given: Option<&'static Encoding>,
) -> Result<(String, &'static Encoding), (usize, String)> {
    let encoding = of(&bytes, given);
    let (text, is_malformed) = encoding.decode_without_bom_handling(&bytes);
    let line = |sought: char| line_after(text.split(sought).next().unwrap_or_default());
    let (name, remedy) = (encoding.name(), "name its encoding with --encoding, such as");
    if is_malformed {
        return Err((
            line(char::REPLACEMENT_CHARACTER),
            format!("the text is not valid {name}: {remedy} windows-1252"),
        ));
    }
    if text.contains('\0') {
        return Err((line('\0'), format!("it has zero bytes: if it is text, {remedy} utf-16le")));
    }
    let text = match text {
        Cow::Borrowed(_) => String::from_utf8(bytes).expect("it was decoded as it is"),
        Cow::Owned(text) if encode(&text, encoding).is_some_and(|again| *again == bytes) => text,
        Cow::Owned(_) => {
            return Err((
                1,
                format!("it cannot be written back unchanged in {name}: save it as UTF-8"),
            ));
        }
    };
    Ok((text, encoding))
}

/// `None` if the encoding lacks one of the characters.
pub fn encode<'a>(text: &'a str, encoding: &'static Encoding) -> Option<Cow<'a, [u8]>> {
    // `encoding_rs` decodes UTF-16, but cannot encode it.
    let units = |bytes: fn(u16) -> [u8; 2]| Some(text.encode_utf16().flat_map(bytes).collect());
    if encoding == UTF_16LE {
        units(u16::to_le_bytes)
    } else if encoding == UTF_16BE {
        units(u16::to_be_bytes)
    } else {
        let (bytes, _, is_lossy) = encoding.encode(text);
        (!is_lossy).then_some(bytes)
    }
}
