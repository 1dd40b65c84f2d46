//! The real game on whole wheels: what each choice leads to, and the calls behind a line of choices.

use super::player::Call;
use super::segment::Segment;
use super::word::{FREE, Run, Word, choices};
use crate::graph::Node;

/// A settled wheel at a node, and the steps that it took to get there from the one before.
pub(super) struct Position {
    pub(super) node: Node,
    pub(super) word: Word,
    pub(super) steps: u32,
}

impl Position {
    #[inline]
    pub(super) fn settled(segment: &Segment, node: Node, mut word: Word, steps: u32) -> Self {
        let came = if node == segment.exit() { 0 } else { word.settle(segment.form(node)) };
        Self { node, word, steps: steps + came }
    }

    /// Where a visit by `class` leads from a settled wheel.
    #[inline]
    pub(super) fn after(segment: &Segment, node: Node, runs: &[Run], class: u32) -> Self {
        let ((step, target), (_, way)) = (segment.after(node, class), choices(runs, segment.form(node)));
        Self::settled(segment, target, Word::visit(runs, class, way, step, |_| true), 1)
    }
}

/// The calls that make these choices from `word` at `node`, with the forced visits before each.
pub(super) fn calls_of(segment: &Segment, mut node: Node, mut word: Word, line: &[u32]) -> Vec<Call> {
    let mut calls = Vec::new();
    for &class in line {
        let form = segment.form(node);
        let forced = word.iter().take_while(|run| run.symbol() != FREE && !form.can_move(run.symbol()));
        calls.extend(forced.map(|run| Call::Each { class: run.symbol(), times: run.count().into() }));
        calls.push(Call::Each { class, times: 1 });
        word.settle(form);
        let (step, target) = segment.after(node, class);
        (word, node) = (Word::visit(&word, class, choices(&word, form).1, step, |_| true), target);
    }
    calls
}
