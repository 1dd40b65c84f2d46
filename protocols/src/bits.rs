//! Rows of bits, least significant first.

/// ⌈log₂ values⌉: the bits that tell this many values apart.
pub fn width(values: usize) -> u32 {
    values.next_power_of_two().trailing_zeros()
}

/// An endless row of bits, all clear at first. Rows with the same bits set are equal.
#[derive(Clone, Debug, Default, Eq)]
pub struct Bits(Vec<u64>);

/// Word by word: most rows are empty, and `memcmp` of empty vectors is very slow on some processors.
impl PartialEq for Bits {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0.len() == other.0.len() && self.0.iter().zip(&other.0).all(|(ours, theirs)| ours == theirs)
    }
}

impl std::hash::Hash for Bits {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.0.hash(hasher);
    }
}

impl Bits {
    /// Bit `index`.
    #[inline]
    pub fn get(&self, index: u32) -> bool {
        self.word(index / 64) >> (index % 64) & 1 == 1
    }

    /// Sets bit `index` if `bit` is true. A set bit stays set.
    #[inline]
    pub fn or(&mut self, index: u32, bit: bool) {
        let word = index as usize / 64;
        if word >= self.0.len() {
            if !bit {
                return;
            }
            self.0.resize(word + 1, 0);
        }
        self.0[word] |= u64::from(bit) << (index % 64);
    }

    /// Entry `index`, when the row is read as numbers of `width` bits, at most 32.
    #[inline]
    pub fn entry(&self, index: u32, width: u32) -> u32 {
        let at = index * width;
        let pair = u128::from(self.word(at / 64)) | u128::from(self.word(at / 64 + 1)) << 64;
        ((pair >> (at % 64)) & ((1 << width) - 1)) as u32
    }

    /// Sets the bits of entry `index` that are set in `value`.
    pub fn or_entry(&mut self, index: u32, width: u32, value: u32) {
        (0..width).for_each(|bit| self.or(index * width + bit, value >> bit & 1 == 1));
    }

    #[inline]
    fn word(&self, index: u32) -> u64 {
        self.0.get(index as usize).copied().unwrap_or(0)
    }
}
