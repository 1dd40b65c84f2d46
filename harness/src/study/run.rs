//! Measuring a study's tasks on all cores.

use super::plan::Plan;
use super::task::Task;
use crate::rows::{Point, Record};
use crate::{Error, Progress, Result};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// The most remarks from single measurements that are passed on. Thousands would bury the rest.
const MAX_NOTES: usize = 5;

/// A task to measure, with its fingerprint and its expected work.
pub(super) struct Job<'a> {
    pub(super) task: &'a Task,
    pub(super) fingerprint: String,
    pub(super) work: u64,
}

/// Measures `jobs`, lightest first, and hands each one's rows to `keep` as soon as they are known.
/// Returns the points that were given up after `time_limit`.
pub(super) fn run(
    plan: &Plan,
    mut jobs: Vec<Job>,
    time_limit: Option<Duration>,
    keep: &mut (dyn FnMut(Vec<Record>) -> Result<()> + Send),
    progress: &dyn Progress,
) -> Result<Vec<Point>> {
    jobs.sort_by_key(|job| job.work);
    let total = jobs.iter().map(|job| units(job.work)).sum();
    let whole = Whole { progress, done: AtomicU64::new(0), total, notes: AtomicUsize::new(0), time_limit };
    let (next, keep) = (AtomicUsize::new(0), Mutex::new(keep));
    // One loop on each thread, not a parallel iterator: a thread that waits inside a sample then helps
    // with samples, but never starts a second task and leaves the first unsaved.
    let outcomes = rayon::broadcast(|thread| -> Result<Vec<Point>> {
        let (mut given_up, mut groundwork) = (Vec::new(), None);
        // Threads cannot share a limit on memory without the rows depending on their number.
        while (thread.index() == 0 || !plan.is_confined)
            && let index = next.fetch_add(1, Relaxed)
            && let Some(Job { task, fingerprint, work }) = jobs.get(index)
        {
            let point = task.point(task.b());
            let label = format!("{} of {}, {point}", index + 1, jobs.len());
            progress.status(&label);
            let work = units(*work);
            let part = Part { whole: &whole, label, work, done: AtomicU64::new(0), began: Instant::now() };
            match task.measure(&plan.study, plan.limits, &mut groundwork, &part) {
                Ok(mut measured) => {
                    measured.settings = plan.outline.settings(task.scheduler).into();
                    measured.fingerprint.clone_from(fingerprint);
                    let kept = keep.lock().unwrap_or_else(PoisonError::into_inner)(task.rows(&measured));
                    kept.inspect_err(|_| next.store(jobs.len(), Relaxed))?;
                }
                Err(_) => {
                    progress.proceed()?;
                    given_up.extend(task.points());
                }
            }
            part.reach(work);
        }
        Ok(given_up)
    });
    let mut given_up = outcomes.into_iter().collect::<Result<Vec<_>>>()?.concat();
    given_up.sort();
    Ok(given_up)
}

/// Expected work as progress counts it, so that no study's sum overflows.
fn units(work: u64) -> u64 {
    (work >> 8).clamp(1, 1 << 44)
}

/// The progress of all tasks, in expected work.
struct Whole<'a> {
    progress: &'a dyn Progress,
    done: AtomicU64,
    total: u64,
    notes: AtomicUsize,
    time_limit: Option<Duration>,
}

/// One task's share of the progress.
struct Part<'a> {
    whole: &'a Whole<'a>,
    label: String,
    work: u64,
    done: AtomicU64,
    began: Instant,
}

impl Part<'_> {
    /// This much of the task's work is done. It may be less than before, if the task has grown.
    fn reach(&self, done: u64) {
        let change = done.wrapping_sub(self.done.swap(done, Relaxed));
        let all = self.whole.done.fetch_add(change, Relaxed).wrapping_add(change);
        if all > 0 {
            self.whole.progress.advance(all, self.whole.total);
        }
    }
}

impl Progress for Part<'_> {
    fn proceed(&self) -> Result<()> {
        let is_late = self.whole.time_limit.is_some_and(|limit| self.began.elapsed() > limit);
        if is_late { Err(Error::Interrupted) } else { self.whole.progress.proceed() }
    }

    fn status(&self, text: &str) {
        self.whole.progress.status(&format!("{}: {text}", self.label));
    }

    fn advance(&self, done: u64, total: u64) {
        self.status(&format!("{done} of {total}"));
        if done < total {
            self.reach((self.work as f64 * done as f64 / total as f64) as u64);
        }
    }

    fn note(&self, text: &str) {
        if self.whole.notes.fetch_add(1, Relaxed) < MAX_NOTES {
            self.whole.progress.note(&format!("{}: {text}", self.label));
        }
    }
}
