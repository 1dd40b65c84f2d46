//! Numbers for a protocol's own values, so that the engine sees only small integers.

use crate::interner::{Interner, owned_bytes};
use conclave_model::Data;
use rustc_hash::FxBuildHasher;
use std::any::Any;
use std::hash::{BuildHasher, Hash, Hasher};

/// The values of one type that have been met.
pub(crate) struct Values<T> {
    interner: Interner<T>,
    /// What they own on the heap.
    pub(crate) owned: usize,
    /// The number of values and `owned`, at the last mark.
    marked: (usize, usize),
}

impl<T> Default for Values<T> {
    fn default() -> Self {
        Self { interner: Interner::default(), owned: 0, marked: (0, 0) }
    }
}

impl<T: Data> Values<T> {
    #[inline]
    pub(crate) fn number(&mut self, value: &T) -> u32 {
        let (number, is_new) = self.interner.insert_one(value);
        if is_new {
            self.owned += owned_bytes(value);
        }
        number
    }

    /// Every value, by number.
    #[inline]
    pub(crate) fn all(&self) -> &[T] {
        self.interner.items()
    }

    pub(crate) fn bytes(&self) -> usize {
        self.interner.bytes() + self.owned
    }

    pub(crate) fn mark(&mut self) {
        self.marked = (self.interner.len(), self.owned);
    }

    /// Forgets the values met since the mark, except `kept`, which get new numbers in the order given.
    pub(crate) fn forget<'a>(&mut self, kept: impl Iterator<Item = &'a mut u32>) {
        let kept: Vec<_> = kept.map(|number| (self.all()[*number as usize].clone(), number)).collect();
        self.interner.truncate(self.marked.0);
        self.owned = self.marked.1;
        for (value, number) in kept {
            *number = self.number(&value);
        }
        self.mark();
    }

    /// How many values `what` has taken, and the latest.
    pub(crate) fn growth(&self, what: &str) -> String {
        let latest = self.all().last().map_or(String::new(), |value| format!("{value:?}"));
        let cut = if latest.chars().count() > 60 { "…" } else { "" };
        format!("{what} keeps taking new values, such as {latest:.60}{cut}")
    }
}

/// A protocol's value with its type hidden, which can be compared with those of another system.
pub struct Opaque {
    value: Box<dyn Any + Send + Sync>,
    equals: fn(&dyn Any, &dyn Any) -> bool,
    hash: u64,
    /// The memory that it takes.
    pub(crate) bytes: usize,
}

impl Opaque {
    pub(crate) fn new<T: Data>(value: T) -> Self {
        let (hash, bytes) = (FxBuildHasher.hash_one(&value), size_of::<(Self, T)>() + owned_bytes(&value));
        Self { value: Box::new(value), equals: |a, b| a.downcast_ref::<T>() == b.downcast_ref(), hash, bytes }
    }
}

impl PartialEq for Opaque {
    fn eq(&self, other: &Self) -> bool {
        (self.equals)(&*self.value, &*other.value)
    }
}

impl Eq for Opaque {}

impl Hash for Opaque {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.hash);
    }
}
