//! The greedy adversary, who delays each move as long as he can.

use super::player::{Call, Listener, Player};
use super::segment::Segment;
use super::wait::Wait;
use super::wheel::{Opening, Wheel};
use crate::explore::{Node, PAGE};
use crate::{Progress, Result};

/// The most calls that he spends on staying in spins, where each step may need one.
const PATIENCE: u64 = 1 << 24;
const MOVES_BETWEEN_CHECKS: u64 = 1 << 14;

/// A run through a segment: some calls, and the greedy adversary from there on.
#[derive(Clone, Debug)]
pub(super) struct Script {
    pub(super) opening: Opening,
    pub(super) calls: Vec<Call>,
}

/// A script, and what came of playing it.
#[derive(Clone, Debug)]
pub(super) struct Play {
    pub(super) script: Script,
    pub(super) steps: u64,
    pub(super) moves: usize,
    /// The index of the move made, wherever there were several.
    pub(super) choices: Vec<u32>,
    pub(super) end: Wheel,
}

impl Script {
    /// The greedy adversary all the way.
    pub(super) fn greedy(opening: Opening) -> Self {
        Self { opening, calls: Vec::new() }
    }

    /// Plays to the segment's exit, which the script must reach. Returns the steps and the last wheel.
    /// If it `skips`, the listener does not hear pages of a chain that repeat.
    pub(super) fn perform<'a>(
        &self,
        segment: &'a Segment,
        listener: &'a mut Listener<'a>,
        skips: bool,
        progress: &dyn Progress,
    ) -> Result<(u64, Wheel)> {
        let mut player = Player::new(segment, &self.opening, listener);
        self.calls.iter().for_each(|&call| player.call(call));
        let (mut adversary, mut moves) = (Adversary::default(), 0_u64);
        let mut last_page = None;
        while !player.is_out() {
            if skips
                && segment.repeats(player.node)
                && let Some((node, then, wheel)) =
                    last_page.replace((player.node, player.now, player.wheel()))
                && (node + PAGE as Node, wheel) == (player.node, player.wheel())
            {
                player.skip(PAGE as Node, player.now - then);
                continue;
            }
            adversary.advance(&mut player);
            moves += 1;
            if moves.is_multiple_of(MOVES_BETWEEN_CHECKS) {
                progress.proceed()?;
            }
        }
        Ok((player.now, player.wheel()))
    }

    pub(super) fn play(self, segment: &Segment, progress: &dyn Progress) -> Result<Play> {
        let (mut moves, mut choices) = (0, Vec::new());
        let mut note = |call, node| {
            if let Call::Move(index) = call {
                moves += 1;
                choices.extend((segment.form(node).moves.len() > 1).then_some(index));
            }
        };
        let (steps, end) = self.perform(segment, &mut note, true, progress)?;
        Ok(Play { script: self, steps, moves, choices, end })
    }
}

#[derive(Default)]
pub(super) struct Adversary {
    wait: Wait,
    spun: u64,
}

impl Adversary {
    /// Plays up to the next move, or one step in a spin.
    pub(super) fn advance(&mut self, player: &mut Player) {
        let (segment, node) = (player.segment, player.node);
        if segment.spins.at(node).is_some() {
            return self.spin(player);
        }
        let form = segment.form(node);
        let movers = form.moves.chunk_by(|a, b| a.class == b.class).map(|moves| moves[0].class);
        let mut class = movers.clone().min_by_key(|&class| player.due(class)).expect("a deadlock is an exit");
        let somebody_idles = movers.clone().count() < form.counts.len();
        if !somebody_idles && player.due(class) > player.now + 1 {
            // Every visit is a move. Of equally promising ones, let those who have not come keep waiting.
            let promise = |class| best_move(player, class).map(|index| segment.prospect(node, index));
            class = movers.max_by_key(|&class| (promise(class), player.due(class))).unwrap_or(class);
        }
        let index = best_move(player, class).expect("he can move");
        if somebody_idles {
            self.wait.fill(player, index);
        }
        player.call(Call::Move(index as u32));
    }

    /// Those who can stay in the spin come in turn, so that all of them have come lately when it ends.
    fn spin(&mut self, player: &mut Player) {
        let (segment, node) = (player.segment, player.node);
        let (form, inside, (first, is_free)) =
            (segment.form(node), segment.component(node), player.first_due());
        let stay = |class| match form.moves_of(class) {
            moves if moves.is_empty() => Some(Call::Each { class, times: 1 }),
            mut moves => moves
                .find(|&index| inside.contains(&segment.target(node, index)))
                .map(|at| Call::Move(at as u32)),
        };
        self.spun += 1;
        let everybody = form.counts.iter().map(|&count| u64::from(count)).sum::<u64>();
        let room = (player.due(first) - player.now - 1).saturating_sub(everybody);
        if let Some(class) = form.classes().find(|&class| room > 1 && !form.can_move(class)) {
            player.call(Call::Each { class, times: 1 });
            return player.call(Call::Again { times: room - 1 });
        }
        let suits = |&class: &u32| match self.spun > PATIENCE {
            true => segment.must_leave(node, class),
            false => stay(class).is_some(),
        };
        let chosen = form.classes().filter(|_| is_free).filter(suits).min_by_key(|&class| player.due(class));
        let class = chosen.unwrap_or(first);
        let leave = || best_move(player, class).map(|index| Call::Move(index as u32));
        player.call(stay(class).or_else(leave).expect("a class is idle or has a move"));
    }
}

/// The most promising move of `class`.
#[inline]
fn best_move(player: &Player, class: u32) -> Option<usize> {
    match player.segment.form(player.node).moves_of(class) {
        moves if moves.len() == 1 => Some(moves.start),
        moves => moves.rev().max_by_key(|&index| player.segment.prospect(player.node, index)),
    }
}

/// Takes one step: the move with the highest `score` that the deadlines allow now.
pub(super) fn steer<S: Ord>(player: &mut Player, score: impl Fn(usize) -> S) {
    let (form, (class, is_free)) = (player.segment.form(player.node), player.first_due());
    let allowed = if is_free { 0..form.moves.len() } else { form.moves_of(class) };
    let best = allowed.max_by_key(|&index| score(index));
    player.call(best.map_or(Call::Each { class, times: 1 }, |index| Call::Move(index as u32)));
}
