//! An election with one cheater, and what may come of it.

use super::{Mind, Strategy};
use crate::election::{Act, Cardinal, Chapel, Election, Rules, support};
use conclave_model::{Census, Data, Payload, Property, Protocol, Start, Step};

/// The property that the cheater's favourite is never elected without a plurality.
pub const NO_GAIN: &str = "no-gain";
/// The property that nobody raises an alarm.
pub const NO_ALARM: &str = "no-alarm";
/// The property that, at the smoke, all who raised no alarm have voted once and alike.
pub const NO_SPLIT: &str = "no-split";
/// The property that nobody else is ever elected without a plurality.
pub const NO_THIRD_WINNER: &str = "no-third-winner";

/// An election in which one cardinal follows a [`Strategy`]. Its properties are the four that say
/// what the cheating did.
pub struct Rigged<R: Rules>(Election<Seating<R>>);

struct Seating<R: Rules> {
    honest: R,
    seat: usize,
    strategy: &'static dyn Strategy<R>,
}

/// A cardinal's memory, and whether he is the one who cheats.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Role<M> {
    cheats: bool,
    mind: Mind<M>,
}

impl<R: Rules> Rigged<R> {
    /// The `honest` election, but for the cardinal whom `strategy` replaces.
    pub fn new(honest: Election<R>, strategy: &'static dyn Strategy<R>) -> Self {
        let seat = strategy.seat(honest.0.cardinals());
        Self(Election(Seating { honest: honest.0, seat, strategy }))
    }

    /// If all voted for one candidate who lacks a plurality, whether he is the cheater's favourite.
    fn usurper_is_favourite<M: Data>(&self, cardinals: &Census<Cardinal<Role<M>>>) -> Option<bool> {
        let pope = cardinals.iter().next()?.vote()?;
        let counts = support(self.0.0.cardinals(), cardinals);
        let is_unanimous = cardinals.all(|cardinal| cardinal.vote() == Some(pope));
        (is_unanimous && counts.get(pope as usize) != counts.iter().max())
            .then(|| cardinals.any(|cardinal| cardinal.memory.cheats && *cardinal.intention.value() == pope))
    }
}

impl<R: Rules> Rules for Seating<R> {
    type Switches = R::Switches;
    type Memory = Role<R::Memory>;

    fn cardinals(&self) -> usize {
        self.honest.cardinals()
    }

    fn switch_count(&self) -> usize {
        self.honest.switch_count()
    }

    fn switches(&self, start: &mut Start) -> R::Switches {
        self.honest.switches(start)
    }

    fn memory(&self, who: usize) -> Self::Memory {
        Role { cheats: who == self.seat, mind: Mind { memory: self.honest.memory(who), plan: 0 } }
    }

    fn visit(
        &self,
        intention: &Payload<u32>,
        role: &mut Self::Memory,
        switches: &mut R::Switches,
        step: &mut Step,
    ) -> Act {
        if role.cheats {
            let favourite = step.read(intention, 0..self.cardinals() as u32);
            self.strategy.visit(&self.honest, favourite, &mut role.mind, switches, step)
        } else {
            self.honest.visit(intention, &mut role.mind.memory, switches, step)
        }
    }

    fn wipe(&self, role: &mut Self::Memory) {
        self.honest.wipe(&mut role.mind.memory);
    }

    const PHASES: &'static [&'static str] = R::PHASES;

    fn phase(&self, role: &Self::Memory, switches: &R::Switches) -> usize {
        self.honest.phase(&role.mind.memory, switches)
    }

    fn show(&self, switches: &R::Switches) -> String {
        self.honest.show(switches)
    }
}

impl<R: Rules> Protocol for Rigged<R> {
    type Shared = Chapel<R::Switches>;
    type Local = Cardinal<Role<R::Memory>>;

    fn initial(&self, who: usize, start: &mut Start) -> Self::Local {
        self.0.initial(who, start)
    }

    fn initial_shared(&self, start: &mut Start) -> Self::Shared {
        self.0.initial_shared(start)
    }

    fn visit(&self, cardinal: &mut Self::Local, chapel: &mut Self::Shared, step: &mut Step) {
        self.0.visit(cardinal, chapel, step);
    }

    fn finished(&self, cardinals: &Census<Self::Local>, chapel: &Self::Shared) -> bool {
        self.0.finished(cardinals, chapel)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![
            Property::<Self>::at_end(NO_GAIN, |rigged, cardinals, _| {
                rigged.usurper_is_favourite(cardinals) != Some(true)
            }),
            Property::<Self>::always(NO_ALARM, |_, cardinals, _| !cardinals.any(Cardinal::raised_alarm)),
            Property::<Self>::at_end(NO_SPLIT, |_, cardinals, _| {
                let first = cardinals.iter().find_map(Cardinal::vote);
                cardinals
                    .all(|cardinal| cardinal.raised_alarm() || (first.is_some() && cardinal.vote() == first))
            }),
            Property::<Self>::at_end(NO_THIRD_WINNER, |rigged, cardinals, _| {
                rigged.usurper_is_favourite(cardinals) != Some(false)
            }),
        ]
    }

    fn wipe(&self, cardinal: &mut Self::Local) {
        self.0.wipe(cardinal);
    }

    fn switches(&self) -> Option<u64> {
        self.0.switches()
    }

    fn phases(&self) -> &'static [&'static str] {
        self.0.phases()
    }

    fn phase(&self, cardinals: &Census<Self::Local>, chapel: &Self::Shared) -> usize {
        self.0.phase(cardinals, chapel)
    }

    fn show(&self, chapel: &Self::Shared) -> String {
        self.0.show(chapel)
    }

    fn private(&self, cardinal: &Self::Local) -> Self::Local {
        self.0.private(cardinal)
    }
}
