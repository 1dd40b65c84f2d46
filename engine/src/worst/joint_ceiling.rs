//! The deadline ceiling up to some move, and the order ceiling from there on.
//!
//! The order ceiling lets erased processes take any step, so it is loosest while few are erased,
//! and that is where the deadline one is best. Working back from the exit also shows early whether
//! the order ceiling will fit the budget.

use super::allowance::Allowance;
use super::forecast::Forecast;
use super::order_ceiling::OrderCeiling;
use super::segment::{NEVER, Segment};
use super::wheel::{Opening, Wheel};
use super::word::Word;
use crate::explore::Node;
use crate::limits::Spent;
use crate::system::Move;

/// A ceiling on `segment` from any of its `openings`. Stops early if it comes down to `floor`.
/// `moments` has the latest step at which each node is left.
pub(super) fn joint_ceiling(
    segment: &Segment,
    b: u64,
    openings: &[Opening],
    moments: &[u64],
    floor: u64,
    order: &mut OrderCeiling,
    allowance: &mut Allowance,
) -> Result<u64, Spent> {
    let exit = segment.exit();
    let unavoidable = unavoidable(segment, openings);
    // For each node, a ceiling on the runs that pass it.
    let mut through = vec![0; exit as usize];
    let mut forecast = Forecast::new(0, exit, allowance);
    for node in (0..exit as usize).rev() {
        for (step, target) in segment.moves(node as Node) {
            let mut ceiling = through.get(target as usize).copied().unwrap_or(moments[node]);
            if let Some(wheel) = best_wheel(segment, b, step, target) {
                ceiling = ceiling.min(moments[node] + order.solve(target, &Word::of(&wheel), allowance)?);
            }
            through[node] = ceiling.max(through[node]);
        }
        if unavoidable[node] && through[node] <= floor {
            return Ok(through[node]);
        }
        forecast.reach(node as Node, allowance)?;
    }
    openings.iter().try_fold(0, |highest, opening| {
        let ceiling = order.solve(opening.node, &Word::of(&opening.wheel), allowance)?;
        Ok(highest.max(ceiling.min(through[opening.node as usize])))
    })
}

/// For each node, whether every run passes it.
fn unavoidable(segment: &Segment, openings: &[Opening]) -> Vec<bool> {
    let mut furthest = openings.iter().map(|opening| opening.node).max().unwrap_or(0);
    let passed = |node| {
        let passed = node == furthest;
        furthest = segment.moves(node).map(|(_, target)| target).fold(furthest, Node::max);
        passed
    };
    (0..segment.exit()).map(passed).collect()
}

/// The wheel just after `step` whose order ceiling is the highest, if one is: when all the others
/// who can still move are in one class, they came just before the mover.
fn best_wheel(segment: &Segment, b: u64, step: &Move, target: Node) -> Option<Wheel> {
    if target >= segment.exit() {
        return None;
    }
    let (turns, form) = (segment.turns(target), segment.form(target));
    let others =
        form.classes().map(|class| (class, form.counts[class as usize] - u32::from(class == step.mover)));
    let (kept, erased): (Vec<_>, Vec<_>) =
        others.filter(|&(_, count)| count > 0).partition(|&(class, _)| turns[class as usize] != NEVER);
    (kept.len() <= 1).then(|| Wheel::packed(b, erased.into_iter().chain(kept).chain([(step.mover, 1)])))
}
