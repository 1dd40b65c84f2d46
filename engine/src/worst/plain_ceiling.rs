//! The plain ceiling: one pass that carries, for each class, the latest deadline a member can have.

use super::segment::{Entry, Segment};
use crate::graph::{Form, Node};
use smallvec::{SmallVec, smallvec};
use std::collections::BTreeMap;

/// The latest that a node can be reached, and the latest deadline in each class there.
#[derive(Default)]
struct Latest {
    now: u64,
    deadlines: SmallVec<[u64; 6]>,
}

/// No b-bounded run through the acyclic `segment` is longer than this.
pub(super) fn plain_ceiling(segment: &Segment, b: u64) -> u64 {
    latest_moves(segment, b, |_, _| {})
}

/// The same, telling `see` the latest step at which each node is left.
pub(super) fn latest_moves(segment: &Segment, b: u64, mut see: impl FnMut(Node, u64)) -> u64 {
    let mut reached = BTreeMap::<Node, Latest>::new();
    let opening = |node| Latest { now: 0, deadlines: smallvec![b + 1; segment.form(node).counts.len()] };
    match &segment.entry {
        Entry::Origins(origins) => reached.extend(origins.iter().map(|&(_, node)| (node, opening(node)))),
        &Entry::Cut { mover, others } => {
            let mut latest = opening(0);
            latest.deadlines[others as usize] = b;
            latest.deadlines[mover as usize] = b + 1;
            reached.insert(0, latest);
        }
    }
    while let Some((node, latest)) = reached.pop_first() {
        if node == segment.exit() {
            return latest.now;
        }
        let (form, moment) = (segment.form(node), latest_move(segment.form(node), &latest));
        see(node, moment);
        for (step, target) in segment.moves(node) {
            let next = reached.entry(target).or_default();
            next.now = next.now.max(moment);
            next.deadlines.resize(next.deadlines.len().max(step.classes_after as usize), 0);
            let mut allow = |class: u32, deadline: u64| {
                next.deadlines[class as usize] = next.deadlines[class as usize].max(deadline);
            };
            allow(step.mover, moment + b + 1);
            for (before, after) in form.bystanders(step) {
                // Whoever can move has not come since the last move. The others may have come a step ago.
                allow(
                    after,
                    if form.can_move(before) { latest.deadlines[before as usize] } else { moment + b },
                );
            }
        }
    }
    0
}

/// If k processes who can move are all due by step D, one of them comes by D − k + 1.
fn latest_move(form: &Form, latest: &Latest) -> u64 {
    let of = |class: u32| (latest.deadlines[class as usize], u64::from(form.counts[class as usize]));
    let mut movers: SmallVec<[(u64, u64); 4]> = form.moves.iter().map(|step| of(step.class)).collect();
    movers.sort_unstable();
    let nobody_idles = form.moves.len() == form.counts.len();
    let (mut moment, mut due) = (if nobody_idles { latest.now + 1 } else { u64::MAX }, 0);
    for (deadline, count) in movers {
        due += count;
        moment = moment.min((deadline + 1).saturating_sub(due));
    }
    moment
}
