//! The protocols that pass messages.

mod banker;
mod elect;
mod networks;
mod scenarios;
