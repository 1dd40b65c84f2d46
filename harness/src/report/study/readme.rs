//! The report as Markdown, for a code host to show.

use super::{PAGE, RESULTS, Report, figures, summary};
use crate::Result;
use crate::report::table::{self, Format};
use rayon::prelude::*;
use std::io::Write;

/// The page's content as Markdown that refers to the plots' files. Its headings and paragraphs are
/// not escaped, so it suits only a report whose words are the program's own.
pub(crate) fn markdown(report: &Report) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    writeln!(out, "# {}\n", report.title)?;
    report.answer().try_for_each(|paragraph| writeln!(out, "{paragraph}\n"))?;
    writeln!(out, "Conclave {} wrote this folder, with seed {}:\n", env!("CARGO_PKG_VERSION"), report.seed)?;
    writeln!(out, "```sh\n{}\n```\n\n{}", report.command, summary::kinds(&report.records))?;
    writeln!(
        out,
        "Every figure is in [{RESULTS}]({RESULTS}) and in [tables over n and b](values.md). \
         [{PAGE}]({PAGE}) is this report as one page."
    )?;
    for section in report.tables() {
        writeln!(out, "\n## {}\n\n{}\n", section.title, section.intro)?;
        table::write(&section.table, Format::Markdown, &mut out)?;
        writeln!(out, "\nAlso as [CSV]({0}.csv) and [LaTeX]({0}.tex).", section.file)?;
    }
    for (file, figure) in figures(&report.records).collect::<Vec<_>>() {
        writeln!(out, "\n## {0}\n\n![{0}]({file}.svg)\n\n{1}", figure.title, figure.caption)?;
    }
    Ok(out)
}
