//! The longest run through an event graph, by the route that suits the graph.

use super::adversary::Play;
use super::bracket::narrow;
use super::budget::Budget;
use super::exhaustive::{self, Ending};
use super::part::Worked;
use super::segment::{Cuts, Segment};
use super::subject::{Subject, blank_witness, fault};
use super::wheel::Opening;
use super::{Finding, evidence};
use crate::figures::Worst;
use crate::witness::Witness;
use crate::{Error, Progress, Result};
use std::sync::Arc;

const LEAST_GREEDY_WORK: u64 = 1 << 20;

/// The longest run found, as plays of segments, and the ceiling on all runs.
pub(super) struct Longest {
    segments: Arc<[Segment]>,
    /// The distinct plays, each with its segment.
    plays: Vec<(usize, Play)>,
    /// Indexes into `plays`, in the order of the run.
    run: Vec<usize>,
    upper: Option<u64>,
}

/// Brackets a graph with no cycle, segment by segment.
pub(super) fn acyclic(
    subject: &Subject,
    cuts: &Cuts,
    b: u64,
    worked: &mut Vec<Worked>,
    budget: &mut Budget,
    progress: &dyn Progress,
) -> Longest {
    let bracket = narrow(cuts, subject.graph.n, b, worked, budget, progress);
    if bracket.ill_fitting
        && let Ok(whole @ Longest { upper: Some(_), .. }) = cyclic(subject, b, budget)
    {
        return whole;
    }
    Longest {
        segments: cuts.segments.clone(),
        plays: bracket.plays,
        run: bracket.run,
        upper: Some(bracket.upper),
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
    Ok(Longest { segments: [segment].into(), plays: vec![(0, play)], run: vec![0], upper })
}

impl Longest {
    /// When every start is already finished.
    pub(super) fn empty() -> Self {
        Self { segments: [].into(), plays: Vec::new(), run: Vec::new(), upper: Some(0) }
    }

    fn plays(&self) -> impl Iterator<Item = (&Segment, &Play)> + Clone {
        self.run.iter().map(|&index| (&self.segments[self.plays[index].0], &self.plays[index].1))
    }

    /// Confirms the run on the real protocol.
    pub(super) fn into_finding(self, subject: &Subject, b: u64) -> Result<Finding> {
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
