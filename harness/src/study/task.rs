//! One measurement, and the rows that it fills.

use super::settings::Study;
use crate::analysis::expect::{self, Question};
use crate::analysis::sample::{Given, Plan};
use crate::analysis::worst::{self, Groundwork};
use crate::rows::{Failure, Mean, Point, Record, Set};
use crate::schedule::Scheduler;
use crate::system::Facts;
use crate::{Error, Family, Formula, Kind, Limits, Measure, Progress, Result, measure};

/// One measurement.
#[derive(Clone)]
pub(super) struct Task {
    pub(super) family: Family,
    pub(super) n: usize,
    pub(super) scheduler: Scheduler,
    pub(super) unit: &'static str,
    /// Whether that is the protocol's usual measure, about which its paper's claims are.
    pub(super) is_usual: bool,
    /// The b of each row that it fills: one, unless the scheduler ignores b.
    pub(super) bounds: Vec<Option<u64>>,
}

/// The graph of the last worst case, since the next task is often the same at another b.
pub(super) type Kept = Option<((&'static str, Set, usize), Groundwork)>;

impl Task {
    pub(super) fn set(&self) -> Set {
        Set::of(&self.family.setting)
    }

    pub(super) fn point(&self, b: Option<u64>) -> Point {
        let (protocol, n, scheduler) = (self.family.about.name.into(), self.n, self.scheduler);
        Point { protocol, set: self.set(), n, b, scheduler, unit: self.unit.to_lowercase() }
    }

    pub(super) fn points(&self) -> impl Iterator<Item = Point> {
        self.bounds.iter().map(|&b| self.point(b))
    }

    /// The b on which the figures depend.
    pub(super) fn b(&self) -> Option<u64> {
        self.bounds[0].filter(|_| self.scheduler.uses_bound())
    }

    /// The figures, or why there are none. Only an interruption is an error.
    pub(super) fn measure(
        &self,
        study: &Study,
        limits: Limits,
        kept: &mut Kept,
        progress: &dyn Progress,
    ) -> Result<Record> {
        let mut record = Record::at(self.point(self.bounds[0]));
        if let Err(error) = self.fill(&mut record, study, limits, kept, progress) {
            // An interruption may have come up through the protocol's own code, as its failure.
            progress.proceed()?;
            let why = error.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
            record.failure = Some(match (error, record.expectation) {
                (Error::Interrupted, _) => return Err(Error::Interrupted),
                (Error::Misbehaved { witness, .. }, _) => Failure::Misbehaved(match witness {
                    Some(witness) => format!("{why} The run: {}.", crate::analysis::verify::spell(&witness)),
                    None => why,
                }),
                (_, Some(_)) => Failure::Unsampled(why),
                (_, None) => Failure::Limit(why),
            });
        }
        Ok(record)
    }

    fn fill(
        &self,
        record: &mut Record,
        study: &Study,
        limits: Limits,
        kept: &mut Kept,
        progress: &dyn Progress,
    ) -> Result<()> {
        let (family, n, b, scheduler) = (&self.family, self.n, self.b(), self.scheduler);
        let facts = family.at(n)?.facts().clone();
        let measure = facts.measure(Some(self.unit))?;
        record.switches = facts.switches.filter(|_| measure == Measure::Steps);
        let (key, question) = ((facts.name, self.set(), n), Question { scheduler, b, measure });
        let last = kept.take().filter(|last| scheduler == Scheduler::Worst && last.0 == key);
        match (scheduler, b, measure) {
            (Scheduler::Worst, Some(b), Measure::Steps) => {
                let groundwork =
                    last.map_or_else(|| Groundwork::new(family, n, limits, progress), |last| Ok(last.1))?;
                record.worst = Some(kept.insert((key, groundwork)).1.steps(b, progress)?.worst);
            }
            (Scheduler::Worst, ..) => {
                record.worst = Some(worst::most(family, n, b, measure, limits, progress)?.worst)
            }
            (Scheduler::Adversary | Scheduler::Ally, ..) => {
                // There is no bracket to settle for, so a sweep's small effort does not apply.
                let limits = Limits { work: limits.work.max(Limits::DEFAULT.work), ..limits };
                let solution = expect::mean(family, n, question, limits, progress)?;
                record.expectation = Some(solution.expectation.map_or(Mean::UNBOUNDED, Mean::from));
            }
            _ => self.sample(record, &facts, question, study, limits, progress)?,
        }
        Ok(())
    }

    /// The exact mean comes first, since it may be known where no sample could finish.
    fn sample(
        &self,
        record: &mut Record,
        facts: &Facts,
        question: Question,
        study: &Study,
        limits: Limits,
        progress: &dyn Progress,
    ) -> Result<()> {
        let (family, n, Question { scheduler, b, measure }) = (&self.family, self.n, question);
        let rounds = measure::rounds_beside(facts, measure);
        let is_cheap = match (family.kind, b) {
            (Kind::Network, _) => true,
            (_, None) => n <= 256,
            (_, Some(b)) => n <= 4 && b <= 8,
        };
        let exact = |measure| {
            measure::mean_within(
                family,
                n,
                Question { measure, ..question },
                measure::quick(n, limits),
                progress,
            )
        };
        if let Some(mean) = is_cheap.then(|| exact(measure)).transpose()?.flatten() {
            let rounds = rounds.map(exact).transpose()?.flatten().map(|rounds| rounds.mean);
            record.expectation = Some(Mean { rounds, ..mean.into() });
        }
        let Study { until, seed, confidence, .. } = *study;
        let sampled = |measure| {
            let plan = Plan { scheduler, b, measure, until, seed, confidence, cap: None };
            let sampler = measure::sampler(family, n, &plan, Given::default(), limits)?;
            sampler.sample(progress, &mut |_| Ok(())).map(|sample| sample.estimate)
        };
        let estimate = sampled(measure)?;
        record.rounds = rounds.map(sampled).transpose()?.map(|rounds| rounds.mean);
        record.estimate = Some(estimate);
        Ok(())
    }

    /// The task's rows, each with the figures of `measured` and the paper's claims at its own b.
    pub(super) fn rows(&self, measured: &Record) -> Vec<Record> {
        let claims = self.family.about.claims;
        let row = |&b: &Option<u64>| {
            let at = |formula: Option<Formula>| claimed(formula.filter(|_| self.is_usual)?, self.n, b);
            Record { b, formula: at(claims.formula), lower_bound: at(claims.lower_bound), ..measured.clone() }
        };
        self.bounds.iter().map(row).collect()
    }
}

/// A paper's formula at a point. One that needs a b where there is none has no value.
pub(super) fn claimed(formula: Formula, n: usize, b: Option<u64>) -> Option<f64> {
    Some(formula(n as f64, b.map_or(f64::NAN, |b| b as f64))).filter(|value| value.is_finite())
}
