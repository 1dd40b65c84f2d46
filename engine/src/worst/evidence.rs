//! Turns the adversary's calls on classes into a schedule of real processes.

use super::adversary::Play;
use super::player::{Call, Player};
use super::segment::Segment;
use super::wheel::Wheel;
use crate::graph::{Entrance, Form, Move, Roster};
use crate::witness::{Runnable, Schedule, Shows, Witness, replay};

/// Writes down who comes at each call.
struct Scribe {
    roster: Roster,
    schedule: Schedule,
    last: usize,
}

impl Scribe {
    /// Seats the processes of each class on `wheel` in numerical order.
    fn new(entrance: &Entrance, wheel: &Wheel) -> Self {
        let mut unseated = Roster::new(&entrance.classes, 0..entrance.classes.len());
        let slots = wheel.runs().filter_map(|(slot, count)| Some((slot?, count)));
        let order =
            slots.flat_map(|(class, count)| (0..count).map(move |_| class)).map(|class| unseated.idle(class));
        Self { roster: Roster::new(&entrance.classes, order), schedule: Schedule::default(), last: 0 }
    }

    fn write(&mut self, call: Call, form: &Form, step: Option<&Move>) {
        match (call, step) {
            (_, Some(step)) => self.schedule.push(self.roster.make(form, step), 1),
            (Call::Again { times }, _) => self.schedule.push(self.last, times),
            (Call::Each { class, times }, _) => {
                for _ in 0..times {
                    self.last = self.roster.idle(class);
                    self.schedule.push(self.last, 1);
                }
            }
        }
    }
}

/// The schedule of some plays, one after another.
pub(super) fn schedule<'a>(
    entrance: &Entrance,
    plays: impl Iterator<Item = (&'a Segment, &'a Play)>,
) -> Schedule {
    let mut scribe = None;
    for (segment, play) in plays {
        let scribe = scribe.get_or_insert_with(|| Scribe::new(entrance, &play.script.opening.wheel));
        play.script.perform(segment, &mut |call, form, step| scribe.write(call, form, step));
    }
    scribe.map(|scribe| scribe.schedule).unwrap_or_default()
}

/// Completes `blank` as a livelock in which the calls of `script` after the first `stem` repeat.
///
/// One lap restores the classes. It may take several to restore the real state, and what the view
/// hides may never come back, so the last resort is a prefix that says what goes on.
pub(super) fn livelock(
    protocol: &dyn Runnable,
    blank: &Witness,
    entrance: &Entrance,
    segment: &Segment,
    script: &super::adversary::Script,
    stem: usize,
) -> Witness {
    const MOST_CALLS: usize = 1 << 20;
    let (lead_in, lap) = script.calls.split_at(stem);
    let with_laps = |laps: usize| {
        let mut scribe = Scribe::new(entrance, &script.opening.wheel);
        let mut write = |call, form: &Form, step: Option<&Move>| scribe.write(call, form, step);
        let mut player = Player::new(segment, &script.opening, &mut write);
        let laps = || lap.iter().cycle().take(laps * lap.len());
        lead_in.iter().chain(laps()).for_each(|&call| player.call(call));
        let stem = player.now;
        laps().for_each(|&call| player.call(call));
        Witness { schedule: scribe.schedule, shows: Shows::Livelock { stem }, ..blank.clone() }
    };
    let n = blank.n;
    let tries = [1, 2, n - 1, n, 12, n * (n - 1), 60, 840]
        .into_iter()
        .filter(|&laps| laps == 1 || laps * lap.len() <= MOST_CALLS);
    tries.map(with_laps).find(|witness| replay(protocol, witness).is_ok()).unwrap_or_else(|| {
        let shows = Shows::Prefix("by the view, its last lap can repeat for ever".into());
        Witness { shows, ..with_laps(1) }
    })
}
