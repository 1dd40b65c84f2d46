//! Some consecutive visitors, and searches among them that take few branches.

use super::id::{Id, PADDING};

/// The visitors of consecutive steps.
#[derive(Clone, Copy, Default)]
pub struct Block<'a, I> {
    /// The visitors, and then [`PADDING`] numbers of any processes.
    padded: &'a [I],
}

#[allow(private_bounds, reason = "blocks are public only because a hidden trait mentions them")]
impl<'a, I: Id> Block<'a, I> {
    pub(crate) fn new(padded: &'a [I]) -> Self {
        Self { padded }
    }

    #[inline]
    pub(crate) fn visitors(self) -> &'a [I] {
        &self.padded[..self.padded.len().saturating_sub(PADDING)]
    }

    /// The first `steps` visitors, or all.
    pub(crate) fn take(self, steps: u64) -> Self {
        Self { padded: &self.padded[..steps.min(self.visitors().len() as u64) as usize + PADDING] }
    }

    /// All but the first `steps` visitors.
    pub(crate) fn skip(self, steps: usize) -> Self {
        Self { padded: &self.padded[steps..] }
    }

    /// The first place from `at` on at which `who` visits, or any place past the end. One look takes
    /// in `WINDOW` steps: enough to hold the usual wait, so that the branch is predicted.
    #[inline(always)]
    pub(crate) fn find<const WINDOW: usize>(self, mut at: usize, who: I) -> usize {
        while let Some(window) = self.padded.get(at..at + PADDING) {
            let parts = window[..WINDOW].as_chunks().0.iter().enumerate();
            let hits = parts
                .fold(0, |hits, (part, visitors)| hits | u128::from(who.matches(visitors)) << (16 * part));
            if hits != 0 {
                return at + hits.trailing_zeros() as usize;
            }
            at += WINDOW;
        }
        at
    }

    /// Likewise, for the first visitor whose entry in `masks` has the bit `signal`.
    #[inline(always)]
    pub(crate) fn find_listener(self, mut at: usize, masks: &[u8], signal: usize) -> usize {
        while let Some(window) = self.padded.get(at..at + PADDING) {
            let eight = window[..8]
                .iter()
                .enumerate()
                .fold(0, |all, (i, who)| all | u64::from(masks[who.index()]) << (8 * i));
            let hits = eight & 0x0101_0101_0101_0101 << signal;
            if hits != 0 {
                return at + hits.trailing_zeros() as usize / 8;
            }
            at += 8;
        }
        at
    }
}
