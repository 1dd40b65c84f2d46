//! Depth-first evaluation of words at nodes, remembering every value.

use super::budget::{Budget, Spent};
use super::word::{Run, Word};
use crate::graph::Node;
use crate::interner::Interner;
use smallvec::SmallVec;

/// Neighbouring nodes get separate tables, which keeps the busy ones in the cache.
const SHARDS: Node = 1024;

/// A one-player game whose value is the best over the options.
pub(super) trait Game {
    type Value: Copy;
    /// What it takes to carry a value back over one option.
    type Edge: Copy;

    /// Lists the options, each with the position that it leads to, unless it ends the game.
    fn options(&self, node: Node, runs: &[Run], option: impl FnMut(Self::Edge, Option<(Node, &[Run])>));

    /// The value of an option, given that of the position after it.
    fn back(&self, node: Node, runs: &[Run], edge: Self::Edge, after: Option<Self::Value>) -> Self::Value;

    /// A value at least as high as both.
    fn join(&self, runs: &[Run], a: Self::Value, b: Self::Value) -> Self::Value;
}

/// Why there is no value. The table is then of no further use.
pub(super) enum Stop<E> {
    Spent,
    /// The game can go on for ever: after the first `stem` of these options, the rest repeat.
    Cycle {
        line: Vec<E>,
        stem: usize,
    },
}

impl<E> From<Spent> for Stop<E> {
    fn from(_: Spent) -> Self {
        Self::Spent
    }
}

#[derive(Clone, Copy)]
enum Known<V> {
    Unseen,
    OnStack,
    Value(V),
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Place {
    node: Node,
    number: u32,
}

struct Shard<V> {
    /// Each key is what the shard leaves open of the node, and then the word.
    keys: Interner<Run>,
    values: Vec<Known<V>>,
}

struct Frame {
    place: Place,
    /// Where its options begin among all the stacked ones, and the first that is not yet valued.
    first: usize,
    next: usize,
}

pub(super) struct Memo<G: Game> {
    shards: Vec<Shard<G::Value>>,
}

impl<G: Game> Memo<G> {
    pub(super) fn new(nodes: Node) -> Self {
        Self {
            shards: (0..nodes.min(SHARDS))
                .map(|_| Shard { keys: Interner::default(), values: Vec::new() })
                .collect(),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.shards
            .iter()
            .map(|shard| shard.keys.bytes() + shard.values.len() * size_of::<Known<G::Value>>())
            .sum()
    }

    /// The value, if it has been worked out.
    #[inline]
    pub(super) fn get(&self, node: Node, runs: &[Run]) -> Option<G::Value> {
        let shard = &self.shards[(node % SHARDS) as usize];
        match shard.values[shard.keys.find(&key(node, runs))? as usize] {
            Known::Value(value) => Some(value),
            _ => None,
        }
    }

    pub(super) fn solve(
        &mut self,
        game: &G,
        node: Node,
        runs: &[Run],
        budget: &mut Budget,
    ) -> Result<G::Value, Stop<G::Edge>> {
        let root = self.place(node, runs);
        let (mut frames, mut options) = (Vec::<Frame>::new(), Vec::<(G::Edge, Option<Place>)>::new());
        let mut wanted = Some(root);
        loop {
            match wanted.take().map(|place| (place, *self.known(place))) {
                Some((place, Known::Unseen)) => {
                    let stack = frames.len() * size_of::<Frame>() + size_of_val(options.as_slice());
                    budget.spend(1, || self.bytes() + stack)?;
                    *self.known(place) = Known::OnStack;
                    frames.push(Frame { place, first: options.len(), next: options.len() });
                    let word = Word::erasing(self.runs(place), |_| true);
                    game.options(place.node, &word, |edge, to| {
                        options.push((edge, to.map(|(node, runs)| self.place(node, runs))))
                    });
                }
                Some((place, Known::OnStack)) => {
                    let line = frames.iter().map(|frame| options[frame.next - 1].0).collect();
                    let stem = frames.iter().take_while(|frame| frame.place != place).count();
                    return Err(Stop::Cycle { line, stem });
                }
                _ => {}
            }
            let Some(frame) = frames.last_mut() else { return Ok(self.value(root)) };
            if let Some(&(_, to)) = options.get(frame.next) {
                (wanted, frame.next) = (to, frame.next + 1);
                continue;
            }
            let (place, runs) = (frame.place, self.runs(frame.place));
            let values = options
                .drain(frame.first..)
                .map(|(edge, to)| game.back(place.node, runs, edge, to.map(|to| self.value(to))));
            let value = values.reduce(|a, b| game.join(runs, a, b)).expect("there is always an option");
            *self.known(place) = Known::Value(value);
            frames.pop();
        }
    }

    fn place(&mut self, node: Node, runs: &[Run]) -> Place {
        let shard = &mut self.shards[(node % SHARDS) as usize];
        let (number, new) = shard.keys.insert(&key(node, runs));
        if new {
            shard.values.push(Known::Unseen);
        }
        Place { node, number }
    }

    fn runs(&self, place: Place) -> &[Run] {
        &self.shards[(place.node % SHARDS) as usize].keys.get(place.number)[1..]
    }

    fn known(&mut self, place: Place) -> &mut Known<G::Value> {
        &mut self.shards[(place.node % SHARDS) as usize].values[place.number as usize]
    }

    fn value(&self, place: Place) -> G::Value {
        match self.shards[(place.node % SHARDS) as usize].values[place.number as usize] {
            Known::Value(value) => value,
            _ => unreachable!("options are valued before their position"),
        }
    }
}

#[inline]
fn key(node: Node, runs: &[Run]) -> SmallVec<[Run; 32]> {
    let mut key = SmallVec::new();
    key.push(Run((node / SHARDS) as u16));
    key.extend_from_slice(runs);
    key
}
