//! The values under one policy: the linear equations x = c + Q·x.

use super::equations::Equations;
use super::{elimination, iteration::Iteration};
use crate::components::{Component, Components, Digraph};
use crate::{Error, Progress, Result};

/// Elimination is quick for this much work: enough for 64 states, however they are linked.
const LITTLE_WORK: u64 = 200_000;
/// Sweeps that settle a chain which mixes or leaves quickly.
const FIRST_SWEEPS: u64 = 300;

/// What may be spent on one system of equations.
#[derive(Clone, Copy)]
pub(super) struct Effort<'a> {
    /// The most multiplications by each method.
    pub(super) work: u64,
    pub(super) bytes: usize,
    /// Whether only elimination will do.
    pub(super) eliminates: bool,
    pub(super) progress: &'a dyn Progress,
}

/// A solution.
pub(super) struct Values {
    pub(super) values: Vec<f64>,
    /// A proved bound on their relative error, in roundings, if no constant is negative. `u64::MAX` is none.
    pub(super) roundings: u64,
}

/// One state's chances.
#[derive(Clone, Default)]
pub(super) struct Row {
    /// The states of the system to which it leads, in increasing order, each with its chance.
    pub(super) inside: Vec<(u32, f64)>,
    /// The chance of leaving the system.
    pub(super) exit: f64,
}

impl Row {
    fn new(mut inside: Vec<(u32, f64)>, exit: f64) -> Self {
        inside.sort_unstable_by_key(|entry| entry.0);
        inside.dedup_by(|later, first| {
            first.1 += if later.0 == first.0 { later.1 } else { 0.0 };
            later.0 == first.0
        });
        Self { inside, exit }
    }
}

pub(super) fn too_hard(states: usize) -> Error {
    Error::Limit(format!(
        "{states} states all lead to one another, and their equations were not solved within the limits of work \
         and --memory"
    ))
}

/// The values if each state makes its choice in `policy`, and each choice has its one of `constants`.
pub(super) fn evaluate(
    equations: &Equations,
    policy: &[u32],
    constants: &[f64],
    effort: &Effort,
) -> Result<Values> {
    let found = Values { values: vec![0.0; equations.len()], roundings: 0 };
    let (mut chain, mut search) =
        (Chain { equations, policy, constants, effort, found }, Components::among(policy.len()));
    (0..policy.len() as u32).try_for_each(|state| search.search(state, &mut chain))?;
    Ok(chain.found)
}

/// Under one policy most states lie on no cycle, so its components are solved one by one.
struct Chain<'a> {
    equations: &'a Equations,
    policy: &'a [u32],
    constants: &'a [f64],
    effort: &'a Effort<'a>,
    found: Values,
}

impl Digraph for Chain<'_> {
    type Stop = Error;

    #[inline]
    fn targets(&mut self, state: u32) -> impl Iterator<Item = Option<u32>> {
        self.equations.edges(self.policy[state as usize] as usize).iter().map(|edge| Some(edge.0))
    }

    #[inline]
    fn found(&mut self, component: Component) -> Result<()> {
        let (&mut Self { equations, policy, constants, .. }, members) = (&mut *self, component.members);
        let choice_of = |state: u32| policy[state as usize] as usize;
        // The component's own values are still 0.
        let constant = |&state: &u32| {
            constants[choice_of(state)] + equations.after(choice_of(state), &self.found.values)
        };
        let mut roundings = 4 * (equations.degree as u64 + 1) * members.len() as u64;
        if let [state] = members {
            self.found.values[*state as usize] = constant(state);
        } else {
            let row = |&state: &u32| {
                let edges = equations.edges(choice_of(state));
                let (mut inside, mut exit) =
                    (Vec::with_capacity(edges.len()), equations.choices[choice_of(state)].exit);
                for &(target, chance) in edges {
                    match component.place(target) {
                        Some(place) => inside.push((place, chance)),
                        None => exit += chance,
                    }
                }
                Row::new(inside, exit)
            };
            let rows: Vec<Row> = members.iter().map(row).collect();
            let solved = solve(&rows, &members.iter().map(constant).collect::<Vec<_>>(), self.effort)?;
            members
                .iter()
                .zip(solved.values)
                .for_each(|(&state, value)| self.found.values[state as usize] = value);
            roundings = roundings.saturating_add(solved.roundings);
        }
        self.found.roundings = self.found.roundings.saturating_add(roundings);
        Ok(())
    }
}

/// The two methods fail on opposite chains: elimination fills up where all states are close together,
/// and iteration crawls where they are far apart. So they take turns, with more work each time.
fn solve(rows: &[Row], constants: &[f64], effort: &Effort) -> Result<Values> {
    let entries: u64 = rows.iter().map(|row| row.inside.len() as u64).sum();
    let (mut iteration, mut sweeps, most_sweeps) =
        (Iteration::default(), FIRST_SWEEPS, effort.work / (3 * entries));
    // A chain that is mostly paths fills up slowly, and has its states far apart.
    let mut work = LITTLE_WORK + if entries <= 2 * rows.len() as u64 { FIRST_SWEEPS * entries } else { 0 };
    while rows.iter().any(|row| row.exit > 0.0) {
        if work > entries
            && let Some(values) = elimination::solve(rows, constants, work, effort)?
        {
            return Ok(values);
        } else if work >= effort.work {
            break;
        } else if !effort.eliminates
            && let Some(values) = iteration.solve(rows, constants, sweeps.min(most_sweeps), effort)?
        {
            return Ok(Values { values, roundings: u64::MAX });
        }
        let is_last = effort.eliminates || sweeps >= most_sweeps;
        (work, sweeps) =
            (if is_last { effort.work } else { (2 * work).max(sweeps * entries / 8) }, 4 * sweeps);
    }
    Err(too_hard(rows.len()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schedule::Random;
    use rand::{RngExt, SeedableRng};

    #[test]
    fn elimination_and_iteration_agree_on_random_systems() {
        let mut random = Random::seed_from_u64(1);
        let effort = Effort { work: 1 << 30, bytes: 1 << 30, eliminates: false, progress: &crate::Silent };
        for size in (1..120).step_by(7) {
            let mut rows = Vec::new();
            for state in 0..size {
                let exit = if state % 5 == 0 { 0.01 } else { 0.0 };
                let targets =
                    [(state + 1) % size, random.random_range(0..size), random.random_range(0..size)];
                rows.push(Row::new(targets.map(|target| (target, (1.0 - exit) / 3.0)).into(), exit));
            }
            let constants: Vec<f64> = (0..size).map(|_| random.random_range(0.0..9.0)).collect();
            let direct = elimination::solve(&rows, &constants, effort.work, &effort).unwrap().unwrap().values;
            let iterated = Iteration::default().solve(&rows, &constants, 100_000, &effort).unwrap().unwrap();
            for (direct, iterated) in direct.iter().zip(iterated) {
                assert!((direct / iterated - 1.0).abs() < 1e-11, "{direct} and {iterated} at size {size}");
            }
        }
    }
}
