//! Sees early that work done from a segment's exit backwards will not fit its budget.

use super::allowance::Allowance;
use crate::explore::Node;
use crate::limits::Spent;

/// Too little work, and too few nodes, to extrapolate from.
const SLIGHT: u64 = 300_000;
const FEW: usize = 8;

pub(super) struct Forecast {
    exit: Node,
    /// The nodes from the exit back to where the work began.
    span: Node,
    used_at_start: u64,
    /// The work that it took to get back one node, two nodes, and so on.
    used_by: Vec<u64>,
}

impl Forecast {
    pub(super) fn new(first: Node, exit: Node, allowance: &Allowance) -> Self {
        Self { exit, span: exit - first, used_at_start: allowance.budget.used, used_by: Vec::new() }
    }

    /// Notes that the work has got back to `node`. Fails if, growing as the same power of the
    /// nodes done, it would run out before the end.
    #[inline]
    pub(super) fn reach(&mut self, node: Node, allowance: &Allowance) -> Result<(), Spent> {
        let done = (self.exit - node) as usize;
        if done <= self.used_by.len() {
            return Ok(());
        }
        let all = allowance.budget.used - self.used_at_start;
        self.used_by.resize(done, all);
        let half = self.used_by[(done - 1) / 2].max(1);
        if all < SLIGHT || done < FEW {
            return Ok(());
        }
        // Whole powers only: `powf` may round differently on another machine, and results must not.
        let growth = f64::from(self.span) / done as f64;
        let total = (0..(all * 4 / (half * 3)).ilog2()).fold(all as f64, |work, _| work * growth);
        if total > (all + allowance.left()) as f64 { Err(Spent) } else { Ok(()) }
    }
}
