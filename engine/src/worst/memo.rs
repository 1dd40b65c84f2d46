//! Depth-first evaluation of words at nodes, remembering their values.

use super::budget::{Budget, Spent};
use super::forecast::Forecast;
use super::rows::{Key, Rows};
use super::segment::Segment;
use super::word::{Run, Symbols, Word};
use crate::graph::Node;

/// Neighbouring nodes get separate tables, which keeps the busy ones in the cache.
const SHARDS: Node = 1024;
const UNSEEN: u32 = u32::MAX;
const ON_STACK: u32 = u32::MAX - 1;

/// A one-player game whose value is the best over the options. Values are below 2³² − 2.
pub(super) trait Game {
    /// What it takes to carry a value back over one option.
    type Edge: Default;

    /// The lowest class, from `from` on, that may come next.
    fn next_class(&self, node: Node, runs: &[Run], from: u32) -> Option<u32>;

    /// Sets `edge` and `next` for a visit by `class`. Returns the node after it, unless it ends the game.
    fn take(
        &self,
        node: Node,
        runs: &[Run],
        class: u32,
        edge: &mut Self::Edge,
        next: &mut Word,
    ) -> Option<Node>;

    /// Raises `best` to cover the option, given the value of the position after it.
    fn back(&self, node: Node, runs: &[Run], edge: &Self::Edge, after: Option<u32>, best: Option<u32>)
    -> u32;

    /// Where to keep a value, if it is worth keeping. Words that differ in one number can share a row.
    fn row<'r>(&self, runs: &'r [Run]) -> Option<Cell<'r>>;

    /// The work of valuing one word, so that a unit takes about as long in every game.
    fn work(&self, runs: &[Run]) -> u64;

    /// Whether the option surely leads to the next cell of the same row, which spares a lookup.
    fn stays_in_row(&self, _node: Node, _runs: &[Run], _edge: &Self::Edge) -> bool {
        false
    }
}

/// A place in the row of values that `head` and `tail` name.
pub(super) struct Cell<'r> {
    pub(super) head: u32,
    pub(super) tail: &'r [Run],
    pub(super) index: u32,
    pub(super) row_length: u32,
}

/// Why there is no value. Only [`Memo::get`] may be used afterwards.
pub(super) enum Stop {
    Spent,
    /// The game can go on for ever: after the first `stem` of these classes, the rest repeat.
    Cycle {
        line: Vec<u32>,
        stem: usize,
    },
}

impl From<Spent> for Stop {
    fn from(_: Spent) -> Self {
        Self::Spent
    }
}

#[derive(Default)]
struct Frame<E> {
    node: Node,
    word: Word,
    /// Where its value goes in its shard.
    slot: Option<usize>,
    /// The class after that of the option being valued, and that option's edge.
    from: u32,
    edge: E,
    best: Option<u32>,
}

pub(super) struct Memo<G: Game> {
    shards: Vec<Rows>,
    /// Frames are reused, for their words' allocations.
    frames: Vec<Frame<G::Edge>>,
    /// The exit, if every move leads to a higher node.
    ordered: Option<Node>,
}

impl<G: Game> Memo<G> {
    pub(super) fn new(segment: &Segment) -> Self {
        Self {
            shards: (0..segment.exit().min(SHARDS)).map(|_| Rows::default()).collect(),
            frames: Vec::new(),
            ordered: (!segment.cyclic).then_some(segment.exit()),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.shards.iter().map(Rows::bytes).sum::<usize>()
            + self.frames.len() * (size_of::<Frame<G::Edge>>() + 64)
    }

    /// The value, if it has been kept.
    #[inline]
    pub(super) fn get(&self, game: &G, node: Node, runs: &[Run]) -> Option<u32> {
        let (shard, cell) = (&self.shards[(node % SHARDS) as usize], game.row(runs)?);
        Some(shard.cells[shard.find(key(node, &cell))? + cell.index as usize])
            .filter(|&value| value < ON_STACK)
    }

    pub(super) fn solve(
        &mut self,
        game: &G,
        node: Node,
        runs: &[Run],
        budget: &mut Budget,
    ) -> Result<u32, Stop> {
        self.frames.resize_with(self.frames.len().max(2), Frame::default);
        self.frames[0].word.set(runs, Symbols::ALL);
        if let Some(value) = self.enter(game, 0, node, None)? {
            return Ok(value);
        }
        let (mut depth, mut forecast) = (0, Forecast::new(node, self.ordered.unwrap_or(node), budget));
        loop {
            let [frame, next, ..] = &mut self.frames[depth..] else { unreachable!("a spare frame is kept") };
            let after = match game.next_class(frame.node, &frame.word, frame.from) {
                Some(class) => {
                    frame.from = class + 1;
                    let target = game.take(frame.node, &frame.word, class, &mut frame.edge, &mut next.word);
                    let slot = frame
                        .slot
                        .filter(|_| game.stays_in_row(frame.node, &frame.word, &frame.edge))
                        .map(|slot| slot + 1);
                    match target.map(|target| self.enter(game, depth + 1, target, slot)).transpose()? {
                        Some(None) => {
                            depth += 1;
                            budget.spend(game.work(&self.frames[depth].word), || self.bytes())?;
                            continue;
                        }
                        known => known.flatten(),
                    }
                }
                None => {
                    let value = frame.best.filter(|&value| value < ON_STACK).ok_or(Spent)?;
                    if let Some(slot) = frame.slot {
                        self.shards[(frame.node % SHARDS) as usize].cells[slot] = value;
                    }
                    if depth == 0 {
                        return Ok(value);
                    }
                    if self.ordered.is_some() {
                        forecast.reach(frame.node, budget)?;
                    }
                    depth -= 1;
                    Some(value)
                }
            };
            let frame = &mut self.frames[depth];
            frame.best = Some(game.back(frame.node, &frame.word, &frame.edge, after, frame.best));
        }
    }

    /// The value of the word in frame `depth` if it is known. If not, makes the frame ready.
    #[inline(always)]
    fn enter(
        &mut self,
        game: &G,
        depth: usize,
        node: Node,
        mut slot: Option<usize>,
    ) -> Result<Option<u32>, Stop> {
        let (frame, shard) = (&mut self.frames[depth], &mut self.shards[(node % SHARDS) as usize]);
        if let (None, Some(cell)) = (slot, game.row(&frame.word)) {
            let key = key(node, &cell);
            let row = shard.find(key).unwrap_or_else(|| shard.add(key, cell.row_length as usize, UNSEEN));
            slot = Some(row + cell.index as usize);
        }
        match slot.map(|slot| &mut shard.cells[slot]) {
            Some(value @ &mut UNSEEN) => *value = ON_STACK,
            Some(&mut ON_STACK) => return Err(self.cycle(depth, node, slot)),
            Some(value) => return Ok(Some(*value)),
            None => {}
        }
        (frame.node, frame.slot, frame.from, frame.best) = (node, slot, 0, None);
        if depth + 1 == self.frames.len() {
            self.frames.push(Frame::default());
        }
        Ok(None)
    }

    #[cold]
    fn cycle(&self, depth: usize, node: Node, slot: Option<usize>) -> Stop {
        let stack = &self.frames[..depth];
        let stem = stack.iter().take_while(|frame| (frame.node, frame.slot) != (node, slot)).count();
        Stop::Cycle { line: stack.iter().map(|frame| frame.from - 1).collect(), stem }
    }
}

#[inline]
fn key<'r>(node: Node, cell: &Cell<'r>) -> Key<'r> {
    Key {
        head: u64::from(cell.head) << 32 | u64::from(node / SHARDS) << 16 | cell.tail.len() as u64,
        tail: cell.tail,
    }
}
