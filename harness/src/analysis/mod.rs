//! The analyses. Each is a plain function, and only `cheat` knows any protocol.

pub mod cheat;

pub use conclave_engine::{expect, sample, verify, worst};
