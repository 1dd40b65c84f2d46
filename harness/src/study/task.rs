//! One measurement, and the rows that it fills.

use super::settings::Study;
use crate::analysis::{sample, worst::Effort, worst::Groundwork};
use crate::figures::Expectation;
use crate::rows::{Failure, Point, Record};
use crate::schedule::Scheduler;
use crate::{Entry, Error, Kind, Progress, Result};
use conclave_protocols::Formula;

/// The largest n at which a protocol with no view is quick to explore.
pub(super) const SMALL_WITHOUT_VIEW: usize = 4;

/// One measurement.
#[derive(Clone)]
pub(super) struct Task<'a> {
    pub(super) entry: &'a Entry,
    pub(super) n: usize,
    pub(super) scheduler: Scheduler,
    /// The b of each row that it fills: one, unless the scheduler ignores b.
    pub(super) bounds: Vec<Option<u64>>,
}

impl Task<'_> {
    pub(super) fn points(&self) -> impl Iterator<Item = Point> {
        let (protocol, n, scheduler) = (self.entry.about.name, self.n, self.scheduler);
        self.bounds.iter().map(move |&b| Point { protocol: protocol.into(), n, b, scheduler })
    }

    /// The b on which the figures depend.
    pub(super) fn b(&self) -> Option<u64> {
        self.bounds[0].filter(|_| self.scheduler.uses_bound())
    }

    /// The figures, or why there are none. `cap` limits each sampled run. `last` keeps the groundwork of a
    /// worst case, since the next task is often the same at another b.
    pub(super) fn measure(
        &self,
        study: &Study,
        cap: Option<u64>,
        last: &mut Option<Groundwork>,
        progress: &dyn Progress,
    ) -> Record {
        let mut record = Record::new(self.entry.about.name, self.n, self.bounds[0], self.scheduler);
        if let Err(error) = self.fill(&mut record, study, cap, last, progress) {
            let why = error.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
            record.failure = Some(match (error, record.expectation) {
                (Error::Misbehaved { .. }, _) => Failure::Misbehaved(why),
                (_, Some(_)) => Failure::Unsampled(why),
                (_, None) => Failure::Limit(why),
            });
        }
        record
    }

    fn fill(
        &self,
        record: &mut Record,
        study: &Study,
        cap: Option<u64>,
        last: &mut Option<Groundwork>,
        progress: &dyn Progress,
    ) -> Result<()> {
        let (entry, n, b, scheduler) = (self.entry, self.n, self.b(), self.scheduler);
        if let Kind::Shared(family) = &entry.kind {
            record.switches = family.at(n)?.shared_bits();
        }
        let effort = Effort { work: study.effort, ..Effort::SWEEP };
        let kept = last
            .take()
            .filter(|last| scheduler == Scheduler::Worst && last.is_for(entry.about.name, n, effort));
        if scheduler == Scheduler::Worst {
            record.worst = Some(match (&entry.kind, b) {
                (Kind::Shared(family), Some(b)) => {
                    let groundwork = kept.map_or_else(|| Groundwork::new(family, n, effort, progress), Ok)?;
                    last.insert(groundwork).steps(b, progress)?.worst
                }
                _ => entry.worst(n, b, &effort, progress)?,
            });
            return Ok(());
        }
        // The exact mean comes first, since it may be known where no sample could finish.
        record.expectation = self.exact_mean(progress)?;
        let Study { until, seed, confidence, .. } = *study;
        let plan = sample::Plan { scheduler, b, until, seed, confidence, cap };
        record.estimate = Some(entry.sample(n, &plan, progress)?.estimate);
        Ok(())
    }

    /// The exact mean, where it costs no more than a sample does.
    fn exact_mean(&self, progress: &dyn Progress) -> Result<Option<Expectation>> {
        let is_cheap = match (&self.entry.kind, self.b()) {
            (Kind::Messages(_), _) => true,
            (Kind::Shared(_), None) => {
                self.n <= if lacks_view(self.entry) { SMALL_WITHOUT_VIEW } else { 256 }
            }
            (Kind::Shared(_), Some(b)) => self.n <= 4 && b <= 8,
        };
        match is_cheap.then(|| self.entry.expect(self.n, self.scheduler, self.b(), progress)) {
            Some(Err(fault @ Error::Misbehaved { .. })) => Err(fault),
            outcome => Ok(outcome.and_then(Result::ok).filter(|exact| (exact.mean + exact.sd).is_finite())),
        }
    }

    /// The task's rows, each with the figures of `measured` and the paper's claims at its own b.
    pub(super) fn rows(&self, measured: &Record) -> Vec<Record> {
        let claims = self.entry.about.claims;
        let row = |&b: &Option<u64>| {
            let at = |formula: Option<Formula>| claimed(formula?, self.n, b);
            Record { b, formula: at(claims.formula), lower_bound: at(claims.lower_bound), ..measured.clone() }
        };
        self.bounds.iter().map(row).collect()
    }
}

/// Whether a protocol over shared memory has no view, so that its states grow exponentially with n.
pub(super) fn lacks_view(entry: &Entry) -> bool {
    entry.family().and_then(|family| family.at(SMALL_WITHOUT_VIEW)).is_ok_and(|protocol| !protocol.has_view())
}

/// A paper's formula at a point. One that needs a b where there is none has no value.
pub(super) fn claimed(formula: Formula, n: usize, b: Option<u64>) -> Option<f64> {
    Some(formula(n as f64, b.map_or(f64::NAN, |b| b as f64))).filter(|value| value.is_finite())
}
