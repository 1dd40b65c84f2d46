//! Processes that visit a shared memory.

use crate::{Census, Property, Start, Step};
use std::{fmt::Debug, hash::Hash};

/// What a piece of protocol state must support. Derive `Clone, Debug, PartialEq, Eq, Hash`.
pub trait Data: Clone + Debug + Eq + Hash + Send + Sync + 'static {}

impl<T: Clone + Debug + Eq + Hash + Send + Sync + 'static> Data for T {}

/// A protocol for a fixed number of processes, which visit a shared memory one at a time.
///
/// The first four methods are required. Each must give the same result for the same arguments.
pub trait Protocol: Sized + Send + Sync + 'static {
    /// The memory that every process sees.
    type Shared: Data;
    /// One process's own memory. A process that needs its number keeps it here.
    type Local: Data;

    /// The memory of process `who` before step 1.
    fn initial(&self, who: usize, start: &mut Start) -> Self::Local;

    /// The shared memory before step 1.
    fn initial_shared(&self, start: &mut Start) -> Self::Shared;

    /// One visit: the protocol's only step function.
    fn visit(&self, local: &mut Self::Local, shared: &mut Self::Shared, step: &mut Step);

    /// Whether the run is over. It may be so at step 0.
    fn finished(&self, locals: &Census<Self::Local>, shared: &Self::Shared) -> bool;

    /// What must hold besides termination, and the outcomes whose chance can be measured.
    fn properties(&self) -> Vec<Property<Self>> {
        Vec::new()
    }

    /// The protocol's own measures, to which a visit adds through [`Step::count`].
    fn counters(&self) -> &'static [&'static str] {
        &[]
    }

    /// What [`Step::wipe`] does to every other process. A shared cell that belongs to one process
    /// can then live in its `Local`, where it does not tell the processes apart.
    fn wipe(&self, _local: &mut Self::Local) {}

    /// The number of shared bits: the s in the cost s·t_b.
    fn switches(&self) -> Option<u64> {
        None
    }

    /// The names of the parts of a run, for diagrams and breakdowns.
    fn phases(&self) -> &'static [&'static str] {
        &["run"]
    }

    /// The index in [`phases`](Self::phases) of the phase to which the next step belongs.
    fn phase(&self, _locals: &Census<Self::Local>, _shared: &Self::Shared) -> usize {
        0
    }

    /// The shared memory as diagrams and step listings show it.
    fn show(&self, shared: &Self::Shared) -> String {
        format!("{shared:?}")
    }

    /// The bits of private memory that the hungriest process needs, which `verify` checks.
    fn private_bits(&self) -> Option<u64> {
        None
    }

    /// `local` without what is not private memory, such as a shared cell that lives there.
    fn private(&self, local: &Self::Local) -> Self::Local {
        local.clone()
    }
}
