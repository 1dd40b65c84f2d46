//! Numbers for slices, with every slice kept whole in one allocation.

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use std::hash::{BuildHasher, Hash};

/// Gives distinct slices the numbers 0, 1, 2, … in the order first seen.
#[derive(Clone, Default)]
pub(crate) struct Interner<T> {
    items: Vec<T>,
    ends: Vec<usize>,
    table: HashTable<u32>,
}

impl<T: Copy + Eq + Hash> Interner<T> {
    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    /// Roughly the memory held.
    pub(crate) fn bytes(&self) -> usize {
        self.items.len() * size_of::<T>() + self.ends.len() * size_of::<usize>() + self.table.capacity() * 6
    }

    pub(crate) fn get(&self, number: u32) -> &[T] {
        slice_of(&self.items, &self.ends, number)
    }

    pub(crate) fn find(&self, slice: &[T]) -> Option<u32> {
        self.table.find(FxBuildHasher.hash_one(slice), |&number| self.get(number) == slice).copied()
    }

    /// The slice's number, and whether it is new.
    pub(crate) fn insert(&mut self, slice: &[T]) -> (u32, bool) {
        let Self { items, ends, table } = self;
        let hash = FxBuildHasher.hash_one(slice);
        if let Some(&number) = table.find(hash, |&number| slice_of(items, ends, number) == slice) {
            return (number, false);
        }
        let number = u32::try_from(ends.len()).expect("memory limits keep tables below 2³² entries");
        items.extend_from_slice(slice);
        ends.push(items.len());
        table.insert_unique(hash, number, |&old| FxBuildHasher.hash_one(slice_of(items, ends, old)));
        (number, true)
    }
}

fn slice_of<'a, T>(items: &'a [T], ends: &[usize], number: u32) -> &'a [T] {
    let number = number as usize;
    &items[number.checked_sub(1).map_or(0, |before| ends[before])..ends[number]]
}
