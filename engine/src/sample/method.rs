//! Chooses how each run over shared memory is made, from its number and from the work that run 1 took.
//!
//! No method changes the distribution of a run. Nothing here reads a clock or knows the number of runs.

use super::simulation::Simulation;
use super::walk::Walk;
use crate::reduce::{self, Needs};
use crate::schedule::{Random, Scheduler};
use crate::system::{Given, Instance, Measure, Payloads, Simulator, Source, Tape, Terms};
use crate::{Error, Limits, Progress, Result};
use conclave_model::host::Fork;
use std::sync::{Arc, Mutex};

/// The first runs know nothing of the others, so they can be made side by side.
pub(super) const PILOTS: u64 = 2;
/// Payloads are judged in every run while all together take this much work, and then in one of so many.
const ALLOWANCE: u64 = 1 << 16;
const SHARE: u64 = 256;
/// The work in the first try for a graph, beside that for one chain as long as run 1.
const FIRST_TRY: u64 = 1 << 11;
/// A later try may take one unit of work for so many of the runs before it: about a tenth of their time.
const THRIFT: u64 = 256;
/// A try of at most this much work is over in a moment. Where no trail helps, it comes sooner.
const BRIEF: u64 = 1 << 17;
const BRIEF_THRIFT: u64 = 8;

/// What a run showed of the protocol.
#[derive(Clone, Copy, Default)]
pub(super) struct Pilot {
    /// About the visits made by class, or as many steps of the real run as take that long.
    pub(super) work: u64,
    pub(super) unjudged: u64,
    pub(super) is_sparse: bool,
    pub(super) has_coins: bool,
    /// Whether runs by class can go to the end, and save time.
    pub(super) lumps: bool,
}

/// How a run is made.
#[derive(Clone)]
pub(super) enum Method {
    Walk(Arc<Walk>),
    /// On erased classes, with or without the real run beside them.
    Lumped {
        is_real: bool,
        unjudged: u64,
    },
    Real,
}

/// The fastest runs over shared memory.
pub(super) struct Methods {
    /// What is given of the inputs that are not in payloads.
    pub(super) blind: Given,
    /// The generator of run 1, and what that run showed.
    pub(super) first: Random,
    pub(super) pilot: Mutex<Option<Pilot>>,
    /// The number of tries for a graph so far, and what the last one found.
    tries: Mutex<(u32, Option<Arc<Walk>>)>,
}

/// What one thread knows of the graph: from which run on it is walked, or before which run it is not.
#[derive(Default)]
pub(super) struct Known(u64, Option<Arc<Walk>>);

impl Source for Methods {
    fn simulator<'a>(&'a self, protocol: &'a dyn Instance, terms: &'a Terms) -> Box<dyn Simulator + 'a> {
        match protocol.facts().n {
            ..=256 => Box::new(Simulation::<u8>::new(self, protocol, terms)),
            257..=2048 => Box::new(Simulation::<u16>::new(self, protocol, terms)),
            _ => Box::new(Simulation::<u32>::new(self, protocol, terms)),
        }
    }
}

impl Methods {
    pub(super) fn new(protocol: &dyn Instance, given: &Given, first: Random) -> Result<Self> {
        let mut blind = Given::default();
        if *given != blind {
            let mut starter = given.starter(|_| 0);
            protocol.machine(&mut |owner, fork| {
                let way = starter(owner, fork);
                let (list, kept) = match owner {
                    Some(_) => (&given.intentions, &mut blind.intentions),
                    None => (&given.switches, &mut blind.switches),
                };
                if list.is_some() && !matches!(fork, Fork::Payload(_)) {
                    kept.get_or_insert_default().push(way);
                }
                way
            })?;
        }
        Ok(Self { blind, first, pilot: Mutex::default(), tries: Mutex::default() })
    }

    /// The method of run `number`, which is no pilot.
    pub(super) fn choose(
        &self,
        (protocol, terms): (&dyn Instance, &Terms),
        (pilot, known): (Pilot, &mut Known),
        number: u64,
        progress: &dyn Progress,
    ) -> Result<Method> {
        let measured = if let Measure::Outcome(index) = terms.measure { 1 << index } else { 0 };
        let is_judged = number.saturating_mul(pilot.work) <= ALLOWANCE || number % SHARE == 1;
        let is_real = |unjudged| {
            unjudged & measured != 0 || (is_judged && protocol.facts().violated(unjudged).next().is_some())
        };
        if !is_judged || !is_real(pilot.unjudged) {
            if known.1.is_none() && number >= known.0 {
                *known = self.explore(protocol, terms, pilot, number, progress)?;
            }
            if let Known(first, Some(walk)) = known
                && number >= *first
                && !is_real(walk.graph.gaps.unjudged)
            {
                return Ok(Method::Walk(walk.clone()));
            }
        }
        Ok(match pilot {
            Pilot { lumps: false, .. } => Method::Real,
            Pilot { unjudged, .. } => {
                Method::Lumped { is_real: is_judged || unjudged & measured != 0, unjudged }
            }
        })
    }

    /// Makes every try for a graph that is due by run `number`. Each has four times the work of the last.
    fn explore(
        &self,
        protocol: &dyn Instance,
        terms: &Terms,
        pilot: Pilot,
        number: u64,
        progress: &dyn Progress,
    ) -> Result<Known> {
        let least = FIRST_TRY + if pilot.is_sparse { 2 * pilot.work } else { 0 };
        let work = |tries: u32| least.saturating_mul(4_u64.pow(tries));
        let thrift =
            |work| if work <= BRIEF && (pilot.has_coins || !pilot.lumps) { BRIEF_THRIFT } else { THRIFT };
        let due = |tries: u32| match tries {
            0 => PILOTS + 1,
            _ if work(tries - 1) >= terms.limits.states.min(1 << 40) => u64::MAX,
            _ => (thrift(work(tries)) * work(tries) / pilot.work).max(PILOTS + 1),
        };
        let (tries, walk) = &mut *self.tries.lock().expect("the engine does not panic");
        while walk.is_none() && due(*tries) <= number {
            let limits = Limits {
                states: work(*tries).min(terms.limits.states),
                memory: terms.limits.memory / 2,
                work: 0,
            };
            *walk = self.walk(protocol, terms, limits, progress)?.map(Arc::new);
            *tries += u32::from(walk.is_none());
        }
        Ok(Known(due(*tries), walk.clone()))
    }

    fn walk(
        &self,
        protocol: &dyn Instance,
        terms: &Terms,
        limits: Limits,
        progress: &dyn Progress,
    ) -> Result<Option<Walk>> {
        if self.blind != Given::default() || beginnings(protocol) > limits.states.saturating_mul(4) {
            return Ok(None);
        }
        let graph = match reduce::graph_of(protocol, Needs::of(terms.measure), limits, progress) {
            Ok(graph) => graph,
            Err(error @ Error::Misbehaved { .. }) if error.to_string().contains(Tape::TWO_RESULTS) => {
                return Err(error);
            }
            // Any other fault counts only if a run meets it.
            Err(Error::Limit(_) | Error::Misbehaved { .. }) => return Ok(None),
            Err(error) => return Err(error),
        };
        let is_uniform = terms.scheduler == Scheduler::Uniform;
        // Inputs that are chosen at the start no longer say who has which.
        if !(is_uniform || graph.reductions.lazy_inputs)
            || (graph.reductions.payloads != Payloads::Erased && terms.given != Given::default())
        {
            return Ok(None);
        }
        let classes = if is_uniform { Vec::new() } else { graph.entrance(protocol, 0)?.classes };
        let mut walk = Walk::new(graph, protocol.facts(), classes);
        if is_uniform {
            walk = walk.filter(|walk| walk.bytes() as u64 <= terms.limits.bytes());
            walk.iter_mut().for_each(Walk::fold_chains);
        }
        Ok(walk)
    }
}

/// About the number of ways in which each process may begin, summed. An explorer lists them before it counts work.
fn beginnings(protocol: &dyn Instance) -> u64 {
    let mut ways = vec![1_u64; protocol.facts().n];
    let mut starter = |owner: Option<usize>, fork: Fork| {
        owner.into_iter().for_each(|who| ways[who] = ways[who].saturating_mul(fork.ways().into()));
        0
    };
    protocol.erased().and_then(|mut erased| erased.start(&mut starter, &mut Vec::new()));
    ways.into_iter().fold(0, u64::saturating_add)
}
