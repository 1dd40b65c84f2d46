//! The best that a row knows of its figure, and what kind of figure that is.

use super::Record;
use crate::figures::{Estimate, Worst};

/// What is known of a value beside the value itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Doubt {
    /// It is exact.
    None,
    /// It is an estimate, with this confidence interval if it has one.
    Estimate(Option<(f64, f64)>),
    /// It is a bracket's lower end, and this is the upper.
    UpTo(f64),
    /// The true value may be any amount higher.
    AtLeast,
}

/// A figure of any kind. An unbounded one is exactly infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Reading {
    pub(crate) value: f64,
    pub(crate) doubt: Doubt,
}

impl Reading {
    pub(crate) fn exact(value: f64) -> Self {
        Self { value, doubt: Doubt::None }
    }

    fn of_worst(worst: Worst) -> Self {
        match worst {
            Worst::Exact(count) => Self::exact(count as f64),
            Worst::Bracket { lower, upper } => Self {
                value: lower as f64,
                doubt: upper.map_or(Doubt::AtLeast, |upper| Doubt::UpTo(upper as f64)),
            },
            Worst::Unbounded => Self::exact(f64::INFINITY),
        }
    }

    fn of_estimate(estimate: Estimate) -> Self {
        let doubt = if estimate.capped > 0 { Doubt::AtLeast } else { Doubt::Estimate(estimate.interval) };
        Self { value: estimate.mean, doubt }
    }

    pub(crate) fn times(self, factor: f64) -> Self {
        let doubt = match self.doubt {
            Doubt::Estimate(ends) => Doubt::Estimate(ends.map(|(low, high)| (low * factor, high * factor))),
            Doubt::UpTo(upper) => Doubt::UpTo(upper * factor),
            other => other,
        };
        Self { value: self.value * factor, doubt }
    }

    /// The kind of figure, in words.
    pub(crate) fn kind(self) -> &'static str {
        match self.doubt {
            Doubt::None if self.value.is_infinite() => "unbounded",
            Doubt::None => "exact",
            Doubt::Estimate(_) => "estimate",
            Doubt::UpTo(_) => "bracket",
            Doubt::AtLeast => "lower bound",
        }
    }
}

impl Record {
    /// The worst case, or else the exact mean, or else the sampled one.
    pub(crate) fn reading(&self) -> Option<Reading> {
        (self.worst.map(Reading::of_worst))
            .or(self.expectation.map(|exact| Reading::exact(exact.mean)))
            .or(self.estimate.map(Reading::of_estimate))
    }
}
