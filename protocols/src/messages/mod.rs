//! Elections by message passing, on a complete and reliable network.
//!
//! A [`Node`] is a state machine that talks through a [`Link`]. A [`MessageProtocol`] builds the
//! nodes for each n. Messages may arrive in any order, even between the same two nodes.

pub mod banker;
pub mod coin;
pub mod commission;

/// The author of the paper that compares the commission with coin flips.
const SOURCE: &str = "Bhute";

/// All that a node can do to the world.
pub trait Link<M> {
    /// Sends one message.
    fn send(&mut self, to: usize, message: M);

    /// Sends one message to each other node.
    fn broadcast(&mut self, message: M);

    /// Flips a fair coin. `true` is heads.
    fn flip(&mut self) -> bool;
}

/// One node of the network.
pub trait Node {
    /// What nodes send.
    type Message: Clone;

    /// Wakes the node. Every node is woken before any message arrives.
    fn start(&mut self, link: &mut impl Link<Self::Message>);

    /// Handles one message.
    fn receive(&mut self, from: usize, message: Self::Message, link: &mut impl Link<Self::Message>);

    /// The process that this node takes for the coordinator.
    fn coordinator(&self) -> Option<usize>;

    /// A timeout: this node's `message` reached a node that had crashed.
    fn unanswered(&mut self, _message: Self::Message, _link: &mut impl Link<Self::Message>) {}

    /// The rounds that this node has begun, or 0 if the protocol has none.
    fn rounds(&self) -> u64 {
        0
    }
}

/// An election at every size. Once its messages settle, all processes must name one coordinator.
pub trait MessageProtocol: Send + Sync + 'static {
    /// Its nodes.
    type Node: Node;

    /// The largest n.
    const MAX_PROCESSES: usize = 10_000;

    /// A hint: set it to `false` if the order of delivery never changes the number of messages.
    const ORDER_MATTERS: bool = true;

    /// The `n` processes, and after them any other nodes.
    fn nodes(&self, n: usize) -> Vec<Self::Node>;

    /// A hint, for a protocol in rounds: the round that begins with `active` of the `n` processes
    /// still competing. All compete in the first.
    fn round(&self, _n: usize, _active: usize) -> Option<Round> {
        None
    }
}

/// What one round costs and where it leads, in whatever order its messages arrive.
#[derive(Clone, Debug, PartialEq)]
pub struct Round {
    /// The messages sent in it.
    pub messages: u64,
    /// Each possible number of active processes after it, with its chance. The number never grows,
    /// and 0 means that the election is over. A chance too small for an `f64` may be left out.
    pub next: Vec<(usize, f64)>,
}
