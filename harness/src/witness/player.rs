//! Running a witness through the real step function, and judging what it claims.

use super::fairness::{Fairness, check_loop};
use super::{Machine, Runnable, Shows, Witness};
use crate::error::usage;
use crate::{Error, Progress, Result, Visit};

/// The most visits that one replay runs. A move counts n more, for the checks of the whole state.
pub(super) const MAX_WORK: u64 = 10_000_000_000;
const WORK_BETWEEN_NEWS: u64 = 1 << 22;
/// A wait this long repays the copy of the state that proves it idle.
const LONG_WAIT: u64 = 64;

/// What a replay found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replay {
    /// The length of the run.
    pub steps: u64,
    /// The steps that changed something.
    pub moves: u64,
    /// The steps in each of the protocol's phases.
    pub phases: Vec<(&'static str, u64)>,
    /// Whether the run is over at its last step.
    pub finished: bool,
    /// What the protocol did wrong: violated properties, a deadlock or a livelock.
    pub faults: Vec<String>,
}

/// One move, or some idle visits in a row by one process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stretch {
    /// Its first step.
    pub first: u64,
    /// Its last step.
    pub last: u64,
    /// The visitor.
    pub who: usize,
    /// The index of its phase.
    pub phase: usize,
    /// Whether it is a move.
    pub visit: Visit,
}

fn refuted(what: String) -> Error {
    Error::Misbehaved { what, witness: None }
}

pub(super) struct Player<'a> {
    witness: &'a Witness,
    pub(super) machine: Box<dyn Machine + 'a>,
    fairness: Fairness,
    pub(super) done: u64,
    total: u64,
    moves: u64,
    work: u64,
    next_news: u64,
    finished: bool,
    phase: usize,
    phase_began: u64,
    phases: Vec<(&'static str, u64)>,
    /// Each property that failed, with the first step after which it did.
    violations: Vec<(&'static str, u64)>,
}

impl<'a> Player<'a> {
    pub(super) fn new(protocol: &'a dyn Runnable, witness: &'a Witness) -> Result<Self> {
        let (n, unknowns, mut start) = (witness.n, protocol.start_values(), witness.start.clone());
        if start.switches.is_empty() {
            start.switches = unknowns.zeros(n).switches;
        }
        let misfit = |why| usage!("the witness does not fit `{}` at n = {n}: {why}.", witness.protocol);
        unknowns.check(n, &start).map_err(misfit)?;
        if witness.schedule.count_runs() > MAX_WORK {
            return Err(too_long());
        }
        let mut player = Self {
            witness,
            machine: protocol.machine(&start),
            fairness: Fairness::new(n, witness.b),
            done: 0,
            total: witness.schedule.steps(),
            moves: 0,
            work: 0,
            next_news: WORK_BETWEEN_NEWS,
            finished: false,
            phase: 0,
            phase_began: 0,
            phases: protocol.phase_names().iter().map(|&name| (name, 0)).collect(),
            violations: Vec::new(),
        };
        player.inspect()?;
        Ok(player)
    }

    /// Takes one step by each of `visitors`.
    pub(super) fn take_all(&mut self, mut visitors: &[u32], progress: &dyn Progress) -> Result<()> {
        while let Some(&first) = visitors.first() {
            self.prepare(first as usize, progress)?;
            let moved = self.machine.visit_until_move(visitors);
            let (taken, rest) = visitors.split_at(moved.map_or(visitors.len(), |index| index + 1));
            for (done, &who) in (self.done..=u64::MAX).zip(taken) {
                self.fairness.visit(who as usize, done, 1).map_err(refuted)?;
            }
            self.count(taken.len() as u64, taken.len() as u64, moved.is_some())?;
            visitors = rest;
        }
        Ok(())
    }

    /// Takes at least one and at most `times` steps by `who`.
    #[inline]
    pub(super) fn take(&mut self, who: usize, times: u64, progress: &dyn Progress) -> Result<Stretch> {
        self.prepare(who, progress)?;
        let visit = self.machine.visit(who);
        // The same visit to the same state has the same outcome, so one that changes nothing stands for all.
        let waits = times >= LONG_WAIT && visit == Visit::Idle && self.is_still(who);
        let taken = if waits { times } else { 1 };
        self.fairness.visit(who, self.done, taken).map_err(refuted)?;
        let stretch =
            Stretch { first: self.done + 1, last: self.done + taken, who, phase: self.phase, visit };
        self.count(taken, 1, visit == Visit::Moved)?;
        Ok(stretch)
    }

    #[inline]
    fn count(&mut self, steps: u64, visits_run: u64, ends_in_move: bool) -> Result<()> {
        self.done += steps;
        self.work += visits_run;
        if ends_in_move {
            self.moves += 1;
            self.work += self.witness.n as u64;
            self.inspect()?;
        }
        Ok(())
    }

    #[inline]
    fn prepare(&mut self, who: usize, progress: &dyn Progress) -> Result<()> {
        let is_rare = self.finished || who >= self.witness.n || self.work >= self.next_news;
        if is_rare { self.pause(who, progress) } else { Ok(()) }
    }

    fn is_still(&mut self, who: usize) -> bool {
        self.work += LONG_WAIT;
        self.machine.is_still(who)
    }

    /// Everything that is rare before a step.
    #[cold]
    fn pause(&mut self, who: usize, progress: &dyn Progress) -> Result<()> {
        let (done, total, n) = (self.done, self.total, self.witness.n);
        self.fairness.check(done).map_err(refuted)?;
        if self.finished {
            return Err(refuted(format!(
                "the run is over at step {done}, but the schedule has {total} steps."
            )));
        }
        if who >= n {
            return Err(usage!("step {} names cardinal {who}, but n is {n}.", done + 1));
        }
        if self.work > MAX_WORK {
            return Err(too_long());
        }
        self.next_news = self.work + WORK_BETWEEN_NEWS;
        progress.status("replaying");
        progress.advance(done, total);
        Ok(())
    }

    /// Looks at a new state.
    fn inspect(&mut self) -> Result<()> {
        let (done, phase) = (self.done, self.machine.phase());
        if phase >= self.phases.len() {
            return Err(refuted(format!("after step {done}, `phase` gives {phase}, which `PHASES` lacks.")));
        }
        self.phases[self.phase].1 += done - self.phase_began;
        (self.phase, self.phase_began, self.finished) = (phase, done, self.machine.finished());
        for property in self.machine.violated() {
            if self.violations.iter().all(|&(known, _)| known != property) {
                self.violations.push((property, done));
            }
        }
        Ok(())
    }

    pub(super) fn conclude(mut self) -> Result<Replay> {
        self.fairness.check(self.done).map_err(refuted)?;
        self.inspect()?;
        let hang = self.judge_claim().map_err(refuted)?;
        let violations =
            self.violations.iter().map(|(name, step)| format!("`{name}` is violated at step {step}"));
        let faults = violations.chain(hang).collect();
        Ok(Replay {
            steps: self.done,
            moves: self.moves,
            phases: self.phases,
            finished: self.finished,
            faults,
        })
    }

    /// The deadlock or livelock that the witness shows, or else why it does not show what it claims.
    fn judge_claim(&self) -> Result<Option<String>, String> {
        let (Witness { n, b, schedule, shows, .. }, step) = (self.witness, self.done);
        let mover = || (0..*n).find(|&who| !self.machine.is_still(who));
        match shows {
            Shows::Run if self.finished => Ok(None),
            Shows::Run => Err(match mover() {
                Some(_) => {
                    format!("the schedule is truncated: it ends at step {step}, before the run is over.")
                }
                None => format!("the run is not over at its last step, {step}, and nobody can move."),
            }),
            Shows::Prefix(what) => {
                let named = |name: &&str| what == name || what.contains(&format!("`{name}`"));
                let holds = |name: &&str| self.violations.iter().all(|(violated, _)| violated != name);
                match self.machine.properties().into_iter().filter(named).find(holds) {
                    Some(name) => {
                        Err(format!("`{name}` is not violated by step {step}, as the witness says."))
                    }
                    None => Ok(None),
                }
            }
            _ if self.finished => {
                Err(format!("this is no {}: the run is over at step {step}.", shows.name()))
            }
            Shows::Deadlock => match mover() {
                Some(who) => Err(format!("this is no deadlock: after step {step}, cardinal {who} can move.")),
                None => Ok(Some(format!("deadlock: nobody can move after step {step}"))),
            },
            Shows::Livelock { stem } => {
                check_loop(schedule, *n, *b, *stem)?;
                if !self.machine.is_at_mark() {
                    return Err(format!(
                        "this is no livelock: the states after steps {stem} and {step} differ."
                    ));
                }
                Ok(Some(format!("livelock: steps {} to {step} can repeat for ever", stem + 1)))
            }
        }
    }
}

fn too_long() -> Error {
    Error::Limit(format!("the witness is too long: a replay runs at most {MAX_WORK} visits."))
}
