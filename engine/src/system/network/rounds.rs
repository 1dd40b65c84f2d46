//! The actions in which all nodes act at once: waking, and synchronous rounds.

use super::falls::Falls;
use super::states::{ASLEEP, AWAKE, DROPPED, PLAYING, States, step};
use super::table::{ROUND, WAKE};
use crate::Error;
use crate::system::{Branch, Draft, Expansion, Facts, Measure, Stop, Tape};
use conclave_model::Network;

/// A fall of the coins may be dropped if it has less than this probability.
const RARE: f64 = 1e-22;

impl<N: Network> States<'_, N> {
    /// Appends the lottery that each node, or each group of equal nodes, plays next, with the number of
    /// its players. After a failure, `groups` has those of the nodes before it.
    pub(super) fn lotteries(&mut self, state: &[u32], groups: &mut Vec<[u32; 2]>) -> Result<(), Stop> {
        let (Self { table, scratch: call, .. }, is_awake) = (self, state[0] == AWAKE);
        let (wiring, handler) = (table.instance.wiring, if is_awake { ROUND } else { WAKE });
        if wiring.is_broadcast() {
            let (cells, mut heard) = (state[1..].as_chunks::<2>().0, Vec::new());
            for &[cell, count] in cells {
                heard.extend(table.open(cell).1.iter().map(|sent| [sent[1], count]));
            }
            heard.sort_unstable();
            add_up(&mut heard);
            for &[cell, count] in cells {
                let (local, own) = table.open(cell);
                let others = |&[message, count]: &[u32; 2]| {
                    [message, count - own.iter().filter(|sent| sent[1] == message).count() as u32]
                };
                call.clear();
                call.extend([handler, 0, local]);
                call.extend(heard.iter().map(others).filter(|heard| heard[1] > 0).flatten());
                groups.push([table.call(call)?, count]);
            }
            return Ok(());
        }
        let mut letters = Vec::new();
        for (node, &cell) in state[1..].iter().enumerate() {
            let sent = table.open(cell).1.iter();
            letters.extend(sent.map(|&[port, message]| (wiring.across(node, port as usize), message)));
        }
        letters.sort_by_key(|letter| letter.0);
        let mut letters = letters.into_iter().peekable();
        for (node, &cell) in state[1..].iter().enumerate() {
            call.clear();
            call.extend([handler, wiring.ports(node) as u32, table.open(cell).0]);
            while let Some(((_, port), message)) = letters.next_if(|letter| letter.0.0 == node) {
                call.extend([port as u32, message]);
            }
            groups.push([table.call(call)?, 1]);
        }
        Ok(())
    }

    /// The lotteries of a state, in an order that follows from their values.
    fn groups(&mut self, state: &[u32]) -> Result<Vec<[u32; 2]>, Stop> {
        if state[0] == PLAYING {
            return Ok(state[1..].as_chunks().0.to_vec());
        }
        let mut groups = Vec::new();
        self.lotteries(state, &mut groups).map_err(|stop| stop.blaming(0, &[]))?;
        if self.table.instance.wiring.is_broadcast() {
            groups.sort_unstable_by(|a, b| self.table.order_lotteries(a[0], b[0]));
            add_up(&mut groups);
        }
        Ok(groups)
    }

    /// Whether a round would change nothing in a state with no message in flight, however the coins fall.
    pub(super) fn is_still(&mut self, state: &[u32]) -> Result<bool, Stop> {
        let mut groups = Vec::new();
        self.lotteries(state, &mut groups).map_err(|stop| stop.blaming(0, &[]))?;
        let table = &self.table;
        if table.hides_changes || table.gaps.reads {
            return Err(Stop::Payloads);
        }
        let cells = state[1..].iter().step_by(1 + usize::from(table.instance.wiring.is_broadcast()));
        let stays = |(&cell, group): (&u32, &[u32; 2])| {
            table.leaves_of(group[0]).all(|leaf| table.leaves[leaf as usize].cell == cell)
        };
        Ok(cells.zip(&groups).all(stays))
    }

    /// Writes the state after the present fall, with this `tag`. Gives what the nodes count in it.
    #[inline]
    pub(super) fn land(&mut self, tag: u32, falls: &Falls, state: &mut Vec<u32>) -> Result<u64, Stop> {
        state.clear();
        state.push(tag);
        if self.table.instance.wiring.is_broadcast() {
            let cells = falls.drawn().map(|[leaf, count]| [self.table.leaves[leaf as usize].cell, count]);
            let mut groups: Vec<_> = cells.collect();
            groups.sort_unstable();
            add_up(&mut groups);
            state.extend(groups.as_flattened());
            self.look_ahead(state)?;
        } else {
            state.extend(&falls.cells);
            self.rotate(&mut state[1..]);
        }
        self.fits(falls.count())
    }

    /// Refuses a count that is too large to hold.
    #[inline]
    pub(super) fn fits(&self, count: u128) -> Result<u64, Stop> {
        let name = self.table.instance.facts.name;
        count
            .try_into()
            .map_err(|_| Error::Limit(format!("`{name}` counts 2⁶⁴ or more in one action.")).into())
    }

    /// Replaces a census by its next round's lotteries, unless there is more to say of it. Many falls
    /// lead to the same lotteries, since nodes forget most of what they hear.
    fn look_ahead(&mut self, state: &mut Vec<u32>) -> Result<(), Stop> {
        let mut form = Draft::default();
        let goes_on = if state[0] == AWAKE { self.judge(state, &mut form) } else { Ok(false) };
        match goes_on.and_then(|goes_on| (goes_on && form.unmet == 0).then(|| self.groups(state)).transpose())
        {
            Ok(Some(groups)) => {
                state.clear();
                state.extend([PLAYING].iter().chain(groups.as_flattened()));
            }
            // A failure comes again when that state is expanded.
            Ok(None) | Err(Stop::Failed(..)) => {}
            Err(stop) => return Err(stop),
        }
        Ok(())
    }

    /// Every fall of these groups' coins, unless they are too many.
    pub(super) fn falls(&self, groups: &[[u32; 2]]) -> Result<Falls, Stop> {
        let Facts { name, n, .. } = self.table.instance.facts;
        Falls::new(&self.table, groups).ok().filter(|falls| falls.ways() <= Tape::MAX_WAYS as f64).ok_or_else(
            || {
                let most = Tape::MAX_WAYS;
                let what =
                    format!("the nodes of `{name}` at n = {n} can act at once in more than {most} ways");
                Error::Limit(format!(
                    "{what}, which are too many to try each. Use a smaller -n, or `sample`."
                ))
                .into()
            },
        )
    }

    /// 1 if rounds are measured, and the action of this state is one.
    pub(super) fn rounds_counted(&self, state: &[u32]) -> u64 {
        u64::from(
            state[0] != ASLEEP
                && self.table.instance.built_in == 2
                && self.table.reductions.measure == Measure::Counter(1),
        )
    }

    /// Adds the one action of a state whose nodes wake, or play a round.
    pub(super) fn round(&mut self, state: &[u32], into: &mut Expansion) -> Result<(), Stop> {
        let groups = self.groups(state)?;
        let (mut falls, mut target, mut branches) = (self.falls(&groups)?, Vec::new(), Vec::new());
        let rounds = self.rounds_counted(state);
        self.outcomes.truncate(0);
        into.form.counts.push(1);
        into.work += (falls.ways() as u64) * (1 + groups.len() as u64 / 16);
        loop {
            let probability = falls.probability();
            let count = if self.table.reductions.drops_rare && falls.only_chance && probability < RARE {
                target.splice(.., [DROPPED]);
                0
            } else {
                self.land(AWAKE, &falls, &mut target)? + rounds
            };
            let words = target.len();
            target.extend([count as u32, (count >> 32) as u32]);
            // Falls that come to the same are one branch, if the scheduler cannot tell them apart.
            let outcome =
                if falls.only_chance { self.outcomes.insert(&target).0 } else { branches.len() as u32 };
            if outcome as usize == branches.len() {
                let picks = if falls.only_chance { Vec::new() } else { falls.picks(&self.table) };
                branches.push(Branch { probability: 0.0, changes: true, count, picks });
                into.words.extend(&target[..words]);
                into.ends.push(into.words.len());
                self.check_room(into)?;
            }
            branches[outcome as usize].probability += probability;
            if !falls.advance() {
                break;
            }
        }
        let (is_certain, summed) = (branches.len() == 1, falls.ways() as u64 - branches.len() as u64);
        let roundings = (falls.roundings + summed).try_into().unwrap_or(u32::MAX);
        self.table.gaps.roundings = self.table.gaps.roundings.max(roundings);
        for (branch, outcome) in branches.into_iter().zip(0..) {
            let branch = match falls.only_chance {
                _ if is_certain => self.table.branches.number(Branch { probability: 1.0, ..branch }),
                true => self.table.branches.outcome(branch.probability, branch.count, outcome),
                false => self.table.branches.number(branch),
            };
            into.form.moves.push(step(0, branch));
        }
        Ok(())
    }
}

/// Joins neighbouring pairs that have the same first word, and adds their counts.
pub(super) fn add_up(groups: &mut Vec<[u32; 2]>) {
    groups.dedup_by(|later, first| {
        first[1] += if later[0] == first[0] { later[1] } else { 0 };
        later[0] == first[0]
    });
}
