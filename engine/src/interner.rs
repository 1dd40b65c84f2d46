//! Numbers for slices, with every slice kept whole in one allocation.

use hashbrown::{HashTable, hash_table::Entry};
use rustc_hash::FxBuildHasher;
use std::hash::{BuildHasher, Hash, Hasher};

/// Gives distinct slices the numbers 0, 1, 2, … in the order first seen.
#[derive(Clone)]
pub(crate) struct Interner<T> {
    items: Vec<T>,
    ends: Vec<u32>,
    /// Each number with its slice's hash, so that growing the table reads no slice.
    table: HashTable<(u32, u32)>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { items: Vec::new(), ends: Vec::new(), table: HashTable::new() }
    }
}

impl<T: Clone + Eq + Hash> Interner<T> {
    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    /// The memory held, apart from what the items own. One whose numbers run out fits in no memory.
    pub(crate) fn bytes(&self) -> usize {
        let full = if self.items.len() > 1 << 31 { usize::MAX >> 8 } else { 0 };
        size_of_val(&self.items[..])
            + 4 * self.len()
            + table_bytes(self.len(), self.table.capacity(), 8)
            + full
    }

    #[inline]
    pub(crate) fn get(&self, number: u32) -> &[T] {
        slice_of(&self.items, &self.ends, number)
    }

    /// All slices, end to end. Where each has one item, its number is its index here.
    #[inline]
    pub(crate) fn items(&self) -> &[T] {
        &self.items
    }

    #[inline]
    pub(crate) fn find(&self, slice: &[T]) -> Option<u32> {
        let hash = short_hash(slice);
        self.table.find(spread(hash), |old| old.1 == hash && self.get(old.0) == slice).map(|old| old.0)
    }

    /// The slice's number, and whether it is new.
    #[inline]
    pub(crate) fn insert(&mut self, slice: &[T]) -> (u32, bool) {
        let (Self { items, ends, table }, hash) = (self, short_hash(slice));
        let is_same = |old: &(u32, u32)| old.1 == hash && slice_of(items, ends, old.0) == slice;
        match table.entry(spread(hash), is_same, |old| spread(old.1)) {
            Entry::Occupied(known) => (known.get().0, false),
            Entry::Vacant(place) => {
                let number = ends.len() as u32;
                place.insert((number, hash));
                items.extend_from_slice(slice);
                ends.push(u32::try_from(items.len()).expect("limits on memory keep tables smaller"));
                (number, true)
            }
        }
    }

    /// [`insert`](Self::insert) for a slice of one item.
    #[inline]
    pub(crate) fn insert_one(&mut self, item: &T) -> (u32, bool) {
        self.insert(std::slice::from_ref(item))
    }

    /// Forgets all but the first `len` slices.
    pub(crate) fn truncate(&mut self, len: usize) {
        self.ends.truncate(len);
        self.items.truncate(self.ends.last().map_or(0, |&end| end as usize));
        // Removing entries one by one would leave tombstones, which slow every later search.
        let kept: Vec<_> = self.table.drain().filter(|entry| (entry.0 as usize) < len).collect();
        for entry in kept {
            self.table.insert_unique(spread(entry.1), entry, |old| spread(old.1));
        }
    }
}

/// The memory of a hash table. One that is about to grow will hold its old slots beside the new.
pub(crate) fn table_bytes(len: usize, capacity: usize, entry: usize) -> usize {
    capacity / 7 * 8 * (entry + 1) * if len + (1 << 14) > capacity { 3 } else { 1 }
}

/// About the bytes that `value` owns on the heap, which hashing walks.
pub(crate) fn owned_bytes<T: Hash>(value: &T) -> usize {
    struct Scale(usize);
    impl Hasher for Scale {
        fn write(&mut self, bytes: &[u8]) {
            self.0 += bytes.len();
        }

        fn finish(&self) -> u64 {
            self.0 as u64
        }
    }
    if !std::mem::needs_drop::<T>() {
        return 0;
    }
    let mut scale = Scale(16);
    value.hash(&mut scale);
    scale.0
}

#[inline]
fn short_hash<T: Hash>(slice: &[T]) -> u32 {
    let hash = FxBuildHasher.hash_one(slice);
    (hash ^ hash >> 32) as u32
}

#[inline]
fn spread(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32)
}

#[inline]
fn slice_of<'a, T>(items: &'a [T], ends: &[u32], number: u32) -> &'a [T] {
    let number = number as usize;
    &items[number.checked_sub(1).map_or(0, |before| ends[before] as usize)..ends[number] as usize]
}
