//! Dijkstra's self-stabilising ring with K = n states a node, from every initial state until
//! exactly one node is privileged.
//!
//! ```text
//! cargo run --release --example token_ring -- worst token-ring -n 5 --moves
//! ```

use conclave::{About, Catalog, Census, Property, Protocol, Start, Step};

struct TokenRing {
    n: usize,
}

impl TokenRing {
    /// Node 0 is privileged when it equals the last node, and any other when it differs from the one before.
    fn is_privileged(&self, node: usize, ring: &[u32]) -> bool {
        if node == 0 { ring[0] == ring[self.n - 1] } else { ring[node] != ring[node - 1] }
    }

    fn privileges(&self, ring: &[u32]) -> usize {
        (0..self.n).filter(|&node| self.is_privileged(node, ring)).count()
    }
}

impl Protocol for TokenRing {
    /// Every node's state, since a node reads its neighbour's.
    type Shared = Vec<u32>;
    /// The node's number.
    type Local = usize;

    fn initial(&self, node: usize, _: &mut Start) -> usize {
        node
    }

    fn initial_shared(&self, start: &mut Start) -> Vec<u32> {
        (0..self.n).map(|_| start.choose(0..self.n as u32)).collect()
    }

    fn visit(&self, &mut node: &mut usize, ring: &mut Vec<u32>, _: &mut Step) {
        if self.is_privileged(node, ring) {
            ring[node] = if node == 0 { (ring[0] + 1) % self.n as u32 } else { ring[node - 1] };
        }
    }

    fn finished(&self, _: &Census<usize>, ring: &Vec<u32>) -> bool {
        self.privileges(ring) == 1
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![Property::<Self>::always("some-privilege", |protocol, _, ring| protocol.privileges(ring) > 0)]
    }
}

pub(crate) fn catalog() -> Catalog {
    let about = About::new("token-ring", "A ring of n-state nodes that settles on a single token.");
    Catalog::new().with(About { source: "Dijkstra", ..about }, |n| TokenRing { n })
}

fn main() -> std::process::ExitCode {
    conclave::cli::main(catalog())
}
