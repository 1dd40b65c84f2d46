//! Independent and exactly uniform process numbers, drawn in bulk.
//!
//! They come from SplitMix64, whose words are functions of a counter and so can be made side by
//! side. The code is plain integer arithmetic, compiled once for each width of vector, so every
//! processor draws the same numbers.

use super::Random;
use super::id::Id;
use multiversion::multiversion;
use rand::Rng;

/// The numbers made at once.
const GROUP: usize = 256;

pub(super) struct Draws<I> {
    n: u32,
    counter: u64,
    /// Those from `next` to `end` have been drawn and not yet used.
    numbers: Vec<I>,
    next: usize,
    end: usize,
}

impl<I: Id> Draws<I> {
    pub(super) fn new(n: usize) -> Self {
        Self { n: n as u32, counter: 0, numbers: Vec::new(), next: 0, end: 0 }
    }

    pub(super) fn seed(&mut self, random: &mut Random) {
        (self.counter, self.next, self.end) = (random.next_u64(), 0, 0);
    }

    /// The next `count` numbers.
    #[inline]
    pub(super) fn take(&mut self, count: usize) -> &[I] {
        if self.end - self.next < count {
            self.refill(count);
        }
        self.next += count;
        &self.numbers[self.next - count..self.next]
    }

    fn refill(&mut self, count: usize) {
        self.numbers.copy_within(self.next..self.end, 0);
        let kept = self.end - self.next;
        (self.next, self.end) = (0, kept + (count - kept).next_multiple_of(GROUP));
        if self.numbers.len() < self.end {
            self.numbers.resize(self.end, I::default());
        }
        self.counter = fill_widest(self.counter, self.n, self.numbers[kept..self.end].as_chunks_mut().0);
    }
}

/// [`fill`] with the widest vectors that this processor has.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512bw+avx512vl", "x86_64+avx2"))]
fn fill_widest<I: Id>(counter: u64, n: u32, groups: &mut [[I; GROUP]]) -> u64 {
    fill(counter, n, groups)
}

/// Fills `groups` with numbers below `n`, and returns the counter after them.
///
/// They are the leading digits, in base n, of 32-bit fractions. Lemire's method makes those exact by
/// rejecting a few remainders. Here one of them rejects its whole group, which saves a branch.
#[inline(always)]
fn fill<I: Id>(mut counter: u64, n: u32, groups: &mut [[I; GROUP]]) -> u64 {
    let (strings, words) = (n.pow(I::DIGITS as u32), GROUP / (2 * I::DIGITS));
    let rejected = u64::from(strings.wrapping_neg() % strings);
    for group in groups {
        loop {
            let mut shortfalls = 0;
            for index in 0..words {
                counter = counter.wrapping_add(0x9e37_79b9_7f4a_7c15);
                let word = mix(counter);
                for (half, mut fraction) in [word & 0xffff_ffff, word >> 32].into_iter().enumerate() {
                    for digit in 0..I::DIGITS {
                        let product = fraction.wrapping_mul(n.into());
                        group[(half * I::DIGITS + digit) * words + index] = I::new((product >> 32) as usize);
                        fraction = product & 0xffff_ffff;
                    }
                    shortfalls |= fraction.wrapping_sub(rejected);
                }
            }
            if shortfalls.cast_signed() >= 0 {
                break;
            }
        }
    }
    counter
}

#[inline(always)]
fn mix(word: u64) -> u64 {
    let word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ word >> 31
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vectors_draw_what_plain_code_draws() {
        for n in [2, 115, 256, 100_000] {
            let (mut wide, mut plain) = (vec![[0_u32; GROUP]; 3000], vec![[0_u32; GROUP]; 3000]);
            assert_eq!(fill_widest(7, n, &mut wide), fill(7, n, &mut plain));
            assert!(wide == plain && wide.as_flattened().iter().max() == Some(&(n - 1)), "n = {n}");
        }
    }

    #[test]
    fn rejection_makes_the_numbers_uniform() {
        // Without it, numbers would fall in the 2²⁴ classes of two fractions twice as often as their share.
        let n = u32::MAX - (1 << 24);
        let mut groups = vec![[0_u32; GROUP]; 1000];
        fill(1, n, &mut groups);
        let first_fraction = |number: u64| (number << 32).div_ceil(n.into());
        let is_double = |number: u64| first_fraction(number + 1) - first_fraction(number) == 2;
        let doubles = groups.as_flattened().iter().filter(|&&number| is_double(number.into())).count();
        assert!((850..1150).contains(&doubles), "{doubles} of 256,000, where 1 in 255 is fair");
    }
}
