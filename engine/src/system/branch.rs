//! The ways that one action can go.

use conclave_model::host::Fork;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// A fork, and the way that it went.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pick {
    /// The fork.
    pub fork: Fork,
    /// Its way, from 0.
    pub way: u32,
}

impl Pick {
    /// Whether it belongs to a start, and not to a step.
    pub fn is_input(&self) -> bool {
        matches!(self.fork, Fork::Input(_) | Fork::Payload(_))
    }

    /// Whether it is the fall of a coin, which no scheduler decides or foresees.
    pub fn is_coin(&self) -> bool {
        matches!(self.fork, Fork::Flip(_) | Fork::Draw(_))
    }

    /// Stands for many coins that fall at once, and come to the outcome with this number.
    pub(crate) fn outcome(way: u32) -> Self {
        Self { fork: Fork::Draw(u32::MAX), way }
    }

    /// Words that tell it from every other.
    pub(crate) fn words(&self) -> [u64; 2] {
        let (kind, size) = match self.fork {
            Fork::Flip(heads) => (0, heads.to_bits()),
            Fork::Input(ways) => (1, ways.into()),
            Fork::Payload(ways) => (2, ways.into()),
            Fork::Draw(ways) => (3, ways.into()),
            Fork::Either(ways) => (4, ways.into()),
            Fork::Read(ways) => (5, ways.into()),
        };
        [kind << 32 | u64::from(self.way), size]
    }
}

/// One way that an action can go.
#[derive(Clone, Debug, PartialEq)]
pub struct Branch {
    /// Its probability under a random scheduler, given the class that acts.
    pub probability: f64,
    /// Whether the real state changes.
    pub changes: bool,
    /// What it adds to the counter that is measured.
    pub count: u64,
    /// The actor's inputs, if they are chosen only now, and then the coins and the scheduler's choices.
    /// Among an action's branches they form a tree. Where it has only coins, falls that come to the
    /// same are one branch, with the picks of the first.
    pub picks: Vec<Pick>,
}

/// Numbers for branches.
pub struct Branches {
    list: Arc<Vec<Branch>>,
    numbers: FxHashMap<Vec<u64>, u32>,
    /// Those of [`outcome`](Self::outcome), which come by the million.
    outcomes: FxHashMap<(u64, u64, u32), u32>,
    bytes: usize,
}

impl Branches {
    /// The number of the branch that is certain, changes the state and counts nothing.
    pub const PLAIN: u32 = 0;

    /// The number of `branch`.
    #[inline]
    pub fn number(&mut self, branch: Branch) -> u32 {
        if branch == self.list[0] {
            return Self::PLAIN;
        }
        let head = [branch.probability.to_bits(), branch.changes.into(), branch.count];
        let key = head.into_iter().chain(branch.picks.iter().flat_map(Pick::words)).collect();
        *self.numbers.entry(key).or_insert_with(|| {
            self.bytes += 200 + 40 * branch.picks.len();
            Arc::make_mut(&mut self.list).push(branch);
            self.list.len() as u32 - 1
        })
    }

    /// The number of a branch whose only pick is [`Pick::outcome`].
    #[inline]
    pub(crate) fn outcome(&mut self, probability: f64, count: u64, way: u32) -> u32 {
        *self.outcomes.entry((probability.to_bits(), count, way)).or_insert_with(|| {
            self.bytes += 200;
            let picks = vec![Pick::outcome(way)];
            Arc::make_mut(&mut self.list).push(Branch { probability, changes: true, count, picks });
            self.list.len() as u32 - 1
        })
    }

    /// Every branch, by number.
    #[inline]
    pub fn list(&self) -> &Arc<Vec<Branch>> {
        &self.list
    }

    /// The memory held.
    pub fn bytes(&self) -> usize {
        self.bytes
    }
}

impl Default for Branches {
    fn default() -> Self {
        let plain = Branch { probability: 1.0, changes: true, count: 0, picks: Vec::new() };
        Self {
            list: Arc::new(vec![plain]),
            numbers: FxHashMap::default(),
            outcomes: FxHashMap::default(),
            bytes: 0,
        }
    }
}
