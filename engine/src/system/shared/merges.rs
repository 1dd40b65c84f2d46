//! Merges values that nothing tells apart, so that a visit which only toggles one into another is idle.
//!
//! The guess is that the states of a process who spins by himself are all alike, and so are the results
//! of visits that are alike. Every visit and condition is then run on every member, and they must agree.
//! A graph stands only if no value was merged while it was built.

use super::table::{Leaf, Table};
use crate::system::{Branch, Branches, Reductions, Stop};
use conclave_model::Protocol;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// The longest spin that is looked for, and the most pairs of members in one visit.
const LONGEST: usize = 1 << 10;
const MOST_PAIRS: usize = 1 << 16;

/// Sets of numbers, each named by its least.
#[derive(Default)]
pub(super) struct Partition {
    heads: FxHashMap<u32, u32>,
    sets: FxHashMap<u32, Vec<u32>>,
}

impl Partition {
    pub(super) fn head(&self, value: u32) -> u32 {
        self.heads.get(&value).copied().unwrap_or(value)
    }

    pub(super) fn members(&self, value: u32) -> Vec<u32> {
        self.sets.get(&self.head(value)).cloned().unwrap_or_else(|| vec![value])
    }

    /// Whether the two were apart.
    fn unite(&mut self, one: u32, other: u32) -> bool {
        let (one, other) = (self.head(one), self.head(other));
        let (head, gone) = (one.min(other), one.max(other));
        if head != gone {
            let joining = self.sets.remove(&gone).unwrap_or_else(|| vec![gone]);
            self.heads.extend(joining.iter().map(|&member| (member, head)));
            self.sets.entry(head).or_insert_with(|| vec![head]).extend(joining);
        }
        head != gone
    }
}

#[derive(Default)]
pub(super) struct Merges {
    pub(super) locals: Partition,
    pub(super) shareds: Partition,
    /// Whether something was merged in this pass, whose graph is therefore void.
    pub(super) is_stale: bool,
    /// The places in the table's leaves of the results of merged visits.
    visits: FxHashMap<(u32, u32), Range<u32>>,
}

/// The end of all merging.
pub(super) fn give_up<P: Protocol>(table: &Table<P>) -> Stop {
    Stop::Without(Reductions { timing_only: false, ..table.reductions })
}

impl Merges {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.locals.sets.is_empty() && self.shareds.sets.is_empty()
    }

    pub(super) fn bytes(&self) -> usize {
        64 * (self.locals.heads.len() + self.shareds.heads.len() + self.visits.len())
    }

    /// Begins another pass.
    pub(super) fn refresh(&mut self) {
        self.is_stale = false;
        self.visits.clear();
    }

    /// [`Table::visit`] for merged values.
    #[inline]
    pub(super) fn visit<P: Protocol>(
        &mut self,
        table: &mut Table<P>,
        local: u32,
        shared: u32,
    ) -> Result<Range<u32>, Stop> {
        if self.is_empty() {
            let leaves = self.tabulate(table, local, shared)?;
            if self.is_empty() {
                return Ok(leaves);
            }
        }
        let key = (self.locals.head(local), self.shareds.head(shared));
        if let Some(leaves) = self.visits.get(&key) {
            return Ok(leaves.clone());
        }
        let leaves = self.visit_all(table, key).map_err(|stop| match stop {
            // A member may fail in a pair that no real run has.
            Stop::Failed(..) => give_up(table),
            stop => stop,
        })?;
        self.visits.insert(key, leaves.clone());
        Ok(leaves)
    }

    /// [`Table::wipe`] for merged values.
    pub(super) fn wipe<P: Protocol>(&mut self, table: &mut Table<P>, local: u32) -> Result<u32, Stop> {
        let wiped = table.wipe(local)?;
        if self.is_empty() {
            return Ok(wiped);
        }
        for member in self.locals.members(local) {
            self.is_stale |= self.locals.unite(wiped, table.wipe(member).map_err(|_| give_up(table))?);
        }
        Ok(self.locals.head(wiped))
    }

    /// Looks up a visit. If it is a new move, it also looks for a spin that begins with it.
    #[inline]
    fn tabulate<P: Protocol>(
        &mut self,
        table: &mut Table<P>,
        local: u32,
        shared: u32,
    ) -> Result<Range<u32>, Stop> {
        let (known, leaves) = (table.leaves.len(), table.visit(local, shared)?);
        if table.leaves.len() > known && table.reductions.timing_only {
            self.seek_spin(table, (local, shared), leaves.clone());
        }
        Ok(leaves)
    }

    /// Lets one process come again and again, as long as each visit is a plain move that is new to the table.
    fn seek_spin<P: Protocol>(&mut self, table: &mut Table<P>, first: (u32, u32), mut leaves: Range<u32>) {
        let mut path = smallvec::SmallVec::<[_; 4]>::from_slice(&[first]);
        // The run may be over by now, and values that grow fast past its end must not fill the memory.
        let owned = |table: &Table<P>| table.locals.owned + table.shareds.owned;
        let room = owned(table) + (1 << 20);
        while let [Leaf { local, shared, branch: Branches::PLAIN, wipes: false }] = *table.results(leaves) {
            let known = table.leaves.len();
            match table.visit(local, shared) {
                Ok(next) if table.leaves.len() > known && path.len() < LONGEST && owned(table) < room => {
                    leaves = next
                }
                _ => {
                    for pair in path.iter().skip_while(|&&pair| pair != (local, shared)) {
                        self.is_stale |=
                            self.locals.unite(local, pair.0) | self.shareds.unite(shared, pair.1);
                    }
                    return;
                }
            }
            path.push((local, shared));
        }
    }

    fn visit_all<P: Protocol>(&mut self, table: &mut Table<P>, key: (u32, u32)) -> Result<Range<u32>, Stop> {
        let (locals, shareds) = (self.locals.members(key.0), self.shareds.members(key.1));
        if locals.len() * shareds.len() > MOST_PAIRS {
            return Err(give_up(table));
        }
        let mut agreed: Option<Vec<Leaf>> = None;
        for (local, shared) in
            locals.iter().flat_map(|&local| shareds.iter().map(move |&shared| (local, shared)))
        {
            let leaves = self.tabulate(table, local, shared)?;
            let mut leaves = table.results(leaves).to_vec();
            leaves.extend(leaves.is_empty().then_some(Leaf {
                local,
                shared,
                branch: Branches::PLAIN,
                wipes: false,
            }));
            let first = agreed.get_or_insert_with(|| leaves.clone());
            let label = |leaf: &Leaf| {
                (Branch { changes: true, ..table.branches.list()[leaf.branch as usize].clone() }, leaf.wipes)
            };
            if !first.iter().map(label).eq(leaves.iter().map(label)) {
                return Err(give_up(table));
            }
            for (one, other) in first.iter().zip(&leaves) {
                self.is_stale |=
                    self.locals.unite(one.local, other.local) | self.shareds.unite(one.shared, other.shared);
            }
        }
        let merge = |leaf: Leaf| Leaf {
            local: self.locals.head(leaf.local),
            shared: self.shareds.head(leaf.shared),
            ..leaf
        };
        let leaves: Vec<Leaf> = agreed.into_iter().flatten().map(merge).collect();
        let here = (self.locals.head(key.0), self.shareds.head(key.1));
        let is_idle = |leaf: &Leaf| {
            (leaf.local, leaf.shared) == here
                && !leaf.wipes
                && table.branches.list()[leaf.branch as usize].count == 0
        };
        let first = table.leaves.len() as u32;
        if !leaves.iter().all(is_idle) {
            table.leaves.extend(leaves);
        }
        Ok(first..table.leaves.len() as u32)
    }
}
