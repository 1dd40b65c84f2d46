//! What every command works with.

use super::{Host, meter::Meter};
use crate::analysis::verify::spell;
use crate::report::table::{self, Format};
use crate::rows::Table;
use crate::witness::WitnessFile;
use crate::{Catalog, Error, Limits, Progress, Result};
use std::io::{self, BufWriter, Write};
use std::{path::Path, sync::Arc};

pub(super) struct Context {
    pub(super) catalog: Catalog,
    pub(super) format: Format,
    pub(super) limits: Limits,
    /// Whether the user has limited the memory of the whole process.
    pub(super) is_confined: bool,
    pub(super) screen: Screen,
}

/// Where rows, notes and progress go.
pub(super) enum Screen {
    Terminal(Meter),
    Host(Arc<dyn Host>),
}

impl Context {
    /// The limits, with this many millions of states to search.
    pub(super) fn limits_with(&self, effort: u64) -> Limits {
        Limits { work: effort.saturating_mul(1_000_000), ..self.limits }
    }

    pub(super) fn progress(&self) -> &dyn Progress {
        match &self.screen {
            Screen::Terminal(meter) => meter,
            Screen::Host(host) => host.as_ref(),
        }
    }

    /// Prints the command's rows on standard output. A reader that has left changes no exit status.
    pub(super) fn print(&self, rows: &Table) -> Result<()> {
        match &self.screen {
            Screen::Terminal(meter) => meter.clear(),
            Screen::Host(host) => {
                host.print(rows);
                return Ok(());
            }
        }
        let mut out = BufWriter::new(io::stdout().lock());
        match table::write(rows, self.format, &mut out).and_then(|()| out.flush()) {
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(cause.into()),
            _ => Ok(()),
        }
    }

    /// Prints a remark on standard error.
    pub(super) fn note(&self, text: &str) {
        self.progress().note(text);
    }

    pub(super) fn complain(&self, error: &Error) {
        match &self.screen {
            Screen::Terminal(meter) => {
                meter.clear();
                meter.line(&format!("error: {error}"));
            }
            Screen::Host(host) => host.complain(error),
        }
    }

    /// Saves the witness of a protocol's fault at `path`, or says how to, and passes the error on.
    pub(super) fn keep_evidence(&self, error: Error, path: Option<&Path>) -> Error {
        if let Error::Misbehaved { witness: Some(witness), .. } = &error {
            self.note(&format!("the run: {}.", spell(witness)));
            match path.map(|path| (path.display(), witness.save(path))) {
                Some((path, Ok(()))) => self.note(&format!("`replay {path}` shows the fault.")),
                Some((_, Err(unsaved))) => self.complain(&unsaved),
                None => self.note("add --witness FILE to save the faulty run for `replay`."),
            }
        }
        error
    }
}
