//! `conclave replay`.

use super::{Context, Status, context::Screen};
use crate::report::census_plot::{CensusPlot, CensusTaker};
use crate::report::table::{Format, readable};
use crate::report::{canvas, pager::Pager, sequence_chart::Deliveries, space_time::SpaceTime};
use crate::rows::{Listing, Set, Table};
use crate::usage;
use crate::witness::{Grid, Replay, Shows, Watcher, Witness, WitnessFile, replay_watched};
use crate::{About, Error, Family, Kind, Result, Silent, analysis, output, row};
use std::io::{self, Write};
use std::ops::{ControlFlow, RangeInclusive};
use std::path::PathBuf;

/// The most rows that `--steps` prints.
const MAX_ROWS: u64 = 1_000_000_000;

const EXAMPLES: &str = "\
Examples:
  conclave worst two-switch -n 4 -b 4 --witness run.witness
  conclave replay run.witness --diagram run.png
  conclave replay run.witness --steps --range 1..40
  conclave replay run.witness --phases --format csv

Exit status: 0 the witness is sound and shows no fault, 1 the protocol is at fault or the schedule
is unfair or does not show what it claims, 2 the file cannot be read, 3 the run is too long.";

/// Run a witness through the real protocol, and check what it claims
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = clap::ArgGroup::new("detail").multiple(true))]
pub(super) struct Args {
    /// A witness, saved by --witness or typed
    file: PathBuf,
    /// The file that holds the witness's protocol, if that is written in Python
    #[arg(value_name = "FILE.py")]
    source: Option<String>,
    /// The same, as `sweep` takes it
    #[arg(long, value_name = "FILE.py", conflicts_with = "source")]
    protocol: Option<String>,
    /// Print a row for each step, in place of the summary
    #[arg(long, group = "detail")]
    steps: bool,
    /// Print a row for each move, leaving out the idle visits
    #[arg(long, group = "detail")]
    moves: bool,
    /// Print a row for each phase, beside the paper's formulas
    #[arg(long, conflicts_with_all = ["steps", "moves"])]
    phases: bool,
    /// Draw a space-time diagram, a network's sequence chart or a population's census, as .svg, .png or .pdf
    #[arg(long, value_name = "FILE", group = "detail")]
    diagram: Option<PathBuf>,
    /// The steps to print or draw, both ends included: 500..900, 500.. or ..900 [default: all]
    #[arg(long, value_name = "A..B", value_parser = parse_range, requires = "detail")]
    range: Option<RangeInclusive<u64>>,
}

fn parse_range(text: &str) -> Result<RangeInclusive<u64>, &'static str> {
    let (first, last) = text.split_once("..=").or(text.split_once("..")).unwrap_or((text, text));
    let step = |end: &str, absent| match end.trim() {
        "" => Ok(absent),
        digits => {
            digits.replace([',', '_'], "").parse().map_err(|_| "write the first and last step as 500..900")
        }
    };
    match (step(first, 1)?, step(last, u64::MAX)?) {
        (0, _) => Err("steps count from 1"),
        (first, last) if first > last => Err("the first step comes after the last"),
        (first, last) => Ok(first..=last),
    }
}

pub(super) fn run(args: Args, context: &Context) -> Result<Status> {
    if let Some(path) = &args.diagram {
        canvas::check_name(path)?;
        if path
            .canonicalize()
            .is_ok_and(|diagram| args.file.canonicalize().is_ok_and(|witness| witness == diagram))
        {
            return Err(Error::file(
                "write",
                path,
                "it is the witness itself. Give the diagram its own file.",
            ));
        }
        output::guard(path, output::PICTURE)?;
    }
    let witness = Witness::load(&args.file)?;
    let family = family(&witness, args.source.as_ref().or(args.protocol.as_ref()), context)
        .map_err(|cause| Error::file("replay", &args.file, cause))?;
    let protocol = family.at(witness.n).map_err(|cause| Error::file("replay", &args.file, cause))?;
    let (range, lists) = (range(&args, witness.schedule.steps())?, args.steps || args.moves);

    let mut pager = Pager::new(io::stdout(), context.format);
    let mut print = |page: &Table, is_last| match &context.screen {
        Screen::Terminal(_) => pager.print(page, is_last),
        Screen::Host(host) => {
            host.print(page);
            ControlFlow::Continue(())
        }
    };
    let mut listing = lists.then(|| Listing::new(witness.n, protocol.facts().phases, args.moves, &mut print));
    let draws = |kind| args.diagram.is_some() && family.kind == kind;
    let mut chart = draws(Kind::Network).then(Deliveries::default);
    let mut grid = draws(Kind::SharedMemory).then(|| Grid::new(witness.n, range.clone()));
    let mut taker =
        draws(Kind::Population).then(|| CensusTaker { range: range.clone(), course: Default::default() });
    let mut watchers: Vec<&mut dyn Watcher> = Vec::new();
    watchers.extend(listing.as_mut().map(|listing| listing as &mut dyn Watcher));
    watchers.extend(grid.as_mut().map(|grid| grid as &mut dyn Watcher));
    watchers.extend(chart.as_mut().map(|chart| chart as &mut dyn Watcher));
    watchers.extend(taker.as_mut().map(|taker| taker as &mut dyn Watcher));
    let drawn = title(&witness, &range);
    let progress =
        if lists && matches!(context.screen, Screen::Terminal(_)) { &Silent } else { context.progress() };
    let replay = replay_watched(protocol.as_ref(), &witness, range, &mut watchers, progress);
    // The steps that led up to an unfair one are worth seeing too.
    listing.into_iter().for_each(Listing::finish);
    pager.finish()?;
    let replay = replay?;

    if let (Some(path), Some(grid)) = (&args.diagram, &grid) {
        canvas::save(&SpaceTime::new(&drawn, protocol.facts().phases, grid), path)?;
    }
    if let (Some(path), Some(chart)) = (&args.diagram, chart) {
        canvas::save(&chart.finish(&drawn), path)?;
    }
    if let (Some(path), Some(taker)) = (&args.diagram, taker) {
        canvas::save(&CensusPlot::new(drawn, witness.n, &taker.course), path)?;
    }
    if args.phases {
        context.print(&phases(&family.about, &witness, &replay))?;
    } else if !lists {
        context.print(&summary(&witness, &replay))?;
        if context.format == Format::Table && replay.phases.len() > 1 {
            let _ = writeln!(io::stdout());
            context.print(&phases(&family.about, &witness, &replay))?;
        }
    }
    replay.faults.iter().for_each(|fault| context.note(&format!("{fault}.")));
    if let Shows::Prefix(what) = &witness.shows
        && !what.is_empty()
        && replay.faults.is_empty()
    {
        context.note(&format!("the witness says, and a replay cannot check: {what}"));
    }
    Ok(if replay.faults.is_empty() { Status::Done } else { Status::Violation })
}

fn family(witness: &Witness, named: Option<&String>, context: &Context) -> Result<Family> {
    let honest = context.catalog.find(named.unwrap_or(&witness.protocol))?;
    if named.is_some() && !honest.about.name.eq_ignore_ascii_case(witness.protocol.trim()) {
        let (ours, theirs) = (&witness.protocol, honest.about.name);
        return Err(usage!(
            "it is a run of `{ours}`, not of `{theirs}`. Name the file and class that it was made from."
        ));
    }
    match &witness.cheater {
        Some(strategy) => analysis::cheat::family(honest.about.name, strategy),
        None => witness.setting.parse::<Set>().map_err(|why| usage!("`set`: {why}."))?.apply(honest),
    }
}

fn range(args: &Args, steps: u64) -> Result<RangeInclusive<u64>> {
    let (first, last) = args.range.clone().map_or((1, steps), RangeInclusive::into_inner);
    let last = last.min(steps);
    if args.range.is_some() && first > steps {
        return Err(usage!("--range begins at step {first}, but the run has {steps} steps. Begin earlier."));
    }
    if args.steps && !args.moves && last.saturating_sub(first) >= MAX_ROWS {
        return Err(usage!("--steps prints at most {MAX_ROWS} rows. Use a shorter --range, or --moves."));
    }
    Ok(first..=last)
}

fn summary(witness: &Witness, replay: &Replay) -> Table {
    let mut row = row![
        "protocol" => witness.protocol.as_str(),
        "cheater" => witness.cheater.as_deref(),
        "n" => witness.n,
        "b" => witness.b,
        "steps" => replay.steps,
        "moves" => replay.moves,
        "finished" => replay.finished,
        "shows" => witness.shows.name(),
        "faults" => Some(replay.faults.join("; ")).filter(|faults| !faults.is_empty()),
        "set" => Some(witness.setting.as_str()).filter(|set| !set.is_empty()),
    ];
    let counts = replay.counts.iter().filter(|(name, _)| row.iter().all(|field| field.0 != *name));
    let counts: Vec<_> = counts.map(|&(name, count)| (name, count.into())).collect();
    row.extend(counts);
    Table::of([row])
}

fn phases(about: &About, witness: &Witness, replay: &Replay) -> Table {
    Table::of(replay.phases.iter().enumerate().map(|(index, &(name, steps))| {
        let claim = about.claims.phases.get(index).zip(witness.b);
        let formula = claim.map(|(formula, b)| formula(witness.n as f64, b as f64));
        row![
            "phase" => name,
            "steps" => steps,
            "paper_formula" => formula,
            "within_formula" => formula.map(|most| steps as f64 <= most),
        ]
    }))
}

fn title(witness: &Witness, range: &RangeInclusive<u64>) -> String {
    let [first, last, steps] =
        [*range.start(), *range.end(), witness.schedule.steps()].map(|n| readable(&n.into()));
    let cheater = witness.cheater.as_ref().map_or(String::new(), |strategy| format!(" with {strategy}"));
    let b = witness.b.map_or(String::new(), |b| format!(", b = {b}"));
    let part = if first == "1" && last == steps {
        format!("{steps} steps")
    } else {
        format!("steps {first} to {last} of {steps}")
    };
    format!("{}{cheater}, n = {}{b}: {part}", witness.protocol, witness.n)
}
