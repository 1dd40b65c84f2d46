//! Some consecutive visitors, and searches among them that take few branches.

use super::id::{Id, PADDING};

/// The visitors of consecutive steps.
#[derive(Clone, Copy)]
pub(crate) struct Block<'a, I> {
    /// The visitors, and then [`PADDING`] numbers of any processes.
    padded: &'a [I],
}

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

    /// Likewise, for the first visitor who is `wanted`.
    #[inline(always)]
    pub(crate) fn find_by(self, mut at: usize, wanted: impl Fn(usize) -> bool) -> usize {
        while let Some(window) = self.padded.get(at..at + PADDING) {
            let hits =
                window[..8].iter().rev().fold(0, |hits, who| 2 * hits + u32::from(wanted(who.index())));
            if hits != 0 {
                return at + hits.trailing_zeros() as usize;
            }
            at += 8;
        }
        at
    }
}
