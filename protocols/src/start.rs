//! What is unknown when a run begins.

/// One value for each of a protocol's [`Unknowns`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Start {
    /// Each process's input, which in an election is the candidate that it wants. It has n entries.
    pub intentions: Vec<u32>,
    /// The position of each shared cell that nobody has set.
    pub switches: Vec<u32>,
}

/// The values that a [`Start`] may take. Sampled runs draw each one uniformly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unknowns {
    /// Each process's input is below this.
    pub intentions: u32,
    /// The number of shared cells that nobody has set.
    pub switches: usize,
    /// Each such cell's position is below this.
    pub positions: u32,
}

impl Unknowns {
    /// Every run begins in the same state.
    pub const NONE: Self = Self { intentions: 1, switches: 0, positions: 1 };

    /// The start in which every unknown is 0.
    pub fn zeros(&self, n: usize) -> Start {
        Start { intentions: vec![0; n], switches: vec![0; self.switches] }
    }

    /// A start whose every value comes from `below`, which is given the value's limit.
    pub fn draw(&self, n: usize, mut below: impl FnMut(u32) -> u32) -> Start {
        let intentions = (0..n).map(|_| below(self.intentions)).collect();
        Start { intentions, switches: (0..self.switches).map(|_| below(self.positions)).collect() }
    }

    /// The number of starts among `n` processes, if it fits.
    pub fn count(&self, n: usize) -> Option<u64> {
        let power = |base: u32, exponent: usize| u64::from(base).checked_pow(exponent.try_into().ok()?);
        power(self.intentions, n)?.checked_mul(power(self.positions, self.switches)?)
    }

    /// Start number `index`, below [`count`](Self::count). The switches vary fastest.
    pub fn nth(&self, n: usize, mut index: u64) -> Start {
        let mut digit = |base: u32| {
            let value = index % u64::from(base);
            index /= u64::from(base);
            value as u32
        };
        let switches = (0..self.switches).map(|_| digit(self.positions)).collect();
        Start { intentions: (0..n).map(|_| digit(self.intentions)).collect(), switches }
    }

    /// Says what is wrong with `start`, if it is not one of these.
    pub fn check(&self, n: usize, start: &Start) -> Result<(), String> {
        let check = |what: &str, values: &[u32], count: usize, limit: u32| {
            if values.len() != count {
                return Err(format!("{} {what} were given, but {count} are needed", values.len()));
            }
            match values.iter().find(|&&value| value >= limit) {
                Some(value) => Err(format!("{what} go from 0 to {}, but one is {value}", limit - 1)),
                None => Ok(()),
            }
        };
        check("intentions", &start.intentions, n, self.intentions)?;
        check("switches", &start.switches, self.switches, self.positions)
    }
}
