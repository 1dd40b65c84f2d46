//! Narrows the bracket of an acyclic graph, segment by segment, until it closes or effort runs out.

use super::adversary::{Play, Script};
use super::budget::{Budget, Spent};
use super::joint_ceiling::joint_ceiling;
use super::order_ceiling::{Grain, OrderCeiling};
use super::plain_ceiling::plain_ceiling;
use super::search::Search;
use super::segment::{Cuts, Segment};
use super::wheel::{Opening, Wheel};
use super::word::Word;
use crate::Progress;
use rayon::prelude::*;

/// Each search is this many times as wide as the last.
const WIDENING: usize = 8;
/// The most openings that a search starts from, and that the greedy adversary tries.
const MOST_OPENINGS: usize = 1 << 20;
const MOST_GREEDY_MOVES: usize = 1 << 20;

/// The best run through each segment in turn, and the sum of the segments' ceilings.
pub(super) struct Bracket {
    /// The distinct plays, each with its segment.
    pub(super) plays: Vec<(usize, Play)>,
    /// Indexes into `plays`, in the order of the run.
    pub(super) run: Vec<usize>,
    pub(super) lower: u64,
    pub(super) upper: u64,
    /// Whether every segment is solved. The ends may then still differ, if the best runs do not fit together.
    pub(super) settled: bool,
}

/// One segment from some openings.
struct Stage {
    /// `None` for the openings that cover every way to enter.
    wheel: Option<Wheel>,
    best: Play,
    upper: u64,
    /// The width of the next search, and the work that the last one took.
    width: usize,
    last_work: u64,
}

/// A distinct segment, with all that is known about it.
struct Part<'a> {
    segment: &'a Segment,
    n: usize,
    b: u64,
    repeats: u64,
    /// The first stage covers every way to enter. Others start from wheels that a real run left.
    stages: Vec<Stage>,
    ceiling: Option<OrderCeiling<'a>>,
    ceiling_tried: bool,
    exhausted: bool,
}

pub(super) fn narrow(cuts: &Cuts, n: usize, b: u64, budget: &mut Budget, progress: &dyn Progress) -> Bracket {
    let mut parts: Vec<Part> = cuts.segments.par_iter().map(|segment| Part::new(segment, n, b)).collect();
    cuts.sequence.iter().for_each(|&index| parts[index].repeats += 1);
    loop {
        let run = chain(cuts, &mut parts);
        let lower = run.iter().map(|&(part, stage)| parts[part].stages[stage].best.steps).sum();
        let upper = parts.iter().map(|part| part.repeats * part.stages[0].upper).sum();
        progress.status(&format!("between {lower} and {upper}"));
        if std::env::var("CONCLAVE_TRACE").is_ok() {
            for p in &parts {
                eprint!(
                    "[{}x{} {:?} {}] ",
                    p.repeats,
                    p.segment.exit(),
                    p.stages
                        .iter()
                        .map(|s| (s.best.steps, s.upper, s.width, s.last_work))
                        .collect::<Vec<_>>(),
                    p.ceiling.as_ref().map_or(0, |c| c.bytes() >> 10)
                );
            }
            eprintln!("work {}", budget.used);
        }
        let mut open: Vec<&mut Part> =
            parts.iter_mut().filter(|part| !part.exhausted && !part.is_solved()).collect();
        if lower == upper || open.is_empty() {
            return gather(&parts, &run, lower, upper);
        }
        let share = budget.share(open.len());
        let alone = open.len() == 1;
        let improve = |part: &mut &mut Part| {
            let mut budget = share;
            part.exhausted = part.improve(&mut budget, alone).is_err();
            if part.exhausted || part.is_solved() {
                part.ceiling = None;
            }
            budget.used
        };
        budget.used += open.par_iter_mut().map(improve).sum::<u64>();
    }
}

/// The stage of each segment in a real run, in which each starts from the wheel that the last left.
fn chain(cuts: &Cuts, parts: &mut [Part]) -> Vec<(usize, usize)> {
    let mut wheel: Option<Wheel> = None;
    let link = |&index: &usize| {
        let stage = wheel.take().map_or(0, |wheel| parts[index].stage_from(wheel));
        wheel = Some(parts[index].stages[stage].best.end.clone());
        (index, stage)
    };
    cuts.sequence.iter().map(link).collect()
}

fn gather(parts: &[Part], run: &[(usize, usize)], lower: u64, upper: u64) -> Bracket {
    let mut used = run.to_vec();
    used.sort_unstable();
    used.dedup();
    Bracket {
        plays: used.iter().map(|&(part, stage)| (part, parts[part].stages[stage].best.clone())).collect(),
        run: run.iter().map(|link| used.partition_point(|other| other < link)).collect(),
        lower,
        upper,
        settled: parts.iter().all(Part::is_solved),
    }
}

impl<'a> Part<'a> {
    fn new(segment: &'a Segment, n: usize, b: u64) -> Self {
        let upper = plain_ceiling(segment, b);
        let (mut best, mut effort): (Option<Play>, usize) = (None, 0);
        for opening in Opening::likely(segment, n, b) {
            let play = Script { opening, calls: Vec::new() }.play(segment);
            effort += n + play.choices.len();
            best = best.filter(|best| best.steps >= play.steps).or(Some(play));
            if effort > MOST_GREEDY_MOVES || best.as_ref().is_some_and(|best| best.steps == upper) {
                break;
            }
        }
        let stages = vec![Stage::new(None, best.expect("every segment has an opening"), upper)];
        Self { segment, n, b, repeats: 0, stages, ceiling: None, ceiling_tried: false, exhausted: false }
    }

    fn is_solved(&self) -> bool {
        self.stages.iter().all(Stage::is_solved)
    }

    fn stage_from(&mut self, wheel: Wheel) -> usize {
        self.stages.iter().position(|stage| stage.best.script.opening.wheel == wheel).unwrap_or_else(|| {
            let play =
                Script { opening: Opening::at_cut(wheel.clone()), calls: Vec::new() }.play(self.segment);
            self.stages.push(Stage::new(Some(wheel), play, self.stages[0].upper));
            self.stages.len() - 1
        })
    }

    /// Takes one step: the order ceiling first, and then a wider search each time.
    fn improve(&mut self, budget: &mut Budget, alone: bool) -> Result<(), Spent> {
        let _ = alone;
        if !Word::suits(self.segment, self.b) {
            return Err(Spent);
        }
        let most = MOST_OPENINGS.min(budget.left() as usize / self.n);
        let all: Vec<Opening> = Opening::all(self.segment, self.n, self.b).take(most + 1).collect();
        if all.len() > most {
            return Err(Spent);
        }
        if !std::mem::replace(&mut self.ceiling_tried, true) {
            self.find_ceiling(&all, budget);
            return Ok(());
        }
        for stage in self.stages.iter_mut().filter(|stage| !stage.is_solved()) {
            let openings =
                stage.wheel.clone().map_or_else(|| all.clone(), |wheel| vec![Opening::at_cut(wheel)]);
            stage.search(self.segment, &openings, self.ceiling.as_mut(), budget)?;
        }
        Ok(())
    }

    fn find_ceiling(&mut self, openings: &[Opening], budget: &mut Budget) {
        for grain in [Grain::Fine, Grain::Coarse] {
            let mut ceiling = OrderCeiling::new(self.segment, grain);
            let floor = self.stages[0].best.steps;
            let highest = budget.lend(budget.left() / 2, |budget| joint_ceiling(self.segment, self.b, openings, floor, &mut ceiling, budget));
            if let Ok(highest) = highest {
                self.stages.iter_mut().for_each(|stage| stage.upper = stage.upper.min(highest));
                self.ceiling = Some(ceiling);
                return;
            }
        }
    }
}

impl Stage {
    fn new(wheel: Option<Wheel>, best: Play, upper: u64) -> Self {
        Self { wheel, best, upper, width: 1, last_work: 0 }
    }

    fn is_solved(&self) -> bool {
        self.best.steps == self.upper
    }

    fn search<'a>(
        &mut self,
        segment: &'a Segment,
        openings: &[Opening],
        ceiling: Option<&mut OrderCeiling<'a>>,
        budget: &mut Budget,
    ) -> Result<(), Spent> {
        if self.last_work * 2 > budget.left() {
            return Err(Spent);
        }
        let before = budget.used;
        let found = Search::new(segment, ceiling, self.best.steps, budget).run(openings, self.width)?;
        if let Some(script) = found.better {
            self.best = script.play(segment);
        }
        self.upper = self.upper.min(found.left_out.unwrap_or(0).max(self.best.steps));
        (self.width, self.last_work) = (self.width.saturating_mul(WIDENING), budget.used - before);
        Ok(())
    }
}
