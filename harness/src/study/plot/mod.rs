//! One chosen figure of a study, for a manuscript or a notebook.

mod length;
mod variable;

use super::Selection;
use crate::report::canvas::{self, Scale};
use crate::report::study::{Chart, Colours, Curve, Figure, Grid, Role, Slice, site};
use crate::rows::{Point, Record, by_series, named_by_set, parameters};
use crate::schedule::Scheduler;
use crate::usage;
use crate::{Result, output};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use variable::Variable;

const MAX_CURVES: usize = 48;
const NARROW: &str = "Choose fewer with --where, --protocol or --scheduler.";

/// A figure with one pair of axes. Its fields are the flags of `conclave plot`.
///
/// ```
/// use conclave::study::{Plot, Study};
///
/// let study = Study { protocols: vec!["fast".into()], n: "2..5".into(), ..Study::default() };
/// let records = study.measure(&conclave::builtin(), &conclave::Silent)?;
/// assert!(Plot::new("n", "worst,formula").svg(&records)?.starts_with("<svg"));
/// # Ok::<(), conclave::Error>(())
/// ```
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Plot {
    /// What runs across: n, b, switches, or a formula in them
    #[arg(short, value_name = "FORMULA", default_value = "n")]
    pub x: String,
    /// What runs up: worst, mean, exact_mean, cost, formula, or any side of a claim. A list draws each
    #[arg(short, value_name = "FORMULA,...", default_value = "worst")]
    pub y: Vec<String>,
    /// The rows to draw.
    #[command(flatten)]
    pub rows: Selection,
    /// `column` (85mm), `page` (175mm), or a length in mm, cm, in, pt or px [default: column]
    #[arg(long, value_name = "LENGTH")]
    pub width: Option<String>,
    /// The height without the legend [default: 0.7 of the width, up to 85mm]
    #[arg(long, value_name = "LENGTH")]
    pub height: Option<String>,
    /// A title to draw above the axes [default: none]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub title: Option<String>,
    /// The horizontal axis's label
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub x_label: Option<String>,
    /// The vertical axis's label
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub y_label: Option<String>,
    /// The horizontal axis's scale
    #[arg(long, value_enum, default_value_t, ignore_case = true, value_name = "SCALE")]
    pub x_scale: Scale,
    /// The vertical axis's scale
    #[arg(long, value_enum, default_value_t, ignore_case = true, value_name = "SCALE")]
    pub y_scale: Scale,
}

/// A curve with the parts of its label: protocol, variable, scheduler and cut.
type Labelled<'a> = ([String; 4], Curve<'a>);

impl Plot {
    /// `y` against `x`, of all rows, one column wide.
    pub fn new(x: &str, y: &str) -> Self {
        Self { x: x.into(), y: vec![y.into()], ..Self::default() }
    }

    /// The figure of these `records` as an SVG document.
    pub fn svg(&self, records: &[Record]) -> Result<String> {
        canvas::svg(&self.figure(records)?)
    }

    /// Writes the figure as SVG, PNG or PDF, as the name ends. It replaces nothing but a picture.
    pub fn save(&self, records: &[Record], path: &Path) -> Result<()> {
        canvas::check_name(path)?;
        output::guard(path, output::PICTURE)?;
        canvas::save(&self.figure(records)?, path)
    }

    fn figure(&self, whole: &[Record]) -> Result<Figure> {
        let (size, rows) =
            (length::size(self.width.as_deref(), self.height.as_deref())?, self.rows.pick(whole)?);
        let parameters = parameters(whole);
        let x = Variable::across(&self.x, &parameters)?;
        // Along a parameter, it is n that tells curves apart.
        let is_along_set = !x.uses("n") && parameters.iter().any(|name| x.uses(name));
        let mut study = named_by_set(rows.iter().copied(), &|name| !x.uses(name));
        if is_along_set && study.iter().any(|row| row.n != study[0].n) {
            study.iter_mut().for_each(|row| row.protocol += &format!(" n={}", row.n));
        }
        let (study, rows) = (&study[..], Vec::from_iter(&study));
        let ys = self
            .y
            .iter()
            .flat_map(|list| variable::split(list))
            .map(|text| Variable::parse("-y", text, &parameters));
        let ys: Vec<Variable> = ys.collect::<Result<_>>()?;
        let (mut curves, mut units) = (Vec::new(), BTreeSet::new());
        for y in &ys {
            let own = self::curves(&rows, &x, y)?;
            if own.is_empty() {
                let cure = "Sweep the protocols and schedulers whose figures it uses.";
                return Err(usage!(
                    "no point has finite values of both `{}` and `{}`. {cure}",
                    x.text,
                    y.text
                ));
            }
            units.extend(own.iter().filter_map(|(unit, _)| y.unit(unit)));
            curves.extend(own.into_iter().map(|(_, curve)| curve));
        }
        let units = Vec::from_iter(units);
        if let [first, second, ..] = units[..] {
            return Err(usage!(
                "{first} and {second} cannot share an axis. Choose one with --measure or -y."
            ));
        } else if curves.len() > MAX_CURVES {
            return Err(usage!("that is {} curves, and the most is {MAX_CURVES}. {NARROW}", curves.len()));
        }
        let points = || curves.iter().flat_map(|(_, curve)| &curve.points);
        let x_fails = self.x_scale == Scale::Logarithmic && points().any(|point| point.0 <= 0.0);
        if x_fails || self.y_scale == Scale::Logarithmic && points().any(|point| point.1.value <= 0.0) {
            let axis = if x_fails { "x" } else { "y" };
            return Err(usage!(
                "--{axis}-scale log cannot show values of 0 or less. Use linear, or --where."
            ));
        }
        let x_name = self.x_label.clone().unwrap_or_else(|| x.axis(None));
        let y_name = self.y_label.clone().unwrap_or_else(|| match (&ys[..], units.first()) {
            ([only], unit) => only.axis(unit.copied()),
            (_, unit) => unit.map_or("value".into(), ToString::to_string),
        });
        let chart = Chart {
            description: self.title.clone().unwrap_or_else(|| format!("{y_name} against {x_name}")),
            title: self.title.clone().unwrap_or_default(),
            x: (x_name, self.x_scale),
            y: (y_name, self.y_scale),
            typed: [self.x_label.clone(), self.y_label.clone()],
            size,
            curves: labelled(curves),
        };
        chart
            .figure(&Colours::of(if parameters.is_empty() { whole } else { study }))
            .ok_or_else(|| usage!("-y: there is nothing to draw. Add -y worst."))
    }
}

/// The curves of `y`, each with the unit of its rows.
fn curves<'a>(rows: &[&'a Record], x: &Variable, y: &Variable) -> Result<Vec<(&'a str, Labelled<'a>)>> {
    let place = |row: &'a Record| (Point { scheduler: Scheduler::Worst, ..row.point() }, &row.unit);
    let worst: BTreeMap<_, _> =
        rows.iter().filter(|row| row.worst.is_some()).map(|&row| (place(row), row)).collect();
    let role = y.role();
    let (mut curves, mut drawn) = (Vec::new(), BTreeSet::new());
    for key in by_series(rows.iter().copied()).into_keys() {
        // Only means differ between schedulers.
        let is_new = drawn.insert((key.protocol, key.unit, (role == Role::Mean).then_some(key.scheduler)));
        if !is_new {
            continue;
        }
        let point = |&row: &&'a Record| {
            let point = (x.reading(row, None)?.value, y.reading(row, worst.get(&place(row)).copied())?);
            (point.0 + point.1.value).is_finite().then_some((row, point))
        };
        let points: Vec<_> = rows.iter().filter(|row| row.series() == key).filter_map(point).collect();
        let grid = Grid::of(points.iter().filter_map(|(row, _)| site(row)));
        let cuts: Vec<Slice> = match x.uses("b") {
            _ if grid.is_empty() => vec![Slice::Whole],
            true => grid.sizes.iter().map(|&(n, _)| Slice::AtSize(n)).collect(),
            false => grid.lines.iter().map(|&(line, _)| Slice::Along(line)).collect(),
        };
        if cuts.len() > MAX_CURVES {
            return Err(usage!(
                "{} has {} curves, and the most is {MAX_CURVES}. {NARROW}",
                key.protocol,
                cuts.len()
            ));
        }
        let along = |cut: &Slice| -> Vec<_> {
            points.iter().filter(|(row, _)| cut.place(row).is_some()).map(|&(_, point)| point).collect()
        };
        let mut own: Vec<_> = cuts.iter().map(|cut| (cut.label().unwrap_or_default(), along(cut))).collect();
        // A scheduler that ignores b gives one curve on every line.
        if own.len() > 1 && own.iter().all(|(_, points)| *points == own[0].1) {
            own = vec![(String::new(), own.swap_remove(0).1)];
        }
        for (cut, points) in own.into_iter().filter(|(_, points)| !points.is_empty()) {
            let under = if role == Role::Mean { key.scheduler.name() } else { "" };
            let parts = [key.protocol.into(), y.label(), under.into(), cut];
            curves.push((
                key.unit,
                (parts, Curve { protocol: key.protocol, label: String::new(), role, points }),
            ));
        }
    }
    Ok(curves)
}

/// Labels each curve with what tells it from the others, or with its protocol and cut if it is alone.
fn labelled(curves: Vec<Labelled>) -> Vec<Curve> {
    let varies = [0, 1, 2, 3].map(|part| curves.iter().any(|(parts, _)| parts[part] != curves[0].0[part]));
    let shown = if varies.contains(&true) { varies } else { [true, false, true, true] };
    let label = |(parts, curve): ([String; 4], _)| {
        let parts = parts.iter().zip(shown).filter(|(part, is_shown)| *is_shown && !part.is_empty());
        Curve { label: parts.map(|(part, _)| part.as_str()).collect::<Vec<_>>().join(", "), ..curve }
    };
    curves.into_iter().map(label).collect()
}
