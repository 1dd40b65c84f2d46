//! Protocols as pure state machines, and the traits to write your own.
//!
//! [`Protocol`] is all that the analyses know. [`election`] builds it from the rules of a pope
//! election, and [`messages`] holds the protocols that pass messages instead of sharing memory.

mod about;
pub mod bits;
pub mod cheat_resistant;
pub mod cheaters;
pub mod election;
pub mod fast;
pub mod handshake;
pub mod messages;
pub mod own;
pub mod papers;
mod protocol;
mod start;
pub mod two_switch;

pub use about::{About, Claims, Formula};
pub use protocol::{Data, Property, Protocol, State, View, Visit, When, violated};
pub use start::{Start, Unknowns};
