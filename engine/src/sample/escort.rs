//! Follows a run of classes with real processes: to judge payloads, to take over, or to write it down.

use super::classes::Classes;
use super::members::Members;
use super::plain::is_audited;
use crate::Result;
use crate::schedule::Random;
use crate::system::{End, Facts, Machine, Pick, Tape, Trial};
use conclave_model::When;

pub(super) struct Escort<'a> {
    pub(super) facts: &'a Facts,
    pub(super) members: &'a mut Members,
    /// The real run, which takes every visit that is not known to be idle.
    pub(super) machine: Option<Box<dyn Machine + 'a>>,
    /// For what the classes do not see: who of a class comes, and the inputs in payloads.
    pub(super) random: Random,
    /// The inputs that were chosen at first visits.
    pub(super) inputs: Vec<(usize, Pick)>,
    /// What only the real run has found.
    pub(super) fault: Option<Result<End>>,
    /// Whether the visit at which the classes lost the run was a move.
    pub(super) last_moved: bool,
    pub(super) visits: u64,
}

impl<'a> Escort<'a> {
    pub(super) fn new(facts: &'a Facts, members: &'a mut Members, random: Random) -> Self {
        Self {
            facts,
            members,
            machine: None,
            random,
            inputs: Vec::new(),
            fault: None,
            last_moved: false,
            visits: 0,
        }
    }

    /// Whether `classes` may make another visit.
    pub(super) fn allows(&self, classes: &impl Classes) -> bool {
        self.fault.is_none() && classes.awake().members > 0
    }

    /// Follows the visit that `who` has just made, and that is already recorded as a step.
    pub(super) fn follow(&mut self, who: usize, classes: &impl Classes, trial: &mut Trial) {
        for &pick in classes.picks() {
            if pick.is_input() { self.inputs.push((who, pick)) } else { trial.record_way(pick.way) }
        }
        self.visits += 1;
        self.fault = self.act(who, classes, trial).transpose();
    }

    fn act(&mut self, who: usize, classes: &impl Classes, trial: &mut Trial) -> Result<Option<End>> {
        let Some(machine) = &mut self.machine else { return Ok(None) };
        if is_audited(trial.number, self.visits) && !machine.is_repeatable(who) {
            return Err(self.facts.error("visit", Tape::two_results()));
        }
        let mut picks = classes.picks().iter();
        let mut chooser = |fork| {
            picks.next().filter(|pick| pick.fork == fork).map_or_else(|| trial.toss(fork), |pick| pick.way)
        };
        if classes.awake().members == 0 && classes.end().is_none() {
            machine.catch_up(true)?;
            machine.act(who, &mut chooser)?;
            self.last_moved = machine.changed();
            return Ok(None);
        }
        machine.act_lazily(who, &mut chooser)?;
        self.judge(classes)
    }

    /// Judges the `always` properties that `classes` cannot, unless the run is at its end.
    pub(super) fn judge(&mut self, classes: &impl Classes) -> Result<Option<End>> {
        let (unjudged, conditions) = (classes.unjudged(), self.facts.conditions.iter());
        let is_due =
            conditions.zip(0..).any(|(one, index)| one.1 == When::Always && unjudged >> index & 1 == 1);
        let Some(machine) = self.machine.as_mut().filter(|_| is_due && classes.awake().members > 0) else {
            return Ok(None);
        };
        machine.catch_up(false)?;
        let unmet = machine.unmet(false)?;
        Ok((unmet != 0).then_some(End::Violated(unmet)))
    }
}
