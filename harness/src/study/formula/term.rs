//! A parsed formula and its value.

use super::number::Number;
use super::span::{Span, Undefined};
use std::ops::RangeInclusive;

#[derive(Clone, Debug)]
pub(crate) enum Term {
    Number(Number),
    /// An index into the names that the parser was given.
    Name(usize),
    Apply(Operation, Vec<Term>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operation {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Negate,
    Abs,
    Ceil,
    Floor,
    Sqrt,
    Exp,
    Log,
    Ln,
    Log2,
    Log10,
    Harmonic,
    Min,
    Max,
}

/// Each function's name, and the arguments that it takes.
pub(super) const FUNCTIONS: &[(&str, Operation, RangeInclusive<usize>)] = &[
    ("abs", Operation::Abs, 1..=1),
    ("ceil", Operation::Ceil, 1..=1),
    ("floor", Operation::Floor, 1..=1),
    ("sqrt", Operation::Sqrt, 1..=1),
    ("exp", Operation::Exp, 1..=1),
    ("log", Operation::Log, 1..=2),
    ("ln", Operation::Ln, 1..=1),
    ("log2", Operation::Log2, 1..=1),
    ("lg", Operation::Log2, 1..=1),
    ("log10", Operation::Log10, 1..=1),
    ("h", Operation::Harmonic, 1..=1),
    ("min", Operation::Min, 2..=usize::MAX),
    ("max", Operation::Max, 2..=usize::MAX),
];

impl Term {
    /// All that the term may be worth, given what each name may be.
    pub(crate) fn value(&self, of: &dyn Fn(usize) -> Span) -> Result<Span, Undefined> {
        let (operation, arguments) = match self {
            Self::Number(number) => return Ok(Span::from(*number)),
            Self::Name(index) => return Ok(of(*index)),
            Self::Apply(operation, arguments) => (operation, arguments),
        };
        let first = arguments[0].value(of)?;
        let second = || arguments[1].value(of);
        let fold =
            |pick| arguments[1..].iter().try_fold(first, |all, next| all.corners(next.value(of)?, pick));
        match operation {
            Operation::Add => first.plus(second()?),
            Operation::Subtract => first.plus(second()?.negated()),
            Operation::Multiply => first.times(second()?),
            Operation::Divide => first.over(second()?),
            Operation::Power => first.pow(second()?),
            Operation::Negate => Ok(first.negated()),
            Operation::Abs => Ok(first.abs()),
            Operation::Ceil => Ok(first.rising(Number::ceil)),
            Operation::Floor => Ok(first.rising(Number::floor)),
            Operation::Sqrt => first.pow(Span::from(0.5)),
            Operation::Exp => Ok(first.rising(|power| power.through(f64::exp))),
            Operation::Log if arguments.len() == 2 => {
                first.logarithm(f64::log2)?.over(second()?.logarithm(f64::log2)?)
            }
            Operation::Log | Operation::Ln => first.logarithm(f64::ln),
            Operation::Log2 => first.logarithm(f64::log2),
            Operation::Log10 => first.logarithm(f64::log10),
            Operation::Harmonic if first.low < Number::ZERO => Err("takes H of a negative number"),
            Operation::Harmonic => Ok(first.rising(Number::harmonic)),
            Operation::Min => fold(Number::min),
            Operation::Max => fold(Number::max),
        }
    }

    /// Whether the term, or any part of it, passes `test`.
    pub(crate) fn contains(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        test(self) || matches!(self, Self::Apply(_, parts) if parts.iter().any(|part| part.contains(test)))
    }
}
