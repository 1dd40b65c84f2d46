//! The order ceiling: with few free slots, few processes can overtake one another.
//!
//! It erases the classes that cannot move again in the segment, and keeps only the order of the
//! others and of the free slots. A free slot at the front may be held for any later moment. The
//! value of such a word is a [`Mark`]. `docs/worst-case.md` has the proof.

use super::allowance::Allowance;
use super::mark::Mark;
use super::memo::{Cell, Memo};
use super::segment::{Action, NEVER, Segment};
use super::word::{FREE, Run, Slot, Symbols, Word, count, run, symbol};
use crate::explore::Node;
use crate::limits::Spent;
use crate::system::Renumbering;

/// One visit, and then the `came` forced ones.
#[derive(Clone, Copy, Default)]
pub(super) struct Edge {
    action: Action,
    class: u32,
    slot: Slot,
    came: u32,
    target: Node,
}

/// What the game needs to know of a node.
#[derive(Clone, Copy)]
struct Facts {
    stops: Symbols,
    /// The kept classes that cannot move.
    idle: Symbols,
    kept: Symbols,
    /// The processes in the kept classes.
    members: u32,
}

/// The game on words.
pub(super) struct Orders<'a> {
    segment: &'a Segment,
    facts: Vec<Facts>,
}

/// Ceilings on the rest of a segment from any wheel, worked out as they are asked for.
pub(super) struct OrderCeiling<'a> {
    orders: Orders<'a>,
    memo: Memo,
}

impl<'a> OrderCeiling<'a> {
    /// `None` if the segment is too long for marks, or has a cycle.
    pub(super) fn new(segment: &'a Segment) -> Option<Self> {
        let facts = |node| {
            let (form, turns) = (segment.form(node), segment.turns(node));
            let kept = || form.classes().filter(|&class| turns[class as usize] != NEVER);
            let members = kept().map(|class| form.counts[class as usize]).sum();
            let idle = Symbols::of(kept().filter(|&class| !form.can_move(class)));
            Facts { stops: Symbols::stops(segment, node), idle, kept: Symbols::of(kept()), members }
        };
        (segment.exit() <= Mark::MOST_NODES && segment.spins.is_empty()).then(|| Self {
            orders: Orders { segment, facts: (0..segment.exit()).map(facts).collect() },
            memo: Memo::new(segment),
        })
    }

    pub(super) fn bytes(&self) -> usize {
        self.memo.bytes()
    }

    /// The most steps from `wheel` at `node` to the exit, if that is known already. It works in `scratch`.
    #[inline]
    pub(super) fn get(&self, node: Node, wheel: &[Run], scratch: &mut Word) -> Option<u64> {
        let came = self.orders.erase(node, wheel, scratch);
        let value = self.memo.get(&self.orders, node, scratch)?;
        Some(self.orders.steps(node, wheel, came, value))
    }

    /// The same, whatever it takes. After an error, only [`get`](Self::get) may be used.
    pub(super) fn solve(
        &mut self,
        node: Node,
        wheel: &[Run],
        allowance: &mut Allowance,
    ) -> Result<u64, Spent> {
        let mut word = Word::default();
        let came = self.orders.erase(node, wheel, &mut word);
        let value = self.memo.solve(&self.orders, node, &word, allowance)?;
        Ok(self.orders.steps(node, wheel, came, value))
    }
}

impl Orders<'_> {
    /// Sets `word` to what is left of `wheel`. Returns how many came in settling it.
    #[inline]
    fn erase(&self, node: Node, wheel: &[Run], word: &mut Word) -> u32 {
        word.set(wheel, self.facts[node as usize].kept);
        word.settle(self.facts[node as usize].stops)
    }

    /// The steps on a real `wheel` to a mark that was set after `came` of it had come.
    #[inline]
    fn steps(&self, node: Node, wheel: &[Run], came: u32, value: u32) -> u64 {
        let Facts { kept, members, .. } = self.facts[node as usize];
        let mark = Mark::unpack(value).before(came, members);
        let (mut slots, mut to_skip, mut due) = (0, mark.index, None);
        for &run in wheel {
            if due.is_none() && kept.has(symbol(run)) {
                match to_skip.checked_sub(count(run)) {
                    Some(rest) => to_skip = rest,
                    None => due = Some(slots + to_skip + 1),
                }
            }
            slots += count(run);
        }
        let due = due.expect("a mark names a kept process");
        (u64::from(mark.laps) * u64::from(slots) + u64::from(due)).saturating_sub(mark.early.into())
    }

    /// A mark from after an edge, as it reads before.
    #[inline]
    fn carry_back(&self, node: Node, runs: &[Run], edge: &Edge, after: Option<u32>) -> Mark {
        // The visit is no later than the first process is due, and before that if it is early.
        let sooner = u32::from(edge.slot == Slot::Free);
        let Some(value) = after else { return Mark { early: sooner, ..Mark::default() } };
        let Facts { kept, members, .. } = self.facts[edge.target as usize];
        let mark = Mark::unpack(value).before(edge.came, members);
        let step = if edge.target == node { None } else { self.segment.after(node, edge.action).1 };
        let renumbering = step.map_or(&Renumbering::None, |step| &step.renumbering);
        let (mut index, mut to_skip, mut sought) = (0, mark.index, edge.class);
        for &run in runs.iter().filter(|&&run| symbol(run) != FREE) {
            let visitor = u32::from(symbol(run) == sought);
            sought = if visitor == 1 { FREE } else { sought };
            if kept.has(renumbering.after(symbol(run))) {
                match to_skip.checked_sub(count(run) - visitor) {
                    Some(rest) => to_skip = rest,
                    None => return Mark { index: index + visitor + to_skip, ..mark },
                }
            }
            index += count(run);
        }
        Mark { laps: mark.laps + 1, index: 0, early: mark.early + sooner }
    }

    /// The lowest action, from `from` on, that may be taken next.
    #[inline]
    pub(super) fn next_action(&self, node: Node, runs: &[Run], from: Action) -> Option<Action> {
        let moves = &self.segment.form(node).moves;
        let count = moves.len() as Action;
        match symbol(runs[0]) {
            FREE if from < count => Some(from),
            FREE => Some(count + self.facts[node as usize].idle.next_class(from - count)?),
            first => (from..count).find(|&index| moves[index as usize].class == first),
        }
    }

    /// Sets `edge` and `next` for `action`. Returns the node after it, unless it ends the game.
    #[inline]
    pub(super) fn take(
        &self,
        node: Node,
        runs: &[Run],
        action: Action,
        edge: &mut Edge,
        next: &mut Word,
    ) -> Option<Node> {
        let (class, step, target) = self.segment.after(node, action);
        // Calling the first one early gains nothing over holding the free slot while he comes.
        let first = symbol(runs[usize::from(symbol(runs[0]) == FREE)]);
        let slot = if class == first { Slot::Own } else { Slot::Free };
        *edge = Edge { action, class, slot, came: 0, target };
        next.set_after(runs, class, slot, step, self.facts.get(target as usize)?.kept);
        edge.came = next.settle(self.facts[target as usize].stops);
        Some(target)
    }

    /// Raises `best` to cover an action, given the value of the word after it.
    #[inline]
    pub(super) fn back(
        &self,
        node: Node,
        runs: &[Run],
        edge: &Edge,
        after: Option<u32>,
        best: Option<u32>,
    ) -> u32 {
        let mark = self.carry_back(node, runs, edge, after);
        best.map_or(mark, |best| mark.join(Mark::unpack(best), self.facts[node as usize].members)).pack()
    }

    /// Words with no choice are not kept. Those that differ only in how many of the front run have
    /// gone to the back share a row.
    #[inline]
    pub(super) fn row<'r>(&self, runs: &'r [Run]) -> Option<Cell<'r>> {
        let &[free, front, ref rest @ ..] = runs else { return None };
        if symbol(free) != FREE {
            return None;
        }
        let (middle, gone) = match rest {
            [middle @ .., back] if symbol(*back) == symbol(front) => (middle, count(*back)),
            _ => (rest, 0),
        };
        let row_length = count(front) + gone;
        let head = u32::from(free) << 16 | u32::from(run(symbol(front), row_length));
        Some(Cell { head, tail: middle, index: gone, row_length })
    }

    /// The work of valuing one word.
    #[inline]
    pub(super) fn work(&self, runs: &[Run]) -> u64 {
        runs.len() as u64 / 10 + 1
    }

    /// Whether the action surely leads to the next cell of the same row, which spares a lookup.
    #[inline]
    pub(super) fn stays_in_row(&self, node: Node, runs: &[Run], edge: &Edge) -> bool {
        edge.slot == Slot::Own && edge.target == node && count(runs[1]) > 1
    }
}
