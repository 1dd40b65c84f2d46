//! A protocol at every size, as one analysis sees it.

use crate::Result;

/// Gives a protocol's member at each n, as the trait object `I` that an analysis needs.
///
/// A [`Family`](crate::Family) does so for every analysis, which then need not know of the others.
pub trait Sizes<I: ?Sized>: Sync {
    /// The protocol's name.
    fn name(&self) -> &'static str;

    /// The member with `n` processes.
    fn member(&self, n: usize) -> Result<Box<I>>;
}
