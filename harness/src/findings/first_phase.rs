//! A protocol cut short, so that the analyses measure its first phase alone.

use crate::{Protocol, Start, State, Unknowns, View, Visit};

/// The same steps as the protocol inside, in runs that end when its second phase begins.
pub(super) struct FirstPhase<P>(pub(super) P);

impl<P: Protocol> Protocol for FirstPhase<P> {
    type Shared = P::Shared;
    type Local = P::Local;

    fn initial(&self, start: &Start) -> State<P::Shared, P::Local> {
        self.0.initial(start)
    }

    fn visit(&self, who: usize, local: &mut P::Local, shared: &mut P::Shared) -> Visit {
        self.0.visit(who, local, shared)
    }

    fn finished(&self, state: &State<P::Shared, P::Local>) -> bool {
        self.0.phase(state) > 0 || self.0.finished(state)
    }

    fn unknowns(&self) -> Unknowns {
        self.0.unknowns()
    }

    const VIEW: View = P::VIEW;

    fn class(&self, who: usize, local: &P::Local, shared: &P::Shared) -> u64 {
        self.0.class(who, local, shared)
    }

    fn scene(&self, state: &State<P::Shared, P::Local>) -> u64 {
        self.0.scene(state)
    }

    fn representatives(&self) -> Option<Vec<(Start, f64)>> {
        self.0.representatives()
    }
}
