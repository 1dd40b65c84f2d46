//! Measuring a study's tasks on all cores.

use super::folder::Folder;
use super::plan::Plan;
use super::probe::fingerprints;
use super::results::Results;
use super::settings::Study;
use super::shard::Shard;
use super::task::Task;
use super::work::{expected_work, warning};
use crate::error::usage;
use crate::rows::{Point, Record};
use crate::{Catalog, Progress, Result};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

/// The most remarks from single measurements that are passed on. Thousands would bury the rest.
const MAX_NOTES: usize = 5;

/// A task to measure, with its fingerprint and its expected work.
struct Job<'a> {
    task: &'a Task<'a>,
    fingerprint: String,
    work: u64,
}

impl Study {
    /// Measures every point afresh, and stores nothing. A point that fails has a row that says why.
    pub fn measure(&self, catalog: &Catalog, progress: &dyn Progress) -> Result<Vec<Record>> {
        let plan = Plan::new(self, catalog)?;
        let work = expected_work(&plan.tasks, &plan.study);
        let mut records = run(&plan, jobs(plan.tasks.iter().zip(work), progress), &mut |_| Ok(()), progress)?;
        records.sort_by_cached_key(Record::point);
        Ok(records)
    }
}

/// Measures what `folder` lacks of `plan`, or of one shard of it, and writes the results.
///
/// Stored rows from other settings or behaviour are refused, or with `replace` measured again.
pub(crate) fn sweep(
    plan: &Plan,
    shard: Option<Shard>,
    replace: bool,
    mut folder: Folder,
    catalog: &Catalog,
    progress: &dyn Progress,
) -> Result<Results> {
    if let count @ 1.. = plan.points.left_out {
        progress.note(&format!("points left out because b < n: {count}."));
    }
    let work = expected_work(&plan.tasks, &plan.study);
    let owned = shard.map_or_else(|| vec![true; work.len()], |shard| shard.owns(&work));
    let is_stored = |task: &Task| task.points().any(|point| folder.stored.contains_key(&point));
    let (concerned, owned): (Vec<_>, Vec<_>) =
        plan.tasks.iter().zip(work).zip(owned).filter(|((task, _), owned)| *owned || is_stored(task)).unzip();
    let warn = |work: &mut dyn Iterator<Item = u64>| {
        warning(work, rayon::current_num_threads()).inspect(|text| progress.note(text)).is_some()
    };
    // The fingerprints of a long sweep take a while themselves, so the warning comes before them.
    let has_warned = warn(&mut concerned.iter().filter(|(task, _)| !is_stored(task)).map(|&(_, work)| work));
    let jobs = jobs(concerned.into_iter(), progress);
    discard_stale(plan, &jobs, replace, &mut folder, progress)?;
    let mut pending = Vec::new();
    for (job, owned) in jobs.into_iter().zip(owned) {
        // One stored row gives those for every other b, and the paper's formulas are taken afresh.
        match job.task.points().find_map(|point| folder.stored.get(&point)).map(|row| job.task.rows(row)) {
            Some(rows) => folder.stored.extend(rows.into_iter().map(|row| (row.point(), row))),
            None => pending.extend(owned.then_some(job)),
        }
    }

    let mut results = Results {
        title: plan.study.title.clone(),
        command: plan.study.command(),
        studies: vec![plan.outline.clone()],
        shards: shard.into_iter().collect(),
        ..Results::default()
    };
    if folder.earlier.studies == results.studies {
        results.shards.extend(&folder.earlier.shards);
    }
    let missing = |folder: &Folder| -> Vec<Point> {
        plan.points.wanted.iter().filter(|point| !folder.stored.contains_key(point)).cloned().collect()
    };
    results.missing = missing(&folder);
    if let reused @ 1.. = plan.points.wanted.len() - results.missing.len() {
        progress.note(&format!("rows already stored: {reused}. Rows to measure: {}.", rows_of(&pending)));
    }
    if !has_warned {
        // Rows that are to be replaced count too, and are known only now.
        warn(&mut pending.iter().map(|job| job.work));
    }
    let mut store = folder.begin(&results)?;
    let measured = run(plan, pending, &mut |rows| store.append(rows), progress)?;
    drop(store);
    folder.stored.extend(measured.into_iter().map(|row| (row.point(), row)));
    results.missing = missing(&folder);
    results.records =
        plan.points.wanted.iter().filter_map(|point| folder.stored.get(point)).cloned().collect();
    folder.finish(&results, catalog, progress)?;
    Ok(results)
}

fn jobs<'a>(tasks: impl Iterator<Item = (&'a Task<'a>, u64)>, progress: &dyn Progress) -> Vec<Job<'a>> {
    let (tasks, work): (Vec<_>, Vec<_>) = tasks.unzip();
    let fingerprints = fingerprints(&tasks, progress);
    let job = |((task, fingerprint), work)| Job { task, fingerprint, work };
    tasks.into_iter().zip(fingerprints).zip(work).map(job).collect()
}

fn rows_of(jobs: &[Job]) -> u64 {
    jobs.iter().map(|job| job.task.bounds.len() as u64).sum()
}

/// Deals with stored rows that this sweep would not have made.
fn discard_stale(
    plan: &Plan,
    jobs: &[Job],
    replace: bool,
    folder: &mut Folder,
    progress: &dyn Progress,
) -> Result<()> {
    let mut stale = Vec::new();
    for job in jobs {
        let settings = plan.outline.settings(job.task.scheduler);
        for row in job.task.points().filter_map(|point| folder.stored.get(&point)) {
            if row.settings != settings {
                stale.push((row.point(), format!("with other settings: {}, not {settings}", row.settings)));
            } else if row.fingerprint != job.fingerprint {
                stale.push((row.point(), "before the protocol's behaviour, or the engine's, changed".into()));
            }
        }
    }
    let Some((point, why)) = stale.first() else { return Ok(()) };
    if !replace {
        return Err(usage!(
            "{} holds {point}, measured {why}. Rows that do not suit this sweep: {}. Choose another --out to \
             keep them, or add --replace to measure them again.",
            folder.path().display(),
            stale.len()
        ));
    }
    progress.note(&format!("rows to be replaced: {}.", stale.len()));
    stale.iter().for_each(|(point, _)| drop(folder.stored.remove(point)));
    folder.withdraw_results(progress)
}

/// Measures `jobs`, lightest first, and hands each one's rows to `keep` as soon as they are known.
fn run(
    plan: &Plan,
    mut jobs: Vec<Job>,
    keep: &mut (dyn FnMut(&[Record]) -> Result<()> + Send),
    progress: &dyn Progress,
) -> Result<Vec<Record>> {
    jobs.sort_by_key(|job| job.work);
    let whole =
        Whole { progress, done: AtomicU64::new(0), total: rows_of(&jobs), notes: AtomicUsize::new(0) };
    let (next, keep) = (AtomicUsize::new(0), Mutex::new(keep));
    // One loop on each thread, not a parallel iterator: a thread that waits inside a sample then helps
    // with samples, but never starts a second task and leaves the first unsaved.
    let outcomes = rayon::broadcast(|_| -> Result<Vec<Record>> {
        let (mut records, mut groundwork) = (Vec::new(), None);
        while let Some(Job { task, fingerprint, .. }) = jobs.get(next.fetch_add(1, Relaxed)) {
            let point = task.points().next().expect("a task has a row");
            let part = Part { whole: &whole, label: Point { b: task.b(), ..point }.to_string() };
            progress.status(&part.label);
            let mut measured = task.measure(&plan.study, None, &mut groundwork, &part);
            measured.settings = plan.outline.settings(task.scheduler).into();
            measured.fingerprint.clone_from(fingerprint);
            let rows = task.rows(&measured);
            let kept = keep.lock().unwrap_or_else(PoisonError::into_inner)(&rows);
            kept.inspect_err(|_| next.store(jobs.len(), Relaxed))?;
            whole.advance(rows.len() as u64);
            records.extend(rows);
        }
        Ok(records)
    });
    Ok(outcomes.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

/// The progress of all tasks, in rows.
struct Whole<'a> {
    progress: &'a dyn Progress,
    done: AtomicU64,
    total: u64,
    notes: AtomicUsize,
}

impl Whole<'_> {
    fn advance(&self, rows: u64) {
        self.progress.advance(self.done.fetch_add(rows, Relaxed) + rows, self.total);
    }
}

/// Shows one task's progress beside the bar of all.
struct Part<'a> {
    whole: &'a Whole<'a>,
    label: String,
}

impl Progress for Part<'_> {
    fn status(&self, text: &str) {
        self.whole.advance(0);
        self.whole.progress.status(&format!("{}: {text}", self.label));
    }

    fn advance(&self, done: u64, total: u64) {
        self.status(&format!("{done} of {total}"));
    }

    fn note(&self, text: &str) {
        if self.whole.notes.fetch_add(1, Relaxed) < MAX_NOTES {
            self.whole.progress.note(&format!("{}: {text}", self.label));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::sample::Until;
    use crate::schedule::Scheduler;
    use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

    /// Ends a sweep at its first words, which it throws.
    struct FirstWords;

    impl Progress for FirstWords {
        fn status(&self, text: &str) {
            self.note(text);
        }

        fn advance(&self, _: u64, _: u64) {}

        fn note(&self, text: &str) {
            resume_unwind(Box::new(text.to_owned()));
        }
    }

    #[test]
    fn a_long_sweep_says_so_before_anything_else() {
        let (catalog, path) = (crate::builtin(), tempfile::tempdir().expect("there is room"));
        let study = Study {
            protocols: vec!["two-switch".into()],
            n: "1000".into(),
            schedulers: vec![Scheduler::Uniform],
            until: Until::Runs(1_000_000_000),
            ..Study::default()
        };
        let plan = Plan::new(&study, &catalog).expect("the study is sound");
        let folder = Folder::open(path.path(), &crate::Silent).expect("the folder is empty");
        let start = AssertUnwindSafe(|| drop(sweep(&plan, None, false, folder, &catalog, &FirstWords)));
        let said = catch_unwind(start).expect_err("it speaks").downcast::<String>().expect("in words");
        assert!(said.contains("days"), "{said}");
    }
}
