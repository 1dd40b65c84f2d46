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
use std::cmp::Reverse;

/// Searches take at most this fraction of the work: a search that is not over soon rarely ends.
const SEARCH_SHARE: u64 = 3;
/// Each search is this many times as wide as the last.
const WIDENING: usize = 8;
/// The greedy adversary tries further openings only until it has made about this many choices.
const MOST_GREEDY_MOVES: usize = 1 << 20;

/// The best run through each segment in turn, and the sum of the segments' ceilings.
pub(super) struct Bracket {
    /// The distinct plays, each with its segment.
    pub(super) plays: Vec<(usize, Play)>,
    /// Indexes into `plays`, in the order of the run.
    pub(super) run: Vec<usize>,
    pub(super) upper: u64,
    /// Whether the ends differ only because the segments' longest runs cannot follow one another.
    pub(super) ill_fitting: bool,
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
    exhausted: bool,
}

pub(super) fn narrow(cuts: &Cuts, n: usize, b: u64, budget: &mut Budget, progress: &dyn Progress) -> Bracket {
    let mut parts: Vec<Part> = cuts.segments.par_iter().map(|segment| Part::new(segment, n, b)).collect();
    cuts.sequence.iter().for_each(|&index| parts[index].repeats += 1);
    let show = |parts: &mut [Part]| {
        let ends = Ends::of(cuts, parts);
        progress.status(&format!("between {} and {}", ends.lower, ends.upper));
        ends
    };
    let mut ends = show(&mut parts);
    let mut widest_first: Vec<usize> = (0..parts.len()).filter(|&index| parts[index].is_open()).collect();
    widest_first.sort_by_key(|&index| Reverse(parts[index].gap()));
    for index in widest_first {
        let held = parts.iter().map(Part::bytes).sum();
        budget.lend(budget.left(), held, |budget| parts[index].find_ceiling(budget));
        ends = show(&mut parts);
    }
    let mut left = budget.left().min((budget.used + budget.left()) / SEARCH_SHARE);
    while ends.lower < ends.upper {
        let held = parts.iter().map(Part::bytes).sum();
        let mut open: Vec<&mut Part> = parts.iter_mut().filter(|part| part.is_open()).collect();
        if open.is_empty() {
            break;
        }
        let share = budget.share(left, held, open.len());
        let used = open.par_iter_mut().map(|part| part.search(share)).sum();
        (budget.used, left) = (budget.used + used, left.saturating_sub(used));
        ends = show(&mut parts);
    }
    gather(&parts, &ends)
}

struct Ends {
    /// The part and the stage of each segment in the longest run found.
    run: Vec<(usize, usize)>,
    lower: u64,
    upper: u64,
}

impl Ends {
    /// Chains the segments' best runs, each from the wheel that the last one left.
    fn of(cuts: &Cuts, parts: &mut [Part]) -> Self {
        let mut wheel: Option<Wheel> = None;
        let link = |&index: &usize| {
            let stage = wheel.take().map_or(0, |wheel| parts[index].stage_from(wheel));
            wheel = Some(parts[index].stages[stage].best.end.clone());
            (index, stage)
        };
        let run: Vec<_> = cuts.sequence.iter().map(link).collect();
        let lower = run.iter().map(|&(part, stage)| parts[part].stages[stage].best.steps).sum();
        Self { run, lower, upper: parts.iter().map(|part| part.repeats * part.stages[0].upper).sum() }
    }
}

fn gather(parts: &[Part], ends: &Ends) -> Bracket {
    let mut used = ends.run.clone();
    used.sort_unstable();
    used.dedup();
    Bracket {
        plays: used.iter().map(|&(part, stage)| (part, parts[part].stages[stage].best.clone())).collect(),
        run: ends.run.iter().map(|link| used.partition_point(|other| other < link)).collect(),
        upper: ends.upper,
        ill_fitting: ends.lower < ends.upper && parts.iter().all(Part::is_solved),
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
        Self { segment, n, b, repeats: 0, stages, ceiling: None, exhausted: false }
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

    fn is_open(&self) -> bool {
        !self.exhausted && !self.is_solved()
    }

    /// What it adds to the width of the bracket.
    fn gap(&self) -> u64 {
        self.repeats * (self.stages[0].upper - self.stages[0].best.steps)
    }

    fn bytes(&self) -> usize {
        self.ceiling.as_ref().map_or(0, OrderCeiling::bytes)
    }

    /// The openings that cover every way to enter, if searching from them is possible.
    fn openings(&self, budget: &Budget) -> Result<Vec<Opening>, Spent> {
        if !Word::suits(self.segment, self.b) {
            return Err(Spent);
        }
        let most = budget.left().min(budget.bytes / 256) as usize / self.n;
        let all: Vec<Opening> = Opening::all(self.segment, self.n, self.b).take(most + 1).collect();
        if all.len() > most { Err(Spent) } else { Ok(all) }
    }

    fn find_ceiling(&mut self, budget: &mut Budget) {
        let Ok(openings) = self.openings(budget) else { return };
        // A coarse ceiling leaves searches too much room, so it is worth less work than a fine one.
        for (grain, eighths) in [(Grain::Fine, 7), (Grain::Coarse, 2)] {
            let Some(mut ceiling) = OrderCeiling::new(self.segment, grain) else { return };
            let floor = self.stages[0].best.steps;
            let joint =
                |budget: &mut _| joint_ceiling(self.segment, self.b, &openings, floor, &mut ceiling, budget);
            if let Ok(highest) = budget.lend(budget.left() / 8 * eighths, 0, joint) {
                self.stages.iter_mut().for_each(|stage| stage.upper = stage.upper.min(highest));
                self.ceiling = Some(ceiling).filter(|_| !self.is_solved());
                return;
            }
        }
    }

    /// Searches each open stage once, more widely than before. Returns the work used.
    fn search(&mut self, mut budget: Budget) -> u64 {
        budget.bytes += self.bytes() as u64;
        let searched = self.openings(&budget).and_then(|all| {
            self.stages.iter_mut().filter(|stage| !stage.is_solved()).try_for_each(|stage| {
                let own = stage.wheel.clone().map(|wheel| vec![Opening::at_cut(wheel)]);
                stage.search(self.segment, own.as_ref().unwrap_or(&all), self.ceiling.as_mut(), &mut budget)
            })
        });
        self.exhausted = searched.is_err();
        if !self.is_open() {
            self.ceiling = None;
        }
        budget.used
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
