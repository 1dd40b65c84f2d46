//! The steps that commands and studies share in measuring a point.

use crate::analysis::expect::{self, Question};
use crate::analysis::sample::{Given, Known, Plan, Sampler, Until};
use crate::analysis::worst;
use crate::figures::Expectation;
use crate::schedule::Scheduler;
use crate::system::Facts;
use crate::{Error, Family, Kind, Limits, Measure, Progress, Result, Silent, usage};

/// The most messages that a sample in rounds may be expected to deliver, unless it has a cap.
const MOST_MESSAGES: f64 = 1e11;
/// The mean is found at this size at most, and taken to be no less at larger ones.
const FORECAST_SIZE: usize = 64;

/// The numbered runs behind a sample, whose interval may use the bounds that need no search.
pub(crate) fn sampler<'a>(
    family: &'a Family,
    n: usize,
    plan: &'a Plan,
    given: Given,
    limits: Limits,
) -> Result<Sampler<'a>> {
    let known = move || {
        let b = match plan.scheduler {
            Scheduler::RoundRobin => Some(n as u64),
            scheduler => plan.b.filter(|_| scheduler.uses_bound()),
        };
        let most = match plan.measure {
            Measure::Outcome(_) => Some(1),
            Measure::Steps if b.is_none() => None,
            measure => {
                let worst =
                    worst::most(family, n, b, measure, Limits { work: 0, ..quick(n, limits) }, &Silent);
                worst.ok().and_then(|found| found.worst.upper())
            }
        };
        Known { least: None, most }
    };
    let sampler = Sampler::new(family, n, plan, given, limits)?;
    refuse_hopeless(family, n, plan, limits)?;
    Ok(sampler.knowing(known))
}

/// Elections in rounds may take exponentially long, which their exact mean shows at once.
pub(crate) fn refuse_hopeless(family: &Family, n: usize, plan: &Plan, limits: Limits) -> Result<()> {
    if plan.cap.is_some()
        || family.kind != Kind::Network
        || rounds_beside(family.at(n)?.facts(), plan.measure).is_none()
    {
        return Ok(());
    }
    let question = Question { scheduler: Scheduler::Uniform, b: None, measure: plan.measure };
    let size = n.min(FORECAST_SIZE);
    let exact = mean_within(family, size, question, quick(size, limits), &Silent).ok().flatten();
    let runs = if let Until::Runs(runs) = plan.until { runs } else { 1000 };
    match exact.map(|exact| exact.mean).filter(|mean| mean * runs as f64 > MOST_MESSAGES) {
        Some(mean) => Err(usage!(
            "the sample would not finish: a run takes about {mean:.1e} messages at n = {size}, and a sample may \
             deliver {MOST_MESSAGES:e} in all. Use fewer runs, a --cap, or `expect` for the exact mean."
        )),
        None => Ok(()),
    }
}

/// `limits`, cut down so that a figure costs no more than the sample beside which it is shown.
pub(crate) fn quick(n: usize, limits: Limits) -> Limits {
    let states = (n as u64).saturating_pow(2).saturating_mul(64).clamp(300_000, 30_000_000);
    Limits { states: states.min(limits.states), work: Limits::SWEEP.work.min(limits.work), ..limits }
}

/// The exact mean, if it is finite and within `limits`.
pub(crate) fn mean_within(
    family: &Family,
    n: usize,
    question: Question,
    limits: Limits,
    progress: &dyn Progress,
) -> Result<Option<Expectation>> {
    match expect::mean(family, n, question, limits, progress) {
        Err(Error::Limit(_) | Error::Usage(_)) => Ok(None),
        solution => Ok(solution?.expectation.filter(|exact| exact.upper.is_finite())),
    }
}

/// The measure `rounds`, if a row of `measure` shows it beside its own: that of a synchronous network's messages.
pub(crate) fn rounds_beside(facts: &Facts, measure: Measure) -> Option<Measure> {
    facts
        .measure(Some("rounds"))
        .ok()
        .filter(|_| facts.kind == Kind::Network && facts.unit(measure) == "messages")
}

/// Whether `scheduler` counts moves unless it is told otherwise: with no b, it could wait for ever.
pub(crate) fn counts_moves(kind: Kind, scheduler: Scheduler, b: Option<u64>) -> bool {
    kind != Kind::Network && b.is_none() && scheduler.is_optimal()
}
