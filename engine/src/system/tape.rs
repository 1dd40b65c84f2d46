//! Goes through every way that a function's forks can fall, by running it once for each.

use super::{Branch, Gaps, Pick};
use conclave_model::host::{self, Chooser, Fork, Halt};

const MAX_PICKS: usize = 10_000;

/// The picks of one run of a function.
#[derive(Default)]
pub(crate) struct Tape {
    pub(crate) picks: Vec<Pick>,
}

impl Tape {
    /// The most runs of one function on one argument.
    pub(crate) const MAX_WAYS: usize = 1 << 20;

    pub(crate) const TWO_RESULTS: &str = "gave two results for the same arguments";

    /// Runs `function` on the picks so far, and on way 0 of any further fork.
    #[inline]
    pub(crate) fn run<T>(
        &mut self,
        erasing: bool,
        function: impl FnOnce(&mut Chooser) -> T,
    ) -> Result<T, Halt> {
        let (picks, mut at) = (&mut self.picks, 0);
        let mut chooser = |fork| {
            if at == MAX_PICKS {
                Halt::Limit(format!("can make more than {MAX_PICKS} choices in one call")).raise();
            } else if at == picks.len() {
                picks.push(Pick { fork, way: 0 });
            } else if picks[at].fork != fork {
                Self::two_results().raise();
            }
            at += 1;
            picks[at - 1].way
        };
        let result = host::call(erasing, || function(&mut chooser))?;
        if at == self.picks.len() { Ok(result) } else { Err(Self::two_results()) }
    }

    /// [`run`](Self::run) twice, to see that the results agree.
    #[inline]
    pub(crate) fn run_twice<T: Eq>(
        &mut self,
        erasing: bool,
        function: impl Fn(&mut Chooser) -> T,
    ) -> Result<T, Halt> {
        let (first, made) = (self.run(erasing, &function)?, self.picks.len());
        let agree = self.run(erasing, &function)? == first && self.picks.len() == made;
        if agree { Ok(first) } else { Err(Self::two_results()) }
    }

    /// Goes on to the next way, if there is one. If not, it is empty again.
    #[inline]
    pub(crate) fn advance(&mut self) -> bool {
        while let Some(last) = self.picks.last_mut() {
            if last.way + 1 < last.fork.ways() {
                last.way += 1;
                return true;
            }
            self.picks.pop();
        }
        false
    }

    /// The probability of the picks, given whatever was read from erased payloads.
    pub(crate) fn probability(&self) -> f64 {
        let chances = self.picks.iter().filter(|pick| !matches!(pick.fork, Fork::Read(_)));
        chances.map(|pick| pick.fork.probability(pick.way)).product()
    }

    /// The branch of the picks. Reads are not among its own, and are noted in `gaps`.
    #[inline]
    pub(crate) fn branch(&self, changes: bool, count: u64, gaps: &mut Gaps) -> Branch {
        let mut picks = self.picks.clone();
        picks.retain(|pick| !matches!(pick.fork, Fork::Read(_)));
        gaps.reads |= picks.len() < self.picks.len();
        Branch { probability: self.probability(), changes, count, picks }
    }

    /// Fills `found` with what `try_way` makes of every way. If chance alone decides among them, those
    /// with the same `key` and count become one. Gives whether it does, and the most roundings in any.
    #[inline]
    pub(crate) fn each_way<L, K: Ord>(
        &mut self,
        found: &mut Vec<(L, Branch)>,
        mut try_way: impl FnMut(&mut Self) -> Result<(L, Branch), Halt>,
        key: impl Fn(&L) -> K,
    ) -> Result<(bool, u32), Halt> {
        self.picks.clear();
        found.clear();
        let (mut only_chance, mut roundings) = (true, 0);
        loop {
            found.push(try_way(self)?);
            only_chance &= self.picks.iter().all(|pick| pick.is_coin() || pick.is_input());
            roundings = roundings.max(Self::roundings(&self.picks));
            if !self.advance() {
                break;
            } else if found.len() == Self::MAX_WAYS {
                return Err(Self::too_many_ways());
            }
        }
        if only_chance && found.len() > 1 {
            let key = |(leaf, branch): &(L, Branch)| (key(leaf), branch.count);
            found.sort_by_key(key);
            found.dedup_by(|later, first| {
                let is_same = key(later) == key(first);
                first.1.probability += if is_same { later.1.probability } else { 0.0 };
                roundings += u32::from(is_same);
                is_same
            });
        }
        Ok((only_chance, roundings))
    }

    /// The most roundings in [`probability`](Self::probability).
    pub(crate) fn roundings(picks: &[Pick]) -> u32 {
        2 * picks.len() as u32
    }

    pub(crate) fn too_many_ways() -> Halt {
        Halt::Limit(format!("can go more than {} ways in one call", Self::MAX_WAYS))
    }

    pub(crate) fn two_results() -> Halt {
        Halt::Fault(format!(
            "{}. Let it use nothing else, and flip coins through its `step`",
            Self::TWO_RESULTS
        ))
    }
}
