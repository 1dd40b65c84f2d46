//! The equations x = c + Q·x of one strongly connected component.

use super::{elimination, iteration};
use crate::Progress;

/// Elimination is quick up to this many states, however they are linked.
const SMALL: usize = 64;
/// Sweeps tried before elimination. They settle a chain that mixes or leaves quickly.
const FIRST_SWEEPS: u64 = 300;
/// The most multiplications spent by each method: a few seconds' worth.
const WORK: u64 = 3_000_000_000;

/// One state's chances. Each is kept as a sum of its parts, and none is found as 1 minus others.
#[derive(Clone)]
pub(super) struct Row {
    /// The states of the component to which it leads, in increasing order, each with its chance.
    pub(super) inside: Vec<(u32, f64)>,
    /// The chance of leaving the component.
    pub(super) exit: f64,
}

#[derive(Default)]
pub(super) struct System {
    rows: Vec<Row>,
}

impl System {
    pub(super) fn push(&mut self, mut inside: Vec<(u32, f64)>, exit: f64) {
        inside.sort_by_key(|entry| entry.0);
        inside.dedup_by(|later, first| {
            first.1 += if later.0 == first.0 { later.1 } else { 0.0 };
            later.0 == first.0
        });
        self.rows.push(Row { inside, exit });
    }

    pub(super) fn has_exit(&self) -> bool {
        self.rows.iter().any(|row| row.exit > 0.0)
    }

    /// The solution for these constants, none negative, unless it is too much work.
    ///
    /// The two methods fail on opposite chains: elimination fills up where all states are close
    /// together, and iteration crawls where they are far apart.
    pub(super) fn solve(&self, constants: &[f64], progress: &dyn Progress) -> Option<Vec<f64>> {
        let rows = &self.rows;
        if rows.len() <= SMALL {
            return elimination::solve(rows, constants, WORK, &|| {});
        }
        let status = format!("solving {} states that lie on cycles", rows.len());
        let tick = || progress.status(&status);
        let sweeps = WORK / rows.iter().map(|row| 3 * row.inside.len() as u64).sum::<u64>();
        iteration::solve(rows, constants, FIRST_SWEEPS, &tick)
            .or_else(|| elimination::solve(rows, constants, WORK / 30, &tick))
            .or_else(|| iteration::solve(rows, constants, sweeps, &tick))
            .or_else(|| elimination::solve(rows, constants, WORK, &tick))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schedule::Random;
    use rand::{RngExt, SeedableRng};

    #[test]
    fn elimination_and_iteration_agree_on_random_systems() {
        let mut random = Random::seed_from_u64(1);
        for size in (1..120).step_by(7) {
            let mut system = System::default();
            for state in 0..size {
                let exit = if state % 5 == 0 { 0.01 } else { 0.0 };
                let targets =
                    [(state + 1) % size, random.random_range(0..size), random.random_range(0..size)];
                system.push(targets.map(|target| (target, (1.0 - exit) / 3.0)).into(), exit);
            }
            let constants: Vec<f64> = (0..size).map(|_| random.random_range(0.0..9.0)).collect();
            let direct = elimination::solve(&system.rows, &constants, WORK, &|| {}).unwrap();
            let iterated = iteration::solve(&system.rows, &constants, 100_000, &|| {}).unwrap();
            for (direct, iterated) in direct.iter().zip(iterated) {
                assert!((direct / iterated - 1.0).abs() < 1e-11, "{direct} and {iterated} at size {size}");
            }
        }
    }
}
