//! One panel of chosen curves, for a manuscript.

use super::figure::Figure;
use super::marks::{Colours, Point, Series, Stroke, Style};
use super::panel::Panel;
use crate::report::canvas::Scale;
use plotters::style::RGBColor;

/// What a curve shows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Worst,
    Mean,
    /// A formula that holds no measurement.
    Claim,
}

pub(crate) struct Curve<'a> {
    pub(crate) protocol: &'a str,
    pub(crate) label: String,
    pub(crate) role: Role,
    pub(crate) points: Vec<Point>,
}

pub(crate) struct Chart<'a> {
    /// What a screen reader says.
    pub(crate) description: String,
    /// What is drawn above the axes. It may be empty.
    pub(crate) title: String,
    pub(crate) x: (String, Scale),
    pub(crate) y: (String, Scale),
    /// The labels across and up, where they must stand just as they were typed.
    pub(crate) typed: [Option<String>; 2],
    /// In pixels, without the legend.
    pub(crate) size: (u32, u32),
    pub(crate) curves: Vec<Curve<'a>>,
}

impl Chart<'_> {
    /// The figure, unless it has no finite point.
    pub(crate) fn figure(self, colours: &Colours) -> Option<Figure> {
        let series = |(index, curve): (usize, &Curve)| {
            let is_like = |other: &&Curve| (other.role == Role::Claim) == (curve.role == Role::Claim);
            let earlier = self.curves[..index].iter().filter(is_like);
            let kin = earlier.clone().filter(|other| other.protocol == curve.protocol).count();
            let colour = shade(colours.get(curve.protocol), kin);
            let style = match curve.role {
                Role::Worst => Style::shaped(colour, Stroke::Solid, earlier.count()),
                Role::Mean => Style::shaped(colour, Stroke::Thin, earlier.count()),
                Role::Claim => Style(colour, [Stroke::Ribbon, Stroke::Dotted][kin % 2], None),
            };
            Series::new(&curve.label, style, curve.points.iter().copied())
        };
        let series = self.curves.iter().enumerate().map(series).collect();
        let mut panel = Panel::scaled(self.title, (&self.x.0, self.x.1), (&self.y.0, self.y.1), series);
        let [across, up] = self.typed;
        (panel.x.0, panel.y.0) = (across.unwrap_or(panel.x.0), up.unwrap_or(panel.y.0));
        Some(Figure { panel_size: self.size, ..Figure::of_curves(&self.description, "", vec![panel], 1)? })
    }
}

/// A protocol's colour for its first curve, and darker and lighter ones for the next.
fn shade(RGBColor(red, green, blue): RGBColor, index: usize) -> RGBColor {
    let (towards, share) = [(0.0, 0.0), (0.0, 0.4), (255.0, 0.4), (0.0, 0.7)][index % 4];
    let mix = |part: u8| (f64::from(part) * (1.0 - share) + towards * share) as u8;
    RGBColor(mix(red), mix(green), mix(blue))
}
