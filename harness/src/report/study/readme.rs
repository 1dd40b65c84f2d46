//! The report as Markdown, for a code host to show.

use super::{PAGE, Rendered, page};
use crate::Result;
use crate::report::table::{self, Format};
use std::io::Write;

impl Rendered<'_> {
    /// The page's content as Markdown that refers to the plots' files. Its headings and paragraphs
    /// are not escaped, so it suits only a report whose words are the program's own.
    pub(crate) fn markdown(&self, opening: &str) -> Result<Vec<u8>> {
        let Self { report, plots } = self;
        let mut out = Vec::new();
        writeln!(out, "# {}\n\n{opening}\n", report.title)?;
        writeln!(
            out,
            "Conclave {} wrote this folder, with seed {}:\n",
            env!("CARGO_PKG_VERSION"),
            report.seed
        )?;
        writeln!(out, "```sh\n{}\n```\n\n{}", report.command, page::summary(&report.records))?;
        writeln!(
            out,
            "Every figure is in [results.csv](results.csv), and [{PAGE}]({PAGE}) is this report as one page."
        )?;
        for section in &report.sections {
            writeln!(out, "\n## {}\n\n{}\n", section.title, section.intro)?;
            table::write(&section.table, Format::Markdown, &mut out)?;
            writeln!(out, "\nAlso as [CSV]({0}.csv) and [LaTeX]({0}.tex).", section.file)?;
        }
        for plot in plots {
            writeln!(out, "\n## {0}\n\n![{0}]({1}.png)\n", plot.title, plot.file)?;
            writeln!(out, "{} Also as [SVG]({}.svg).", plot.caption, plot.file)?;
        }
        Ok(out)
    }
}
