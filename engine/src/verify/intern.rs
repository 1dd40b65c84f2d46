//! Tables that keep each distinct value whole, once, and number it.

use hashbrown::{HashTable, hash_table::Entry};
use rustc_hash::{FxBuildHasher, FxHasher};
use std::hash::{BuildHasher, Hash, Hasher};

/// What a hash table spends on one number, at its emptiest.
const SLOT_BYTES: usize = 12;

/// Values of any size.
pub(super) struct Values<T> {
    values: Vec<T>,
    ids: HashTable<u32>,
    bytes: usize,
}

impl<T: Hash + Eq> Values<T> {
    pub(super) fn new() -> Self {
        Self { values: Vec::new(), ids: HashTable::new(), bytes: 0 }
    }

    pub(super) fn all(&self) -> &[T] {
        &self.values
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    pub(super) fn intern(&mut self, value: T) -> u32 {
        let hash = |value: &T| FxBuildHasher.hash_one(value);
        let values = &mut self.values;
        match self.ids.entry(
            hash(&value),
            |&id| values[id as usize] == value,
            |&id| hash(&values[id as usize]),
        ) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(slot) => {
                self.bytes += SLOT_BYTES + weight(&value);
                values.push(value);
                *slot.insert(values.len() as u32 - 1).get()
            }
        }
    }
}

/// About the bytes that `value` occupies. Hashing walks what it owns on the heap, so this sees a
/// list that grows for ever.
pub(super) fn weight<T: Hash>(value: &T) -> usize {
    struct Scale(usize);
    impl Hasher for Scale {
        fn write(&mut self, bytes: &[u8]) {
            self.0 += bytes.len();
        }

        fn finish(&self) -> u64 {
            self.0 as u64
        }
    }
    let mut scale = Scale(size_of::<T>());
    value.hash(&mut scale);
    scale.0
}

/// Rows of numbers, all of one width.
pub(super) struct Rows<T> {
    width: usize,
    cells: Vec<T>,
    ids: HashTable<u32>,
}

impl<T: Copy + Eq + Into<u64>> Rows<T> {
    pub(super) fn new(width: usize) -> Self {
        Self { width, cells: Vec::new(), ids: HashTable::new() }
    }

    pub(super) fn len(&self) -> usize {
        self.ids.len()
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.cells[..]) + self.len() * SLOT_BYTES
    }

    pub(super) fn clear(&mut self) {
        self.cells.clear();
        self.ids.clear();
    }

    #[inline]
    pub(super) fn row(&self, id: u32) -> &[T] {
        &self.cells[id as usize * self.width..][..self.width]
    }

    /// Whether `id` is the number of `row`. Rows are too short for `memcmp` to pay.
    #[inline]
    pub(super) fn is(&self, id: u32, row: &[T]) -> bool {
        self.row(id).iter().zip(row).all(|(a, b)| a == b)
    }

    #[inline]
    pub(super) fn find(&self, row: &[T]) -> Option<u32> {
        self.ids.find(hash_row(row), |&id| self.is(id, row)).copied()
    }

    /// Numbers a row that [`find`](Self::find) did not find.
    #[inline]
    pub(super) fn push(&mut self, row: &[T]) -> u32 {
        let (id, width, cells) = (self.len() as u32, self.width, &mut self.cells);
        cells.extend_from_slice(row);
        self.ids.insert_unique(hash_row(row), id, |&id| hash_row(&cells[id as usize * width..][..width]));
        id
    }
}

#[inline]
fn hash_row<T: Copy + Into<u64>>(row: &[T]) -> u64 {
    let mut hasher = FxHasher::default();
    row.iter().for_each(|&cell| hasher.write_u64(cell.into()));
    hasher.finish()
}
