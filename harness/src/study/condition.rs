//! Conditions that pick points, such as `b >= 2n and n > 2`.

use super::formula::{Disjunction, Fault};
use super::quantity::{self, Quantity, Source};
use crate::figures::Verdict;
use crate::rows::Record;
use std::ops::Range;

/// Comparisons of n, b, L, the switches and parameters, joined by `and` and `or`.
#[derive(Clone, Debug)]
pub struct Condition(Disjunction, Vec<Quantity>);

impl Condition {
    /// Reads a condition, which may use these `parameters`. An error shows the place of the fault.
    pub fn parse(text: &str, parameters: &[&str]) -> Result<Self, String> {
        Self::within(text, 0..text.len(), quantity::with_parameters(parameters))
            .map_err(|fault| fault.show(text))
    }

    pub(super) fn within(text: &str, part: Range<usize>, known: Vec<Quantity>) -> Result<Self, Fault> {
        let condition = Disjunction::parse(text, part.clone(), &quantity::names(&known))?;
        let mut used = known.clone().into_iter().enumerate().filter(|&(index, _)| condition.uses(index));
        match used.find(|(_, quantity)| quantity.source != Source::Point) {
            Some((_, quantity)) => Err(Fault::new(
                part,
                format!(
                    "a condition picks points by n, b, L, switches and parameters, and cannot use `{}`.",
                    quantity.name
                ),
            )),
            None => Ok(Self(condition, known)),
        }
    }

    /// Whether it is true at the point of `row`. A comparison that has no value there is false.
    pub fn admits(&self, row: &Record) -> bool {
        self.verdict(row) == Verdict::Holds
    }

    /// Open if the row lacks something that the condition needs.
    pub(super) fn verdict(&self, row: &Record) -> Verdict {
        self.0.judge(&|index| self.1[index].at(row))
    }
}
