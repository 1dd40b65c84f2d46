//! The report as one HTML page that needs no other file.

mod search;
mod tables;

use super::figure::Figure;
use super::panel::Alone;
use super::{Plot, RESULTS, Report, SECTION_FORMATS, Section, summary, values};
use crate::Result;
use crate::report::canvas::{self, Picture};
use crate::report::table::number;
use crate::rows::Table;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use rayon::prelude::*;
use tables::MOST_ROWS;

/// A panel's size on a phone. On a wider screen, several stand side by side.
const NARROW: (u32, u32) = (356, 260);
/// The most rows of all tables over n and b together that the page repeats from their files.
const MOST_GRID_ROWS: usize = 1000;
/// Browsers then load nothing, whatever the page may come to hold.
const POLICY: &str =
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

pub(super) fn html(report: &Report, plots: &[Plot], grids: &[(String, Table)]) -> Result<String> {
    let title = if report.title.trim().is_empty() { "A Conclave study" } else { &report.title };
    let pictures: Vec<Markup> = plots.par_iter().map(|plot| picture(&plot.figure)).collect::<Result<_>>()?;
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { (title) }
                link rel="icon" href="data:,";
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                (header(title, report))
                nav aria-label="Contents" {
                    @for section in report.tables() { a href={ "#" (section.file) } { (section.title) } " " }
                    @for plot in plots { a href={ "#" (plot.file) } { (plot.figure.title) } " " }
                    @if !report.records.is_empty() { a href="#values" { "Look up a value" } }
                }
                @for section in report.tables() { (self::section(section)) }
                @for (plot, picture) in plots.iter().zip(pictures) {
                    section id=(plot.file) {
                        h2 { (plot.figure.title) } (picture) p { (plot.figure.caption) }
                        // A folder that is kept under version control may well leave the PNGs out.
                        p.files { (link(&format!("{}.svg", plot.file))) span { (plot.file) ".png" } }
                    }
                }
                @if !report.records.is_empty() { (self::values(report, grids)) }
                footer {
                    p { "Conclave " (env!("CARGO_PKG_VERSION")) ", seed " (report.seed) ". To measure it again:" }
                    pre { code { (report.command) } }
                }
            }
        }
    };
    Ok(page.into_string() + "\n")
}

fn header(title: &str, report: &Report) -> Markup {
    html! {
        header {
            h1 { (title) }
            @for paragraph in report.answer() { p.answer { (paragraph) } }
            @if let Some(scope) = summary::scope(&report.records) { p { (scope) } }
            ul {
                @for finding in summary::findings(report) {
                    li {
                        strong { (finding.subject) } ". " (finding.text)
                        @if let Some((what, verdict)) = finding.verdict { " " (what) " " (tables::verdict(&verdict)) }
                    }
                }
            }
        }
    }
}

fn section(section: &Section) -> Markup {
    let rows = section.table.rows.len();
    html! {
        section id=(section.file) {
            h2 { (section.title) }
            p { (section.intro) }
            @if rows > 0 { (tables::table(&section.table)) }
            @if rows > MOST_ROWS {
                p { "These are the first " (MOST_ROWS) " of " (number(rows)) " rows. The files hold them all." }
            }
            (links(section.file, &SECTION_FORMATS.map(|(_, ending)| ending)))
        }
    }
}

fn values(report: &Report, grids: &[(String, Table)]) -> Markup {
    let rows = || grids.iter().map(|(_, table)| table.rows.len());
    html! {
        section #values {
            h2 { "Look up a value" }
            p {
                (summary::kinds(&report.records)) " " (values::READING) " Every field is in "
                a href=(RESULTS) { (RESULTS) } "."
            }
            (search::values(&report.records))
            @if rows().sum::<usize>() <= MOST_GRID_ROWS && rows().all(|count| count <= MOST_ROWS) {
                details {
                    summary { "The tables over n and b" }
                    @for (title, table) in grids { h3 { (title) } (tables::table(table)) }
                }
            }
            @if !grids.is_empty() { (links(values::FILE, &values::FORMATS.map(|(_, ending)| ending))) }
        }
    }
}

/// A figure with each panel a picture of its own, so that they flow with the page's width.
fn picture(figure: &Figure) -> Result<Markup> {
    // The SVG writer has escaped every text in it.
    fn inline(picture: &impl Picture) -> Result<Markup> {
        canvas::svg(picture).map(PreEscaped)
    }
    let (width, height) = figure.panel_size;
    let is_wide = figure.columns == 1;
    Ok(html! {
        @if is_wide {
            div.wide { @for panel in &figure.panels { (inline(&Alone(panel, (width, height)))?) } }
        }
        div.panels.narrow[is_wide] {
            @for panel in &figure.panels { (inline(&Alone(panel, (NARROW.0, height.min(NARROW.1))))?) }
        }
        ul.legend { @for entry in &figure.legend { li { (inline(entry)?) span { (entry.0) } } } }
    })
}

fn link(name: &str) -> Markup {
    html! { a.file href=(name) { (name) } }
}

fn links(file: &str, endings: &[&str]) -> Markup {
    html! { p.files { @for ending in endings { (link(&format!("{file}.{ending}"))) " " } } }
}
