//! One run in progress, of a protocol whose types are hidden.

use crate::{Property, Protocol, Start, State, Unknowns, Visit};

/// A protocol that can be run step by step. Every [`Protocol`] is one.
pub trait Runnable: Send + Sync {
    /// See [`Protocol::unknowns`].
    fn start_values(&self) -> Unknowns;
    /// See [`Protocol::switches`].
    fn shared_bits(&self) -> Option<u64>;
    /// See [`Protocol::private_bits`].
    fn declared_private_bits(&self) -> Option<u64>;
    /// See [`Protocol::PHASES`].
    fn phase_names(&self) -> &'static [&'static str];
    /// A run at step 0. `start` must be one of the protocol's.
    fn machine(&self, start: &Start) -> Box<dyn Machine + '_>;
}

/// One run of the real step function.
pub trait Machine {
    /// Takes one step.
    fn visit(&mut self, who: usize) -> Visit;
    /// Takes steps up to and including the first move, and returns its index if there is one.
    fn visit_until_move(&mut self, visitors: &[u32]) -> Option<usize>;
    /// Whether the run is over.
    fn finished(&self) -> bool;
    /// The phase of the next step.
    fn phase(&self) -> usize;
    /// The properties that do not hold now. Those about the end count only at the end.
    fn violated(&self) -> Vec<&'static str>;
    /// The names of all properties.
    fn properties(&self) -> Vec<&'static str>;
    /// Whether a visit by `who` would change nothing, judged by comparing states.
    fn is_still(&self, who: usize) -> bool;
    /// Remembers the present state.
    fn mark(&mut self);
    /// Whether the present state is the one remembered.
    fn is_at_mark(&self) -> bool;
    /// See [`Protocol::show`].
    fn show(&self) -> String;
    /// One process's own memory, in its `Debug` form.
    fn memory(&self, who: usize) -> String;
}

impl<P: Protocol> Runnable for P {
    fn start_values(&self) -> Unknowns {
        self.unknowns()
    }

    fn shared_bits(&self) -> Option<u64> {
        self.switches()
    }

    fn declared_private_bits(&self) -> Option<u64> {
        self.private_bits()
    }

    fn phase_names(&self) -> &'static [&'static str] {
        P::PHASES
    }

    fn machine(&self, start: &Start) -> Box<dyn Machine + '_> {
        Box::new(Running {
            protocol: self,
            properties: self.properties(),
            state: self.initial(start),
            mark: None,
        })
    }
}

struct Running<'a, P: Protocol> {
    protocol: &'a P,
    properties: Vec<Property<P>>,
    state: State<P::Shared, P::Local>,
    mark: Option<State<P::Shared, P::Local>>,
}

impl<P: Protocol> Machine for Running<'_, P> {
    fn visit(&mut self, who: usize) -> Visit {
        self.protocol.visit(who, &mut self.state.locals[who], &mut self.state.shared)
    }

    fn visit_until_move(&mut self, visitors: &[u32]) -> Option<usize> {
        let (protocol, shared, locals) = (self.protocol, &mut self.state.shared, &mut self.state.locals[..]);
        let moves = |who: usize| protocol.visit(who, &mut locals[who], shared) == Visit::Moved;
        visitors.iter().map(|&who| who as usize).position(moves)
    }

    fn finished(&self) -> bool {
        self.protocol.finished(&self.state)
    }

    fn phase(&self) -> usize {
        self.protocol.phase(&self.state)
    }

    fn violated(&self) -> Vec<&'static str> {
        conclave_protocols::violated(self.protocol, &self.properties, &self.state).collect()
    }

    fn properties(&self) -> Vec<&'static str> {
        self.properties.iter().map(|property| property.name).collect()
    }

    fn is_still(&self, who: usize) -> bool {
        let (mut local, mut shared) = (self.state.locals[who].clone(), self.state.shared.clone());
        self.protocol.visit(who, &mut local, &mut shared);
        local == self.state.locals[who] && shared == self.state.shared
    }

    fn mark(&mut self) {
        self.mark = Some(self.state.clone());
    }

    fn is_at_mark(&self) -> bool {
        self.mark.as_ref() == Some(&self.state)
    }

    fn show(&self) -> String {
        self.protocol.show(&self.state.shared)
    }

    fn memory(&self, who: usize) -> String {
        format!("{:?}", self.state.locals[who])
    }
}
