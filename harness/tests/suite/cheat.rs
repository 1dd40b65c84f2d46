//! Tests of cheat.
