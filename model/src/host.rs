//! The side of the model that faces whoever runs a protocol. An author needs none of it.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// A point at which a protocol's function may go on in several ways, numbered from 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fork {
    /// One of this many inputs.
    Input(u32),
    /// One of this many inputs, which goes into a payload.
    Payload(u32),
    /// A coin that falls 1 with this probability, which is neither 0 nor 1.
    Flip(f64),
    /// A uniform draw among this many.
    Draw(u32),
    /// The scheduler's choice among this many.
    Either(u32),
    /// One of this many values that an erased payload may have.
    Read(u32),
}

impl Fork {
    /// The number of ways.
    pub fn ways(self) -> u32 {
        match self {
            Self::Flip(_) => 2,
            Self::Input(ways) | Self::Payload(ways) | Self::Draw(ways) => ways,
            Self::Either(ways) | Self::Read(ways) => ways,
        }
    }

    /// The probability of one way under a random scheduler.
    pub fn probability(self, way: u32) -> f64 {
        match self {
            Self::Flip(heads) if way == 1 => heads,
            Self::Flip(heads) => 1.0 - heads,
            _ => 1.0 / f64::from(self.ways()),
        }
    }
}

/// Decides each fork.
pub type Chooser<'a> = dyn FnMut(Fork) -> u32 + 'a;

/// Why a protocol's function did not return.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Halt {
    /// It looked inside a payload that is erased.
    Erased,
    /// Its answer depends on an input that is not chosen yet.
    Unchosen,
    /// It panicked, or misused the model. The text follows the function's name in a sentence.
    Fault(String),
    /// It passed a limit. The text follows the function's name in a sentence.
    Limit(String),
}

impl Halt {
    /// Leaves the protocol's function for the [`call`] around it.
    #[cold]
    pub fn raise(self) -> ! {
        resume_unwind(Box::new(self))
    }
}

/// What erased payloads show of themselves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sight {
    /// They are all equal.
    Host,
    /// To compare or hash one is to look inside it.
    Protocol,
    /// No payload enters a hash, erased or not.
    Ordering,
    /// Each copy gets a tag of its own.
    Tagging,
    /// They are equal if they have the same tag.
    Tracing,
    /// They equal any payload, erased or not.
    Doubting,
}

thread_local! {
    static ERASING: Cell<bool> = const { Cell::new(false) };
    pub(crate) static SIGHT: Cell<Sight> = const { Cell::new(Sight::Host) };
    pub(crate) static TAGS: Cell<u32> = const { Cell::new(0) };
}

/// Whether the function now being called makes only erased payloads.
#[inline]
pub fn is_erasing() -> bool {
    ERASING.get()
}

/// Calls a protocol's function. If `erasing`, every payload that it makes is erased.
#[inline]
pub fn call<T>(erasing: bool, function: impl FnOnce() -> T) -> Result<T, Halt> {
    let before = (ERASING.replace(erasing), SIGHT.replace(Sight::Protocol));
    let result = catch_unwind(AssertUnwindSafe(function));
    ERASING.set(before.0);
    SIGHT.set(before.1);
    result.map_err(halt_of)
}

#[cold]
fn halt_of(panic: Box<dyn std::any::Any + Send>) -> Halt {
    panic.downcast().map(|halt| *halt).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Halt::Fault(format!("panicked: {}", text.unwrap_or("no message")))
    })
}

#[inline]
pub(crate) fn seeing<T>(sight: Sight, look: impl FnOnce() -> T) -> T {
    let before = SIGHT.replace(sight);
    let seen = look();
    SIGHT.set(before);
    seen
}

/// A copy of `value` in which each erased payload can be told from every other, for [`is_untouched`].
pub fn tagged<T: Clone>(value: &T) -> T {
    TAGS.set(0);
    seeing(Sight::Tagging, || value.clone())
}

/// Whether `after`, once a copy of the [`tagged`] `before`, equals it whatever its erased payloads hold.
pub fn is_untouched<T: Eq>(before: &T, after: &T) -> bool {
    seeing(Sight::Tracing, || before == after)
}

/// Whether two values are equal for some contents of their erased payloads, as far as can be told.
#[inline]
pub fn may_be_equal<T: Eq>(one: &T, other: &T) -> bool {
    seeing(Sight::Doubting, || one == other)
}
