//! Maps over n and b: where a formula fails, and which protocol is cheapest.

use super::compare::priced;
use super::curves::N_AXIS;
use super::figure::{Figure, Key};
use super::grid::{Grid, Line, Site, by_protocol, has_formula, site};
use super::marks::Colours;
use super::panel::{Block, Panel};
use crate::figures::{Verdict, Worst};
use crate::report::canvas::Axis;
use crate::report::table::number;
use crate::rows::Record;
use plotters::style::RGBColor;
use std::collections::{BTreeMap, BTreeSet};

/// The most columns and rows. Beyond them, neighbours share a cell.
const MOST_CELLS: (usize, usize) = (160, 110);
/// The most columns and rows in which each cell has room for a text.
const MOST_TEXTS: (usize, usize) = (20, 24);

const UNDECIDED: RGBColor = RGBColor(190, 190, 190);

/// The classes of worst case over formula, from best to worst for the formula.
const RATIOS: [(&str, RGBColor); 7] = [
    ("holds, ratio up to 0.8", RGBColor(33, 102, 172)),
    ("holds, 0.8 to 0.95", RGBColor(103, 169, 207)),
    ("holds, 0.95 to 1", RGBColor(199, 224, 240)),
    ("open: the bracket contains the formula", UNDECIDED),
    ("violated, 1 to 1.02", RGBColor(254, 214, 160)),
    ("violated, 1.02 to 1.1", RGBColor(241, 153, 64)),
    ("violated, above 1.1", RGBColor(179, 78, 6)),
];

/// The classes of the map of the cheapest protocol that come before the protocols' own.
const NO_WINNER: [(&str, RGBColor); 3] = [
    ("undecided: brackets overlap", UNDECIDED),
    ("a tie", RGBColor(105, 105, 105)),
    ("differs within the cell", RGBColor(240, 228, 66)),
];

/// Each point's class, which is a place in the legend, and its text.
type Cells = BTreeMap<Site, (usize, String)>;

pub(super) fn worst_over_formula(records: &[Record]) -> Option<Figure> {
    let cell = |record: &Record| {
        Some(((record.n as u64, record.b.unwrap_or(0)), ratio(record.worst?, record.formula?)))
    };
    let map = |(name, records): (&str, Vec<&Record>)| {
        let violated = records.iter().filter(|row| row.formula_verdict() == Some(Verdict::Violated)).count();
        let title = format!("{name}: {} of {} violated", number(violated), number(records.len()));
        (title, records.into_iter().filter_map(cell).collect())
    };
    let maps =
        by_protocol(records.iter().filter(|record| cell(record).is_some())).into_iter().map(map).collect();
    let caption = "The measured worst case divided by the paper's formula. Above 1, a real schedule outlasts the \
        formula. For a bracket, ≥ marks the ratio of the longest run found. Where points share a cell, it shows the \
        one that is worst for the formula.";
    let map = Map { classes: &RATIOS, merge: usize::max };
    map.figure("Worst case over the paper's formula", caption, maps)
}

fn ratio(worst: Worst, formula: f64) -> (usize, String) {
    let ratio = worst.lower().map_or(f64::INFINITY, |lower| lower as f64 / formula.max(0.0));
    let class = match worst.at_most(formula) {
        Verdict::Holds => usize::from(ratio > 0.8) + usize::from(ratio > 0.95),
        Verdict::Open => 3,
        Verdict::Violated => 4 + usize::from(ratio > 1.02) + usize::from(ratio > 1.1),
    };
    let text = match worst {
        _ if !ratio.is_finite() => if ratio.is_nan() { "0/0" } else { "∞" }.into(),
        // Rounding must not hide on which side of 1 the ratio is.
        Worst::Exact(_) if ratio != 1.0 && (ratio - 1.0).abs() <= 0.0005 => {
            if ratio > 1.0 { "> 1" } else { "< 1" }.into()
        }
        Worst::Exact(_) => format!("{ratio:.3}"),
        _ => format!("≥{:.2}", (100.0 * ratio).floor() / 100.0),
    };
    (class, text)
}

pub(super) fn cheapest(records: &[Record]) -> Option<Figure> {
    let protocols = by_protocol(priced(records));
    let mut classes = NO_WINNER.to_vec();
    let colours = Colours::of(records);
    classes.extend(protocols.iter().map(|(name, _)| (*name, colours.get(name))));
    let cells = |protocols| -> Cells {
        winners(protocols).map(|(site, class)| (site, (class, classes[class].0.into()))).collect()
    };
    let mut maps = vec![("among all".into(), cells(&protocols))];
    let published = protocols.partition_point(|(_, records)| has_formula(records));
    if (2..protocols.len()).contains(&published) {
        maps.push(("among those with a paper's formula".into(), cells(&protocols[..published])));
    }
    let caption = "The protocol with the least switches × worst-case steps, among those measured at each point. \
        One is named only if its proved ceiling is below a real run of every other.";
    let map = Map { classes: &classes, merge: |a, b| if a == b { a } else { 2 } };
    map.figure("The cheapest protocol", caption, maps)
}

/// The class of each point at which two or more of the `protocols` were measured.
fn winners(protocols: &[(&str, Vec<&Record>)]) -> impl Iterator<Item = (Site, usize)> {
    let mut offers: BTreeMap<Site, Vec<Offer>> = BTreeMap::new();
    for (protocol, (_, records)) in protocols.iter().enumerate() {
        for record in records {
            let Some((site, worst)) = site(record).zip(record.worst) else { continue };
            let cost = |steps: Option<u64>| steps.and_then(|steps| record.cost(steps)).unwrap_or(u128::MAX);
            let offer = Offer { protocol, lower: cost(worst.lower()), upper: cost(worst.upper()) };
            offers.entry(site).or_default().push(offer);
        }
    }
    offers.into_iter().filter(|(_, offers)| offers.len() > 1).map(|(site, offers)| (site, winner(&offers)))
}

/// The ends of one protocol's cost.
struct Offer {
    protocol: usize,
    lower: u128,
    upper: u128,
}

/// The class of a point with these offers.
fn winner(offers: &[Offer]) -> usize {
    let ceiling = offers.iter().map(|offer| offer.upper).min().unwrap_or(u128::MAX);
    let rivals: Vec<&Offer> = offers.iter().filter(|offer| offer.lower <= ceiling).collect();
    match rivals[..] {
        [only] => NO_WINNER.len() + only.protocol,
        _ => usize::from(rivals.iter().all(|offer| offer.lower == offer.upper)),
    }
}

/// What the panels of one map have in common.
struct Map<'a> {
    classes: &'a [(&'a str, RGBColor)],
    /// The class of a cell that two points share.
    merge: fn(usize, usize) -> usize,
}

impl Map<'_> {
    fn figure(&self, title: &str, caption: &str, mut maps: Vec<(String, Cells)>) -> Option<Figure> {
        maps.retain(|(_, cells)| !cells.is_empty());
        let grids: Vec<Grid> = maps.iter().map(|(_, cells)| Grid::of(cells.keys().copied())).collect();
        let across = grids.iter().map(|grid| grid.sizes.len()).max()?;
        let columns = if across <= 5 { maps.len().min(3) } else { 1 };
        let width = if columns > 1 { 1068 / columns } else { (100 + 76 * across).clamp(560, 1068) };
        let mut used = BTreeSet::new();
        let panels: Vec<Panel> = maps
            .iter()
            .zip(&grids)
            .map(|((name, cells), grid)| self.panel(name, cells, grid, &mut used))
            .collect();
        let key = |class: &usize| (self.classes[*class].0.into(), Key::Swatch(self.classes[*class].1));
        Figure {
            title: title.into(),
            caption: caption.into(),
            panels,
            columns,
            panel_size: (width as u32, 0),
            legend: used.iter().map(key).collect(),
        }
        .checked()
    }

    /// It adds the classes that it shows to `used`.
    fn panel(&self, title: &str, cells: &Cells, grid: &Grid, used: &mut BTreeSet<usize>) -> Panel {
        let Grid { sizes, lines, .. } = grid;
        let columns: Vec<_> = sizes.chunks(sizes.len().div_ceil(MOST_CELLS.0).max(1)).collect();
        let rows: Vec<_> = lines.chunks(lines.len().div_ceil(MOST_CELLS.1).max(1)).collect();
        let with_texts = sizes.len() <= MOST_TEXTS.0 && lines.len() <= MOST_TEXTS.1;
        let row_of: BTreeMap<_, _> = rows
            .iter()
            .enumerate()
            .flat_map(|(row, lines)| lines.iter().map(move |&(line, _)| (line, row)))
            .collect();
        let mut blocks: Vec<Block> = Vec::new();
        for (column, sizes) in columns.iter().enumerate() {
            let mut stack: BTreeMap<usize, (usize, &str)> = BTreeMap::new();
            for (&site, (class, text)) in cells.range((sizes[0].0, 0)..=(sizes[sizes.len() - 1].0, u64::MAX))
            {
                for &row in Line::through(site).filter_map(|line| row_of.get(&line)) {
                    let cell = stack.entry(row).or_insert((*class, if with_texts { text } else { "" }));
                    cell.0 = (self.merge)(cell.0, *class);
                }
            }
            for (row, (class, text)) in stack {
                used.insert(class);
                let colour = self.classes[class].1;
                // One tall block in place of many keeps a large map's SVG small.
                match blocks
                    .last_mut()
                    .filter(|below| (below.to.0, below.to.1 + 1, below.colour) == (column, row, colour))
                {
                    Some(below) if !with_texts => below.to.1 = row,
                    _ => blocks.push(Block {
                        from: (column, row),
                        to: (column, row),
                        colour,
                        text: text.into(),
                    }),
                }
            }
        }
        let across: Vec<String> = columns.iter().map(|sizes| number(sizes[0].0)).collect();
        let down: Vec<String> = rows.iter().map(|lines| lines[0].0.label()).collect();
        let (x, y) = ((N_AXIS.into(), Axis::slots(&across)), ("b".into(), Axis::slots(&down)));
        let least_height = 72 + (24 * down.len() as u32).clamp(26, if with_texts { 480 } else { 330 });
        Panel { title: title.into(), x, y, series: Vec::new(), blocks, least_height }
    }
}
