//! `chang-roberts`: every identity travels round the ring until it meets a larger one.

use conclave_model::{About, Claims, Delivery, Network, NetworkProperty, NodeStep, Setting, Start, Topology};

/// Its name, and the published worst case with n messages more for the announcement.
pub const ABOUT: About = About {
    source: "Chang and Roberts",
    claims: Claims {
        formula: Some(|n, _| n * (n + 1.0) / 2.0 + n),
        growth: Some(("O(n²)", |n, _| n * n)),
        ..Claims::NONE
    },
    ..About::new(
        "chang-roberts",
        "On a ring, nodes pass on larger identities, and whoever gets its own back leads.",
    )
};

/// The protocol, which is the same for every n.
pub fn new(_: usize, _: &Setting) -> ChangRoberts {
    ChangRoberts
}

/// The election.
#[derive(Clone, Copy, Debug)]
pub struct ChangRoberts;

/// One node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    /// Its identity.
    pub identity: usize,
    /// The leader's, once it is known.
    pub leader: Option<usize>,
}

/// What travels round the ring.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Message {
    /// An identity that has met no larger one.
    Candidate(usize),
    /// The leader's identity.
    Elected(usize),
}

impl Network for ChangRoberts {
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
        Node { identity: identity.expect("nodes have identities"), leader: None }
    }

    fn wake(&self, node: &mut Node, step: &mut NodeStep<Message>) {
        step.send(0, Message::Candidate(node.identity));
    }

    #[inline]
    fn receive(&self, node: &mut Node, _: usize, &message: &Message, step: &mut NodeStep<Message>) {
        match message {
            Message::Candidate(other) if other > node.identity => step.send(0, message),
            Message::Candidate(other) if other == node.identity => step.send(0, Message::Elected(other)),
            Message::Candidate(_) => {}
            Message::Elected(leader) => {
                node.leader = Some(leader);
                if leader != node.identity {
                    step.send(0, message);
                }
            }
        }
    }

    fn properties(&self) -> Vec<NetworkProperty<Self>> {
        vec![NetworkProperty::<Self>::at_end("all-follow-the-largest", |_, nodes, ()| {
            let largest = nodes.by_position().iter().map(|node| node.identity).max();
            nodes.all(|node| node.leader == largest)
        })]
    }
}
