//! The greedy adversary: it delays each move as long as possible, and uses the wait to bring in,
//! as late as it can, those who can move soonest afterwards.

use super::player::{Call, Listener, Player, Span};
use super::segment::{NEVER, Segment};
use super::wheel::{Opening, Wheel};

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
    /// The class that moved, wherever more than one could.
    pub(super) choices: Vec<u32>,
    pub(super) end: Wheel,
}

impl Script {
    /// The greedy adversary all the way.
    pub(super) fn greedy(opening: Opening) -> Self {
        Self { opening, calls: Vec::new() }
    }

    /// Plays to the segment's exit, which the script must reach. Returns the last wheel.
    pub(super) fn perform<'a>(&self, segment: &'a Segment, listener: &'a mut Listener<'a>) -> Wheel {
        let (mut player, mut adversary) =
            (Player::new(segment, &self.opening, listener), Adversary::default());
        self.calls.iter().for_each(|&call| player.call(call));
        while !player.is_out() {
            adversary.make_one_move(&mut player);
        }
        player.wheel()
    }

    pub(super) fn play(self, segment: &Segment) -> Play {
        let (mut steps, mut moves, mut choices) = (0, 0, Vec::new());
        let end = self.perform(segment, &mut |call, form, step| {
            let (Call::Each { times, .. } | Call::Again { times }) = call;
            steps += times;
            moves += usize::from(step.is_some());
            choices.extend(step.filter(|_| form.moves.len() > 1).map(|step| step.class));
        });
        Play { script: self, steps, moves, choices, end }
    }
}

/// Scratch space, kept between moves.
#[derive(Default)]
pub(super) struct Adversary {
    idlers: Vec<Idler>,
    /// The calls before the move, last first.
    calls: Vec<Call>,
}

/// A class that cannot make the coming move, while the wait is being filled from its end.
struct Idler {
    class: u32,
    turn: u8,
    /// Members whose last visit before the move has no step yet.
    unplaced: u64,
    /// Members who fall due during the wait and have no step yet: `spans` whole spans, then `owed`.
    spans: usize,
    owed: Span,
}

impl Idler {
    /// The latest deadline still to be met, or 0.
    fn latest(&self) -> u64 {
        if self.owed.count == 0 { 0 } else { self.owed.first + self.owed.count - 1 }
    }
}

impl Adversary {
    pub(super) fn make_one_move(&mut self, player: &mut Player) {
        let form = player.segment.form(player.node);
        let movers = form.moves.iter().map(|step| step.class);
        let first = movers.clone().min_by_key(|&class| player.due(class)).expect("deadlocks were ruled out");
        let mut class = first;
        if form.moves.len() < form.counts.len() {
            self.fill_wait(player, first);
            self.calls.drain(..).rev().for_each(|call| player.call(call));
        } else if player.due(first) > player.now + 1 {
            // Every visit is a move, so let those who have not come keep waiting.
            class = movers.max_by_key(|&class| player.due(class)).unwrap_or(first);
        }
        player.call(Call::Each { class, times: 1 });
    }

    /// Fills the steps until `mover` is due. Each step goes to the most urgent class that can have it.
    fn fill_wait(&mut self, player: &Player, mover: u32) {
        let mut step = player.due(mover) - 1;
        let mut spare = step - player.now - self.list_idlers(player, mover);
        while step > player.now {
            // A more urgent class takes over at its latest deadline.
            let (mut floor, mut chosen) = (player.now, None);
            for placing in [true, false] {
                for (index, idler) in self.idlers.iter().enumerate() {
                    if chosen.is_some() || (idler.unplaced > 0) != placing {
                        continue;
                    }
                    if idler.latest() >= step || (placing && spare > 0) {
                        chosen = Some(index);
                    } else {
                        floor = floor.max(idler.latest());
                    }
                }
            }
            let Some(index) = chosen else {
                let times = step - floor;
                self.calls.extend((times > 1).then_some(Call::Again { times: times - 1 }));
                self.calls.push(Call::Each { class: self.idlers[0].class, times: 1 });
                (step, spare) = (floor, spare - times);
                continue;
            };
            let idler = &mut self.idlers[index];
            let mut times = (step - floor).min(if idler.unplaced > 0 { idler.unplaced } else { u64::MAX });
            if idler.latest() >= step {
                times = times.min(idler.owed.count);
                idler.owed.count -= times;
                if idler.owed.count == 0 && idler.spans > 0 {
                    idler.spans -= 1;
                    idler.owed = player.deadlines[idler.class as usize][idler.spans];
                }
            } else {
                times = times.min(spare).min(step - idler.latest());
                spare -= times;
            }
            idler.unplaced = idler.unplaced.saturating_sub(times);
            step -= times;
            match self.calls.last_mut() {
                Some(Call::Each { class, times: more }) if *class == idler.class => *more += times,
                _ => self.calls.push(Call::Each { class: idler.class, times }),
            }
        }
    }

    /// Lists the idle classes, most urgent first. Returns how many members fall due before `mover`.
    fn list_idlers(&mut self, player: &Player, mover: u32) -> u64 {
        let (segment, moment) = (player.segment, player.due(mover));
        let (form, (step, target)) = (segment.form(player.node), segment.after(player.node, mover));
        let mut owed_in_all = 0;
        self.idlers.clear();
        for class in form.classes().filter(|&class| !form.can_move(class)) {
            let turn = match step {
                Some(step) if target != segment.exit() => segment.turns(target)[step.after(class) as usize],
                _ => NEVER,
            };
            let deadlines = &player.deadlines[class as usize];
            let due = deadlines.partition_point(|span| span.first < moment);
            owed_in_all += deadlines.range(..due).map(|span| span.count).sum::<u64>();
            let owed = due.checked_sub(1).map_or(Span { first: 0, count: 0 }, |last| deadlines[last]);
            let unplaced = form.counts[class as usize].into();
            self.idlers.push(Idler { class, turn, unplaced, spans: due.saturating_sub(1), owed });
        }
        self.idlers.sort_by_key(|idler| idler.turn);
        owed_in_all
    }
}
