//! Named conditions on states.

use crate::{Census, Protocol};

/// Where a condition is judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    /// It must hold in every state.
    Always,
    /// It must hold in the state that ends a run.
    AtEnd,
    /// It is a measure: 1 if it holds in the state that ends a run, and otherwise 0.
    Outcome,
}

/// A named condition on the states of `P`, whose processes hold an `L` each and share an `S`.
pub struct Property<P, L = <P as Protocol>::Local, S = <P as Protocol>::Shared> {
    /// The name in rows and messages.
    pub name: &'static str,
    /// Where it is judged.
    pub when: When,
    /// The condition.
    pub holds: Box<Condition<P, L, S>>,
}

type Condition<P, L, S> = dyn Fn(&P, &Census<L>, &S) -> bool + Send + Sync;

impl<P, L, S> Property<P, L, S> {
    /// A condition that is judged `when`.
    pub fn new(
        name: &'static str,
        when: When,
        holds: impl Fn(&P, &Census<L>, &S) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self { name, when, holds: Box::new(holds) }
    }

    /// A condition on every state.
    pub fn always(
        name: &'static str,
        holds: impl Fn(&P, &Census<L>, &S) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self::new(name, When::Always, holds)
    }

    /// A condition on the state that ends a run.
    pub fn at_end(
        name: &'static str,
        holds: impl Fn(&P, &Census<L>, &S) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self::new(name, When::AtEnd, holds)
    }

    /// Something that may be so at the end of a run, and whose chance `--measure` gives.
    pub fn outcome(
        name: &'static str,
        holds: impl Fn(&P, &Census<L>, &S) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self::new(name, When::Outcome, holds)
    }
}
