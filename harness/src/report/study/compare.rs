//! The protocols' worst cases side by side.

use super::curves::{COST_AXIS, Slice, in_steps, switches};
use super::figure::Figure;
use super::grid::{Grid, Site, by_protocol, site, three_of};
use super::marks::{Colours, Series, Stroke, Style};
use super::panel::Panel;
use crate::report::table::number;
use crate::rows::{Reading, Record};
use std::collections::BTreeMap;

/// The records that have a worst case and a number of switches, and so a cost.
pub(super) fn priced(records: &[Record]) -> impl Iterator<Item = &Record> + Clone {
    records.iter().filter(|record| in_steps(record) && record.worst.is_some() && record.switches.is_some())
}

/// Protocols that share a panel differ in shape too, for print without colour.
fn style(colours: &Colours, protocol: &str, stroke: Stroke) -> Style {
    Style::shaped(colours.get(protocol), stroke, colours.rank(protocol))
}

pub(super) fn costs(records: &[Record]) -> Option<Figure> {
    let protocols = Some(by_protocol(priced(records))).filter(|protocols| protocols.len() > 1)?;
    let colours = Colours::of(records);
    let panel = |slice: Slice| {
        let point =
            |record: &&Record| Some((slice.place(record)?, record.reading()?.times(switches(record))));
        let series = protocols.iter().map(|(name, records)| {
            Series::new(*name, style(&colours, name, Stroke::Solid), records.iter().filter_map(point))
        });
        Panel::new(slice.label().unwrap_or_default(), slice.axis(), COST_AXIS, series.collect())
    };
    let panels =
        Slice::most_telling(&Grid::of(priced(records).filter_map(site))).into_iter().map(panel).collect();
    let caption = "Each protocol's switches times its worst case. Lower is cheaper.";
    Figure::of_curves("Worst-case cost of the protocols", caption, panels, 3)
}

pub(super) fn switches_against_steps(records: &[Record]) -> Option<Figure> {
    let (protocols, colours) = (by_protocol(priced(records)), Colours::of(records));
    let mut crowds: BTreeMap<Site, usize> = BTreeMap::new();
    priced(records).filter_map(site).for_each(|site| *crowds.entry(site).or_default() += 1);
    let fullest = crowds.values().max()?;
    let mut sites: Vec<_> =
        crowds.iter().filter(|(_, crowd)| *crowd == fullest).map(|(&site, _)| (site, 1)).collect();
    sites.dedup_by_key(|((n, _), _)| *n);
    let panel = |(n, b): Site| {
        let here = |record: &&Record| site(record) == Some((n, b));
        let point = |record: &Record| Some((switches(record), record.reading()?));
        let mut series: Vec<Series> = (protocols.iter())
            .map(|(name, records)| {
                let points = records.iter().copied().filter(here).filter_map(point);
                Series::new(*name, style(&colours, name, Stroke::None), points)
            })
            .collect();
        if let Some(bound) = priced(records).filter(here).find_map(|record| record.lower_bound) {
            let points = priced(records).filter(here).map(|record| (switches(record), Reading::exact(bound)));
            series.push(Series::new("paper's lower bound", Style::LOWER_BOUND, points));
        }
        let title = format!("n = {}, b = {}", number(n), number(b));
        Panel::new(title, "switches s", "worst-case steps", series)
    };
    let mut shown = three_of(&sites);
    // At the smallest n the protocols are too much alike to show a trade.
    shown.drain(..shown.len().saturating_sub(2));
    let caption = "What more shared memory buys in time, at the smallest b measured for each n shown.";
    Figure::of_curves("Switches against steps", caption, shown.into_iter().map(panel).collect(), 2)
}
