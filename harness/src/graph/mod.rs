//! The event graph: a protocol's moves, with states merged by its view.
#![allow(unused, missing_docs)]

use crate::Protocol;

pub trait Graphed {}
impl<P: Protocol> Graphed for P {}
