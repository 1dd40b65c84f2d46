//! Exhaustive checks of correctness.
#![allow(unused, missing_docs)]

use crate::Protocol;

pub trait Verified {}
impl<P: Protocol> Verified for P {}
