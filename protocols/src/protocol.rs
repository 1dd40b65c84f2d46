//! The trait through which every analysis sees a shared-memory protocol.

use crate::{Start, Unknowns};
use std::{fmt::Debug, hash::Hash};

/// What a piece of protocol state must support. Derive `Clone, Debug, PartialEq, Eq, Hash`.
pub trait Data: Clone + Debug + Eq + Hash + Send + Sync + 'static {}

impl<T: Clone + Debug + Eq + Hash + Send + Sync + 'static> Data for T {}

/// Everything that a run's future depends on, apart from the scheduler.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct State<S, L> {
    /// The memory that every process sees.
    pub shared: S,
    /// Each process's own memory, by process number.
    pub locals: Vec<L>,
}

/// Whether a visit changed anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visit {
    /// Nothing changed.
    Idle,
    /// The shared memory or the visitor's own changed.
    Moved,
}

/// What [`Protocol::class`] depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    /// There is no view: analyses tell all states and all processes apart.
    None,
    /// A class depends only on the process's own memory, so a move changes only the mover's class.
    Local,
    /// A class also depends on the shared memory, so a move may change anybody's class.
    Shared,
}

/// Where a property must hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    /// In every state.
    Always,
    /// In the state that ends a run.
    AtEnd,
}

/// A named condition on states. `verify` checks it on all runs, and every simulated run at its end.
pub struct Property<P: Protocol> {
    /// The name that `verify` prints.
    pub name: &'static str,
    /// Where it must hold.
    pub when: When,
    /// The condition.
    pub holds: Condition<P>,
}

type Condition<P> = fn(&P, &State<<P as Protocol>::Shared, <P as Protocol>::Local>) -> bool;

impl<P: Protocol> Property<P> {
    /// A condition on every state.
    pub fn always(name: &'static str, holds: Condition<P>) -> Self {
        Self { name, when: When::Always, holds }
    }

    /// A condition on the state that ends a run.
    pub fn at_end(name: &'static str, holds: Condition<P>) -> Self {
        Self { name, when: When::AtEnd, holds }
    }
}

/// A protocol for a fixed number of processes, which visit a shared memory one at a time.
///
/// Three methods are required. The others describe the protocol further, or are hints that make
/// the analyses faster without changing their answers.
pub trait Protocol: Sized + Send + Sync + 'static {
    /// The memory that every process sees.
    type Shared: Data;
    /// One process's own memory.
    type Local: Data;

    /// The state before step 1, given values for the [`unknowns`](Self::unknowns). It has one
    /// local for each process.
    fn initial(&self, start: &Start) -> State<Self::Shared, Self::Local>;

    /// One visit by process `who`: the protocol's only step function.
    fn visit(&self, who: usize, local: &mut Self::Local, shared: &mut Self::Shared) -> Visit;

    /// Whether the run is over. It may be so at step 0.
    fn finished(&self, state: &State<Self::Shared, Self::Local>) -> bool;

    /// What may differ between runs at step 0. By default, nothing.
    fn unknowns(&self) -> Unknowns {
        Unknowns::NONE
    }

    /// The number of shared bits: the s in the cost s·t_b.
    fn switches(&self) -> Option<u64> {
        None
    }

    /// What must hold besides termination.
    fn properties(&self) -> Vec<Property<Self>> {
        Vec::new()
    }

    /// The names of the parts of a run, for diagrams and breakdowns.
    const PHASES: &'static [&'static str] = &["run"];

    /// The index in [`PHASES`](Self::PHASES) of the phase to which the next step belongs.
    fn phase(&self, _state: &State<Self::Shared, Self::Local>) -> usize {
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

    /// `local` without what is not private memory, such as a ballot already in the box.
    fn private(&self, local: &Self::Local) -> Self::Local {
        local.clone()
    }

    /// Hint: whether [`class`](Self::class) and [`scene`](Self::scene) form a view.
    ///
    /// States with the same scene and the same number of processes in each class must have the
    /// same timing, and processes of one class must be interchangeable. The engine checks this
    /// against [`visit`](Self::visit).
    const VIEW: View = View::None;

    /// Hint: what matters for timing about one process. Repeated rounds are measured only once if
    /// the classes stand in the same numerical order in each.
    fn class(&self, _who: usize, _local: &Self::Local, _shared: &Self::Shared) -> u64 {
        0
    }

    /// Hint: what matters for timing besides the classes.
    fn scene(&self, _state: &State<Self::Shared, Self::Local>) -> u64 {
        0
    }

    /// Hint: a few starts that stand, under the view, for all of them, each with the probability
    /// of those that it stands for.
    fn representatives(&self) -> Option<Vec<(Start, f64)>> {
        None
    }

    /// Hint: the number of values of [`signal`](Self::signal), at most 8.
    const SIGNALS: usize = 1;

    /// Hint: a summary of the shared memory, below [`SIGNALS`](Self::SIGNALS), that tells who may move.
    fn signal(&self, _shared: &Self::Shared) -> u8 {
        0
    }

    /// Hint: bit v is clear only if this process's visit is idle whenever the signal is v.
    fn listens(&self, _who: usize, _local: &Self::Local) -> u8 {
        u8::MAX
    }
}

/// The names of those of `properties` that do not hold in `state`.
pub fn violated<P: Protocol>(
    protocol: &P,
    properties: &[Property<P>],
    state: &State<P::Shared, P::Local>,
) -> impl Iterator<Item = &'static str> {
    let finished = protocol.finished(state);
    let applies = move |property: &&Property<P>| finished || property.when == When::Always;
    properties.iter().filter(applies).filter(|property| !(property.holds)(protocol, state)).map(|p| p.name)
}
