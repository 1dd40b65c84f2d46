//! Networks as transition systems.
//!
//! The first action wakes every node. After that an action is one round, or one delivery. A state is
//! a tag and each node's **cell**: its memory, and what it has sent that has not arrived. A broadcast
//! network has no positions, so there equal cells are counted.

mod deliveries;
mod falls;
mod machine;
mod post;
mod rounds;
mod runs;
mod search;
mod starts;
mod states;
mod table;
mod trace;
mod wiring;

use super::{Facts, Instance, LongRun, Machine, Measure, Reductions, Simulator, Starter, System, Terms};
use crate::{Limits, Progress, Result, usage};
use conclave_model::{Census, Delivery, Finished, Network, NetworkProperty, Topology};
use wiring::Wiring;

/// The largest complete network, which has about 2²⁴ links.
const MAX_COMPLETE: usize = 4096;

/// A [`Network`] as an [`Instance`].
pub struct Networked<N: Network> {
    protocol: N,
    properties: Vec<NetworkProperty<N>>,
    finished: Option<Finished<N>>,
    wiring: Wiring,
    delivery: Delivery,
    identities: bool,
    /// The number of counters before the protocol's own: `messages`, and perhaps `rounds`.
    built_in: usize,
    facts: Facts,
}

impl<N: Network> Networked<N> {
    /// Completes `facts` with what `protocol` says.
    pub fn new(protocol: N, facts: Facts) -> Result<Self> {
        let (&Facts { name, n, .. }, topology, delivery) = (&facts, protocol.topology(), protocol.delivery());
        let (wiring, in_rounds) = (Wiring { topology, n }, delivery == Delivery::Synchronous);
        if let Some(why) = facts.call("refusal", || protocol.refusal())? {
            return Err(usage!("-n {n} does not fit `{name}`: {}.", why.trim_end_matches('.')));
        } else if wiring.is_broadcast() && !in_rounds {
            return Err(usage!(
                "`{name}` is a broadcast network, which has only rounds. Make its delivery synchronous, or its \
                 topology complete."
            ));
        } else if topology == Topology::Complete && n > MAX_COMPLETE {
            return Err(usage!(
                "-n {n} is above the limit for a complete network. Use -n {MAX_COMPLETE} or less."
            ));
        }
        let properties = facts.call("properties", || protocol.properties())?;
        let built_in = 1 + usize::from(in_rounds && protocol.counts_rounds());
        let facts = Facts {
            actors: if in_rounds { 1 } else { wiring.links() },
            conditions: properties.iter().map(|property| (property.name, property.when)).collect(),
            counters: [&["messages", "rounds"][..built_in], protocol.counters()].concat(),
            ..facts
        };
        let (finished, identities, facts) = (protocol.finished(), protocol.identities(), facts.checked()?);
        Ok(Self { protocol, properties, finished, wiring, delivery, identities, built_in, facts })
    }

    #[inline]
    fn in_rounds(&self) -> bool {
        self.delivery == Delivery::Synchronous
    }

    /// Whether every order of delivery comes to the same end at the same cost, given each node's coins.
    /// On a one-way FIFO ring each node gets the same messages in the same order, whatever the others do.
    fn deliveries_commute(&self) -> bool {
        (self.wiring.topology, self.delivery) == (Topology::Ring, Delivery::Fifo) && self.finished.is_none()
    }

    /// `locals`, by position, as conditions see them.
    #[inline]
    fn census<'a>(&self, locals: &'a [N::Local]) -> Census<'a, N::Local> {
        if self.wiring.is_broadcast() { Census::of(locals) } else { Census::positioned(locals) }
    }
}

impl<N: Network> Instance for Networked<N> {
    fn facts(&self) -> &Facts {
        &self.facts
    }

    fn system(&self, reductions: Reductions) -> Box<dyn System + '_> {
        Box::new(states::States::new(self, reductions))
    }

    fn machine(&self, starter: &mut Starter) -> Result<Box<dyn Machine + '_>> {
        let mut machine = machine::Running::new(self);
        machine.start(starter)?;
        Ok(Box::new(machine))
    }

    fn simulator<'a>(&'a self, terms: &'a Terms) -> Option<Box<dyn Simulator + 'a>> {
        Some(Box::new((machine::Running::new(self), terms)))
    }

    fn long_run(&self, measure: Measure, limits: Limits, progress: &dyn Progress) -> Result<Option<LongRun>> {
        search::long_run(self, measure, limits, progress).map(Some)
    }
}
