//! Plays the scheduler that the solver has found.

use super::process::{Choices, Edge, Goal, Process};
use super::solver::Solved;
use crate::Result;
use crate::schedule::Random;
use crate::system::{End, Instance, Simulator, Source, Terms, Trial};
use crate::witness::{Shows, Witness};
use rand::RngExt;

/// The most actions in a witness.
const LONGEST: u64 = 50_000_000;
/// How long a witness goes on once nothing more can count, in the hope that it ends.
const LONGEST_TAIL: u64 = 1 << 16;

/// A scheduler that has a [`Solution`](super::Solution)'s mean. It can play any number of runs.
pub struct Policy {
    pub(super) process: Process,
    pub(super) solved: Solved,
}

impl Policy {
    /// Plays one run until nothing more can count, or for `cap` actions, and gives its score. `report` is
    /// told the actions so far, many times a second.
    pub fn play(
        &self,
        random: &mut Random,
        cap: u64,
        report: &dyn Fn(u64) -> Result<()>,
    ) -> Result<(End, u64)> {
        let (mut state, mut choices) = (self.process.origin(self.begin(random)), Choices::default());
        let (mut score, mut steps) = (0_u64, 0);
        while self.may_count(state)
            && let Some(edge) = self.draw(state, &mut choices, random)
        {
            if steps == cap {
                return Ok((End::Capped, score));
            } else if steps % (1 << 16) == 1 << 15 {
                report(steps)?;
            }
            steps += u64::from(self.process.is_whole(edge.target));
            (state, score) = (edge.target, score.saturating_add(edge.cost));
        }
        Ok((End::Finished, score.saturating_add(self.process.reward(state))))
    }

    /// The run that [`play`](Self::play) makes with the same random numbers.
    pub fn witness(&self, random: &mut Random, cap: u64) -> Result<Witness> {
        let (process, origin) = (&self.process, self.begin(random));
        let (mut state, mut scribe) = (process.origin(origin), process.scribe(origin)?);
        let (mut choices, mut tail) = (Choices::default(), 0);
        let shows = loop {
            let Some(edge) = self.draw(state, &mut choices, random) else { break Shows::Run };
            tail += u64::from(!self.may_count(state));
            if process.form(state).is_deadlock() {
                break Shows::Deadlock;
            } else if tail > LONGEST_TAIL {
                break Shows::Prefix("the run goes on, and nothing more is counted".into());
            } else if scribe.steps() == cap.min(LONGEST) {
                break Shows::Prefix("the run goes on".into());
            }
            process.write(&mut scribe, &[(state, edge)]);
            state = edge.target;
        };
        process.finish(scribe, shows)
    }

    fn may_count(&self, state: u32) -> bool {
        self.process.goal == Goal::Random || self.solved.means[state as usize] > 0.0
    }

    /// The index of a run's origin.
    fn begin(&self, random: &mut Random) -> usize {
        let weights = self.process.reduced.graph.origins.iter().map(|origin| origin.weight);
        if self.process.goal == Goal::Random { draw(weights, random) } else { self.solved.origin }
    }

    /// The next edge of a run, unless it is over.
    fn draw(&self, state: u32, choices: &mut Choices, random: &mut Random) -> Option<Edge> {
        self.process.load(state, choices);
        choices.edges.first()?;
        let edges = choices.get(self.solved.choices.get(state as usize).map_or(0, |&index| index as usize));
        Some(edges[draw(edges.iter().map(|edge| edge.weight), random)])
    }
}

/// The index of one of `weights`, drawn in proportion to them.
fn draw(weights: impl ExactSizeIterator<Item = f64> + Clone, random: &mut Random) -> usize {
    let last = weights.len() - 1;
    let mut left = if last == 0 { 0.0 } else { random.random::<f64>() * weights.clone().sum::<f64>() };
    let passes = |weight: &f64| {
        left -= weight;
        left >= 0.0
    };
    weights.take(last).take_while(passes).count()
}

impl Source for Policy {
    fn simulator<'a>(&'a self, _: &'a dyn Instance, terms: &'a Terms) -> Box<dyn Simulator + 'a> {
        Box::new((self, terms.cap))
    }
}

impl Simulator for (&Policy, u64) {
    fn run(&mut self, trial: &mut Trial) -> Result<(End, u64)> {
        let (policy, cap) = *self;
        if let Some(witness) = &mut trial.witness {
            *witness = policy.witness(&mut trial.random.clone(), cap)?;
        }
        policy.play(&mut trial.random, cap, trial.report)
    }
}
