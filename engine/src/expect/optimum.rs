//! Policy iteration. It only proposes values: the proof is separate.

use super::equations::Equations;
use super::linear::{self, Effort, Values, too_hard};
use crate::Result;

/// A choice must be better by this fraction to replace another, so that rounding cannot make ties swap.
const BETTER: f64 = 1e-14;
/// The most sweeps between two evaluations, which carry each gain further than one step.
const SWEEPS: usize = 16;

/// Improves `policy`, under which runs surely leave, until it makes `sign` times the values largest.
pub(super) fn optimise(
    equations: &Equations,
    constants: &[f64],
    sign: f64,
    policy: &mut [u32],
    effort: &Effort,
) -> Result<Values> {
    let mut found = linear::evaluate(equations, policy, constants, effort)?;
    if equations.choices.len() == equations.len() {
        return Ok(found);
    }
    for _ in 0..(effort.work / constants.len() as u64).max(100) {
        effort.progress.proceed()?;
        let mut values = found.values.clone();
        if (0..SWEEPS).take_while(|_| improve(equations, constants, sign, policy, &mut values)).count() == 0 {
            return Ok(found);
        }
        let before = std::mem::replace(&mut found, linear::evaluate(equations, policy, constants, effort)?);
        let gains = |(new, old): (&f64, &f64)| sign * (new - old) > 10.0 * BETTER * old.abs();
        if !found.values.iter().zip(&before.values).any(gains) {
            return Ok(found);
        }
    }
    Err(too_hard(equations.len()))
}

/// One Gauss–Seidel sweep of the Bellman operator. Says whether it changed the policy.
fn improve(
    equations: &Equations,
    constants: &[f64],
    sign: f64,
    policy: &mut [u32],
    values: &mut [f64],
) -> bool {
    let mut changed = false;
    // The search lists a state before those that it leads to.
    for state in (0..policy.len()).rev() {
        let worth = |choice: usize| constants[choice] + equations.after(choice, values);
        let mut best = worth(policy[state] as usize);
        for choice in equations.of(state) {
            if let value = worth(choice)
                && sign * (value - best) > BETTER * best.abs()
            {
                (best, policy[state], changed) = (value, choice as u32, true);
            }
        }
        values[state] = best;
    }
    changed
}
