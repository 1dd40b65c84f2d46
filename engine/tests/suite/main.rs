//! The engine against naive searches over real states.

mod graph;
mod naive;
mod networks;
mod population;
mod random;
mod sample;
mod verify;
mod worst;
