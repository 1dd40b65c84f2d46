//! Gauss–Seidel sweeps that carry their own error bound.
//!
//! Each sweep adds a gain to every state's value, and a chance of leaving the component. Both come
//! from those of the sweep before through the same chances, so their ratio never again leaves its
//! present range. The chances still to come add up to `inside`, which bounds the gains still to
//! come. The range closes as fast as the chain mixes, however rarely it leaves.

use super::linear::{Effort, Row};
use crate::Result;

const TOLERANCE: f64 = 1e-13;
const SWEEPS_A_CHECK: u64 = 4;
/// Staying put with this chance changes no value, and keeps a periodic chain from swinging.
const STAY: f64 = 0.125;

#[derive(Clone, Copy)]
struct Flow {
    gain: f64,
    leaving: f64,
    /// The chance of being still in the component.
    inside: f64,
}

impl Flow {
    const NOTHING: Self = Self { gain: 0.0, leaving: 0.0, inside: 0.0 };

    fn plus(self, chance: f64, other: Self) -> Self {
        Self {
            gain: self.gain + chance * other.gain,
            leaving: self.leaving + chance * other.leaving,
            inside: self.inside + chance * other.inside,
        }
    }
}

/// The sweeps so far.
#[derive(Default)]
pub(super) struct Iteration {
    flows: Vec<Flow>,
    values: Vec<f64>,
    done: u64,
}

impl Iteration {
    /// The solution, if `sweeps` in all settle 13 digits of it.
    pub(super) fn solve(
        &mut self,
        rows: &[Row],
        constants: &[f64],
        sweeps: u64,
        effort: &Effort,
    ) -> Result<Option<Vec<f64>>> {
        let Self { flows, values, done } = self;
        flows.resize(rows.len(), Flow { inside: 1.0, ..Flow::NOTHING });
        values.resize(rows.len(), 0.0);
        while *done < sweeps {
            // The search lists a state before those that it leads to.
            for (state, row) in rows.iter().enumerate().rev() {
                let own = if *done == 0 {
                    Flow { gain: constants[state], leaving: row.exit, inside: 0.0 }
                } else {
                    Flow::NOTHING
                };
                let moved = row
                    .inside
                    .iter()
                    .fold(own, |sum, &(target, chance)| sum.plus(chance, flows[target as usize]));
                flows[state] = Flow::NOTHING.plus(STAY, flows[state]).plus(1.0 - STAY, moved);
                values[state] += flows[state].gain;
            }
            *done += 1;
            if done.is_multiple_of(SWEEPS_A_CHECK) && flows.iter().all(|flow| flow.leaving > 0.0) {
                let ratios = flows.iter().map(|flow| flow.gain / flow.leaving);
                let (least, most) =
                    ratios.fold((f64::MAX, f64::MIN), |(least, most), r| (r.min(least), r.max(most)));
                let lows = flows.iter().zip(&*values).map(|(flow, value)| value + flow.inside * least);
                if flows
                    .iter()
                    .zip(lows.clone())
                    .all(|(flow, low)| flow.inside * (most - least) <= TOLERANCE * low.abs())
                {
                    return Ok(Some(lows.collect()));
                }
            }
            effort.progress.proceed()?;
        }
        Ok(None)
    }
}
