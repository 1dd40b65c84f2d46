//! Solves a process from its last strongly connected component to its first, so that only cycles need
//! equations. Values depend on later ones monotonely and in proportion, so relative errors add up.

use super::equations::{Choice, Place, ROUNDING, TINY};
use super::process::{Choices, Edge, Goal, Process};
use crate::components::{Component, Components, Digraph};
use crate::figures::Expectation;
use crate::system::Measure;
use crate::{Error, Limits, Progress, Result};

/// The digits that survive rounding errors in all but the longest chains.
const DIGITS: usize = 14;
/// The widest that the proved bounds may be, as a fraction of the mean.
const WIDEST: f64 = 1e-6;
const UNSOLVED: f64 = -1.0;

/// What is known of each state.
#[derive(Default)]
pub(super) struct Solved {
    pub(super) expectation: Option<Expectation>,
    /// The mean score from each state on. It is 0 or infinite only if that is exact. A random
    /// scheduler's are not all kept.
    pub(super) means: Vec<f64>,
    /// The best choice in each state. Empty under a random scheduler.
    pub(super) choices: Vec<u32>,
    /// The index of the best origin.
    pub(super) origin: usize,
    /// States that all lead to one another, among which a run can stay for ever: paying, or under a
    /// random scheduler with no way out.
    pub(super) endless: Vec<u32>,
}

/// Why the solver stops early.
pub(super) enum Halt {
    /// The states in `endless` decide the answer.
    Endless,
    Failed(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub(super) struct Solver<'a> {
    pub(super) process: &'a Process,
    pub(super) solved: Solved,
    /// Empty where no variance is wanted, or the mean gives it.
    pub(super) variances: Vec<f64>,
    /// A proved bound on each mean's relative error, in roundings. `u32::MAX` is none.
    pub(super) errors: Vec<u32>,
    /// The largest finite mean so far.
    pub(super) largest: f64,
    /// The most roundings in a weight.
    pub(super) roundings: u64,
    pub(super) loaded: Choices,
    /// The limits, and the memory that they leave for one component.
    pub(super) limits: (Limits, usize),
    pub(super) progress: &'a dyn Progress,
    /// See [`Process::tail`].
    tail: (u32, u32),
    targets: Vec<u32>,
    steps: u32,
}

impl Solved {
    pub(super) fn of(process: &Process, limits: Limits, progress: &dyn Progress) -> Result<Self> {
        let (states, is_random) = (process.state_count(), process.goal == Goal::Random);
        let spreads = is_random && !matches!(process.reduced.graph.reductions.measure, Measure::Outcome(_));
        let tail = process.tail();
        let kept = states.min(tail.0 as usize + tail.1 as usize);
        let bytes = (limits.bytes() as usize).checked_sub(process.bytes() + 24 * kept).ok_or_else(|| {
            Error::Limit(format!("the values of {states} states do not fit in --memory {}", limits.memory))
        })?;
        let choices = vec![0; if is_random { 0 } else { states }];
        let mut solver = Solver {
            process,
            solved: Self { means: vec![UNSOLVED; kept], choices, ..Self::default() },
            variances: vec![0.0; if spreads { kept } else { 0 }],
            errors: vec![0; kept],
            largest: 0.0,
            roundings: process.roundings(),
            loaded: Choices::default(),
            limits: (limits, bytes),
            progress,
            tail,
            targets: Vec::new(),
            steps: 0,
        };
        let mut components = Components::among(kept);
        // States are numbered as they were found, so from the back most lead only to solved ones.
        let outcome = (0..states as u32).rev().try_for_each(|state| match state < tail.0 {
            true if solver.is_solved(state) => Ok(()),
            true if solver.targets(state).flatten().any(|target| target != state) => {
                components.search(state, &mut solver)
            }
            _ => solver.solve_alone(state),
        });
        match outcome {
            Ok(()) => solver.solved.expectation = solver.conclude()?,
            Err(Halt::Endless) => {}
            Err(Halt::Failed(error)) => return Err(error),
        }
        Ok(solver.solved)
    }
}

pub(super) fn overflow() -> Error {
    Error::Limit("the mean, or a chance that it depends on, is beyond the range of 64-bit numbers".into())
}

impl Solver<'_> {
    #[inline]
    fn is_solved(&self, state: u32) -> bool {
        self.solved.means[state as usize] != UNSOLVED
    }

    /// Where a state's figures are kept. Those of a long tail take turns in a few places.
    #[inline]
    fn slot(&self, state: u32) -> usize {
        state.checked_sub(self.tail.0).map_or(state, |after| self.tail.0 + (after & (self.tail.1 - 1)))
            as usize
    }

    /// 1 if the scheduler wants a large mean, and −1 if it wants a small one.
    pub(super) fn sign(&self) -> f64 {
        if self.process.goal == Goal::Least { -1.0 } else { 1.0 }
    }

    /// Notes that a run can stay among `states` for ever. Only `ally` may still keep away from them.
    pub(super) fn found_endless(&mut self, states: &[u32]) -> Result<(), Halt> {
        if self.solved.endless.is_empty() {
            self.solved.endless = states.to_vec();
        }
        if self.process.goal == Goal::Least { Ok(()) } else { Err(Halt::Endless) }
    }

    /// Solves a state that leads only to itself and to solved ones.
    fn solve_alone(&mut self, state: u32) -> Result<(), Halt> {
        self.steps = self.steps.wrapping_add(1);
        if self.steps.is_multiple_of(1 << 16) {
            self.progress.status(&format!("solving {} states", self.process.state_count()));
            self.progress.proceed()?;
        }
        self.process.load(state, &mut self.loaded);
        let (at, edges, sign) = (self.slot(state), &self.loaded.edges, self.sign());
        self.errors[at] = 0;
        self.variances.get_mut(at).into_iter().for_each(|variance| *variance = 0.0);
        if edges.is_empty() {
            self.solved.means[at] = self.process.reward(state) as f64;
            return Ok(());
        }
        let place = |target| {
            if target == state { Place::Same } else { Place::Outside(self.solved.means[self.slot(target)]) }
        };
        let (mut mean, mut best, mut doubt, mut stays) = (0.0, 0, 0.0_f64, true);
        for (index, edges) in self.loaded.iter().enumerate() {
            let choice = Choice::new(edges, place, &mut Vec::new());
            let value = match choice.constant {
                _ if choice.endless => f64::INFINITY,
                _ if choice.is_free() => 0.0,
                value if value.is_finite() => value,
                _ => return Err(overflow().into()),
            };
            if index == 0 || sign * (value - mean) > 0.0 || (value == mean && stays) {
                (mean, best, stays) = (value, index as u32, choice.stays());
            }
            doubt = doubt.max(choice.underflow(self.largest.max(choice.constant.min(f64::MAX / 4.0))));
        }
        self.solved.means[at] = mean;
        if let Some(choice) = self.solved.choices.get_mut(at) {
            *choice = best;
        }
        if mean > 0.0 && mean.is_finite() {
            let own = 2 * (self.roundings + edges.len() as u64) + edges.len() as u64 + 4;
            let underflow = if doubt > 0.0 { (doubt / mean / ROUNDING).ceil() as u32 } else { 0 };
            self.errors[at] = add_errors(self.inherited(edges), own + u64::from(underflow));
            self.largest = self.largest.max(mean);
            if !self.variances.is_empty() {
                let square =
                    |cost: f64, target: u32| (cost + (self.solved.means[self.slot(target)] - mean)).powi(2);
                self.variances[at] = self.spread(state, edges, square);
            }
        }
        if stays && (mean > 0.0 || self.process.goal == Goal::Random) {
            self.found_endless(&[state])?;
        }
        Ok(())
    }

    /// The largest error among the states that `edges` lead to.
    #[inline]
    fn inherited(&self, edges: &[Edge]) -> u32 {
        edges.iter().map(|edge| self.errors[self.slot(edge.target)]).max().unwrap_or(0)
    }

    /// The law of total variance, whose terms are never negative: the mean of `square(cost, target)` and of
    /// the targets' variances, summed until `state` is left. Variances not yet known count as 0.
    #[inline]
    pub(super) fn spread(&self, state: u32, edges: &[Edge], square: impl Fn(f64, u32) -> f64) -> f64 {
        let away: f64 = edges.iter().filter(|edge| edge.target != state).map(|edge| edge.weight).sum();
        let term =
            |edge: &Edge| square(edge.cost as f64, edge.target) + self.variances[self.slot(edge.target)];
        edges.iter().map(|edge| edge.weight * term(edge)).sum::<f64>() / away
    }

    /// The figures of a whole run.
    fn conclude(&mut self) -> Result<Option<Expectation>> {
        let (graph, means, sign) = (&self.process.reduced.graph, &self.solved.means, self.sign());
        let origins = self.process.origins().map(|state| state as usize);
        let mut error = origins.clone().map(|state| self.errors[state]).max().unwrap_or(0);
        let is_outcome = matches!(graph.reductions.measure, Measure::Outcome(_));
        let (mean, variance);
        if self.process.goal == Goal::Random {
            let total: f64 = graph.origins.iter().map(|origin| origin.weight).sum();
            let shares = origins.zip(graph.origins.iter().map(|origin| origin.weight / total));
            let is_zero = shares.clone().all(|(state, _)| means[state] == 0.0);
            mean = shares
                .clone()
                .map(|(state, share)| share * means[state])
                .sum::<f64>()
                .max(TINY * f64::from(!is_zero));
            let spread = |(state, share): (usize, f64)| {
                share * ((means[state] - mean).powi(2) + self.variances[state])
            };
            variance = if is_outcome { mean * (1.0 - mean).max(0.0) } else { shares.map(spread).sum() };
            // Weights that underflow are each wrong by less than the least normal number.
            let underflow = graph.gaps.start_roundings as f64 * f64::MIN_POSITIVE * self.largest.max(1.0)
                / mean.max(TINY)
                / ROUNDING;
            let summed = 2 * (graph.gaps.start_roundings + graph.origins.len() as u64 + 1);
            error = add_errors(add_errors(error, summed), underflow.ceil() as u64);
        } else {
            let values = origins.map(|state| means[state]).enumerate();
            let best =
                values.reduce(|best, other| if sign * (other.1 - best.1) > 0.0 { other } else { best });
            ((self.solved.origin, mean), variance) = (best.unwrap_or_default(), f64::NAN);
            if mean == f64::INFINITY {
                return Ok(None);
            }
        }
        // The factor covers products of errors, and the sum covers the rounding to `DIGITS`.
        let margin =
            if mean == 0.0 { 0.0 } else { mean * (f64::from(error) * ROUNDING * 1.001 + 1e-13) + TINY };
        if error == u32::MAX || 2.0 * margin > WIDEST * mean {
            return Err(Error::Limit(format!(
                "it seems to be {mean:.5e}, but 64-bit numbers cannot prove that to one part in a million"
            )));
        }
        let rounded = |value: f64| format!("{value:.*e}", DIGITS - 1).parse().unwrap_or(value);
        let at_most = |value: f64| rounded(if is_outcome { value.min(1.0) } else { value });
        // A deviation within the mean's own error is rounding noise.
        let is_noise = if is_outcome { mean + margin >= 1.0 } else { variance.sqrt() <= margin };
        let sd = variance.is_finite().then(|| if is_noise { 0.0 } else { rounded(variance.sqrt()) });
        Ok(Some(Expectation {
            mean: at_most(mean),
            sd,
            lower: rounded(mean - margin),
            upper: at_most(mean + margin),
        }))
    }
}

#[inline]
pub(super) fn add_errors(inherited: u32, own: u64) -> u32 {
    inherited.saturating_add(own.try_into().unwrap_or(u32::MAX))
}

impl Digraph for Solver<'_> {
    type Stop = Halt;

    fn targets(&mut self, state: u32) -> impl Iterator<Item = Option<u32>> {
        self.process.targets(state, &mut self.loaded, &mut self.targets);
        self.targets.iter().map(|&target| (!self.is_solved(target)).then_some(target))
    }

    fn found(&mut self, component: Component) -> Result<(), Halt> {
        match *component.members {
            [state] => self.solve_alone(state),
            _ => self.solve_cycles(&component),
        }
    }
}
