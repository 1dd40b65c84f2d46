//! A figure's layout: a title, a grid of panels and, below them, one legend.

use super::marks::{Doubt, GREY, Marker, Pen, Series, Stroke, Style};
use crate::report::canvas::{Area, Axis, Drawn, Picture, Scale, font, text_width};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

const TITLE_HEIGHT: i32 = 40;
const TITLE_SIZE: u32 = 21;
const TEXT_SIZE: u32 = 16;
const TICK_SIZE: u32 = 14;
const MARGIN: i32 = 14;
const LEGEND_LINE: i32 = 24;
/// The room for a legend entry's sample, and that after its label.
const KEY_WIDTH: i32 = 40;
const KEY_GAP: i32 = 22;
/// The least width of a figure, which its title and legend need.
const LEAST_WIDTH: u32 = 640;
const MOST_PANELS: usize = 24;
const MOST_KEYS: usize = 60;

/// A coloured block of a map, over columns and rows `from..=to`.
pub(super) struct Block {
    pub(super) from: (usize, usize),
    pub(super) to: (usize, usize),
    pub(super) colour: RGBColor,
    pub(super) text: String,
}

/// One pair of axes and what is drawn between them.
pub(super) struct Panel {
    pub(super) title: String,
    pub(super) x: (String, Axis),
    pub(super) y: (String, Axis),
    pub(super) series: Vec<Series>,
    pub(super) blocks: Vec<Block>,
}

impl Panel {
    /// A panel of curves, whose axes show them all.
    pub(super) fn new(title: String, x_name: &str, y_name: &str, mut series: Vec<Series>) -> Self {
        series.retain(|series| !series.points.is_empty());
        let points = || series.iter().flat_map(|series| &series.points);
        // An interval that reaches below zero says nothing there, and would forbid a logarithmic axis.
        let ends = points().flat_map(|point| <[f64; 2]>::from(point.extent())).filter(|&end| end > 0.0);
        let axis = |name: &str, axis: Axis| {
            (format!("{name}{}", if axis.is_logarithmic() { " (log scale)" } else { "" }), axis)
        };
        let x = axis(x_name, Axis::over(points().map(|point| point.x), Scale::Auto));
        // A dotted bound far below the measurements is no reason to flatten them on a logarithmic axis.
        let measured =
            series.iter().filter(|series| series.style.1 != Stroke::Dotted).flat_map(|series| &series.points);
        let is_wide = Axis::over(measured.map(|point| point.y), Scale::Auto).is_logarithmic();
        let scale = if is_wide { Scale::Auto } else { Scale::Linear };
        let y = axis(y_name, Axis::over(points().map(|point| point.y).chain(ends), scale));
        Self { title, x, y, series, blocks: Vec::new() }
    }

    fn draw(&self, area: &Area, pen: &Pen) -> Drawn {
        let widest =
            |axis: &Axis| axis.labels().map(|label| text_width(label, TICK_SIZE)).fold(36, u32::max) as i32;
        let (left, right) = (widest(&self.y.1) + 32, widest(&self.x.1) / 2 + 4);
        let mut chart = ChartBuilder::on(area)
            .margin_top(pen.px(32))
            .margin_right(pen.px(right))
            .margin_left(pen.px(6))
            .margin_bottom(pen.px(6))
            .x_label_area_size(pen.px(44))
            .y_label_area_size(pen.px(left))
            .build_cartesian_2d(self.x.1.clone(), self.y.1.clone())?;
        let grid = RGBColor(228, 228, 228).mix(if self.blocks.is_empty() { 1.0 } else { 0.0 });
        chart
            .configure_mesh()
            .bold_line_style(grid.stroke_width(pen.scale))
            .axis_style(BLACK.stroke_width(pen.scale))
            .set_all_tick_mark_size(pen.px(4))
            .label_style(font(TICK_SIZE * pen.scale))
            .axis_desc_style(font(TEXT_SIZE * pen.scale))
            .x_desc(&self.x.0)
            .y_desc(&self.y.0)
            .draw()?;
        let place = |x: f64, y: f64| chart.backend_coord(&(x, y));
        let (across, down) = chart.plotting_area().get_pixel_range();
        let title = shortened(&self.title, TEXT_SIZE, across.len() as u32 / pen.scale + 36);
        pen.text(
            &title,
            ((across.start + across.end) / 2, down.start - pen.px(13)),
            TEXT_SIZE,
            HPos::Center,
            BLACK,
        )?;
        for block in &self.blocks {
            let (left, top) = place(block.from.0 as f64 - 0.5, block.to.1 as f64 + 0.5);
            let (right, bottom) = place(block.to.0 as f64 + 0.5, block.from.1 as f64 - 0.5);
            let gap = if block.text.is_empty() { 0 } else { pen.px(1) };
            pen.area
                .draw(&Rectangle::new([(left + gap, top), (right, bottom - gap)], block.colour.filled()))?;
            if pen.px(text_width(&block.text, TICK_SIZE) as i32 + 3) <= right - left && gap > 0 {
                let RGBColor(red, green, _) = block.colour;
                let ink = if u32::from(red) + 2 * u32::from(green) < 400 { WHITE } else { BLACK };
                pen.text(
                    &block.text,
                    ((left + right) / 2, (top + bottom) / 2),
                    TICK_SIZE,
                    HPos::Center,
                    ink,
                )?;
            }
        }
        self.series.iter().try_for_each(|series| pen.series(series, &place))
    }
}

/// What stands before a label in the legend.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Key {
    Mark(Style, Doubt),
    Swatch(RGBColor),
}

pub(super) struct Figure {
    pub(super) title: String,
    /// How to read it. It stands under the picture, not in it.
    pub(super) caption: String,
    pub(super) panels: Vec<Panel>,
    pub(super) columns: usize,
    pub(super) panel_size: (u32, u32),
    pub(super) legend: Vec<(String, Key)>,
}

impl Figure {
    /// Panels of curves in rows of `columns`, with a legend of all that they show, if they show anything.
    pub(super) fn of_curves(title: &str, caption: &str, panels: Vec<Panel>, columns: usize) -> Option<Self> {
        let series = || panels.iter().flat_map(|panel| &panel.series);
        let mut legend: Vec<(String, Key)> = Vec::new();
        let doubts = series().flat_map(|series| &series.points).filter_map(|point| match point.doubt {
            Doubt::UpTo(_) => Some(("hollow: a bracket, from the marker up", Doubt::UpTo(0.0))),
            Doubt::AtLeast => Some(("at least this much", Doubt::AtLeast)),
            Doubt::None | Doubt::Interval(..) => None,
        });
        let doubts =
            doubts.map(|(label, doubt)| (label, Key::Mark(Style(GREY, Stroke::None, Marker::Circle), doubt)));
        let keys = series().map(|series| (series.label.as_str(), Key::Mark(series.style, Doubt::None)));
        for (label, key) in keys.chain(doubts) {
            if legend.iter().all(|(known, _)| known != label) {
                legend.push((label.into(), key));
            }
        }
        let columns = columns.clamp(1, panels.len().max(1));
        let panel_size = [(640, 400), (440, 310), (370, 280)][columns.min(3) - 1];
        Self { title: title.into(), caption: caption.into(), panels, columns, panel_size, legend }.checked()
    }

    /// Nothing if the figure shows nothing, and otherwise the figure cut to a size that can be drawn.
    pub(super) fn checked(mut self) -> Option<Self> {
        if self.panels.len() > MOST_PANELS || self.legend.len() > MOST_KEYS {
            self.panels.truncate(MOST_PANELS);
            self.legend.truncate(MOST_KEYS);
            self.caption +=
                &format!(" Only the first {MOST_PANELS} panels and {MOST_KEYS} legend entries are drawn.");
        }
        (!self.legend.is_empty()).then_some(self)
    }

    fn width(&self) -> u32 {
        (self.panel_size.0 * self.columns as u32).max(LEAST_WIDTH)
    }

    fn rows(&self) -> usize {
        self.panels.len().div_ceil(self.columns)
    }

    fn legend_top(&self) -> i32 {
        TITLE_HEIGHT + self.rows() as i32 * self.panel_size.1 as i32
    }

    /// The legend's lines, each with its entries and their widths.
    fn legend_lines(&self) -> Vec<Vec<(String, Key, i32)>> {
        let room = self.width() as i32 - 2 * MARGIN;
        let mut lines: Vec<Vec<(String, Key, i32)>> = Vec::new();
        for (label, key) in &self.legend {
            let label = shortened(label, TEXT_SIZE, (room - KEY_WIDTH - KEY_GAP) as u32);
            let width = KEY_WIDTH + text_width(&label, TEXT_SIZE) as i32 + KEY_GAP;
            match lines
                .last_mut()
                .filter(|line| line.iter().map(|entry| entry.2).sum::<i32>() + width <= room)
            {
                Some(line) => line.push((label, *key, width)),
                None => lines.push(vec![(label, *key, width)]),
            }
        }
        lines
    }

    fn draw_legend(&self, pen: &Pen) -> Drawn {
        for (index, line) in self.legend_lines().into_iter().enumerate() {
            let y = pen.px(self.legend_top() + LEGEND_LINE * index as i32 + LEGEND_LINE / 2 + 4);
            let mut left =
                (self.width() as i32 + KEY_GAP - line.iter().map(|entry| entry.2).sum::<i32>()) / 2;
            for (label, key, width) in line {
                let x = |offset| pen.px(left + offset);
                match key {
                    Key::Swatch(colour) => {
                        let corners = [(x(10), y - pen.px(7)), (x(32), y + pen.px(7))];
                        pen.area.draw(&Rectangle::new(corners, colour.filled()))?;
                    }
                    Key::Mark(style, doubt) => {
                        pen.stroke(&[(x(0), y), (x(32), y)], style.0, style.1)?;
                        pen.point((x(16), y), (y, y), doubt, style)?;
                    }
                }
                pen.text(&label, (x(KEY_WIDTH), y), TEXT_SIZE, HPos::Left, BLACK)?;
                left += width;
            }
        }
        Ok(())
    }
}

impl Picture for Figure {
    const GRAIN: u32 = 4;

    fn title(&self) -> String {
        self.title.clone()
    }

    fn size(&self) -> (u32, u32) {
        (self.width(), (self.legend_top() + LEGEND_LINE * self.legend_lines().len() as i32 + MARGIN) as u32)
    }

    fn draw(&self, area: &Area) -> Drawn {
        let pen = Pen { area, scale: Self::GRAIN };
        let (width, height) = (self.panel_size.0 as i32, self.panel_size.1 as i32);
        let middle = self.width() as i32 / 2;
        pen.text(&self.title, (pen.px(middle), pen.px(22)), TITLE_SIZE, HPos::Center, BLACK)?;
        for (index, panel) in self.panels.iter().enumerate() {
            let (row, column) = ((index / self.columns) as i32, (index % self.columns) as i32);
            let left = middle - self.columns as i32 * width / 2 + column * width;
            let corner = (pen.px(left), pen.px(TITLE_HEIGHT + row * height));
            panel.draw(&area.clone().shrink(corner, (pen.px(width), pen.px(height))), &pen)?;
        }
        self.draw_legend(&pen)
    }
}

impl Pen<'_, '_> {
    fn text(&self, text: &str, at: (i32, i32), size: u32, side: HPos, ink: RGBColor) -> Drawn {
        let style = font(size * self.scale).color(&ink).pos(Pos::new(side, VPos::Center));
        self.area.draw_text(text, &style, at)
    }
}

/// `text` without control characters, which no SVG may hold, and cut in the middle to fit `room`.
fn shortened(text: &str, size: u32, room: u32) -> String {
    let letters: Vec<char> = text.chars().filter(|c| !c.is_control()).collect();
    let cut =
        |kept: usize| letters[..kept].iter().chain(&['…']).chain(&letters[letters.len() - kept..]).collect();
    let shorter = (0..(letters.len() / 2).min(80)).rev().map(cut);
    let mut versions = std::iter::once(letters.iter().collect::<String>()).chain(shorter);
    versions.find(|version| text_width(version, size) <= room).unwrap_or_default()
}
