//! Tests of witness.
