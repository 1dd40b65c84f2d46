//! A list of numbers that keeps equal pages once, so that a long chain of repeated rounds takes little memory.

use crate::interner::Interner;
use std::hash::{Hash, Hasher};
use std::ops::Range;

/// Most short periods divide it.
pub(crate) const PAGE: usize = 240;
/// This many numbers are kept as they are, where they are quickest to read.
const FLAT: usize = 256 * PAGE;

#[derive(Clone, Default)]
pub(crate) struct Pages {
    flat: Vec<u32>,
    /// The number in `distinct` of each full page after those.
    pages: Vec<u32>,
    distinct: Interner<u32>,
    open: Vec<u32>,
}

impl Pages {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.flat.len() + self.pages.len() * PAGE + self.open.len()
    }

    pub(crate) fn bytes(&self) -> usize {
        4 * (self.flat.len() + self.pages.len()) + self.distinct.bytes()
    }

    #[inline]
    pub(crate) fn push(&mut self, number: u32) {
        if self.flat.len() < FLAT {
            return self.flat.push(number);
        }
        self.open.push(number);
        if self.open.len() == PAGE {
            self.pages.push(self.distinct.insert(&self.open).0);
            self.open.clear();
        }
    }

    #[inline(always)]
    pub(crate) fn get(&self, index: usize) -> u32 {
        self.flat.get(index).copied().unwrap_or_else(|| match self.pages.get((index - FLAT) / PAGE) {
            Some(&page) => self.distinct.items()[page as usize * PAGE + index % PAGE],
            None => self.open[index % PAGE],
        })
    }

    /// Whether the pages that hold `range` are known to be all the same.
    pub(crate) fn repeats(&self, range: Range<usize>) -> bool {
        let pages = range
            .start
            .checked_sub(FLAT)
            .and_then(|start| self.pages.get(start / PAGE..(range.end - FLAT).div_ceil(PAGE)));
        pages.is_some_and(|pages| pages.iter().all(|&page| page == pages[0]))
    }

    fn parts(&self) -> [&[u32]; 4] {
        [&self.flat, &self.pages, self.distinct.items(), &self.open]
    }
}

impl PartialEq for Pages {
    fn eq(&self, other: &Self) -> bool {
        self.parts() == other.parts()
    }
}

impl Eq for Pages {}

impl Hash for Pages {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.parts().hash(hasher);
    }
}
