//! The loop that takes every step of the real protocol. Every faster way is tested against it.

use crate::Result;
use crate::schedule::{Scheduler, Visitors};
use crate::system::{End, Instance, Kind, Machine, Measure, Simulator, Source, Terms, Trial};
use rand::RngExt;

/// The steps between two looks for a deadlock, and between two reports.
const STAGE: u64 = 1 << 12;

/// Runs of any protocol, one step at a time, with every property judged after every move.
pub struct Plain;

impl Source for Plain {
    fn simulator<'a>(&'a self, protocol: &'a dyn Instance, terms: &'a Terms) -> Box<dyn Simulator + 'a> {
        let visitors =
            (terms.scheduler != Scheduler::Uniform).then(|| Visitors::new(protocol.facts().n, terms.b));
        Box::new(Loop { protocol, terms, visitors })
    }
}

struct Loop<'a> {
    protocol: &'a dyn Instance,
    terms: &'a Terms,
    visitors: Option<Visitors<u32>>,
}

impl Simulator for Loop<'_> {
    fn run(&mut self, trial: &mut Trial) -> Result<(End, u64)> {
        let Some(visitors) = &mut self.visitors else {
            let actors = self.protocol.facts().actors;
            return step_by_step(self.protocol, self.terms, trial, &mut |machine, trial| {
                let drawn = machine.draw_actor(&mut trial.random);
                let actor = drawn.unwrap_or_else(|| trial.random.random_range(0..actors));
                trial.act(machine, actor)
            });
        };
        visitors.restart(&mut trial.random);
        let (mut random, mut block) = (rand::SeedableRng::from_rng(&mut trial.random), Vec::new());
        step_by_step(self.protocol, self.terms, trial, &mut |machine, trial| {
            if block.is_empty() {
                block.extend(visitors.next_block(&mut random).visitors().iter().rev());
            }
            trial.act(machine, block.pop().map_or(0, |who: u32| who as usize))
        })
    }
}

/// Starts a real run, and lets `step` take one step after another until it ends.
pub fn step_by_step(
    protocol: &dyn Instance,
    terms: &Terms,
    trial: &mut Trial,
    step: &mut dyn FnMut(&mut dyn Machine, &mut Trial) -> Result<()>,
) -> Result<(End, u64)> {
    let (facts, mut machine) = (protocol.facts(), trial.start(protocol, &terms.given)?);
    let (mut steps, mut moves, mut last_move, mut unmet) = (0, 0, 0, 0);
    let end = loop {
        if last_move == steps {
            let finished = machine.finished()?;
            unmet = machine.unmet(finished)?;
            if facts.violated(unmet).next().is_some() {
                break End::Violated(unmet);
            } else if finished {
                break End::Finished;
            }
        }
        trial.course.iter_mut().for_each(|course| course.note(steps, false, || machine.census()));
        let is_capped =
            if facts.kind == Kind::Network { steps.max(machine.counts()[0]) } else { steps } >= terms.cap;
        let is_still = steps > last_move && (steps - last_move).is_multiple_of(STAGE.max(facts.n as u64));
        if (is_capped || is_still || facts.kind == Kind::Network) && machine.mover()?.is_none() {
            break End::Deadlock;
        } else if is_capped {
            break End::Capped;
        }
        step(machine.as_mut(), trial)?;
        steps += 1;
        if machine.changed() {
            (moves, last_move) = (moves + 1, steps);
        }
        if steps.is_multiple_of(STAGE) {
            (trial.report)(steps)?;
        }
    };
    trial.course.iter_mut().for_each(|course| course.note(steps, true, || machine.census()));
    let count = match terms.measure {
        Measure::Steps => steps,
        Measure::Moves => moves,
        Measure::Counter(index) => machine.counts()[index],
        Measure::Outcome(index) => u64::from(end == End::Finished) & !unmet >> index,
    };
    Ok((end, count))
}
