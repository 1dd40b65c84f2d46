//! Where each port leads.

use conclave_model::Topology;

/// A topology at one size.
#[derive(Clone, Copy)]
pub(super) struct Wiring {
    pub(super) topology: Topology,
    pub(super) n: usize,
}

impl Wiring {
    /// The number of nodes, with the hub.
    #[inline]
    pub(super) fn nodes(self) -> usize {
        self.n + usize::from(self.topology == Topology::Star)
    }

    #[inline]
    pub(super) fn is_broadcast(self) -> bool {
        self.topology == Topology::Broadcast
    }

    /// The number of ports on which `node` can send.
    #[inline]
    pub(super) fn ports(self, node: usize) -> usize {
        match self.topology {
            Topology::Star if node == self.n => self.n,
            Topology::Ring | Topology::Star => 1,
            Topology::TwoWayRing => 2,
            Topology::Complete => self.n - 1,
            Topology::Broadcast => 0,
        }
    }

    /// The messages that one send counts as.
    #[inline]
    pub(super) fn copies(self) -> u64 {
        if self.is_broadcast() { self.n as u64 - 1 } else { 1 }
    }

    /// The node and the port at the other end of a port.
    #[inline]
    pub(super) fn across(self, node: usize, port: usize) -> (usize, usize) {
        let ahead = |hops| if node + hops < self.n { node + hops } else { node + hops - self.n };
        match self.topology {
            Topology::Ring | Topology::TwoWayRing if port == 0 => (ahead(1), 1),
            Topology::Ring | Topology::TwoWayRing => (ahead(self.n - 1), 0),
            Topology::Complete => (ahead(1 + port), self.n - 2 - port),
            Topology::Star if node == self.n => (port, 0),
            Topology::Star => (self.n, node),
            Topology::Broadcast => (node, 0),
        }
    }

    /// The number of the link that begins at a port. Schedules name links by these.
    #[inline]
    pub(super) fn link(self, node: usize, port: usize) -> usize {
        node * self.ports(0) + port
    }

    /// The node and the port at which a link begins.
    #[inline]
    pub(super) fn source(self, link: usize) -> (usize, usize) {
        let node = if self.ports(0) == 1 { link.min(self.n) } else { link / self.ports(0) };
        (node, link - node * self.ports(0))
    }

    pub(super) fn links(self) -> usize {
        self.link(self.nodes() - 1, self.ports(self.nodes() - 1))
    }
}

/// The identities by position. Each of the first n − 1 nodes draws one of those that are left, and
/// if every draw is 0 they are sorted.
pub(super) fn shuffled(n: usize, mut draw: impl FnMut(u32) -> u32) -> Vec<u32> {
    let mut order: Vec<u32> = (0..n as u32).collect();
    (0..n - 1).for_each(|place| order.swap(place, place + draw((n - place) as u32) as usize));
    order
}

/// The draws that make [`shuffled`] give `order`.
pub(super) fn draws(order: &[u32]) -> Vec<u32> {
    let mut left: Vec<u32> = (0..order.len() as u32).collect();
    let mut places = left.clone();
    let draw = |(&identity, place): (&u32, u32)| {
        let (from, displaced) = (places[identity as usize], left[place as usize]);
        (left[from as usize], places[displaced as usize]) = (displaced, from);
        from - place
    };
    order[..order.len() - 1].iter().zip(0..).map(draw).collect()
}
