//! `sweep`, `report` and `check`.

mod check;
mod compare;
mod conjecture;
mod files;
mod kept;
mod plot;
mod resume;
mod sweep;

use crate::common::conclave;
use assert_cmd::Command;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

/// A folder in which commands run.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn command(&self, line: &str) -> Command {
        let mut command = conclave(line);
        command.current_dir(self.0.path());
        command
    }

    /// Runs a command that must end with `status`, and gives what it said on standard error.
    fn run(&self, line: &str, status: i32) -> String {
        String::from_utf8_lossy(&self.command(line).assert().code(status).get_output().stderr).into()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    /// The rows of a folder's `results.csv`.
    fn results(&self, folder: &str) -> Vec<BTreeMap<String, String>> {
        let text = self.read(&format!("{folder}/results.csv"));
        csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
    }

    /// Asserts that two folders have the same files, with the same bytes.
    fn assert_same(&self, first: &str, second: &str) {
        assert_eq!(checksums(&self.path(first)), checksums(&self.path(second)));
    }
}

fn checksums(folder: &Path) -> BTreeMap<PathBuf, u32> {
    let files = fs::read_dir(folder).unwrap().map(Result::unwrap);
    files.map(|file| (file.file_name().into(), crc32fast::hash(&fs::read(file.path()).unwrap()))).collect()
}

/// A folder that format 1 wrote.
const FORMAT_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/format-1/messages");
