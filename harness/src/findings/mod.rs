//! The two papers' tables, figures and claims, decided by running their protocols.
//!
//! Everything here uses the built-in protocols, whatever catalog the command line has.

mod claims;
mod evidence;
mod first_phase;
mod reproduce;
mod table1;
mod words;

pub use claims::claims;
pub use evidence::{Evidence, Extent};
pub use reproduce::reproduce;
pub use table1::Table1;
