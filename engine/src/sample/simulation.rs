//! Whole runs over shared memory, each by the method chosen for it.
//!
//! A run is first made as cheaply as may do. If it then needs its payloads or its idle steps, it is made
//! again from the same random numbers, so a second try never biases it.

use super::classes::Classes;
use super::escort::Escort;
use super::lumps::Lumps;
use super::members::Members;
use super::method::{Known, Method, Methods, PILOTS, Pilot};
use super::plain::{drive, verdict};
use super::turns;
use super::waits::Waits;
use super::walk::Walk;
use crate::schedule::{Id, Random, Scheduler, Visitors, branch_off};
use crate::system::{End, Instance, Measure, Simulator, Tape, Terms, Trial, draw};
use crate::{Progress, Result};
use conclave_model::host::Fork;
use rustc_hash::FxHashMap;

/// So many steps of the real run take about as long as one visit by class.
const STEPS_A_VISIT: u64 = 4;
/// Runs are remembered by their inputs only if there are at most so many of each.
const FEW_INPUTS: usize = 32;
const FEW_RUNS: usize = 1 << 12;

pub(super) struct Simulation<'a, I> {
    methods: &'a Methods,
    protocol: &'a dyn Instance,
    terms: &'a Terms,
    pilot: Option<Pilot>,
    known: Known,
    /// The end of the only run from an origin, or from a few inputs, where nothing else is left to chance.
    certain: FxHashMap<(Option<usize>, Vec<u32>), (End, u64)>,
    /// For the runs that carry payloads, which are few, and for the others.
    lumps: [Option<Lumps<'a>>; 2],
    members: Members,
    stepper: Stepper<I>,
    /// Room for a class or a visitor for each process or step.
    buffer: Vec<u32>,
}

struct Stepper<I> {
    waits: Waits,
    visitors: Visitors<I>,
}

/// What one try at a run carries besides the classes.
#[derive(Clone, Copy, PartialEq)]
struct Try {
    is_real: bool,
    /// Whether every step has its place, which under `uniform` takes an earlier try.
    is_spelled: bool,
}

/// A run's end and its count, or else what it takes to find them.
type Tried = Result<(End, u64), Try>;

impl<I: Id> Simulator for Simulation<'_, I> {
    fn run(&mut self, trial: &mut Trial) -> Result<(End, u64)> {
        let pilots = Method::Lumped { is_real: true, unjudged: 0 };
        if trial.number == 1 && trial.witness.is_none() {
            let mut known = self.methods.pilot.lock().expect("the engine does not panic");
            let (ending, pilot) = self.make(&pilots, trial)?;
            *known = Some(pilot);
            return Ok(ending);
        } else if trial.number <= PILOTS {
            return Ok(self.make(&pilots, trial)?.0);
        }
        if self.pilot.is_none() {
            let mut known = self.methods.pilot.lock().expect("the engine does not panic");
            if known.is_none() {
                let mut first = Trial {
                    number: 1,
                    random: self.methods.first.clone(),
                    witness: None,
                    course: None,
                    ..*trial
                };
                *known = Some(match self.make(&pilots, &mut first) {
                    Ok((_, pilot)) => pilot,
                    // That fault is not this run's.
                    Err(_) => (trial.report)(0).map(|()| Pilot { work: 1, ..Pilot::default() })?,
                });
            }
            self.pilot = *known;
        }
        let knowledge = (self.pilot.unwrap_or_default(), &mut self.known);
        let method = self.methods.choose(
            (self.protocol, self.terms),
            knowledge,
            trial.number,
            &Pulse(trial.report),
        )?;
        Ok(self.make(&method, trial)?.0)
    }
}

/// Lets a search for a graph be called off, and keeps its news from the user.
struct Pulse<'a>(&'a (dyn Fn(u64) -> Result<()> + Sync));

impl Progress for Pulse<'_> {
    fn proceed(&self) -> Result<()> {
        self.0(0)
    }
}

impl<'a, I: Id> Simulation<'a, I> {
    pub(super) fn new(methods: &'a Methods, protocol: &'a dyn Instance, terms: &'a Terms) -> Self {
        let n = protocol.facts().n;
        let stepper = Stepper { waits: Waits::new(n), visitors: Visitors::of(n, terms.scheduler, terms.b) };
        let (pilot, known, certain, lumps, buffer) = Default::default();
        Self {
            methods,
            protocol,
            terms,
            pilot,
            known,
            certain,
            lumps,
            members: Members::new(n),
            stepper,
            buffer,
        }
    }

    fn make(&mut self, method: &Method, trial: &mut Trial) -> Result<((End, u64), Pilot)> {
        let (random, blank) = (trial.random.clone(), trial.witness.take());
        let mut this = Try {
            is_real: matches!(method, Method::Real | Method::Lumped { is_real: true, .. }),
            is_spelled: self.terms.scheduler != Scheduler::Uniform || matches!(method, Method::Real),
        };
        loop {
            trial.random = random.clone();
            if this.is_spelled && blank.is_some() {
                trial.witness.clone_from(&blank);
            }
            let mut pilot = Pilot::default();
            let tried = match method {
                Method::Walk(walk) => self.walk(walk, this, trial),
                Method::Lumped { unjudged, .. } => self.simulate(Some(*unjudged), this, trial, &mut pilot),
                Method::Real => self.simulate(None, this, trial, &mut pilot),
            };
            this = match tried {
                Ok(Err(next)) => next,
                Ok(Ok(_)) | Err(crate::Error::Misbehaved { .. }) if blank.is_some() && !this.is_spelled => {
                    Try { is_spelled: true, ..this }
                }
                Ok(Ok(ending)) => return Ok((ending, pilot)),
                Err(error) => {
                    trial.witness = trial.witness.take().or(blank);
                    return Err(error);
                }
            };
        }
    }

    fn walk(&mut self, walk: &Walk, this: Try, trial: &mut Trial) -> Result<Tried> {
        let (Self { protocol, terms, .. }, facts) = (&*self, self.protocol.facts());
        let (protocol, terms) = (*protocol, *terms);
        let mut walker = walk.start(facts, &mut trial.random);
        let is_certain =
            walk.is_certain && terms.scheduler == Scheduler::RoundRobin && trial.witness.is_none();
        if is_certain && let Some(&ending) = self.certain.get(&(Some(walker.origin), Vec::new())) {
            return Ok(Ok(ending));
        }
        let is_named = trial.witness.is_some() || (this.is_spelled && walk.classes.is_empty());
        let entrance = is_named.then(|| walk.graph.entrance(protocol, walker.origin)).transpose()?;
        if this.is_spelled {
            self.members.restart(entrance.as_ref().map_or(&walk.classes, |entrance| &entrance.classes));
        }
        let mut escort = Escort::new(facts, &mut self.members, branch_off(&mut trial.random));
        let (steps, _) = self.stepper.pass(&mut walker, &mut escort, terms, this, trial)?;
        if let Some(mut entrance) = entrance.filter(|_| trial.witness.is_some()) {
            escort.inputs.iter().for_each(|&(who, pick)| entrance.inputs[who].push(pick));
            let mut otherwise = terms.given.starter(|fork| draw(fork, &mut escort.random));
            trial.start_by(protocol, &mut entrance.starter(&mut otherwise))?;
        }
        let tried = conclude(&walker, terms, this, steps);
        if is_certain && let Ok(ending) = tried {
            self.certain.insert((Some(walker.origin), Vec::new()), ending);
        }
        Ok(tried)
    }

    /// Makes the run by class if it is told what is `unjudged`, and for real from where that is lost.
    fn simulate(
        &mut self,
        unjudged: Option<u64>,
        this: Try,
        trial: &mut Trial,
        pilot: &mut Pilot,
    ) -> Result<Tried> {
        let (protocol, terms, facts) = (self.protocol, self.terms, self.protocol.facts());
        let mut inputs = branch_off(&mut trial.random);
        let (mut again, mut ways) = (inputs.clone(), Vec::new());
        let mut classes = unjudged.and_then(|unjudged| {
            let kept = &mut self.lumps[usize::from(!this.is_real)];
            let lumps = match kept {
                Some(lumps) => lumps,
                None => kept.insert(Lumps::new(
                    protocol,
                    terms,
                    self.pilot.filter(|_| !this.is_real).map(|pilot| pilot.work),
                )?),
            };
            let drawn = |fork| {
                ways.push(draw(fork, &mut again));
                ways[ways.len() - 1]
            };
            lumps.restart(unjudged, &mut self.methods.blind.starter(drawn), &mut self.buffer).map(|()| lumps)
        });
        let is_certain = terms.scheduler == Scheduler::RoundRobin && !this.is_real && trial.witness.is_none();
        let key = (is_certain && ways.len() <= FEW_INPUTS).then_some((None, ways));
        if let Some(&ending) = key.as_ref().and_then(|key| self.certain.get(key)) {
            return Ok(Ok(ending));
        }
        if classes.is_some() && (this.is_real || this.is_spelled) {
            self.members.restart(&self.buffer);
        }
        let mut escort = Escort::new(facts, &mut self.members, branch_off(&mut trial.random));
        if this.is_real || trial.witness.is_some() {
            let drawn =
                |fork| draw(fork, if let Fork::Payload(_) = fork { &mut escort.random } else { &mut inputs });
            let machine = trial.start_by(protocol, &mut terms.given.starter(drawn))?;
            escort.machine = this.is_real.then_some(machine);
        }
        let (mut steps, mut moves, again) = (0, 0, Ok(Err(Try { is_real: true, ..this })));
        *pilot = Pilot { work: facts.n as u64, ..Pilot::default() };
        if let Some(classes) = classes.as_deref_mut() {
            escort.fault = escort.judge(classes).transpose();
            let visits;
            (steps, visits) = self.stepper.pass(classes, &mut escort, terms, this, trial)?;
            let (unjudged, was_lost) =
                (classes.unjudged(), classes.awake().members == 0 && classes.end().is_none());
            let (is_sparse, has_coins) = (classes.is_sparse(), classes.run.has_coins);
            let lumps = trial.number == 1 && !was_lost && classes.pays();
            *pilot = Pilot { work: pilot.work + visits, unjudged, is_sparse, has_coins, lumps };
            let is_unmeasured =
                matches!(terms.measure, Measure::Outcome(index) if unjudged >> index & 1 == 1);
            match (&mut escort.machine, escort.fault.take()) {
                _ if steps > terms.cap => return Ok(conclude(classes, terms, this, steps)),
                (_, Some(fault)) => return Ok(Ok((fault?, 0))),
                (None, _) if was_lost || is_unmeasured => return again,
                (Some(machine), _) if let Some(end) = classes.end() => {
                    machine.catch_up(false)?;
                    let (finished, unmet) = verdict(machine.as_ref())?;
                    let real =
                        End::of(facts, finished, unmet).filter(|&real| real != End::Finished || end == real);
                    let real = real.ok_or_else(|| facts.error("visit", Tape::two_results()))?;
                    let count = real.count(terms.measure, (steps, classes.count()), machine.counts(), unmet);
                    return Ok(Ok((real, count)));
                }
                _ if !was_lost => {
                    let tried = conclude(classes, terms, this, steps);
                    self.certain
                        .extend(key.zip(tried.ok()).filter(|_| !has_coins && self.certain.len() < FEW_RUNS));
                    return Ok(tried);
                }
                _ => moves = classes.count() + u64::from(escort.last_moved),
            }
        }
        let Some(mut machine) = escort.machine else { return again };
        let (visitors, before) = (&mut self.stepper.visitors, steps);
        if classes.is_none() || terms.scheduler == Scheduler::Uniform {
            visitors.restart(&mut trial.random);
        }
        let (end, count, steps) = drive(
            (machine.as_mut(), facts),
            terms,
            trial,
            (steps, moves),
            &mut |machine, trial, steps, most| {
                turns::sprint(
                    (machine, facts),
                    (visitors, &mut self.buffer),
                    trial,
                    (steps, most, terms.measure == Measure::Moves),
                )
            },
        )?;
        pilot.work += (steps - before) / STEPS_A_VISIT;
        Ok(Ok((end, count)))
    }
}

impl<I: Id> Stepper<I> {
    /// Runs `classes` as far as they go. Gives the steps, which pass the cap only if they are not spelled,
    /// and the visits made.
    fn pass(
        &mut self,
        classes: &mut impl Classes,
        escort: &mut Escort,
        terms: &Terms,
        this: Try,
        trial: &mut Trial,
    ) -> Result<(u64, u64)> {
        if terms.scheduler != Scheduler::Uniform {
            self.visitors.restart(&mut trial.random);
            return turns::run(classes, escort, trial, (terms.cap, &mut self.visitors));
        }
        let mut random: Random = branch_off(&mut trial.random);
        if !this.is_spelled {
            return self.waits.run(classes, escort, trial, (terms.cap, &mut random));
        }
        let steps = self.waits.spell(classes, escort, trial, (terms.cap, &mut branch_off(&mut random)))?;
        Ok((steps, escort.visits))
    }
}

/// The end of a run that `classes` can tell alone.
fn conclude(classes: &impl Classes, terms: &Terms, this: Try, steps: u64) -> Tried {
    let end =
        classes.end().filter(|_| classes.awake().members == 0 && steps <= terms.cap).unwrap_or(End::Capped);
    match terms.measure {
        Measure::Steps => Ok((end, steps.min(terms.cap))),
        Measure::Outcome(_) if end != End::Finished => Ok((end, 0)),
        _ if steps > terms.cap => Err(Try { is_spelled: true, ..this }),
        _ => Ok((end, classes.count())),
    }
}
