//! Messages and rounds against n: the second paper's Fig. 5, from measurements.

use super::curves::{N_AXIS, sampled};
use super::figure::{Figure, Panel};
use super::grid::by_protocol;
use super::marks::{Marker, Point, Series, Stroke, Style};
use crate::rows::Record;
use conclave_protocols::papers;
use plotters::style::BLACK;

/// A curve that climbs this many times above all the others gets a second panel without its top.
const TOWERING: f64 = 1e3;

const CAPTION: &str = "Thin lines are exact means, and markers are sampled means. A protocol whose runs may \
    be of any length has no worst case, and one whose runs are too long to sample has only its exact mean.";

pub(super) fn against_n(records: &[Record]) -> Option<Figure> {
    let protocols = by_protocol(records.iter().filter(|record| record.unit == "messages"));
    let (mut messages, mut rounds, mut claims) = (Vec::new(), Vec::new(), Vec::<Series>::new());
    for (index, (name, records)) in protocols.iter().enumerate() {
        let Style(colour, _, marker) = Style::of_protocol(index, Stroke::None);
        let series = |what: &str, style, point: &dyn Fn(f64, &Record) -> Option<Point>| {
            Series::new(format!("{name}: {what}"), style, records.iter().filter_map(|r| point(r.n as f64, r)))
        };
        let (line, marks) = (Style(colour, Stroke::Thin, Marker::None), Style(colour, Stroke::None, marker));
        let sampled = sampled(records.iter().copied());
        messages.extend([
            series("worst case", Style(colour, Stroke::Solid, Marker::None), &|n, r| {
                Point::of_worst(n, r.worst?)
            }),
            series("exact mean", line, &|n, r| Some(Point::sure(n, r.expectation?.mean))),
            series(&sampled, marks, &|n, r| Some(Point::of_estimate(n, r.estimate?))),
        ]);
        rounds.extend([
            series("exact mean", line, &|n, r| Some(Point::sure(n, r.expectation?.rounds?))),
            series(&sampled, marks, &|n, r| Some(Point::sure(n, r.rounds?))),
        ]);
        let dashed = Style(colour, Stroke::Dashed, Marker::None);
        claims.push(named(series("paper's formula", dashed, &|n, r| Some(Point::sure(n, r.formula?)))));
    }
    claims.dedup();
    messages.extend(claims);
    let mut panels = vec![Panel::new("Messages".into(), N_AXIS, "messages", messages)];
    panels.extend(
        closer(&panels[0].series)
            .map(|series| Panel::new("Messages, low values enlarged".into(), N_AXIS, "messages", series)),
    );
    panels.push(Panel::new("Rounds".into(), N_AXIS, "mean rounds", rounds));
    panels.retain(|panel| !panel.series.is_empty());
    Figure::of_curves("Messages against n", CAPTION, panels, 3)
}

/// Records hold only a formula's values. Where they are those of a curve of Fig. 5, this says which.
fn named(claim: Series) -> Series {
    let looks = [Stroke::Dotted, Stroke::Dashed].map(|stroke| Style(BLACK, stroke, Marker::None));
    let mut curves = papers::FIGURE_5.iter().zip(looks);
    match curves.find(|((_, formula), _)| claim.points.iter().all(|point| formula(point.x, 0.0) == point.y)) {
        Some(((name, _), style)) => Series { label: format!("paper's {name}"), style, ..claim },
        None => claim,
    }
}

/// The series without the values that dwarf all the other protocols', if there are any.
fn closer(all: &[Series]) -> Option<Vec<Series>> {
    let top = |series: &Series| series.points.iter().map(|point| point.y).fold(0.0, f64::max);
    let tallest = all.iter().max_by(|a, b| top(a).total_cmp(&top(b)))?;
    let rest = all.iter().filter(|series| series.style.0 != tallest.style.0).map(top).reduce(f64::max)?;
    let cut = |series: &Series| {
        Series::new(
            &series.label,
            series.style,
            series.points.iter().copied().filter(|point| point.y <= 4.0 * rest),
        )
    };
    (top(tallest) > TOWERING * rest).then(|| all.iter().map(cut).collect())
}
