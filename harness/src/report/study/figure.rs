//! A figure's layout: a grid of panels and, below them, one legend.

use super::marks::{GRAIN, GREY, Mark, Pen, Stroke, Style, px};
use super::panel::{Panel, TEXT_SIZE, shortened};
use crate::report::canvas::{Area, Drawn, Picture, text_width};
use crate::rows::Doubt;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

const MARGIN: i32 = 4;
const LEGEND_LINE: i32 = 19;
/// The room for a legend entry's sample, and that after its label.
const KEY_WIDTH: i32 = 32;
const KEY_GAP: i32 = 14;
const MOST_PANELS: usize = 24;
const MOST_KEYS: usize = 60;

/// Each kind of figure, as the legend explains it.
const KINDS: [(&str, Doubt); 4] = [
    ("filled: exact", Doubt::None),
    ("hollow: estimate", Doubt::Estimate(None)),
    ("bracket", Doubt::UpTo(0.0)),
    ("lower bound only", Doubt::AtLeast),
];

/// What stands before a label in the legend.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Key {
    Mark(Style, Doubt),
    Swatch(RGBColor),
}

impl Key {
    fn draw_at(self, pen: &Pen, left: i32, y: i32) -> Drawn {
        let (x, y) = (|offset| px(left + offset), px(y));
        match self {
            Self::Swatch(colour) => {
                pen.0.draw(&Rectangle::new([(x(4), y - px(6)), (x(26), y + px(6))], colour.filled()))
            }
            Self::Mark(style, doubt) => {
                let is_low = matches!(doubt, Doubt::UpTo(_) | Doubt::AtLeast) && style.1 != Stroke::None;
                let y = y + if doubt == Doubt::AtLeast { px(5) } else { 0 };
                pen.stroke(&[(x(1), y), (x(27), y)], style.0, if is_low { Stroke::Dashed } else { style.1 })?;
                pen.marks(&[Mark { at: (x(14), y), ends: (y, y), doubt }], style)
            }
        }
    }
}

/// A key alone, for a legend whose labels are the page's own text.
impl Picture for (String, Key) {
    const GRAIN: u32 = GRAIN;

    fn title(&self) -> String {
        format!("The key for {}", self.0)
    }

    fn size(&self) -> (u32, u32) {
        (28, 16)
    }

    fn draw(&self, area: &Area) -> Drawn {
        self.1.draw_at(&Pen(area), 0, 8)
    }
}

pub(crate) struct Figure {
    /// It stands beside the picture, as does the caption, and never in it.
    pub(super) title: String,
    /// How to read it.
    pub(super) caption: String,
    pub(super) panels: Vec<Panel>,
    pub(super) columns: usize,
    pub(super) panel_size: (u32, u32),
    pub(super) legend: Vec<(String, Key)>,
}

impl Figure {
    /// Panels of curves in rows of `columns`, with a legend of all that they show, if they show anything.
    pub(super) fn of_curves(
        title: &str,
        caption: &str,
        mut panels: Vec<Panel>,
        columns: usize,
    ) -> Option<Self> {
        panels.retain(|panel| !panel.series.is_empty());
        let series = || panels.iter().flat_map(|panel| &panel.series);
        let mut legend: Vec<(String, Key)> = Vec::new();
        let is_alike = |a: Doubt, b: Doubt| std::mem::discriminant(&a) == std::mem::discriminant(&b);
        for own in series() {
            if legend.len() <= MOST_KEYS && legend.iter().all(|(known, _)| *known != own.label) {
                let namesakes = || series().filter(|other| other.label == own.label);
                let doubts = || namesakes().flat_map(|series| &series.points).map(|point| point.1.doubt);
                let best = KINDS.iter().find(|kind| doubts().any(|doubt| is_alike(doubt, kind.1)));
                // One entry stands for the same series of several protocols, and so has none of their colours.
                let colour =
                    if namesakes().all(|other| other.style == own.style) { own.style.0 } else { GREY };
                let style = Style(colour, own.style.1, own.style.2);
                legend.push((own.label.clone(), Key::Mark(style, best.map_or(Doubt::None, |kind| kind.1))));
            }
        }
        let marked = || series().filter(|series| series.style.2.is_some()).flat_map(|series| &series.points);
        let kinds: Vec<_> =
            KINDS.iter().filter(|kind| marked().any(|at| is_alike(at.1.doubt, kind.1))).collect();
        if kinds.iter().any(|kind| kind.1 != Doubt::None) {
            let plain = Style::shaped(GREY, Stroke::None, 1);
            legend.extend(kinds.into_iter().map(|&(label, doubt)| (label.into(), Key::Mark(plain, doubt))));
        }
        let columns = columns.clamp(1, panels.len().max(1));
        let panel_size = [(560, 360), (420, 300), (356, 260)][columns.min(3) - 1];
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

    fn width(&self) -> i32 {
        self.panel_size.0 as i32 * self.columns as i32
    }

    /// Each row of panels, and its height.
    fn rows(&self) -> impl Iterator<Item = (&[Panel], i32)> {
        let height =
            |row: &[Panel]| row.iter().map(|panel| panel.least_height).fold(self.panel_size.1, u32::max);
        self.panels.chunks(self.columns).map(move |row| (row, height(row) as i32))
    }

    fn legend_top(&self) -> i32 {
        self.rows().map(|(_, height)| height).sum::<i32>() + MARGIN
    }

    /// The legend's lines, each with its entries and their widths.
    fn legend_lines(&self) -> Vec<Vec<(String, Key, i32)>> {
        let room = self.width() - 2 * MARGIN + KEY_GAP;
        let mut lines: Vec<Vec<(String, Key, i32)>> = Vec::new();
        for (label, key) in &self.legend {
            let label = shortened(label, TEXT_SIZE, room - KEY_WIDTH - KEY_GAP);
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
}

impl Picture for Figure {
    const GRAIN: u32 = GRAIN;

    fn title(&self) -> String {
        self.title.clone()
    }

    fn size(&self) -> (u32, u32) {
        let height = self.legend_top() + LEGEND_LINE * self.legend_lines().len() as i32 + MARGIN;
        (self.width() as u32, height as u32)
    }

    fn draw(&self, area: &Area) -> Drawn {
        let (pen, width, mut top) = (Pen(area), px(self.panel_size.0 as i32), 0);
        for (row, height) in self.rows() {
            for (column, panel) in row.iter().enumerate() {
                panel.draw(
                    &area.clone().shrink((column as i32 * width, px(top)), (width, px(height))),
                    &pen,
                )?;
            }
            top += height;
        }
        for (index, line) in self.legend_lines().into_iter().enumerate() {
            let y = self.legend_top() + LEGEND_LINE * index as i32 + LEGEND_LINE / 2;
            let mut left = (self.width() + KEY_GAP - line.iter().map(|entry| entry.2).sum::<i32>()) / 2;
            for (label, key, width) in line {
                key.draw_at(&pen, left, y)?;
                pen.text(&label, (px(left + KEY_WIDTH), px(y)), TEXT_SIZE, HPos::Left, BLACK)?;
                left += width;
            }
        }
        Ok(())
    }
}
