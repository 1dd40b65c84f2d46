//! A protocol cut short, so that the analyses measure its first phase alone.

use crate::{Census, Protocol, Start, Step};

/// The same steps as the protocol inside, in runs that end when its second phase begins.
pub(super) struct FirstPhase<P>(pub(super) P);

impl<P: Protocol> Protocol for FirstPhase<P> {
    type Shared = P::Shared;
    type Local = P::Local;

    fn initial(&self, who: usize, start: &mut Start) -> P::Local {
        self.0.initial(who, start)
    }

    fn initial_shared(&self, start: &mut Start) -> P::Shared {
        self.0.initial_shared(start)
    }

    fn visit(&self, local: &mut P::Local, shared: &mut P::Shared, step: &mut Step) {
        self.0.visit(local, shared, step);
    }

    fn finished(&self, locals: &Census<P::Local>, shared: &P::Shared) -> bool {
        self.0.phase(locals, shared) > 0 || self.0.finished(locals, shared)
    }

    fn wipe(&self, local: &mut P::Local) {
        self.0.wipe(local);
    }
}
