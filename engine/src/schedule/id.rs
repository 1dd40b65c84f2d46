//! Process numbers, stored compactly and searched in bulk.

use wide::{u8x16, u16x16, u32x16};

/// The entries that follow a block's last visitor, so that a search may read past it.
pub(crate) const PADDING: usize = 128;

/// A process's number as blocks of visitors store it.
pub(crate) trait Id: Copy + Eq + Default + Send + 'static {
    /// The numbers drawn from one 32-bit fraction.
    const DIGITS: usize;

    fn new(index: usize) -> Self;

    fn index(self) -> usize;

    /// The length of a table with an entry for each of `n` processes. A constant saves bounds checks.
    fn table(n: usize) -> usize;

    /// A bit for each of `visitors` that is this process.
    fn matches(self, visitors: &[Self; 16]) -> u16;
}

impl Id for u8 {
    const DIGITS: usize = 2;

    #[inline]
    fn new(index: usize) -> Self {
        index as Self
    }

    #[inline]
    fn index(self) -> usize {
        self.into()
    }

    #[inline]
    fn table(_: usize) -> usize {
        256
    }

    #[inline(always)]
    fn matches(self, visitors: &[Self; 16]) -> u16 {
        u8x16::from_array(*visitors).simd_eq(u8x16::splat(self)).to_bitmask() as u16
    }
}

/// For up to 2,048 processes, whose pairs still fill a fraction with little to reject.
impl Id for u16 {
    const DIGITS: usize = 2;

    #[inline]
    fn new(index: usize) -> Self {
        index as Self
    }

    #[inline]
    fn index(self) -> usize {
        usize::from(self) % Self::table(0)
    }

    #[inline]
    fn table(_: usize) -> usize {
        2048
    }

    #[inline(always)]
    fn matches(self, visitors: &[Self; 16]) -> u16 {
        u16x16::from_array(*visitors).simd_eq(u16x16::splat(self)).to_bitmask() as u16
    }
}

impl Id for u32 {
    const DIGITS: usize = 1;

    #[inline]
    fn new(index: usize) -> Self {
        index as Self
    }

    #[inline]
    fn index(self) -> usize {
        self as usize
    }

    #[inline]
    fn table(n: usize) -> usize {
        n
    }

    #[inline(always)]
    fn matches(self, visitors: &[Self; 16]) -> u16 {
        u32x16::from_array(*visitors).simd_eq(u32x16::splat(self)).to_bitmask() as u16
    }
}
