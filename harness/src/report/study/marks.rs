//! Curves, markers and error bars, and how each is drawn.

use crate::figures::{Estimate, Worst};
use crate::report::canvas::{Area, Drawn, PALETTE};
use plotters::element::DashedPathElement;
use plotters::prelude::*;

/// The colour of what belongs to no protocol or scheduler.
pub(super) const GREY: RGBColor = RGBColor(105, 105, 105);
/// The markers of a series with more points than this keep [`MARKER_GAP`] apart, so that it stays a curve.
const DENSE: usize = 24;
const MARKER_GAP: i32 = 12;

type Pixel = (i32, i32);

/// How a series' points are joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stroke {
    None,
    Thin,
    Solid,
    Dashed,
    Dotted,
}

/// What stands at each point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Marker {
    None,
    Circle,
    Square,
    Diamond,
    Triangle,
    Wedge,
    Bow,
    Cross,
    Dash,
}

/// The look of a series. Series differ in shape as well as in colour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Style(pub(super) RGBColor, pub(super) Stroke, pub(super) Marker);

impl Style {
    /// The look of protocol number `index`, where protocols share a panel.
    pub(super) fn of_protocol(index: usize, stroke: Stroke) -> Self {
        let markers =
            [Marker::Circle, Marker::Square, Marker::Diamond, Marker::Triangle, Marker::Wedge, Marker::Bow];
        // The palette's last colour, yellow, is too faint for a line.
        Self(PALETTE[index % (PALETTE.len() - 1)], stroke, markers[index % markers.len()])
    }
}

/// What is known of a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Doubt {
    None,
    /// An estimate, with its confidence interval.
    Interval(f64, f64),
    /// The value is a bracket's lower end, and this is its upper end.
    UpTo(f64),
    /// The true value may be any amount higher.
    AtLeast,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Point {
    pub(super) x: f64,
    pub(super) y: f64,
    pub(super) doubt: Doubt,
}

impl Point {
    pub(super) fn sure(x: f64, y: f64) -> Self {
        Self { x, y, doubt: Doubt::None }
    }

    pub(super) fn of_worst(x: f64, worst: Worst) -> Option<Self> {
        let doubt = match worst.upper() {
            _ if worst.is_exact() => Doubt::None,
            Some(upper) => Doubt::UpTo(upper as f64),
            None => Doubt::AtLeast,
        };
        Some(Self { x, y: worst.lower()? as f64, doubt })
    }

    pub(super) fn of_estimate(x: f64, estimate: Estimate) -> Self {
        let doubt = match estimate.interval {
            _ if estimate.capped > 0 => Doubt::AtLeast,
            Some((low, high)) => Doubt::Interval(low, high),
            None => Doubt::None,
        };
        Self { x, y: estimate.mean, doubt }
    }

    pub(super) fn times(self, factor: f64) -> Self {
        let doubt = match self.doubt {
            Doubt::Interval(low, high) => Doubt::Interval(low * factor, high * factor),
            Doubt::UpTo(upper) => Doubt::UpTo(upper * factor),
            other => other,
        };
        Self { x: self.x, y: self.y * factor, doubt }
    }

    /// The lowest and highest values drawn.
    pub(super) fn extent(self) -> (f64, f64) {
        match self.doubt {
            Doubt::Interval(low, high) => (low, high),
            Doubt::UpTo(upper) => (self.y, upper),
            Doubt::None | Doubt::AtLeast => (self.y, self.y),
        }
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
        let mut points: Vec<Point> = points.into_iter().filter(|point| point.y.is_finite()).collect();
        points.sort_by(|a, b| a.x.total_cmp(&b.x));
        points.dedup();
        Self { label: label.into(), style, points }
    }
}

/// Draws marks at pixels of a whole picture.
pub(super) struct Pen<'a, 'b> {
    pub(super) area: &'a Area<'b>,
    pub(super) scale: u32,
}

impl Pen<'_, '_> {
    /// A length at scale 1, in pixels.
    pub(super) fn px(&self, length: i32) -> i32 {
        length * self.scale as i32
    }

    /// Draws a series, whose values `place` turns into pixels.
    pub(super) fn series(&self, series: &Series, place: &dyn Fn(f64, f64) -> Pixel) -> Drawn {
        let Style(colour, stroke, mut marker) = series.style;
        let edge = |y: fn(&Point) -> f64| thinned(series.points.iter().map(|point| place(point.x, y(point))));
        let path = edge(|point| point.y);
        let (low, high) = (edge(|point| point.extent().0), edge(|point| point.extent().1));
        if stroke != Stroke::None && low != high {
            let band: Vec<Pixel> = low.into_iter().chain(high.into_iter().rev()).collect();
            self.area.draw(&Polygon::new(band, colour.mix(0.18)))?;
        }
        self.stroke(&path, colour, stroke)?;
        if path.len() == 1 && marker == Marker::None {
            marker = Marker::Dash;
        }
        let gap = if series.points.len() > DENSE { self.px(MARKER_GAP) } else { 0 };
        let mut last: Option<Pixel> = None;
        for point in series.points.iter().filter(|_| marker != Marker::None) {
            let at = place(point.x, point.y);
            if last.is_none_or(|last| (at.0 - last.0).max((at.1 - last.1).abs()) >= gap) {
                let (low, high) = point.extent();
                let bar = (place(point.x, low).1, place(point.x, high).1);
                self.point(at, bar, point.doubt, Style(colour, stroke, marker))?;
                last = Some(at);
            }
        }
        Ok(())
    }

    /// Draws a marker, and a bar between two heights if they differ.
    pub(super) fn point(&self, (x, y): Pixel, bar: (i32, i32), doubt: Doubt, style: Style) -> Drawn {
        let Style(colour, stroke, marker) = style;
        let around = |offsets: &[Pixel], y| -> Vec<Pixel> {
            offsets.iter().map(|&(dx, dy)| (x + self.px(dx), y + self.px(dy))).collect()
        };
        if bar.0 - bar.1 > self.px(3) {
            self.stroke(&[(x, bar.0), (x, bar.1)], colour, Stroke::Thin)?;
            for end in [bar.0, bar.1] {
                self.stroke(&around(&[(-3, 0), (3, 0)], end), colour, Stroke::Thin)?;
            }
        }
        if doubt == Doubt::AtLeast {
            self.stroke(&around(&[(0, 0), (0, -11), (-3, -7), (0, -11), (3, -7)], y), colour, Stroke::Thin)?;
        }
        let fill = if matches!(doubt, Doubt::UpTo(_) | Doubt::AtLeast) { WHITE } else { colour };
        let corners: &[Pixel] = match marker {
            Marker::None => return Ok(()),
            Marker::Dash => return self.stroke(&around(&[(-16, 0), (16, 0)], y), colour, stroke),
            Marker::Cross => {
                let arms = [(-4, -4), (4, 4), (0, 0), (4, -4), (-4, 4)];
                return self.stroke(&around(&arms, y), colour, Stroke::Thin);
            }
            Marker::Circle => {
                self.area.draw(&Circle::new((x, y), self.px(5), colour.filled()))?;
                return self.area.draw(&Circle::new((x, y), self.px(4), fill.filled()));
            }
            Marker::Square => &[(-3, -3), (3, -3), (3, 3), (-3, 3), (-3, -3)],
            Marker::Diamond => &[(0, -4), (4, 0), (0, 4), (-4, 0), (0, -4)],
            Marker::Triangle => &[(0, -4), (4, 3), (-4, 3), (0, -4)],
            Marker::Bow => &[(-4, -4), (4, 4), (4, -4), (-4, 4), (-4, -4)],
            Marker::Wedge => &[(0, 4), (4, -3), (-4, -3), (0, 4)],
        };
        self.area.draw(&Polygon::new(around(corners, y), fill))?;
        self.stroke(&around(corners, y), colour, Stroke::Thin)
    }

    pub(super) fn stroke(&self, path: &[Pixel], colour: RGBColor, stroke: Stroke) -> Drawn {
        let line = |width: u32| colour.stroke_width(width * self.scale);
        let dashes = |dash, gap| DashedPathElement::new(path.to_vec(), self.px(dash), self.px(gap), line(2));
        match stroke {
            _ if path.len() < 2 => Ok(()),
            Stroke::None => Ok(()),
            Stroke::Thin => self.area.draw(&PathElement::new(path, line(1))),
            Stroke::Solid => self.area.draw(&PathElement::new(path, line(2))),
            Stroke::Dashed => self.area.draw(&dashes(7, 5)),
            Stroke::Dotted => self.area.draw(&dashes(2, 4)),
        }
    }
}

fn thinned(pixels: impl Iterator<Item = Pixel>) -> Vec<Pixel> {
    let mut path: Vec<Pixel> = pixels.collect();
    path.dedup();
    path
}
