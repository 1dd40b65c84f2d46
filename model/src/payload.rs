//! Data that timing does not depend on.

use crate::host::{Halt, SIGHT, Sight, TAGS, is_erasing};
use std::fmt::{self, Debug};
use std::hash::{Hash, Hasher};

/// Data that should not affect timing, such as a vote or the bits of a message.
///
/// Worst cases and means are worked out with payloads erased, which leaves far fewer states. That
/// is sound because a visit can learn from a payload only through [`Step::read`](crate::Step::read),
/// where the search then goes every way. If a visit looks inside by other means, nothing is erased.
pub struct Payload<T>(Content<T>);

enum Content<T> {
    Known(T),
    /// With a tag, or 0 for none.
    Erased(u32),
}

impl<T> Payload<T> {
    pub(crate) const ERASED: Self = Self(Content::Erased(0));

    /// The payload that holds `value`.
    #[inline]
    pub fn new(value: T) -> Self {
        if is_erasing() { Self::ERASED } else { Self(Content::Known(value)) }
    }

    /// The payload that holds `make()`, which is not called where payloads are erased.
    #[inline]
    pub fn from_fn(make: impl Fn() -> T) -> Self {
        if is_erasing() { Self::ERASED } else { Self(Content::Known(make())) }
    }

    /// The payload that holds a function of this one's value.
    #[inline]
    pub fn map<U>(&self, function: impl Fn(&T) -> U) -> Payload<U> {
        self.known().map_or(Payload::ERASED, |value| Payload::from_fn(|| function(value)))
    }

    /// Both payloads as one.
    #[inline]
    pub fn and<'a, U>(&'a self, other: &'a Payload<U>) -> Payload<(&'a T, &'a U)> {
        self.known().zip(other.known()).map_or(Payload::ERASED, Payload::new)
    }

    /// Changes the value in place.
    #[inline]
    pub fn update(&mut self, change: impl Fn(&mut T)) {
        self.update_with(&Payload::new(()), |value, ()| change(value));
    }

    /// Changes the value in place, given that of `other`.
    #[inline]
    pub fn update_with<U>(&mut self, other: &Payload<U>, change: impl Fn(&mut T, &U)) {
        match (&mut self.0, other.known()) {
            (Content::Known(value), Some(other)) => change(value, other),
            _ => *self = Self::ERASED,
        }
    }

    /// The value, for properties, outcomes and `show`.
    #[inline]
    pub fn value(&self) -> &T {
        self.known().unwrap_or_else(|| Halt::Erased.raise())
    }

    #[inline]
    pub(crate) fn known(&self) -> Option<&T> {
        match &self.0 {
            Content::Known(value) => Some(value),
            Content::Erased(_) => None,
        }
    }
}

impl<T: Default> Default for Payload<T> {
    #[inline]
    fn default() -> Self {
        Self::from_fn(T::default)
    }
}

impl<T: Clone> Clone for Payload<T> {
    #[inline]
    fn clone(&self) -> Self {
        Self(match self.0 {
            Content::Known(ref value) => Content::Known(value.clone()),
            Content::Erased(_) if SIGHT.get() == Sight::Tagging => {
                TAGS.set(TAGS.get() + 1);
                Content::Erased(TAGS.get())
            }
            Content::Erased(tag) => Content::Erased(tag),
        })
    }
}

impl<T: PartialEq> PartialEq for Payload<T> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Content::Known(ours), Content::Known(theirs)) => ours == theirs,
            _ if SIGHT.get() == Sight::Protocol => Halt::Erased.raise(),
            (&Content::Erased(ours), &Content::Erased(theirs)) => {
                SIGHT.get() != Sight::Tracing || (ours == theirs && ours != 0)
            }
            _ => SIGHT.get() == Sight::Doubting,
        }
    }
}

impl<T: Eq> Eq for Payload<T> {}

impl<T: Hash> Hash for Payload<T> {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        match (&self.0, SIGHT.get()) {
            (_, Sight::Ordering) => {}
            (Content::Known(value), _) => value.hash(hasher),
            (Content::Erased(_), Sight::Protocol) => Halt::Erased.raise(),
            (Content::Erased(_), _) => {}
        }
    }
}

impl<T: Debug> Debug for Payload<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.known() {
            Some(value) => value.fmt(formatter),
            None => formatter.write_str("_"),
        }
    }
}
