//! What every command works with.

use super::meter::Meter;
use crate::report::table::{self, Format};
use crate::rows::Table;
use crate::witness::WitnessFile;
use crate::{Catalog, Error, Limits, Progress, Result};
use std::io::{self, BufWriter, Write};
use std::path::Path;

pub(super) struct Context {
    pub(super) catalog: Catalog,
    pub(super) format: Format,
    pub(super) limits: Limits,
    /// Whether the user has limited the memory of the whole process.
    pub(super) is_confined: bool,
    meter: Meter,
}

impl Context {
    pub(super) fn new(catalog: Catalog, format: Format, memory: Option<u64>, states: u64) -> Self {
        let limits = Limits { memory: memory.unwrap_or(Limits::DEFAULT.memory), states, ..Limits::DEFAULT };
        Self { catalog, format, limits, is_confined: memory.is_some(), meter: Meter::new() }
    }

    /// The limits, with this many millions of states to search.
    pub(super) fn limits_with(&self, effort: u64) -> Limits {
        Limits { work: effort.saturating_mul(1_000_000), ..self.limits }
    }

    pub(super) fn progress(&self) -> &dyn Progress {
        &self.meter
    }

    /// Prints the command's rows on standard output. A reader that has left changes no exit status.
    pub(super) fn print(&self, rows: &Table) -> Result<()> {
        self.meter.clear();
        let mut out = BufWriter::new(io::stdout().lock());
        match table::write(rows, self.format, &mut out).and_then(|()| out.flush()) {
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(cause.into()),
            _ => Ok(()),
        }
    }

    /// Prints a remark on standard error.
    pub(super) fn note(&self, text: &str) {
        self.meter.note(text);
    }

    pub(super) fn complain(&self, error: &Error) {
        self.meter.clear();
        self.meter.line(&format!("error: {error}"));
    }

    /// Saves the witness of a protocol's fault at `path`, or says how to, and passes the error on.
    pub(super) fn keep_evidence(&self, error: Error, path: Option<&Path>) -> Error {
        if let Error::Misbehaved { witness: Some(witness), .. } = &error {
            match path.map(|path| (path.display(), witness.save(path))) {
                Some((path, Ok(()))) => self.note(&format!("`replay {path}` shows the fault.")),
                Some((_, Err(unsaved))) => self.complain(&unsaved),
                None => self.note("add --witness FILE to save the faulty run for `replay`."),
            }
        }
        error
    }
}
