//! What ends a run, and the checks made while it lasts.

use super::runner::{Leg, Runner};

/// Why a run stopped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum End {
    Finished,
    Capped,
    Deadlock,
    /// The run finished, but these properties do not hold.
    Violated(Vec<&'static str>),
    /// This process could move, although the hints said that it could not.
    FalseHint(usize),
}

/// Tells a run when to pause, and looks it over in each pause. It never affects a sound run.
///
/// Every run pauses after each stage, a fixed number of visits. A few runs pause far more often,
/// so that the hints are tried in many states.
pub(super) struct Watch<'a> {
    n: u32,
    close: bool,
    stage: u32,
    left_in_stage: u32,
    moved_in_stage: bool,
    visits: u64,
    /// Told the steps so far after each stage.
    report: &'a dyn Fn(u64),
}

impl<'a> Watch<'a> {
    /// The watch on run `number`, counted from 1.
    pub(super) fn new(n: usize, number: u64, report: &'a dyn Fn(u64)) -> Self {
        let power_of_four = number.is_power_of_two() && number.ilog2().is_multiple_of(2);
        let close = power_of_four || number.saturating_mul((n * n) as u64) <= 4096;
        let stage = (64 * n as u32).max(1 << 16);
        Self { n: n as u32, close, stage, left_in_stage: stage, moved_in_stage: false, visits: 0, report }
    }

    /// The most visits before the next pause.
    pub(super) fn budget(&self) -> u32 {
        // An odd stride does not fall into step with two processes that take turns.
        let stride = if self.close { (u64::from(self.n / 16) + self.visits / 4096) | 1 } else { u64::MAX };
        stride.min(self.left_in_stage.into()) as u32
    }

    /// Whether `leg` is the last of its stage.
    pub(super) fn ends_stage(&self, leg: Leg) -> bool {
        leg.visits == self.left_in_stage
    }

    /// Looks at the run after `leg`, which brought it to at least `steps`.
    pub(super) fn inspect(&mut self, runner: &mut dyn Runner, leg: Leg, steps: u64) -> Option<End> {
        let paused = leg.visits == self.budget() || runner.listening() == 0;
        self.visits += u64::from(leg.visits);
        self.left_in_stage -= leg.visits;
        self.moved_in_stage |= leg.moved;
        if runner.finished() {
            let violated = runner.violated();
            return Some(if violated.is_empty() { End::Finished } else { End::Violated(violated) });
        }
        if (paused || self.close && self.visits == 0)
            && let Some(who) = runner.audit()
        {
            return Some(End::FalseHint(who));
        }
        let mut still = runner.listening() == 0;
        if self.left_in_stage == 0 {
            still |= !self.moved_in_stage;
            (self.left_in_stage, self.moved_in_stage) = (self.stage, false);
            (self.report)(steps);
        }
        (still && runner.deadlocked()).then_some(End::Deadlock)
    }
}
