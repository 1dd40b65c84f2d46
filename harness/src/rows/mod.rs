//! What analyses hand to reports.

mod record;
mod table;

pub use record::Record;
pub use table::{Table, Value};
