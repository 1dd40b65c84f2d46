//! Reading `results.csv`, also after a spreadsheet has saved it.

use super::Record;
use csv::StringRecord;
use rustc_hash::FxHashMap;

/// The lines that may stand above the header.
const MAX_TITLE_LINES: usize = 50;
/// What may part the thousands, besides whichever of `.` and `,` is not the decimal mark.
const GAPS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

struct Layout {
    columns: FxHashMap<String, usize>,
    /// `.` or `,`, if the file shows which it uses.
    decimal_mark: Option<char>,
}

/// One row's cells, by column name.
pub(super) struct Row<'a> {
    layout: &'a Layout,
    cells: &'a StringRecord,
}

/// The records in the `text` of a `results.csv`. An error names the line.
pub fn read_records(text: &str) -> Result<Vec<Record>, String> {
    let (body, delimiter, skipped) = find_header(text).ok_or(
        "no line names the columns `protocol`, `n` and `scheduler`, so these are not a sweep's results",
    )?;
    let rows = || reader(body, delimiter).into_records().map_while(Result::ok);
    let header = rows().next().unwrap_or_default();
    let mut columns = FxHashMap::default();
    for (index, name) in header.iter().map(column_name).enumerate().filter(|(_, name)| !name.is_empty()) {
        if columns.insert(name.clone(), index).is_some() {
            return Err(format!("line {}: two columns are named `{name}`. Remove one", skipped + 1));
        }
    }
    let ours: Vec<usize> = Record::columns().iter().filter_map(|&name| columns.get(name).copied()).collect();
    let mark = |cells: StringRecord| ours.iter().find_map(|&index| decimal_mark(cells.get(index)?.trim()));
    let layout =
        Layout { decimal_mark: rows().find_map(mark).or((delimiter == b',').then_some('.')), columns };
    let width = ours.iter().max().map_or(0, |last| last + 1);
    let read = |cells: StringRecord| {
        let record = if cells.len() < width {
            Err(format!(
                "it has {} cells, not {}. The file may have been cut short",
                cells.len(),
                header.len()
            ))
        } else if cells.iter().skip(header.len()).any(|cell| !cell.trim().is_empty()) {
            Err(format!(
                "it has {} cells, not {}. Look for an unquoted decimal comma",
                cells.len(),
                header.len()
            ))
        } else {
            Record::from_row(&Row { layout: &layout, cells: &cells })
        };
        record.map_err(|why| {
            // A record's position is that of the blank lines before it.
            let start = cells.position().map_or(0, |position| position.byte() as usize);
            let before = &body[..body.len() - body[start..].trim_start_matches(['\r', '\n']).len()];
            format!(
                "line {}: {why}",
                skipped + 1 + before.replace("\r\n", "\n").matches(['\r', '\n']).count()
            )
        })
    };
    let is_data = |cells: &StringRecord| {
        let is_remark = cells.get(0).is_some_and(|first| first.starts_with('#'));
        !is_remark && *cells != header && !cells.as_slice().trim().is_empty()
    };
    rows().filter(is_data).map(read).collect()
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(text.as_bytes())
}

fn column_name(cell: &str) -> String {
    unquoted(cell).to_lowercase().replace([' ', '-'], "_")
}

/// A cell's text. Quotes are still there if a space came before them.
fn unquoted(cell: &str) -> &str {
    let cell = cell.trim();
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell)
}

/// The text from the header on, its delimiter, and the number of lines above it.
fn find_header(text: &str) -> Option<(&str, u8, usize)> {
    let mut rest = text;
    for skipped in 0..MAX_TITLE_LINES {
        let (line, after) = rest.split_at(rest.find(['\r', '\n']).unwrap_or(rest.len()));
        let names_columns = |&delimiter: &u8| {
            let names: Vec<String> = line.split(char::from(delimiter)).map(column_name).collect();
            ["protocol", "n", "scheduler"].iter().all(|wanted| names.iter().any(|name| name == wanted))
        };
        if let Some(delimiter) = b",;\t|".iter().copied().find(names_columns) {
            return Some((rest, delimiter, skipped));
        }
        rest = after.strip_prefix("\r\n").or_else(|| after.get(1..))?;
    }
    None
}

/// The decimal mark of a cell that is a number under only one of the two.
fn decimal_mark(cell: &str) -> Option<char> {
    match (plain(cell, '.'), plain(cell, ',')) {
        (Some(_), None) => Some('.'),
        (None, Some(_)) => Some(','),
        _ => None,
    }
}

/// The number in `cell` as Rust spells it, if it is one under this decimal mark.
fn plain(cell: &str, mark: char) -> Option<String> {
    let (sign, digits) = cell.strip_prefix(['-', '−']).map_or(("", cell), |digits| ("-", digits));
    let (whole, rest) = digits.split_at(digits.find([mark, 'e', 'E']).unwrap_or(digits.len()));
    let groups: Vec<&str> = whole.split(|c| c == '.' || c == ',' || GAPS.contains(&c)).collect();
    let leads = (1..=3).contains(&groups[0].len()) && !groups[0].starts_with('0');
    let is_grouped = groups.len() == 1 || (leads && groups[1..].iter().all(|group| group.len() == 3));
    let text = format!("{sign}{}{}", groups.concat(), rest.replacen(mark, ".", 1));
    (is_grouped && text.parse::<f64>().is_ok_and(f64::is_finite)).then_some(text)
}

impl Row<'_> {
    fn cell(&self, column: &str) -> Result<&str, String> {
        let index =
            self.layout.columns.get(column).ok_or_else(|| format!("the column `{column}` is missing"))?;
        Ok(unquoted(&self.cells[*index]))
    }

    /// Text that must be there, without the `'` that keeps spreadsheets from running it.
    pub(super) fn word(&self, column: &str) -> Result<String, String> {
        match self.cell(column)? {
            "" => Err(format!("`{column}` is empty")),
            cell => Ok(cell.strip_prefix('\'').unwrap_or(cell).into()),
        }
    }

    fn digits(&self, column: &str) -> Result<Option<String>, String> {
        let cell = self.cell(column)?;
        // R and pandas write these for empty cells.
        if ["", "na", "n/a", "nan", "null"].iter().any(|empty| cell.eq_ignore_ascii_case(empty)) {
            return Ok(None);
        }
        let mark = self.layout.decimal_mark;
        match plain(cell, mark.unwrap_or('.')) {
            Some(_) if mark.is_none() && cell.contains(['.', ',']) => Err(format!(
                "`{column}` is `{cell}`, which may have decimals or thousands. Save it without grouped digits"
            )),
            None if mark.is_some_and(|mark| decimal_mark(cell).is_some_and(|own| own != mark)) => Err(
                format!("`{column}` is `{cell}`, but other cells have another decimal mark. Use only one"),
            ),
            None => Err(format!("`{column}` is `{cell}`, which is not a number")),
            digits => Ok(digits),
        }
    }

    pub(super) fn number(&self, column: &str) -> Result<Option<f64>, String> {
        Ok(self.digits(column)?.and_then(|digits| digits.parse().ok()))
    }

    pub(super) fn count(&self, column: &str) -> Result<Option<u64>, String> {
        let Some(digits) = self.digits(column)? else { return Ok(None) };
        let refuse = |why: &str| format!("`{column}` is `{digits}`, {why}");
        let (mantissa, exponent) = digits.split_once(['e', 'E']).unwrap_or((&digits, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let shift = exponent.parse::<usize>().unwrap_or(usize::MAX);
        let Some((moved, rest)) = fraction.split_at_checked(shift) else {
            return Err(refuse(
                "which has lost digits. Format the column as whole numbers and save it again",
            ));
        };
        let count =
            format!("{whole}{moved}").parse().ok().filter(|_| rest.bytes().all(|digit| digit == b'0'));
        count.map(Some).ok_or_else(|| refuse("which is not a count"))
    }
}
