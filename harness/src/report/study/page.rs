//! The report as one HTML page that needs no other file.

use super::{Plot, RESULTS, Report, SECTION_FORMATS, Section};
use crate::figures::Verdict;
use crate::report::table::{is_numeric, number, readable};
use crate::rows::{Record, Table, Value};
use maud::{DOCTYPE, Markup, PreEscaped, html};

/// The most rows of a table that the page shows. Its files hold them all.
const MOST_ROWS: usize = 200;

pub(super) fn html(report: &Report, plots: &[Plot]) -> String {
    let title = if report.title.trim().is_empty() { "A Conclave study" } else { &report.title };
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 { (title) }
                p { (summary(&report.records)) " Every figure is in " a href=(RESULTS) { (RESULTS) } "." }
                p { "Conclave " (env!("CARGO_PKG_VERSION")) ", seed " (report.seed) ". To measure it again:" }
                pre { code { (report.command) } }
                nav {
                    @for section in &report.sections { a href={ "#" (section.file) } { (section.title) } " " }
                    @for plot in plots { a href={ "#" (plot.file) } { (plot.figure.title) } " " }
                }
                @for section in &report.sections { (self::section(section)) }
                @for plot in plots {
                    section id=(plot.file) {
                        h2 { (plot.figure.title) }
                        // The SVG writer has escaped every text in it.
                        div.scroll.plot role="img" aria-label=(plot.figure.title) tabindex="0" { (PreEscaped(&plot.svg)) }
                        p { (plot.figure.caption) }
                        (links(plot.file, &["svg", "png"]))
                    }
                }
            }
        }
    };
    page.into_string() + "\n"
}

/// What was measured, in a few sentences.
pub(super) fn summary(records: &[Record]) -> String {
    let count = |which: &dyn Fn(&Record) -> bool| records.iter().filter(|record| which(record)).count();
    let of_kind = |kind| count(&|record| record.kind() == kind);
    let judged = |wanted| count(&|record| record.formula_verdict() == Some(wanted));
    let sentence = |start: &str, parts: &[(&str, usize)]| {
        let parts = parts.iter().filter(|part| part.1 > 0);
        let parts: Vec<_> = parts.map(|(what, count)| format!("{} {what}", number(*count))).collect();
        (!parts.is_empty()).then(|| format!("{start}: {}.", parts.join(", ")))
    };
    let sampled = count(&|record| record.estimate.is_some());
    let has_ceiling =
        |record: &Record| record.b.is_some() && record.worst.is_some_and(|worst| worst.upper().is_some());
    let sentences = [
        sentence(
            "Worst cases",
            &[
                ("exact", of_kind("exact")),
                ("bracketed", of_kind("bracket")),
                ("unbounded", of_kind("unbounded")),
            ],
        ),
        sentence(
            "The papers' formulas, as bounds on them",
            &[Verdict::Holds, Verdict::Violated, Verdict::Open]
                .map(|v| (["held", "open", "violated"][v as usize], judged(v))),
        ),
        sentence("Means", &[("sampled", sampled), ("exact", count(&|record| record.expectation.is_some()))]),
        (count(&has_ceiling) > 0).then(|| {
            "Ceilings and exact means rest on a protocol's view, where it has one, which is checked fully only at small n.".into()
        }),
    ];
    sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn section(section: &Section) -> Markup {
    let rows = section.table.rows.len();
    html! {
        section id=(section.file) {
            h2 { (section.title) }
            p { (section.intro) }
            @if rows > 0 { div.scroll tabindex="0" { (table(&section.table)) } }
            @if rows > MOST_ROWS {
                p { "These are the first " (MOST_ROWS) " of " (number(rows)) " rows. The files hold them all." }
            }
            (links(section.file, &SECTION_FORMATS.map(|(_, ending)| ending)))
        }
    }
}

fn table(table: &Table) -> Markup {
    let kind = |column: usize| {
        let is_prose = |row: &Vec<Value>| matches!(&row[column], Value::Text(text) if text.len() > 40);
        match (is_numeric(table, column), table.rows.iter().any(is_prose)) {
            (true, _) => Some("number"),
            (_, true) => Some("prose"),
            _ => None,
        }
    };
    let kinds: Vec<_> = (0..table.columns.len()).map(kind).collect();
    html! {
        table class=[kinds.contains(&Some("prose")).then_some("wordy")] {
            thead { tr {
                @for (name, kind) in table.columns.iter().zip(&kinds) { th class=[kind] { (name.replace('_', " ")) } }
            } }
            tbody {
                @for row in table.rows.iter().take(MOST_ROWS) {
                    tr {
                        @for ((value, kind), name) in row.iter().zip(&kinds).zip(&table.columns) {
                            td class=[kind] data-name=(name.replace('_', " ")) { (cell(value)) }
                        }
                    }
                }
            }
        }
    }
}

fn cell(value: &Value) -> Markup {
    let text = readable(value);
    let is_verdict = ["holds", "violated", "open"].contains(&text.as_str());
    html! { @if is_verdict { b class=(text) { (text) } } @else { (text) } }
}

fn link(name: &str) -> Markup {
    html! { a.file href=(name) { (name) } }
}

fn links(file: &str, endings: &[&str]) -> Markup {
    html! { p.files { @for ending in endings { (link(&format!("{file}.{ending}"))) " " } } }
}
