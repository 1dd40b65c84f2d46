//! Cardinals who do not follow the rules.
//!
//! A [`Strategy`] replaces one cardinal's step function, and [`Rigged`] is the election with him in it.
//!
//! ```
//! use conclave_model::{Payload, Step};
//! use conclave_protocols::cheaters::{Mind, Rigged, Strategy};
//! use conclave_protocols::election::{Act, Choice};
//! use conclave_protocols::fast::{self, Board, Fast, Memory};
//!
//! /// Plays along, and then votes for his own favourite.
//! struct Stubborn;
//!
//! impl Strategy<Fast> for Stubborn {
//!     fn seat(&self, n: usize) -> usize {
//!         n - 1
//!     }
//!
//!     fn visit(&self, rules: &Fast, favourite: u32, mind: &mut Mind<Memory>, board: &mut Board, step: &mut Step) -> Act {
//!         match mind.visit_honestly(rules, favourite, board, step) {
//!             Act::Vote(_) => Act::Vote(Payload::new(Choice::For(favourite))),
//!             act => act,
//!         }
//!     }
//! }
//!
//! let election = Rigged::new(fast::new(3), &Stubborn);
//! ```

mod fast_track;
mod leaders;
mod normals;
mod rigged;

pub use rigged::{NO_ALARM, NO_GAIN, NO_SPLIT, NO_THIRD_WINNER, Rigged, Role};

use crate::election::{Act, Election, Rules};
use crate::handshake::{Handshake, Memory};
use crate::{bits::Bits, cheat_resistant, two_switch};
use conclave_model::{About, Payload, Step};

/// The rules of `two-switch`.
type Polling = Handshake<two_switch::ByCandidate>;
type PollingMind = Mind<Memory<two_switch::Count>>;
/// The rules of `cheat-resistant`.
type Relay = Handshake<cheat_resistant::ByBit>;
type RelayMind = Mind<Memory<Bits>>;

/// A replacement for one cardinal's step function under the rules `R`.
///
/// He sees what an honest cardinal sees, and so knows nothing of the schedule.
pub trait Strategy<R: Rules>: Send + Sync + 'static {
    /// Which of the `n` cardinals cheats.
    fn seat(&self, n: usize) -> usize;

    /// One visit by the cheater, who wants `favourite`. To act honestly, call [`Mind::visit_honestly`].
    fn visit(
        &self,
        rules: &R,
        favourite: u32,
        mind: &mut Mind<R::Memory>,
        switches: &mut R::Switches,
        step: &mut Step,
    ) -> Act;
}

/// All that a cheater remembers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Mind<M> {
    /// What an honest cardinal has.
    pub memory: M,
    /// Whatever else the strategy needs. It is 0 at first, and only the values reached count as memory.
    pub plan: u64,
}

impl<M> Mind<M> {
    /// The visit of an honest cardinal who wants `intention`.
    pub fn visit_honestly<R: Rules<Memory = M>>(
        &mut self,
        rules: &R,
        intention: u32,
        switches: &mut R::Switches,
        step: &mut Step,
    ) -> Act {
        rules.visit(&Payload::new(intention), &mut self.memory, switches, step)
    }
}

/// An election that strategies are aimed at: its name, and its member with n cardinals.
pub type Target<R> = (About, fn(usize) -> Election<R>);

/// Something that collects strategies.
pub trait Roster {
    /// Takes the strategy that `about` names.
    fn add<R: Rules>(&mut self, target: Target<R>, about: About, strategy: &'static dyn Strategy<R>);
}

/// Adds every built-in strategy to `roster`.
pub fn enrol(roster: &mut impl Roster) {
    let target: Target<_> = (two_switch::ABOUT, two_switch::new);
    roster.add(target, About::new("dictator", "The leader announces his favourite."), &leaders::Dictator);
    let summary = "A cardinal turns others' 0 into 1 in his favourite's round.";
    roster.add(target, About::new("flipper", summary), &normals::Flipper);

    let target: Target<_> = (cheat_resistant::ABOUT, cheat_resistant::new);
    let mut add = |name, summary, strategy| roster.add(target, About::new(name, summary), strategy);
    add("forger", "A losing leader reports that everybody wants his favourite.", &leaders::Forger);
    add(
        "guesser",
        "The same, but he spares the entry of whoever he guesses is listening.",
        &leaders::Guesser,
    );
    add("liar", "A cardinal reports the candidate after his favourite.", &normals::Liar);
    add("stuffer", "A cardinal answers with his own bits in everybody's rounds.", &normals::Stuffer);
    add("tamperer", "A cardinal who has voted flips one bit meant for another.", &normals::Tamperer);
    add(
        "fast-track",
        "The leader hurries one cardinal ahead, and so knows who is listening.",
        &fast_track::FastTrack,
    );
}
