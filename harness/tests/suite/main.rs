//! The integration tests, in one binary so that the library is linked once.

mod cheat;
mod common;
mod expect;
mod findings;
mod format_1;
mod messages;
mod no_hints;
mod own_protocols;
mod populations;
mod report;
mod sample;
mod study;
mod typed;
mod user_files;
mod verify;
mod witness;
mod worst;
