//! Nodes that send each other messages.

use crate::host::Halt;
use crate::{Census, Data, Property, Start, Step};
use std::ops::{Deref, DerefMut};

/// Who is linked to whom. A message arrives on the port that leads back to its sender.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topology {
    /// Port 0 leads to the next node, and messages arrive on port 1.
    Ring,
    /// Port 0 leads to the next node, and port 1 to the one before.
    TwoWayRing,
    /// Port p of node i leads to node (i + 1 + p) mod n.
    Complete,
    /// Port 0 leads to an extra node, the hub, whose port p leads to node p.
    Star,
    /// There are no ports: a message goes to the other n − 1, and counts as n − 1. Synchronous only.
    Broadcast,
}

/// When messages arrive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delivery {
    /// One at a time, and each link keeps its order.
    Fifo,
    /// One at a time, in any order.
    Unordered,
    /// In rounds: every node gets all that was sent to it in the round before, and acts once.
    Synchronous,
}

/// A condition on the nodes of `N`, which share nothing.
pub type NetworkProperty<N> = Property<N, <N as Network>::Local, ()>;

/// Whether a run of `N` is over.
pub type Finished<N> = fn(&N, &Census<<N as Network>::Local>) -> bool;

/// A protocol for a fixed number of nodes, which send each other messages.
///
/// The first four methods are required, and one of [`receive`](Self::receive) and
/// [`round`](Self::round). Each must give the same result for the same arguments.
pub trait Network: Sized + Send + Sync + 'static {
    /// One node's memory. A node is not told its position.
    type Local: Data;
    /// What nodes send.
    type Message: Data;

    /// Who is linked to whom.
    fn topology(&self) -> Topology;

    /// When messages arrive.
    fn delivery(&self) -> Delivery;

    /// A node's memory before it wakes. It has an identity if there are [`identities`](Self::identities).
    fn initial(&self, identity: Option<usize>, start: &mut Start) -> Self::Local;

    /// What a node does first. Every node wakes before any message arrives.
    fn wake(&self, local: &mut Self::Local, step: &mut NodeStep<Self::Message>);

    /// What a node does with one message.
    fn receive(
        &self,
        _local: &mut Self::Local,
        _port: usize,
        _message: &Self::Message,
        _step: &mut NodeStep<Self::Message>,
    ) {
        Halt::Fault("is missing. Write `receive`, or `round` if delivery is synchronous".into()).raise()
    }

    /// What a node does in a synchronous round, even on silence. By default it receives each message,
    /// port by port.
    fn round(
        &self,
        local: &mut Self::Local,
        inbox: &Inbox<Self::Message>,
        step: &mut NodeStep<Self::Message>,
    ) {
        inbox.iter().for_each(|(port, message)| self.receive(local, port, message, step));
    }

    /// Whether the nodes have the identities 0 to n − 1, in an order that is part of the start.
    fn identities(&self) -> bool {
        false
    }

    /// The memory of a [`Star`](Topology::Star)'s hub, which comes after the other nodes.
    fn initial_hub(&self, start: &mut Start) -> Self::Local {
        self.initial(None, start)
    }

    /// The condition that ends a run. With none, a run ends when no message is in flight and, if
    /// delivery is synchronous, a further round would change nothing.
    fn finished(&self) -> Option<Finished<Self>> {
        None
    }

    /// What must hold besides termination, and the outcomes whose chance can be measured.
    fn properties(&self) -> Vec<NetworkProperty<Self>> {
        Vec::new()
    }

    /// The protocol's own measures, besides `messages` and `rounds`.
    fn counters(&self) -> &'static [&'static str] {
        &[]
    }

    /// Whether a synchronous network has the measure `rounds`. One whose nodes only ever wait for all
    /// their messages needs no rounds, but may borrow them so that no orders of delivery have to be tried.
    fn counts_rounds(&self) -> bool {
        true
    }

    /// Why the protocol does not work at this size, and what to use. It follows "-n 4 does not fit `name`: ".
    fn refusal(&self) -> Option<String> {
        None
    }
}

/// One node's step in progress. It is also a [`Step`], with its coins and counters.
pub struct NodeStep<'a, M> {
    step: Step<'a>,
    ports: usize,
    sent: &'a mut Vec<(u32, M)>,
}

impl<'a, M: Clone> NodeStep<'a, M> {
    /// For a host. The node may send on this many `ports`. With none, a broadcast is noted on port 0.
    #[inline]
    pub fn new(step: Step<'a>, ports: usize, sent: &'a mut Vec<(u32, M)>) -> Self {
        Self { step, ports, sent }
    }

    /// Sends one message.
    #[inline]
    pub fn send(&mut self, port: usize, message: M) {
        if port >= self.ports {
            self.refuse_port(&port);
        }
        self.post(port, message);
    }

    /// Sends a message on every port or, where there are none, to every other node.
    #[inline]
    pub fn broadcast(&mut self, message: M) {
        (0..self.ports.max(1)).for_each(|port| self.post(port, message.clone()));
    }

    /// For a host: the fault of sending on a missing port, which in another language may be any value.
    #[cold]
    pub fn refuse_port(&self, port: &dyn std::fmt::Display) -> ! {
        let cure = match self.ports {
            0 => "A broadcast network has no ports: use `step.broadcast`".into(),
            1 => "This node can send only on port 0".into(),
            ports => format!("This node can send on ports 0 to {}", ports - 1),
        };
        Halt::Fault(format!("sent a message on port {port}, which leads nowhere. {cure}")).raise()
    }

    #[inline]
    fn post(&mut self, port: usize, message: M) {
        if self.sent.len() >= 1 << 22 {
            Halt::Limit("sent more than 2²² messages in one step".into()).raise();
        }
        self.sent.push((port as u32, message));
    }
}

impl<'a, M> Deref for NodeStep<'a, M> {
    type Target = Step<'a>;

    #[inline]
    fn deref(&self) -> &Step<'a> {
        &self.step
    }
}

impl<M> DerefMut for NodeStep<'_, M> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.step
    }
}

/// All that a node gets in one round. It is also the [`Census`] of those messages, which is all that
/// a broadcast network gives.
pub struct Inbox<'a, M> {
    census: Census<'a, M>,
    by_port: Option<(&'a [u32], &'a [M])>,
}

impl<'a, M> Inbox<'a, M> {
    /// For a host: the port of each of the `messages`, in increasing order.
    #[inline]
    pub fn by_port(ports: &'a [u32], messages: &'a [M]) -> Self {
        Self { census: Census::of(messages), by_port: Some((ports, messages)) }
    }

    /// For a host: the broadcasts that a node hears.
    #[inline]
    pub fn heard(census: Census<'a, M>) -> Self {
        Self { census, by_port: None }
    }

    /// The messages that came on `port`, in the order sent.
    #[inline]
    pub fn on(&self, port: usize) -> &'a [M] {
        let (ports, messages) = self.ported();
        let before = |port| ports.partition_point(|&other| (other as usize) < port);
        &messages[before(port)..before(port.saturating_add(1))]
    }

    /// Each message with its port, port by port.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (usize, &'a M)> + use<'a, M> {
        let (ports, messages) = self.ported();
        ports.iter().map(|&port| port as usize).zip(messages)
    }

    #[inline]
    fn ported(&self) -> (&'a [u32], &'a [M]) {
        let what = "asked for ports, which a broadcast network lacks. Write a `round` that counts its inbox";
        self.by_port.unwrap_or_else(|| Halt::Fault(what.into()).raise())
    }
}

impl<'a, M> Deref for Inbox<'a, M> {
    type Target = Census<'a, M>;

    #[inline]
    fn deref(&self) -> &Census<'a, M> {
        &self.census
    }
}
