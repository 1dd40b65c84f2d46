//! The protocols that come with Conclave, each written against `conclave_model`.
//!
//! [`election`] builds a protocol from the rules of a pope election, [`classics`] holds well-known
//! protocols of other authors, and [`messages`] those of the second paper.

pub mod bits;
pub mod cheat_resistant;
pub mod cheaters;
pub mod classics;
pub mod election;
pub mod fast;
pub mod handshake;
pub mod messages;
pub mod own;
pub mod papers;
pub mod two_switch;
