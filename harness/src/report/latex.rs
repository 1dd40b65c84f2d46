//! Tables as LaTeX that needs no package and fits the page of an `article`.
//!
//! A table that is too wide gets a smaller font and wrapped cells. If that is not enough, it is cut into
//! several, each of which repeats the header and the columns that say what a row is about.

use super::table::{is_numeric, readable};
use crate::rows::Table;
use std::io::{self, Write};

/// The text of an `article` is 345 pt wide. Widths are in ems: 10 pt, or 8.5 pt in the small font.
const LINE: f64 = 34.0;
const SMALL_LINE: f64 = 40.0;
/// The space around a column.
const GAP: f64 = 1.2;
const SMALL_GAP: f64 = 0.72;
/// The lines of one `tabular`, which cannot break across pages.
const MOST_LINES: usize = 40;
/// The columns that may say what a row is about, after the first.
const KEYS: [&str; 7] = ["protocol", "set", "n", "b", "scheduler", "variable", "strategy"];

#[derive(Clone)]
struct Column {
    /// The header and then each cell.
    cells: Vec<String>,
    is_numeric: bool,
    /// The width with nothing wrapped.
    natural: f64,
    width: f64,
}

impl Column {
    /// A column of `table`, as narrow as it can well be.
    fn narrow(table: &Table, index: usize) -> Self {
        let (header, is_numeric) = (table.columns[index].replace('_', " "), is_numeric(table, index));
        let mut cells: Vec<String> = table.rows.iter().map(|row| readable(&row[index])).collect();
        let body = widest(cells.iter().map(String::as_str));
        let least = if is_numeric || body > 30.0 { 15.0 } else { 8.0 };
        let (natural, width) = (body.max(width(&header)), body.min(least).max(widest(header.split(' '))));
        cells.insert(0, header);
        Self { cells, is_numeric, natural, width: width.min(15.0) }
    }

    /// A cell, and at most how many lines it takes.
    fn cell(&self, row: usize) -> (String, usize) {
        let text = &self.cells[row];
        if width(text) <= self.width + 1e-9 {
            return (escape(text), 1);
        }
        let (mut words, mut lines, mut used) = (Vec::new(), 1, 0.0);
        for word in text.split_whitespace() {
            let length = width(word);
            words.push(match length <= self.width + 1e-9 {
                true => escape(word),
                false => word.chars().map(|c| symbol(c) + "\\allowbreak{}").collect(),
            });
            if used > 0.0 && used + length > self.width {
                (lines, used) = (lines + 1, 0.0);
            }
            lines += (length / self.width) as usize;
            used += length % self.width + width(" ");
        }
        let side = if self.is_numeric { "left" } else { "right" };
        (format!("\\parbox[t]{{{:.2}em}}{{\\ragged{side} {}\\strut}}", self.width, words.join(" ")), lines)
    }
}

pub(super) fn write(table: &Table, out: &mut dyn Write) -> io::Result<()> {
    let mut columns: Vec<Column> =
        (0..table.columns.len()).map(|index| Column::narrow(table, index)).collect();
    if columns.is_empty() {
        return Ok(());
    }
    if columns.iter().map(|column| column.natural + GAP).sum::<f64>() <= LINE {
        columns.iter_mut().for_each(|column| column.width = column.natural);
        return tabulars(&columns, out);
    }
    let taken = |columns: &[Column]| columns.iter().map(|column| column.width + SMALL_GAP).sum::<f64>();
    let is_key = |&count: &usize| KEYS.contains(&table.columns[count - 1]) && taken(&columns[..count]) < 24.0;
    let keys = (2..columns.len()).take_while(is_key).last().unwrap_or(1);
    let mut parts = vec![columns[..keys].to_vec()];
    for column in &columns[keys..] {
        if taken(&parts[parts.len() - 1]) + column.width + SMALL_GAP > SMALL_LINE {
            parts.push(columns[..keys].to_vec());
        }
        parts.last_mut().expect("there is a part").push(column.clone());
    }
    writeln!(out, "{{\\footnotesize\\setlength{{\\tabcolsep}}{{3pt}}%")?;
    for mut part in parts {
        let wanted: f64 = part.iter().map(|column| column.natural - column.width).sum();
        let share = ((SMALL_LINE - taken(&part)) / wanted.max(1e-9)).clamp(0.0, 1.0);
        part.iter_mut().for_each(|column| column.width += share * (column.natural - column.width));
        tabulars(&part, out)?;
    }
    writeln!(out, "}}")
}

/// The rows of `columns`, in as many tabulars as their height needs.
fn tabulars(columns: &[Column], out: &mut dyn Write) -> io::Result<()> {
    let row = |index: usize| {
        let (cells, lines): (Vec<_>, Vec<_>) = columns.iter().map(|column| column.cell(index)).unzip();
        (cells.join(" & "), lines.into_iter().max().unwrap_or(1))
    };
    let sides: String = columns.iter().map(|column| if column.is_numeric { 'r' } else { 'l' }).collect();
    let begin = format!("\\noindent\\begin{{tabular}}{{{sides}}}\n\\hline\n{} \\\\\n\\hline", row(0).0);
    let (end, mut used) = ("\\hline\n\\end{tabular}\\par\\medskip", 0);
    writeln!(out, "{begin}")?;
    for (cells, lines) in (1..columns[0].cells.len()).map(row) {
        if used > 0 && used + lines > MOST_LINES {
            writeln!(out, "{end}\n{begin}")?;
            used = 0;
        }
        writeln!(out, "{cells} \\\\")?;
        used += lines;
    }
    writeln!(out, "{end}")
}

fn widest<'a>(texts: impl Iterator<Item = &'a str>) -> f64 {
    texts.map(width).fold(0.0, f64::max)
}

/// At least the width of `text` in Computer Modern.
fn width(text: &str) -> f64 {
    let of = |c| match c {
        'i' | 'l' | ',' | '.' | ':' | ';' | '\'' | '!' => 0.28,
        'f' | 'j' | 'r' | 's' | 't' | '(' | ')' | '-' | '[' | ']' | ' ' => 0.4,
        '0'..='9' | 'a' | 'c' | 'e' | 'g' | 'o' | 'z' | '/' | '*' => 0.5,
        'm' | 'w' | '%' | '#' => 0.84,
        'a'..='z' => 0.56,
        'M' | 'W' => 1.03,
        _ if c.is_ascii() => 0.79,
        _ if symbol(c).starts_with("{[}U+") => 6.5,
        _ => 1.2,
    };
    text.chars().map(of).sum()
}

pub(super) fn escape(text: &str) -> String {
    // Two hyphens would become a dash.
    text.chars().map(symbol).collect::<String>().replace("--", "-{}-").replace("--", "-{}-")
}

/// The characters beyond ASCII that pdfLaTeX's default fonts have.
const TEXT: &str =
    "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿĆćČčĚěŁłŃńŐőŒœŘřŚśŞşŠšŰűŹźŻżŽž–—‘’“”…";

/// Characters that are set as mathematics, each followed by its code.
const MATH: &str = "\\\\backslash ~\\sim $\\mathdollar << >> || ⁰^0 ¹^1 ²^2 ³^3 ⁴^4 ⁵^5 ⁶^6 ⁷^7 ⁸^8 ⁹^9 ⁿ^n ₀_0 ₁_1 ₂_2 \
    −- ·\\cdot ⋅\\cdot ×\\times ÷\\div ±\\pm ≤\\le ⩽\\le ≥\\ge ⩾\\ge ≠\\ne ≈\\approx √\\surd ∞\\infty ⌈\\lceil ⌉\\rceil \
    ⌊\\lfloor ⌋\\rfloor →\\to ←\\gets ∧\\wedge ∨\\vee ∈\\in Θ\\Theta Ω\\Omega Δ\\Delta Σ\\Sigma α\\alpha β\\beta γ\\gamma \
    δ\\delta ε\\varepsilon λ\\lambda μ\\mu π\\pi σ\\sigma";

fn symbol(c: char) -> String {
    match c {
        '&' | '%' | '#' | '_' => format!("\\{c}"),
        '{' | '}' => format!("$\\{c}$"),
        '[' | ']' | '*' => format!("{{{c}}}"),
        '^' | '`' => format!("\\{c}{{}}"),
        _ if c.is_ascii_alphanumeric() || TEXT.contains(c) => c.into(),
        _ if c.is_whitespace() || c.is_control() => " ".into(),
        _ => match MATH.split(' ').find_map(|entry| entry.strip_prefix(c)) {
            Some(code) => format!("${code}$"),
            None if c.is_ascii() => c.into(),
            None => format!("{{[}}U+{:04X}{{]}}", u32::from(c)),
        },
    }
}
