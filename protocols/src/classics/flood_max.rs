//! `flood-max`: every node spreads the largest identity that it has seen. Unlike the one-way
//! elections, it sends more in some orders of delivery than in others.

use conclave_model::{About, Delivery, Network, NetworkProperty, NodeStep, Setting, Start, Topology};

/// Its name.
pub const ABOUT: About = About {
    source: "folklore",
    ..About::new(
        "flood-max",
        "On a two-way ring, nodes send both ways each identity that is the largest so far.",
    )
};

/// The protocol among `n` nodes.
pub fn new(n: usize, _: &Setting) -> FloodMax {
    FloodMax { n }
}

/// The election.
#[derive(Clone, Copy, Debug)]
pub struct FloodMax {
    n: usize,
}

impl Network for FloodMax {
    /// The largest identity seen.
    type Local = usize;
    type Message = usize;

    fn topology(&self) -> Topology {
        Topology::TwoWayRing
    }

    fn delivery(&self) -> Delivery {
        Delivery::Fifo
    }

    fn identities(&self) -> bool {
        true
    }

    fn initial(&self, identity: Option<usize>, _: &mut Start) -> usize {
        identity.expect("nodes have identities")
    }

    fn wake(&self, largest: &mut usize, step: &mut NodeStep<usize>) {
        step.broadcast(*largest);
    }

    #[inline]
    fn receive(&self, largest: &mut usize, _: usize, &identity: &usize, step: &mut NodeStep<usize>) {
        if identity > *largest {
            *largest = identity;
            step.broadcast(identity);
        }
    }

    fn properties(&self) -> Vec<NetworkProperty<Self>> {
        vec![NetworkProperty::<Self>::at_end("all-follow-the-largest", |flood, nodes, ()| {
            nodes.all(|&largest| largest == flood.n - 1)
        })]
    }
}
