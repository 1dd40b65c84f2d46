//! Each protocol's steps and cost against n or b, beside its paper's claims.

use super::figure::{Figure, Panel};
use super::grid::{Grid, Line, by_protocol, three_of};
use super::marks::{GREY, Marker, Point, Series, Stroke, Style};
use crate::report::canvas::PALETTE;
use crate::report::table::number;
use crate::rows::Record;
use crate::schedule::Scheduler;
use plotters::style::BLACK;

pub(super) const N_AXIS: &str = "processes n";
pub(super) const COST_AXIS: &str = "switches × steps";

const READING: &str = "A filled circle is an exact worst case. A hollow one is the longest run found, and the bar \
    above it ends at a proved ceiling. Sampled means are estimates, and an interval narrower than its marker \
    is hidden by it. The uniform scheduler is not b-bounded, so its runs may exceed the worst case. A worst \
    case that is unbounded is not drawn.";

const SAME_READING: &str = "The marks mean what they do in the plot of steps against n.";

/// A cut through the grid, along which only n or only b is free.
#[derive(Clone, Copy)]
pub(super) enum Slice {
    Along(Line),
    AtSize(u64),
    /// Every n, for records that have no b.
    Whole,
}

impl Slice {
    /// Up to three cuts along which n is free.
    fn against_n(grid: &Grid) -> Vec<Self> {
        if grid.is_empty() {
            vec![Self::Whole]
        } else {
            three_of(&grid.lines).into_iter().map(Self::Along).collect()
        }
    }

    fn against_b(grid: &Grid) -> Vec<Self> {
        three_of(&grid.sizes).into_iter().map(Self::AtSize).collect()
    }

    /// The cuts along whichever of n and b the grid varies.
    pub(super) fn most_telling(grid: &Grid) -> Vec<Self> {
        if grid.varies_in_n() { Self::against_n(grid) } else { Self::against_b(grid) }
    }

    /// Where `record` stands along the cut, if it lies on it.
    pub(super) fn place(self, record: &Record) -> Option<f64> {
        let n = record.n as u64;
        match self {
            Self::Along(line) => record.b.is_none_or(|b| b == line.at(n)).then_some(n as f64),
            Self::AtSize(size) => record.b.filter(|_| n == size).map(|b| b as f64),
            Self::Whole => Some(n as f64),
        }
    }

    pub(super) fn label(self) -> String {
        match self {
            Self::Along(line) => format!("b = {}", line.label()),
            Self::AtSize(n) => format!("n = {}", number(n)),
            Self::Whole => "any b".into(),
        }
    }

    pub(super) fn axis(self) -> &'static str {
        if matches!(self, Self::AtSize(_)) { "fairness bound b" } else { N_AXIS }
    }
}

pub(super) fn in_steps(records: &[Record]) -> impl Iterator<Item = &Record> + Clone {
    records.iter().filter(|record| record.unit == "steps")
}

pub(super) fn steps_against_n(records: &[Record]) -> Option<Figure> {
    figure(("Steps against n", READING), "steps", in_steps(records).collect(), Slice::against_n, |_| 1.0)
}

pub(super) fn steps_against_b(records: &[Record]) -> Option<Figure> {
    figure(("Steps against b", SAME_READING), "steps", in_steps(records).collect(), Slice::against_b, |_| 1.0)
}

pub(super) fn cost(records: &[Record]) -> Option<Figure> {
    let priced = in_steps(records).filter(|record| record.switches.is_some()).collect();
    figure(("Cost: switches × steps", SAME_READING), COST_AXIS, priced, Slice::most_telling, switches)
}

pub(super) fn switches(record: &Record) -> f64 {
    record.switches.map_or(f64::NAN, |switches| switches as f64)
}

/// A panel for each protocol and cut, with every value multiplied by its record's `weight`.
fn figure(
    (title, caption): (&str, &str),
    y_name: &str,
    records: Vec<&Record>,
    cuts: fn(&Grid) -> Vec<Slice>,
    weight: fn(&Record) -> f64,
) -> Option<Figure> {
    let protocols = by_protocol(records);
    let mut panels = Vec::new();
    for (name, records) in &protocols {
        let mut slices = cuts(&Grid::of(records.iter().copied()));
        if protocols.len() > 3 && slices.len() > 2 {
            // The smallest b is the hardest case, whereas the smallest n says little.
            slices.remove(usize::from(matches!(slices[0], Slice::Along(_))));
        }
        for (rank, slice) in slices.into_iter().enumerate() {
            let placed: Vec<_> = records.iter().filter_map(|&r| Some((slice.place(r)?, r))).collect();
            let title = format!("{name}, {}", slice.label());
            panels.push((rank, Panel::new(title, slice.axis(), y_name, series(&placed, weight))));
        }
    }
    panels.sort_by_key(|&(rank, _)| rank);
    let panels = panels.into_iter().map(|(_, panel)| panel).filter(|panel| !panel.series.is_empty());
    // A row holds one cut of each protocol, where that fills it.
    let columns = if matches!(protocols.len(), 2 | 4) { 2 } else { 3 };
    Figure::of_curves(title, caption, panels.collect(), columns)
}

fn series(placed: &[(f64, &Record)], weight: fn(&Record) -> f64) -> Vec<Series> {
    let series = |label: &str, style, point: &dyn Fn(f64, &Record) -> Option<Point>| {
        Series::new(label, style, placed.iter().filter_map(|&(x, r)| Some(point(x, r)?.times(weight(r)))))
    };
    let mut all =
        vec![series("worst case", Style(PALETTE[1], Stroke::Solid, Marker::Circle), &|x, record| {
            Point::of_worst(x, record.worst?)
        })];
    for (scheduler, colour, marker) in [
        (Scheduler::Bounded, PALETTE[0], Marker::Square),
        (Scheduler::Uniform, PALETTE[2], Marker::Triangle),
        (Scheduler::RoundRobin, PALETTE[3], Marker::Diamond),
    ] {
        let under = |record: &Record| record.scheduler == scheduler;
        let label =
            format!("{}: {}", scheduler.name(), sampled(placed.iter().map(|p| p.1).filter(|r| under(r))));
        all.push(series(&label, Style(colour, Stroke::Thin, marker), &|x, record| {
            Some(Point::of_estimate(x, record.estimate.filter(|_| under(record))?))
        }));
        all.push(series("exact mean", Style(BLACK, Stroke::None, Marker::Cross), &|x, record| {
            Some(Point::sure(x, record.expectation.filter(|_| under(record))?.mean))
        }));
    }
    all.push(series("paper's formula", Style(BLACK, Stroke::Dashed, Marker::None), &|x, record| {
        Some(Point::sure(x, record.formula?))
    }));
    all.push(series("paper's lower bound", Style(GREY, Stroke::Dotted, Marker::None), &|x, record| {
        Some(Point::sure(x, record.lower_bound?))
    }));
    all
}

/// The legend's words for these records' estimates.
pub(super) fn sampled<'a>(records: impl Iterator<Item = &'a Record>) -> String {
    match records.filter_map(|record| record.estimate).find(|estimate| estimate.interval.is_some()) {
        Some(estimate) => {
            format!("sampled mean, {}% interval", number(100.0 * estimate.confidence))
        }
        None => "sampled mean".into(),
    }
}
