//! One distinct segment, and the work that narrows its own bracket.

use super::adversary::{Play, Script};
use super::allowance::Allowance;
use super::deadline_ceiling::{Grain, deadline_ceiling};
use super::joint_ceiling::joint_ceiling;
use super::mark::Mark;
use super::order_ceiling::OrderCeiling;
use super::search::Search;
use super::segment::Segment;
use super::wheel::{Opening, Wheel};
use super::word::Word;
use crate::limits::Spent;
use crate::{Progress, Result, Silent};

/// Each search is this many times as wide as the last.
const WIDENING: usize = 8;
/// The greedy adversary tries further openings only until he has made about this many moves.
const MOST_GREEDY_MOVES: usize = 1 << 20;

/// A segment's bracket, kept for another protocol that has the same segment.
pub(super) struct Known {
    segment: Segment,
    best: Play,
    upper: Option<u64>,
}

/// The bracket of one segment from some openings.
pub(super) struct Stage {
    /// `None` for the openings that cover every way to enter.
    wheel: Option<Wheel>,
    pub(super) best: Play,
    pub(super) upper: Option<u64>,
    /// The width of the next search, and the work that the last one took.
    width: usize,
    last_work: u64,
}

/// All that is known about a distinct segment.
pub(super) struct Bounds<'a> {
    segment: &'a Segment,
    size: (usize, u64),
    pub(super) repeats: u64,
    /// The first stage covers every way to enter. Others start from wheels that a real run left.
    pub(super) stages: Vec<Stage>,
    ceiling: Option<OrderCeiling<'a>>,
    exhausted: bool,
}

impl<'a> Bounds<'a> {
    /// What the greedy adversary and the plainest ceiling give, which takes no effort.
    pub(super) fn new(
        segment: &'a Segment,
        size @ (n, b): (usize, u64),
        known: &[Known],
        allowance: &Allowance,
    ) -> Result<Self> {
        let bounds = |stage, exhausted| Self {
            segment,
            size,
            repeats: 0,
            stages: vec![stage],
            ceiling: None,
            exhausted,
        };
        for known in known.iter().filter(|_| segment.exit() <= Mark::MOST_NODES) {
            if let Some(opening) = segment.counterpart(&known.segment, &known.best.script.opening) {
                let script = Script { opening, calls: known.best.script.calls.clone() };
                return Ok(bounds(
                    Stage::new(None, script.play(segment, allowance.pulse.progress)?, known.upper),
                    true,
                ));
            }
        }
        let (grain, unlimited) = (Grain::Classes, &mut allowance.at_least(u64::MAX));
        let upper =
            deadline_ceiling(segment, size, grain, unlimited, |_, _| {}).ok().map(|found| found.steps);
        let (mut best, mut effort): (Option<Play>, usize) = (None, 0);
        for opening in Opening::likely(segment, n, b) {
            let play = Script::greedy(opening).play(segment, allowance.pulse.progress)?;
            effort += n + play.moves;
            best = best.filter(|best| best.steps >= play.steps).or(Some(play));
            if effort > MOST_GREEDY_MOVES || best.as_ref().map(|best| best.steps) == upper {
                break;
            }
        }
        Ok(bounds(Stage::new(None, best.expect("every segment has an opening"), upper), false))
    }

    /// What was found, if the segment is small enough to have been worked on.
    pub(super) fn known(&self) -> Option<Known> {
        let (Stage { best, upper, .. }, segment) = (&self.stages[0], self.segment);
        let is_small = segment.exit() <= Mark::MOST_NODES;
        is_small.then(|| Known { segment: segment.clone(), best: best.clone(), upper: *upper })
    }

    pub(super) fn is_solved(&self) -> bool {
        self.stages.iter().all(Stage::is_solved)
    }

    pub(super) fn stage_from(&mut self, wheel: Wheel, progress: &dyn Progress) -> Result<usize> {
        if let Some(index) = self.stages.iter().position(|stage| stage.best.script.opening.wheel == wheel) {
            return Ok(index);
        }
        let play = Script::greedy(Opening::at_cut(wheel.clone())).play(self.segment, progress)?;
        self.stages.push(Stage::new(Some(wheel), play, self.stages[0].upper));
        Ok(self.stages.len() - 1)
    }

    pub(super) fn is_open(&self) -> bool {
        !self.exhausted && !self.is_solved()
    }

    /// What it adds to the width of the bracket.
    pub(super) fn gap(&self) -> u64 {
        self.stages[0].upper.map_or(0, |upper| self.repeats * (upper - self.stages[0].best.steps))
    }

    pub(super) fn bytes(&self) -> usize {
        self.ceiling.as_ref().map_or(0, OrderCeiling::bytes)
    }

    /// The openings that cover every way to enter, if searching from them is possible.
    fn openings(&self, allowance: &Allowance) -> Result<Vec<Opening>, Spent> {
        let (n, b) = self.size;
        if !Word::suits(self.segment, b) {
            return Err(Spent);
        }
        let most = allowance.left().min(allowance.budget.bytes / 256) as usize / n;
        let all: Vec<Opening> = Opening::all(self.segment, n, b).take(most + 1).collect();
        if all.len() > most { Err(Spent) } else { Ok(all) }
    }

    fn lower_ceiling(&mut self, ceiling: u64) {
        self.stages.iter_mut().for_each(|stage| stage.lower_ceiling(ceiling));
    }

    pub(super) fn find_ceiling(&mut self, allowance: &mut Allowance) -> Result<(), Spent> {
        let (segment, mut moments) = (self.segment, Vec::new());
        moments.resize(if segment.exit() <= Mark::MOST_NODES { segment.exit() as usize } else { 0 }, 0);
        let note = |node, moment| moments.get_mut(node as usize).into_iter().for_each(|kept| *kept = moment);
        let ranked = deadline_ceiling(segment, self.size, Grain::Ranks, allowance, note)?;
        self.lower_ceiling(ranked.steps);
        if self.is_solved() {
            return Ok(());
        }
        let (openings, floor) = (self.openings(allowance)?, self.stages[0].best.steps);
        let mut ceiling = OrderCeiling::new(segment).ok_or(Spent)?;
        let highest = allowance.lend(allowance.left() / 8 * 7, 0, |allowance| {
            joint_ceiling(segment, self.size.1, &openings, &moments, floor, &mut ceiling, allowance)
        })?;
        self.lower_ceiling(highest);
        self.ceiling = Some(ceiling).filter(|_| !self.is_solved());
        Ok(())
    }

    /// Searches each open stage once, more widely than before. Returns the work used.
    pub(super) fn search(&mut self, mut allowance: Allowance) -> u64 {
        allowance.budget.bytes += self.bytes() as u64;
        let searched = self.openings(&allowance).and_then(|all| {
            self.stages.iter_mut().filter(|stage| !stage.is_solved()).try_for_each(|stage| {
                let own = stage.wheel.clone().map(|wheel| vec![Opening::at_cut(wheel)]);
                stage.search(
                    self.segment,
                    own.as_ref().unwrap_or(&all),
                    self.ceiling.as_mut(),
                    &mut allowance,
                )
            })
        });
        self.exhausted = searched.is_err();
        if !self.is_open() {
            self.ceiling = None;
        }
        allowance.budget.used
    }
}

impl Stage {
    fn new(wheel: Option<Wheel>, best: Play, upper: Option<u64>) -> Self {
        Self { wheel, best, upper, width: 1, last_work: 0 }
    }

    fn is_solved(&self) -> bool {
        Some(self.best.steps) == self.upper
    }

    fn lower_ceiling(&mut self, ceiling: u64) {
        self.upper = self.upper.into_iter().chain([ceiling]).min().filter(|&upper| upper < u64::MAX);
    }

    fn search<'a>(
        &mut self,
        segment: &'a Segment,
        openings: &[Opening],
        ceiling: Option<&mut OrderCeiling<'a>>,
        allowance: &mut Allowance,
    ) -> Result<(), Spent> {
        if self.last_work * 2 > allowance.left() {
            return Err(Spent);
        }
        let before = allowance.budget.used;
        let found = Search::new(segment, ceiling, self.best.steps, allowance).run(openings, self.width)?;
        if let Some(script) = found.better {
            self.best = script.play(segment, &Silent).map_err(|_| Spent)?;
        }
        self.lower_ceiling(found.left_out.unwrap_or(0).max(self.best.steps));
        (self.width, self.last_work) = (self.width.saturating_mul(WIDENING), allowance.budget.used - before);
        Ok(())
    }
}
