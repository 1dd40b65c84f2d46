//! What analyses hand to reports.

mod record;
mod table;

pub use record::{Failure, Point, Record};
pub use table::{Table, Value};
