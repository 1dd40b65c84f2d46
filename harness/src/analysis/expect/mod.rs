//! Exact expectations.
#![allow(unused, missing_docs)]

use crate::figures::Expectation;
use crate::schedule::Scheduler;
use crate::{Family, Progress, Result};

/// `Error::Limit` means that the point is too large for an exact answer.
pub fn steps(
    family: &Family,
    n: usize,
    scheduler: Scheduler,
    b: Option<u64>,
    progress: &dyn Progress,
) -> Result<Expectation> {
    todo!()
}
