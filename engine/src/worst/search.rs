//! A search over real wheels, layer by layer, that is pruned by both ends.
//!
//! It drops a wheel whose ceiling does not beat the best run known. If a layer is still wider than
//! allowed, it keeps the most promising wheels and remembers the highest ceiling of the others. So a
//! narrow search is an adversary, a wide enough one is exhaustive, and each gives a sound ceiling.

use super::adversary::Script;
use super::allowance::Allowance;
use super::game::{actions, calls_of, open, take};
use super::order_ceiling::OrderCeiling;
use super::segment::{Action, Segment};
use super::wheel::Opening;
use super::word::{FREE, Run, Word, count, symbol};
use crate::explore::Node;
use crate::interner::Interner;
use crate::limits::Spent;
use rayon::prelude::*;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// Wheels expanded together, on all threads.
const BATCH: usize = 1 << 13;
const WORTH_A_THREAD: usize = 1 << 9;
const UNKNOWN: u64 = u64::MAX;

/// What a search found.
pub(super) struct Found {
    /// A run longer than the floor.
    pub(super) better: Option<Script>,
    /// The highest ceiling among the wheels left out for lack of width, if any was.
    pub(super) left_out: Option<u64>,
}

/// The last choice on the way to a wheel.
#[derive(Clone, Copy)]
enum Trail {
    Opening(u32),
    Choice { before: u32, action: Action },
}

#[derive(Clone, Copy)]
struct Reached {
    steps: u64,
    /// No run through this wheel is longer.
    ceiling: u64,
    trail: Trail,
}

/// The wheels at one node at which the first who must leave its component is due equally soon.
#[derive(Default)]
struct Layer {
    words: Interner<Run>,
    reached: Vec<Reached>,
}

/// What one thread found in expanding its wheels.
#[derive(Default)]
struct Successors {
    runs: Vec<Run>,
    /// Each wheel's node, its place in `runs`, how it was reached, and the most steps after it.
    wheels: Vec<(Node, std::ops::Range<usize>, Reached, Option<u64>)>,
}

pub(super) struct Search<'a, 'b, 'c> {
    segment: &'a Segment,
    ceiling: Option<&'b mut OrderCeiling<'a>>,
    allowance: &'b mut Allowance<'c>,
    /// The length to beat.
    floor: u64,
    best: Option<Trail>,
    /// By component, wait and node, so that every step leads to a later key.
    layers: BTreeMap<(Node, Reverse<u32>, Node), Layer>,
    trails: Vec<Trail>,
}

impl<'a, 'b, 'c> Search<'a, 'b, 'c> {
    pub(super) fn new(
        segment: &'a Segment,
        ceiling: Option<&'b mut OrderCeiling<'a>>,
        floor: u64,
        allowance: &'b mut Allowance<'c>,
    ) -> Self {
        Self { segment, ceiling, allowance, floor, best: None, layers: BTreeMap::new(), trails: Vec::new() }
    }

    pub(super) fn run(mut self, openings: &[Opening], width: usize) -> Result<Found, Spent> {
        for (index, opening) in openings.iter().enumerate() {
            let (word, came) = open(self.segment, opening);
            let reached =
                Reached { steps: came.into(), ceiling: UNKNOWN, trail: Trail::Opening(index as u32) };
            self.enter(opening.node, &word, reached, None)?;
        }
        let mut left_out = None;
        while let Some(((_, _, node), layer)) = self.layers.pop_first() {
            let (numbers, dropped) = self.select(node, &layer, width);
            left_out = left_out.max(dropped);
            for batch in numbers.chunks(BATCH) {
                self.expand(node, &layer, batch)?;
            }
        }
        let better = self.best.map(|trail| self.script(openings, trail));
        Ok(Found { better, left_out: left_out.filter(|&ceiling| ceiling > self.floor) })
    }

    /// The wheels to expand, and the highest ceiling of those that there is no room for.
    fn select(&self, node: Node, layer: &Layer, width: usize) -> (Vec<u32>, Option<u64>) {
        let alive = (0..layer.reached.len() as u32)
            .filter(|&number| layer.reached[number as usize].ceiling > self.floor);
        let mut numbers: Vec<u32> = alive.collect();
        if numbers.len() <= width {
            return (numbers, None);
        }
        let turns = self.segment.turns(node);
        numbers.sort_by_cached_key(|&number| {
            let reached = layer.reached[number as usize];
            Reverse((reached.ceiling, reached.steps, lateness(layer.words.get(number), turns)))
        });
        let dropped = layer.reached[numbers[width] as usize].ceiling;
        numbers.truncate(width);
        (numbers, Some(dropped))
    }

    fn expand(&mut self, node: Node, layer: &Layer, numbers: &[u32]) -> Result<(), Spent> {
        let (segment, ceiling, floor, first) =
            (self.segment, self.ceiling.as_deref(), self.floor, self.trails.len());
        self.trails.extend(numbers.iter().map(|&number| layer.reached[number as usize].trail));
        let expand_part = |(part, numbers): (usize, &[u32])| {
            let (mut successors, mut word, mut scratch) =
                (Successors::default(), Word::default(), Word::default());
            for (index, &number) in numbers.iter().enumerate() {
                let (runs, from) = (layer.words.get(number), layer.reached[number as usize]);
                let before = (first + part * WORTH_A_THREAD + index) as u32;
                for action in actions(segment, node, runs) {
                    let (target, steps) = take(segment, node, runs, action, &mut word);
                    let trail = Trail::Choice { before, action };
                    let reached = Reached { steps: from.steps + u64::from(steps), trail, ..from };
                    let inside = ceiling.filter(|_| target < segment.exit());
                    let rest = inside.and_then(|ceiling| ceiling.get(target, &word, &mut scratch));
                    if rest.is_none_or(|rest| reached.steps + rest > floor) {
                        let begin = successors.runs.len();
                        successors.runs.extend_from_slice(&word);
                        successors.wheels.push((target, begin..successors.runs.len(), reached, rest));
                    }
                }
            }
            successors
        };
        let parts: Vec<_> = match numbers.len() {
            ..=WORTH_A_THREAD => vec![expand_part((0, numbers))],
            _ => numbers.par_chunks(WORTH_A_THREAD).enumerate().map(expand_part).collect(),
        };
        for Successors { runs, wheels } in parts {
            for (target, range, reached, rest) in wheels {
                self.enter(target, &runs[range], reached, rest)?;
            }
        }
        let work = numbers.iter().map(|&number| 2 + layer.words.get(number).len() as u64 / 8).sum();
        self.allowance.spend(work, || {
            let layers = self.layers.values().chain([layer]);
            let layers: usize =
                layers.map(|layer| layer.words.bytes() + size_of_val(layer.reached.as_slice())).sum();
            layers
                + size_of_val(self.trails.as_slice())
                + self.ceiling.as_ref().map_or(0, |ceiling| ceiling.bytes())
        })?;
        if self.trails.len() > (u32::MAX as usize - BATCH) { Err(Spent) } else { Ok(()) }
    }

    /// Takes in a wheel, from which the exit is at most `rest` steps away if that is known.
    fn enter(
        &mut self,
        node: Node,
        runs: &[Run],
        mut reached: Reached,
        mut rest: Option<u64>,
    ) -> Result<(), Spent> {
        let segment = self.segment;
        if node >= segment.exit() {
            self.finish(reached.steps, reached.trail);
            return Ok(());
        }
        let form = segment.form(node);
        let before_mover =
            runs.iter().take_while(|&&run| symbol(run) == FREE || !segment.must_leave(node, symbol(run)));
        let wait: u32 = before_mover.map(|&run| count(run)).sum();
        if form.classes().any(|class| !form.can_move(class))
            && segment.moves(node).all(|(_, target)| target >= segment.exit())
        {
            // The greedy adversary makes the last wait as long as it can be, and leaves the best wheel.
            self.finish(reached.steps + u64::from(wait) + 1, reached.trail);
            return Ok(());
        }
        // A wheel with no choice keeps the ceiling of the one before it.
        if let (None, Some(ceiling), FREE) = (rest, &mut self.ceiling, symbol(runs[0])) {
            rest = Some(ceiling.solve(node, runs, self.allowance)?);
        }
        reached.ceiling = reached.ceiling.min(rest.map_or(UNKNOWN, |rest| reached.steps + rest));
        if reached.ceiling > self.floor {
            let layer = self.layers.entry((segment.component(node).start, Reverse(wait), node)).or_default();
            match layer.words.insert(runs) {
                (_, true) => layer.reached.push(reached),
                (number, _) if reached.steps > layer.reached[number as usize].steps => {
                    layer.reached[number as usize] = reached
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn finish(&mut self, steps: u64, trail: Trail) {
        if steps > self.floor {
            (self.floor, self.best) = (steps, Some(trail));
        }
    }

    fn script(&self, openings: &[Opening], mut trail: Trail) -> Script {
        let mut line = Vec::new();
        let opening = loop {
            match trail {
                Trail::Opening(index) => break openings[index as usize].clone(),
                Trail::Choice { before, action } => {
                    line.push(action);
                    trail = self.trails[before as usize];
                }
            }
        };
        line.reverse();
        Script { calls: calls_of(self.segment, &opening, &line), opening }
    }
}

/// Breaks ties: high when those who can move soonest are due latest.
fn lateness(runs: &[Run], turns: &[u8]) -> u64 {
    let (mut slot, mut sum) = (0, 0);
    for &run in runs {
        let count = u64::from(count(run));
        if symbol(run) != FREE {
            let weight = 1 << (4 * 3_u8.saturating_sub(turns[symbol(run) as usize]));
            sum += weight * count * (2 * slot + count);
        }
        slot += count;
    }
    sum
}
