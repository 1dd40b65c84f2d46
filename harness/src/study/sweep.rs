//! Measuring what a folder lacks of a study.

use super::folder::Folder;
use super::manifest::Kept;
use super::plan::Plan;
use super::probe::fingerprints;
use super::results::Results;
use super::reuse::{Standing, Wanted, intersection};
use super::run::{Job, run};
use super::settings::Study;
use super::shard::Shard;
use super::task::Task;
use super::work::{expected_work, warning};
use crate::rows::{Point, Record};
use crate::usage;
use crate::{About, Catalog, Limits, Progress, Result};
use std::collections::BTreeSet;
use std::time::Duration;

/// How a sweep goes about its study. No row depends on any of it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Options {
    pub(crate) shard: Option<Shard>,
    /// Whether rows from other settings or behaviour are measured again, and not refused.
    pub(crate) replace: bool,
    /// The most time for one measurement.
    pub(crate) time_limit: Option<Duration>,
}

impl Study {
    /// Measures every point afresh, and stores nothing. A point that fails has a row that says why.
    pub fn measure(&self, catalog: &Catalog, progress: &dyn Progress) -> Result<Vec<Record>> {
        let plan = Plan::new(self, catalog)?;
        let jobs =
            jobs(plan.tasks.iter().zip(expected_work(&plan.tasks, &plan.study)), plan.limits, progress)?;
        let mut records = Vec::new();
        let mut keep = |rows| {
            records.extend(rows);
            Ok(())
        };
        run(&plan, jobs, None, &mut keep, progress)?;
        records.sort_by_cached_key(Record::point);
        Ok(records)
    }
}

/// Measures what `folder` lacks of `plan`, and writes the results. Also returns the points that ran out
/// of time. A stored row stays until its successor is stored.
pub(crate) fn sweep(
    mut plan: Plan,
    options: Options,
    mut folder: Folder,
    catalog: &Catalog,
    progress: &dyn Progress,
) -> Result<(Results, Vec<Point>)> {
    if let count @ 1.. = plan.points.left_out {
        progress.note(&format!("points left out because b < n: {count}."));
    }
    if let Some(why) = &plan.refusal {
        progress.note(&format!("sizes left out: {}. The first: {why}", plan.outline.refused.len()));
    }
    let mut results = describe(&mut plan, options, &folder);
    let work = expected_work(&plan.tasks, &plan.study);
    let owned = options.shard.map_or_else(|| vec![true; work.len()], |shard| shard.owns(&work));
    let is_stored = |task: &Task| task.points().any(|point| folder.stored.contains_key(&point));
    let concerned =
        plan.tasks.iter().zip(work).zip(owned).filter(|((task, _), owned)| *owned || is_stored(task));
    let concerned: Vec<_> = concerned.map(|(task, _)| task).collect();
    let warn = |work: &mut dyn Iterator<Item = u64>| {
        warning(work, rayon::current_num_threads()).inspect(|text| progress.note(text)).is_some()
    };
    // The fingerprints of a long sweep take a while themselves, so the warning comes before them.
    let has_warned = warn(&mut concerned.iter().filter(|(task, _)| !is_stored(task)).map(|&(_, work)| work));
    let jobs = jobs(concerned.into_iter(), plan.limits, progress)?;
    let (pending, improvable) = sort_out(&plan, jobs, options.replace, &mut folder, progress)?;
    if !has_warned {
        // Rows that are to be measured again count too, and are known only now.
        warn(&mut pending.iter().map(|job| job.work));
    }

    let mut wanted = BTreeSet::from_iter(plan.points.wanted.iter().cloned());
    for study in results.studies.iter().filter(|&study| *study != plan.outline) {
        wanted.extend(study.points()?.wanted);
    }
    let missing =
        |folder: &Folder| wanted.iter().filter(|point| !folder.stored.contains_key(point)).cloned().collect();
    results.missing = missing(&folder);
    let mut store = folder.begin(&results)?;
    let mut keep = |mut rows: Vec<Record>| {
        for row in rows.iter_mut().filter(|row| improvable.contains(&row.point())) {
            if let Some(joined) = intersection(&folder.stored[&row.point()], row) {
                *row = joined;
            }
        }
        store.append(&rows)?;
        folder.stored.extend(rows.into_iter().map(|row| (row.point(), row)));
        Ok(())
    };
    let given_up = run(&plan, pending, options.time_limit, &mut keep, progress)?;
    drop(store);
    results.missing = missing(&folder);
    results.records = wanted.iter().filter_map(|point| folder.stored.get(point)).cloned().collect();
    folder.finish(&results, catalog, progress)?;
    Ok((results, given_up))
}

/// The results with no rows yet. They keep the folder's claims and tables.
fn describe(plan: &mut Plan, options: Options, folder: &Folder) -> Results {
    let earlier = &folder.earlier;
    // Tables of its own, such as `reproduce` writes, speak of the folder's studies, so those stay too.
    let is_publication = !earlier.sections.is_empty();
    let has_new_claims = options.replace && !plan.study.claims.is_empty();
    plan.inherit(
        if has_new_claims || is_publication { Vec::new() } else { earlier.claims() },
        &earlier.title,
    );
    let mut results = Results {
        title: plan.study.title.clone(),
        command: plan.study.command(),
        studies: vec![plan.outline.clone()],
        shards: options.shard.into_iter().collect(),
        sections: earlier.sections.iter().cloned().map(Kept::section).collect(),
        ..Results::default()
    };
    if is_publication {
        let commands = earlier.command.lines().filter(|&line| line != results.command);
        results.command = commands.chain([results.command.as_str()]).collect::<Vec<_>>().join("\n");
        results.studies.splice(..0, earlier.studies.iter().filter(|&study| *study != plan.outline).cloned());
    }
    if earlier.studies == results.studies {
        results.shards.extend(&earlier.shards);
    }
    results
}

fn jobs<'a>(
    tasks: impl Iterator<Item = (&'a Task, u64)>,
    limits: Limits,
    progress: &dyn Progress,
) -> Result<Vec<Job<'a>>> {
    let (tasks, work): (Vec<_>, Vec<_>) = tasks.unzip();
    let fingerprints = fingerprints(&tasks, limits, progress)?;
    let job = |((task, fingerprint), work)| Job { task, fingerprint, work };
    Ok(tasks.into_iter().zip(fingerprints).zip(work).map(job).collect())
}

/// The jobs that no stored row settles, and the points whose stored rows their results are to be joined with.
fn sort_out<'a>(
    plan: &Plan,
    jobs: Vec<Job<'a>>,
    replace: bool,
    folder: &mut Folder,
    progress: &dyn Progress,
) -> Result<(Vec<Job<'a>>, BTreeSet<Point>)> {
    let (mut pending, mut improvable, mut conflicts, mut reused) =
        (Vec::new(), BTreeSet::new(), Vec::new(), 0);
    let built_in = crate::builtin();
    for job in jobs {
        let wanted = Wanted {
            settings: plan.outline.settings(job.task.scheduler),
            fingerprint: &job.fingerprint,
            is_built_in: built_in.families().iter().any(|family| {
                let About { name, summary, .. } = job.task.family.about;
                (family.about.name, family.about.summary) == (name, summary)
            }),
            replace,
        };
        let mut suitable = None;
        for row in job.task.points().filter_map(|point| folder.stored.get(&point)) {
            match wanted.standing(row) {
                Standing::Suits => suitable = suitable.or(Some(row)),
                Standing::Improvable => drop(improvable.insert(row.point())),
                Standing::Unvouched => {}
                Standing::Conflicts(why) => conflicts.push((row.point(), why)),
            }
        }
        // One stored row gives those for every other b, and the paper's formulas are taken afresh.
        match suitable.map(|row| job.task.rows(row)) {
            Some(rows) => {
                reused += rows.len();
                folder.stored.extend(rows.into_iter().map(|row| (row.point(), row)));
            }
            None => pending.push(job),
        }
    }
    match conflicts.first() {
        Some((point, why)) if !replace => {
            return Err(usage!(
                "{} holds {point}, measured {why}. Rows that do not suit this sweep: {}. Choose another --out to \
                 keep them, or add --replace to measure them again.",
                folder.path().display(),
                conflicts.len()
            ));
        }
        Some(_) => progress.note(&format!("rows to be replaced: {}.", conflicts.len())),
        None => {}
    }
    if reused > 0 {
        let rows: usize = pending.iter().map(|job| job.task.bounds.len()).sum();
        progress.note(&format!("rows already stored: {reused}. Rows to measure: {rows}."));
    }
    Ok((pending, improvable))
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
        let start = AssertUnwindSafe(|| drop(sweep(plan, Options::default(), folder, &catalog, &FirstWords)));
        let said = catch_unwind(start).expect_err("it speaks").downcast::<String>().expect("in words");
        assert!(said.contains("days"), "{said}");
    }
}
