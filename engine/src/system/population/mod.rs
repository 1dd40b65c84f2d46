//! A population as a transition system.
//!
//! Agents are anonymous, so a state is a census, and a class is an ordered pair of local states. In a
//! real run the actor is the initiator, and the first draw of a step names the responder among the others.

mod agents;
mod census;
mod course;
mod hypergeometric;
mod machine;
mod meetings;
mod simulator;
mod urn;

pub use course::Course;

use super::{Facts, Instance, Machine, Reductions, SharedMemory, Simulator, Starter, Stop, System, Terms};
use crate::{Error, Result, usage};
use conclave_model::host::{self, Halt};
use conclave_model::{Census, Population, PopulationProperty, Protocol, Start, Step, When};

/// The most agents of a run that keeps each apart.
const MAX_AGENTS: usize = 10_000_000;

/// A meeting as a visit by the initiator to the responder's memory, so that it is tabulated as one.
struct Meeting<P>(P);

impl<P: Population> Protocol for Meeting<P> {
    type Shared = P::Local;
    type Local = P::Local;

    fn initial(&self, _: usize, _: &mut Start) -> P::Local {
        unreachable!("a population begins with its census")
    }

    fn initial_shared(&self, _: &mut Start) -> P::Local {
        unreachable!("a population begins with its census")
    }

    #[inline]
    fn visit(&self, initiator: &mut P::Local, responder: &mut P::Local, step: &mut Step) {
        self.0.meet(initiator, responder, step);
        if step.wipes {
            Halt::Fault("called `step.wipe`, which needs a shared memory".into()).raise();
        }
    }

    fn finished(&self, _: &Census<P::Local>, _: &P::Local) -> bool {
        unreachable!("a population is judged on its census")
    }
}

/// A [`Population`] as an [`Instance`].
pub struct Agents<P: Population> {
    meeting: SharedMemory<Meeting<P>>,
    properties: Vec<PopulationProperty<P>>,
}

impl<P: Population> Agents<P> {
    /// Completes `facts` with what `protocol` says.
    pub fn new(protocol: P, facts: Facts) -> Result<Self> {
        if let Some(why) = facts.call("refusal", || protocol.refusal())? {
            return Err(usage!("-n {} does not fit `{}`: {why}.", facts.n, facts.name));
        }
        let properties = facts.call("properties", || protocol.properties())?;
        let conditions = properties.iter().map(|property| (property.name, property.when)).collect();
        let facts = Facts { conditions, counters: protocol.counters().to_vec(), ..facts }.checked()?;
        let meeting = SharedMemory { protocol: Meeting(protocol), properties: Vec::new(), facts };
        Ok(Self { meeting, properties })
    }

    fn protocol(&self) -> &P {
        &self.meeting.protocol.0
    }

    /// Calls `census`, and halts unless it counts n agents.
    fn census(&self, start: &mut Start) -> Vec<(P::Local, u64)> {
        let (mut census, n) = (self.protocol().census(start), self.facts().n);
        let sum: u128 = census.iter().map(|group| u128::from(group.1)).sum();
        if sum != n as u128 {
            Halt::Fault(format!("gave counts that sum to {sum}. They must sum to n, which is {n}")).raise();
        }
        census.retain(|group| group.1 > 0);
        census
    }

    fn real_census(&self, starter: &mut Starter) -> Result<Vec<(P::Local, u64)>> {
        self.facts().call("census", || self.census(&mut Start::new(&mut |fork| starter(None, fork), true)))
    }

    /// Whether the protocol's own condition ends the run, if it has one.
    fn is_settled(&self, erasing: bool, census: &Census<P::Local>) -> Result<Option<bool>, Stop> {
        let settled = || self.protocol().finished().map(|finished| finished(self.protocol(), census));
        host::call(erasing, settled).map_err(|halt| self.facts().stop("finished", halt))
    }

    /// A bit for each condition that does not hold. Those that need erased payloads join `unjudged`.
    fn unmet(
        &self,
        erasing: bool,
        census: &Census<P::Local>,
        finished: bool,
        unjudged: &mut u64,
    ) -> Result<u64> {
        let mut unmet = 0;
        for (index, property) in self.properties.iter().enumerate() {
            if (finished || property.when == When::Always) && *unjudged >> index & 1 == 0 {
                match host::call(erasing, || (property.holds)(self.protocol(), census, &())) {
                    Ok(holds) => unmet |= u64::from(!holds) << index,
                    Err(Halt::Erased) => *unjudged |= 1 << index,
                    Err(halt) => return Err(self.facts().error(property.name, halt)),
                }
            }
        }
        Ok(unmet)
    }

    /// The error for a stop in a real run.
    #[cold]
    fn error(&self, stop: Stop) -> Error {
        match stop {
            Stop::Failed(error, _) => error,
            _ => self.facts().error("meet", Halt::Erased),
        }
    }

    fn check_agents(&self) -> Result<()> {
        match self.facts().n {
            ..=MAX_AGENTS => Ok(()),
            n => Err(Error::Limit(format!(
                "a run that is written out or replayed has at most {MAX_AGENTS} agents, and n is {n}. Use a smaller -n."
            ))),
        }
    }
}

impl<P: Population> Instance for Agents<P> {
    fn facts(&self) -> &Facts {
        &self.meeting.facts
    }

    fn system(&self, reductions: Reductions) -> Box<dyn System + '_> {
        Box::new(census::PairSystem::new(self, reductions))
    }

    fn machine(&self, starter: &mut Starter) -> Result<Box<dyn Machine + '_>> {
        Ok(Box::new(machine::Running::new(self, starter)?))
    }

    fn simulator<'a>(&'a self, terms: &'a Terms) -> Option<Box<dyn Simulator + 'a>> {
        Some(Box::new(simulator::Sampler::new(self, terms)))
    }
}
