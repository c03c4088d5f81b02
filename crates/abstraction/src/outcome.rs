//! The result of a compression, with its inventions named.

use std::fmt;

use dreamcoder_language::{Deadline, Invention, Library, Primitive, Term, Type};
use foldhash::{HashMap, HashSet};

use crate::SpaceSize;
use crate::corpus::{CorpusInvention, IndexedCorpus};

/// Programs, written with new inventions.
#[derive(Clone, Debug)]
pub struct Compression {
    /// The inventions, each after those that it calls.
    pub inventions: Vec<Definition>,
    /// The programs of each task, in the order given. They call inventions by their symbols.
    pub programs: Vec<Vec<Term>>,
    /// The leaves of all programs and of the inventions above, before and after.
    pub sizes: [usize; 2],
    /// The objective, before and after.
    pub scores: [f64; 2],
    /// What cut the work short, if anything did.
    pub limit: Option<Limit>,
    /// The first version space that was built.
    pub spaces: Option<SpaceSize>,
}

/// An invention with a name.
#[derive(Clone, Debug)]
pub struct Definition {
    /// The name and type, as a [symbol](Primitive::symbol). An untyped invention has type `t0`.
    pub symbol: Primitive,
    /// A closed term.
    pub body: Term,
    /// How often programs and other inventions call it.
    pub uses: usize,
    /// By how much the objective would fall without it, if that was worked out.
    pub saving: Option<f64>,
}

/// A limit that was reached. The result is then the best that had been found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// The deadline passed.
    Time,
    /// The work would not fit in the memory.
    Memory,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Time { "time" } else { "memory" })
    }
}

impl Compression {
    /// Adds the typed inventions to `library`, with `spell` applied to their bodies, and replaces
    /// their symbols in the programs by the inventions themselves.
    pub(crate) fn linked(
        &self,
        mut library: Library,
        spell: impl Fn(Term) -> Term,
    ) -> (Library, Vec<Vec<Term>>) {
        let mut meanings = HashMap::default();
        let link = |term: &Term, meanings: &HashMap<Term, Term>| {
            term.map_leaves(&|leaf, _| meanings.get(leaf).unwrap_or(leaf).clone())
        };
        for definition in &self.inventions {
            let invention = Invention::new(spell(link(&definition.body, &meanings)))
                .expect("the scorer checked its type");
            // Rewriting may have made two old inventions equal. Only the first is then added.
            let _ = library.add(definition.symbol.name().to_owned(), invention.clone());
            meanings.insert(Term::Primitive(definition.symbol.clone()), Term::Invention(invention));
        }
        let programs = self
            .programs
            .iter()
            .map(|programs| programs.iter().map(|program| link(program, &meanings)).collect());
        (library, programs.collect())
    }
}

impl IndexedCorpus<'_> {
    /// The inventions that are not fixed, and all programs in the corpus's order.
    /// Savings are worked out until the `deadline`, if there is one.
    pub fn named(&self, deadline: Option<&Deadline>) -> (Vec<Definition>, Vec<Term>) {
        let mut ordered = Vec::new();
        self.members.iter().for_each(|member| self.after_callees(member, &mut ordered));
        let symbols = self.symbols(&ordered);
        let spell = |term: &Term| {
            term.map_leaves(&|leaf, _| {
                symbols
                    .get(leaf)
                    .map_or_else(|| leaf.clone(), |symbol| Term::Primitive(symbol.clone()))
            })
        };
        let mut uses: HashMap<&Term, usize> =
            ordered.iter().map(|member| (&member.stand_in, 0)).collect();
        for text in self.texts() {
            text.form.for_each_leaf(&mut |leaf, _| {
                uses.get_mut(leaf).into_iter().for_each(|uses| *uses += 1)
            });
        }
        let define = |member: &&CorpusInvention| Definition {
            symbol: symbols[&member.stand_in].clone(),
            body: spell(&member.body.form),
            uses: uses[&member.stand_in],
            saving: deadline
                .filter(|deadline| !deadline.has_passed())
                .and_then(|_| Some(self.score - self.without(member.leaf)?.score)),
        };
        (
            ordered.iter().map(define).collect(),
            self.programs.iter().map(|program| spell(&program.text.form)).collect(),
        )
    }

    fn after_callees<'a>(
        &'a self,
        member: &'a CorpusInvention,
        ordered: &mut Vec<&'a CorpusInvention>,
    ) {
        if !member.is_fixed && ordered.iter().all(|earlier| earlier.leaf != member.leaf) {
            let callees =
                self.members.iter().filter(|callee| member.body.form.mentions(&callee.stand_in));
            callees.for_each(|callee| self.after_callees(callee, ordered));
            ordered.push(member);
        }
    }

    /// An old invention keeps its name. New ones are numbered on from the last.
    fn symbols(&self, members: &[&CorpusInvention]) -> HashMap<Term, Primitive> {
        let given = || self.problem.given.iter();
        let in_base = self
            .problem
            .base
            .iter()
            .flat_map(|base| base.productions())
            .map(|production| production.name());
        let in_programs = self.rewriter.leaves.terms().iter().filter_map(|term| match term {
            Term::Primitive(primitive) => Some(primitive.name()),
            _ => None,
        });
        let taken: HashSet<&str> =
            in_base.chain(in_programs).chain(given().map(|given| given.name.as_str())).collect();
        let last =
            given().filter_map(|given| given.name.strip_prefix('f')?.parse::<u32>().ok()).max();
        let mut fresh = (last.map_or(0, |last| u64::from(last) + 1)..)
            .map(|number| format!("f{number}"))
            .filter(|name| !taken.contains(name.as_str()));
        let symbol = |member: &&CorpusInvention| {
            let term = &member.stand_in;
            let old = given()
                .find(|given| !member.is_new && given.leaf == *term)
                .map(|given| given.name.clone());
            let ty = if let Term::Invention(invention) = term {
                invention.ty().clone()
            } else {
                Type::Variable(0)
            };
            (term.clone(), Primitive::symbol(&old.or_else(|| fresh.next()).unwrap_or_default(), ty))
        };
        members.iter().map(symbol).collect()
    }
}
