//! The loop that takes every step of the real protocol. Every faster way is tested against it.

use crate::schedule::{Scheduler, Visitors};
use crate::system::{End, Facts, Instance, Kind, Machine, Measure, Simulator, Source, Terms, Trial};
use crate::{Error, Result};
use rand::RngExt;

/// The steps of a run that are all tried twice, over the run's number.
const AUDITED: u64 = 1 << 10;
/// The memory that a state may take for each byte that it is seen to own: spare room, and copies.
const OVERHEAD: u64 = 6;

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
        self.visitors.iter_mut().for_each(|visitors| visitors.restart(&mut trial.random));
        let actors = self.protocol.facts().actors as u64;
        step_by_step(self.protocol, self.terms, trial, &mut |machine, trial| {
            let actor =
                self.visitors.as_mut().map(Visitors::next).or_else(|| machine.draw_actor(&mut trial.random));
            let actor = actor.unwrap_or_else(|| trial.random.random_range(0..actors) as usize);
            trial.act(machine, actor)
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
    let mut machine = trial.start(protocol, &terms.given)?;
    let ending =
        drive((machine.as_mut(), protocol.facts()), terms, trial, (0, 0), &mut |machine, trial, _, _| {
            step(machine, trial)?;
            Ok((1, machine.changed().into()))
        });
    ending.map(|(end, count, _)| (end, count))
}

/// Is told the steps so far and the most to take. Takes some, and gives their number and that of their moves.
type Advance<'a> = dyn FnMut(&mut dyn Machine, &mut Trial, u64, u64) -> Result<(u64, u64)> + 'a;

/// Takes a real run on from so many steps and moves. Gives its end, what it counted and its steps.
pub(super) fn drive(
    (machine, facts): (&mut dyn Machine, &Facts),
    terms: &Terms,
    trial: &mut Trial,
    (mut steps, mut moves): (u64, u64),
    advance: &mut Advance,
) -> Result<(End, u64, u64)> {
    let (n, is_network, first_bytes) =
        (facts.n as u64, facts.kind == Kind::Network, machine.weigh().0 as u64);
    let (mut next_report, mut weighed, mut copied) = (steps + stride(facts.n), (steps, first_bytes), 0_u64);
    // A look for a deadlock may try everybody, so looks are ever rarer.
    let mut next_look = if steps > 0 { steps } else { n.saturating_mul(64 + first_bytes / 4).max(1 << 12) };
    let (mut has_moved, mut unmet) = (true, 0);
    let end = loop {
        if has_moved {
            let finished;
            (finished, unmet) = verdict(machine)?;
            if let Some(end) = End::of(facts, finished, unmet) {
                break end;
            }
        }
        trial.course.iter_mut().for_each(|course| course.note(steps, false, || machine.census()));
        let is_capped = if is_network { steps.max(machine.counts()[0]) } else { steps } >= terms.cap;
        if is_capped || is_network || steps >= next_look {
            next_look = steps.saturating_mul(2);
            if let Ok(None) = machine.mover() {
                break End::Deadlock;
            } else if is_capped {
                break End::Capped;
            }
        }
        let (taken, moved) = advance(machine, trial, steps, terms.cap.min(next_report) - steps)?;
        (steps, moves, has_moved) = (steps + taken, moves + moved, moved > 0);
        if steps >= next_report {
            next_report = steps + stride(facts.n);
            (trial.report)(steps)?;
            if steps - weighed.0 >= n.max((weighed.1 / 64).min(steps / 8)) {
                let (bytes, part) = machine.weigh();
                let grown = (bytes as u64).saturating_sub(first_bytes);
                // To count moves, each is compared with a copy.
                copied +=
                    if terms.measure == Measure::Moves { (steps - weighed.0) * (grown >> 10) } else { 0 };
                weighed = (steps, bytes as u64);
                check_growth(facts, terms, part, grown, copied)?;
            }
        }
    };
    trial.course.iter_mut().for_each(|course| course.note(steps, true, || machine.census()));
    Ok((end, end.count(terms.measure, (steps, moves), machine.counts(), unmet), steps))
}

fn check_growth(facts: &Facts, terms: &Terms, part: &str, bytes: u64, work: u64) -> Result<()> {
    let limit = if bytes * OVERHEAD * rayon::current_num_threads() as u64 > terms.limits.bytes() {
        "--memory"
    } else if work > terms.limits.states {
        "--max-states"
    } else {
        return Ok(());
    };
    Err(Error::Limit(format!(
        "in a run of `{}` at n = {}, {part} keeps growing. If it stays finite, raise {limit}.",
        facts.name, facts.n
    )))
}

/// Whether the run is over, and the conditions that do not hold.
pub(super) fn verdict(machine: &dyn Machine) -> Result<(bool, u64)> {
    let finished = machine.finished()?;
    Ok((finished, machine.unmet(finished)?))
}

/// The visits between two reports. Each may be judged by going through all processes.
pub(super) fn stride(n: usize) -> u64 {
    ((1 << 24) / n as u64).clamp(1 << 6, 1 << 12)
}

/// Whether this visit, counted from 1, is first tried twice to see that the results agree.
pub(super) fn is_audited(run: u64, visit: u64) -> bool {
    run.saturating_mul(visit) <= AUDITED || visit % (1 << 16) == 1 + (1 << 12)
}
