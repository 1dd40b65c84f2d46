//! Tables that become a card for each row on a screen that is too narrow for them.

use crate::report::table::{is_numeric, readable};
use crate::rows::{Table, Value};
use maud::{Markup, html};

/// The most rows of a table that the page shows. Its files hold them all.
pub(super) const MOST_ROWS: usize = 200;
/// A text longer than this wraps, in a column that is at least this many letters wide.
const PROSE: usize = 22;
/// A table of at most this many letters across fits a phone, so its cells need no names.
const SMALL: usize = 34;

pub(super) fn table(table: &Table) -> Markup {
    let rows: Vec<Vec<String>> =
        table.rows.iter().take(MOST_ROWS).map(|row| row.iter().map(readable).collect()).collect();
    let names: Vec<String> = table.columns.iter().map(|name| name.replace('_', " ")).collect();
    let longest = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let is_prose = |column: usize| {
        longest(column) > PROSE && table.rows.iter().all(|row| !matches!(row[column], Value::Int(_)))
    };
    let class =
        |column| if is_prose(column) { Some("prose") } else { is_numeric(table, column).then_some("number") };
    let classes: Vec<_> = (0..names.len()).map(class).collect();
    let letters = |(column, name): (usize, &String)| {
        let cells = if classes[column] == Some("prose") { PROSE } else { longest(column) };
        2 + name.split(' ').map(|word| word.chars().count()).fold(cells, usize::max)
    };
    let needed: usize = names.iter().enumerate().map(letters).sum();
    html! {
        div.table style={ "--letters:" (needed) } { table {
            thead { tr { @for (name, class) in names.iter().zip(&classes) { th scope="col" class=[class] { (name) } } } }
            tbody {
                @for row in &rows {
                    tr {
                        @for ((text, class), name) in row.iter().zip(&classes).zip(&names) {
                            @if text.is_empty() { td {} } @else {
                                td class=[class] data-name=[(needed > SMALL).then_some(name)] { (verdict(text)) }
                            }
                        }
                    }
                }
            }
        } }
    }
}

/// A text, set off if it is a verdict such as "violated" or "violated at 3 of 5".
pub(super) fn verdict(text: &str) -> Markup {
    let word = text.split_once(" at ").map_or(text, |(word, _)| word);
    html! { @if ["holds", "violated", "open", "misbehaved"].contains(&word) { b class=(word) { (text) } } @else { (text) } }
}
