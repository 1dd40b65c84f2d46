//! `conclave.Network` as a [`conclave::Network`].

use crate::call::{Argument, Method, Returns};
use crate::tabulated::{FINISHED, Tabulated};
use crate::value::Value;
use conclave::{Census, Delivery, Finished, Inbox, NetworkProperty, NodeStep, Start, Topology};

const INITIAL: Method = Method::new(1, "initial", Returns::State);
const WAKE: Method = Method::new(2, "wake", Returns::State);
const RECEIVE: Method = Method::new(3, "receive", Returns::State);
const ROUND: Method = Method::new(4, "round", Returns::State);

pub(crate) struct Network {
    pub(crate) class: Tabulated,
    pub(crate) topology: Topology,
    pub(crate) delivery: Delivery,
    pub(crate) identities: bool,
}

impl Network {
    #[inline]
    fn act(
        &self,
        method: &Method,
        arguments: &[Argument],
        inbox: &Census<Value>,
        step: &mut NodeStep<Value>,
    ) -> Value {
        let ([local], sends) = self.class.step(method, arguments, inbox, step);
        for (port, message) in sends {
            match port {
                Some(port) => step.send(port, message),
                None => step.broadcast(message),
            }
        }
        local
    }

    fn judge(&self, method: &Method, locals: &Census<Value>, (): &()) -> bool {
        let argument = match self.topology {
            Topology::Broadcast => Argument::Census,
            _ => tuple(locals.by_position()),
        };
        self.class.look(method, &[argument], locals, |effects| effects.truth)
    }
}

fn tuple(values: &[Value]) -> Argument<'_> {
    Argument::Tuple(values.iter().map(Argument::Value).collect())
}

impl conclave::Network for Network {
    type Local = Value;
    type Message = Value;

    fn topology(&self) -> Topology {
        self.topology
    }

    fn delivery(&self) -> Delivery {
        self.delivery
    }

    fn identities(&self) -> bool {
        self.identities
    }

    fn initial(&self, identity: Option<usize>, start: &mut Start) -> Value {
        self.class
            .start(&INITIAL, Some(Argument::Number(identity)), start, |effects| effects.values[0].clone())
    }

    fn wake(&self, local: &mut Value, step: &mut NodeStep<Value>) {
        *local = self.act(&WAKE, &[Argument::Value(local), Argument::Step], &Census::of(&[]), step);
    }

    fn receive(&self, local: &mut Value, port: usize, message: &Value, step: &mut NodeStep<Value>) {
        let arguments =
            [Argument::Value(local), Argument::Number(Some(port)), Argument::Value(message), Argument::Step];
        *local = self.act(&RECEIVE, &arguments, &Census::of(&[]), step);
    }

    fn round(&self, local: &mut Value, inbox: &Inbox<Value>, step: &mut NodeStep<Value>) {
        let by_port = |ports| Argument::Tuple((0..ports).map(|port| tuple(inbox.on(port))).collect());
        let heard = match self.topology {
            Topology::Broadcast => Argument::Census,
            Topology::Complete => by_port(self.class.n - 1),
            _ => by_port(2),
        };
        *local = self.act(&ROUND, &[Argument::Value(local), heard, Argument::Step], inbox, step);
    }

    fn finished(&self) -> Option<Finished<Self>> {
        self.class.has_finished.then_some(|network, locals| network.judge(&FINISHED, locals, &()))
    }

    fn properties(&self) -> Vec<NetworkProperty<Self>> {
        self.class.properties(Self::judge)
    }

    fn counters(&self) -> &'static [&'static str] {
        self.class.counters
    }
}
