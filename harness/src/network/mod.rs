//! What is asked of the second paper's elections beyond the engine's analyses.

pub mod facts;
pub mod scenario;
mod simulator;

pub use simulator::Order;
