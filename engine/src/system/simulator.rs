//! The seam by which a kind of protocol, or a policy, supplies its own random runs.

use super::{Course, Facts, Instance, Machine, Measure, Starter};
use crate::run::{Inputs, Witness};
use crate::schedule::{Random, Scheduler};
use crate::{Error, Limits, Result};
use conclave_model::host::Fork;
use rand::RngExt;

/// The longest run that is written out step by step.
const MAX_WITNESS_STEPS: u64 = 50_000_000;

/// The parts of every run's start that are not drawn at random.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Given {
    /// The way that each choice of `initial` goes, process by process.
    pub intentions: Option<Vec<u32>>,
    /// The same for `initial_shared`.
    pub switches: Option<Vec<u32>>,
}

/// What all runs of a sample have in common.
#[derive(Clone, Debug)]
pub struct Terms {
    /// Who acts next.
    pub scheduler: Scheduler,
    /// The fairness bound, if the scheduler keeps one.
    pub b: Option<u64>,
    /// What is counted.
    pub measure: Measure,
    /// A run stops after this many of its kind's unit: steps, messages or interactions.
    pub cap: u64,
    /// What is not drawn of the start.
    pub given: Given,
    /// The limits. All threads share the memory.
    pub limits: Limits,
}

/// Why a run stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// It is over, and no property failed.
    Finished,
    /// It reached the cap.
    Capped,
    /// Nobody can move, and it is not over.
    Deadlock,
    /// The conditions with these bits do not hold, and one of them is a property.
    Violated(u64),
}

impl End {
    /// The end of a run in a state that leaves `unmet`, if it ends there.
    pub fn of(facts: &Facts, finished: bool, unmet: u64) -> Option<Self> {
        let is_violated = unmet != 0 && facts.violated(unmet).next().is_some();
        if is_violated { Some(Self::Violated(unmet)) } else { finished.then_some(Self::Finished) }
    }

    /// What a run with this end has counted of `measure`.
    #[inline]
    pub fn count(self, measure: Measure, (steps, moves): (u64, u64), counts: &[u64], unmet: u64) -> u64 {
        match measure {
            Measure::Steps => steps,
            Measure::Moves => moves,
            Measure::Counter(index) => counts[index],
            Measure::Outcome(index) => u64::from(self == Self::Finished) & !unmet >> index,
        }
    }
}

/// One thread's means to make runs.
pub trait Simulator {
    /// Makes one run, and gives its end and what it counted of the measure.
    ///
    /// The result follows from `trial` alone: not from earlier runs, nor from whether it is recorded.
    fn run(&mut self, trial: &mut Trial) -> Result<(End, u64)>;
}

/// Where the runs of one sample come from.
pub trait Source: Send + Sync {
    /// A simulator for one thread.
    fn simulator<'a>(&'a self, protocol: &'a dyn Instance, terms: &'a Terms) -> Box<dyn Simulator + 'a>;
}

/// One numbered run.
pub struct Trial<'a> {
    /// Its number, counted from 1.
    pub number: u64,
    /// The source of all its chance.
    pub random: Random,
    /// If it is recorded: its start, and every step and coin so far.
    pub witness: Option<Witness>,
    /// If it is plotted: its census so far.
    pub course: Option<Course>,
    /// To be told the steps so far, many times a second. An error ends the run.
    pub report: &'a (dyn Fn(u64) -> Result<()> + Sync),
}

impl Trial<'_> {
    /// A real run at step 0, from a start that is drawn as far as it is not `given`.
    pub fn start<'a>(&mut self, protocol: &'a dyn Instance, given: &Given) -> Result<Box<dyn Machine + 'a>> {
        self.begin(given, |starter| protocol.machine(starter))
    }

    /// Lets `make` choose such a start, and records it.
    pub fn begin<T>(&mut self, given: &Given, make: impl FnOnce(&mut Starter) -> T) -> T {
        let mut starter = given.starter(|fork| draw(fork, &mut self.random));
        recording(&mut self.witness, &mut starter, make)
    }

    /// A real run at step 0, from the start that `starter` chooses.
    pub fn start_by<'a>(
        &mut self,
        protocol: &'a dyn Instance,
        starter: &mut Starter,
    ) -> Result<Box<dyn Machine + 'a>> {
        recording(&mut self.witness, starter, |starter| protocol.machine(starter))
    }

    /// Records `times` steps by `actor`, if the run is recorded.
    #[inline]
    pub fn record(&mut self, actor: usize, times: u64) -> Result<()> {
        let Some(Witness { schedule, .. }) = &mut self.witness else { return Ok(()) };
        if schedule.steps().saturating_add(times) > MAX_WITNESS_STEPS {
            return Err(Error::Limit(format!(
                "run {} has over {MAX_WITNESS_STEPS} steps, which is the most that a sampled witness holds. \
                 Add --cap {MAX_WITNESS_STEPS} to save its beginning.",
                self.number
            )));
        }
        schedule.push(actor, times);
        Ok(())
    }

    /// Records the way of a coin or choice in the latest step.
    #[inline]
    pub fn record_way(&mut self, way: u32) {
        if let Some(Witness { schedule, coins, .. }) = &mut self.witness {
            coins.push((schedule.steps(), way));
        }
    }

    /// Draws a coin or choice of the latest step, and records it.
    #[inline]
    pub fn toss(&mut self, fork: Fork) -> u32 {
        let way = draw(fork, &mut self.random);
        self.record_way(way);
        way
    }

    /// Takes one step of `machine` with random coins, and records it.
    #[inline]
    pub fn act(&mut self, machine: &mut dyn Machine, actor: usize) -> Result<()> {
        self.record(actor, 1)?;
        machine.act(actor, &mut |fork| self.toss(fork))
    }
}

fn recording<T>(
    witness: &mut Option<Witness>,
    starter: &mut Starter,
    make: impl FnOnce(&mut Starter) -> T,
) -> T {
    let Some(Witness { start, .. }) = witness else { return make(starter) };
    make(&mut |owner, fork| {
        let way = starter(owner, fork);
        if owner.is_some() { &mut start.processes } else { &mut start.shared }.push(way);
        way
    })
}

impl Given {
    /// Answers from the lists, and asks `otherwise` where there is none.
    pub fn starter(&self, mut otherwise: impl FnMut(Fork) -> u32) -> impl FnMut(Option<usize>, Fork) -> u32 {
        let mut lists =
            [&self.intentions, &self.switches].map(|list| list.as_deref().unwrap_or_default().iter());
        move |owner, fork| match lists[usize::from(owner.is_none())].next() {
            Some(way) => way % fork.ways(),
            None => otherwise(fork),
        }
    }

    /// What is given, with an empty list for what is not.
    pub fn inputs(&self) -> Inputs {
        let [processes, shared] =
            [&self.intentions, &self.switches].map(|list| list.clone().unwrap_or_default());
        Inputs { processes, shared }
    }
}

/// The way that a random scheduler lets `fork` go.
#[inline]
pub fn draw(fork: Fork, random: &mut Random) -> u32 {
    match fork {
        Fork::Flip(heads) => random.random_bool(heads).into(),
        _ => random.random_range(0..fork.ways()),
    }
}
