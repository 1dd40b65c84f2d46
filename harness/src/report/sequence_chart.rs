//! A message sequence chart: a lane for each node, and a row for each delivery or event.

use super::canvas::{Area, Drawn, FONT, PALETTE, Picture};
use super::table::number;
use crate::network::scenario::{Action, Moment, Playback, Scenario};
use conclave_protocols::messages::commission::Message;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

/// The most processes with a lane of their own. The rest share one.
const MAX_LANES: usize = 12;
const MAX_ROWS: usize = 300;
/// The most characters of a name.
const NAME: usize = 13;

const MARGIN: i32 = 20;
const HEADER: i32 = 56;
const ROW: i32 = 22;
const COMMISSION_X: i32 = 66;
/// The room for labels, between the commission and the first process.
const LABELS: i32 = 250;
const LANE: i32 = 110;
const RULE: RGBColor = RGBColor(150, 150, 150);
const BAND: RGBColor = RGBColor(238, 238, 238);

#[derive(PartialEq)]
enum Row {
    /// An event, and the lane whose process it stops or starts.
    Event { label: String, turns: Option<(usize, bool)> },
    /// A message between the commission and a lane.
    Arrow { label: String, lane: usize, inward: bool, lost: bool, colour: RGBColor },
}

/// The chart of one played scenario.
pub(crate) struct SequenceChart {
    /// Each lane's name, and the words under it.
    lanes: Vec<(String, String)>,
    /// Each row, and how many alike it stands for.
    rows: Vec<(Row, u64)>,
    footer: String,
}

impl SequenceChart {
    /// Lays out the `trace` that `scenario` left.
    pub(crate) fn new(scenario: &Scenario, playback: &Playback, trace: &[Moment]) -> Self {
        let names = scenario.names();
        let shown = shown_processes(scenario, playback);
        let own_lane = |process: usize| shown.iter().position(|&shown| shown == process);
        let heading = |&process: &usize| {
            let place = playback.safety.sequence.iter().position(|&finisher| finisher == process);
            let id = place.and_then(|place| playback.safety.virtual_id(place));
            (shorten(&names[process], NAME), id.map_or("no ID".into(), |id| format!("ID {}", number(id))))
        };
        let mut lanes: Vec<_> = shown.iter().map(heading).collect();
        if shown.len() < names.len() {
            lanes.push(("the others".into(), number(names.len() - shown.len())));
        }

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
                let lane = own_lane(from.min(to)).unwrap_or(shown.len());
                Row::Arrow { label, lane, inward: to == names.len(), lost, colour }
            }
        };
        let (mut rows, mut drawn): (Vec<(Row, u64)>, _) = (Vec::new(), 0);
        for row in trace.iter().map(row) {
            let (is_full, is_arrow) = (rows.len() == MAX_ROWS, matches!(row, Row::Arrow { .. }));
            // Alike arrows merge across a run of reports or announcements, but only in the shared lane.
            let is_shared = matches!(row, Row::Arrow { lane, .. } if lane == shown.len());
            let run =
                rows.iter_mut().rev().take_while(|(earlier, _)| is_shared && earlier.label() == row.label());
            match run.into_iter().find(|(earlier, _)| *earlier == row) {
                Some((_, alike)) => *alike += 1,
                None if is_full => break,
                None => rows.push((row, 1)),
            }
            drawn += u64::from(is_arrow);
        }
        let total: u64 = playback.steps.iter().map(|step| step.messages).sum();
        let extent = if drawn < total { format!("The first {} of ", number(drawn)) } else { String::new() };
        let footer = format!("{extent}{} messages, in order of delivery.", number(total));
        Self { lanes, rows, footer }
    }
}

impl Row {
    fn label(&self) -> &str {
        let (Self::Event { label, .. } | Self::Arrow { label, .. }) = self;
        label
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

/// Drops the middle, since long names often differ only at the end.
fn shorten(text: &str, most: usize) -> String {
    let letters: Vec<char> = text.chars().collect();
    if letters.len() <= most {
        return text.into();
    }
    letters[..most / 2].iter().chain(&['…']).chain(&letters[letters.len() - (most - 1) / 2..]).collect()
}

fn lane_x(lane: usize) -> i32 {
    COMMISSION_X + LABELS + LANE * lane as i32
}

fn row_y(row: usize) -> i32 {
    HEADER + ROW * (row as i32 + 1)
}

struct Pen<'a, 'b> {
    area: &'a Area<'b>,
}

impl Pen<'_, '_> {
    fn line(&self, ends: [(i32, i32); 2], colour: RGBColor) -> Drawn {
        self.area.draw(&PathElement::new(ends, colour))
    }

    fn text(&self, text: &str, at: (i32, i32), side: HPos, colour: RGBColor) -> Drawn {
        let style = (FONT, 14).into_font().color(&colour).pos(Pos::new(side, VPos::Bottom));
        self.area.draw_text(text, &style, at)
    }

    fn cross(&self, (x, y): (i32, i32), colour: RGBColor) -> Drawn {
        self.line([(x - 5, y - 5), (x + 5, y + 5)], colour)?;
        self.line([(x - 5, y + 5), (x + 5, y - 5)], colour)
    }

    fn arrow(&self, [from, to]: [i32; 2], y: i32, lost: bool, colour: RGBColor) -> Drawn {
        self.line([(from, y), (to, y)], colour)?;
        if lost {
            return self.cross((to, y), colour);
        }
        let back = to + 9 * (from - to).signum();
        self.area.draw(&Polygon::new([(to, y), (back, y - 4), (back, y + 4)], colour))
    }
}

impl SequenceChart {
    /// A lifeline is solid while its process is live, and dotted while it is down.
    fn draw_lifelines(&self, pen: &Pen) -> Drawn {
        let bottom = row_y(self.rows.len());
        pen.text("Commission", (COMMISSION_X, HEADER - 22), HPos::Center, BLACK)?;
        pen.line([(COMMISSION_X, HEADER), (COMMISSION_X, bottom)], RULE)?;
        for (lane, (name, note)) in self.lanes.iter().enumerate() {
            let x = lane_x(lane);
            pen.text(name, (x, HEADER - 22), HPos::Center, BLACK)?;
            pen.text(note, (x, HEADER - 6), HPos::Center, RGBColor(100, 100, 100))?;
            let turns = self.rows.iter().enumerate().filter_map(|(index, (row, _))| match *row {
                Row::Event { turns: Some((turned, _)), .. } if turned == lane => Some(row_y(index) - 4),
                _ => None,
            });
            let ends: Vec<i32> = [HEADER].into_iter().chain(turns).chain([bottom]).collect();
            for (stretch, ends) in ends.windows(2).enumerate() {
                if stretch % 2 == 0 {
                    pen.line([(x, ends[0]), (x, ends[1])], RULE)?;
                } else {
                    (ends[0]..ends[1]).step_by(11).try_for_each(|y| pen.line([(x, y), (x, y + 2)], RULE))?;
                }
            }
        }
        Ok(())
    }
}

impl Picture for SequenceChart {
    fn title(&self) -> String {
        format!("A message sequence chart. {}", self.footer)
    }

    fn size(&self) -> (u32, u32) {
        let width = (lane_x(self.lanes.len()) - LANE / 2 + MARGIN).max(480);
        (width as u32, (row_y(self.rows.len() + 1) + MARGIN) as u32)
    }

    fn draw(&self, area: &Area) -> Drawn {
        let pen = Pen { area };
        let rows = || self.rows.iter().enumerate().map(|(index, (row, alike))| (row_y(index), row, *alike));
        for (y, ..) in rows().filter(|(_, row, _)| matches!(row, Row::Event { .. })) {
            let corners = [(MARGIN, y - 13), (self.size().0 as i32 - MARGIN, y + 5)];
            area.draw(&Rectangle::new(corners, BAND.filled()))?;
        }
        self.draw_lifelines(&pen)?;
        for (y, row, alike) in rows() {
            match *row {
                Row::Event { ref label, turns } => {
                    pen.text(label, (COMMISSION_X + 14, y + 2), HPos::Left, BLACK)?;
                    match turns.map(|(lane, live)| ((lane_x(lane), y - 4), live)) {
                        Some((at, true)) => area.draw(&Circle::new(at, 5, BLACK.filled()))?,
                        Some((at, false)) => pen.cross(at, BLACK)?,
                        None => {}
                    }
                }
                Row::Arrow { ref label, lane, inward, lost, colour } => {
                    let ends =
                        if inward { [lane_x(lane), COMMISSION_X] } else { [COMMISSION_X, lane_x(lane)] };
                    pen.arrow(ends, y, lost, colour)?;
                    let times = if alike > 1 { format!(" ×{}", number(alike)) } else { String::new() };
                    let fate = if lost { ", lost" } else { "" };
                    pen.text(
                        &format!("{label}{fate}{times}"),
                        (COMMISSION_X + 14, y - 2),
                        HPos::Left,
                        colour,
                    )?;
                }
            }
        }
        pen.text(&self.footer, (MARGIN, row_y(self.rows.len() + 1)), HPos::Left, BLACK)
    }
}
