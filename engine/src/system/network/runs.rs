//! Whole runs of a network, for samples and for the search.

use super::machine::Running;
use crate::Result;
use crate::system::{End, Given, Machine, Measure, Simulator, Terms, Trial};
use conclave_model::Network;

/// The handlers run between two reports.
const STAGE: u64 = 1 << 18;

/// Which message arrives next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    /// Any, with equal chances.
    Uniform,
    /// One of the latest, so that a few messages run far ahead.
    Deep,
    /// One from each link in turn, so that all keep abreast.
    Wide,
}

/// How to run.
#[derive(Clone, Copy)]
pub(super) struct Play {
    pub(super) order: Order,
    pub(super) measure: Measure,
    /// Whether every coin and choice goes way 0, and is not drawn.
    pub(super) is_rigged: bool,
    /// Whether a scheduler seeks the run, so that any loop can be repeated and invariants can wait.
    pub(super) is_sought: bool,
    /// The most steps or messages.
    pub(super) cap: u64,
    /// The most handlers to run.
    pub(super) work: u64,
}

/// A state has come again.
#[derive(Clone, Copy)]
pub(super) struct Lap {
    /// The step after which it was first.
    pub(super) stem: u64,
    /// What the run had counted by then.
    pub(super) count: u64,
    /// Whether no coin and no scheduler could have ended the run on the way.
    pub(super) is_forced: bool,
}

impl<N: Network> Running<'_, N> {
    /// Makes one run, up to its end or the end of a lap. Also gives the handlers that it ran.
    pub(super) fn play(
        &mut self,
        play: Play,
        given: &Given,
        trial: &mut Trial,
    ) -> Result<(Result<End, Lap>, u64)> {
        trial.begin(given, |starter| self.start(starter))?;
        let instance = self.instance;
        let (nodes, commute) = (instance.wiring.nodes() as u64, instance.deliveries_commute());
        let (judges, per_step) = (
            instance.facts.has_invariants() && !play.is_sought,
            if instance.in_rounds() { nodes } else { 1 },
        );
        // Brent's method: the state is marked at ever longer intervals, and compared when its actor comes again.
        let (mut lap, mut next_mark) =
            (None::<(Lap, usize)>, if play.is_sought { 1 } else { 64 + 16 * nodes / per_step });
        let (mut steps, mut work, mut next_report, mut actor) = (0, nodes, STAGE, 0);
        let end = loop {
            let finished = self.finished()?;
            if finished || judges {
                let unmet = self.unmet(finished)?;
                if instance.facts.violated(unmet).next().is_some() {
                    break Ok(End::Violated(unmet));
                }
            }
            if finished || (instance.finished.is_some() && self.is_quiet()) {
                break Ok(if finished { End::Finished } else { End::Deadlock });
            } else if steps.max(self.counts()[0]) >= play.cap || work >= play.work {
                break Ok(End::Capped);
            }
            let tickets = self.post.tickets();
            actor = match play.order {
                _ if tickets == 0 => 0,
                Order::Uniform if !commute || judges || steps < STAGE * 16 => {
                    self.draw_actor(&mut trial.random).unwrap_or(0)
                }
                // Here order changes no measure, and in this one an endless run soon repeats a state.
                _ if commute => self.post.next_busy(actor).unwrap_or(0),
                Order::Wide => self.post.holder(steps as usize % tickets),
                _ => self.post.holder(tickets - 1),
            };
            let mut is_forced = tickets <= 1 || commute;
            trial.record(actor, 1)?;
            self.act(actor, &mut |fork| {
                is_forced = false;
                if play.is_rigged { 0 } else { trial.toss(fork) }
            })?;
            (steps, work) = (steps + 1, work + per_step);
            if let Some((so_far, marked)) = &mut lap {
                so_far.is_forced &= is_forced;
                if !play.is_sought && !is_forced {
                    lap = None;
                } else if actor == *marked && self.is_at_mark() {
                    break Err(*so_far);
                }
            }
            if steps == next_mark {
                self.mark();
                (lap, next_mark) = (
                    Some((
                        Lap {
                            stem: steps,
                            count: self.measured(play.measure, Ok(End::Capped))?,
                            is_forced: true,
                        },
                        actor,
                    )),
                    2 * steps,
                );
            }
            if work >= next_report {
                next_report = work + STAGE;
                (trial.report)(steps)?;
            }
        };
        Ok((end, work))
    }

    /// What the run has counted of `measure`, now that it has come to this `end`.
    pub(super) fn measured(&self, measure: Measure, end: Result<End, Lap>) -> Result<u64> {
        Ok(match (measure, end) {
            (Measure::Outcome(index), Ok(End::Finished)) => !self.unmet(true)? >> index & 1,
            (Measure::Outcome(_), _) => 0,
            (Measure::Counter(index), _) => self.counts()[index],
            (Measure::Steps | Measure::Moves, _) => self.counts()[0],
        })
    }
}

impl<N: Network> Simulator for (Running<'_, N>, &Terms) {
    fn run(&mut self, trial: &mut Trial) -> Result<(End, u64)> {
        let (machine, Terms { measure, cap, given, .. }) = self;
        let play = Play {
            order: Order::Uniform,
            measure: *measure,
            is_rigged: false,
            is_sought: false,
            cap: *cap,
            work: u64::MAX,
        };
        match machine.play(play, given, trial)?.0 {
            Ok(end) => Ok((end, machine.measured(*measure, Ok(end))?)),
            Err(Lap { stem, .. }) => {
                let what = format!(
                    "the network never falls quiet: the state after step {stem} comes again and again"
                );
                Err(machine.instance.facts.fault(&what, None))
            }
        }
    }
}
