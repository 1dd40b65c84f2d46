//! Depth-first evaluation of the order ceiling's words, remembering their marks.

use super::allowance::Allowance;
use super::forecast::Forecast;
use super::order_ceiling::{Edge, Orders};
use super::rows::{Key, Rows};
use super::segment::{Action, Segment};
use super::word::{Run, Symbols, Word};
use crate::explore::Node;
use crate::limits::Spent;

/// Neighbouring nodes get separate tables, which keeps the busy ones in the cache.
const SHARDS: Node = 1024;
const UNSEEN: u32 = u32::MAX;

/// A place in the row of values that `head` and `tail` name.
pub(super) struct Cell<'r> {
    pub(super) head: u32,
    pub(super) tail: &'r [Run],
    pub(super) index: u32,
    pub(super) row_length: u32,
}

#[derive(Default)]
struct Frame {
    node: Node,
    word: Word,
    /// Where its value goes in its shard.
    slot: Option<usize>,
    /// The action after the one being valued, and that one's edge.
    from: Action,
    edge: Edge,
    best: Option<u32>,
}

pub(super) struct Memo {
    shards: Vec<Rows>,
    /// Frames are reused, for their words' allocations.
    frames: Vec<Frame>,
    exit: Node,
}

impl Memo {
    pub(super) fn new(segment: &Segment) -> Self {
        Self {
            shards: (0..segment.exit().min(SHARDS)).map(|_| Rows::default()).collect(),
            frames: Vec::new(),
            exit: segment.exit(),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.shards.iter().map(Rows::bytes).sum::<usize>() + self.frames.len() * (size_of::<Frame>() + 64)
    }

    /// The value, if it has been kept.
    #[inline]
    pub(super) fn get(&self, game: &Orders, node: Node, runs: &[Run]) -> Option<u32> {
        let (shard, cell) = (&self.shards[(node % SHARDS) as usize], game.row(runs)?);
        Some(shard.cells[shard.find(key(node, &cell))? + cell.index as usize])
            .filter(|&value| value != UNSEEN)
    }

    pub(super) fn solve(
        &mut self,
        game: &Orders,
        node: Node,
        runs: &[Run],
        allowance: &mut Allowance,
    ) -> Result<u32, Spent> {
        self.frames.resize_with(self.frames.len().max(2), Frame::default);
        self.frames[0].word.set(runs, Symbols::ALL);
        if let Some(value) = self.enter(game, 0, node, None) {
            return Ok(value);
        }
        let (mut depth, mut forecast) = (0, Forecast::new(node, self.exit, allowance));
        loop {
            let [frame, next, ..] = &mut self.frames[depth..] else { unreachable!("a spare frame is kept") };
            let after = match game.next_action(frame.node, &frame.word, frame.from) {
                Some(action) => {
                    frame.from = action + 1;
                    let target = game.take(frame.node, &frame.word, action, &mut frame.edge, &mut next.word);
                    let slot = frame
                        .slot
                        .filter(|_| game.stays_in_row(frame.node, &frame.word, &frame.edge))
                        .map(|slot| slot + 1);
                    match target.map(|target| self.enter(game, depth + 1, target, slot)) {
                        Some(None) => {
                            depth += 1;
                            allowance.spend(game.work(&self.frames[depth].word), || self.bytes())?;
                            continue;
                        }
                        known => known.flatten(),
                    }
                }
                None => {
                    let value = frame.best.expect("there is always an action");
                    if let Some(slot) = frame.slot {
                        self.shards[(frame.node % SHARDS) as usize].cells[slot] = value;
                    }
                    if depth == 0 {
                        return Ok(value);
                    }
                    forecast.reach(frame.node, allowance)?;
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
    fn enter(&mut self, game: &Orders, depth: usize, node: Node, mut slot: Option<usize>) -> Option<u32> {
        let (frame, shard) = (&mut self.frames[depth], &mut self.shards[(node % SHARDS) as usize]);
        if let (None, Some(cell)) = (slot, game.row(&frame.word)) {
            let key = key(node, &cell);
            let row = shard.find(key).unwrap_or_else(|| shard.add(key, cell.row_length as usize, UNSEEN));
            slot = Some(row + cell.index as usize);
        }
        if let Some(value) = slot.map(|slot| shard.cells[slot]).filter(|&value| value != UNSEEN) {
            return Some(value);
        }
        (frame.node, frame.slot, frame.from, frame.best) = (node, slot, 0, None);
        if depth + 1 == self.frames.len() {
            self.frames.push(Frame::default());
        }
        None
    }
}

#[inline]
fn key<'r>(node: Node, cell: &Cell<'r>) -> Key<'r> {
    Key {
        head: u64::from(cell.head) << 32 | u64::from(node / SHARDS) << 16 | cell.tail.len() as u64,
        tail: cell.tail,
    }
}
