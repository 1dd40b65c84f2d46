//! The chart of a scenario. The commission has the first lane.

use super::{Lane, MAX_LANES, MAX_ROWS, Row, SequenceChart, footer, shorten};
use crate::network::scenario::{Action, Moment, Playback, Scenario};
use crate::report::canvas::PALETTE;
use crate::report::table::number;
use conclave_protocols::messages::commission::Message;
use plotters::style::RGBColor;

/// The most characters of a name.
const NAME: usize = 13;
const COMMISSION_X: i32 = 66;
/// The room for labels, between the commission and the first process.
const LABELS: i32 = 250;
const LANE: i32 = 110;

impl SequenceChart {
    /// Lays out the `trace` that `scenario` left.
    pub(crate) fn of_scenario(scenario: &Scenario, playback: &Playback, trace: &[Moment]) -> Self {
        let names = scenario.names();
        let shown = shown_processes(scenario, playback);
        let own_lane =
            |process: usize| shown.iter().position(|&shown| shown == process).map(|place| place + 1);
        let heading = |&process: &usize| {
            let place = playback.safety.sequence.iter().position(|&finisher| finisher == process);
            let id = place.and_then(|place| playback.safety.virtual_id(place));
            (shorten(&names[process], NAME), id.map_or("no ID".into(), |id| format!("ID {}", number(id))))
        };
        let mut lanes = vec![("Commission".into(), String::new())];
        lanes.extend(shown.iter().map(heading));
        if shown.len() < names.len() {
            lanes.push(("the others".into(), number(names.len() - shown.len())));
        }

        let others = shown.len() + 1;
        let row = |moment: &Moment| match *moment {
            Moment::Event(index) => {
                let event = &scenario.events()[index];
                let turns = match event.action {
                    Action::Crash { process, .. } => own_lane(process).map(|lane| (lane, false)),
                    Action::Recover(process) => own_lane(process).map(|lane| (lane, true)),
                    Action::Alarm(_) => None,
                };
                Row::Event { label: shorten(&scenario.describe(event), 2 * NAME), turns }
            }
            Moment::Delivery { from, to, ref message, lost } => {
                let (label, colour) = caption(message, names);
                let lane = own_lane(from.min(to)).unwrap_or(others);
                Row::Arrow {
                    label,
                    ends: vec![if to == names.len() { [lane, 0] } else { [0, lane] }],
                    lost,
                    colour,
                }
            }
        };
        let (mut rows, mut drawn): (Vec<(Row, u64)>, _) = (Vec::new(), 0);
        for row in trace.iter().map(row) {
            let (is_full, is_arrow) = (rows.len() == MAX_ROWS, matches!(row, Row::Arrow { .. }));
            // Alike arrows merge across a run of reports or announcements, but only in the shared lane.
            let is_shared = matches!(&row, Row::Arrow { ends, .. } if ends[0].contains(&others));
            let run =
                rows.iter_mut().rev().take_while(|(earlier, _)| is_shared && earlier.label() == row.label());
            match run.into_iter().find(|(earlier, _)| *earlier == row) {
                Some((_, alike)) => *alike += 1,
                None if is_full => break,
                None => rows.push((row, 1)),
            }
            drawn += u64::from(is_arrow);
        }
        let footer = footer(drawn, playback.steps.iter().map(|step| step.messages).sum());
        let x = |lane| if lane == 0 { COMMISSION_X } else { COMMISSION_X + LABELS + LANE * (lane - 1) };
        let lanes = lanes.into_iter().zip(0..).map(|((name, note), lane)| Lane { name, note, x: x(lane) });
        Self { lanes: lanes.collect(), labels_x: COMMISSION_X + 14, rows, footer }
    }
}

/// The processes with a lane: all of a few, or else those that coordinate or appear in events first.
fn shown_processes(scenario: &Scenario, playback: &Playback) -> Vec<usize> {
    let n = scenario.names().len();
    let subjects = scenario.events().iter().map(|event| event.action.parts().1).chain([&[][..]]);
    let involved =
        playback.steps.iter().zip(subjects).flat_map(|(step, next)| step.coordinator.iter().chain(next));
    let mut shown = Vec::new();
    for process in involved.copied().chain(0..n) {
        if shown.len() < MAX_LANES && !shown.contains(&process) {
            shown.push(process);
        }
    }
    shown.sort_unstable();
    shown
}

fn caption(message: &Message, names: &[String]) -> (String, RGBColor) {
    match message {
        Message::Report(_) => ("resources".into(), PALETTE[6]),
        Message::Announce(news) => {
            (format!("election {}: {}", news.election, shorten(&names[news.coordinator], NAME)), PALETTE[0])
        }
        Message::Alarm => ("alarm".into(), PALETTE[1]),
        Message::Probe => ("probe".into(), PALETTE[1]),
        Message::Alive => ("alive".into(), PALETTE[2]),
        Message::Activate => ("activate".into(), PALETTE[2]),
    }
}
