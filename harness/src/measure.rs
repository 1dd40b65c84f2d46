//! The three measurements that suit protocols of either kind.

use crate::analysis::{expect, sample, worst};
use crate::error::usage;
use crate::figures::{Expectation, Worst};
use crate::schedule::Scheduler;
use crate::{Entry, Kind, Progress, Result, Silent};

impl Entry {
    /// The worst case. Only protocols over shared memory need `b`.
    pub fn worst(
        &self,
        n: usize,
        b: Option<u64>,
        effort: &worst::Effort,
        progress: &dyn Progress,
    ) -> Result<Worst> {
        self.check_size(n)?;
        match &self.kind {
            Kind::Shared(family) => {
                let b =
                    b.ok_or_else(|| usage!("a worst case needs a fairness bound. Add -b {n} or more."))?;
                Ok(worst::steps(family, n, b, effort, progress)?.worst)
            }
            Kind::Messages(network) => network.worst(n),
        }
    }

    /// A sample of runs.
    pub fn sample(&self, n: usize, plan: &sample::Plan, progress: &dyn Progress) -> Result<sample::Sample> {
        self.sampler(n, plan, sample::Given::default())?.sample(progress, &mut |_| Ok(()))
    }

    /// The numbered runs behind a sample, with part of each start `given`.
    pub fn sampler<'a>(
        &'a self,
        n: usize,
        plan: &'a sample::Plan,
        given: sample::Given,
    ) -> Result<sample::Sampler<'a>> {
        self.check_size(n)?;
        let name = self.about.name;
        let sampler = match &self.kind {
            Kind::Shared(family) => sample::Sampler::of_steps(family, n, plan, given),
            Kind::Messages(_) if given != sample::Given::default() => {
                Err(usage!("`{name}` passes messages, and has no intentions or switches. Leave them out."))
            }
            Kind::Messages(network) => sample::Sampler::of_messages(name, network.as_ref(), n, plan),
        };
        Ok(sampler?.knowing(move || self.known(n, plan)))
    }

    /// The bounds on a sampled run that need no search.
    fn known(&self, n: usize, plan: &sample::Plan) -> sample::Known {
        let b = match plan.scheduler {
            Scheduler::Bounded => plan.b,
            Scheduler::RoundRobin => Some(n as u64),
            _ => None,
        };
        let worst = self.worst(n, b, &worst::Effort { work: 0, ..worst::Effort::SWEEP }, &Silent);
        sample::Known { least: None, most: worst.ok().and_then(Worst::upper) }
    }

    /// The exact mean and standard deviation. Protocols that pass messages ignore `scheduler` and `b`.
    pub fn expect(
        &self,
        n: usize,
        scheduler: Scheduler,
        b: Option<u64>,
        progress: &dyn Progress,
    ) -> Result<Expectation> {
        self.check_size(n)?;
        match &self.kind {
            Kind::Shared(family) => expect::steps(family, n, scheduler, b, progress),
            Kind::Messages(network) => network.expect(n),
        }
    }
}
