//! The chain under `uniform`, whose states are the event graph's nodes.

use super::chain::{Chain, Edge, Moments};
use crate::graph::EventGraph;

pub(super) struct Uniform<'a>(pub(super) &'a EventGraph);

impl Chain for Uniform<'_> {
    fn len(&self) -> usize {
        self.0.node_count()
    }

    fn is_finished(&self, node: u32) -> bool {
        self.0.form(node).finished
    }

    /// If k processes can move, the next of them comes after a geometric wait, and is any of them.
    fn leave(&self, node: u32, edges: &mut Vec<Edge>) -> Moments {
        let counts = &self.0.form(node).counts;
        edges.extend(
            self.0.moves(node).map(|(step, target)| Edge { target, weight: counts[step.class as usize] }),
        );
        let movers: u32 = edges.iter().map(|edge| edge.weight).sum();
        let mean = self.0.n as f64 / f64::from(movers);
        Moments { mean, variance: mean * (mean - 1.0) }
    }
}
