//! What analyses hand to reports.

mod listing;
mod reading;
mod record;
mod results;
mod series;
mod set;
mod sheet;
mod table;

pub(crate) use listing::{Listing, in_words};
pub(crate) use reading::{Doubt, Reading};
pub use record::{Failure, Mean, Point, Record};
pub(crate) use series::{SeriesKey, by_series, named_by_set, parameters};
pub use set::Set;
pub(crate) use set::parameter_value;
pub use sheet::read_records;
pub use table::{Table, Value};
