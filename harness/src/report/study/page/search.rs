//! Every value as a line of text, which a small script turns into a table that can be searched.
//!
//! Text costs a browser almost nothing until it is shown, and can be read with scripts off.

use crate::report::study::values;
use crate::report::table::{number, readable};
use crate::rows::Record;
use maud::{Markup, PreEscaped, html};

const MOST_LINES: usize = 250_000;
const COLUMNS: [&str; 8] = ["protocol", "n", "b", "scheduler", "value", "unit", "kind", "formula"];

pub(super) fn values(records: &[Record]) -> Markup {
    let lines: Vec<String> = records.iter().take(MOST_LINES).map(line).collect();
    html! {
        div #search hidden {
            label { "Search " input type="search" placeholder="n=8 b=16 worst exact"; }
            p role="status" {}
            div.table style="--letters:110" {
                table { thead { tr { @for name in COLUMNS { th scope="col" { (name) } } } } tbody {} }
            }
        }
        @if records.len() > MOST_LINES {
            p { "The page has only the first " (number(MOST_LINES)) " of " (number(records.len())) " rows." }
        }
        details { summary { "Every value, as text" } pre #lines { (COLUMNS.join("\t")) "\n" (lines.join("\n")) } }
        script { (PreEscaped(include_str!("search.js"))) }
    }
}

fn line(record: &Record) -> String {
    let paper = record.formula_verdict().zip(record.formula);
    let cells = [
        &record.protocol,
        &number(record.n),
        &number(record.b),
        record.scheduler.name(),
        &readable(&values::cell(record)),
        &record.unit,
        values::kind(record),
        &paper.map_or(String::new(), |(verdict, bound)| format!("{} {}", number(bound), verdict.name())),
    ];
    cells.map(|cell| cell.replace(char::is_control, " ")).join("\t")
}
