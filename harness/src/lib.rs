#![doc = include_str!("tutorial.md")]

pub mod analysis;
mod builtin;
mod catalog;
pub mod cli;
pub mod findings;
mod input;
mod ledger;
mod measure;
pub mod network;
mod output;
pub mod report;
pub mod rows;
pub mod study;
pub mod witness;
mod wording;

pub use builtin::builtin;
pub use catalog::Catalog;
pub use conclave_engine::system::{Kind, Measure};
pub(crate) use conclave_engine::usage;
pub use conclave_engine::{Error, Family, Limits, Progress, Result, Silent};
pub use conclave_engine::{explore, figures, reduce, schedule, system};
pub use conclave_model::*;
pub use conclave_protocols as protocols;
