//! Rows of values under word-sized keys, each stored right after its key to spare a cache miss.

use super::word::Run;
use hashbrown::HashTable;

#[derive(Default)]
pub(super) struct Rows {
    /// For each row: its key's length, its key and its values.
    pub(super) cells: Vec<u32>,
    /// Where each row's record begins.
    table: HashTable<usize>,
}

impl Rows {
    pub(super) fn bytes(&self) -> usize {
        size_of_val(self.cells.as_slice()) + self.table.capacity() * 11
    }

    /// Where the values under `key` begin.
    #[inline]
    pub(super) fn find(&self, key: &[Run]) -> Option<usize> {
        let is_key = |&record: &usize| {
            let stored = stored_key(&self.cells, record);
            stored.len() == key.len()
                && stored.iter().zip(key).all(|(&stored, &run)| stored == u32::from(run))
        };
        self.table.find(hash(key.iter().map(|&run| run.into())), is_key).map(|record| record + 1 + key.len())
    }

    /// Adds `length` times `value` under a new `key`, and returns where they begin.
    pub(super) fn add(&mut self, key: &[Run], length: usize, value: u32) -> usize {
        let (Self { cells, table }, runs) = (self, key.iter().map(|&run| u32::from(run)));
        let rehash = |&record: &usize| hash(stored_key(cells, record).iter().copied());
        table.insert_unique(hash(runs.clone()), cells.len(), rehash);
        cells.push(key.len() as u32);
        cells.extend(runs);
        cells.resize(cells.len() + length, value);
        cells.len() - length
    }
}

#[inline]
fn stored_key(cells: &[u32], record: usize) -> &[u32] {
    &cells[record + 1..][..cells[record] as usize]
}

/// Run by run: a key has just been written that way, and wider reads of it would stall.
#[inline]
fn hash(runs: impl Iterator<Item = u32>) -> u64 {
    let mut hasher = rustc_hash::FxHasher::default();
    runs.for_each(|run| std::hash::Hasher::write_u32(&mut hasher, run));
    std::hash::Hasher::finish(&hasher)
}
