//! `itai-rodeh`: anonymous nodes draw numbers until one has the largest alone. This is Fokkink and
//! Pang's form, which needs no round numbers because links keep their order.

use conclave_model::{
    About, Claims, Delivery, Network, NetworkProperty, NodeStep, Parameter, Setting, Start, Topology,
};

/// Its name, its parameter and the published growth of its mean.
pub const ABOUT: About = About {
    source: "Itai and Rodeh; Fokkink and Pang",
    claims: Claims { growth: Some(("O(n log n)", |n, _| n * n.log2())), ..Claims::NONE },
    parameters: &[Parameter::whole("k", 2, 2, 1_000_000)],
    ..About::new(
        "itai-rodeh",
        "On an anonymous ring, nodes draw one of k numbers until the largest is unique.",
    )
};

/// The protocol among `n` nodes.
pub fn new(n: usize, setting: &Setting) -> ItaiRodeh {
    ItaiRodeh { n, k: setting.get("k") as u32 }
}

/// The election.
#[derive(Clone, Copy, Debug)]
pub struct ItaiRodeh {
    n: usize,
    k: u32,
}

/// One node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// It competes with this number.
    Active(u32),
    /// It passes everything on.
    Passive,
    /// Its number came back unique.
    Leader,
    /// It has heard the announcement.
    Follower,
}

/// What travels round the ring.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each variant's line explains its fields")]
pub enum Message {
    /// A `number` that has made so many `hops`, and is `unique` if it has met no equal one.
    Draw { number: u32, hops: usize, unique: bool },
    /// There is a leader.
    Elected,
}

impl Network for ItaiRodeh {
    type Local = Node;
    type Message = Message;

    fn topology(&self) -> Topology {
        Topology::Ring
    }

    fn delivery(&self) -> Delivery {
        Delivery::Fifo
    }

    fn initial(&self, _: Option<usize>, _: &mut Start) -> Node {
        Node::Passive
    }

    fn wake(&self, node: &mut Node, step: &mut NodeStep<Message>) {
        let number = step.choose(0..self.k);
        *node = Node::Active(number);
        step.send(0, Message::Draw { number, hops: 1, unique: true });
    }

    #[inline]
    fn receive(&self, node: &mut Node, _: usize, &message: &Message, step: &mut NodeStep<Message>) {
        let Message::Draw { number, hops, unique } = message else {
            if *node != Node::Leader {
                *node = Node::Follower;
                step.send(0, message);
            }
            return;
        };
        let passed = |unique| Message::Draw { number, hops: hops + 1, unique };
        match *node {
            Node::Active(_) if hops == self.n && unique => {
                *node = Node::Leader;
                step.send(0, Message::Elected);
            }
            Node::Active(_) if hops == self.n => self.wake(node, step),
            Node::Active(own) if number < own => {}
            Node::Active(own) if number == own => step.send(0, passed(false)),
            Node::Active(_) => {
                *node = Node::Passive;
                step.send(0, passed(unique));
            }
            Node::Passive | Node::Follower => step.send(0, passed(unique)),
            Node::Leader => {}
        }
    }

    fn properties(&self) -> Vec<NetworkProperty<Self>> {
        vec![NetworkProperty::<Self>::at_end("one-leader", |_, nodes, ()| {
            nodes.count(&Node::Leader) == 1 && nodes.all(|node| matches!(node, Node::Leader | Node::Follower))
        })]
    }
}
