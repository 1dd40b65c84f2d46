//! Exact expectations. A scheduler turns the graph into a Markov decision process, in which a random
//! scheduler has one choice everywhere. One solver gives its value, between two proved bounds.

mod cycles;
mod elimination;
mod ends;
mod equations;
mod iteration;
mod linear;
mod optimum;
mod policy;
mod process;
mod proof;
mod rare;
mod runs;
mod solver;
mod wheel;

pub use policy::Policy;
pub use process::{Choices, Edge, Process};

use crate::figures::Expectation;
use crate::reduce::{self, Needs};
use crate::schedule::{Random, Scheduler, check_bound};
use crate::system::{Kind, Measure};
use crate::witness::Witness;
use crate::{Error, Family, Limits, Progress, Result, usage};
use process::Goal;
use rand::SeedableRng;
use solver::Solved;
use wheel::Turns;

/// Which mean is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Question {
    /// Who chooses each action.
    pub scheduler: Scheduler,
    /// The fairness bound: needed by `bounded`, and optional for `adversary` and `ally`.
    pub b: Option<u64>,
    /// What is counted.
    pub measure: Measure,
}

/// The answer to a [`Question`].
pub struct Solution {
    /// The mean. `None` if it is unbounded, which only `adversary` and `ally` allow.
    pub expectation: Option<Expectation>,
    /// The number of states that were solved.
    pub states: usize,
    policy: Policy,
}

impl Solution {
    /// The scheduler that has this mean, unless that is unbounded.
    pub fn policy(&self) -> Option<&Policy> {
        self.expectation.map(|_| &self.policy)
    }

    /// The same, to keep.
    pub fn into_policy(self) -> Option<Policy> {
        self.expectation.map(|_| self.policy)
    }

    /// One run under that scheduler or, if the mean is unbounded, a cycle in which the count grows.
    pub fn witness(&self) -> Result<Witness> {
        match self.policy() {
            Some(policy) => policy.witness(&mut Random::seed_from_u64(0), u64::MAX),
            None => self.policy.process.costly_cycle(&self.policy.solved.endless),
        }
    }
}

/// The exact mean of a measure among `n` processes.
///
/// [`Error::Limit`] means that the point has no exact answer within reach. [`Error::Misbehaved`] means
/// that the scheduler can reach a violated property or, if it is random, that a run may never end.
pub fn mean(
    family: &Family,
    n: usize,
    question: Question,
    limits: Limits,
    progress: &dyn Progress,
) -> Result<Solution> {
    let process = match process(family, n, question, limits, progress) {
        Err(Error::Limit(why))
            if question.scheduler == Scheduler::Uniform && family.kind == Kind::Network =>
        {
            return rare::mean(family, n, Needs::of(question.measure), limits, progress)?
                .ok_or(Error::Limit(why));
        }
        process => process?,
    };
    let goal = process.goal;
    process.check_properties()?;
    let solved = Solved::of(&process, limits, progress).map_err(|error| match error {
        Error::Limit(why) => {
            let name = family.about.name;
            Error::Limit(format!(
                "no exact mean of `{name}` at n = {n}: {why}. Use `sample`, or a smaller -n."
            ))
        }
        error => error,
    })?;
    if goal == Goal::Random && !solved.endless.is_empty() {
        return Err(process.trap(&solved.endless, question.scheduler)?);
    }
    if goal != Goal::Random && process.can_deadlock() {
        progress.note("a run can deadlock. It then scores what it has counted, and 0 for an outcome.");
    }
    Ok(Solution {
        expectation: solved.expectation,
        states: process.state_count(),
        policy: Policy { process, solved },
    })
}

/// [`mean`] of the protocol's default measure, such as steps. An unbounded mean is an [`Error::Limit`].
pub fn steps(
    family: &Family,
    n: usize,
    scheduler: Scheduler,
    b: Option<u64>,
    progress: &dyn Progress,
) -> Result<Expectation> {
    let question = Question { scheduler, b, measure: family.at(n)?.facts().measure(None)? };
    mean(family, n, question, Limits::DEFAULT, progress)?.expectation.ok_or_else(|| {
        let (name, scheduler) = (family.about.name, scheduler.name());
        Error::Limit(format!("the mean of `{name}` at n = {n} under `{scheduler}` is unbounded."))
    })
}

/// The process that [`mean`] would solve.
pub fn process(
    family: &Family,
    n: usize,
    question: Question,
    limits: Limits,
    progress: &dyn Progress,
) -> Result<Process> {
    let (goal, turns) = read(family, n, question)?;
    let (mut needs, mut graph_limits) = (Needs::of(question.measure), limits);
    if goal != Goal::Random {
        // These schedulers would choose an input after seeing coins.
        needs.reductions.lazy_inputs = false;
        needs.changes |= turns.is_none();
    }
    if let Some(turns) = turns {
        graph_limits.states = limits.states.min(turns.most_graph_work(n, limits)?);
    }
    let reduced = match (reduce::graph(family, n, needs, graph_limits, progress), turns) {
        (Err(Error::Limit(_)), Some(turns)) if graph_limits != limits => Err(turns.too_large(n, limits)),
        (reduced, _) => reduced,
    }?;
    Process::new(reduced, goal, turns, limits, progress)
}

/// What the scheduler is after, and what it has to remember.
fn read(family: &Family, n: usize, Question { scheduler, b, .. }: Question) -> Result<(Goal, Option<Turns>)> {
    family.check_size(n)?;
    b.map_or(Ok(()), |b| check_bound(n, b))?;
    let (goal, turns) = match scheduler {
        Scheduler::Uniform => (Goal::Random, None),
        Scheduler::RoundRobin => (Goal::Random, Some(Turns::RoundRobin)),
        Scheduler::Adversary => (Goal::Most, b.map(Turns::Chosen)),
        Scheduler::Ally => (Goal::Least, b.map(Turns::Chosen)),
        Scheduler::Bounded => {
            let b =
                b.ok_or_else(|| usage!("--scheduler bounded needs a fairness bound. Add -b {n} or more."))?;
            (Goal::Random, Some(Turns::Drawn(b)))
        }
        Scheduler::Worst => {
            return Err(usage!("`worst` has no mean. Use the `worst` command, or --scheduler adversary."));
        }
    };
    if turns.is_some() && family.kind != Kind::SharedMemory {
        return Err(usage!(
            "`{}` has no shared memory to take turns at. Use --scheduler uniform, adversary or ally, with no -b.",
            family.about.name
        ));
    }
    Ok((goal, turns))
}
