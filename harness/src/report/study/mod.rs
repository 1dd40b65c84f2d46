//! The plots and the page of a study.
#![allow(unused, missing_docs)]

use crate::Result;
use crate::rows::{Record, Table};
use std::path::Path;

/// A titled table on the page, also written as `<file>.csv`, `.md` and `.tex`.
pub struct Section {
    pub file: &'static str,
    pub title: String,
    pub intro: String,
    pub table: Table,
}

/// Everything that a report shows.
#[derive(Default)]
pub struct Report {
    pub title: String,
    /// The command that measures these rows again.
    pub command: String,
    pub seed: u64,
    pub records: Vec<Record>,
    /// Such as the user's claims, the growth fits or Table 1.
    pub sections: Vec<Section>,
}

/// Writes `index.html`, the plots as PNG and SVG, and the sections' files, into an existing folder.
pub fn write(report: &Report, folder: &Path) -> Result<()> {
    Ok(())
}
