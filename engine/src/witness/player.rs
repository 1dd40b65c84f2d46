//! Running a witness through the real step function, and judging what it claims.

use super::fairness::{Fairness, check_loop};
use super::{Shows, Witness};
use crate::system::{Facts, Instance, Kind, Machine, Pick};
use crate::{Error, Progress, Result, usage};
use conclave_model::host::Fork;

/// The most visits that one replay runs. A move counts n more, for the checks of the whole state.
pub const MAX_WORK: u64 = 10_000_000_000;
const WORK_BETWEEN_NEWS: u64 = 1 << 22;

/// What a replay found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replay {
    /// The length of the run.
    pub steps: u64,
    /// The steps that changed something.
    pub moves: u64,
    /// The steps in each of the protocol's phases.
    pub phases: Vec<(&'static str, u64)>,
    /// The protocol's own counters and, if the run is over, its outcomes as 1 or 0.
    pub counts: Vec<(&'static str, u64)>,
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
    pub moved: bool,
}

fn refuted(what: String) -> Error {
    Error::Misbehaved { what, witness: None }
}

pub(super) struct Player<'a> {
    witness: &'a Witness,
    facts: &'a Facts,
    /// The witness's coins that have not fallen yet.
    coins: &'a [(u64, u32)],
    /// Those of the last step.
    pub(super) picks: Vec<Pick>,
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
    pub(super) fn new(protocol: &'a dyn Instance, witness: &'a Witness) -> Result<Self> {
        let (n, facts) = (witness.n, protocol.facts());
        let misfit = |why| usage!("the witness does not fit `{}` at n = {n}: {why}.", witness.protocol);
        let machine = protocol.machine_at(&witness.start)?.map_err(misfit)?;
        if witness.schedule.count_runs() > MAX_WORK {
            return Err(too_long());
        }
        let mut player = Self {
            witness,
            facts,
            coins: &witness.coins,
            picks: Vec::new(),
            machine,
            fairness: Fairness::new(if facts.kind == Kind::Network { facts.actors } else { n }, witness.b),
            done: 0,
            total: witness.schedule.steps(),
            moves: 0,
            work: 0,
            next_news: WORK_BETWEEN_NEWS,
            finished: false,
            phase: 0,
            phase_began: 0,
            phases: facts.phases.iter().map(|&name| (name, 0)).collect(),
            violations: Vec::new(),
        };
        player.inspect()?;
        Ok(player)
    }

    /// Takes one step by each of `visitors`.
    pub(super) fn take_all(&mut self, mut visitors: &[u32], progress: &dyn Progress) -> Result<()> {
        while let Some(&first) = visitors.first() {
            self.prepare(first as usize, progress)?;
            let moved = self.machine.act_until_move(visitors)?;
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
        let moved = self.act(who)?;
        // The same visit to the same state has the same outcome, so one that changes nothing stands for all.
        let waits = !moved && self.picks.is_empty() && self.facts.counters.is_empty();
        let taken = if waits { times } else { 1 };
        self.fairness.visit(who, self.done, taken).map_err(refuted)?;
        let stretch =
            Stretch { first: self.done + 1, last: self.done + taken, who, phase: self.phase, moved };
        self.count(taken, 1, moved)?;
        Ok(stretch)
    }

    #[inline]
    fn count(&mut self, steps: u64, visits_run: u64, ends_in_move: bool) -> Result<()> {
        self.done += steps;
        self.work += visits_run;
        if ends_in_move {
            self.moves += 1;
            // A delivery is judged in constant time, unless there are invariants.
            let is_local =
                self.facts.kind == Kind::Network && self.facts.actors > 1 && !self.facts.has_invariants();
            self.work +=
                if is_local || self.facts.kind == Kind::Population { 1 } else { self.witness.n as u64 };
            self.inspect()?;
        }
        Ok(())
    }

    #[inline]
    fn prepare(&mut self, who: usize, progress: &dyn Progress) -> Result<()> {
        let is_rare = self.finished || who >= self.facts.actors || self.work >= self.next_news;
        if is_rare { self.pause(who, progress) } else { Ok(()) }
    }

    /// Runs the next step with the witness's coins, and says whether it is a move.
    fn act(&mut self, who: usize) -> Result<bool> {
        let (step, mut fits) = (self.done + 1, true);
        let (coins, picks) = (&mut self.coins, &mut self.picks);
        picks.clear();
        self.machine.act(who, &mut |fork: Fork| {
            let given = coins.first().filter(|coin| coin.0 == step).and_then(|_| coins.split_off_first());
            let way = given.map_or(0, |coin| coin.1);
            fits &= way < fork.ways();
            picks.push(Pick { fork, way });
            way % fork.ways()
        })?;
        if !fits || coins.first().is_some_and(|coin| coin.0 <= step) {
            return Err(usage!("the witness's coins do not fit step {step}."));
        }
        Ok(self.machine.changed())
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
        if who >= self.facts.actors {
            let (step, last) = (done + 1, self.facts.actors - 1);
            return Err(match self.facts.kind {
                Kind::Network => usage!("step {step} names link {who}, but the last is {last}."),
                _ => usage!("step {step} names process {who}, but n is {n}."),
            });
        }
        if self.work > MAX_WORK {
            return Err(too_long());
        }
        self.next_news = self.work + WORK_BETWEEN_NEWS;
        progress.status("replaying");
        progress.advance(done, total);
        progress.proceed()
    }

    /// Looks at a new state.
    fn inspect(&mut self) -> Result<()> {
        let (done, phase) = (self.done, self.machine.phase()?);
        if phase >= self.phases.len() {
            return Err(refuted(format!("after step {done}, `phase` gives {phase}, which `phases` lacks.")));
        }
        self.phases[self.phase].1 += done - self.phase_began;
        (self.phase, self.phase_began, self.finished) = (phase, done, self.machine.finished()?);
        for property in self.facts.violated(self.machine.unmet(self.finished)?) {
            if self.violations.iter().all(|&(known, _)| known != property) {
                self.violations.push((property, done));
            }
        }
        Ok(())
    }

    pub(super) fn conclude(mut self) -> Result<Replay> {
        self.fairness.check_end(self.done).map_err(refuted)?;
        if let Some((step, _)) = self.coins.first() {
            return Err(usage!("the witness's coins do not fit step {step}."));
        }
        self.inspect()?;
        let is_stuck = matches!(self.witness.shows, Shows::Run | Shows::Deadlock) && !self.finished;
        let mover = if is_stuck { self.machine.mover()? } else { None };
        let hang = self.judge_claim(mover).map_err(refuted)?;
        let counts = self.facts.counters.iter().copied().zip(self.machine.counts().iter().copied());
        let outcomes = self.facts.outcomes(self.machine.unmet(self.finished)?).filter(|_| self.finished);
        let violations =
            self.violations.iter().map(|(name, step)| format!("`{name}` is violated at step {step}"));
        let faults = violations.chain(hang).collect();
        Ok(Replay {
            steps: self.done,
            moves: self.moves,
            phases: self.phases,
            counts: counts.chain(outcomes).collect(),
            finished: self.finished,
            faults,
        })
    }

    /// The deadlock or livelock that the witness shows, or else why it does not show what it claims.
    fn judge_claim(&self, mover: Option<usize>) -> Result<Option<String>, String> {
        let (Witness { n, b, schedule, shows, .. }, step) = (self.witness, self.done);
        match shows {
            Shows::Run if self.finished => Ok(None),
            Shows::Run => Err(match mover {
                Some(_) => {
                    format!("the schedule is truncated: it ends at step {step}, before the run is over.")
                }
                None => format!("the run is not over at its last step, {step}, and nobody can move."),
            }),
            Shows::Prefix(what) => {
                let named = |name: &&str| what == name || what.contains(&format!("`{name}`"));
                let holds = |name: &&str| self.violations.iter().all(|(violated, _)| violated != name);
                match self.facts.violated(u64::MAX).filter(named).find(holds) {
                    Some(name) => {
                        Err(format!("`{name}` is not violated by step {step}, as the witness says."))
                    }
                    None => Ok(None),
                }
            }
            _ if self.finished => {
                Err(format!("this is no {}: the run is over at step {step}.", shows.name()))
            }
            Shows::Deadlock => match mover {
                Some(who) => Err(format!("this is no deadlock: after step {step}, process {who} can move.")),
                None => Ok(Some(format!("deadlock: nobody can move after step {step}"))),
            },
            Shows::Livelock { stem } | Shows::Cycle { stem } => {
                let (kind, is_livelock) = (shows.name(), matches!(shows, Shows::Livelock { .. }));
                if let Some(letter) = self.machine.starved().filter(|_| is_livelock) {
                    return Err(format!(
                        "the loop after step {stem} is unfair: {letter} never arrives in it."
                    ));
                }
                if (is_livelock && self.facts.kind != Kind::Network) || b.is_some() {
                    check_loop(schedule, *n, *b, *stem)?;
                }
                if *stem >= step || !self.machine.is_at_mark() {
                    return Err(format!(
                        "this is no {kind}: the states after steps {stem} and {step} differ."
                    ));
                }
                Ok(is_livelock.then(|| format!("livelock: steps {} to {step} can repeat for ever", stem + 1)))
            }
        }
    }
}

fn too_long() -> Error {
    Error::Limit(format!("the witness is too long: a replay runs at most {MAX_WORK} visits."))
}
