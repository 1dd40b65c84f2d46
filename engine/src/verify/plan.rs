//! What to search, and how to divide it.

use super::Verified;
use super::model::{Declared, Model};
use crate::{Error, Progress, Result, Unknowns};

/// The most processes of an exhaustive search.
const MAX_PROCESSES: usize = 1024;

/// When a search gives up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The most starts, and the most states, in all.
    pub max_states: u64,
    /// The most MiB of states that one thread may hold, by an estimate that is the same on every run.
    pub max_memory: u32,
}

impl Limits {
    /// A few minutes of work, and a GiB.
    pub const DEFAULT: Self = Self { max_states: 1_000_000_000, max_memory: 1024 };

    pub(super) fn max_bytes(&self) -> usize {
        (self.max_memory as usize).saturating_mul(1 << 20)
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// A protocol's starts, divided into groups of consecutive numbers that are searched apart.
pub(super) struct Plan<'a> {
    pub(super) name: &'static str,
    pub(super) n: usize,
    pub(super) model: Box<dyn Model + 'a>,
    pub(super) declared: Declared,
    pub(super) unknowns: Unknowns,
    pub(super) limits: Limits,
    pub(super) progress: &'a dyn Progress,
    /// Each vector of intentions is a group. Otherwise there is one group.
    pub(super) by_intention: bool,
    pub(super) groups: u64,
    pub(super) group_size: u64,
}

impl<'a> Plan<'a> {
    /// Refuses with [`Error::Limit`] if the starts alone are over the limit.
    pub(super) fn new(
        name: &'static str,
        protocol: &'a dyn Verified,
        n: usize,
        limits: Limits,
        progress: &'a dyn Progress,
    ) -> Result<Self> {
        let (unknowns, model) = (protocol.start_values(), protocol.model());
        let starts = match unknowns.count(n) {
            Some(0) => {
                let what =
                    format!("`{name}` has no start: its `unknowns` allow no value. Use limits of 1 or more.");
                return Err(Error::Misbehaved { what, witness: None });
            }
            Some(starts) if starts <= limits.max_states => starts,
            count => {
                let (count, cure) = match count {
                    Some(count) => (count.to_string(), "Use a smaller -n, or raise --max-states"),
                    None => ("over 2^64".into(), "Use a smaller -n"),
                };
                return Err(Error::Limit(format!(
                    "`{name}` has {count} starts at n = {n}, and the limit is {} states, so nothing was searched. {cure}.",
                    limits.max_states
                )));
            }
        };
        if n > MAX_PROCESSES {
            let what = format!("-n {n} is too large to search exhaustively. Use -n {MAX_PROCESSES} or less.");
            return Err(Error::Limit(what));
        }
        // Private memory is counted for each intention, which needs the vectors apart.
        let by_intention =
            protocol.declared_private_bits().is_some() || !forgets_intentions(&*model, unknowns, n);
        let groups = if by_intention { u64::from(unknowns.intentions).pow(n as u32) } else { 1 };
        let (declared, group_size) = (model.declared(), starts / groups);
        if group_size > (limits.max_bytes() / (8 * n + 40)) as u64 {
            progress.note(&format!(
                "{group_size} starts must be held at once. Unless many are the same state, the search will stop at --max-memory {}.",
                limits.max_memory
            ));
        }
        Ok(Self { name, n, model, declared, unknowns, limits, progress, by_intention, groups, group_size })
    }
}

/// Whether a few trial runs that differ in one intention come to the same state. If so, separate
/// searches would repeat one another's work. Either answer gives the same verdicts.
fn forgets_intentions(model: &dyn Model, unknowns: Unknowns, n: usize) -> bool {
    if unknowns.intentions < 2 {
        return false;
    }
    let mut tables = model.tables();
    let mut run = |start: &_, first: usize| {
        let (mut row, mut finished) = (vec![0; n + 1], [0]);
        let began = tables.begin(start, false, &mut row);
        for who in (first..first + 2 * n).map(|turn| turn % n).filter(|_| began) {
            tables.inspect(&mut finished, &mut Vec::new());
            if finished == [1] {
                break;
            }
            let step = tables.step(row[who + 1], row[0]);
            (row[0], row[who + 1]) = (step.shared, step.local);
            tables.load(&row);
        }
        row
    };
    (0..n).any(|who| {
        let mut start = unknowns.zeros(n);
        start.intentions.iter_mut().zip(0..).for_each(|(intention, i)| *intention = i % unknowns.intentions);
        let before = run(&start, who);
        start.intentions[who] = (start.intentions[who] + 1) % unknowns.intentions;
        before == run(&start, who)
    })
}
