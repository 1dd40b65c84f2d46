//! Whole runs of a protocol over shared memory: their starts, their verdicts and their witnesses.

use super::Sampled;
use super::pace::Pace;
use super::runner::Runner;
use super::uniform::{Trace, Uniform};
use super::watch::{End, Watch};
use super::{Plan, Run, scheduled};
use crate::error::usage;
use crate::schedule::{Random, Scheduler, Visitors, check_bound};
use crate::witness::{Schedule, Shows, Witness};
use crate::{Error, Result, Sizes, Start, Unknowns, Visit};
use rand::{Rng, RngExt, SeedableRng};

/// The longest run that is written out step by step.
const MAX_WITNESS_STEPS: u64 = 50_000_000;

/// The parts of every run's start that are not drawn at random.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Given {
    /// Each process's input.
    pub intentions: Option<Vec<u32>>,
    /// Each shared cell's position.
    pub switches: Option<Vec<u32>>,
}

/// What all runs of a sample have in common.
pub(super) struct Simulation {
    name: &'static str,
    protocol: Box<dyn Sampled>,
    unknowns: Unknowns,
    n: usize,
    scheduler: Scheduler,
    /// Only `bounded` has one.
    b: Option<u64>,
    given: Given,
}

/// One thread's means to make runs.
pub(super) struct Simulator<'a> {
    simulation: &'a Simulation,
    start: Start,
    runner: Box<dyn Runner + 'a>,
    engine: Engine,
}

enum Engine {
    Uniform(Uniform),
    Bytes(Visitors<u8>),
    Words(Visitors<u32>),
}

impl Simulation {
    pub(super) fn new(family: &dyn Sizes<dyn Sampled>, n: usize, plan: &Plan, given: Given) -> Result<Self> {
        let protocol = family.member(n)?;
        plan.b.map_or(Ok(()), |b| check_bound(n, b))?;
        let b = match (plan.scheduler, plan.b) {
            (Scheduler::Worst, _) => {
                return Err(usage!("the worst case is not sampled. Use the `worst` command."));
            }
            (Scheduler::Bounded, None) => {
                return Err(usage!("--scheduler bounded needs a fairness bound. Add -b {n} or more."));
            }
            (scheduler, b) => b.filter(|_| scheduler == Scheduler::Bounded),
        };
        let (name, unknowns, scheduler) = (family.name(), protocol.start_values(), plan.scheduler);
        let simulation = Self { name, protocol, unknowns, n, scheduler, b, given };
        unknowns
            .check(n, &simulation.blank_start())
            .map_err(|why| usage!("--intentions or --switches does not fit `{name}` at n = {n}: {why}."))?;
        Ok(simulation)
    }

    fn blank_start(&self) -> Start {
        let zeros = self.unknowns.zeros(self.n);
        let Given { intentions, switches } = self.given.clone();
        Start {
            intentions: intentions.unwrap_or(zeros.intentions),
            switches: switches.unwrap_or(zeros.switches),
        }
    }

    pub(super) fn simulator(&self) -> Simulator<'_> {
        let engine = match self.scheduler {
            Scheduler::Uniform => Engine::Uniform(Uniform::new(self.n)),
            _ if self.n <= 256 => Engine::Bytes(Visitors::new(self.n, self.b)),
            _ => Engine::Words(Visitors::new(self.n, self.b)),
        };
        let start = self.blank_start();
        Simulator { simulation: self, runner: self.protocol.runner(&start), start, engine }
    }

    /// The witness of a run that is known to take `steps`.
    pub(super) fn witness(&self, number: u64, random: Random, cap: u64, steps: u64) -> Result<Witness> {
        if steps > MAX_WITNESS_STEPS {
            return Err(Error::Limit(format!(
                "run {number} has {steps} steps, and a sampled witness holds at most {MAX_WITNESS_STEPS}. \
                 Add --cap {MAX_WITNESS_STEPS} to save its beginning."
            )));
        }
        let (mut schedule, end, start) = self.simulator().record(number, random, cap);
        let mut b = self.b;
        let shows = match end {
            End::Finished | End::Violated(_) => Shows::Run,
            End::Capped => Shows::Prefix(self.describe(&end)),
            End::FalseHint(who) => {
                // This extra visit may take the turn of somebody who is due.
                b = None;
                schedule.push(who, 1);
                Shows::Prefix(self.describe(&end))
            }
            End::Deadlock => {
                schedule = self.until_last_move(&start, &schedule);
                Shows::Deadlock
            }
        };
        Ok(Witness { b, ..Witness::new(self.name, start, schedule, shows) })
    }

    /// The witness of a faulty run, unless it is too long.
    pub(super) fn evidence(&self, number: u64, random: Random, cap: u64) -> Option<Witness> {
        let mut simulator = self.simulator();
        let (steps, _) = simulator.play(number, random.clone(), cap, &|_| {}, None);
        self.witness(number, random, cap, steps).ok()
    }

    fn until_last_move(&self, start: &Start, schedule: &Schedule) -> Schedule {
        let visitors = || schedule.runs().flat_map(|(who, times)| std::iter::repeat_n(who, times as usize));
        let mut machine = self.protocol.machine(start);
        let moves = visitors().zip(1..).filter(|&(who, _)| machine.visit(who) == Visit::Moved);
        visitors().take(moves.last().map_or(0, |(_, step)| step)).collect()
    }

    fn describe(&self, end: &End) -> String {
        let (name, n) = (self.name, self.n);
        match end {
            End::Finished | End::Capped => "the run was stopped at its cap".into(),
            End::Deadlock => {
                format!("`{name}` deadlocks at n = {n}: nobody can move, and the run is not over")
            }
            End::Violated(properties) => {
                format!(
                    "`{name}` ends with a wrong outcome at n = {n}: it violates {}",
                    properties.join(", ")
                )
            }
            End::FalseHint(who) => format!(
                "the hints of `{name}` are false at n = {n}: process {who} moves, although by `signal` and \
                 `listens` its visit is idle"
            ),
        }
    }
}

impl Simulator<'_> {
    pub(super) fn run(&mut self, number: u64, random: Random, cap: u64, pace: &Pace) -> Result<Run> {
        match self.play(number, random, cap, &|steps| pace.within(number, steps), None) {
            (length, end @ (End::Finished | End::Capped)) => {
                Ok(Run { number, length, capped: end == End::Capped, rounds: None })
            }
            (_, fault) => Err(Error::Misbehaved { what: self.simulation.describe(&fault), witness: None }),
        }
    }

    fn play(
        &mut self,
        number: u64,
        mut random: Random,
        cap: u64,
        report: &dyn Fn(u64),
        trace: Option<&mut Trace>,
    ) -> (u64, End) {
        self.begin(&mut random);
        let (runner, watch) = (self.runner.as_mut(), Watch::new(self.simulation.n, number, report));
        let ending = match &mut self.engine {
            Engine::Uniform(uniform) => uniform.run(runner, &mut random, watch, cap, trace),
            Engine::Bytes(visitors) => scheduled::run(visitors, runner, &mut random, watch, cap),
            Engine::Words(visitors) => scheduled::run(visitors, runner, &mut random, watch, cap),
        };
        match ending {
            (steps, End::Capped) if runner.deadlocked() => (steps, End::Deadlock),
            // Under `uniform`, a run learns its length only after the fact.
            (steps, End::Capped | End::Finished) if steps > cap => (cap, End::Capped),
            ending => ending,
        }
    }

    fn begin(&mut self, random: &mut Random) {
        let Simulation { given, unknowns, .. } = self.simulation;
        if given.intentions.is_none() {
            draw_below(unknowns.intentions, &mut self.start.intentions, random);
        }
        if given.switches.is_none() {
            draw_below(unknowns.positions, &mut self.start.switches, random);
        }
        self.runner.restart(&self.start);
    }

    /// Makes a run, and then makes it again to write down every step.
    fn record(mut self, number: u64, mut random: Random, cap: u64) -> (Schedule, End, Start) {
        let mut trace = Trace::new(Random::seed_from_u64(!random.clone().next_u64()));
        let (steps, end) = self.play(number, random.clone(), cap, &|_| {}, Some(&mut trace));
        self.begin(&mut random);
        let schedule = match &mut self.engine {
            Engine::Uniform(_) => trace.schedule(self.runner.as_mut(), self.simulation.n, steps),
            Engine::Bytes(visitors) => scheduled::schedule(visitors, &mut random, steps),
            Engine::Words(visitors) => scheduled::schedule(visitors, &mut random, steps),
        };
        (schedule, end, self.start)
    }
}

fn draw_below(limit: u32, values: &mut [u32], random: &mut Random) {
    match limit {
        0 | 1 => {}
        2 => values.chunks_mut(32).for_each(|bits| {
            let word = random.next_u32();
            bits.iter_mut().zip(0..).for_each(|(bit, place)| *bit = u32::from(word & 1 << place != 0));
        }),
        _ => values.fill_with(|| random.random_range(0..limit)),
    }
}
