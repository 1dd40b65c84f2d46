//! `conclave sample`.

use super::{Context, Status};
use crate::analysis::sample::{self, Given, MAX_RUNS, Plan, Run, Sample, Sampler, Until};
use crate::analysis::worst::Effort;
use crate::error::usage;
use crate::figures::Estimate;
use crate::report::{canvas, histogram::Histogram};
use crate::rows::{Table, Value};
use crate::schedule::{Scheduler, check_bound};
use crate::study::Bound;
use crate::{Entry, Error, Kind, Result, input, output, row};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use std::io::Write;
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
Examples:
  conclave sample two-switch -n 115 --precision 0.1%
  conclave sample two-switch -n 16 -b 32 --runs 100000 --histogram lengths.svg
  conclave sample fast -n 4 --intentions 0,1,1,3 --raw runs.csv
  conclave sample fast -n 4 --intentions 0,1,1,3 --run 17 --witness run.witness
  conclave sample coin-knockout -n 100

Exit status: 1 on a deadlock, a wrong outcome or a false hint; 3 if a run reached the cap, or if
--precision found no interval.";

const NO_INTERVAL: &str = "there is no valid interval: nearly all runs were alike, and nothing bounds the rare \
others. More runs may give one, and `expect` gives the exact mean.";

/// A protocol, its size and its scheduler.
#[derive(clap::Args)]
pub(super) struct Point {
    /// The protocol, as `list` names it
    protocol: String,
    /// The number of processes
    #[arg(short)]
    pub(super) n: usize,
    /// The fairness bound: nobody is left out for more than B steps in a row. It may be a formula, such as 2n
    #[arg(short)]
    b: Option<Bound>,
    /// Who visits next [default: bounded with -b, and otherwise uniform]
    #[arg(long, ignore_case = true, value_parser = scheduler_parser())]
    scheduler: Option<Scheduler>,
}

fn scheduler_parser() -> impl TypedValueParser<Value = Scheduler> {
    use clap::ValueEnum;
    let sampled = [Scheduler::Uniform, Scheduler::Bounded, Scheduler::RoundRobin];
    PossibleValuesParser::new(sampled.iter().filter_map(ValueEnum::to_possible_value))
        .try_map(|name| Scheduler::from_str(&name, true))
}

impl Point {
    /// The protocol, the scheduler, and b if the scheduler uses it.
    pub(super) fn resolve<'a>(&self, context: &'a Context) -> Result<(&'a Entry, Scheduler, Option<u64>)> {
        let entry = context.catalog.find(&self.protocol)?;
        entry.check_size(self.n)?;
        let b = Bound::at(self.b.as_ref(), self.n)?;
        if let Kind::Messages(_) = entry.kind {
            if b.is_some() || self.scheduler.is_some_and(|scheduler| scheduler != Scheduler::Uniform) {
                let name = entry.about.name;
                context.note(&format!("`{name}` passes messages, so -b and --scheduler have no effect."));
            }
            return Ok((entry, Scheduler::Uniform, None));
        }
        b.map_or(Ok(()), |b| check_bound(self.n, b))?;
        let scheduler = self.scheduler.or(b.map(|_| Scheduler::Bounded)).unwrap_or(Scheduler::Uniform);
        if b.is_some() && !scheduler.uses_bound() {
            context.note(&format!("-b has no effect under `{}`.", scheduler.name()));
        }
        Ok((entry, scheduler, b.filter(|_| scheduler.uses_bound())))
    }

    /// The fields with which a row about this point begins.
    pub(super) fn fields(&self, entry: &Entry, scheduler: Scheduler, b: Option<u64>) -> Fields {
        row![
            "protocol" => entry.about.name, "n" => self.n, "b" => b,
            "scheduler" => scheduler.name(), "unit" => entry.unit(),
        ]
    }
}

type Fields = Vec<(&'static str, Value)>;

/// Estimate the length of a random run: mean, confidence interval and quantiles
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    point: Point,
    /// The number of runs
    #[arg(long, value_name = "R", default_value_t = 1000)]
    runs: u64,
    /// Sample until the interval is within this share of the mean on each side, such as 1%
    #[arg(long, value_name = "SHARE", conflicts_with = "runs", value_parser = sample::parse_precision)]
    precision: Option<f64>,
    /// The confidence level of the interval
    #[arg(long, value_name = "LEVEL", default_value = "95%", value_parser = sample::parse_confidence)]
    confidence: f64,
    /// The seed from which every run follows
    #[arg(long, value_name = "K", default_value_t = 1)]
    seed: u64,
    /// Stop each run after this many steps or messages [default: 200·n³ steps, and at least 10⁸]
    #[arg(long, visible_alias = "max-steps", value_name = "STEPS")]
    cap: Option<u64>,
    /// Each process's intention, such as 0,1,1 [default: random in each run]
    #[arg(long, value_name = "LIST", value_parser = parse_values)]
    intentions: Option<Values>,
    /// Each switch's initial position, such as 0,1 [default: random in each run]
    #[arg(long, value_name = "LIST", value_parser = parse_values)]
    switches: Option<Values>,
    /// Write each run's number and length to this CSV file
    #[arg(long, value_name = "FILE")]
    raw: Option<PathBuf>,
    /// Draw the lengths, with the exact mean and the worst case, in this .svg, .png or .pdf file
    #[arg(long, value_name = "FILE")]
    histogram: Option<PathBuf>,
    /// Make only the run with this number, counted from 1
    #[arg(long, value_name = "NUMBER", value_parser = clap::value_parser!(u64).range(1..=MAX_RUNS),
          conflicts_with_all = ["raw", "histogram"])]
    run: Option<u64>,
    /// Save a run for `replay`: a faulty one, or else that of --run, or else the longest
    #[arg(long, value_name = "FILE")]
    witness: Option<PathBuf>,
}

/// An alias, so that clap reads the list as one value.
type Values = Vec<u32>;

fn parse_values(text: &str) -> Result<Values, String> {
    if input::comma_before_zeros(text).is_some() {
        return Err(input::DOUBTFUL_COMMA.into());
    }
    let words = text.split([',', ' ']).filter(|word| !word.is_empty());
    words
        .map(|word| word.parse().map_err(|_| "write whole numbers with commas between, such as 0,1,1".into()))
        .collect()
}

pub(super) fn run(args: Args, context: &Context) -> Result<Status> {
    let (entry, scheduler, b) = args.point.resolve(context)?;
    let until = args.precision.map_or(Until::Runs(args.runs), Until::Precision);
    let plan = Plan { scheduler, b, until, seed: args.seed, confidence: args.confidence, cap: args.cap };
    let given = Given { intentions: args.intentions.clone(), switches: args.switches.clone() };
    let sampler = entry.sampler(args.point.n, &plan, given)?;
    args.check_files(entry)?;

    let faulty = |error| context.keep_evidence(error, args.witness.as_deref());
    let mut row = args.point.fields(entry, scheduler, b);
    let mut is_short = false;
    let chosen = if let Some(number) = args.run {
        let run = sampler.run(number, context.progress()).map_err(faulty)?;
        row.extend(
            row!["seed" => plan.seed, "run" => number, "length" => run.length, "capped" => run.capped],
        );
        row.extend(rounds_field(entry, run.rounds));
        context.print(&Table::of([row]))?;
        run
    } else {
        let sample = collect(&sampler, args.raw.as_deref(), context).map_err(faulty)?;
        row.extend(estimate_fields(&sample.estimate));
        row.extend(rounds_field(entry, sample.estimate.rounds));
        context.print(&Table::of([row]))?;
        if sample.estimate.interval.is_none() && sample.estimate.runs > 1 {
            context.note(NO_INTERVAL);
            is_short = args.precision.is_some();
        }
        if sample.longest.capped {
            context.note(&about_the_cap(&sample, &plan, entry.unit()));
        }
        if let Some(path) = &args.histogram {
            canvas::save(&args.histogram(entry, &plan, &sample, context), path)?;
        }
        sample.longest
    };
    if let Some(path) = &args.witness {
        sampler.witness(chosen)?.save(path)?;
        context.note(&format!("`replay {}` shows run {}.", path.display(), chosen.number));
    }
    Ok(if chosen.capped || is_short { Status::Undecided } else { Status::Done })
}

impl Args {
    fn check_files(&self, entry: &Entry) -> Result<()> {
        if self.witness.is_some() && entry.family().is_err() {
            return Err(usage!("runs of messages have no witness files. Leave out --witness."));
        }
        self.histogram.as_deref().map(canvas::check_name).transpose()?;
        let files =
            [(&self.raw, output::RUNS), (&self.histogram, output::PICTURE), (&self.witness, output::WITNESS)];
        let mut named = Vec::new();
        for (path, kind) in files.into_iter().filter_map(|(path, kind)| Some((path.as_ref()?, kind))) {
            output::guard(path, kind)?;
            let whole = std::path::absolute(path).map_err(|cause| Error::file("write", path, cause))?;
            if named.contains(&whole) {
                return Err(usage!("{} is named twice. Give each output its own file.", path.display()));
            }
            named.push(whole);
        }
        Ok(())
    }

    fn histogram<'a>(
        &self,
        entry: &Entry,
        plan: &Plan,
        sample: &'a Sample,
        context: &Context,
    ) -> Histogram<'a> {
        let (n, progress) = (self.point.n, context.progress());
        let missing = |what: &str, why: &Error| {
            let why = match why {
                Error::Limit(_) => "it is out of reach here.".into(),
                _ => why.to_string(),
            };
            context.note(&format!("the histogram shows no {what}: {why}"));
        };
        let exact = if self.intentions.is_some() || self.switches.is_some() {
            Err(usage!("it is known only for random starts."))
        } else {
            entry.expect(n, plan.scheduler, plan.b, progress)
        };
        let worst = plan.b.map(|b| entry.worst(n, Some(b), &Effort::SWEEP, progress));
        let bound = plan.b.map_or(String::new(), |b| format!(", b = {b}"));
        let scheduler = entry.family().map_or(String::new(), |_| format!(", {}", plan.scheduler.name()));
        Histogram {
            title: format!("{}, n = {n}{bound}{scheduler}", entry.about.name),
            unit: entry.unit(),
            lengths: &sample.lengths,
            estimate: sample.estimate,
            exact: exact.inspect_err(|why| missing("exact mean", why)).ok(),
            worst: worst.and_then(|worst| worst.inspect_err(|why| missing("worst case", why)).ok()),
        }
    }
}

/// Samples, and streams the runs to `raw`.
fn collect(sampler: &Sampler, raw: Option<&Path>, context: &Context) -> Result<Sample> {
    let Some(path) = raw else { return sampler.sample(context.progress(), &mut |_| Ok(())) };
    output::stream(path, |out| {
        let mut write = |Run { number, length, capped, rounds }| {
            if number == 1 {
                writeln!(out, "run,length,capped{}", if rounds.is_some() { ",rounds" } else { "" })?;
            }
            match rounds {
                Some(rounds) => writeln!(out, "{number},{length},{capped},{rounds}"),
                None => writeln!(out, "{number},{length},{capped}"),
            }
        };
        sampler.sample(context.progress(), &mut |run| {
            write(run).map_err(|cause| Error::file("write", path, cause))
        })
    })
}

fn estimate_fields(estimate: &Estimate) -> Fields {
    row![
        "runs" => estimate.runs, "seed" => estimate.seed, "mean" => estimate.mean, "sd" => estimate.sd,
        "ci_low" => estimate.interval.map(|ends| ends.0), "ci_high" => estimate.interval.map(|ends| ends.1),
        "min" => estimate.min, "median" => estimate.median, "p99" => estimate.p99, "max" => estimate.max,
        "confidence" => estimate.confidence, "capped" => estimate.capped,
    ]
}

/// Only protocols that pass messages have this field, which is empty if they have no rounds.
pub(super) fn rounds_field(entry: &Entry, rounds: impl Into<Value>) -> Option<(&'static str, Value)> {
    matches!(entry.kind, Kind::Messages(_)).then(|| ("rounds", rounds.into()))
}

fn about_the_cap(sample: &Sample, plan: &Plan, unit: &str) -> String {
    let (Estimate { capped, runs, .. }, Run { number, length, .. }) = (sample.estimate, sample.longest);
    let news = match plan.cap {
        Some(_) => format!("{capped} of {runs} runs reached the cap of {length} {unit}, first run {number}."),
        None => format!(
            "run {number} reached the default cap of {length} {unit}, so sampling stopped there. The \
             protocol may never finish."
        ),
    };
    format!("{news} Capped runs count at the cap, so the figures are too low. Raise --cap to let them go on.")
}
