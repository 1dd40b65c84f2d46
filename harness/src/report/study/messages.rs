//! Messages and rounds against n: the second paper's Fig. 5, from measurements.

use super::curves::N_AXIS;
use super::figure::Figure;
use super::marks::{Colours, Series, Stroke, Style};
use super::panel::Panel;
use crate::rows::{Doubt, Reading, Record, by_series};
use conclave_protocols::papers;

/// A curve that climbs this many times above all the others gets a second panel without its top.
const TOWERING: f64 = 1e3;

const CAPTION: &str = "A mean is the exact one where that is known. A protocol whose runs may be of any length \
    has no worst case to draw.";

pub(super) fn is_shown(record: &Record) -> bool {
    record.unit == "messages" && record.b.is_none()
}

pub(super) fn against_n(study: &[Record]) -> Option<Figure> {
    let colours = Colours::of(study);
    let (mut messages, mut rounds, mut claims) = (Vec::new(), Vec::new(), Vec::<Series>::new());
    for (key, records) in by_series(study.iter().filter(|record| is_shown(record))) {
        let series = |what: &str, style, figure: fn(&Record) -> Option<Reading>| {
            let points = records.iter().filter_map(|record| Some((record.n as f64, figure(record)?)));
            Series::new(format!("{}: {what}", key.protocol), style, points)
        };
        let colour = colours.get(key.protocol);
        messages.push(series(&key.figure(), Style::under(key.scheduler, colour), Record::reading));
        rounds.push(series(&key.figure(), Style::under(key.scheduler, colour), mean_rounds));
        let ribbon = Style(colour, Stroke::Ribbon, None);
        let claim = named(series("paper's formula", ribbon, |record| record.formula.map(Reading::exact)));
        claims.retain(|other| other.label != claim.label || other.points.len() > claim.points.len());
        if claims.iter().all(|other| other.label != claim.label) {
            claims.push(claim);
        }
    }
    messages.extend(claims);
    let mut panels = vec![Panel::new("Messages".into(), N_AXIS, "messages", messages)];
    panels.extend(
        closer(&panels[0].series)
            .map(|series| Panel::new("Messages, low values enlarged".into(), N_AXIS, "messages", series)),
    );
    panels.push(Panel::new("Rounds".into(), N_AXIS, "mean rounds", rounds));
    Figure::of_curves("Messages against n", CAPTION, panels, 3)
}

fn mean_rounds(record: &Record) -> Option<Reading> {
    let sampled = || Some(Reading { value: record.rounds?, doubt: Doubt::Estimate(None) });
    record.expectation.and_then(|exact| exact.rounds).map(Reading::exact).or_else(sampled)
}

/// Records hold only a formula's values. Where they are those of a curve of Fig. 5, this says which.
fn named(claim: Series) -> Series {
    let mut curves = papers::FIGURE_5.iter().zip([Style::FORMULA, Style::LOWER_BOUND]);
    match curves.find(|((_, formula), _)| claim.points.iter().all(|&(n, y)| formula(n, 0.0) == y.value)) {
        Some(((name, _), style)) => Series { label: format!("paper's {name}"), style, ..claim },
        None => claim,
    }
}

/// The series without the values that dwarf all the other protocols', if there are any.
fn closer(all: &[Series]) -> Option<Vec<Series>> {
    let top = |series: &Series| series.points.iter().map(|point| point.1.value).fold(0.0, f64::max);
    let tallest = all.iter().max_by(|a, b| top(a).total_cmp(&top(b)))?;
    let rest = all.iter().filter(|series| series.style.0 != tallest.style.0).map(top).reduce(f64::max)?;
    let cut = |series: &Series| {
        let low = series.points.iter().copied().filter(|point| point.1.value <= 4.0 * rest);
        Series::new(&series.label, series.style, low)
    };
    (top(tallest) > TOWERING * rest).then(|| all.iter().map(cut).collect())
}
