//! Process numbers, stored compactly and searched in bulk.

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
    #[inline(always)]
    fn matches(self, visitors: &[Self; 16]) -> u16 {
        visitors.iter().rev().fold(0, |bits, &who| bits << 1 | u16::from(who == self))
    }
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

    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn matches(self, visitors: &[Self; 16]) -> u16 {
        // SAFETY: every x86-64 has SSE2, and the load needs no alignment and reads exactly the array.
        unsafe {
            use std::arch::x86_64::*;
            _mm_movemask_epi8(_mm_cmpeq_epi8(
                _mm_loadu_si128(visitors.as_ptr().cast()),
                _mm_set1_epi8(self as i8),
            )) as u16
        }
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

    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn matches(self, visitors: &[Self; 16]) -> u16 {
        // SAFETY: every x86-64 has SSE2, and the four loads need no alignment and read exactly the array.
        unsafe {
            use std::arch::x86_64::*;
            let four = |at| {
                _mm_cmpeq_epi32(
                    _mm_loadu_si128(visitors.as_ptr().add(at).cast()),
                    _mm_set1_epi32(self as i32),
                )
            };
            _mm_movemask_epi8(_mm_packs_epi16(
                _mm_packs_epi32(four(0), four(4)),
                _mm_packs_epi32(four(8), four(12)),
            )) as u16
        }
    }
}
