//! Process numbers, stored compactly and drawn in bulk.

use super::Random;
use rand::Rng;

/// A process's number as blocks of visitors store it.
pub(crate) trait Id: Copy + Eq + Default + Send + 'static {
    /// The numbers that one 64-bit word yields.
    const PER_WORD: usize;

    fn new(index: usize) -> Self;

    fn index(self) -> usize;

    /// The length of a table with an entry for each of `n` processes. A constant saves bounds checks.
    fn table(n: usize) -> usize;

    /// Where this process first comes in `visitors`.
    fn find(self, visitors: &[Self]) -> Option<usize> {
        // With no early exit inside a chunk, the compiler compares it in vectors.
        let absent = |chunk: &&[Self; 32]| !chunk.iter().fold(false, |found, &who| found | (who == self));
        let passed = 32 * visitors.as_chunks().0.iter().take_while(absent).count();
        visitors[passed..].iter().position(|&who| who == self).map(|at| passed + at)
    }
}

impl Id for u8 {
    const PER_WORD: usize = 7;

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
}

impl Id for u32 {
    const PER_WORD: usize = 3;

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
}

/// Fills `out` with independent and exactly uniform numbers below `n`.
///
/// They are the leading digits, in base n, of a random 64-bit fraction. Rejecting a few fractions
/// by what remains after those digits makes all strings of digits equally likely.
pub(super) fn fill<I: Id>(out: &mut [I], n: usize, random: &mut Random) {
    let strings = (n as u64).pow(I::PER_WORD as u32);
    let mut source = random.clone();
    let mut draw = |digits: &mut [I]| {
        let mut fraction = source.next_u64();
        while fraction.wrapping_mul(strings) < strings
            && fraction.wrapping_mul(strings) < strings.wrapping_neg() % strings
        {
            fraction = source.next_u64();
        }
        for digit in digits {
            let product = u128::from(fraction) * n as u128;
            (*digit, fraction) = (I::new((product >> 64) as usize), product as u64);
        }
    };
    let mut chunks = out.chunks_exact_mut(I::PER_WORD);
    chunks.by_ref().for_each(&mut draw);
    draw(chunks.into_remainder());
    *random = source;
}
