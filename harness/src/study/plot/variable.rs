//! What an axis shows: a formula over the quantities of claims.

use crate::Result;
use crate::figures::Estimate;
use crate::report::study::{B_AXIS, COST_AXIS, N_AXIS, Role};
use crate::rows::{Doubt, Reading, Record};
use crate::study::formula::{self, Span, Term};
use crate::study::quantity::{self, Quantity, Source};
use crate::usage;

pub(super) struct Variable {
    pub(super) text: String,
    term: Term,
    known: Vec<Quantity>,
    /// Indices into `known`.
    used: Vec<usize>,
}

/// The formulas of a list. A comma inside brackets or between digits is left to the parser.
pub(super) fn split(list: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut end, mut previous) = (0, 0, ' ');
    list.split(move |letter: char| {
        end += letter.len_utf8();
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        let is_in_number =
            previous.is_ascii_digit() && list[end..].starts_with(|next: char| next.is_ascii_digit());
        previous = letter;
        letter == ',' && depth == 0 && !is_in_number
    })
}

impl Variable {
    pub(super) fn parse(flag: &str, text: &str, parameters: &[&str]) -> Result<Self> {
        let (text, known) = (text.trim(), quantity::with_parameters(parameters));
        let names = quantity::names(&known);
        let term = formula::formula(text, 0..text.len(), &names)
            .map_err(|why| usage!("{flag}: {}", why.show(text)))?;
        let is_used =
            |index: &usize| term.contains(&|part| matches!(part, Term::Name(name) if name == index));
        Ok(Self { text: text.into(), used: (0..names.len()).filter(is_used).collect(), term, known })
    }

    /// The horizontal axis's variable, which must be given and not measured.
    pub(super) fn across(text: &str, parameters: &[&str]) -> Result<Self> {
        let x = Self::parse("-x", text, parameters)?;
        let measured = x.quantities().find(|quantity| quantity.source != Source::Point);
        match measured {
            Some(Quantity { name, .. }) => {
                Err(usage!("-x cannot use `{name}`. Use n, b, L, switches or a parameter, and put it in -y."))
            }
            None => Ok(x),
        }
    }

    fn quantities(&self) -> impl Iterator<Item = &Quantity> {
        self.used.iter().map(|&index| &self.known[index])
    }

    pub(super) fn uses(&self, name: &str) -> bool {
        self.quantities().any(|quantity| quantity.name.eq_ignore_ascii_case(name))
    }

    fn draws_on(&self, source: Source) -> bool {
        self.quantities().any(|quantity| quantity.source == source)
    }

    pub(super) fn role(&self) -> Role {
        if self.draws_on(Source::Sample) || self.draws_on(Source::Expectation) {
            Role::Mean
        } else if self.draws_on(Source::Worst) {
            Role::Worst
        } else {
            Role::Claim
        }
    }

    /// The quantity, if the formula is nothing more.
    fn name(&self) -> Option<&'static str> {
        if let Term::Name(index) = self.term { Some(self.known[index].name) } else { None }
    }

    /// What it counts in rows of this `unit`. A formula of the user's that holds no figure may count anything.
    pub(super) fn unit<'a>(&self, unit: &'a str) -> Option<&'a str> {
        match self.name() {
            Some(name) if name.starts_with("cost") => Some(COST_AXIS),
            Some(name) if name.ends_with("rounds") => Some("rounds"),
            Some("s" | "switches") => Some("switches"),
            Some("runs") => Some("runs"),
            _ => self.quantities().any(|quantity| quantity.source != Source::Point).then_some(unit),
        }
    }

    /// Its name in a legend.
    pub(super) fn label(&self) -> String {
        match self.name() {
            Some("worst" | "t_b") => "worst case".into(),
            Some("formula") => "paper's formula".into(),
            Some("lower_bound") => "paper's lower bound".into(),
            _ => self.text.replace('_', " "),
        }
    }

    /// Its name on an axis of its own.
    pub(super) fn axis(&self, unit: Option<&str>) -> String {
        match (self.name(), unit) {
            (Some("n"), _) => N_AXIS.into(),
            (Some("b"), _) => B_AXIS.into(),
            (Some("cost"), _) => COST_AXIS.into(),
            (Some("worst" | "t_b"), Some(unit)) => format!("worst-case {unit}"),
            (Some("mean" | "exact_mean"), Some(unit)) => format!("mean {unit}"),
            (Some(name), Some(unit)) if name != unit => format!("{} ({unit})", self.label()),
            _ => self.label(),
        }
    }

    /// Its value in `row`, given the row of the `worst` case at the same point.
    pub(super) fn reading(&self, row: &Record, worst: Option<&Record>) -> Option<Reading> {
        let ends = |row: &Record| {
            let mut values = vec![Span::from(0_u64); self.known.len()];
            for (&index, quantity) in self.used.iter().zip(self.quantities()) {
                values[index] = quantity.at(if quantity.source == Source::Worst { worst? } else { row })?;
            }
            let span = self.term.value(&|index| values[index]).ok()?;
            Some((span.low.float(), span.high.float()))
        };
        let (low, high) = ends(row)?;
        let Some(sample) = row.estimate.filter(|_| self.draws_on(Source::Sample)) else {
            let doubt = if high.is_finite() { Doubt::UpTo(high) } else { Doubt::AtLeast };
            return Some(Reading { value: low, doubt: if low == high { Doubt::None } else { doubt } });
        };
        let middle = Estimate { interval: Some((sample.mean, sample.mean)), ..sample };
        let (value, _) = ends(&Record { estimate: Some(middle), expectation: None, ..row.clone() })?;
        let doubt = Doubt::Estimate(Some((low, high)).filter(|_| (high - low).is_finite()));
        Some(Reading { value, doubt: if sample.capped > 0 { Doubt::AtLeast } else { doubt } })
    }
}
