//! The engine against naive searches over real states.

mod expect;
mod graph;
mod naive;
mod networks;
mod population;
mod random;
mod rational;
mod sample;
mod verify;
mod worst;
