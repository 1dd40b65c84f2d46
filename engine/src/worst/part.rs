//! One distinct segment, and the work that narrows its own bracket.

use super::adversary::{Play, Script};
use super::budget::{Budget, Spent};
use super::joint_ceiling::joint_ceiling;
use super::mark::Mark;
use super::order_ceiling::{Grain, OrderCeiling};
use super::plain_ceiling::plain_ceiling;
use super::search::Search;
use super::segment::Segment;
use super::wheel::{Opening, Wheel};
use super::word::Word;

/// Each search is this many times as wide as the last.
const WIDENING: usize = 8;
/// The greedy adversary tries further openings only until it has made about this many moves.
const MOST_GREEDY_MOVES: usize = 1 << 20;

/// A segment's bracket, kept for another protocol that has the same segment.
pub(super) struct Worked {
    segment: Segment,
    best: Play,
    upper: u64,
}

/// One segment from some openings.
pub(super) struct Stage {
    /// `None` for the openings that cover every way to enter.
    wheel: Option<Wheel>,
    pub(super) best: Play,
    pub(super) upper: u64,
    /// The width of the next search, and the work that the last one took.
    width: usize,
    last_work: u64,
}

/// A distinct segment, with all that is known about it.
pub(super) struct Part<'a> {
    segment: &'a Segment,
    n: usize,
    b: u64,
    pub(super) repeats: u64,
    /// The first stage covers every way to enter. Others start from wheels that a real run left.
    pub(super) stages: Vec<Stage>,
    ceiling: Option<OrderCeiling<'a>>,
    exhausted: bool,
}

impl<'a> Part<'a> {
    pub(super) fn new(segment: &'a Segment, n: usize, b: u64, worked: &[Worked]) -> Self {
        let part = |stage, exhausted| Self {
            segment,
            n,
            b,
            repeats: 0,
            stages: vec![stage],
            ceiling: None,
            exhausted,
        };
        if let Some(known) = worked.iter().find(|known| known.segment.is_like(segment)) {
            return part(Stage::new(None, known.best.clone(), known.upper), true);
        }
        let upper = plain_ceiling(segment, b);
        let (mut best, mut effort): (Option<Play>, usize) = (None, 0);
        for opening in Opening::likely(segment, n, b) {
            let play = Script::greedy(opening).play(segment);
            effort += n + play.moves;
            best = best.filter(|best| best.steps >= play.steps).or(Some(play));
            if effort > MOST_GREEDY_MOVES || best.as_ref().is_some_and(|best| best.steps == upper) {
                break;
            }
        }
        part(Stage::new(None, best.expect("every segment has an opening"), upper), false)
    }

    /// What was found, if the segment is small enough to have been worked on.
    pub(super) fn worked(&self) -> Option<Worked> {
        let Stage { best, upper, .. } = &self.stages[0];
        (self.segment.exit() <= Mark::MOST_NODES).then(|| Worked {
            segment: self.segment.clone(),
            best: best.clone(),
            upper: *upper,
        })
    }

    pub(super) fn is_solved(&self) -> bool {
        self.stages.iter().all(Stage::is_solved)
    }

    pub(super) fn stage_from(&mut self, wheel: Wheel) -> usize {
        self.stages.iter().position(|stage| stage.best.script.opening.wheel == wheel).unwrap_or_else(|| {
            let play = Script::greedy(Opening::at_cut(wheel.clone())).play(self.segment);
            self.stages.push(Stage::new(Some(wheel), play, self.stages[0].upper));
            self.stages.len() - 1
        })
    }

    pub(super) fn is_open(&self) -> bool {
        !self.exhausted && !self.is_solved()
    }

    /// What it adds to the width of the bracket.
    pub(super) fn gap(&self) -> u64 {
        self.repeats * (self.stages[0].upper - self.stages[0].best.steps)
    }

    pub(super) fn bytes(&self) -> usize {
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

    pub(super) fn find_ceiling(&mut self, budget: &mut Budget) {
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
    pub(super) fn search(&mut self, mut budget: Budget) -> u64 {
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
