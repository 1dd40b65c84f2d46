//! Random runs on the census alone, in memory that does not grow with n.
//!
//! A run goes on in whichever of three ways is cheapest, and each is exact in distribution: a batch, a
//! geometric wait for the next pair that is not idle, or one plain interaction.

use super::Agents;
use super::agents::Members;
use super::meetings::{Counts, Meetings, Outcome, Pair};
use super::urn::Batch;
use crate::system::{End, Instance, Measure, Simulator, Stop, Terms, Trial};
use crate::{Error, Result};
use conclave_model::Population;
use conclave_model::host::Halt;
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::{Distribution, Exp1};

/// A batch is this many times √n long, for each state that is present.
const BATCH_LENGTH: f64 = 0.7;
/// A batch costs about as much as this many waits.
const BATCH_COST: f64 = 24.0;
/// With this many states or fewer, a wait costs no more than a plain interaction.
const FEW_STATES: u64 = 4;
/// The work between two reports, in pairs of states looked at.
const STAGE: u64 = 1 << 16;

pub(super) struct Sampler<'a, P: Population> {
    instance: &'a Agents<P>,
    terms: &'a Terms,
    meetings: Meetings<'a, P>,
}

/// One run in progress.
pub(super) struct Run<'a, 'r, 't, P: Population> {
    instance: &'a Agents<P>,
    terms: &'a Terms,
    pub(super) meetings: &'r mut Meetings<'a, P>,
    pub(super) trial: &'r mut Trial<'t>,
    pub(super) n: u64,
    pub(super) counts: Counts,
    steps: u64,
    /// The moves so far, or the counter that is measured.
    score: u64,
    /// The real agents, if the run is recorded.
    members: Option<Members>,
    /// The meetings of a batch that are still to be recorded. `None` is an idle one.
    deferred: Vec<Option<(Pair, Outcome)>>,
    /// The pairs that are not idle, each with its number of ordered pairs of agents.
    active: Vec<(Pair, f64)>,
}

impl<'a, P: Population> Sampler<'a, P> {
    pub(super) fn new(instance: &'a Agents<P>, terms: &'a Terms) -> Self {
        Self { instance, terms, meetings: Meetings::unreduced(instance, terms.measure, terms.limits) }
    }
}

impl<P: Population> Simulator for Sampler<'_, P> {
    fn run(&mut self, trial: &mut Trial) -> Result<(End, u64)> {
        let (instance, terms) = (self.instance, self.terms);
        if self.meetings.bytes() > self.meetings.room / 8 {
            *self = Self::new(instance, terms);
        }
        let census = trial.begin(&terms.given, |starter| instance.real_census(starter))?;
        let (census, mut members) = (self.meetings.number(&census), None);
        if trial.witness.is_some() {
            instance.check_agents()?;
            members = Some(Members::new(&census, trial.number));
        }
        let (meetings, n, counts) = (&mut self.meetings, instance.facts().n as u64, Counts::of(&census));
        let (steps, score, deferred, active) = Default::default();
        let mut run =
            Run { instance, terms, meetings, trial, n, counts, steps, score, members, deferred, active };
        run.finish().map_err(|stop| {
            if let Some((pair, picks)) = run.meetings.take_failure()
                && let Some((members, witness)) = run.members.as_mut().zip(run.trial.witness.as_mut())
            {
                members.meet(pair, pair, &picks, witness);
            }
            instance.error(stop)
        })
    }
}

impl<P: Population> Run<'_, '_, '_, P> {
    fn finish(&mut self) -> Result<(End, u64), Stop> {
        let (instance, root) = (self.instance, (self.n as f64).sqrt());
        // Any other condition might hold only inside a batch.
        let is_watched = instance.facts().call("finished", || instance.protocol().finished().is_some())?
            || instance.facts().has_invariants();
        let (mut batch, mut idle, mut work) = (Batch::default(), 0, 0);
        let (end, unmet) = loop {
            if idle == 0 {
                self.counts.tidy();
                self.plot(false);
                if let Some(ending) = self.judge(is_watched)? {
                    break ending;
                }
            }
            let (left, states) = (self.terms.cap - self.steps, self.counts.present.len() as u64);
            if left == 0 {
                break (End::Capped, 0);
            } else if work > STAGE {
                (self.trial.report)(self.steps)?;
                work = 0;
            }
            let may_batch = !is_watched && root > (3 * states * states) as f64;
            if !may_batch && states > FEW_STATES && idle < states {
                let pair = [self.n, self.n - 1]
                    .map(|pool| self.counts.take(self.trial.random.random_range(0..pool)));
                idle = if self.step(pair)? { 0 } else { idle + 1 };
                work += states;
                continue;
            }
            let (weight, safe) = self.weigh()?;
            let chance = (weight / (self.n as f64 * (self.n - 1) as f64)).min(1.0);
            let length = ((BATCH_LENGTH * states as f64 * root) as u64).min(safe).min(left);
            if may_batch && chance * length as f64 > BATCH_COST {
                self.reserve(length)?;
                self.batch(&mut batch, length)?;
                (self.steps, work) = (self.steps + length, work + 16 * states * states);
            } else {
                self.wait(weight, chance, left)?;
            }
            (idle, work) = (0, work + states * states);
        };
        self.plot(true);
        let count = match self.terms.measure {
            Measure::Steps => self.steps,
            Measure::Moves | Measure::Counter(_) => self.score,
            Measure::Outcome(index) => u64::from(end == End::Finished) & !unmet >> index,
        };
        Ok((end, count))
    }

    /// How the run ends here, if it does, and the conditions that are then unmet.
    #[inline]
    fn judge(&mut self, is_watched: bool) -> Result<Option<(End, u64)>, Stop> {
        let (instance, states) = (self.instance, self.meetings.table.locals.all());
        let settled = if is_watched {
            self.counts.view(states, |census| instance.is_settled(false, census))?
        } else {
            None
        };
        let is_silent = settled != Some(true) && self.counts.productive(self.meetings)?.is_none();
        if !is_watched && !is_silent {
            return Ok(None);
        }
        let (finished, states) = (settled.unwrap_or(is_silent), self.meetings.table.locals.all());
        let unmet = self.counts.view(states, |census| instance.unmet(false, census, finished, &mut 0))?;
        let end = match instance.facts().violated(unmet).next() {
            Some(_) => Some(End::Violated(unmet)),
            None if finished => Some(End::Finished),
            None => is_silent.then_some(End::Deadlock),
        };
        Ok(end.map(|end| (end, unmet)))
    }

    /// Lists the active pairs. Gives their weight, and a number of steps that cannot silence the census.
    #[inline]
    fn weigh(&mut self) -> Result<(f64, u64), Stop> {
        let (mut total, mut most) = (0.0, 0);
        self.active.clear();
        for pair @ [a, b] in self.counts.pairs() {
            if !self.meetings.meet(pair)?.is_empty() {
                let (first, second) = (self.counts.get(a), self.counts.get(b) - u64::from(a == b));
                total += first as f64 * second as f64;
                self.active.push((pair, total));
                if first.min(second) > most && self.meetings.is_productive(pair)? {
                    most = first.min(second);
                }
            }
        }
        // A step takes at most two agents from each state of that pair.
        Ok((total, (most.saturating_sub(1) / 2).min(self.n / 4)))
    }

    /// Skips the idle interactions, and makes the next one unless the cap comes first.
    #[inline]
    fn wait(&mut self, weight: f64, chance: f64, left: u64) -> Result<(), Stop> {
        let wait: f64 = Exp1.sample(&mut self.trial.random);
        let idle = ((wait / -(-chance).ln_1p()) as u64).min(left);
        self.reserve(idle)?;
        self.steps += idle;
        if let Some((members, witness)) = self.members.as_mut().zip(self.trial.witness.as_mut()) {
            (0..idle).try_for_each(|_| members.idle(self.meetings, witness))?;
        }
        self.plot(false);
        if idle < left {
            let place = weight * self.trial.random.random::<f64>();
            let pair = self.active
                [self.active.partition_point(|active| active.1 <= place).min(self.active.len() - 1)]
            .0;
            pair.into_iter().for_each(|state| self.counts.remove(state, 1));
            self.step(pair)?;
        }
        Ok(())
    }

    /// One interaction of two agents that have been taken out of the census. Says whether they change.
    #[inline]
    fn step(&mut self, pair: Pair) -> Result<bool, Stop> {
        self.reserve(1)?;
        let after = self.meet(pair)?;
        after.into_iter().for_each(|state| self.counts.add(state, 1));
        self.steps += 1;
        Ok(after != pair)
    }

    /// Draws, scores and records one meeting, and gives the states after it.
    #[inline]
    pub(super) fn meet(&mut self, pair: Pair) -> Result<Pair, Stop> {
        let found = self.meetings.meet(pair)?;
        let outcome = match &self.meetings.outcomes[found] {
            [] => None,
            &[only] => Some(only),
            [outcomes @ .., last] => {
                let mut place: f64 = self.trial.random.random();
                let holds_place = |outcome: &&Outcome| {
                    place -= self.meetings.branch(**outcome).probability;
                    place < 0.0
                };
                Some(*outcomes.iter().find(holds_place).unwrap_or(last))
            }
        };
        let after = outcome.map_or(pair, |outcome| outcome.after);
        if let Some((members, witness)) = self.members.as_mut().zip(self.trial.witness.as_mut()) {
            members.meet(
                pair,
                after,
                outcome.map_or(&[], |outcome| &self.meetings.branch(outcome).picks),
                witness,
            );
        }
        outcome.map_or(Ok(()), |outcome| self.score(outcome, 1))?;
        Ok(after)
    }

    #[inline]
    pub(super) fn score(&mut self, outcome: Outcome, times: u64) -> Result<(), Stop> {
        let branch = self.meetings.branch(outcome);
        let each = if self.terms.measure == Measure::Moves { branch.changes.into() } else { branch.count };
        let overflow =
            || self.instance.facts().stop("meet", Halt::Limit("took its counter to 2⁶⁴ or more".into()));
        self.score =
            each.checked_mul(times).and_then(|more| more.checked_add(self.score)).ok_or_else(overflow)?;
        Ok(())
    }

    #[inline]
    pub(super) fn defer(&mut self, meeting: Option<(Pair, Outcome)>, times: u64) {
        if self.members.is_some() {
            self.deferred.extend((0..times).map(|_| meeting));
        }
    }

    /// No agent is in two deferred meetings, so they may come in any order.
    pub(super) fn write_deferred(&mut self) -> Result<(), Stop> {
        let Some((members, witness)) = self.members.as_mut().zip(self.trial.witness.as_mut()) else {
            return Ok(());
        };
        self.deferred.shuffle(&mut members.random);
        for meeting in self.deferred.drain(..) {
            match meeting {
                Some((pair, outcome)) => {
                    members.meet(pair, outcome.after, &self.meetings.branch(outcome).picks, witness)
                }
                None => members.idle(self.meetings, witness)?,
            }
        }
        Ok(())
    }

    /// Refuses to record more steps than fit in memory.
    #[inline]
    fn reserve(&self, steps: u64) -> Result<(), Stop> {
        let most = self.terms.limits.bytes() / 64;
        match &self.trial.witness {
            Some(witness) if witness.coins.len() as u64 + steps > most => Err(Error::Limit(format!(
                "run {} is too long to write out in {} MiB. Raise --memory, or add --cap {} to save its beginning.",
                self.trial.number, self.terms.limits.memory, self.steps.max(1)
            )).into()),
            _ => Ok(()),
        }
    }

    #[inline]
    fn plot(&mut self, is_last: bool) {
        if let Some(course) = &mut self.trial.course {
            course.note(self.steps, is_last, || self.counts.named(self.meetings.table.locals.all()));
        }
    }
}
