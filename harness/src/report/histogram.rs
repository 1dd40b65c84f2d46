//! The distribution of run lengths.
