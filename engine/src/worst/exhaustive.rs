//! The whole game, depth first, with no pruning: for graphs with cycles, where there is no ceiling.

use super::adversary::{Adversary, Script};
use super::budget::Budget;
use super::game::{calls_of, choices, choose, open};
use super::memo::{Cell, Game, Memo, Stop};
use super::player::{Call, Player};
use super::segment::Segment;
use super::wheel::Opening;
use super::word::{Run, Word};
use crate::graph::Node;
use std::cell::RefCell;

/// How a search of a cyclic segment ended.
pub(super) enum Ending {
    /// With a run that reaches the exit.
    Run(Script),
    /// With a b-bounded schedule that never does: after the first `stem` calls, the rest repeat.
    Livelock { script: Script, stem: usize },
    /// With the budget spent.
    Spent,
}

struct Wheels<'a>(&'a Segment);

impl Game for Wheels<'_> {
    /// The steps to the next choice.
    type Edge = u32;

    fn next_class(&self, node: Node, runs: &[Run], from: u32) -> Option<u32> {
        choices(self.0, node, runs).find(|&class| class >= from)
    }

    fn take(&self, node: Node, runs: &[Run], class: u32, steps: &mut u32, next: &mut Word) -> Option<Node> {
        let target;
        (target, *steps) = choose(self.0, node, runs, class, next);
        (target != self.0.exit()).then_some(target)
    }

    fn back(&self, _: Node, _: &[Run], steps: &u32, after: Option<u32>, best: Option<u32>) -> u32 {
        steps.saturating_add(after.unwrap_or(0)).max(best.unwrap_or(0))
    }

    fn work(&self, runs: &[Run]) -> u64 {
        1 + runs.len() as u64 / 4
    }

    fn row<'r>(&self, runs: &'r [Run]) -> Option<Cell<'r>> {
        Some(Cell { head: 0, tail: runs, index: 0, row_length: 1 })
    }
}

/// The longest run of all, or a livelock.
pub(super) fn longest(segment: &Segment, n: usize, b: u64, budget: &mut Budget) -> Ending {
    if !Word::suits(segment, b) {
        return Ending::Spent;
    }
    let (game, mut memo) = (Wheels(segment), Memo::new(segment));
    let mut best: Option<(u64, Opening)> = None;
    for opening in Opening::all(segment, n, b) {
        let (word, came) = open(segment, &opening);
        let allowed = budget.spend(1, || memo.bytes()).map_err(Stop::from);
        match allowed.and_then(|()| memo.solve(&game, opening.node, &word, budget)) {
            Ok(rest) => {
                let steps = u64::from(came) + u64::from(rest);
                best = best.filter(|best| best.0 >= steps).or(Some((steps, opening)));
            }
            Err(Stop::Spent) => return Ending::Spent,
            Err(Stop::Cycle { mut line, stem }) => {
                // Forced visits are listed before their choice, so the loop starts one choice further on.
                line.push(line[stem]);
                let (calls, stem) =
                    (calls_of(segment, &opening, &line), calls_of(segment, &opening, &line[..=stem]).len());
                return Ending::Livelock { script: Script { opening, calls }, stem };
            }
        }
    }
    best.map_or(Ending::Spent, |(_, opening)| {
        Ending::Run(Script {
            calls: calls_of(segment, &opening, &best_line(&game, &memo, &opening)),
            opening,
        })
    })
}

/// The choices of a longest run from an opening that has been solved.
fn best_line<'a>(game: &Wheels<'a>, memo: &Memo<Wheels<'a>>, opening: &Opening) -> Vec<u32> {
    let (segment, mut node, mut line) = (game.0, opening.node, Vec::new());
    let (mut word, mut next) = (open(segment, opening).0, Word::default());
    while node != segment.exit() {
        let length = |&class: &u32| match choose(segment, node, &word, class, &mut next) {
            (target, steps) if target == segment.exit() => steps,
            (target, steps) => steps + memo.get(game, target, &next).expect("every option was solved"),
        };
        let class = choices(segment, node, &word).max_by_key(length).expect("there is always a choice");
        line.push(class);
        node = choose(segment, node, &word, class, &mut next).0;
        std::mem::swap(&mut word, &mut next);
    }
    line
}

/// The greedy adversary's run, watched for a repeat by Brent's method.
pub(super) fn greedy(segment: &Segment, opening: Opening, budget: &mut Budget) -> Ending {
    let calls = RefCell::new(Vec::<Call>::new());
    let mut record = |call, _: &_, _: Option<&_>| calls.borrow_mut().push(call);
    let (mut player, mut adversary) = (Player::new(segment, &opening, &mut record), Adversary::default());
    let (mut moves, mut marked) = (0_u64, (opening.node, opening.wheel.clone(), 0));
    while !player.is_out() {
        if budget.spend(1, || size_of_val(calls.borrow().as_slice())).is_err() {
            return Ending::Spent;
        }
        adversary.make_one_move(&mut player);
        if player.node == marked.0 && player.wheel() == marked.1 {
            return Ending::Livelock { script: Script { opening, calls: calls.take() }, stem: marked.2 };
        }
        moves += 1;
        if moves.is_power_of_two() {
            marked = (player.node, player.wheel(), calls.borrow().len());
        }
    }
    Ending::Run(Script::greedy(opening))
}
