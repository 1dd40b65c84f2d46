//! `peterson-ring`: each phase leaves at most half of the active nodes, on a one-way ring.

use conclave_model::{About, Claims, Delivery, Network, NetworkProperty, NodeStep, Setting, Start, Topology};

/// Its name, and the published bound with n messages more for the announcement.
pub const ABOUT: About = About {
    source: "Peterson",
    claims: Claims {
        formula: Some(|n, _| 2.0 * n * n.log2().floor() + 2.0 * n),
        growth: Some(("O(n log n)", |n, _| n * n.log2())),
        ..Claims::NONE
    },
    ..About::new(
        "peterson-ring",
        "On a ring, only values that are larger than both neighbours survive a phase.",
    )
};

/// The protocol, which is the same for every n.
pub fn new(_: usize, _: &Setting) -> PetersonRing {
    PetersonRing
}

/// The election.
#[derive(Clone, Copy, Debug)]
pub struct PetersonRing;

/// One node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each variant's line explains its fields")]
pub enum Node {
    /// It competes with `value`, and waits for that of the active node before it.
    Active { value: usize },
    /// It has passed that `nearer` value on, and waits for the one from two active nodes back.
    Comparing { value: usize, nearer: usize },
    /// It passes everything on.
    Relay,
    /// Its value came back to it.
    Leader,
    /// It has heard the announcement.
    Follower,
}

/// What travels round the ring.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Message {
    /// An active node's value.
    Value(usize),
    /// There is a leader.
    Elected,
}

fn begin_phase(value: usize, step: &mut NodeStep<Message>) -> Node {
    step.send(0, Message::Value(value));
    Node::Active { value }
}

impl Network for PetersonRing {
    type Local = Node;
    type Message = Message;

    fn topology(&self) -> Topology {
        Topology::Ring
    }

    fn delivery(&self) -> Delivery {
        Delivery::Fifo
    }

    fn identities(&self) -> bool {
        true
    }

    fn initial(&self, identity: Option<usize>, _: &mut Start) -> Node {
        Node::Active { value: identity.expect("nodes have identities") }
    }

    fn wake(&self, node: &mut Node, step: &mut NodeStep<Message>) {
        if let Node::Active { value } = *node {
            *node = begin_phase(value, step);
        }
    }

    #[inline]
    fn receive(&self, node: &mut Node, _: usize, &message: &Message, step: &mut NodeStep<Message>) {
        let (next, passed) = match (*node, message) {
            (Node::Leader, _) => return,
            (_, Message::Elected) => (Node::Follower, Some(message)),
            (Node::Active { value }, Message::Value(own)) if own == value => {
                (Node::Leader, Some(Message::Elected))
            }
            (Node::Active { value }, Message::Value(nearer)) => {
                (Node::Comparing { value, nearer }, Some(message))
            }
            (Node::Comparing { value, nearer }, Message::Value(farther)) if nearer > value.max(farther) => {
                (begin_phase(nearer, step), None)
            }
            (Node::Comparing { .. }, _) => (Node::Relay, None),
            (Node::Relay | Node::Follower, _) => (*node, Some(message)),
        };
        *node = next;
        passed.into_iter().for_each(|message| step.send(0, message));
    }

    fn properties(&self) -> Vec<NetworkProperty<Self>> {
        vec![NetworkProperty::<Self>::at_end("one-leader", |_, nodes, ()| {
            nodes.count(&Node::Leader) == 1 && nodes.all(|node| matches!(node, Node::Leader | Node::Follower))
        })]
    }
}
