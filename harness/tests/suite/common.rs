//! What the tests of several commands share.

use assert_cmd::Command;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

/// The binary, with `line` split at spaces as its first arguments.
pub(crate) fn conclave(line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_conclave"));
    command.args(line.split_whitespace());
    command
}

/// The rows that a command prints, which must end with `status`.
pub(crate) fn rows(command: &mut Command, status: i32) -> Vec<Value> {
    let ended = command.args(["--format", "json"]).assert().code(status);
    serde_json::from_slice(&ended.get_output().stdout).expect("the output is JSON")
}

/// Asserts that a command ends with `status`, and says `words` on standard error.
pub(crate) fn fails(command: &mut Command, status: i32, words: &str) {
    let ended = command.assert().code(status);
    let said = String::from_utf8_lossy(&ended.get_output().stderr);
    assert!(said.contains(words), "expected `{words}` in: {said}");
}

/// The same `cases` on every run.
pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
