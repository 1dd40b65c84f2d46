//! The mean and variance of the time that a Markov chain takes to finish.
//!
//! Strongly connected components are solved from the last to the first, so only cycles need
//! equations. The variance follows the law of total variance, whose terms are never negative: no
//! digits are lost to the difference of two large squares.

use super::system::System;
use crate::Progress;
use crate::analysis::components::{Component, Components, Explorer};
use crate::figures::Expectation;

/// The digits that survive rounding errors in all but the longest chains.
const DIGITS: usize = 14;

/// A way out of a state. Its chance is its share of the state's weights.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub(super) target: u32,
    pub(super) weight: u32,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Moments {
    pub(super) mean: f64,
    pub(super) variance: f64,
}

/// A chain whose states can all be reached.
pub(super) trait Chain {
    fn len(&self) -> usize;
    fn is_finished(&self, state: u32) -> bool;
    /// Lists the ways out in the empty `edges`, and gives the steps until one is taken, whichever it is.
    fn leave(&self, state: u32, edges: &mut Vec<Edge>) -> Moments;
}

pub(super) enum Unsolved {
    /// No finished state can be reached from this one.
    Trap(u32),
    /// A component of this many states was too much work.
    TooHard(usize),
    /// The answer overflows.
    TooLarge,
}

/// Solves the chain for runs that begin at `origins`, with these chances.
pub(super) fn solve(
    chain: &dyn Chain,
    origins: &[(u32, f64)],
    progress: &dyn Progress,
) -> Result<Expectation, Unsolved> {
    let unsolved = Moments { mean: -1.0, variance: 0.0 };
    let (remaining, mut components) = (vec![unsolved; chain.len()], Components::among(chain.len()));
    let mut solver = Solver { chain, remaining, edges: Vec::new(), progress };
    // States are numbered as they were found, so from the back most lead only to solved ones.
    for state in (0..chain.len() as u32).rev() {
        if !solver.is_solved(state) && !solver.solve_alone(state)? {
            components.search(state, &mut solver)?;
        }
        if state % (1 << 20) == 1 << 19 {
            progress.status(&format!("solving: {state} states to go"));
        }
    }
    let Moments { mean, variance } =
        mixture(origins.iter().map(|&(state, chance)| (solver.remaining[state as usize], chance)));
    let rounded = |value: f64| format!("{value:.*e}", DIGITS - 1).parse().unwrap_or(value);
    if !(mean + variance).is_finite() {
        return Err(Unsolved::TooLarge);
    }
    Ok(Expectation { mean: rounded(mean), sd: rounded(variance.sqrt()), rounds: None })
}

/// The moments of a weighted choice among `parts`.
fn mixture(parts: impl Iterator<Item = (Moments, f64)> + Clone) -> Moments {
    // Measuring from one of the means keeps a choice among equals exact.
    let base = parts.clone().next().map_or(0.0, |(part, _)| part.mean);
    let total: f64 = parts.clone().map(|(_, weight)| weight).sum();
    let shift = parts.clone().map(|(part, weight)| weight * (part.mean - base)).sum::<f64>() / total;
    let spread = |(part, weight): (Moments, f64)| {
        let deviation = part.mean - base - shift;
        weight / total * (part.variance + deviation * deviation)
    };
    Moments { mean: base + shift, variance: parts.map(spread).sum() }
}

struct Solver<'a> {
    chain: &'a dyn Chain,
    /// The steps from each state to the end. The mean is negative until they are known.
    remaining: Vec<Moments>,
    edges: Vec<Edge>,
    progress: &'a dyn Progress,
}

impl Solver<'_> {
    fn is_solved(&self, state: u32) -> bool {
        self.remaining[state as usize].mean != -1.0
    }

    fn load(&mut self, state: u32) -> Moments {
        self.edges.clear();
        self.chain.leave(state, &mut self.edges)
    }

    /// What remains after one of the loaded edges.
    fn afterwards(&self) -> Moments {
        mixture(self.edges.iter().map(|edge| (self.remaining[edge.target as usize], edge.weight.into())))
    }

    /// Solves a state if it leads only to solved ones, and says whether it did.
    fn solve_alone(&mut self, state: u32) -> Result<bool, Unsolved> {
        let wait = self.load(state);
        self.remaining[state as usize] = if self.edges.is_empty() {
            self.chain.is_finished(state).then(Moments::default).ok_or(Unsolved::Trap(state))?
        } else if self.edges.iter().all(|edge| self.is_solved(edge.target)) {
            let rest = self.afterwards();
            Moments { mean: wait.mean + rest.mean, variance: wait.variance + rest.variance }
        } else {
            return Ok(false);
        };
        Ok(true)
    }

    fn solve_component(&mut self, component: &Component) -> Result<(), Unsolved> {
        let states = component.members;
        let (mut system, mut means) = (System::default(), Vec::new());
        for &state in states {
            let mut constant = self.load(state).mean;
            let total: f64 = self.edges.iter().map(|edge| f64::from(edge.weight)).sum();
            let (mut inside, mut exit) = (Vec::new(), 0.0);
            for edge in &self.edges {
                let chance = f64::from(edge.weight) / total;
                if let Some(place) = component.place(edge.target) {
                    inside.push((place, chance));
                } else {
                    exit += chance;
                    constant += chance * self.remaining[edge.target as usize].mean;
                }
            }
            system.push(inside, exit);
            means.push(constant);
        }
        if !system.has_exit() {
            return Err(Unsolved::Trap(states.iter().copied().min().unwrap_or_default()));
        }
        let (too_hard, progress) = (|| Unsolved::TooHard(states.len()), self.progress);
        for (&state, mean) in states.iter().zip(system.solve(&means, progress).ok_or_else(too_hard)?) {
            self.remaining[state as usize].mean = mean;
        }
        // The component's own variances are still 0, so `afterwards` gives just the constant terms.
        let variances: Vec<f64> =
            states.iter().map(|&state| self.load(state).variance + self.afterwards().variance).collect();
        for (&state, variance) in states.iter().zip(system.solve(&variances, progress).ok_or_else(too_hard)?)
        {
            self.remaining[state as usize].variance = variance;
        }
        Ok(())
    }
}

impl Explorer for Solver<'_> {
    type Stop = Unsolved;

    fn targets(&mut self, state: u32) -> impl Iterator<Item = Option<u32>> {
        self.load(state);
        self.edges.iter().map(|edge| (!self.is_solved(edge.target)).then_some(edge.target))
    }

    fn found(&mut self, component: Component) -> Result<(), Unsolved> {
        match *component.members {
            [state] if self.solve_alone(state)? => Ok(()),
            _ => self.solve_component(&component),
        }
    }
}
