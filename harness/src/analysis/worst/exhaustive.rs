//! The whole game, depth first, with no pruning: for graphs with cycles, where there is no ceiling.

use super::adversary::{Adversary, Script};
use super::budget::Budget;
use super::game::{Position, calls_of};
use super::memo::{Game, Memo, Stop};
use super::player::{Call, Player};
use super::segment::Segment;
use super::wheel::Opening;
use super::word::{Run, Word, choices};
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
    type Value = u64;
    /// The class chosen, and the steps to the next choice.
    type Edge = (u32, u32);

    fn options(&self, node: Node, runs: &[Run], mut option: impl FnMut(Self::Edge, Option<(Node, &[Run])>)) {
        for class in choices(runs, self.0.form(node)).0 {
            let next = Position::after(self.0, node, runs, class);
            option((class, next.steps), (next.node != self.0.exit()).then_some((next.node, &next.word)));
        }
    }

    fn back(&self, _: Node, _: &[Run], (_, steps): Self::Edge, after: Option<u64>) -> u64 {
        u64::from(steps) + after.unwrap_or(0)
    }

    fn join(&self, _: &[Run], a: u64, b: u64) -> u64 {
        a.max(b)
    }
}

/// The longest run of all, or a livelock.
pub(super) fn longest(segment: &Segment, n: usize, b: u64, budget: &mut Budget) -> Ending {
    if !Word::suits(segment, b) {
        return Ending::Spent;
    }
    let (game, mut memo) = (Wheels(segment), Memo::new(segment.exit()));
    let script = |opening: Opening, line: &[u32]| Script {
        calls: calls_of(segment, opening.node, Word::of(&opening.wheel), line),
        opening,
    };
    let mut best: Option<(u64, Opening, Position)> = None;
    for opening in Opening::all(segment, n, b) {
        let start = Position::settled(segment, opening.node, Word::of(&opening.wheel), 0);
        let solved = budget.spend(1, || memo.bytes()).map_err(Stop::from);
        match solved.and_then(|()| memo.solve(&game, start.node, &start.word, budget)) {
            Ok(rest) if best.as_ref().is_some_and(|best| best.0 >= rest + u64::from(start.steps)) => {}
            Ok(rest) => best = Some((rest + u64::from(start.steps), opening, start)),
            Err(Stop::Spent) => return Ending::Spent,
            Err(Stop::Cycle { line, stem }) => {
                // Forced visits are listed before their choice, so the loop starts one choice further on.
                let mut line: Vec<u32> = line.into_iter().map(|(class, _)| class).collect();
                line.push(line[stem]);
                let stem = script(opening.clone(), &line[..=stem]).calls.len();
                return Ending::Livelock { script: script(opening, &line), stem };
            }
        }
    }
    let Some((_, opening, mut at)) = best else { return Ending::Spent };
    let mut line = Vec::new();
    while at.node != segment.exit() {
        let next = choices(&at.word, segment.form(at.node))
            .0
            .map(|class| (class, Position::after(segment, at.node, &at.word, class)));
        let rest = |next: &Position| {
            if next.node == segment.exit() { None } else { memo.get(next.node, &next.word) }
        };
        let chosen = next.max_by_key(|(_, next)| u64::from(next.steps) + rest(next).unwrap_or(0));
        let (class, next) = chosen.expect("there is always a choice");
        line.push(class);
        at = next;
    }
    Ending::Run(script(opening, &line))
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
    Ending::Run(Script { opening, calls: Vec::new() })
}
