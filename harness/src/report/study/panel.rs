//! One pair of axes and what is drawn between them, at any size.

use super::marks::{GRAIN, Pen, Series, Stroke, extent, px};
use crate::report::canvas::{Area, Axis, Drawn, Picture, Scale, font, text_width};
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

pub(super) const TEXT_SIZE: u32 = 15;
const TICK_SIZE: u32 = 13;
const LOGARITHMIC: &str = " (log scale)";
/// The page's dark theme replaces this colour, black and white.
const RULE: RGBColor = RGBColor(228, 228, 228);
/// The inks of a map's cells, which no theme changes.
const CELL_INKS: [RGBColor; 2] = [RGBColor(17, 17, 17), RGBColor(254, 254, 254)];

/// A coloured block of a map, over columns and rows `from..=to`.
pub(super) struct Block {
    pub(super) from: (usize, usize),
    pub(super) to: (usize, usize),
    pub(super) colour: RGBColor,
    pub(super) text: String,
}

pub(super) struct Panel {
    /// It may be empty.
    pub(super) title: String,
    pub(super) x: (String, Axis),
    pub(super) y: (String, Axis),
    pub(super) series: Vec<Series>,
    pub(super) blocks: Vec<Block>,
    /// The pixels that a map needs for its rows.
    pub(super) least_height: u32,
}

impl Panel {
    /// A panel of curves, whose axes show them all.
    pub(super) fn new(title: String, x_name: &str, y_name: &str, series: Vec<Series>) -> Self {
        Self::scaled(title, (x_name, Scale::Auto), (y_name, Scale::Auto), series)
    }

    pub(super) fn scaled(title: String, x: (&str, Scale), y: (&str, Scale), mut series: Vec<Series>) -> Self {
        series.retain(|series| !series.points.is_empty());
        let points = || series.iter().flat_map(|series| &series.points);
        // An interval that reaches below zero says nothing there, and would forbid a logarithmic axis.
        let ends = points().flat_map(|point| <[f64; 2]>::from(extent(point.1))).filter(|&end| end > 0.0);
        let axis = |name: &str, axis: Axis| {
            (format!("{name}{}", if axis.is_logarithmic() { LOGARITHMIC } else { "" }), axis)
        };
        // A dotted bound far below the measurements is no reason to flatten them on a logarithmic axis.
        let measured = series.iter().filter(|series| series.style.1 != Stroke::Dotted);
        let measured = measured.flat_map(|series| &series.points).map(|point| point.1.value);
        let scale = if Axis::over(measured, y.1).is_logarithmic() { y.1 } else { Scale::Linear };
        let x = axis(x.0, Axis::over(points().map(|point| point.0), x.1));
        let y = axis(y.0, Axis::over(points().map(|point| point.1.value).chain(ends), scale));
        Self { title, x, y, series, blocks: Vec::new(), least_height: 0 }
    }

    /// What it shows, for a screen reader.
    pub(super) fn description(&self) -> String {
        let start = if self.title.is_empty() { String::new() } else { format!("{}: ", self.title) };
        format!("{start}{} against {}", self.y.0, self.x.0)
    }

    pub(super) fn draw(&self, area: &Area, pen: &Pen) -> Drawn {
        let widest =
            |axis: &Axis| axis.labels().map(|label| text_width(label, TICK_SIZE)).fold(0, u32::max) as i32;
        let (left, right) = (widest(&self.y.1).max(24) + 28, widest(&self.x.1) / 2 + 2);
        let (top, bottom) = (if self.title.is_empty() { 8 } else { 28 }, 38);
        let (width, height) = area.dim_in_pixel();
        let room = ((width / GRAIN) as i32 - left - right - 4, (height / GRAIN) as i32 - top - bottom - 4);
        let mut chart = ChartBuilder::on(area)
            .margin_top(px(top))
            .margin_right(px(right))
            .margin_left(px(4))
            .margin_bottom(px(4))
            .x_label_area_size(px(bottom))
            .y_label_area_size(px(left))
            .build_cartesian_2d(
                self.x.1.thinned(room.0, widest(&self.x.1) + 6),
                self.y.1.thinned(room.1, 14),
            )?;
        let mut mesh = chart.configure_mesh();
        if !self.blocks.is_empty() {
            mesh.disable_mesh();
        }
        mesh.bold_line_style(RULE.stroke_width(GRAIN))
            .axis_style(BLACK.stroke_width(GRAIN))
            .set_all_tick_mark_size(px(3))
            .label_style(font(TICK_SIZE * GRAIN))
            .axis_desc_style(font(TEXT_SIZE * GRAIN))
            .x_desc(axis_name(&self.x.0, room.0))
            .y_desc(axis_name(&self.y.0, room.1 + 2 * top.min(bottom) - 4))
            .draw()?;
        let place = |x: f64, y: f64| chart.backend_coord(&(x, y));
        let (across, down) = chart.plotting_area().get_pixel_range();
        if !self.title.is_empty() {
            let title = shortened(&self.title, TEXT_SIZE, room.0 + left - 4);
            let half = px(text_width(&title, TEXT_SIZE) as i32) / 2;
            let middle = across.start.midpoint(across.end).min(across.end - half);
            pen.text(&title, (middle, down.start - px(13)), TEXT_SIZE, HPos::Center, BLACK)?;
        }
        self.draw_blocks(pen, &place)?;
        let mut series: Vec<&Series> = self.series.iter().collect();
        series.sort_by_key(|series| series.style.1);
        series.into_iter().try_for_each(|series| pen.series(series, &place))
    }

    fn draw_blocks(&self, pen: &Pen, place: &dyn Fn(f64, f64) -> (i32, i32)) -> Drawn {
        let widest = self.blocks.iter().map(|block| text_width(&block.text, TICK_SIZE)).max().unwrap_or(0);
        for block in &self.blocks {
            let (left, top) = place(block.from.0 as f64 - 0.5, block.to.1 as f64 + 0.5);
            let (right, bottom) = place(block.to.0 as f64 + 0.5, block.from.1 as f64 - 0.5);
            let gap = if block.text.is_empty() { 0 } else { px(1) };
            pen.0.draw(&Rectangle::new([(left + gap, top), (right, bottom - gap)], block.colour.filled()))?;
            let needed = text_width(&block.text, TICK_SIZE).max(widest.min(36));
            if px(needed as i32 + 3) <= right - left && gap > 0 {
                let RGBColor(red, green, _) = block.colour;
                let ink = CELL_INKS[usize::from(u32::from(red) + 2 * u32::from(green) < 400)];
                pen.text(
                    &block.text,
                    (left.midpoint(right), top.midpoint(bottom)),
                    TICK_SIZE,
                    HPos::Center,
                    ink,
                )?;
            }
        }
        Ok(())
    }
}

/// A panel as a picture of its own, of this size.
pub(super) struct Alone<'a>(pub(super) &'a Panel, pub(super) (u32, u32));

impl Picture for Alone<'_> {
    const GRAIN: u32 = GRAIN;

    fn title(&self) -> String {
        self.0.description()
    }

    fn size(&self) -> (u32, u32) {
        (self.1.0, self.1.1.max(self.0.least_height))
    }

    fn draw(&self, area: &Area) -> Drawn {
        self.0.draw(area, &Pen(area))
    }
}

/// Where room is short, the ticks must show by themselves that an axis is logarithmic.
fn axis_name(name: &str, room: i32) -> String {
    let is_long = text_width(name, TEXT_SIZE) as i32 > room;
    shortened(name.strip_suffix(LOGARITHMIC).filter(|_| is_long).unwrap_or(name), TEXT_SIZE, room)
}

/// `text` without control characters, which no SVG may hold, and cut in the middle to fit `room`.
pub(super) fn shortened(text: &str, size: u32, room: i32) -> String {
    let letters: Vec<char> = text.chars().filter(|c| !c.is_control()).collect();
    let cut =
        |kept: usize| letters[..kept].iter().chain(&['…']).chain(&letters[letters.len() - kept..]).collect();
    let shorter = (0..(letters.len() / 2).min(80)).rev().map(cut);
    let mut versions = std::iter::once(letters.iter().collect::<String>()).chain(shorter);
    versions.find(|version| text_width(version, size) as i32 <= room).unwrap_or_default()
}
