//! Rows of values under keys made of runs, each stored right after its key to spare a cache miss.

use super::word::Run;
use hashbrown::HashTable;

#[derive(Clone, Copy)]
pub(super) struct Key<'r> {
    /// Its lowest 16 bits are the length of `tail`.
    pub(super) head: u64,
    pub(super) tail: &'r [Run],
}

impl Key<'_> {
    #[inline]
    fn hash(self) -> u64 {
        hash(self.head, self.tail.iter().map(|&run| run.into()))
    }
}

#[derive(Default)]
pub(super) struct Rows {
    /// For each row: its key, and then its values.
    pub(super) cells: Vec<u32>,
    /// Where each row's key begins.
    table: HashTable<usize>,
}

impl Rows {
    /// Roughly the memory held. Spare capacity stands for what growing has left behind.
    pub(super) fn bytes(&self) -> usize {
        self.cells.capacity() * size_of::<u32>() + self.table.capacity() * 16
    }

    /// Where the values under `key` begin.
    #[inline(always)]
    pub(super) fn find(&self, key: Key) -> Option<usize> {
        let is_key = |&record: &usize| {
            let (head, tail) = stored_key(&self.cells, record);
            head == key.head && tail.iter().zip(key.tail).all(|(&stored, &run)| stored == u32::from(run))
        };
        self.table.find(key.hash(), is_key).map(|record| record + 2 + key.tail.len())
    }

    /// Adds `length` times `value` under a new `key`, and returns where they begin.
    pub(super) fn add(&mut self, key: Key, length: usize, value: u32) -> usize {
        let Self { cells, table } = self;
        table.insert_unique(key.hash(), cells.len(), |&record| {
            let (head, tail) = stored_key(cells, record);
            hash(head, tail.iter().copied())
        });
        cells.extend([key.head as u32, (key.head >> 32) as u32]);
        cells.extend(key.tail.iter().map(|&run| u32::from(run)));
        cells.resize(cells.len() + length, value);
        cells.len() - length
    }
}

#[inline]
fn stored_key(cells: &[u32], record: usize) -> (u64, &[u32]) {
    let head = u64::from(cells[record]) | u64::from(cells[record + 1]) << 32;
    (head, &cells[record + 2..][..usize::from(head as u16)])
}

/// Run by run: a key has just been written that way, and wider reads of it would stall.
#[inline]
fn hash(head: u64, tail: impl Iterator<Item = u32>) -> u64 {
    use std::hash::Hasher;
    let mut hasher = rustc_hash::FxHasher::default();
    hasher.write_u64(head);
    tail.for_each(|run| hasher.write_u32(run));
    hasher.finish()
}
