//! The most steps under a b-bounded scheduler.

use super::adversary::Play;
use super::bracket::narrow;
use super::budget::Budget;
use super::exhaustive::{self, Ending};
use super::part::Worked;
use super::rotation::rotation;
use super::segment::{Cuts, Segment};
use super::subject::{Subject, blank_witness, fault};
use super::wheel::Opening;
use super::{Effort, Finding, evidence};
use crate::figures::Worst;
use crate::graph::Graphed;
use crate::graph::seeded_start;
use crate::schedule::check_bound;
use crate::witness::Witness;
use crate::{Error, Progress, Result, Sizes};

const LEAST_GREEDY_WORK: u64 = 1 << 20;

/// The longest run found, as plays of segments, and the ceiling on all runs.
pub(super) struct Longest {
    segments: Vec<Segment>,
    /// The distinct plays, each with its segment.
    plays: Vec<(usize, Play)>,
    /// Indexes into `plays`, in the order of the run.
    run: Vec<usize>,
    upper: Option<u64>,
}

/// t_b: the longest run of `family` among `n` processes, over all starts and b-bounded schedules.
///
/// A a b-bounded livelock or a wrong outcome in the longest run is [`Error::Misbehaved`].
pub fn steps(
    family: &dyn Sizes<dyn Graphed>,
    n: usize,
    b: u64,
    effort: &Effort,
    progress: &dyn Progress,
) -> Result<Finding> {
    Comparison::new(n, b, *effort).steps(family, progress)
}

/// Worst cases of several protocols at one point. A phase that they share is worked on only once.
pub struct Comparison {
    n: usize,
    b: u64,
    effort: Effort,
    worked: Vec<Worked>,
}

impl Comparison {
    /// Each protocol gets `effort` for the phases that are new.
    pub fn new(n: usize, b: u64, effort: Effort) -> Self {
        Self { n, b, effort, worked: Vec::new() }
    }

    /// [`steps`] for one more protocol.
    pub fn steps(&mut self, family: &dyn Sizes<dyn Graphed>, progress: &dyn Progress) -> Result<Finding> {
        let (n, b, effort) = (self.n, self.b, self.effort);
        let protocol = family.member(n)?;
        check_bound(n, b)?;
        let subject = match Subject::new(family, n, &effort, progress) {
            Err(Error::Limit(limit)) => {
                let blank =
                    blank_witness(family.name(), Some(b), seeded_start(protocol.start_values(), n, 0));
                let witness = rotation(protocol.as_ref(), blank, b)?;
                let worst = Worst::between(witness.schedule.steps(), None);
                let witness = Box::new(move || witness.clone());
                return Ok(Finding { worst, viewed: false, limit: Some(limit), witness: Some(witness) });
            }
            subject => subject?,
        };
        let graph = &subject.graph;
        let longest = if graph.origins.iter().all(|origin| graph.form(origin.node).finished) {
            Longest { segments: Vec::new(), plays: Vec::new(), run: Vec::new(), upper: Some(0) }
        } else if let Some(cuts) = graph.topological_order().map(|order| Cuts::new(graph, order)) {
            self.acyclic(&subject, cuts, progress)?
        } else {
            progress.status("searching a graph with cycles");
            cyclic(&subject, b, &mut effort.budget())?
        };
        longest.into_finding(subject, b)
    }

    fn acyclic(&mut self, subject: &Subject, cuts: Cuts, progress: &dyn Progress) -> Result<Longest> {
        let (b, mut budget) = (self.b, self.effort.budget());
        let bracket = narrow(&cuts, self.n, b, &mut self.worked, &mut budget, progress);
        if bracket.ill_fitting {
            let whole = cyclic(subject, b, &mut budget);
            if let Ok(whole @ Longest { upper: Some(_), .. }) = whole {
                return Ok(whole);
            }
        }
        Ok(Longest {
            segments: cuts.segments,
            plays: bracket.plays,
            run: bracket.run,
            upper: Some(bracket.upper),
        })
    }
}

/// Searches the graph whole, which suits any graph but only small sizes.
pub(super) fn cyclic(subject: &Subject, b: u64, budget: &mut Budget) -> Result<Longest> {
    let (segment, n) = (Segment::whole(&subject.graph), subject.graph.n);
    let judge = |ending| match ending {
        Ending::Run(script) => Ok(Some(script.play(&segment))),
        Ending::Spent => Ok(None),
        Ending::Livelock { script, stem } => {
            let entrance = subject.entrance(script.opening.origin);
            let blank = blank_witness(subject.name, Some(b), entrance.start.clone());
            let witness =
                evidence::livelock(subject.protocol.as_ref(), &blank, &entrance, &segment, &script, stem);
            Err(fault(&format!("a livelock: some {b}-bounded schedule never ends"), witness))
        }
    };
    let mut best: Option<Play> = None;
    // Even with no effort there must be a run, or there is no lower end.
    let mut first = Budget::new((budget.left() / 8).max(LEAST_GREEDY_WORK), budget.bytes);
    for opening in Opening::likely(&segment, n, b) {
        let Some(play) = judge(exhaustive::greedy(&segment, opening, &mut first))? else { break };
        best = best.filter(|best| best.steps >= play.steps).or(Some(play));
    }
    budget.used += first.used.min(budget.left() / 8);
    let exact = judge(exhaustive::longest(&segment, n, b, budget))?;
    let upper = exact.as_ref().map(|play| play.steps);
    let play = exact
        .or(best)
        .ok_or_else(|| Error::Limit("no run finished within the effort. Raise --effort.".into()))?;
    Ok(Longest { segments: vec![segment], plays: vec![(0, play)], run: vec![0], upper })
}

impl Longest {
    fn plays(&self) -> impl Iterator<Item = (&Segment, &Play)> + Clone {
        self.run.iter().map(|&index| (&self.segments[self.plays[index].0], &self.plays[index].1))
    }

    fn into_finding(self, subject: Subject, b: u64) -> Result<Finding> {
        let origin = self.plays().next().map_or(0, |(_, play)| play.script.opening.origin);
        subject.confirm(origin, self.plays().flat_map(|(_, play)| play.choices.iter().copied()))?;
        let worst = Worst::between(self.plays().map(|(_, play)| play.steps).sum(), self.upper);
        let (name, entrance) = (subject.name, subject.entrance(origin));
        let witness = move || Witness {
            schedule: evidence::schedule(&entrance, self.plays()),
            ..blank_witness(name, Some(b), entrance.start.clone())
        };
        Ok(Finding { worst, viewed: subject.graph.viewed, limit: None, witness: Some(Box::new(witness)) })
    }
}
