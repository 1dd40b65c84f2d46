//! A message sequence chart: a lane for each node, and a row for each delivery or event.

mod run;
mod scenario;

pub(crate) use run::Deliveries;

use super::canvas::{Area, Drawn, FONT, Picture, text_width};
use super::table::number;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

/// The most processes with a lane of their own. The rest share one.
const MAX_LANES: usize = 12;
const MAX_ROWS: usize = 300;

const MARGIN: i32 = 20;
const HEADER: i32 = 56;
const ROW: i32 = 22;
/// The room to the right of the last lane.
const BORDER: i32 = 75;
const RULE: RGBColor = RGBColor(150, 150, 150);
const BAND: RGBColor = RGBColor(238, 238, 238);

#[derive(PartialEq)]
enum Row {
    /// An event, and the lane whose process it stops or starts.
    Event { label: String, turns: Option<(usize, bool)> },
    /// A message, with the lanes of its sender and of each receiver.
    Arrow { label: String, ends: Vec<[usize; 2]>, lost: bool, colour: RGBColor },
}

impl Row {
    fn label(&self) -> &str {
        let (Self::Event { label, .. } | Self::Arrow { label, .. }) = self;
        label
    }
}

struct Lane {
    name: String,
    /// The words under the name.
    note: String,
    x: i32,
}

/// The chart of one played scenario, or of one run of a network.
pub(crate) struct SequenceChart {
    lanes: Vec<Lane>,
    labels_x: i32,
    /// Each row, and how many alike it stands for.
    rows: Vec<(Row, u64)>,
    footer: String,
}

fn footer(drawn: u64, total: u64) -> String {
    let extent = if drawn < total { format!("The first {} of ", number(drawn)) } else { String::new() };
    format!("{extent}{} messages, in order of delivery.", number(total))
}

/// Drops the middle, since long names often differ only at the end.
fn shorten(text: &str, most: usize) -> String {
    let letters: Vec<char> = text.chars().collect();
    if letters.len() <= most {
        return text.into();
    }
    letters[..most / 2].iter().chain(&['…']).chain(&letters[letters.len() - (most - 1) / 2..]).collect()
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
        // Both ends are in one lane only if that lane is shared.
        let back = to + if from < to { -9 } else { 9 };
        self.area.draw(&Polygon::new([(to, y), (back, y - 4), (back, y + 4)], colour))
    }
}

impl SequenceChart {
    /// A lifeline is solid while its process is live, and dotted while it is down.
    fn draw_lifelines(&self, pen: &Pen) -> Drawn {
        let bottom = row_y(self.rows.len());
        for (lane, &Lane { ref name, ref note, x }) in self.lanes.iter().enumerate() {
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
        let footer = text_width(&self.footer, 14) as i32 + 2 * MARGIN;
        let width = (self.lanes.last().map_or(0, |lane| lane.x) + BORDER).max(footer).max(480);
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
                    pen.text(label, (self.labels_x, y + 2), HPos::Left, BLACK)?;
                    match turns.map(|(lane, live)| ((self.lanes[lane].x, y - 4), live)) {
                        Some((at, true)) => area.draw(&Circle::new(at, 5, BLACK.filled()))?,
                        Some((at, false)) => pen.cross(at, BLACK)?,
                        None => {}
                    }
                }
                Row::Arrow { ref label, ref ends, lost, colour } => {
                    for ends in ends {
                        pen.arrow(ends.map(|lane| self.lanes[lane].x), y, lost, colour)?;
                    }
                    let times = if alike > 1 { format!(" ×{}", number(alike)) } else { String::new() };
                    let fate = if lost { ", lost" } else { "" };
                    pen.text(&format!("{label}{fate}{times}"), (self.labels_x, y - 2), HPos::Left, colour)?;
                }
            }
        }
        pen.text(&self.footer, (MARGIN, row_y(self.rows.len() + 1)), HPos::Left, BLACK)
    }
}
