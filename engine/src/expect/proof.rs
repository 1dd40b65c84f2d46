//! Proves how far proposed values x can be from the true ones.
//!
//! A choice's **defect** is the most by which it may beat x in one step, with every rounding against
//! us; for the policy's own choice, the most by which it may differ from x. Suppose that a margin y
//! falls by at least the defect, on average, under every choice. Then x + y and x − y are bounds: no
//! scheduler passes the one, since the Bellman operator does not, and the policy reaches the other.

use super::equations::{Equations, ROUNDING};
use super::linear::Effort;
use super::optimum::optimise;
use crate::{Error, Result};

pub(super) struct Proof<'a> {
    equations: &'a Equations,
    values: &'a [f64],
    policy: &'a [u32],
    /// The relative error of each term of a sum.
    slack: f64,
    largest: f64,
    defects: Vec<f64>,
}

impl<'a> Proof<'a> {
    /// For a scheduler that wants `sign` times the values large. Each weight has had `roundings`, and no
    /// state outside is worth over `largest`.
    pub(super) fn new(
        equations: &'a Equations,
        (values, policy): (&'a [f64], &'a [u32]),
        sign: f64,
        roundings: u64,
        largest: f64,
    ) -> Self {
        let slack = (3 * equations.degree as u64 + roundings + 8) as f64 * ROUNDING;
        let largest = values.iter().copied().fold(largest, f64::max);
        let mut proof = Self { equations, values, policy, slack, largest, defects: Vec::new() };
        let defect = |(state, choice): (usize, usize)| {
            let (drift, error) = proof.drift(state, choice, equations.choices[choice].constant, values);
            error + if policy[state] as usize == choice { drift.abs() } else { sign * drift }
        };
        proof.defects = proof.choices().map(defect).collect();
        proof
    }

    fn choices(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.values.len()).flat_map(|state| self.equations.of(state).map(move |choice| (state, choice)))
    }

    /// `constant` plus the mean change of `values` in one step, and a bound on the error in that. As a
    /// sum of differences, it needs no chances that add up to exactly 1.
    #[inline]
    fn drift(&self, state: usize, index: usize, constant: f64, values: &[f64]) -> (f64, f64) {
        let (choice, own) = (&self.equations.choices[index], values[state]);
        let (mut sum, mut size) = (constant - choice.exit * own, constant + choice.exit * own.abs());
        for &(target, chance) in self.equations.edges(index) {
            let term = chance * (values[target as usize] - own);
            (sum, size) = (sum + term, size + term.abs());
        }
        (sum, self.slack * size + choice.underflow(self.largest) + f64::MIN_POSITIVE)
    }

    /// The relative error that `margins` prove, in roundings. `u64::MAX` if they prove none.
    fn check(&self, margins: &[f64]) -> u64 {
        let covers = |(state, choice): (usize, usize)| {
            let (drift, error) = self.drift(state, choice, 0.0, margins);
            self.defects[choice] + error <= -drift
        };
        let shares = margins.iter().zip(self.values).map(|(margin, value)| (margin / value).abs());
        let widest = shares.fold(0.0, f64::max);
        if self.choices().all(covers) { (widest / ROUNDING + 2.0) as u64 } else { u64::MAX }
    }

    /// Tries margins in proportion to the values, which works if every choice costs something.
    pub(super) fn by_scaling(&self) -> u64 {
        let shares =
            self.defects.iter().zip(&self.equations.choices).map(|(defect, choice)| defect / choice.constant);
        let share = 1.5 * shares.fold(0.0, f64::max);
        if share < 1.0 {
            self.check(&self.values.iter().map(|value| share * value).collect::<Vec<_>>())
        } else {
            u64::MAX
        }
    }

    /// Takes as margins the most defect that any scheduler can collect, with some to spare.
    pub(super) fn by_solving(&self, effort: &Effort) -> Result<u64> {
        let spare = |(state, choice): (usize, usize)| {
            self.defects[choice] + self.defects[choice].abs() / 4.0 + self.values[state] * ROUNDING / 64.0
        };
        let constants: Vec<f64> = self.choices().map(spare).collect();
        match optimise(self.equations, &constants, 1.0, &mut self.policy.to_vec(), effort) {
            Ok(margins) => Ok(self.check(&margins.values)),
            Err(Error::Limit(_)) => Ok(u64::MAX),
            Err(error) => Err(error),
        }
    }
}
