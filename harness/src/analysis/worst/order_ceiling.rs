//! The order ceiling: with few free slots, few processes can overtake one another.
//!
//! It erases the classes that cannot move again in the segment, and keeps only the order of the
//! others and of the free slots. A free slot at the front may be held for any later moment. The
//! value of such a word says where on the wheel the segment ends at the latest. `docs/worst-case.md`
//! has the proof.

use super::budget::{Budget, Spent};
use super::memo::{Game, Memo};
use super::segment::{NEVER, Segment};
use super::word::{FREE, Run, Way, Word};
use crate::graph::{Form, Node};

/// How well the places of free slots are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Grain {
    /// Exactly, among the classes not erased.
    Fine,
    /// Each is moved ahead of the processes of one class before it, which leaves far fewer words.
    Coarse,
}

/// The segment ends `early` steps or more before kept process number `index` is due, `laps` laps on.
#[derive(Clone, Copy, Debug)]
struct Mark {
    laps: u32,
    index: u16,
    early: u16,
}

/// One visit, and then the `came` forced ones.
#[derive(Clone, Copy)]
struct Edge {
    class: u8,
    way: Way,
    came: u16,
    /// The kept processes afterwards.
    kept: u16,
}

struct Orders<'a> {
    segment: &'a Segment,
    grain: Grain,
}

/// Ceilings on the rest of a segment from any wheel, worked out as they are asked for.
pub(super) struct OrderCeiling<'a> {
    orders: Orders<'a>,
    memo: Memo<Orders<'a>>,
}

impl<'a> OrderCeiling<'a> {
    pub(super) fn new(segment: &'a Segment, grain: Grain) -> Self {
        Self { orders: Orders { segment, grain }, memo: Memo::new(segment.exit()) }
    }

    pub(super) fn bytes(&self) -> usize {
        self.memo.bytes()
    }

    /// The most steps from a settled `wheel` at `node` to the exit, if that is known already.
    #[inline]
    pub(super) fn get(&self, node: Node, wheel: &[Run]) -> Option<u64> {
        let (word, came) = self.orders.abstracted(node, wheel);
        Some(self.orders.steps(node, wheel, self.memo.get(node, &word)?.before(came, members(&word))))
    }

    /// The same, whatever it takes. After an error, only [`get`](Self::get) may be used.
    pub(super) fn solve(&mut self, node: Node, wheel: &[Run], budget: &mut Budget) -> Result<u64, Spent> {
        let (word, came) = self.orders.abstracted(node, wheel);
        let mark = self.memo.solve(&self.orders, node, &word, budget).map_err(|_| Spent)?;
        Ok(self.orders.steps(node, wheel, mark.before(came, members(&word))))
    }
}

impl Orders<'_> {
    #[inline]
    fn kept(&self, node: Node) -> impl Fn(u32) -> bool {
        let turns = if node == self.segment.exit() { &[] } else { self.segment.turns(node) };
        |class| turns.get(class as usize).is_some_and(|&turn| turn != NEVER)
    }

    #[inline]
    fn abstracted(&self, node: Node, wheel: &[Run]) -> (Word, u32) {
        self.tidy(node, Word::erasing(wheel, self.kept(node)))
    }

    /// Settles and coarsens a word. Also returns how many came in settling it.
    #[inline]
    fn tidy(&self, node: Node, mut word: Word) -> (Word, u32) {
        let form = self.segment.form(node);
        let came = word.settle(form);
        (if self.grain == Grain::Coarse { coarsen(&word, form) } else { word }, came)
    }

    /// The steps to `mark` on a real wheel.
    #[inline]
    fn steps(&self, node: Node, wheel: &[Run], mark: Mark) -> u64 {
        let kept = self.kept(node);
        let (mut slots, mut to_skip, mut due) = (0, u32::from(mark.index), None);
        for run in wheel {
            if due.is_none() && run.symbol() != FREE && kept(run.symbol()) {
                match to_skip.checked_sub(run.count()) {
                    Some(rest) => to_skip = rest,
                    None => due = Some(slots + to_skip + 1),
                }
            }
            slots += run.count();
        }
        let due = due.expect("a mark names a kept process");
        (u64::from(mark.laps) * u64::from(slots) + u64::from(due)).saturating_sub(mark.early.into())
    }
}

impl Game for Orders<'_> {
    type Value = Mark;
    type Edge = Edge;

    fn options(&self, node: Node, runs: &[Run], mut option: impl FnMut(Edge, Option<(Node, &[Run])>)) {
        let holds_free_slot = runs[0].symbol() == FREE;
        let first = runs[usize::from(holds_free_slot)].symbol();
        let kept = self.kept(node);
        // Calling the first one early gains nothing over holding the free slot while he comes.
        let early = self
            .segment
            .form(node)
            .classes()
            .filter(|&class| holds_free_slot && class != first && kept(class));
        for (class, way) in [(first, Way::Due)].into_iter().chain(early.map(|class| (class, Way::Early))) {
            let (step, target) = self.segment.after(node, class);
            let edge = Edge { class: class as u8, way, came: 0, kept: 0 };
            if target == self.segment.exit() {
                option(edge, None);
                continue;
            }
            let (word, came) = self.tidy(target, Word::visit(runs, class, way, step, self.kept(target)));
            option(Edge { came: came as u16, kept: members(&word) as u16, ..edge }, Some((target, &word)));
        }
    }

    fn back(&self, node: Node, runs: &[Run], edge: Edge, after: Option<Mark>) -> Mark {
        // The visit is no later than the first process is due, and before that if it is early.
        let sooner = u16::from(edge.way == Way::Early);
        let Some(mark) = after else { return Mark { laps: 0, index: 0, early: sooner } };
        let mark = mark.before(edge.came.into(), edge.kept.into());
        let (step, target) = self.segment.after(node, edge.class.into());
        let kept = self.kept(target);
        let (mut index, mut to_skip, mut found) = (0, u32::from(mark.index), false);
        for run in runs.iter().filter(|run| run.symbol() != FREE) {
            let visitor = u32::from(!found && run.symbol() == u32::from(edge.class));
            found |= visitor == 1;
            if kept(step.map_or(run.symbol(), |step| step.after(run.symbol()))) {
                match to_skip.checked_sub(run.count() - visitor) {
                    Some(rest) => to_skip = rest,
                    None => return Mark { index: (index + visitor + to_skip) as u16, ..mark },
                }
            }
            index += run.count();
        }
        Mark { laps: mark.laps + 1, index: 0, early: mark.early.saturating_add(sooner) }
    }

    /// Each process between two marks takes a step, so the earlier mark is that far before the later.
    fn join(&self, runs: &[Run], a: Mark, b: Mark) -> Mark {
        let place = |mark: Mark| u64::from(mark.laps) * u64::from(members(runs)) + u64::from(mark.index);
        let (earlier, later) = if place(a) <= place(b) { (a, b) } else { (b, a) };
        let early = u64::from(earlier.early) + place(later) - place(earlier);
        Mark { early: early.min(later.early.into()) as u16, ..later }
    }
}

impl Mark {
    /// The same mark, before the first `came` of `kept` processes went to the back.
    #[inline]
    fn before(self, came: u32, kept: u32) -> Self {
        let index = u32::from(self.index) + came;
        let lap = u32::from(index >= kept);
        Self { laps: self.laps + lap, index: (index - lap * kept) as u16, ..self }
    }
}

#[inline]
fn members(runs: &[Run]) -> u32 {
    runs.iter().filter(|run| run.symbol() != FREE).map(|run| run.count()).sum()
}

/// Moves free slots forward over processes of one class. None passes the first who can move, so
/// that every idle visit still brings the move nearer.
fn coarsen(runs: &[Run], form: &Form) -> Word {
    let mut word = Word::default();
    let (mut class, mut waiting, mut mover_seen) = (FREE, 0, false);
    for run in runs {
        if run.symbol() == FREE {
            word.push(FREE, run.count());
            continue;
        }
        if run.symbol() != class {
            word.push(class, waiting);
            (class, waiting) = (run.symbol(), 0);
        }
        waiting += run.count();
        if !mover_seen && form.can_move(class) {
            word.push(class, 1);
            (mover_seen, waiting) = (true, waiting - 1);
        }
    }
    word.push(class, waiting);
    word
}
