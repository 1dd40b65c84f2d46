//! Gauss–Seidel sweeps that carry their own error bound.
//!
//! After any number of sweeps, a state's value is `gathered` plus `inside` times some average of
//! all the values. Those lie between the least and the greatest of `gathered / left`, so the sweeps
//! stop when that proves every value to 13 digits, and never merely because little is changing.

use super::system::Row;

const TOLERANCE: f64 = 1e-13;
const SWEEPS_A_CHECK: u64 = 4;

#[derive(Clone, Copy)]
struct Partial {
    gathered: f64,
    /// The chance of being still in the component.
    inside: f64,
    /// The chance of having left it.
    left: f64,
}

/// The solution, if at most `sweeps` prove it. `tick` is called now and then.
pub(super) fn solve(rows: &[Row], constants: &[f64], sweeps: u64, tick: &dyn Fn()) -> Option<Vec<f64>> {
    let mut values = vec![Partial { gathered: 0.0, inside: 1.0, left: 0.0 }; rows.len()];
    for sweep in 1..=sweeps {
        // The search lists a state before those that it leads to.
        for (state, row) in rows.iter().enumerate().rev() {
            let mut sum = Partial { gathered: constants[state], inside: 0.0, left: row.exit };
            for &(target, chance) in &row.inside {
                let there = values[target as usize];
                sum.gathered += chance * there.gathered;
                sum.inside += chance * there.inside;
                sum.left += chance * there.left;
            }
            values[state] = sum;
        }
        if sweep.is_multiple_of(SWEEPS_A_CHECK) && values.iter().all(|value| value.left > 0.0) {
            let ratios = values.iter().map(|value| value.gathered / value.left);
            let (least, most) = ratios.fold((f64::MAX, 0.0), |(least, most), r| (r.min(least), r.max(most)));
            let low = |value: &Partial| value.gathered + value.inside * least;
            if values.iter().all(|value| value.inside * (most - least) <= TOLERANCE * low(value)) {
                return Some(values.iter().map(low).collect());
            }
        }
        tick();
    }
    None
}
