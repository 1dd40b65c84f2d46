//! Tables as text, CSV, JSON, Markdown and LaTeX.

use crate::rows::{Table, Value};
use comfy_table::{CellAlignment, ContentArrangement};
use std::io::{self, Write};

/// Most readers of JSON would round a larger count, so it is written as a string.
pub(crate) const MAX_JSON_COUNT: u64 = 1 << 53;

/// A way to write a table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Aligned columns, for people.
    #[default]
    Table,
    /// Comma-separated values under a header.
    Csv,
    /// One array of objects.
    Json,
    /// A Markdown table.
    Markdown,
    /// LaTeX that needs no package.
    Latex,
}

/// Writes `table` to `out`.
pub fn write(table: &Table, format: Format, out: &mut dyn Write) -> io::Result<()> {
    match format {
        Format::Table => writeln!(out, "{}", aligned(table)),
        Format::Csv => csv(table, out),
        Format::Json => json(table, out),
        Format::Markdown => markdown(table, out),
        Format::Latex => super::latex::write(table, out),
    }
}

/// Words that stand between tables of this `format`, and stay words.
pub(crate) fn escaped(text: &str, format: Format) -> String {
    match format {
        Format::Markdown => text.chars().map(markdown_symbol).collect(),
        Format::Latex => super::latex::escape(text),
        _ => text.into(),
    }
}

/// A value as people read it: digits in groups, and no more decimals than matter.
pub(crate) fn readable(value: &Value) -> String {
    match value {
        Value::Int(count) => grouped(&count.to_string()),
        Value::Float(number) if number.abs() >= 1e15 || (*number != 0.0 && number.abs() < 1e-4) => {
            format!("{number:.6e}")
        }
        Value::Float(number) => {
            let text = format!("{:.*}", if number.abs() < 100.0 { 6 } else { 3 }, number.abs());
            let (whole, fraction) = text.split_at(text.find('.').unwrap_or(text.len()));
            let sign = if *number < 0.0 { "-" } else { "" };
            format!("{sign}{}{}", grouped(whole), fraction.trim_end_matches('0').trim_end_matches('.'))
        }
        Value::Bool(flag) => if *flag { "yes" } else { "no" }.into(),
        Value::Text(text) => text.clone(),
        Value::Empty => String::new(),
    }
}

/// A count or a measure as people read it.
pub(crate) fn number(value: impl Into<Value>) -> String {
    readable(&value.into())
}

/// A value as programs read it, with every digit. Text that a spreadsheet would run gets a leading `'`.
pub(crate) fn csv_field(value: &Value) -> String {
    match value {
        Value::Empty => String::new(),
        Value::Int(count) => count.to_string(),
        Value::Float(number) if number.abs() >= 1e21 => format!("{number:e}"),
        Value::Float(number) => number.to_string(),
        Value::Bool(flag) => flag.to_string(),
        Value::Text(text) if text.starts_with(['=', '+', '-', '@', '\t', '\r']) => format!("'{text}"),
        Value::Text(text) => text.clone(),
    }
}

/// Whether a column holds numbers, and so is aligned to the right.
pub(crate) fn is_numeric(table: &Table, column: usize) -> bool {
    table.rows.iter().any(|row| matches!(row[column], Value::Int(_) | Value::Float(_)))
}

fn grouped(digits: &str) -> String {
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

fn aligned(table: &Table) -> String {
    let mut text = comfy_table::Table::new();
    text.load_style(comfy_table::presets::NOTHING).set_content_arrangement(ContentArrangement::Dynamic);
    text.set_header(&table.columns).add_rows(table.rows.iter().map(|row| row.iter().map(readable)));
    for (index, column) in text.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if is_numeric(table, index) {
            column.set_cell_alignment(CellAlignment::Right);
            column.set_constraint(comfy_table::ColumnConstraint::ContentWidth);
        }
    }
    text.trim_fmt()
}

fn csv(table: &Table, out: &mut dyn Write) -> io::Result<()> {
    // The csv crate's own error would hide that the pipe was closed.
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(&table.columns)?;
    table.rows.iter().try_for_each(|row| writer.write_record(row.iter().map(csv_field)))?;
    out.write_all(&writer.into_inner().map_err(csv::IntoInnerError::into_error)?)
}

fn json(table: &Table, out: &mut dyn Write) -> io::Result<()> {
    write!(out, "[")?;
    for (index, row) in table.rows.iter().enumerate() {
        let field = |(column, value): (&&str, &Value)| {
            let value = match value {
                Value::Empty => "null".into(),
                Value::Text(text) => serde_json::json!(text).to_string(),
                Value::Float(number) => serde_json::json!(number).to_string(),
                Value::Int(count) if *count > MAX_JSON_COUNT.into() => format!("\"{count}\""),
                Value::Int(_) | Value::Bool(_) => csv_field(value),
            };
            format!("\"{column}\": {value}")
        };
        let fields: Vec<String> = table.columns.iter().zip(row).map(field).collect();
        write!(out, "{}\n  {{{}}}", if index == 0 { "" } else { "," }, fields.join(", "))?;
    }
    writeln!(out, "\n]")
}

/// The header and then each row, with `escape` applied to every character.
fn escaped_lines(table: &Table, escape: fn(char) -> String) -> impl Iterator<Item = Vec<String>> {
    let escaped = move |text: String| text.chars().map(escape).collect();
    let header = table.columns.iter().map(|column| escaped(column.replace('_', " "))).collect();
    let rows = table.rows.iter().map(move |row| row.iter().map(|value| escaped(readable(value))).collect());
    std::iter::once(header).chain(rows)
}

fn markdown_symbol(c: char) -> String {
    match c {
        '|' | '*' | '_' | '<' | '>' | '[' | ']' | '\\' | '`' | '&' | '$' | '~' => format!("\\{c}"),
        '\n' | '\r' => " ".into(),
        _ => c.to_string(),
    }
}

fn markdown(table: &Table, out: &mut dyn Write) -> io::Result<()> {
    for (index, cells) in escaped_lines(table, markdown_symbol).enumerate() {
        writeln!(out, "| {} |", cells.join(" | "))?;
        if index == 0 {
            let rule = |column| if is_numeric(table, column) { " ---: |" } else { " --- |" };
            writeln!(out, "|{}", (0..cells.len()).map(rule).collect::<String>())?;
        }
    }
    Ok(())
}
