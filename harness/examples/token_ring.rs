//! Dijkstra's self-stabilising ring with K = n states a node, from every initial state until
//! exactly one node is privileged. It gives no view and no hint.
//!
//! ```text
//! cargo run --release --example token_ring -- worst token-ring -n 5 --moves
//! ```

use conclave::{About, Catalog, Property, Protocol, Start, State, Unknowns, Visit};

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
    type Local = ();

    fn unknowns(&self) -> Unknowns {
        Unknowns { switches: self.n, positions: self.n as u32, ..Unknowns::NONE }
    }

    fn initial(&self, start: &Start) -> State<Vec<u32>, ()> {
        State { shared: start.switches.clone(), locals: vec![(); self.n] }
    }

    fn visit(&self, node: usize, (): &mut (), ring: &mut Vec<u32>) -> Visit {
        if !self.is_privileged(node, ring) {
            return Visit::Idle;
        }
        ring[node] = if node == 0 { (ring[0] + 1) % self.n as u32 } else { ring[node - 1] };
        Visit::Moved
    }

    fn finished(&self, state: &State<Vec<u32>, ()>) -> bool {
        self.privileges(&state.shared) == 1
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![Property::<Self>::always("some-privilege", |ring, state| ring.privileges(&state.shared) > 0)]
    }
}

pub(crate) fn catalog() -> Catalog {
    let about = About::new("token-ring", "A ring of n-state nodes that settles on a single token.");
    Catalog::new().with(About { source: "Dijkstra", ..about }, |n| TokenRing { n })
}

fn main() -> std::process::ExitCode {
    conclave::cli::main(catalog())
}
