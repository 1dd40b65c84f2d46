//! `points.log`: every row ever measured into a folder, each stored as soon as it is known.
//!
//! After a line that gives the format, it is `results.csv` with a checksum before each row. Rows are
//! only appended, or the file replaced whole, so whatever stops a sweep spoils at most the last row.

use crate::report::table::csv_field;
use crate::rows::{Point, Record, read_records};
use crate::usage;
use crate::{Error, Progress, Result, input, output};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub(super) const FILE: &str = "points.log";
/// Rows take under 500 bytes, and studies have at most 500,000.
pub(super) const MAX_BYTES: u64 = 1 << 30;
/// The first line of each format. Format 2 has more columns, which format 1 reads as empty.
const FIRST_LINES: [&str; 2] = ["conclave points, format 1", "conclave points, format 2"];
/// A kill loses nothing that was written. This bounds what a power cut loses.
const SYNC_EVERY: Duration = Duration::from_secs(1);

/// Rows by their points.
pub(super) type Rows = BTreeMap<Point, Record>;

/// The first line of `results.csv`.
pub(super) fn header() -> String {
    Record::columns().join(",")
}

/// A record's line of `results.csv`, without its end.
pub(super) fn line(record: &Record) -> String {
    let mut writer = csv::WriterBuilder::new().buffer_capacity(512).from_writer(Vec::new());
    let cells = record.fields().into_iter().map(|field| csv_field(&field.1));
    writer.write_record(cells).expect("memory takes any bytes");
    String::from_utf8_lossy(&writer.into_inner().expect("memory takes any bytes")).trim_end().into()
}

fn checked(line: &str) -> String {
    format!("{:08x},{line}\n", crc32fast::hash(line.as_bytes()))
}

/// The whole rows in a folder's store, which need not exist.
pub(super) fn read(folder: &Path, progress: &dyn Progress) -> Result<Rows> {
    let path = folder.join(FILE);
    let bytes = if path.exists() { input::read_bytes(&path, MAX_BYTES)? } else { Vec::new() };
    // A row may have been cut in the middle of a character.
    let text = String::from_utf8_lossy(&bytes);
    let mut lines = text.lines();
    let (first, header) = (lines.next().unwrap_or_default(), lines.next().unwrap_or_default());
    if !FIRST_LINES.iter().any(|&line| line == first || (header.is_empty() && line.starts_with(first))) {
        let why = "is not a store that this release can read. Use a later release, or another folder.";
        return Err(usage!("{} {why}", path.display()));
    }
    let is_whole =
        |line: &&str| line.split_once(',').is_some_and(|(_, row)| checked(row).trim_end() == *line);
    let (whole, damaged): (Vec<&str>, Vec<&str>) = lines.filter(|line| !line.is_empty()).partition(is_whole);
    if !damaged.is_empty() {
        progress.note(&format!(
            "{}: dropped rows that were cut short or damaged: {}.",
            path.display(),
            damaged.len()
        ));
    }
    if whole.is_empty() {
        return Ok(Rows::new());
    }
    let records = read_records(&format!("\n{header}\n{}", whole.join("\n")));
    let records = records.map_err(|why| usage!("{}: {why}.", path.display()))?;
    Ok(records.into_iter().map(|record| (record.point(), record)).collect())
}

/// Replaces a folder's store with `rows`, in order, so that its bytes do not depend on its history.
pub(super) fn write(folder: &Path, rows: &Rows) -> Result<()> {
    let mut text = format!("{}\nchecksum,{}\n", FIRST_LINES[1], header());
    text.extend(rows.values().map(|record| checked(&line(record))));
    output::write(&folder.join(FILE), text.as_bytes())
}

/// A store that is open for more rows.
pub(super) struct Appender {
    path: PathBuf,
    file: File,
    synced: Instant,
}

impl Appender {
    /// Opens a store that [`write`] has just written, and which therefore ends in a whole row.
    pub(super) fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        let file =
            File::options().append(true).open(&path).map_err(|cause| Error::file("write", &path, cause))?;
        Ok(Self { path, file, synced: Instant::now() })
    }

    pub(super) fn append(&mut self, records: &[Record]) -> Result<()> {
        let text: String = records.iter().map(|record| checked(&line(record))).collect();
        let mut outcome = self.file.write_all(text.as_bytes());
        if outcome.is_ok() && self.synced.elapsed() >= SYNC_EVERY {
            outcome = self.file.sync_data();
            self.synced = Instant::now();
        }
        let cure = "Finished points are kept, and the same command resumes.";
        outcome.map_err(|cause| Error::file("write", &self.path, format!("{cause}. {cure}")))
    }
}
