//! A population's census over parallel time.

use super::canvas::{Area, Axis, Drawn, FONT, PALETTE, Picture, Scale, text_width};
use crate::system::{Course, Machine, Pick};
use crate::witness::{Stretch, Watcher};
use plotters::prelude::*;
use std::collections::BTreeMap;

/// The most states with a line of their own. The rest share one.
const MOST_LINES: usize = 7;
const MOST_LETTERS: usize = 40;
const OTHERS: RGBColor = RGBColor(150, 150, 150);

/// The watcher that notes the census during a `range` of steps.
pub(crate) struct CensusTaker {
    pub(crate) range: std::ops::RangeInclusive<u64>,
    pub(crate) course: Course,
}

impl Watcher for CensusTaker {
    fn begin(&mut self, machine: &dyn Machine) {
        self.course.note(self.range.start() - 1, false, || machine.census());
    }

    fn see(&mut self, stretch: Stretch, _: &[Pick], machine: &dyn Machine) {
        self.course.note(stretch.last, stretch.last == *self.range.end(), || machine.census());
    }
}

/// A line for each state of one run.
pub(crate) struct CensusPlot {
    title: String,
    n: f64,
    /// The parallel time of each moment.
    times: Vec<f64>,
    /// Each line's name, and its count at each moment.
    lines: Vec<(String, Vec<u64>)>,
}

impl CensusPlot {
    /// The plot of `course`, among `n` agents.
    pub(crate) fn new(title: String, n: usize, Course { moments, .. }: &Course) -> Self {
        let mut peaks = BTreeMap::new();
        for (name, count) in moments.iter().flat_map(|moment| &moment.1) {
            peaks.entry(name).and_modify(|peak: &mut u64| *peak = *count.max(peak)).or_insert(*count);
        }
        let mut names: Vec<_> = peaks.keys().copied().collect();
        names.sort_by_key(|name| std::cmp::Reverse(peaks[name]));
        names.truncate(MOST_LINES);
        names.sort();
        let counts = |is_counted: &dyn Fn(&String) -> bool| {
            let sum = |census: &[(String, u64)]| {
                census.iter().filter(|group| is_counted(&group.0)).map(|group| group.1).sum()
            };
            moments.iter().map(|moment| sum(&moment.1)).collect()
        };
        let label = |name: &str| {
            format!("{name:.MOST_LETTERS$}{}", if name.chars().count() > MOST_LETTERS { "…" } else { "" })
        };
        let mut lines: Vec<_> =
            names.iter().map(|&name| (label(name), counts(&|other| other == name))).collect();
        lines.extend(
            (peaks.len() > MOST_LINES)
                .then(|| ("all other states".into(), counts(&|other| !names.contains(&other)))),
        );
        Self {
            title,
            n: n as f64,
            times: moments.iter().map(|moment| moment.0 as f64 / n as f64).collect(),
            lines,
        }
    }

    fn legend_width(&self) -> u32 {
        60 + self.lines.iter().map(|line| text_width(&line.0, 14)).max().unwrap_or(0)
    }
}

impl Picture for CensusPlot {
    const GRAIN: u32 = 4;

    fn title(&self) -> String {
        format!("The census over parallel time: {}", self.title)
    }

    fn size(&self) -> (u32, u32) {
        ((760 + self.legend_width()).max(100 + text_width(&self.title, 20)), 480)
    }

    fn draw(&self, area: &Area) -> Drawn {
        let (units, at) = (
            |pixels: u32| pixels * Self::GRAIN,
            |x: u32, y: u32| ((x * Self::GRAIN) as i32, (y * Self::GRAIN) as i32),
        );
        area.draw(&Text::new(self.title.as_str(), at(84, 12), (FONT, units(20))))?;
        let along = if self.times.first() == Some(&0.0) { Scale::FromZero } else { Scale::Linear };
        let mut chart = ChartBuilder::on(&area.split_horizontally(units(760)).0)
            .margin(units(6))
            .margin_top(units(48))
            .x_label_area_size(units(48))
            .y_label_area_size(units(88))
            .build_cartesian_2d(
                Axis::over(self.times.iter().copied(), along),
                Axis::over([self.n], Scale::FromZero),
            )?;
        let mut mesh = chart.configure_mesh();
        mesh.disable_x_mesh()
            .bold_line_style(BLACK.mix(0.1).stroke_width(units(1)))
            .axis_style(BLACK.stroke_width(units(1)));
        mesh.label_style((FONT, units(14))).set_all_tick_mark_size(units(5));
        mesh.x_desc("parallel time (interactions / n)").y_desc("agents").draw()?;
        for ((name, counts), index) in self.lines.iter().zip(0_u32..) {
            let style = PALETTE[..MOST_LINES].get(index as usize).unwrap_or(&OTHERS).stroke_width(units(2));
            let points: Vec<_> =
                self.times.iter().zip(counts).map(|(&time, &count)| (time, count as f64)).collect();
            chart.draw_series([PathElement::new(points, style)])?;
            let y = 60 + 22 * index;
            area.draw(&PathElement::new([at(770, y), at(792, y)], style))?;
            area.draw(&Text::new(name.as_str(), at(798, y - 6), (FONT, units(14))))?;
        }
        Ok(())
    }
}
