//! Shared memory as a transition system.
//!
//! A visit is not told who visits, and conditions see only a census. So a state is the shared
//! memory's number and then, in order, each local state's number and how many processes are in it.

mod census;
mod chain;
mod erased;
mod machine;
mod merges;
mod starts;
mod table;

pub(super) use table::Table;

use super::{Erased, Facts, Instance, Machine, Reductions, Starter, System};
use crate::Result;
use conclave_model::host::{self, Halt};
use conclave_model::{Census, Property, Protocol, When};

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

    /// Whether the run is over, or an `always` property fails.
    #[inline]
    fn stops(&self, census: &Census<P::Local>, shared: &P::Shared) -> bool {
        let fails =
            |one: &Property<P>| one.when == When::Always && !(one.holds)(&self.protocol, census, shared);
        self.protocol.finished(census, shared) || self.properties.iter().any(fails)
    }

    /// Whether that depends on the processes, with this shared memory.
    fn scans_census(&self, shared: &P::Shared, erasing: bool) -> bool {
        let (groups, sets) = ([[Census::<()>::SET, self.facts.n as u32]], [Vec::new()]);
        host::call(erasing, || self.stops(&Census::grouped(&[], &groups, &sets), shared))
            == Err(Halt::Unchosen)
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

    fn erased(&self) -> Option<Box<dyn Erased + '_>> {
        Some(Box::new(erased::Numbered::new(self)))
    }
}

/// Sets the counters to 0. With none, `memset` would touch a dangling address, which is very slow under AVX-512.
#[inline]
fn clear(counts: &mut [u64]) {
    if std::hint::black_box(!counts.is_empty()) {
        counts.fill(0);
    }
}
