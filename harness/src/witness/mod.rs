//! Runs that can be saved, and replayed through the real protocol.

mod fields;
mod file;

pub use conclave_engine::witness::*;
pub use file::WitnessFile;
