//! Curves and markers. A colour names a protocol, a shape a scheduler, and a fill the kind of figure.

use crate::report::canvas::{Area, Drawn, PALETTE, font};
use crate::rows::{Doubt, Reading, Record};
use crate::schedule::Scheduler;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use std::collections::BTreeSet;

/// The colour of what belongs to no one protocol.
pub(super) const GREY: RGBColor = RGBColor(128, 128, 128);
/// The picture's units in a pixel.
pub(super) const GRAIN: u32 = 4;
/// Markers of one kind keep this many pixels apart, so that a long series stays a curve.
const MARKER_GAP: i32 = 11;

type Pixel = (i32, i32);

/// A length in pixels, in the picture's units.
pub(super) fn px(length: i32) -> i32 {
    length * GRAIN as i32
}

/// Each protocol's colour, which is the same in every figure of a study.
pub(crate) struct Colours<'a>(Vec<&'a str>);

impl<'a> Colours<'a> {
    pub(crate) fn of(study: &'a [Record]) -> Self {
        Self(study.iter().map(|record| &*record.protocol).collect::<BTreeSet<_>>().into_iter().collect())
    }

    pub(super) fn rank(&self, protocol: &str) -> usize {
        self.0.partition_point(|&other| other < protocol)
    }

    pub(super) fn get(&self, protocol: &str) -> RGBColor {
        // The palette's black and yellow do not show on both white and dark.
        let more =
            [RGBColor(160, 100, 70), RGBColor(136, 102, 221), RGBColor(153, 153, 51), RGBColor(238, 51, 119)];
        let all = [&PALETTE[..6], &more].concat();
        all[self.rank(protocol) % all.len()]
    }
}

/// How a series' points are joined. Those that come first are drawn first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stroke {
    /// Wide and pale, for a claim that measurements may lie on.
    Ribbon,
    Dotted,
    Dashed,
    Thin,
    Solid,
    None,
}

/// The corners of a marker, in pixels from its middle.
pub(super) type Marker = &'static [Pixel];

const MARKERS: [Marker; 6] = [
    &[(4, 0), (3, 3), (0, 4), (-3, 3), (-4, 0), (-3, -3), (0, -4), (3, -3)],
    &[(-4, -4), (4, -4), (4, 4), (-4, 4)],
    &[(0, -5), (4, 3), (-4, 3)],
    &[(0, -5), (5, 0), (0, 5), (-5, 0)],
    &[(0, 5), (-4, -3), (4, -3)],
    &[(-4, -4), (4, 4), (4, -4), (-4, 4)],
];

/// The look of a series.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Style(pub(super) RGBColor, pub(super) Stroke, pub(super) Option<Marker>);

impl Style {
    pub(super) const FORMULA: Self = Self(GREY, Stroke::Ribbon, None);
    pub(super) const LOWER_BOUND: Self = Self(GREY, Stroke::Dotted, None);

    /// The look with marker number `shape`.
    pub(super) fn shaped(colour: RGBColor, stroke: Stroke, shape: usize) -> Self {
        Self(colour, stroke, Some(MARKERS[shape % MARKERS.len()]))
    }

    /// The look of a worst case, or of a mean under `scheduler`.
    pub(super) fn under(scheduler: Scheduler, colour: RGBColor) -> Self {
        let stroke = if scheduler == Scheduler::Worst { Stroke::Solid } else { Stroke::Thin };
        Self::shaped(colour, stroke, scheduler as usize)
    }
}

/// A figure, and where it stands along the horizontal axis.
pub(crate) type Point = (f64, Reading);

/// The lowest and highest values drawn for a figure.
pub(super) fn extent(reading: Reading) -> (f64, f64) {
    match reading.doubt {
        Doubt::Estimate(Some(ends)) => ends,
        Doubt::UpTo(upper) => (reading.value, upper),
        _ => (reading.value, reading.value),
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Series {
    /// Its entry in the legend.
    pub(super) label: String,
    pub(super) style: Style,
    pub(super) points: Vec<Point>,
}

impl Series {
    /// The finite ones of `points`, from left to right.
    pub(super) fn new(
        label: impl Into<String>,
        style: Style,
        points: impl IntoIterator<Item = Point>,
    ) -> Self {
        let mut points: Vec<Point> = points.into_iter().filter(|(x, y)| (x + y.value).is_finite()).collect();
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        points.dedup();
        Self { label: label.into(), style, points }
    }
}

/// A point as drawn: its place, the heights of its two ends, and its kind.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub(super) at: Pixel,
    pub(super) ends: (i32, i32),
    pub(super) doubt: Doubt,
}

/// Draws at places in a whole picture.
pub(super) struct Pen<'a, 'b>(pub(super) &'a Area<'b>);

impl Pen<'_, '_> {
    /// Draws a series, whose values `place` turns into places.
    pub(super) fn series(&self, series: &Series, place: &dyn Fn(f64, f64) -> Pixel) -> Drawn {
        let Style(colour, stroke, marker) = series.style;
        let mark = |&(x, y): &Point| {
            let (low, high) = extent(y);
            Mark { at: place(x, y.value), ends: (place(x, low).1, place(x, high).1), doubt: y.doubt }
        };
        let mut marks: Vec<Mark> = series.points.iter().map(mark).collect();
        let is_alike =
            |a: &Mark, b: &Mark| std::mem::discriminant(&a.doubt) == std::mem::discriminant(&b.doubt);
        marks.dedup_by(|a, b| (a.at, a.ends) == (b.at, b.ends) && is_alike(a, b));
        if stroke != Stroke::None && marks.iter().any(|mark| mark.ends.0 - mark.ends.1 > px(1)) {
            let low = marks.iter().map(|mark| (mark.at.0, mark.ends.0));
            let high = marks.iter().rev().map(|mark| (mark.at.0, mark.ends.1));
            self.0.draw(&Polygon::new(low.chain(high).collect::<Vec<_>>(), colour.mix(0.18)))?;
        }
        // The series' own line never leads to a value that may be too low.
        let is_low = |mark: &Mark| matches!(mark.doubt, Doubt::UpTo(_) | Doubt::AtLeast);
        let links: Vec<(&[Mark], bool)> =
            marks.windows(2).map(|pair| (pair, pair.iter().any(is_low))).collect();
        for run in links.chunk_by(|a, b| a.1 == b.1).filter(|_| stroke != Stroke::None) {
            let path: Vec<Pixel> =
                [run[0].0[0].at].into_iter().chain(run.iter().map(|link| link.0[1].at)).collect();
            self.stroke(&path, colour, if run[0].1 { Stroke::Dashed } else { stroke })?;
        }
        if let ([only], None) = (&marks[..], marker) {
            self.stroke(&around(only.at, &[(-16, 0), (16, 0)]), colour, stroke)?;
        }
        let is_near =
            |a: &Mark, b: &Mark| (a.at.0 - b.at.0).abs().max((a.at.1 - b.at.1).abs()) < px(MARKER_GAP);
        marks.dedup_by(|a, b| is_near(a, b) && is_alike(a, b));
        self.marks(&marks, series.style)
    }

    /// A filled marker is exact, and a hollow one an estimate. A bracket is a bar, and a lower bound an arrow.
    pub(super) fn marks(&self, marks: &[Mark], Style(colour, _, marker): Style) -> Drawn {
        let Some(marker) = marker else { return Ok(()) };
        let estimates = || marks.iter().filter(|mark| matches!(mark.doubt, Doubt::Estimate(_)));
        for &Mark { at: (x, _), ends: (low, high), .. } in
            estimates().filter(|mark| mark.ends.0 - mark.ends.1 > px(8))
        {
            self.stroke(&[(x, low), (x, high)], colour, Stroke::Thin)?;
        }
        estimates().try_for_each(|mark| self.0.draw(&Polygon::new(around(mark.at, marker), WHITE)))?;
        marks.iter().try_for_each(|&mark| self.mark(mark, colour, marker))
    }

    fn mark(&self, Mark { at, ends: (low, high), doubt }: Mark, colour: RGBColor, marker: Marker) -> Drawn {
        let (x, corners) = (at.0, around(at, marker));
        match doubt {
            Doubt::None if marker == MARKERS[0] => self.0.draw(&Circle::new(at, px(7) / 2, colour.filled())),
            Doubt::None => self.0.draw(&Polygon::new(corners, colour)),
            Doubt::Estimate(_) => self.stroke(&[&corners[..], &corners[..2]].concat(), colour, Stroke::Thin),
            Doubt::UpTo(_) => {
                // However narrow it is, a bracket must not pass for a point.
                let spare = (px(7) - (low - high)).max(0) / 2;
                let (low, high) = ((x, low + spare), (x, high - spare));
                let parts =
                    [around(low, &[(-5, 0), (5, 0)]), vec![low, high], around(high, &[(-5, 0), (5, 0)])];
                parts.iter().try_for_each(|part| self.stroke(part, colour, Stroke::Solid))
            }
            Doubt::AtLeast => {
                let parts: [Marker; 3] =
                    [&[(-4, 0), (4, 0)], &[(0, 0), (0, -11)], &[(-4, -6), (0, -11), (4, -6)]];
                parts.iter().try_for_each(|part| self.stroke(&around(at, part), colour, Stroke::Solid))
            }
        }
    }

    pub(super) fn stroke(&self, path: &[Pixel], colour: RGBColor, stroke: Stroke) -> Drawn {
        let solid = |style: ShapeStyle| self.0.draw(&PathElement::new(path, style));
        let broken = |dash, gap, width| {
            self.0.draw(&DashedPathElement::new(path.to_vec(), px(dash), px(gap), colour.stroke_width(width)))
        };
        match stroke {
            Stroke::None => Ok(()),
            Stroke::Thin => solid(colour.stroke_width(GRAIN)),
            Stroke::Solid => solid(colour.stroke_width(GRAIN * 7 / 4)),
            Stroke::Ribbon => solid(colour.mix(0.35).stroke_width(7 * GRAIN)),
            Stroke::Dashed => broken(5, 4, GRAIN),
            Stroke::Dotted => broken(2, 5, 2 * GRAIN),
        }
    }

    pub(super) fn text(&self, text: &str, at: Pixel, size: u32, side: HPos, ink: RGBColor) -> Drawn {
        self.0.draw_text(text, &font(size * GRAIN).color(&ink).pos(Pos::new(side, VPos::Center)), at)
    }
}

fn around((x, y): Pixel, offsets: &[Pixel]) -> Vec<Pixel> {
    offsets.iter().map(|&(right, down)| (x + px(right), y + px(down))).collect()
}
