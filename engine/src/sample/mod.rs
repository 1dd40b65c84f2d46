//! Random runs and their statistics.
//!
//! Each run has a generator of its own, made from the seed, the point and the run's number. So any
//! run can be made again alone, and no result depends on threads.

mod batches;
mod interval;
mod listeners;
mod pace;
mod plan;
mod runner;
mod scheduled;
mod simulation;
mod tally;
mod uniform;
mod watch;

pub use interval::{Known, critical_value, interval, simultaneous};
pub(crate) use plan::MAX_RUNS;
pub use plan::{Plan, Until, parse_confidence, parse_precision};
pub use runner::Sampled;
pub use simulation::Given;

use crate::error::usage;
use crate::figures::Estimate;
use crate::network::Network;
use crate::schedule::{Random, Scheduler};
use crate::witness::Witness;
use crate::{Error, Progress, Result, Sizes};
use batches::{Source, Worker};
use pace::Pace;
use plan::MAX_CAP;
use rand::{Rng, SeedableRng};
use simulation::Simulation;

const DEFAULT_MESSAGE_CAP: u64 = 10_000_000_000;

/// One sampled run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    /// Its number, counted from 1.
    pub number: u64,
    /// Its steps or messages.
    pub length: u64,
    /// Whether it was stopped at the cap, which is then its length.
    pub capped: bool,
    /// Its rounds, if the protocol has any.
    pub rounds: Option<u64>,
}

/// Runs 1, 2, 3, … of one point.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    /// Their statistics.
    pub estimate: Estimate,
    /// Each length that came, in increasing order, with the number of its runs.
    pub lengths: Vec<(u64, u64)>,
    /// The first of the longest runs. It is a capped one, if there is any.
    pub longest: Run,
}

/// Samples a protocol over shared memory.
pub fn steps(
    family: &dyn Sizes<dyn Sampled>,
    n: usize,
    plan: &Plan,
    progress: &dyn Progress,
) -> Result<Sample> {
    Sampler::of_steps(family, n, plan, Given::default())?.sample(progress, &mut |_| Ok(()))
}

/// The numbered runs of one protocol, at one point and with one seed.
pub struct Sampler<'a> {
    subject: Subject<'a>,
    n: usize,
    plan: &'a Plan,
    cap: u64,
    /// The seed and the point, mixed.
    key: u64,
    known: Box<dyn Fn() -> Known + Sync + 'a>,
}

enum Subject<'a> {
    Steps(Simulation),
    Messages(&'a dyn Network),
}

impl<'a> Sampler<'a> {
    /// Checks the plan and what is `given`, and runs nothing yet.
    pub fn of_steps(family: &dyn Sizes<dyn Sampled>, n: usize, plan: &'a Plan, given: Given) -> Result<Self> {
        plan.check()?;
        let simulation = Simulation::new(family, n, plan, given)?;
        // Far above the n³·log n steps of a protocol that polls everybody about every bit.
        let cap = plan.cap.unwrap_or((200 * (n as u64).pow(3)).clamp(100_000_000, MAX_CAP));
        let b = plan.b.filter(|_| plan.scheduler == Scheduler::Bounded).unwrap_or(0);
        let key = mix(plan.seed, &[family.name(), plan.scheduler.name()], &[n as u64, b]);
        Ok(Self { subject: Subject::Steps(simulation), n, plan, cap, key, known: Box::new(Known::default) })
    }

    /// The same, for a protocol that passes messages.
    pub fn of_messages(name: &str, network: &'a dyn Network, n: usize, plan: &'a Plan) -> Result<Self> {
        plan.check()?;
        let (cap, key) = (plan.cap.unwrap_or(DEFAULT_MESSAGE_CAP), mix(plan.seed, &[name], &[n as u64]));
        Ok(Self { subject: Subject::Messages(network), n, plan, cap, key, known: Box::new(Known::default) })
    }

    /// Lets the interval use what `known` proves. It is called only if nearly all runs are alike.
    #[must_use]
    pub fn knowing(self, known: impl Fn() -> Known + Sync + 'a) -> Self {
        Self { known: Box::new(known), ..self }
    }

    /// Makes runs on all threads until the plan is met, and hands them to `each` in order.
    pub fn sample(&self, progress: &dyn Progress, each: &mut dyn FnMut(Run) -> Result<()>) -> Result<Sample> {
        batches::sample(self, self.plan, progress, each)
    }

    /// Makes one run alone.
    pub fn run(&self, number: u64, progress: &dyn Progress) -> Result<Run> {
        self.admit(1)?;
        let pace = Pace::new(progress);
        self.worker(&pace)(number).map_err(|error| self.explain(number, error))
    }

    /// Every step of `run`, idle ones too.
    pub fn witness(&self, run: Run) -> Result<Witness> {
        match &self.subject {
            Subject::Steps(simulation) => {
                simulation.witness(run.number, self.random(run.number), self.cap, run.length)
            }
            Subject::Messages(_) => Err(usage!("runs of messages have no witness files.")),
        }
    }

    fn random(&self, number: u64) -> Random {
        Random::seed_from_u64(self.key.wrapping_add(number))
    }
}

impl Source for Sampler<'_> {
    fn admit(&self, runs: u64) -> Result<()> {
        match &self.subject {
            Subject::Steps(_) => Ok(()),
            Subject::Messages(network) => network.check_sample(self.n, runs),
        }
    }

    fn known(&self) -> Known {
        (self.known)()
    }

    fn worker<'b>(&'b self, pace: &'b Pace) -> Worker<'b> {
        match &self.subject {
            Subject::Steps(simulation) => {
                let mut simulator = simulation.simulator();
                Box::new(move |number| simulator.run(number, self.random(number), self.cap, pace))
            }
            Subject::Messages(network) => Box::new(move |number| {
                let traffic = network.run(self.n, self.cap, &mut self.random(number))?;
                Ok(Run { number, length: traffic.messages, capped: traffic.capped, rounds: traffic.rounds })
            }),
        }
    }

    fn explain(&self, number: u64, error: Error) -> Error {
        let Error::Misbehaved { what, .. } = error else { return error };
        let witness = match &self.subject {
            Subject::Steps(simulation) => simulation.evidence(number, self.random(number), self.cap),
            Subject::Messages(_) => None,
        };
        let what = format!("in run {number} of seed {}, {what}", self.plan.seed);
        Error::Misbehaved { what, witness: witness.map(Box::new) }
    }
}

fn mix(seed: u64, names: &[&str], numbers: &[u64]) -> u64 {
    let letters = names.iter().flat_map(|name| name.bytes()).map(u64::from);
    let scramble = |value| Random::seed_from_u64(value).next_u64();
    letters.chain(numbers.iter().copied()).fold(scramble(seed), |key, word| scramble(key ^ word))
}
