//! Many interactions at once, exactly in distribution (Berenbrink, Hammer, Kaaser, Meyer, Penschuck and Tran, 2020).
//!
//! Agents that have not met in a batch are exchangeable, so a meeting of two of them need not be looked
//! at yet. It is only counted, and stays *delayed* until one of the two comes again or the batch ends.

use super::hypergeometric::hypergeometric;
use super::meetings::{Counts, Pair};
use super::simulator::Run;
use crate::system::Stop;
use conclave_model::Population;
use rand::RngExt;
use rand_distr::{Binomial, Distribution, Exp1};

/// The agents of a batch. The run's census holds those that are untouched or delayed.
#[derive(Default)]
pub(super) struct Batch {
    /// The agents that have met, and whose states are known.
    updated: Counts,
    updated_count: u64,
    /// The number of delayed meetings.
    delayed: u64,
    initiators: Vec<(u32, u64)>,
}

impl<P: Population> Run<'_, '_, '_, P> {
    /// Makes `length` interactions, where 4·`length` ≤ n.
    pub(super) fn batch(&mut self, batch: &mut Batch, length: u64) -> Result<(), Stop> {
        let n = self.n as f64;
        // The ordered pairs that hold one of `touched` agents. Their number grows, so it is drawn by thinning.
        let colliding = |touched: f64| touched * (2.0 * n - touched - 1.0);
        let most = colliding(2.0 * length as f64);
        let (scale, mut left) = (-1.0 / (-most / (n * (n - 1.0))).ln_1p(), length);
        loop {
            let wait: f64 = Exp1.sample(&mut self.trial.random);
            let apart = ((wait * scale) as u64).min(left);
            (batch.delayed, left) = (batch.delayed + apart, left - apart);
            if left == 0 {
                break;
            }
            left -= 1;
            let (touched, draw) =
                ((2 * batch.delayed + batch.updated_count) as f64, most * self.trial.random.random::<f64>());
            let mixed = touched * (n - touched);
            if draw >= colliding(touched) {
                batch.delayed += 1;
                continue;
            }
            let initiator = if draw < mixed { self.untouched(batch, 0) } else { self.touched(batch, 0)? };
            let responder = if mixed <= draw && draw < 2.0 * mixed {
                self.untouched(batch, 1)
            } else {
                self.touched(batch, 1)?
            };
            self.meet([initiator, responder])?.into_iter().for_each(|state| batch.updated.add(state, 1));
            batch.updated_count += 2;
        }
        self.resolve(batch)?;
        for index in 0..batch.updated.present.len() {
            let state = batch.updated.present[index];
            self.counts.add(state, batch.updated.get(state));
            batch.updated.remove(state, batch.updated.get(state));
        }
        batch.updated.tidy();
        (batch.updated_count, batch.delayed) = (0, 0);
        Ok(())
    }

    /// Takes an agent out of the census, while `held` are in neither that nor the updated ones.
    #[inline]
    fn untouched(&mut self, batch: &Batch, held: u64) -> u32 {
        self.counts.take(self.trial.random.random_range(0..self.n - batch.updated_count - held))
    }

    /// Takes out an agent that has met before. If that meeting is delayed, it is made now.
    #[inline]
    fn touched(&mut self, batch: &mut Batch, held: u64) -> Result<u32, Stop> {
        let place = self.trial.random.random_range(0..2 * batch.delayed + batch.updated_count);
        if place < batch.updated_count {
            batch.updated_count -= 1;
            return Ok(batch.updated.take(place));
        }
        let pair = [self.untouched(batch, held), self.untouched(batch, held + 1)];
        let (after, side) = (self.meet(pair)?, place as usize % 2);
        batch.updated.add(after[1 - side], 1);
        (batch.delayed, batch.updated_count) = (batch.delayed - 1, batch.updated_count + 1);
        Ok(after[side])
    }

    /// Makes the delayed meetings: it draws the initiators, and then the responders of each kind of them.
    fn resolve(&mut self, batch: &mut Batch) -> Result<(), Stop> {
        let (mut pool, mut initiators) =
            (self.n - batch.updated_count, std::mem::take(&mut batch.initiators));
        initiators.clear();
        self.draw(&mut pool, batch.delayed, |_, state, count| {
            initiators.push((state, count));
            Ok(())
        })?;
        for &(initiator, count) in &initiators {
            let mut is_idle = true;
            for &responder in self.counts.present.iter().filter(|&&state| self.counts.get(state) > 0) {
                is_idle = is_idle && self.meetings.meet([initiator, responder])?.is_empty();
            }
            // Responders who stay as they are need not be drawn.
            if is_idle {
                batch.updated.add(initiator, count);
                self.defer(None, count);
            } else {
                self.draw(&mut pool, count, |run, responder, count| {
                    run.meet_all(batch, [initiator, responder], count)
                })?;
            }
        }
        batch.initiators = initiators;
        self.write_deferred()
    }

    /// Takes `draws` of the `pool` agents out of the census, and tells `each` how many have each state.
    #[inline]
    fn draw(
        &mut self,
        pool: &mut u64,
        mut draws: u64,
        mut each: impl FnMut(&mut Self, u32, u64) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let mut rest = *pool;
        *pool -= draws;
        for index in 0..self.counts.present.len() {
            let state = self.counts.present[index];
            let count = hypergeometric(rest, self.counts.get(state), draws, &mut self.trial.random);
            (rest, draws) = (rest - self.counts.get(state), draws - count);
            if count > 0 {
                self.counts.remove(state, count);
                each(self, state, count)?;
            }
        }
        Ok(())
    }

    /// Makes `count` meetings of one pair of states.
    #[inline]
    fn meet_all(&mut self, batch: &mut Batch, pair: Pair, mut count: u64) -> Result<(), Stop> {
        let (outcomes, mut rest) = (self.meetings.meet(pair)?, 1.0);
        if outcomes.is_empty() {
            pair.into_iter().for_each(|state| batch.updated.add(state, count));
            self.defer(None, count);
        }
        for index in outcomes.clone() {
            let outcome = self.meetings.outcomes[index];
            let chance = self.meetings.branch(outcome).probability;
            let coins =
                (index + 1 < outcomes.end).then(|| Binomial::new(count, chance / rest).ok()).flatten();
            let times = coins.map_or(count, |coins| coins.sample(&mut self.trial.random));
            (count, rest) = (count - times, rest - chance);
            if times > 0 {
                outcome.after.into_iter().for_each(|state| batch.updated.add(state, times));
                self.score(outcome, times)?;
                self.defer(Some((pair, outcome)), times);
            }
        }
        Ok(())
    }
}
