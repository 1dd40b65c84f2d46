//! The most moves under any fair schedule: the longest path in the event graph.

use super::longest::cyclic;
use super::subject::Subject;
use super::{Effort, Finding};
use crate::figures::Worst;
use crate::graph::Graphed;
use crate::{Error, Progress, Result, Sizes};

/// The most moves in any run of `family` among `n` processes. Any finite run can be continued
/// fairly, so a cycle of moves makes the figure [`Worst::Unbounded`].
pub fn moves(
    family: &dyn Sizes<dyn Graphed>,
    n: usize,
    effort: &Effort,
    progress: &dyn Progress,
) -> Result<Finding> {
    let subject = Subject::new(family, n, effort, progress)?;
    let (graph, viewed) = (&subject.graph, subject.graph.viewed);
    let Some(order) = graph.topological_order() else {
        // A cycle is no fault unless a fair schedule can stay in it, so look for one that does.
        if let Err(livelock @ Error::Misbehaved { .. }) =
            cyclic(&subject, 2 * n as u64, &mut Effort::SWEEP.budget())
        {
            return Err(livelock);
        }
        return Ok(Finding { worst: Worst::Unbounded, viewed, limit: None, witness: None });
    };
    let mut rest = vec![0_u32; order.len()];
    for &node in order.iter().rev() {
        rest[node as usize] =
            graph.moves(node).map(|(_, target)| rest[target as usize] + 1).max().unwrap_or(0);
    }
    let from = |origin: usize| graph.origins[origin].node;
    let origin = (0..graph.origins.len()).max_by_key(|&origin| rest[from(origin) as usize]).unwrap_or(0);
    let (mut node, mut choices) = (from(origin), Vec::new());
    while let Some((step, target)) = graph.moves(node).max_by_key(|&(_, target)| rest[target as usize]) {
        choices.extend((graph.form(node).moves.len() > 1).then_some(step.class));
        node = target;
    }
    let worst = Worst::Exact(rest[from(origin) as usize].into());
    subject.confirm(origin, choices.iter().copied())?;
    let witness = move || subject.walked(origin, choices.iter().copied());
    Ok(Finding { worst, viewed, limit: None, witness: Some(Box::new(witness)) })
}
