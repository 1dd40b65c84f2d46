//! Conclave's own election protocols. They are not the paper's.

mod panel;
pub mod serial;
pub mod tally;
pub mod window;

use crate::papers;
use conclave_model::{About, Claims, Formula};

/// What stands in place of a paper's authors.
const SOURCE: &str = "Conclave (not the paper's)";

/// The paper's lower bound is about every protocol, so it is held against these too.
const fn about(name: &'static str, summary: &'static str, growth: (&'static str, Formula)) -> About {
    let claims = Claims { lower_bound: Some(papers::LOWER_BOUND), growth: Some(growth), ..Claims::NONE };
    About { source: SOURCE, claims, ..About::new(name, summary) }
}
