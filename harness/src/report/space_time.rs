//! A run as a space-time diagram: steps from left to right, and a lane for each process.

use super::canvas::{Area, Drawn, PALETTE, Picture, font, text_width};
use super::table::number;
use crate::witness::{Cell, Grid};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use std::ops::Range;

const PLOT_WIDTH: i32 = 1200;
const PLOT_HEIGHT: i32 = 700;
/// The largest side of a cell.
const CELL: i32 = 22;
/// From this side on, a visit is a dot and not a bar.
const DOT_CELL: i32 = 8;
const LEFT: i32 = 84;
const MARGIN: i32 = 16;
const ROW: i32 = 20;
const TEXT: u32 = 13;
const SMALL: u32 = 11;
const CHANCE: RGBColor = RGBColor(204, 51, 17);
/// The most characters shown of the switches.
const LABEL: usize = 32;
/// Switches with more positions than this get no colours.
const MAX_COLOURS: usize = 6;

const MOVE: RGBColor = RGBColor(20, 20, 20);
const IDLE: RGBColor = RGBColor(200, 200, 200);
const GREYS: [RGBColor; 2] = [RGBColor(236, 236, 236), RGBColor(214, 214, 214)];

type Point = (i32, i32);

enum Shape {
    Bar(Point, Point, RGBColor),
    Dot(Point, i32, RGBColor),
    Text(Point, String, u32, HPos),
    /// Small text that reads upwards from the point.
    Upright(Point, String),
}

/// The diagram of one range of steps.
pub(crate) struct SpaceTime {
    title: String,
    shapes: Vec<Shape>,
    width: i32,
    /// Rows are laid out from the top, and the next begins here.
    y: i32,
    column: i32,
    /// The left edge of the first column.
    left: i32,
}

impl SpaceTime {
    /// Lays out a `grid` that watched a protocol with these `phases`.
    pub(crate) fn new(title: &str, phases: &[&str], grid: &Grid) -> Self {
        let column = (PLOT_WIDTH / grid.columns.len().max(1) as i32).clamp(1, CELL);
        let lane = (PLOT_HEIGHT / grid.lanes as i32).clamp(2, CELL);
        // The switches before the first step get a cell of their own.
        let mut diagram = Self {
            title: title.into(),
            shapes: Vec::new(),
            width: 0,
            y: MARGIN,
            column,
            left: LEFT + CELL + 3,
        };
        diagram.width = diagram.x(grid.columns.len()) + MARGIN;
        diagram.text((MARGIN, diagram.y + ROW / 2), title, 15, HPos::Left);
        diagram.y += ROW + 10;

        let phase_top = diagram.y;
        diagram.y += ROW + 3;
        let mut key = diagram.switches(grid);
        let bottom = diagram.y + lane * grid.lanes as i32;
        key.extend(diagram.phases(grid, phases, phase_top, bottom));
        diagram.lanes(grid, lane);
        diagram.y = bottom;
        diagram.steps(grid);
        diagram.key(grid, key);
        diagram
    }

    fn x(&self, column: usize) -> i32 {
        self.left + self.column * column as i32
    }

    /// Adds text, and widens the picture if it would not fit.
    fn text(&mut self, at: Point, text: &str, size: u32, anchor: HPos) {
        let reach = match anchor {
            HPos::Left => width(text, size),
            HPos::Center => width(text, size) / 2,
            HPos::Right => 0,
        };
        self.width = self.width.max(at.0 + reach + MARGIN);
        self.shapes.push(Shape::Text(at, text.into(), size, anchor));
    }

    /// The band of switch positions. Returns their colours, if some had no room for a name.
    fn switches(&mut self, grid: &Grid) -> Vec<(String, RGBColor)> {
        let spans = spans(grid.columns.iter().map(|column| column.switches.as_deref()));
        let spans = spans
            .into_iter()
            .filter_map(|(label, span)| Some((label?, self.x(span.start)..self.x(span.end))));
        let before = (grid.before.as_str(), LEFT..LEFT + CELL);
        let spans: Vec<_> =
            [before].into_iter().chain(spans).map(|(text, span)| (clipped(text), span)).collect();
        let mut labels: Vec<&String> = spans.iter().map(|(label, _)| label).collect();
        labels.sort_unstable();
        labels.dedup();

        let fits = |label: &str, span: &Range<i32>| width(label, SMALL) + 2 <= span.end - span.start;
        let stands = |label: &str, span: &Range<i32>| !fits(label, span) && span.len() >= SMALL as usize;
        let upright = spans.iter().filter(|(label, span)| stands(label, span));
        let height = upright.map(|(label, _)| width(label, SMALL) + 10).fold(ROW, i32::max);
        let (top, bottom, mut needs_key) = (self.y, self.y + height, false);
        let colour = |rank: usize| tint(PALETTE[rank], 0.55);
        for (index, (label, span)) in spans.iter().enumerate() {
            let rank = labels.binary_search(&label).ok().filter(|_| labels.len() <= MAX_COLOURS);
            self.shapes.push(Shape::Bar(
                (span.start, top),
                (span.end, bottom),
                rank.map_or(GREYS[index % 2], colour),
            ));
            let middle = span.start.midpoint(span.end);
            if fits(label, span) {
                self.text((middle, top + height / 2), label, SMALL, HPos::Center);
            } else if stands(label, span) {
                self.shapes.push(Shape::Upright((middle, bottom - 4), label.clone()));
            } else {
                needs_key = labels.len() <= MAX_COLOURS;
            }
        }
        self.text((LEFT - 8, top + height / 2), "shared", TEXT, HPos::Right);
        self.y = bottom + 3;
        let key = labels.iter().enumerate().filter(|_| needs_key);
        key.map(|(rank, label)| (format!("shared {label}"), colour(rank))).collect()
    }

    /// The band of phases at `top`, and their shades behind the lanes. Returns those with no room for a name.
    fn phases(&mut self, grid: &Grid, names: &[&str], top: i32, bottom: i32) -> Vec<(String, RGBColor)> {
        let mut key = Vec::new();
        self.text((LEFT - 8, top + ROW / 2), "phase", TEXT, HPos::Right);
        for (phase, span) in spans(grid.columns.iter().map(|column| column.phase)) {
            let (from, to, name) = (self.x(span.start), self.x(span.end), names[phase]);
            let [band, shade] = [0.3, 0.09].map(|share| tint(PALETTE[[4, 5, 2, 3, 0, 1][phase % 6]], share));
            self.shapes.push(Shape::Bar((from, top), (to, top + ROW), band));
            self.shapes.push(Shape::Bar((from, self.y), (to, bottom), shade));
            if width(name, TEXT) + 2 <= to - from {
                self.text((from.midpoint(to), top + ROW / 2), name, TEXT, HPos::Center);
            } else if !key.contains(&(name.to_owned(), band)) {
                key.push((name.to_owned(), band));
            }
        }
        key
    }

    fn lanes(&mut self, grid: &Grid, height: i32) {
        let side = self.column.min(height);
        let every = round_up((15_u64).div_ceil(height as u64)) as usize;
        self.shapes.push(Shape::Upright(
            (MARGIN + 6, self.y + height * grid.lanes as i32 / 2 + 22),
            "process".into(),
        ));
        for lane in 0..grid.lanes {
            let top = self.y + height * lane as i32;
            let middle = top + height / 2;
            if lane % every == 0 {
                self.text((self.left - 8, middle), &number(lane * grid.processes_each), SMALL, HPos::Right);
                let rule = (self.x(grid.columns.len()), middle + 1);
                self.shapes.push(Shape::Bar((self.left - 4, middle), rule, GREYS[0]));
            }
            let spans = spans(grid.columns.iter().map(|column| column.cells[lane]));
            // Moves come last and are never thinner than three pixels, so that none is hidden.
            for (cell, colour, radius, least) in [
                (Cell::Idle, IDLE, side / 6 + 1, 1),
                (Cell::Moved, MOVE, side / 3 + 1, 3),
                (Cell::Chance, CHANCE, side / 3 + 1, 3),
            ] {
                for (_, span) in spans.iter().filter(|(kind, _)| *kind == cell) {
                    if side >= DOT_CELL {
                        let dot =
                            |index| Shape::Dot((self.x(index) + self.column / 2, middle), radius, colour);
                        let dots: Vec<_> = span.clone().map(dot).collect();
                        self.shapes.extend(dots);
                    } else {
                        let (from, to, gap) = (self.x(span.start), self.x(span.end), height / 5);
                        let spread = i32::from(to - from < least && grid.steps_each == 1);
                        self.shapes.push(Shape::Bar(
                            (from - spread, top + gap),
                            (to + spread, top + height - gap),
                            colour,
                        ));
                    }
                }
            }
        }
    }

    /// The axis of steps.
    fn steps(&mut self, grid: &Grid) {
        let (first, last) = (*grid.range.start(), *grid.range.end());
        let room = (width(&number(last), SMALL) + 30) as u128 * u128::from(grid.steps_each);
        let every = round_up(room.div_ceil(self.column as u128) as u64);
        let mut ticks: Vec<u64> = (first.div_ceil(every)..=last / every).map(|index| index * every).collect();
        if first <= last
            && ticks.first().is_none_or(|tick| u128::from(tick - first) * 3 >= u128::from(every) * 2)
        {
            ticks.insert(0, first);
        }
        for step in ticks {
            let x = self.x(((step - first) / grid.steps_each) as usize) + self.column / 2;
            self.shapes.push(Shape::Bar((x, self.y), (x + 1, self.y + 5), MOVE));
            self.text((x, self.y + 14), &number(step), SMALL, HPos::Center);
        }
        self.text((LEFT - 8, self.y + 14), "step", TEXT, HPos::Right);
        self.y += ROW + 14;
    }

    fn key(&mut self, grid: &Grid, colours: Vec<(String, RGBColor)>) {
        let (mut x, limit) = (LEFT, self.width.max(PLOT_WIDTH / 2));
        let has_chance = grid.columns.iter().any(|column| column.cells.contains(&Cell::Chance));
        let chance = has_chance.then(|| ("coin or choice".into(), CHANCE));
        for (name, colour) in
            [("move".into(), MOVE), ("idle visit".into(), IDLE)].into_iter().chain(chance).chain(colours)
        {
            let length = 16 + width(&name, TEXT);
            if x + length + MARGIN > limit {
                (x, self.y) = (LEFT, self.y + ROW);
            }
            self.shapes.push(Shape::Bar((x, self.y + 5), (x + 11, self.y + 16), colour));
            self.text((x + 16, self.y + ROW / 2), &name, TEXT, HPos::Left);
            x += length + 20;
        }
        self.y += ROW;
        let remarks = [
            (
                grid.steps_each,
                "steps share a column. The shared memory is left blank over a column with several moves.",
            ),
            (grid.processes_each as u64, "processes share a lane."),
        ];
        for (each, remark) in remarks.into_iter().filter(|&(each, _)| each > 1) {
            self.text((LEFT, self.y + ROW / 2), &format!("{} {remark}", number(each)), TEXT, HPos::Left);
            self.y += ROW;
        }
    }
}

impl Picture for SpaceTime {
    fn title(&self) -> String {
        format!("A space-time diagram: {}", self.title)
    }

    fn size(&self) -> (u32, u32) {
        (self.width as u32, (self.y + MARGIN) as u32)
    }

    fn draw(&self, area: &Area) -> Drawn {
        let style = |size: u32, anchor| font(size).color(&BLACK).pos(Pos::new(anchor, VPos::Center));
        self.shapes.iter().try_for_each(|shape| match shape {
            Shape::Bar(from, to, colour) => area.draw(&Rectangle::new([*from, *to], colour.filled())),
            Shape::Dot(centre, radius, colour) => area.draw(&Circle::new(*centre, *radius, colour.filled())),
            Shape::Text(point, text, size, anchor) => area.draw_text(text, &style(*size, *anchor), *point),
            Shape::Upright(point, text) => {
                area.draw_text(text, &style(SMALL, HPos::Left).transform(FontTransform::Rotate270), *point)
            }
        })
    }
}

/// Each run of equal values, with its places.
fn spans<T: PartialEq>(values: impl Iterator<Item = T>) -> Vec<(T, Range<usize>)> {
    let mut spans: Vec<(T, Range<usize>)> = Vec::new();
    for (index, value) in values.enumerate() {
        match spans.last_mut() {
            Some((last, span)) if *last == value => span.end += 1,
            _ => spans.push((value, index..index + 1)),
        }
    }
    spans
}

/// The first of 1, 2, 5, 10, 20, … that is at least `least`.
fn round_up(least: u64) -> u64 {
    let power = 10_u64.pow(least.max(1).ilog10());
    [1, 2, 5, 10]
        .map(|digit| power.saturating_mul(digit))
        .into_iter()
        .find(|&round| round >= least)
        .unwrap_or(least)
}

fn tint(RGBColor(red, green, blue): RGBColor, share: f32) -> RGBColor {
    let mix = |channel: u8| 255 - (f32::from(255 - channel) * share) as u8;
    RGBColor(mix(red), mix(green), mix(blue))
}

fn clipped(text: &str) -> String {
    text.char_indices().nth(LABEL).map_or(text.into(), |(end, _)| format!("{}…", &text[..end]))
}

fn width(text: &str, size: u32) -> i32 {
    text_width(text, size) as i32
}
