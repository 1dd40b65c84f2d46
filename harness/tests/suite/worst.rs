//! Tests of worst.
