//! Shared memory as a transition system.
//!
//! A visit is not told who visits, and conditions see only a census. So a state is the shared
//! memory's number and then, in order, each local state's number and how many processes are in it.

mod census;
mod machine;
mod starts;
mod table;

pub(super) use table::Table;

use super::{Facts, Instance, Machine, Reductions, Starter, System};
use crate::Result;
use conclave_model::{Property, Protocol};

/// A [`Protocol`] as an [`Instance`].
pub struct SharedMemory<P: Protocol> {
    pub(crate) protocol: P,
    pub(crate) properties: Vec<Property<P>>,
    pub(crate) facts: Facts,
}

impl<P: Protocol> SharedMemory<P> {
    /// Completes `facts` with what `protocol` says.
    pub fn new(protocol: P, facts: Facts) -> Result<Self> {
        let properties = facts.call("properties", || protocol.properties())?;
        let facts = Facts {
            conditions: properties.iter().map(|property| (property.name, property.when)).collect(),
            counters: protocol.counters().to_vec(),
            phases: protocol.phases(),
            switches: protocol.switches(),
            private_bits: protocol.private_bits(),
            ..facts
        };
        Ok(Self { protocol, properties, facts: facts.checked()? })
    }
}

impl<P: Protocol> Instance for SharedMemory<P> {
    fn facts(&self) -> &Facts {
        &self.facts
    }

    fn system(&self, reductions: Reductions) -> Box<dyn System + '_> {
        Box::new(census::CensusSystem::new(self, reductions))
    }

    fn machine(&self, starter: &mut Starter) -> Result<Box<dyn Machine + '_>> {
        Ok(Box::new(machine::Running::new(self, starter)?))
    }
}
