//! Random runs and their statistics.
//!
//! Each run has a generator of its own, made from the seed, the point and the run's number. So any
//! run can be made again alone, and no result depends on threads.

mod batches;
mod classes;
mod escort;
mod interval;
mod lumps;
mod members;
mod method;
mod pace;
mod plain;
mod plan;
mod simulation;
mod table;
mod tally;
mod trail;
mod turns;
mod waits;
mod walk;

pub use crate::system::Given;
pub use interval::{Known, critical_value, interval, simultaneous};
pub use plain::{Plain, step_by_step};
pub use plan::{CONFIDENCE_LEVELS, MAX_RUNS, Plan, Until};

use crate::expect::{self, Policy, Question};
use crate::figures::Estimate;
use crate::run::{Shows, Witness};
use crate::schedule::Random;
use crate::system::{Course, End, Instance, Kind, Machine, Pick, Simulator, Source, Terms, Trial};
use crate::witness::{Stretch, Watcher, replay_watched};
use crate::{Error, Family, Limits, Progress, Result, Silent, usage};
use method::Methods;
use pace::Pace;
use rand::{Rng, SeedableRng};
use std::sync::{Arc, OnceLock};

/// One sampled run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    /// Its number, counted from 1.
    pub number: u64,
    /// What it counted of the measure.
    pub length: u64,
    /// Whether it was stopped at the cap. Its length is then what it had counted so far.
    pub capped: bool,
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

/// Samples from random starts, within the default limits.
pub fn steps(family: &Family, n: usize, plan: &Plan, progress: &dyn Progress) -> Result<Sample> {
    Sampler::new(family, n, plan, Given::default(), Limits::DEFAULT)?.sample(progress, &mut |_| Ok(()))
}

/// The numbered runs of one protocol, at one point and with one seed.
pub struct Sampler<'a> {
    family: Family,
    protocol: Arc<dyn Instance>,
    plan: &'a Plan,
    terms: Terms,
    /// Chosen when the first run is asked for.
    source: OnceLock<Box<dyn Source + 'a>>,
    /// The seed and the point, mixed.
    key: u64,
    known: Box<dyn Fn() -> Known + Sync + 'a>,
}

impl<'a> Sampler<'a> {
    /// Checks the plan and what is `given`, and runs nothing yet.
    pub fn new(family: &Family, n: usize, plan: &'a Plan, given: Given, limits: Limits) -> Result<Self> {
        let (protocol, name) = (family.at(n)?, family.about.name);
        let terms = plan.terms(protocol.facts(), given, limits)?;
        if terms.given != Given::default() {
            let misfit = |why| usage!("--intentions or --switches does not fit `{name}` at n = {n}: {why}.");
            protocol.machine_at(&terms.given.inputs())?.map_err(misfit)?;
        }
        let names = [name, plan.scheduler.name(), &family.setting.to_string()];
        let key = mix(plan.seed, &names, &[n as u64, terms.b.unwrap_or(0)]);
        Ok(Self {
            family: family.clone(),
            protocol,
            plan,
            terms,
            source: OnceLock::new(),
            key,
            known: Box::new(Known::default),
        })
    }

    /// Takes the runs from `source`, such as a policy or [`Plain`].
    #[must_use]
    pub fn using(self, source: impl Source + 'a) -> Self {
        Self { source: OnceLock::from(Box::new(source) as Box<dyn Source>), ..self }
    }

    /// Lets the interval use what `known` proves. It is called only if nearly all runs are alike.
    #[must_use]
    pub fn knowing(self, known: impl Fn() -> Known + Sync + 'a) -> Self {
        Self { known: Box::new(known), ..self }
    }

    /// The most steps, messages or interactions in one run.
    pub fn cap(&self) -> u64 {
        self.terms.cap
    }

    /// Makes runs on all threads until the plan is met, and hands them to `each` in order.
    pub fn sample(&self, progress: &dyn Progress, each: &mut dyn FnMut(Run) -> Result<()>) -> Result<Sample> {
        self.source(progress)?;
        batches::sample(self, progress, each)
    }

    /// Makes one run alone.
    pub fn run(&self, number: u64, progress: &dyn Progress) -> Result<Run> {
        let pace = Pace::new(progress);
        let run = self.make(self.simulator(progress)?.as_mut(), number, &pace);
        run.map_err(|error| self.explain(number, error, progress))
    }

    /// Every step of `run`, idle ones too.
    pub fn witness(&self, run: Run, progress: &dyn Progress) -> Result<Witness> {
        let (witness, end) = self.record(run.number, progress)?;
        end.map(|_| witness)
    }

    /// The census over time in `run` of a population, which need not fit in a witness.
    pub fn course(&self, run: Run, progress: &dyn Progress) -> Result<Course> {
        let report = |_| progress.proceed();
        let mut trial = Trial { course: Some(Course::default()), ..self.trial(run.number, &report) };
        self.simulator(progress)?.run(&mut trial)?;
        Ok(trial.course.unwrap_or_default())
    }

    fn source(&self, progress: &dyn Progress) -> Result<&dyn Source> {
        if self.source.get().is_none() {
            progress.proceed()?;
            let source: Box<dyn Source> = match self.protocol.facts().kind {
                _ if self.terms.scheduler.is_optimal() => Box::new(self.policy(progress)?),
                Kind::SharedMemory => {
                    Box::new(Methods::new(self.protocol.as_ref(), &self.terms.given, self.random(1))?)
                }
                _ => Box::new(Own),
            };
            self.source.get_or_init(|| source);
        }
        Ok(self.source.wait().as_ref())
    }

    /// The scheduler with the largest or the smallest mean.
    fn policy(&self, progress: &dyn Progress) -> Result<Policy> {
        let (&Terms { scheduler, b, measure, limits, .. }, facts) = (&self.terms, self.protocol.facts());
        if self.terms.given != Given::default() {
            return Err(usage!(
                "`{}` chooses the start itself. Leave out --intentions and --switches.",
                scheduler.name()
            ));
        }
        let solution =
            expect::mean(&self.family, facts.n, Question { scheduler, b, measure }, limits, progress)?;
        solution.into_policy().ok_or_else(|| {
            Error::Limit(format!(
                "under `{}` the expected {} are unbounded, so no sample has that mean. `expect --witness` shows the cycle.",
                scheduler.name(), facts.unit(measure)
            ))
        })
    }

    fn simulator(&self, progress: &dyn Progress) -> Result<Box<dyn Simulator + '_>> {
        Ok(self.source(progress)?.simulator(self.protocol.as_ref(), &self.terms))
    }

    fn random(&self, number: u64) -> Random {
        Random::seed_from_u64(self.key.wrapping_add(number))
    }

    fn trial<'b>(&self, number: u64, report: &'b (dyn Fn(u64) -> Result<()> + Sync)) -> Trial<'b> {
        Trial { number, random: self.random(number), witness: None, course: None, report }
    }

    fn make(&self, simulator: &mut dyn Simulator, number: u64, pace: &Pace) -> Result<Run> {
        match simulator.run(&mut self.trial(number, &|steps| pace.within(number, steps)))? {
            (end @ (End::Finished | End::Capped), length) => {
                Ok(Run { number, length, capped: end == End::Capped })
            }
            (fault, _) => Err(self.protocol.facts().fault(&self.describe(fault), None)),
        }
    }

    /// Makes a run again to write it down, as far as it goes.
    fn record(&self, number: u64, progress: &dyn Progress) -> Result<(Witness, Result<End>)> {
        let blank = self.protocol.facts().witness(Default::default(), Shows::Run);
        let report = |_| progress.proceed();
        let mut trial =
            Trial { witness: Some(Witness { b: self.terms.b, ..blank }), ..self.trial(number, &report) };
        let end = self.simulator(progress)?.run(&mut trial).map(|ending| ending.0);
        let witness = trial.witness.expect("the run is recorded");
        let shows = match end {
            // A policy's run is as good as over once nothing more can count, and says so itself.
            Ok(End::Finished) => witness.shows.clone(),
            Ok(End::Deadlock) => Shows::Deadlock,
            Ok(end) => Shows::Prefix(self.describe(end)),
            Err(_) => Shows::Prefix("the protocol fails here".into()),
        };
        let mut witness = Witness { shows, ..witness };
        if witness.shows == Shows::Deadlock {
            self.cut_after_last_move(&mut witness);
        }
        Ok((witness, end))
    }

    /// A deadlock is seen some time after it has come.
    fn cut_after_last_move(&self, witness: &mut Witness) {
        let mut last = LastMove(0);
        if replay_watched(self.protocol.as_ref(), witness, 1..=u64::MAX, &mut [&mut last], &Silent).is_ok() {
            let steps =
                witness.schedule.runs().flat_map(|(who, times)| std::iter::repeat_n(who, times as usize));
            witness.schedule = steps.take(last.0 as usize).collect();
            witness.coins.retain(|coin| coin.0 <= last.0);
        }
    }

    fn describe(&self, end: End) -> String {
        match end {
            End::Finished | End::Capped => "the run was stopped at its cap".into(),
            End::Deadlock => "it deadlocks: nobody can move, and the run is not over".into(),
            End::Violated(unmet) => {
                let names: Vec<_> = self.protocol.facts().violated(unmet).collect();
                format!("it violates `{}`", names.join("`, `"))
            }
        }
    }

    /// Completes the error of the first run that failed.
    fn explain(&self, number: u64, error: Error, progress: &dyn Progress) -> Error {
        let Error::Misbehaved { what, witness } = error else { return error };
        let recorded = || match self.record(number, progress) {
            Ok((witness, Ok(_) | Err(Error::Misbehaved { .. }))) => Some(Box::new(witness)),
            _ => None,
        };
        let what = format!("in run {number} of seed {}, {what}", self.plan.seed);
        Error::Misbehaved { what, witness: witness.or_else(recorded) }
    }
}

/// The step of a replay's last move.
struct LastMove(u64);

impl Watcher for LastMove {
    fn begin(&mut self, _: &dyn Machine) {}

    fn see(&mut self, stretch: Stretch, _: &[Pick], _: &dyn Machine) {
        self.0 = if stretch.moved { stretch.last } else { self.0 };
    }
}

/// The runs that the protocol's kind supplies, or else plain ones.
struct Own;

impl Source for Own {
    fn simulator<'a>(&'a self, protocol: &'a dyn Instance, terms: &'a Terms) -> Box<dyn Simulator + 'a> {
        protocol.simulator(terms).unwrap_or_else(|| Plain.simulator(protocol, terms))
    }
}

fn mix(seed: u64, names: &[&str], numbers: &[u64]) -> u64 {
    let letters = names.iter().flat_map(|name| name.bytes()).map(u64::from);
    let scramble = |value| Random::seed_from_u64(value).next_u64();
    letters.chain(numbers.iter().copied()).fold(scramble(seed), |key, word| scramble(key ^ word))
}
