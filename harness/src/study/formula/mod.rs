//! Formulas and inequalities, as a mathematician writes them.

mod number;
mod parse;
mod span;
mod term;
#[cfg(test)]
mod tests;
mod token;

pub(super) use number::Number;
pub(super) use span::{Span, Undefined};
pub(super) use term::Term;

use crate::figures::Verdict;
use parse::Parser;
use span::Relation;
use std::ops::Range;
use term::Operation;

/// What is wrong with a text, and at which of its bytes.
#[derive(Debug)]
pub(super) struct Fault {
    place: Range<usize>,
    what: String,
}

impl Fault {
    pub(super) fn new(place: Range<usize>, what: impl Into<String>) -> Self {
        Self { place, what: what.into() }
    }

    /// The message, and then the part of `text` around the fault with the place marked.
    pub(super) fn show(&self, text: &str) -> String {
        const AROUND: usize = 40;
        let before = text[..self.place.start].chars().count();
        let skipped = before.saturating_sub(AROUND);
        let shown = text.chars().skip(skipped).take(2 * AROUND).map(|c| if c.is_control() { ' ' } else { c });
        let marks = "^".repeat(text[self.place.clone()].chars().count().clamp(1, AROUND));
        let indent = " ".repeat(before - skipped);
        format!("column {}: {}\n  {}\n  {indent}{marks}", before + 1, self.what, shown.collect::<String>())
    }
}

/// The formula in `text[part]`, over `names`, which are in lower case.
pub(super) fn formula(text: &str, part: Range<usize>, names: &[&str]) -> Result<Term, Fault> {
    let mut parser = Parser::new(text, part, names)?;
    let term = parser.sum()?;
    parser.end().map(|()| term)
}

/// A chain of comparisons, such as `a <= b < c`.
#[derive(Clone, Debug)]
pub(super) struct Inequality {
    sides: Vec<Term>,
    relations: Vec<Relation>,
}

impl Inequality {
    /// The inequality in `text[part]`, over `names`, which are in lower case.
    pub(super) fn parse(text: &str, part: Range<usize>, names: &[&str]) -> Result<Self, Fault> {
        let mut parser = Parser::new(text, part, names)?;
        let mut chain = Self { sides: vec![parser.sum()?], relations: Vec::new() };
        while let Some(relation) = parser.relation() {
            chain.relations.push(relation);
            chain.sides.push(parser.sum()?);
        }
        parser.end()?;
        if chain.relations.is_empty() {
            return Err(parser.fault("a claim needs a comparison, as in `worst <= 3b + 3`."));
        }
        Ok(chain)
    }

    /// Whether the name with this index occurs.
    pub(super) fn uses(&self, name: usize) -> bool {
        self.contains(&|term| matches!(term, Term::Name(index) if *index == name))
    }

    /// Whether `log` occurs with no base, which readers take in different ways.
    pub(super) fn has_bare_log(&self) -> bool {
        self.contains(&|term| matches!(term, Term::Apply(Operation::Log, arguments) if arguments.len() == 1))
    }

    fn contains(&self, test: &dyn Fn(&Term) -> bool) -> bool {
        self.sides.iter().any(|side| side.contains(test))
    }

    /// The verdict, and the inequality with each side's value in its place.
    pub(super) fn judge(&self, of: &dyn Fn(usize) -> Span) -> Result<(Verdict, String), Undefined> {
        let mut left = self.sides[0].value(of)?;
        let (mut verdict, mut shown) = (Verdict::Holds, left.to_string());
        for (relation, side) in self.relations.iter().zip(&self.sides[1..]) {
            let right = side.value(of)?;
            verdict = verdict.max(relation.judge(left, right));
            shown = format!("{shown} {} {right}", relation.symbol());
            left = right;
        }
        Ok((verdict, shown))
    }
}
