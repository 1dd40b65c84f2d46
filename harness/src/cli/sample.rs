//! `conclave sample`.

use super::point::{self, Point, Subject};
use super::{Context, Status};
use crate::analysis::expect::{self, Question};
use crate::analysis::sample::{Given, MAX_RUNS, Plan, Run, Sample, Sampler, Until};
use crate::analysis::worst;
use crate::figures::Estimate;
use crate::report::{canvas, census_plot::CensusPlot, histogram::Histogram, table::number};
use crate::rows::{Set, Table, Value};
use crate::schedule::Scheduler;
use crate::witness::WitnessFile;
use crate::{Error, Kind, Limits, Result, input, measure, output, row, usage};
use std::io::Write;
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
Examples:
  conclave sample two-switch -n 115 --precision 0.1%
  conclave sample two-switch -n 16 -b 32 --runs 100000 --histogram lengths.svg
  conclave sample fast -n 4 --intentions 0,1,1,3 --raw runs.csv
  conclave sample fast -n 4 --intentions 0,1,1,3 --run 17 --witness run.witness
  conclave sample coin-knockout -n 100
  conclave sample majority -n 100000000 --runs 1 --diagram census.svg

Exit status: 1 on a deadlock, a violated property or a panic; 3 if a run reached the cap, or if
--precision found no interval.";

const NO_INTERVAL: &str = "there is no valid interval: nearly all runs were alike, and nothing bounds the rare \
others. More runs may give one, and `expect` gives the exact mean.";

type Fields = Vec<(&'static str, Value)>;

/// Estimate the length of a random run: mean, confidence interval and quantiles
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    point: Point,
    /// uniform, bounded, round-robin, adversary or ally [default: bounded with -b, and otherwise uniform]
    #[arg(long, value_parser = point::scheduler)]
    scheduler: Option<Scheduler>,
    /// The number of runs
    #[arg(long, value_name = "R", default_value_t = 1000)]
    runs: u64,
    /// Sample until the interval is within this share of the mean on each side, such as 1%
    #[arg(long, value_name = "SHARE", conflicts_with = "runs", value_parser = crate::input::precision)]
    precision: Option<f64>,
    /// The confidence level of the interval
    #[arg(long, value_name = "LEVEL", default_value = "95%", value_parser = crate::input::confidence)]
    confidence: f64,
    /// The seed from which every run follows
    #[arg(long, value_name = "K", default_value_t = 1)]
    seed: u64,
    /// Stop each run after this many steps, messages or interactions [default: 200·n³, and at least 10⁸]
    #[arg(long, visible_alias = "max-steps", value_name = "STEPS")]
    cap: Option<u64>,
    /// Each process's input, as its place among the options, such as 0,1,1 [default: random in each run]
    #[arg(long, value_name = "LIST", value_parser = parse_values)]
    intentions: Option<Values>,
    /// The same for the shared memory, such as 0,1 [default: random in each run]
    #[arg(long, value_name = "LIST", value_parser = parse_values)]
    switches: Option<Values>,
    /// Write each run's number and length to this CSV file
    #[arg(long, value_name = "FILE")]
    raw: Option<PathBuf>,
    /// Draw the lengths, with the exact mean and the worst case, in this .svg, .png or .pdf file
    #[arg(long, value_name = "FILE")]
    histogram: Option<PathBuf>,
    /// Draw a population's census over parallel time, in the run that --witness would save
    #[arg(long, value_name = "FILE")]
    diagram: Option<PathBuf>,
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
    let subject = args.point.resolve(args.scheduler, context)?;
    let (family, n, Question { scheduler, b, measure }) =
        (&subject.family, subject.facts.n, subject.question);
    let until = args.precision.map_or(Until::Runs(args.runs), Until::Precision);
    let plan =
        Plan { scheduler, b, measure, until, seed: args.seed, confidence: args.confidence, cap: args.cap };
    let given = Given { intentions: args.intentions.clone(), switches: args.switches.clone() };
    let sampler = measure::sampler(family, n, &plan, given.clone(), context.limits)?;
    if args.diagram.is_some() && family.kind != Kind::Population {
        let name = family.about.name;
        return Err(usage!(
            "`{name}` is no population. Save its run with --witness, and use `replay --diagram`."
        ));
    }
    args.check_files()?;
    // The same runs again, counted in rounds. Only networks have that field. For another measure, the
    // adversary and the ally would make other runs.
    let rounds = |runs: u64, of: &dyn Fn(&Sampler) -> Result<Value>| {
        let again = |measure| {
            let plan = Plan { measure, until: Until::Runs(runs), ..plan.clone() };
            of(&Sampler::new(family, n, &plan, given.clone(), context.limits)?)
        };
        let rounds = measure::rounds_beside(&subject.facts, measure)
            .filter(|_| !scheduler.is_optimal())
            .map(again)
            .transpose()?;
        Ok::<_, Error>((family.kind == Kind::Network).then(|| ("rounds", rounds.unwrap_or(Value::Empty))))
    };

    let (faulty, progress) =
        (|error| context.keep_evidence(error, args.witness.as_deref()), context.progress());
    let mut is_short = false;
    let chosen = if let Some(number) = args.run {
        let run = sampler.run(number, progress).map_err(faulty)?;
        let mut figures =
            row!["seed" => plan.seed, "run" => number, "length" => run.length, "capped" => run.capped];
        figures.extend(rounds(1, &|sampler| Ok(sampler.run(number, progress)?.length.into()))?);
        context.print(&Table::of([subject.row(figures)]))?;
        run
    } else {
        let sample = collect(&sampler, args.raw.as_deref(), context).map_err(faulty)?;
        let mut figures = estimate_fields(&sample.estimate);
        figures.extend(rounds(sample.estimate.runs, &|sampler| {
            Ok(collect(sampler, None, context)?.estimate.mean.into())
        })?);
        context.print(&Table::of([subject.row(figures)]))?;
        if sample.estimate.interval.is_none() && sample.estimate.runs > 1 {
            context.note(NO_INTERVAL);
            is_short = args.precision.is_some();
        }
        if sample.longest.capped {
            context.note(&about_the_cap(&sample, sampler.cap(), args.cap.is_some(), family.kind.unit()));
        }
        if let Some(path) = &args.histogram {
            canvas::save(&args.histogram(&subject, &sample, context), path)?;
        }
        sample.longest
    };
    if let Some(path) = &args.diagram {
        let name = Set::of(&family.setting).after(family.about.name);
        let title = format!("{name}, n = {}: run {} of seed {}", number(n as u64), chosen.number, plan.seed);
        canvas::save(&CensusPlot::new(title, n, &sampler.course(chosen, progress)?), path)?;
    }
    if let Some(path) = &args.witness {
        sampler.witness(chosen, progress)?.save(path)?;
        context.note(&format!("`replay {}` shows run {}.", path.display(), chosen.number));
    }
    Ok(if chosen.capped || is_short { Status::Undecided } else { Status::Done })
}

impl Args {
    fn check_files(&self) -> Result<()> {
        self.histogram.iter().chain(&self.diagram).try_for_each(|path| canvas::check_name(path).map(drop))?;
        let files = [
            (&self.raw, output::RUNS),
            (&self.histogram, output::PICTURE),
            (&self.diagram, output::PICTURE),
            (&self.witness, output::WITNESS),
        ];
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

    fn histogram<'a>(&self, subject: &Subject, sample: &'a Sample, context: &Context) -> Histogram<'a> {
        let (family, n, question, progress) =
            (&subject.family, subject.facts.n, subject.question, context.progress());
        let limits = Limits { work: Limits::SWEEP.work, ..context.limits };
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
            expect::mean(family, n, question, measure::quick(n, limits), progress)
                .map(|solution| solution.expectation)
        };
        let worst = question.b.map(|b| {
            worst::most(family, n, Some(b), question.measure, limits, progress).map(|found| found.worst)
        });
        let bound = question.b.map_or(String::new(), |b| format!(", b = {b}"));
        Histogram {
            title: format!(
                "{}, n = {n}{bound}, {}",
                Set::of(&family.setting).after(family.about.name),
                question.scheduler.name()
            ),
            unit: subject.unit(),
            lengths: &sample.lengths,
            estimate: sample.estimate,
            exact: exact.inspect_err(|why| missing("exact mean", why)).ok().flatten(),
            worst: worst.and_then(|worst| worst.inspect_err(|why| missing("worst case", why)).ok()),
        }
    }
}

/// Samples, and streams the runs to `raw`.
fn collect(sampler: &Sampler, raw: Option<&Path>, context: &Context) -> Result<Sample> {
    let Some(path) = raw else { return sampler.sample(context.progress(), &mut |_| Ok(())) };
    output::stream(path, |out| {
        let mut write = |Run { number, length, capped }| {
            if number == 1 {
                writeln!(out, "run,length,capped")?;
            }
            writeln!(out, "{number},{length},{capped}")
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

fn about_the_cap(sample: &Sample, cap: u64, is_given: bool, unit: &str) -> String {
    let (Estimate { capped, runs, .. }, Run { number, .. }) = (sample.estimate, sample.longest);
    let news = match is_given {
        true => format!("{capped} of {runs} runs reached the cap of {cap} {unit}, first run {number}."),
        false => format!(
            "run {number} reached the default cap of {cap} {unit}, so sampling stopped there. The \
             protocol may never finish."
        ),
    };
    format!(
        "{news} Capped runs count as far as they came, so the figures are too low. Raise --cap to let them go on."
    )
}
