//! Space-time diagrams of a run.
