//! `conclave elect`.

use super::{Context, Status};
use crate::network::Order;
use crate::network::scenario::{Outcome, Playback, Scenario, Shape, Step};
use crate::report::table::Format;
use crate::report::{canvas, sequence_chart::SequenceChart};
use crate::rows::Table;
use crate::usage;
use crate::{Result, output, row};
use std::collections::HashMap;
use std::io::{self, Write};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  conclave elect scenarios/cluster.toml
  conclave elect scenarios/cluster.toml --order random --seed 7 --diagram chart.svg
  conclave elect scenarios/cluster.toml --processes --format csv
  conclave elect --generate 6 --events 12 --save mine.toml

A scenario:
  available = [3, 1]
  process = [
    { name = \"web\", allocation = [1, 0], maximum = [5, 1] },
    { name = \"db\", allocation = [2, 1], maximum = [3, 2] },
  ]
  event = [{ crash = \"db\", detectors = [\"web\"] }, { recover = \"db\" }, { alarm = \"web\" }]";

/// The most processes in the table above the events.
const LISTED: usize = 20;
/// The most processes or resources named in one cell.
const NAMED: usize = 5;

/// Play a scenario of crashes and recoveries under the Election Commission
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A TOML file of resources, processes and events
    #[arg(required_unless_present = "generate", conflicts_with_all = ["generate", "resources", "events", "save"])]
    scenario: Option<PathBuf>,
    /// Which message arrives next
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    order: Order,
    /// The seed of --order random and of --generate
    #[arg(long, value_name = "K", default_value_t = 1)]
    seed: u64,
    /// Print a row for every process, in the order of the safe sequence, in place of the events
    #[arg(long)]
    processes: bool,
    /// Draw the message sequence chart in this .svg, .png or .pdf file
    #[arg(long, value_name = "FILE")]
    diagram: Option<PathBuf>,
    /// Play a random safe scenario of this many processes
    #[arg(long, short = 'n', value_name = "N", help_heading = "Random scenarios")]
    generate: Option<usize>,
    /// Its kinds of resource
    #[arg(long, value_name = "M", default_value_t = 3, help_heading = "Random scenarios")]
    resources: usize,
    /// Its crashes, recoveries and false alarms
    #[arg(long, value_name = "E", default_value_t = 10, help_heading = "Random scenarios")]
    events: usize,
    /// Write it to this file, which must not exist yet
    #[arg(long, value_name = "FILE", help_heading = "Random scenarios")]
    save: Option<PathBuf>,
}

pub(super) fn run(args: Args, context: &Context) -> Result<Status> {
    if let Some(path) = &args.diagram {
        canvas::check_name(path)?;
        output::guard(path, output::PICTURE)?;
        if [&args.save, &args.scenario].contains(&&args.diagram) {
            return Err(usage!("--diagram would replace the scenario {}. Use another name.", path.display()));
        }
    }
    let scenario = obtain(&args, context)?;
    let mut trace = args.diagram.as_ref().map(|_| Vec::new());
    let playback = scenario.play(args.order, args.seed, trace.as_mut(), context.progress())?;
    if let Some((path, trace)) = args.diagram.as_ref().zip(trace) {
        canvas::save(&SequenceChart::of_scenario(&scenario, &playback, &trace), path)?;
    }

    let n = scenario.names().len();
    if args.processes {
        context.print(&process_rows(&scenario, &playback, n))?;
    } else {
        let is_for_people = context.format == Format::Table;
        if is_for_people {
            context.print(&process_rows(&scenario, &playback, LISTED))?;
            // If the reader has left, the next table finds that out.
            let _ = writeln!(io::stdout());
        }
        context.print(&event_rows(&scenario, &playback))?;
        if n > if is_for_people { LISTED } else { NAMED } {
            context.note(&format!("--processes lists all {n} processes."));
        }
    }
    if !playback.safety.is_safe() {
        let skipped = if playback.steps.len() <= scenario.events().len() {
            " and the events were not played"
        } else {
            ""
        };
        context.note(&format!("the state is unsafe, so nobody was elected{skipped}."));
    }
    Ok(Status::Done)
}

fn obtain(args: &Args, context: &Context) -> Result<Scenario> {
    if let Some(path) = &args.scenario {
        context.progress().status("reading the scenario");
        return Scenario::load(path);
    }
    if let Some(path) = &args.save {
        output::guard(path, output::NEW)?;
    }
    let shape =
        Shape { processes: args.generate.unwrap_or(0), resources: args.resources, events: args.events };
    let scenario = Scenario::generate(shape, args.seed)?;
    if let Some(path) = &args.save {
        context.progress().status("saving the scenario");
        output::write(path, scenario.to_string().as_bytes())?;
    }
    Ok(scenario)
}

/// At most `most` processes: those that cannot finish, and then the sequence of those that can.
fn process_rows(scenario: &Scenario, playback: &Playback, most: usize) -> Table {
    let (names, safety) = (scenario.names(), &playback.safety);
    let stuck = safety
        .stuck
        .iter()
        .map(|stuck| (stuck.process, None, Some(lacks(scenario, &stuck.lacks).join(", "))));
    let finishers = safety.sequence.iter().enumerate().map(|(place, &process)| (process, Some(place), None));
    Table::of(stuck.chain(finishers).take(most).map(|(process, place, lacks)| {
        row![
            "sequence" => place.map(|place| place + 1),
            "process" => names[process].as_str(),
            "virtual_id" => place.and_then(|place| safety.virtual_id(place)),
            "live_at_end" => playback.live[process],
            "coordinator_at_end" => playback.follows[process].map(|coordinator| names[coordinator].as_str()),
            "lacks" => lacks,
        ]
    }))
}

fn event_rows(scenario: &Scenario, playback: &Playback) -> Table {
    let (names, safety) = (scenario.names(), &playback.safety);
    let places: HashMap<usize, usize> = safety.sequence.iter().copied().zip(0..).collect();
    let titles = scenario.events().iter().map(|event| scenario.describe(event));
    let mut total = 0;
    let row = |(index, (title, step)): (usize, (String, &Step))| {
        total += step.messages;
        let outcome = match step.outcome {
            Outcome::Elected if index == 0 => {
                format!("safe sequence: {}", few(safety.sequence.iter().map(|&p| names[p].clone()), ", "))
            }
            Outcome::Elected => "new coordinator".into(),
            Outcome::Unchanged => "no change".into(),
            Outcome::Unnoticed => "nobody has noticed the coordinator's crash".into(),
            Outcome::AllCrashed => "everybody has crashed".into(),
            Outcome::Unsettled => "messages still under way".into(),
            Outcome::Unsafe => {
                let stuck = safety.stuck.iter().map(|stuck| {
                    let lacks = few(lacks(scenario, &stuck.lacks).into_iter(), ", ");
                    format!("{} lacks {lacks}", names[stuck.process])
                });
                format!("unsafe: {}", few(stuck, "; "))
            }
        };
        row![
            "event" => title,
            "coordinator" => step.coordinator.map(|process| names[process].as_str()),
            "virtual_id" => step.coordinator.and_then(|process| safety.virtual_id(places[&process])),
            "messages" => step.messages,
            "total" => total,
            "live" => step.live,
            "outcome" => outcome,
        ]
    };
    Table::of(
        ["first election".to_owned()].into_iter().chain(titles).zip(&playback.steps).enumerate().map(row),
    )
}

fn lacks(scenario: &Scenario, amounts: &[u64]) -> Vec<String> {
    let lacking = amounts.iter().zip(scenario.resources()).filter(|&(&amount, _)| amount > 0);
    lacking.map(|(amount, resource)| format!("{amount} {resource}")).collect()
}

/// The first of some `items`, and how many more there are.
fn few(items: impl ExactSizeIterator<Item = String>, separator: &str) -> String {
    let more = (items.len() > NAMED).then(|| format!("and {} more", items.len() - NAMED));
    items.take(NAMED).chain(more).collect::<Vec<_>>().join(separator)
}
