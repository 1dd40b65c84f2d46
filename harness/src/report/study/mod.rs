//! The plots and the page of a study.

mod compare;
mod curves;
mod figure;
mod grid;
mod maps;
mod marks;
mod messages;
mod page;
mod readme;

use super::canvas;
use super::table::{self, Format};
use crate::rows::{Record, Table};
use crate::{Error, Result, output};
use figure::Figure;
use rayon::prelude::*;
use std::path::Path;

/// The name of the page.
pub const PAGE: &str = "index.html";

/// The formats in which each section is written, with their files' endings.
const SECTION_FORMATS: [(Format, &str); 3] =
    [(Format::Csv, "csv"), (Format::Markdown, "md"), (Format::Latex, "tex")];

/// Every plot's file name, and the way to make it from records that have something to show in it.
const PLOTS: [(&str, Plotter); 8] = [
    ("steps-vs-n", curves::steps_against_n),
    ("steps-vs-b", curves::steps_against_b),
    ("cost", curves::cost),
    ("cost-compared", compare::costs),
    ("worst-over-formula", maps::worst_over_formula),
    ("cheapest", maps::cheapest),
    ("switches-vs-steps", compare::switches_against_steps),
    ("messages-vs-n", messages::against_n),
];

type Plotter = fn(&[Record]) -> Option<Figure>;

/// A titled table on the page, also written as `<file>.csv`, `.md` and `.tex`.
pub struct Section {
    /// The files' name, without an ending.
    pub file: &'static str,
    /// The heading.
    pub title: String,
    /// The paragraph above the table.
    pub intro: String,
    /// The rows.
    pub table: Table,
}

/// Everything that a report shows.
#[derive(Default)]
pub struct Report {
    /// The page's heading.
    pub title: String,
    /// The command that measures these rows again.
    pub command: String,
    /// The seed of the samples.
    pub seed: u64,
    /// The measurements, from which the plots are drawn.
    pub records: Vec<Record>,
    /// Such as the user's claims, the growth fits or Table 1.
    pub sections: Vec<Section>,
}

/// A file's name and content.
pub type File = (String, Vec<u8>);

/// A report with its plots drawn.
pub struct Rendered<'a> {
    report: &'a Report,
    plots: Vec<Plot>,
}

struct Plot {
    file: &'static str,
    title: String,
    caption: String,
    svg: String,
    png: Vec<u8>,
}

/// Writes `index.html`, the plots as PNG and SVG, and the sections' files, into an existing folder.
/// Plots that belong to the page which it replaces, and that the new page lacks, are removed.
pub fn write(report: &Report, folder: &Path) -> Result<()> {
    let files = render(report)?.files()?;
    let old_page = std::fs::read_to_string(folder.join(PAGE)).unwrap_or_default();
    for name in file_names(&[]) {
        let path = folder.join(&name);
        if page::links_to(&old_page, &name) && files.iter().all(|file| file.0 != name) && path.is_file() {
            std::fs::remove_file(&path).map_err(|cause| Error::file("remove", &path, cause))?;
        }
    }
    files.iter().try_for_each(|(name, bytes)| output::write(&folder.join(name), bytes))
}

/// Draws the plots, on all cores.
pub fn render(report: &Report) -> Result<Rendered<'_>> {
    let draw = |&(file, plotter): &(&'static str, Plotter)| {
        plotter(&report.records).map(|figure| {
            let (svg, png) = (canvas::svg(&figure)?, canvas::png(&figure)?);
            Ok(Plot { file, title: figure.title, caption: figure.caption, svg, png })
        })
    };
    Ok(Rendered { report, plots: PLOTS.par_iter().filter_map(draw).collect::<Result<_>>()? })
}

/// The name of every file that a report with these sections may write.
pub fn file_names(sections: &[&str]) -> Vec<String> {
    let plots = PLOTS.iter().flat_map(|(file, _)| ["svg", "png"].map(|ending| format!("{file}.{ending}")));
    let tables =
        sections.iter().flat_map(|file| SECTION_FORMATS.map(|(_, ending)| format!("{file}.{ending}")));
    plots.chain(tables).chain([PAGE.into()]).collect()
}

impl Rendered<'_> {
    /// The plots, the sections' files and, last, the page.
    pub fn files(&self) -> Result<Vec<File>> {
        let mut files = Vec::new();
        for plot in &self.plots {
            files.push((format!("{}.svg", plot.file), plot.svg.clone().into_bytes()));
            files.push((format!("{}.png", plot.file), plot.png.clone()));
        }
        for section in &self.report.sections {
            for (format, ending) in SECTION_FORMATS {
                let mut bytes = Vec::new();
                table::write(&section.table, format, &mut bytes)?;
                files.push((format!("{}.{ending}", section.file), bytes));
            }
        }
        files.push((PAGE.into(), page::html(self).into_bytes()));
        Ok(files)
    }
}
