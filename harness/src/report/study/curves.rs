//! Each protocol's figures against n or b, beside its paper's claims.

use super::figure::Figure;
use super::grid::{Grid, Line, by_protocol, site, three_of};
use super::marks::{Colours, Series, Style};
use super::panel::Panel;
use crate::report::table::number;
use crate::rows::{Reading, Record, by_series};
use crate::schedule::Scheduler;
use plotters::style::{BLACK, RGBColor};

pub(crate) const N_AXIS: &str = "processes n";
pub(crate) const B_AXIS: &str = "fairness bound b";
pub(crate) const COST_AXIS: &str = "switches × steps";

const READING: &str = "The worst case has its protocol's colour. A mean is the exact one where that is known. \
    The uniform scheduler is not b-bounded, so its runs may exceed the worst case. What is unbounded is not drawn.";

/// A cut through the grid, along which only n or only b is free.
#[derive(Clone, Copy)]
pub(crate) enum Slice {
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
    pub(crate) fn place(self, record: &Record) -> Option<f64> {
        let n = record.n as u64;
        match self {
            Self::Along(line) => record.b.is_none_or(|b| b == line.at(n)).then_some(n as f64),
            Self::AtSize(size) => record.b.filter(|_| n == size).map(|b| b as f64),
            Self::Whole => Some(n as f64),
        }
    }

    pub(crate) fn label(self) -> Option<String> {
        match self {
            Self::Along(line) => Some(format!("b = {}", line.label())),
            Self::AtSize(n) => Some(format!("n = {}", number(n))),
            Self::Whole => None,
        }
    }

    pub(super) fn axis(self) -> &'static str {
        if matches!(self, Self::AtSize(_)) { B_AXIS } else { N_AXIS }
    }
}

pub(super) fn in_steps(record: &Record) -> bool {
    record.unit == "steps"
}

/// Whether the record's unit has no figures of its own.
fn in_other_units(record: &Record) -> bool {
    !in_steps(record) && !super::messages::is_shown(record)
}

pub(super) fn steps_against_n(records: &[Record]) -> Option<Figure> {
    Curves { shows: in_steps, cuts: Slice::against_n, as_cost: false }.figure("Steps against n", records)
}

pub(super) fn steps_against_b(records: &[Record]) -> Option<Figure> {
    Curves { shows: in_steps, cuts: Slice::against_b, as_cost: false }.figure("Steps against b", records)
}

pub(super) fn other_measures(records: &[Record]) -> Option<Figure> {
    Curves { shows: in_other_units, cuts: Slice::most_telling, as_cost: false }
        .figure("Other measures", records)
}

pub(super) fn cost(records: &[Record]) -> Option<Figure> {
    // Further cuts would only repeat the figures of steps, scaled.
    let cuts = |grid: &Grid| Slice::most_telling(grid).into_iter().take(1).collect();
    let shows = |record: &Record| in_steps(record) && record.switches.is_some();
    Curves { shows, cuts, as_cost: true }.figure("Cost: switches × steps", records)
}

pub(super) fn switches(record: &Record) -> f64 {
    record.switches.map_or(f64::NAN, |switches| switches as f64)
}

/// A figure with a panel for each protocol, unit and cut.
struct Curves {
    shows: fn(&Record) -> bool,
    cuts: fn(&Grid) -> Vec<Slice>,
    as_cost: bool,
}

impl Curves {
    fn figure(&self, title: &str, study: &[Record]) -> Option<Figure> {
        let (protocols, colours) =
            (by_protocol(study.iter().filter(|row| (self.shows)(row))), Colours::of(study));
        let mut panels = Vec::new();
        for (name, records) in &protocols {
            let mut slices = (self.cuts)(&Grid::of(records.iter().copied().filter_map(site)));
            if protocols.len() > 3 && slices.len() > 2 {
                // The smallest b is the hardest case, whereas the smallest n says little.
                slices.remove(usize::from(matches!(slices[0], Slice::Along(_))));
            }
            let y_name = if self.as_cost { COST_AXIS } else { &records[0].unit };
            for (rank, slice) in slices.into_iter().enumerate() {
                let title = slice.label().map_or_else(|| name.to_string(), |cut| format!("{name}, {cut}"));
                let series = self.series(records, slice, colours.get(name));
                panels.push((rank, Panel::new(title, slice.axis(), y_name, series)));
            }
        }
        panels.sort_by_key(|&(rank, _)| rank);
        // A row holds one cut of each protocol, where that fills it.
        let columns = if matches!(protocols.len(), 2 | 4) { 2 } else { 3 };
        Figure::of_curves(title, READING, panels.into_iter().map(|(_, panel)| panel).collect(), columns)
    }

    fn series(&self, records: &[&Record], slice: Slice, colour: RGBColor) -> Vec<Series> {
        let on_cut: Vec<&Record> = records.iter().copied().filter(|row| slice.place(row).is_some()).collect();
        let series =
            |label: &str, style, under: Option<Scheduler>, figure: fn(&Record) -> Option<Reading>| {
                let point = |record: &&Record| {
                    let weight = if self.as_cost { switches(record) } else { 1.0 };
                    Some((slice.place(record)?, figure(record)?.times(weight)))
                };
                let own = on_cut
                    .iter()
                    .filter(|record| under.is_none_or(|scheduler| record.scheduler == scheduler));
                Series::new(label, style, own.filter_map(point))
            };
        let measured = by_series(on_cut.iter().copied()).into_keys().map(|key| {
            let colour = if key.scheduler == Scheduler::Worst { colour } else { BLACK };
            series(&key.figure(), Style::under(key.scheduler, colour), Some(key.scheduler), Record::reading)
        });
        let claimed = [
            series("paper's formula", Style::FORMULA, None, |record| record.formula.map(Reading::exact)),
            series("paper's lower bound", Style::LOWER_BOUND, None, |record| {
                record.lower_bound.map(Reading::exact)
            }),
        ];
        measured.chain(claimed).collect()
    }
}
