//! The engine against naive searches over real states.

mod graph;
mod naive;
mod population;
mod networks;
mod random;
mod verify;
mod worst;
