//! What analyses hand to reports.

mod listing;
mod record;
mod results;
mod sheet;
mod table;

pub(crate) use listing::Listing;
pub use record::{Failure, Point, Record};
pub use sheet::read_records;
pub use table::{Table, Value};
