//! The plots and the page of a study.

mod chart;
mod compare;
mod curves;
mod figure;
mod grid;
mod maps;
mod marks;
mod messages;
mod page;
mod panel;
mod readme;
mod summary;
mod values;

use super::canvas;
use super::table::{self, Format};
use crate::ledger::{Ledger, Named};
use crate::rows::{Record, Table, named_by_set};
use crate::{Result, Silent};
use rayon::prelude::*;
use std::path::Path;

pub(crate) use chart::{Chart, Curve, Role};
pub(crate) use curves::{B_AXIS, COST_AXIS, N_AXIS, Slice};
pub(crate) use figure::Figure;
pub(crate) use grid::{Grid, Line, site};
pub(crate) use marks::Colours;
pub(crate) use readme::markdown;

/// The name of the page.
pub(crate) const PAGE: &str = "index.html";
/// The name of the file of rows, to which the page links.
pub(crate) const RESULTS: &str = "results.csv";
/// The sections that the top of the page draws on.
pub(crate) const ANSWER: &str = "answer";
pub(crate) const CHECKS: &str = "checks";

/// The formats in which each section is written, with their files' endings.
const SECTION_FORMATS: [(Format, &str); 3] =
    [(Format::Csv, "csv"), (Format::Markdown, "md"), (Format::Latex, "tex")];

/// Every plot's file name, and the way to make it from records that have something to show in it.
const PLOTS: [(&str, Plotter); 9] = [
    ("steps-vs-n", curves::steps_against_n),
    ("steps-vs-b", curves::steps_against_b),
    ("cost", curves::cost),
    ("cost-compared", compare::costs),
    ("worst-over-formula", maps::worst_over_formula),
    ("cheapest", maps::cheapest),
    ("switches-vs-steps", compare::switches_against_steps),
    ("messages-vs-n", messages::against_n),
    ("other-measures", curves::other_measures),
];

type Plotter = fn(&[Record]) -> Option<Figure>;

/// A titled table on the page, also written as `<file>.csv`, `.md` and `.tex`.
///
/// One that has the file `answer` opens the page instead, with a paragraph for each line of its `intro`.
#[derive(Clone)]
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

impl Section {
    /// The section in `file`, from its title, its paragraph and its rows.
    pub(crate) fn of((file, (title, intro, table)): (&'static str, (&str, &str, Table))) -> Self {
        Self { file, title: title.into(), intro: intro.into(), table }
    }
}

/// Everything that a report shows.
#[derive(Clone, Default)]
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

impl Report {
    /// The paragraphs that come before everything else.
    fn answer(&self) -> impl Iterator<Item = &str> {
        self.sections
            .iter()
            .filter(|section| section.file == ANSWER)
            .flat_map(|section| section.intro.lines())
    }

    fn tables(&self) -> impl Iterator<Item = &Section> {
        self.sections.iter().filter(|section| section.file != ANSWER)
    }
}

/// A figure, drawn.
struct Plot {
    file: &'static str,
    figure: Figure,
    svg: String,
    png: Vec<u8>,
}

/// Writes `index.html`, the plots as PNG and SVG, and the sections' files, into an existing folder.
///
/// Plots of an earlier report that this one lacks are removed. A file that was edited is kept aside.
pub fn write(report: &Report, folder: &Path) -> Result<()> {
    Ledger::read(folder)?.write(&files(report)?, &file_names(&[]), &Silent)
}

/// The files that [`write()`] writes.
pub(crate) fn files(report: &Report) -> Result<Vec<Named>> {
    let report = &Report { records: named_by_set(&report.records, &|_| true), ..report.clone() };
    let draw = |(file, figure)| {
        canvas::svg(&figure).and_then(|svg| Ok(Plot { file, png: canvas::png(&svg)?, svg, figure }))
    };
    let plots: Vec<Plot> = figures(&report.records).map(draw).collect::<Result<_>>()?;
    let grids = values::grids(&report.records);
    let mut files = vec![(PAGE.into(), page::html(report, &plots, &grids)?.into_bytes())];
    let mut save =
        |file: &str, ending: &str, bytes: &[u8]| files.push((format!("{file}.{ending}"), bytes.to_vec()));
    for plot in &plots {
        save(plot.file, "svg", plot.svg.as_bytes());
        save(plot.file, "png", &plot.png);
    }
    for section in report.tables() {
        for (format, ending) in SECTION_FORMATS {
            let mut bytes = Vec::new();
            table::write(&section.table, format, &mut bytes)?;
            save(section.file, ending, &bytes);
        }
    }
    for (format, ending) in values::FORMATS.into_iter().filter(|_| !grids.is_empty()) {
        save(values::FILE, ending, &values::written(&grids, format)?);
    }
    Ok(files)
}

/// The name of every file that a report with these sections may write.
pub(crate) fn file_names(sections: &[&str]) -> Vec<String> {
    let plots = PLOTS.iter().flat_map(|(file, _)| ["svg", "png"].map(|ending| format!("{file}.{ending}")));
    let values = values::FORMATS.map(|(_, ending)| format!("{}.{ending}", values::FILE));
    plots.chain(values).chain(sections.iter().copied().flat_map(section_files)).chain([PAGE.into()]).collect()
}

/// The names of one section's files.
pub(crate) fn section_files(file: &str) -> [String; 3] {
    SECTION_FORMATS.map(|(_, ending)| format!("{file}.{ending}"))
}

fn figures(records: &[Record]) -> impl ParallelIterator<Item = (&'static str, Figure)> {
    PLOTS.par_iter().filter_map(|&(file, plotter)| Some((file, plotter(records)?)))
}
