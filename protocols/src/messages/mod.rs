//! The second paper's elections by messages: its commission, and the coin flips that it is set against.

pub mod banker;
pub mod coin;
pub mod commission;

/// The author of the paper that compares the commission with coin flips.
const SOURCE: &str = "Bhute";
