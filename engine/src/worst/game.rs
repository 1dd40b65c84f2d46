//! The real game on whole wheels: the adversary's choices, and what each leads to.

use super::player::Call;
use super::segment::Segment;
use super::wheel::Opening;
use super::word::{FREE, Run, Symbols, Way, Word, count, symbol};
use crate::graph::Node;
use std::ops::Range;

/// The word of `wheel`'s first choice, and the forced steps before it.
pub(super) fn open(segment: &Segment, opening: &Opening) -> (Word, u32) {
    let mut word = Word::of(&opening.wheel);
    let came = word.settle(Symbols::stops(segment, opening.node));
    (word, came)
}

/// The classes that may come next. Idle visits that are forced must have been settled.
#[inline]
pub(super) fn choices(segment: &Segment, node: Node, runs: &[Run]) -> Range<u32> {
    match symbol(runs[0]) {
        FREE => segment.form(node).classes(),
        class => class..class + 1,
    }
}

/// Sets `next` to the settled wheel after a visit by `class`. Returns its node and the steps taken.
#[inline]
pub(super) fn choose(
    segment: &Segment,
    node: Node,
    runs: &[Run],
    class: u32,
    next: &mut Word,
) -> (Node, u32) {
    let target = visit(segment, node, runs, class, next);
    (target, 1 + if target == segment.exit() { 0 } else { next.settle(Symbols::stops(segment, target)) })
}

#[inline]
fn visit(segment: &Segment, node: Node, runs: &[Run], class: u32, next: &mut Word) -> Node {
    let (step, target) = segment.after(node, class);
    next.set_after(
        runs,
        class,
        if symbol(runs[0]) == FREE { Way::Early } else { Way::Due },
        step,
        Symbols::ALL,
    );
    target
}

/// The calls that make a `line` of choices from `opening`, with the forced visits before each.
pub(super) fn calls_of(segment: &Segment, opening: &Opening, line: &[u32]) -> Vec<Call> {
    let (mut node, mut word, mut next, mut calls) =
        (opening.node, Word::of(&opening.wheel), Word::default(), Vec::new());
    for &class in line {
        let stops = Symbols::stops(segment, node);
        let forced = word.iter().take_while(|&&run| !stops.has(symbol(run)));
        calls.extend(forced.map(|&run| Call::Each { class: symbol(run), times: count(run).into() }));
        calls.push(Call::Each { class, times: 1 });
        word.settle(stops);
        node = visit(segment, node, &word, class, &mut next);
        std::mem::swap(&mut word, &mut next);
    }
    calls
}
