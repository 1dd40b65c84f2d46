//! What every command works with.

use super::meter::Meter;
use crate::report::table::{self, Format};
use crate::rows::Table;
use crate::{Catalog, Error, Progress, Result};
use std::io::{self, BufWriter, Write};
use std::path::Path;

pub(super) struct Context {
    pub(super) catalog: Catalog,
    pub(super) format: Format,
    meter: Meter,
}

impl Context {
    pub(super) fn new(catalog: Catalog, format: Format) -> Self {
        Self { catalog, format, meter: Meter::new() }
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
