//! A folder of results, which one process at a time may write.

use super::manifest::{self, Manifest};
use super::plan::Plan;
use super::results::Results;
use super::sections;
use super::settings::Study;
use super::store::{self, Appender, Rows};
use crate::ledger::{self, Ledger};
use crate::report::study::{self as page, PAGE, RESULTS, Report, Section};
use crate::rows::Record;
use crate::usage;
use crate::{Catalog, Error, Progress, Result, input, output};
use rustc_hash::FxHashSet;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

pub(super) const LOCK: &str = ".lock";

/// Rows that were measured in memory, and what to show with them.
#[derive(Default)]
pub struct Publication {
    /// The report's title.
    pub title: String,
    /// The command that gives all this again.
    pub command: String,
    /// The studies that were measured. The report tests their claims.
    pub studies: Vec<Study>,
    /// Their rows, in any order. Of two rows for one point, the later counts.
    pub records: Vec<Record>,
    /// Tables to show before those that follow from the rows.
    pub sections: Vec<Section>,
}

/// A folder of results, locked for as long as this exists.
pub struct Folder {
    path: PathBuf,
    /// The system lets go of the lock when the process ends, however it ends.
    _lock: Lock,
    /// Whether it was no study's when it was opened.
    is_new: bool,
    pub(super) stored: Rows,
    pub(super) earlier: Manifest,
    ledger: Ledger,
    /// Whether it holds a report with no checksums, so that nothing tells what has been edited.
    is_unchecked: bool,
}

struct Lock(File);

impl Drop for Lock {
    /// Closing the file is not enough while a process that is being spawned has a copy of it.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

impl Folder {
    /// Creates the folder if need be, and locks it. A folder that cannot be used is refused here,
    /// as is one that is not yet a study's and has a file under any name that a study writes.
    pub fn open(path: &Path, progress: &dyn Progress) -> Result<Self> {
        Self::open_after_reading(path, &[], progress)
    }

    /// Like [`Self::open`], but the folder's `results.csv` may be among the `sources` of its rows.
    pub(super) fn open_after_reading(
        path: &Path,
        sources: &[PathBuf],
        progress: &dyn Progress,
    ) -> Result<Self> {
        // The store is always written first, so a folder is a study's wherever a kill stopped it.
        let is_new = ![store::FILE, manifest::FILE].iter().any(|mark| path.join(mark).exists());
        if is_new {
            let own = path.join(RESULTS).canonicalize().ok();
            let was_read = sources.iter().any(|source| results_file(source).canonicalize().ok() == own);
            let is_own = |name: &str| name == ledger::FILE || (was_read && name == RESULTS);
            refuse_foreign(path, written_names(&[]).filter(|name| !is_own(name)))?;
        }
        let unusable = |cause| Error::file("write to", path, format!("{cause}. Choose another --out."));
        fs::create_dir_all(path).map_err(unusable)?;
        // Windows cannot lock a file that is open only for appending.
        let lock = File::options()
            .create(true)
            .write(true)
            .truncate(false)
            .open(path.join(LOCK))
            .map_err(unusable)?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => {
                return Err(usage!(
                    "another sweep is writing to {}. Wait for it, or give each its own --out and merge them \
                     with `report`.",
                    path.display()
                ));
            }
            Err(TryLockError::Error(cause)) => progress.note(&format!(
                "{} cannot be locked ({cause}), so run only one command at a time in it.",
                path.display()
            )),
        }
        let lock = Lock(lock);
        output::check_writable(&path.join(RESULTS))?;
        remove_drafts(path);
        let (earlier, stored) = (Manifest::read(path)?.unwrap_or_default(), store::read(path, progress)?);
        let mut ledger = Ledger::read(path)?;
        let is_unchecked = ledger.is_empty() && path.join(PAGE).exists();
        if let Some(bytes) = unedited_results(&path.join(RESULTS), &stored)? {
            ledger.trust(RESULTS, &bytes);
        }
        Ok(Self { path: path.into(), _lock: lock, is_new, stored, earlier, ledger, is_unchecked })
    }

    /// Writes a further file, keeping any that is there and was not written so.
    pub(crate) fn write(&mut self, name: &str, bytes: Vec<u8>, progress: &dyn Progress) -> Result<()> {
        self.ledger.write(&[(name.into(), bytes)], &[], progress)
    }

    /// Writes `results.csv` and the report. The rows take the place of any stored for their points.
    pub fn publish(
        mut self,
        publication: Publication,
        catalog: &Catalog,
        progress: &dyn Progress,
    ) -> Result<()> {
        let Publication { title, command, studies, records, sections } = publication;
        let rows: Rows = records.into_iter().map(|record| (record.point(), record)).collect();
        let mut results = Results { title, command, sections, ..Results::default() };
        for study in &studies {
            let plan = Plan::new(study, catalog)?;
            results.missing.extend(plan.points.wanted.into_iter().filter(|point| !rows.contains_key(point)));
            results.studies.push(plan.outline);
        }
        results.missing.sort();
        results.missing.dedup();
        let replaced =
            rows.iter().filter(|&(point, row)| self.stored.get(point).is_some_and(|old| old != row));
        if let count @ 1.. = replaced.count() {
            progress
                .note(&format!("rows in {} that differed, and were replaced: {count}.", self.path.display()));
        }
        results.records = rows.values().cloned().collect();
        self.stored.extend(rows);
        self.finish(&results, catalog, progress)
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// Says that `results` are being measured, and opens the store for their rows.
    pub(super) fn begin(&self, results: &Results) -> Result<Appender> {
        store::write(&self.path, &self.stored)?;
        Manifest::of(results, false).write(&self.path)?;
        Appender::open(&self.path)
    }

    /// Moves the report's files into a folder of their own.
    fn keep_report(&self, names: &[String], progress: &dyn Progress) -> Result<()> {
        let aside = ledger::unused(|copy| self.path.join(format!("earlier-report-{copy}")));
        fs::create_dir(&aside).map_err(|cause| Error::file("write", &aside, cause))?;
        for (name, path) in
            names.iter().map(|name| (name, self.path.join(name))).filter(|file| file.1.is_file())
        {
            fs::rename(&path, aside.join(name)).map_err(|cause| Error::file("move", &path, cause))?;
        }
        progress
            .note(&format!("the earlier report may have been edited, and is kept in {}.", aside.display()));
        Ok(())
    }

    /// Writes everything.
    pub(super) fn finish(
        mut self,
        results: &Results,
        catalog: &Catalog,
        progress: &dyn Progress,
    ) -> Result<()> {
        if self.is_new {
            refuse_foreign(
                &self.path,
                results.sections.iter().flat_map(|own| page::section_files(own.file)),
            )?;
        }
        progress.status("writing the results and the report");
        let mut text = store::header() + "\n";
        text.extend(results.records.iter().map(|record| store::line(record) + "\n"));
        store::write(&self.path, &self.stored)?;
        let own: Vec<&str> = results.sections.iter().map(|section| section.file).collect();
        let names = page::file_names(&[&own[..], &sections::FILES].concat());
        if self.is_unchecked {
            self.keep_report(&names, progress)?;
        }
        self.write(RESULTS, text.into_bytes(), progress)?;

        let derived = sections::derived(results, catalog);
        let manifest = Manifest::of(results, true);
        manifest.write(&self.path)?;
        let report = Report {
            title: if results.title.is_empty() { "Conclave study".into() } else { results.title.clone() },
            command: results.command.clone(),
            seed: seed(results),
            records: results.records.clone(),
            sections: manifest.sections.into_iter().map(manifest::Kept::section).chain(derived).collect(),
        };
        self.ledger.write(&page::files(&report)?, &names, progress)?;

        results.records.iter().for_each(|record| drop(self.stored.remove(&record.point())));
        if let count @ 1.. = self.stored.len() {
            let kept =
                format!("They stay in {}, and a sweep that includes them shows them again", store::FILE);
            progress.note(&format!("rows measured earlier that are not in these results: {count}. {kept}."));
        }
        Ok(())
    }
}

/// The name of every file that a study may write, if it has these `sections` of its own.
pub(crate) fn written_names(sections: &[&str]) -> impl Iterator<Item = String> + use<> {
    let report = page::file_names(&[sections, &sections::FILES].concat());
    [RESULTS, store::FILE, manifest::FILE, ledger::FILE].map(String::from).into_iter().chain(report)
}

/// Refuses a folder that has anything under one of these `names`.
pub(crate) fn refuse_foreign(folder: &Path, names: impl Iterator<Item = String>) -> Result<()> {
    match names.map(|name| folder.join(name)).find(|path| path.symlink_metadata().is_ok()) {
        Some(path) => Err(usage!(
            "{} is not this command's own, and could be replaced. Choose another --out, or move it away.",
            path.display()
        )),
        None => Ok(()),
    }
}

/// The file of rows that `path` stands for: itself, or the one in that folder.
pub(super) fn results_file(path: &Path) -> PathBuf {
    if path.is_dir() { path.join(RESULTS) } else { path.into() }
}

fn seed(results: &Results) -> u64 {
    let of_rows = results.records.iter().find_map(|record| Some(record.estimate?.seed));
    of_rows.or(results.studies.first().and_then(|study| study.seed())).unwrap_or(Study::default().seed)
}

/// The bytes of a `results.csv` that holds nothing which the store does not.
fn unedited_results(path: &Path, stored: &Rows) -> Result<Option<Vec<u8>>> {
    if !path.exists() {
        return Ok(None);
    }
    let bytes = input::read_bytes(path, store::MAX_BYTES)?;
    let ours: FxHashSet<String> = stored.values().map(store::line).chain([store::header()]).collect();
    let text = String::from_utf8_lossy(&bytes);
    let (lines, last) = text.rsplit_once('\n').unwrap_or(("", &text));
    // A copy that was cut short has lost something, but gained nothing.
    let is_ours =
        lines.lines().all(|line| ours.contains(line)) && ours.iter().any(|line| line.starts_with(last));
    Ok(is_ours.then_some(bytes))
}

/// Removes the half-written files that a killed process left. They are only clutter.
fn remove_drafts(folder: &Path) {
    for file in fs::read_dir(folder).into_iter().flatten().flatten() {
        if file.file_name().to_string_lossy().starts_with(".conclave-") {
            let _ = fs::remove_file(file.path());
        }
    }
}
