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
use token::Token;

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

    /// The comma at this byte may part thousands.
    pub(super) fn comma(at: usize) -> Self {
        Self::new(at..at + 1, format!("{}.", crate::input::DOUBTFUL_COMMA))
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
        let chain = Self::read(&mut parser)?;
        parser.end().map(|()| chain)
    }

    fn read(parser: &mut Parser) -> Result<Self, Fault> {
        let mut chain = Self { sides: vec![parser.sum()?], relations: Vec::new() };
        while let Some(relation) = parser.relation() {
            chain.relations.push(relation);
            chain.sides.push(parser.sum()?);
        }
        if chain.relations.is_empty() {
            parser.end()?;
            return Err(parser.fault("this needs a comparison, as in `worst <= 3b + 3` or `b >= 2n`."));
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

/// Inequalities joined by `and`, and those by `or`.
#[derive(Clone, Debug)]
pub(super) struct Disjunction(Vec<Vec<Inequality>>);

impl Disjunction {
    pub(super) fn parse(text: &str, part: Range<usize>, names: &[&str]) -> Result<Self, Fault> {
        let (mut parser, mut cases) = (Parser::new(text, part, names)?, Vec::new());
        while cases.is_empty() || parser.take_word("or") {
            let case = cases.push_mut(vec![Inequality::read(&mut parser)?]);
            while parser.take_word("and") {
                case.push(Inequality::read(&mut parser)?);
            }
        }
        parser.end().map(|()| Self(cases))
    }

    pub(super) fn uses(&self, name: usize) -> bool {
        self.0.iter().flatten().any(|inequality| inequality.uses(name))
    }

    /// The verdict, where an inequality that has no value is open.
    pub(super) fn judge(&self, of: &dyn Fn(usize) -> Option<Span>) -> Verdict {
        let one = |inequality: &Inequality| {
            let is_known =
                !inequality.contains(&|term| matches!(term, Term::Name(index) if of(*index).is_none()));
            let judged = is_known.then(|| inequality.judge(&|index| of(index).expect("it is known")));
            judged.and_then(Result::ok).map_or(Verdict::Open, |(verdict, _)| verdict)
        };
        self.0.iter().filter_map(|case| case.iter().map(one).max()).min().expect("there is a case")
    }
}

/// Where the word `if` stands in `text[part]`.
pub(super) fn find_if(text: &str, part: Range<usize>) -> Result<Option<Range<usize>>, Fault> {
    Ok(token::split(text, part)?
        .into_iter()
        .find(|(token, _)| *token == Token::Word("if"))
        .map(|found| found.1))
}
