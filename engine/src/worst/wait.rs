//! Fills the wait for a move from its end backwards, so that those who can move soonest afterwards come last.

use super::player::{Call, Player, Span};
use super::segment::NEVER;

/// Scratch space, kept between moves.
#[derive(Default)]
pub(super) struct Wait {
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

impl Wait {
    /// Fills the steps until move number `index` is due. Each goes to the most urgent class that can have it.
    pub(super) fn fill(&mut self, player: &mut Player, index: usize) {
        let mut step = player.due(player.segment.form(player.node).moves[index].class) - 1;
        let mut spare = step - player.now - self.list_idlers(player, index);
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
        self.calls.drain(..).rev().for_each(|call| player.call(call));
    }

    /// Lists the idle classes, most urgent first. Returns how many members fall due before the move.
    fn list_idlers(&mut self, player: &Player, index: usize) -> u64 {
        let (segment, form) = (player.segment, player.segment.form(player.node));
        let (step, target) = (&form.moves[index], segment.target(player.node, index));
        let moment = player.due(step.class);
        let mut owed_in_all = 0;
        self.idlers.clear();
        for class in form.classes().filter(|&class| !form.can_move(class)) {
            let turn = if target < segment.exit() {
                segment.turns(target)[step.after(class) as usize]
            } else {
                NEVER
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
