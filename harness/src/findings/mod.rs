//! The two papers' tables, figures and claims, decided by running their protocols.

mod table1;
mod words;

pub use table1::Table1;
