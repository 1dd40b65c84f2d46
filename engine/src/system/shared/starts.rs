//! Every start, up to which of several equal processes has which inputs.

use super::table::Table;
use crate::system::{Entrance, Payloads, Pick, Stop, Tape};
use conclave_model::host::Halt;
use conclave_model::{Census, Protocol, Start};
use rustc_hash::FxHashMap;

/// Marks a class whose members have not had their inputs chosen. The rest of its number is their cohort's.
pub(super) const UNCHOSEN: u32 = Census::<()>::SET;

/// The most calls of `initial` over all processes.
const MAX_CALLS: usize = 1 << 25;

/// One state in which a process may begin.
#[derive(Clone)]
pub(super) struct Beginning {
    pub(super) local: u32,
    pub(super) probability: f64,
    pub(super) picks: Vec<Pick>,
}

/// Processes that may begin in the same states.
pub(super) struct Cohort {
    pub(super) beginnings: Vec<Beginning>,
    pub(super) members: Vec<usize>,
    /// Each member's beginning in the present start, in increasing order. Empty if they are chosen lazily.
    chosen: Vec<usize>,
}

/// Goes through the starts. The shared memory varies fastest.
#[derive(Default)]
pub(super) struct Starts {
    pub(super) cohorts: Vec<Cohort>,
    /// The local states of each cohort.
    pub(super) sets: Vec<Vec<u32>>,
    tape: Tape,
    has_begun: bool,
    has_ended: bool,
    /// The only census that is to be listed, by its place among all.
    group: Option<u64>,
    /// The present census, and its probability.
    census: (Vec<[u32; 2]>, f64),
}

impl Starts {
    /// Sorts the processes into cohorts, unless that is done.
    fn prepare<P: Protocol>(&mut self, table: &mut Table<P>) -> Result<(), Stop> {
        let (facts, mut known, mut calls) = (&table.instance.facts, FxHashMap::default(), 0);
        for who in 0..if self.cohorts.is_empty() { facts.n } else { 0 } {
            let beginnings =
                beginnings(table, who, &mut calls).map_err(|halt| facts.stop("initial", halt))?;
            let words = |one: &Beginning| {
                let picks = one.picks.iter().flat_map(Pick::words);
                [one.local.into(), one.probability.to_bits()].into_iter().chain(picks).collect::<Vec<u64>>()
            };
            let index =
                *known.entry(beginnings.iter().flat_map(words).collect::<Vec<_>>()).or_insert_with(|| {
                    self.sets.push(beginnings.iter().map(|one| one.local).collect());
                    self.cohorts.push(Cohort { beginnings, members: Vec::new(), chosen: Vec::new() });
                    self.cohorts.len() - 1
                });
            let cohort = &mut self.cohorts[index];
            cohort.members.push(who);
            cohort
                .chosen
                .extend((!table.reductions.lazy_inputs || cohort.beginnings.len() == 1).then_some(0));
        }
        Ok(())
    }

    pub(super) fn group_count<P: Protocol>(&mut self, table: &mut Table<P>) -> Result<f64, Stop> {
        self.prepare(table)?;
        Ok(self
            .cohorts
            .iter()
            .map(|cohort| multisets(cohort.chosen.len(), cohort.beginnings.len()))
            .product())
    }

    pub(super) fn count<P: Protocol>(&mut self, table: &mut Table<P>) -> Result<f64, Stop> {
        let (groups, mut tape) = (self.group_count(table)?, Tape::default());
        initial_shared(table, &mut tape)?;
        let ways: f64 = tape.picks.iter().map(|pick| f64::from(pick.fork.ways())).product();
        Ok(if self.group.is_some() { ways } else { ways * groups })
    }

    /// Goes back to before the first start.
    pub(super) fn rewind(&mut self) {
        *self = Self { group: self.group, ..Self::default() };
    }

    pub(super) fn select(&mut self, group: u64) {
        (self.group, self.has_begun, self.has_ended, self.tape) =
            (Some(group), false, false, Tape::default());
    }

    pub(super) fn next<P: Protocol>(
        &mut self,
        table: &mut Table<P>,
        state: &mut Vec<u32>,
    ) -> Result<Option<f64>, Stop> {
        self.prepare(table)?;
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        if is_first && let Some(group) = self.group {
            self.cohorts.iter_mut().rev().fold(group, |rank, cohort| cohort.seek(rank));
        }
        if is_first || !self.tape.advance() {
            self.has_ended |=
                !is_first && (self.group.is_some() || !self.cohorts.iter_mut().rev().any(Cohort::advance));
            if self.has_ended {
                return Ok(None);
            }
            let mut locals: Vec<u32> = self.seats().map(|(_, local, _)| local).collect();
            locals.sort_unstable();
            let groups = locals.chunk_by(|a, b| a == b).map(|alike| [alike[0], alike.len() as u32]);
            self.census = (groups.collect(), self.cohorts.iter().map(Cohort::probability).product());
        }
        state.clear();
        state.push(initial_shared(table, &mut self.tape)?);
        state.extend(self.census.0.as_flattened());
        let inputs = (u64::from(table.input_roundings) + 4) * table.instance.facts.n as u64;
        let roundings = inputs + u64::from(Tape::roundings(&self.tape.picks));
        table.gaps.start_roundings = table.gaps.start_roundings.max(roundings);
        Ok(Some(self.census.1 * self.tape.probability()))
    }

    pub(super) fn entrance(&self, n: usize) -> Entrance {
        let mut entrance = Entrance {
            classes: vec![0; n],
            inputs: vec![Vec::new(); n],
            shared: self.tape.picks.clone(),
            number: 0,
        };
        for (who, local, picks) in self.seats() {
            entrance.classes[who] = self.census.0.partition_point(|group| group[0] < local) as u32;
            entrance.inputs[who] = picks.to_vec();
        }
        entrance
    }

    /// Each process of the present start, with its local state and the picks that led there.
    fn seats(&self) -> impl Iterator<Item = (usize, u32, &[Pick])> {
        self.cohorts.iter().zip(0..).flat_map(|(cohort, index)| {
            cohort.members.iter().enumerate().map(move |(member, &who)| match cohort.chosen.get(member) {
                Some(&chosen) => (who, cohort.beginnings[chosen].local, &cohort.beginnings[chosen].picks[..]),
                None => (who, UNCHOSEN | index, &[][..]),
            })
        })
    }
}

impl Cohort {
    /// Goes on to the next multiset of beginnings, or back to the first and says so by `false`.
    fn advance(&mut self) -> bool {
        let raised = self.chosen.iter().rposition(|&chosen| chosen + 1 < self.beginnings.len());
        let (from, to) = raised.map_or((0, 0), |member| (member, self.chosen[member] + 1));
        self.chosen[from..].fill(to);
        raised.is_some()
    }

    /// Goes to where `rank` advances lead, and gives the number of times that they wrap round.
    fn seek(&mut self, rank: u64) -> u64 {
        let (size, kinds) = (self.chosen.len(), self.beginnings.len());
        let all = multisets(size, kinds) as u64;
        let (mut left, mut kind) = (rank % all, 0);
        for member in 0..size {
            while let Some(rest) = left.checked_sub(multisets(size - member - 1, kinds - kind) as u64) {
                (left, kind) = (rest, kind + 1);
            }
            self.chosen[member] = kind;
        }
        rank / all
    }

    /// The multinomial probability of the present multiset, scaled on the way so that it cannot underflow early.
    fn probability(&self) -> f64 {
        const SCALE: f64 = (1_u128 << 127) as f64;
        let ranks = self.chosen.chunk_by(|a, b| a == b).flat_map(|alike| alike.iter().zip(1_u32..));
        let (mut probability, mut scalings) = (1.0, 0);
        for ((&chosen, rank), seated) in ranks.zip(1_u32..) {
            probability *= self.beginnings[chosen].probability * f64::from(seated) / f64::from(rank);
            if probability < 1.0 / SCALE {
                (probability, scalings) = (probability * SCALE, scalings + 1);
            } else if probability > 1.0 && scalings > 0 {
                (probability, scalings) = (probability / SCALE, scalings - 1);
            }
        }
        (0..scalings).fold(probability, |probability, _| probability / SCALE)
    }
}

/// The number of multisets of this size.
fn multisets(size: usize, kinds: usize) -> f64 {
    let (few, many) = (size.min(kinds - 1), size.max(kinds - 1));
    (1..=few).fold(1.0, |count, factor| (count * (many + factor) as f64 / factor as f64).round())
}

fn beginnings<P: Protocol>(
    table: &mut Table<P>,
    who: usize,
    calls: &mut usize,
) -> Result<Vec<Beginning>, Halt> {
    let (protocol, mut tape, mut found) =
        (&table.instance.protocol, Tape::default(), Vec::<Beginning>::new());
    loop {
        let local = tape
            .run_twice(table.is_erasing(), |chooser| protocol.initial(who, &mut Start::new(chooser, true)))?;
        found.push(Beginning {
            local: table.locals.number(&local),
            probability: tape.probability(),
            picks: tape.picks.clone(),
        });
        *calls += 1;
        if !tape.advance() {
            break;
        } else if found.len() == Tape::MAX_WAYS
            || *calls > MAX_CALLS
            || table.locals.all().len() > Tape::MAX_WAYS
        {
            return Err(Halt::Limit(
                "has too many inputs to try each. Put them in payloads, or use `sample`".into(),
            ));
        }
    }
    let mut roundings = found.iter().map(|one| Tape::roundings(&one.picks)).max().unwrap_or(0);
    found.sort_by_key(|one| one.local);
    found.dedup_by(|later, first| {
        first.probability += if later.local == first.local { later.probability } else { 0.0 };
        roundings += u32::from(later.local == first.local);
        later.local == first.local
    });
    table.input_roundings = table.input_roundings.max(roundings);
    Ok(found)
}

fn initial_shared<P: Protocol>(table: &mut Table<P>, tape: &mut Tape) -> Result<u32, Stop> {
    let (instance, chooses) = (table.instance, table.reductions.payloads == Payloads::Kept);
    let shared = tape.run_twice(table.is_erasing(), |chooser| {
        instance.protocol.initial_shared(&mut Start::new(chooser, chooses))
    });
    Ok(table.shareds.number(&shared.map_err(|halt| instance.facts.stop("initial_shared", halt))?))
}
