//! An election with one cheater, and what may come of it.

use super::{Mind, Strategy};
use crate::election::{Act, Ballot, Cardinal, Chapel, Election, Rules, tally};
use crate::{Property, Protocol, Start, State, Unknowns, Visit};

/// The property that the cheater's favourite is never elected without a plurality.
pub const NO_GAIN: &str = "no-gain";
/// The property that nobody raises an alarm.
pub const NO_ALARM: &str = "no-alarm";
/// The property that, at the smoke, all who raised no alarm have voted once and alike.
pub const NO_SPLIT: &str = "no-split";
/// The property that nobody else is ever elected without a plurality.
pub const NO_THIRD_WINNER: &str = "no-third-winner";

/// An election in which one cardinal follows a [`Strategy`]. It gives no hints, since the honest
/// protocol's need not hold. Its properties are the four that say what the cheating did.
pub struct Rigged<R: Rules>(Election<Seating<R>>);

struct Seating<R: Rules> {
    honest: R,
    seat: usize,
    strategy: &'static dyn Strategy<R>,
}

impl<R: Rules> Rigged<R> {
    /// The `honest` election, but for the cardinal whom `strategy` replaces.
    pub fn new(honest: Election<R>, strategy: &'static dyn Strategy<R>) -> Self {
        let seat = strategy.seat(honest.0.cardinals());
        Self(Election(Seating { honest: honest.0, seat, strategy }))
    }

    /// If all voted for one candidate who lacks a plurality, whether he is the cheater's favourite.
    fn usurper_is_favourite<M>(&self, cardinals: &[Cardinal<M>]) -> Option<bool> {
        let Ballot::For(pope) = cardinals[0].ballot else { return None };
        let counts = tally(cardinals.len(), cardinals.iter().map(|cardinal| cardinal.intention));
        let unanimous = cardinals.iter().all(|cardinal| cardinal.ballot == Ballot::For(pope));
        (unanimous && counts.get(pope as usize) != counts.iter().max())
            .then(|| pope == cardinals[self.0.0.seat].intention)
    }
}

impl<R: Rules> Rules for Seating<R> {
    type Switches = R::Switches;
    type Memory = Mind<R::Memory>;

    fn cardinals(&self) -> usize {
        self.honest.cardinals()
    }

    fn switch_count(&self) -> usize {
        self.honest.switch_count()
    }

    fn switches(&self, positions: &[u32]) -> R::Switches {
        self.honest.switches(positions)
    }

    fn memory(&self, who: usize) -> Self::Memory {
        Mind { memory: self.honest.memory(who), plan: 0 }
    }

    fn visit(&self, who: usize, intention: u32, mind: &mut Self::Memory, switches: &mut R::Switches) -> Act {
        if who == self.seat {
            self.strategy.visit(&self.honest, intention, mind, switches)
        } else {
            self.honest.visit(who, intention, &mut mind.memory, switches)
        }
    }
}

impl<R: Rules> Protocol for Rigged<R> {
    type Shared = Chapel<R::Switches>;
    type Local = Cardinal<Mind<R::Memory>>;

    fn initial(&self, start: &Start) -> State<Self::Shared, Self::Local> {
        self.0.initial(start)
    }

    fn visit(&self, who: usize, cardinal: &mut Self::Local, chapel: &mut Self::Shared) -> Visit {
        self.0.visit(who, cardinal, chapel)
    }

    fn finished(&self, state: &State<Self::Shared, Self::Local>) -> bool {
        self.0.finished(state)
    }

    fn unknowns(&self) -> Unknowns {
        self.0.unknowns()
    }

    fn switches(&self) -> Option<u64> {
        self.0.switches()
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![
            Property::<Self>::at_end(NO_GAIN, |rigged, state| {
                rigged.usurper_is_favourite(&state.locals) != Some(true)
            }),
            Property::<Self>::always(NO_ALARM, |_, state| {
                state.locals.iter().all(|c| c.ballot != Ballot::Alarm)
            }),
            Property::<Self>::at_end(NO_SPLIT, |_, state| {
                let mut ballots =
                    state.locals.iter().map(|c| c.ballot).filter(|&ballot| ballot != Ballot::Alarm);
                let first = ballots.clone().next();
                ballots.all(|ballot| matches!(ballot, Ballot::For(_)) && Some(ballot) == first)
            }),
            Property::<Self>::at_end(NO_THIRD_WINNER, |rigged, state| {
                rigged.usurper_is_favourite(&state.locals) != Some(false)
            }),
        ]
    }

    const PHASES: &'static [&'static str] = R::PHASES;

    fn phase(&self, state: &State<Self::Shared, Self::Local>) -> usize {
        self.0.0.honest.phase(&state.locals[0].memory.memory, &state.shared.switches)
    }

    fn show(&self, chapel: &Self::Shared) -> String {
        self.0.0.honest.show(&chapel.switches)
    }

    fn private(&self, cardinal: &Self::Local) -> Self::Local {
        self.0.private(cardinal)
    }
}
