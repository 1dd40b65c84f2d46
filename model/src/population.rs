//! Agents that meet in pairs.

use crate::{Census, Data, Property, Start, Step};

/// A condition on the agents of `P`, which share nothing.
pub type PopulationProperty<P> = Property<P, <P as Population>::Local, ()>;

/// Whether a run of `P` is over.
pub type Settled<P> = fn(&P, &Census<<P as Population>::Local>) -> bool;

/// A protocol for a fixed number of anonymous agents, of which two meet at a time.
///
/// The first two methods are required. Each must give the same result for the same arguments.
pub trait Population: Sized + Send + Sync + 'static {
    /// One agent's memory.
    type Local: Data;

    /// How many agents begin in each state. The counts must sum to n.
    fn census(&self, start: &mut Start) -> Vec<(Self::Local, u64)>;

    /// One interaction of two different agents: the protocol's only step function.
    fn meet(&self, initiator: &mut Self::Local, responder: &mut Self::Local, step: &mut Step);

    /// The condition that ends a run. With none, a run ends when no pair can change the census.
    fn finished(&self) -> Option<Settled<Self>> {
        None
    }

    /// What must hold besides termination, and the outcomes whose chance can be measured.
    fn properties(&self) -> Vec<PopulationProperty<Self>> {
        Vec::new()
    }

    /// The protocol's own measures, to which an interaction adds through [`Step::count`].
    fn counters(&self) -> &'static [&'static str] {
        &[]
    }

    /// Why the protocol does not work at this size, and what to use. It follows "-n 4 does not fit `name`: ".
    fn refusal(&self) -> Option<String> {
        None
    }
}
