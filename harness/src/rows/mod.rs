//! What analyses hand to reports.

mod listing;
mod reading;
mod record;
mod results;
mod series;
mod sheet;
mod table;

pub(crate) use listing::Listing;
pub(crate) use reading::{Doubt, Reading};
pub use record::{Failure, Point, Record};
pub(crate) use series::{SeriesKey, by_series};
pub use sheet::read_records;
pub use table::{Table, Value};
