//! The plain ceiling up to some move, and the order ceiling from there on.
//!
//! The order ceiling lets erased processes take any step, so it is loosest while few are erased,
//! and that is where the plain one is best. Working back from the exit also shows early whether
//! the order ceiling will fit the budget.

use super::budget::{Budget, Spent};
use super::game::Position;
use super::order_ceiling::OrderCeiling;
use super::plain_ceiling::latest_moves;
use super::segment::{NEVER, Segment};
use super::wheel::{Opening, Wheel};
use super::word::Word;
use crate::graph::{Form, Move, Node};

/// Too little work to extrapolate from.
const SLIGHT: u64 = 50_000;

/// A ceiling on `segment` from any of its `openings`. Stops early if it comes down to `floor`.
pub(super) fn joint_ceiling(
    segment: &Segment,
    b: u64,
    openings: &[Opening],
    floor: u64,
    order: &mut OrderCeiling,
    budget: &mut Budget,
) -> Result<u64, Spent> {
    let (exit, mut moments) = (segment.exit(), vec![0; segment.exit() as usize]);
    latest_moves(segment, b, |node, moment| moments[node as usize] = moment);
    // For each node, a ceiling on the runs that pass it.
    let mut through = vec![u64::MAX; exit as usize];
    let mut used_by = Vec::with_capacity(exit as usize);
    let (mut lowest_source, mut firsts) = (vec![exit; exit as usize + 1], openings.iter().map(|opening| opening.node));
    for node in (0..exit).rev() {
        segment.moves(node).for_each(|(_, target)| lowest_source[target as usize] = node);
    }
    let last_opening = firsts.by_ref().max().unwrap_or(0);
    let (mut reach, mut entering) = (exit, lowest_source[exit as usize]);
    for node in (0..exit).rev() {
        let (form, moment) = (segment.form(node), moments[node as usize]);
        let mut highest = 0;
        for (step, target) in segment.moves(node) {
            let mut ceiling = if target == exit { moment } else { through[target as usize] };
            if let Some(wheel) = (target != exit).then(|| best_wheel(segment, b, form, step, target)).flatten() {
                ceiling = ceiling.min(moment + rest(segment, target, &wheel, order, budget)?);
            }
            highest = highest.max(ceiling);
        }
        through[node as usize] = highest;
        // If no move from an earlier node skips this one, every run passes it.
        reach = reach.min(entering);
        if reach >= node && node >= last_opening && highest <= floor {
            return Ok(highest);
        }
        entering = lowest_source[node as usize];
        used_by.push(budget.used);
        if forecast(&used_by, exit) > (budget.used + budget.left()) as f64 {
            return Err(Spent);
        }
    }
    openings.iter().try_fold(0, |highest, opening| {
        let ceiling = rest(segment, opening.node, &opening.wheel, order, budget)?;
        Ok(highest.max(ceiling.min(through[opening.node as usize])))
    })
}

fn rest(segment: &Segment, node: Node, wheel: &Wheel, order: &mut OrderCeiling, budget: &mut Budget) -> Result<u64, Spent> {
    let start = Position::settled(segment, node, Word::of(wheel), 0);
    Ok(u64::from(start.steps) + order.solve(node, &start.word, budget)?)
}

/// The wheel just after `step` whose order ceiling is the highest, if one is: when all the others
/// who can still move are in one class, they came just before the mover.
fn best_wheel(segment: &Segment, b: u64, form: &Form, step: &Move, target: Node) -> Option<Wheel> {
    let (turns, mut counts) = (segment.turns(target), segment.form(target).counts.clone());
    let _ = form;
    counts[step.mover as usize] -= 1;
    let others = (0..counts.len() as u32).map(|class| (class, counts[class as usize])).filter(|&(_, count)| count > 0);
    let (kept, erased): (Vec<_>, Vec<_>) = others.partition(|&(class, _)| turns[class as usize] != NEVER);
    (kept.len() <= 1).then(|| Wheel::packed(b, erased.into_iter().chain(kept).chain([(step.mover, 1)])))
}

/// The work for all `nodes`, if it goes on growing as the same power of the nodes done.
fn forecast(used_by: &[u64], nodes: Node) -> f64 {
    let done = used_by.len();
    let (half, all) = (used_by[(done - 1) / 2], used_by[done - 1]);
    if half < SLIGHT || !done.is_multiple_of(8) {
        return 0.0;
    }
    // Whole powers only: `powf` may round differently on another machine, and results must not.
    let power = (all / half).max(1).ilog2();
    (0..power).fold(all as f64, |work, _| work * f64::from(nodes) / done as f64)
}
