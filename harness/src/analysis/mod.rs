//! The analyses. Each is a plain function, and none knows any protocol.

pub mod cheat;
mod components;
pub mod expect;
pub mod sample;
pub mod verify;
pub mod worst;
