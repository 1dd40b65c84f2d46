//! The lengths of sampled runs, with the exact mean and the worst case marked.

use super::canvas::{Area, Axis, Drawn, FONT, PALETTE, Picture, Scale};
use super::table::number;
use crate::figures::{Estimate, Expectation, Worst};
use plotters::prelude::*;

const MOST_BARS: u64 = 60;
/// A worst case further beyond the runs than this many times their range gets a strip of its own.
const NEAR: f64 = 1.5;
const BARS: RGBColor = PALETTE[5];

/// A histogram of run lengths.
pub(crate) struct Histogram<'a> {
    /// The protocol and the point.
    pub(crate) title: String,
    /// What lengths are counted in.
    pub(crate) unit: &'static str,
    /// Each length, in increasing order, with the number of its runs. There is at least one.
    pub(crate) lengths: &'a [(u64, u64)],
    /// The statistics of those runs.
    pub(crate) estimate: Estimate,
    /// The exact mean, if it is known.
    pub(crate) exact: Option<Expectation>,
    /// The worst case, if the scheduler is bound by one.
    pub(crate) worst: Option<Worst>,
}

/// A vertical line, or a band between two.
struct Mark {
    from: f64,
    to: f64,
    label: String,
    colour: RGBColor,
    dashed: bool,
}

struct Bar {
    from: f64,
    to: f64,
    runs: f64,
}

impl Histogram<'_> {
    /// Bars of equal width. Each spans equally many of the lengths that can occur, or it would seem to ripple.
    fn bars(&self) -> Vec<Bar> {
        let Estimate { min, max, runs, .. } = self.estimate;
        let spacing = self.lengths.iter().fold(0, |spacing, &(length, _)| gcd(spacing, length - min)).max(1);
        let width = ((max - min) / spacing + 1).div_ceil(runs.isqrt().clamp(8, MOST_BARS)) * spacing;
        let bar = |lengths: &[(u64, u64)]| {
            let from = (min + (lengths[0].0 - min) / width * width) as f64 - spacing as f64 / 2.0;
            Bar { from, to: from + width as f64, runs: lengths.iter().map(|&(_, runs)| runs as f64).sum() }
        };
        self.lengths.chunk_by(|a, b| (a.0 - min) / width == (b.0 - min) / width).map(bar).collect()
    }

    fn means(&self) -> Vec<Mark> {
        let line = |mean: f64, kind: &str, colour, dashed| {
            let label = format!("{kind} {}", number((mean * 100.0).round() / 100.0));
            Mark { from: mean, to: mean, label, colour, dashed }
        };
        let sampled = if self.estimate.capped > 0 { "mean with capped runs" } else { "sampled mean" };
        let exact = self.exact.map(|exact| line(exact.mean, "exact mean", BLACK, true));
        [line(self.estimate.mean, sampled, PALETTE[0], false)].into_iter().chain(exact).collect()
    }

    fn worst_case(&self) -> Option<Mark> {
        let (lower, upper) = (self.worst?.lower()?, self.worst?.upper());
        let [low, high] = [lower, upper.unwrap_or(lower)].map(number);
        let label = match upper {
            Some(upper) if upper == lower => format!("worst case {low} (exact)"),
            Some(_) => format!("worst case {low} to {high}"),
            None => format!("worst case {low} or more"),
        };
        let (from, to) = (lower as f64, upper.unwrap_or(lower) as f64);
        Some(Mark { from, to, label, colour: PALETTE[1], dashed: false })
    }

    /// The worst case, if showing it beside the bars would squeeze them.
    fn distant_worst_case(&self) -> Option<Mark> {
        let (min, max) = (self.estimate.min as f64, self.estimate.max as f64);
        self.worst_case().filter(|mark| mark.to - max > NEAR * (max - min).max(10.0))
    }

    fn subtitle(&self) -> String {
        let Estimate { runs, seed, capped, max, .. } = self.estimate;
        let [count, stopped, cap] = [runs, capped, max].map(number);
        let stopped =
            if capped > 0 { format!(", {stopped} stopped at the cap of {cap}") } else { String::new() };
        format!("{count} run{}, seed {seed}{stopped}", if runs == 1 { "" } else { "s" })
    }
}

impl Picture for Histogram<'_> {
    fn title(&self) -> String {
        format!("A histogram of {} in a run: {}", self.unit, self.title)
    }

    fn size(&self) -> (u32, u32) {
        (860, if self.distant_worst_case().is_some() { 590 } else { 480 })
    }

    fn draw(&self, area: &Area) -> Drawn {
        let (head, body) = area.split_vertically(84);
        let (main, strip) = body.split_vertically(396);
        let at = |x: u32, y: u32| (x as i32, y as i32);
        head.draw(&Text::new(self.title.as_str(), at(84, 12), (FONT, 20)))?;
        head.draw(&Text::new(self.subtitle(), at(84, 38), (FONT, 14)))?;

        let mut marks = self.means();
        marks.extend(self.worst_case());
        let mut x = 84;
        for mark in &marks {
            line(&head, at(x, 70), at(x + 22, 70), mark)?;
            head.draw(&Text::new(mark.label.as_str(), at(x + 28, 64), (FONT, 14)))?;
            x += 44 + 7 * mark.label.chars().count() as u32;
        }

        let label = format!("{} in a run", self.unit);
        if let Some(worst) = self.distant_worst_case() {
            marks.pop();
            let (from, to) = (self.estimate.min as f64, self.estimate.max as f64);
            let all_runs = [Bar { from, to, runs: 1.0 }];
            let caption = format!("{}: all sampled runs, and the worst case", self.unit);
            panel(&strip, &all_runs, &[worst], Scale::FromZero, (&caption, None))?;
        }
        panel(&main, &self.bars(), &marks, Scale::Linear, (&label, Some("runs")))
    }
}

fn panel(
    area: &Area,
    bars: &[Bar],
    marks: &[Mark],
    along: Scale,
    (x_label, y_label): (&str, Option<&str>),
) -> Drawn {
    let ends = bars.iter().map(|bar| (bar.from, bar.to)).chain(marks.iter().map(|mark| (mark.from, mark.to)));
    let x = Axis::over(ends.flat_map(|(from, to)| [from.floor(), to.ceil()]), along);
    let y = Axis::over(bars.iter().map(|bar| bar.runs), Scale::FromZero);
    let top = y.range().end;
    let mut chart = ChartBuilder::on(area)
        .margin(6)
        .margin_right(40)
        .x_label_area_size(48)
        .y_label_area_size(78)
        .build_cartesian_2d(x, y)?;
    let mut mesh = chart.configure_mesh();
    mesh.disable_x_mesh().bold_line_style(BLACK.mix(0.1).stroke_width(1)).x_desc(x_label);
    mesh.axis_style(BLACK.stroke_width(1)).label_style((FONT, 14)).set_all_tick_mark_size(5);
    match y_label {
        Some(label) => mesh.y_desc(label).draw()?,
        None => mesh.disable_y_axis().disable_y_mesh().draw()?,
    }

    let (left, upper) = area.get_base_pixel();
    let place = |x: f64, y: f64| {
        let (across, down) = chart.backend_coord(&(x, y));
        (across - left, down - upper)
    };
    for bar in bars {
        let (from, to) = (place(bar.from, bar.runs), place(bar.to, 0.0));
        // However few its runs or narrow its range, a bar stays visible.
        let corners = [(from.0, from.1.min(to.1 - 2)), ((to.0 - 1).max(from.0 + 2), to.1)];
        area.draw(&Rectangle::new(corners, BARS.filled()))?;
    }
    for mark in marks {
        if mark.to > mark.from {
            area.draw(&Rectangle::new(
                [place(mark.from, top), place(mark.to, 0.0)],
                mark.colour.mix(0.2).filled(),
            ))?;
            line(area, place(mark.to, top), place(mark.to, 0.0), mark)?;
        }
        line(area, place(mark.from, top), place(mark.from, 0.0), mark)?;
    }
    Ok(())
}

fn line(area: &Area, from: (i32, i32), to: (i32, i32), mark: &Mark) -> Drawn {
    let style = mark.colour.stroke_width(2);
    if mark.dashed {
        area.draw(&plotters::element::DashedPathElement::new([from, to], 6, 5, style))
    } else {
        area.draw(&PathElement::new([from, to], style))
    }
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
