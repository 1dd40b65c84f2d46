#![doc = include_str!("tutorial.md")]

pub mod analysis;
mod builtin;
mod catalog;
pub mod cli;
mod error;
pub mod figures;
pub mod findings;
pub mod graph;
mod input;
mod interner;
mod ledger;
mod measure;
pub mod network;
mod output;
mod progress;
pub mod report;
pub mod rows;
mod run;
pub mod schedule;
mod sizes;
pub mod study;
pub mod witness;

pub use builtin::builtin;
pub use catalog::{Catalog, Entry, Family, Instance, Kind};
pub use conclave_protocols as protocols;
pub use conclave_protocols::{About, Claims, Property, Protocol, Start, State, Unknowns, View, Visit};
pub use error::{Error, Result};
pub use progress::{Progress, Silent};
pub use sizes::Sizes;
