//! The real game on whole wheels: the adversary's actions, and what each leads to.

use super::player::Call;
use super::segment::{Action, Segment};
use super::wheel::Opening;
use super::word::{FREE, Run, Slot, Symbols, Word, count, symbol};
use crate::explore::Node;

/// The word at the opening's first choice, and the forced steps before it.
pub(super) fn open(segment: &Segment, opening: &Opening) -> (Word, u32) {
    let mut word = Word::of(&opening.wheel);
    let came = word.settle(Symbols::stops(segment, opening.node));
    (word, came)
}

/// The actions that may be taken next. Idle visits that are forced must have been settled.
#[inline]
pub(super) fn actions(segment: &Segment, node: Node, runs: &[Run]) -> impl Iterator<Item = Action> {
    let form = segment.form(node);
    let (moves, classes) = match symbol(runs[0]) {
        FREE => (0..form.moves.len(), form.classes()),
        class => (form.moves_of(class), 0..0),
    };
    let idle = classes.filter(|&class| !form.can_move(class)).map(|class| form.moves.len() as Action + class);
    (moves.start as Action..moves.end as Action).chain(idle)
}

/// Sets `next` to the settled wheel after `action`. Returns its node and the steps taken.
#[inline]
pub(super) fn take(
    segment: &Segment,
    node: Node,
    runs: &[Run],
    action: Action,
    next: &mut Word,
) -> (Node, u32) {
    let target = visit(segment, node, runs, action, next);
    (target, 1 + if target >= segment.exit() { 0 } else { next.settle(Symbols::stops(segment, target)) })
}

#[inline]
fn visit(segment: &Segment, node: Node, runs: &[Run], action: Action, next: &mut Word) -> Node {
    let (class, step, target) = segment.after(node, action);
    let slot = if symbol(runs[0]) == FREE { Slot::Free } else { Slot::Own };
    next.set_after(runs, class, slot, step, Symbols::ALL);
    target
}

/// The calls that take a `line` of actions from `opening`, with the forced visits before each.
pub(super) fn calls_of(segment: &Segment, opening: &Opening, line: &[Action]) -> Vec<Call> {
    let (mut node, mut word, mut next, mut calls) =
        (opening.node, Word::of(&opening.wheel), Word::default(), Vec::new());
    for &action in line {
        let stops = Symbols::stops(segment, node);
        let forced = word.iter().take_while(|&&run| !stops.has(symbol(run)));
        calls.extend(forced.map(|&run| Call::Each { class: symbol(run), times: count(run).into() }));
        calls.push(Call::of(segment.form(node), action));
        word.settle(stops);
        node = visit(segment, node, &word, action, &mut next);
        std::mem::swap(&mut word, &mut next);
    }
    calls
}
