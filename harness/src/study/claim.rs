//! Testing a user's inequality at every point.

use super::condition::Condition;
use super::formula::{self, Fault, Inequality, Span};
use super::quantity::{self, Quantity, Source};
use super::results::Results;
use super::settings::{as_flags, quoted};
use crate::analysis::sample;
use crate::figures::{Estimate, Verdict};
use crate::input;
use crate::rows::{Failure, Point, Record, Set};
use crate::schedule::Scheduler;
use std::borrow::Cow;

/// An inequality, perhaps after the protocols and schedulers that it is about, and before a condition:
/// `fast: worst == 3b + 2 if b >= 2n`.
pub(crate) struct Claim {
    pub(crate) text: String,
    /// The protocols that it is about. None means all.
    protocols: Vec<String>,
    /// The schedulers whose samples it is about. None means all.
    schedulers: Vec<Scheduler>,
    /// The units that it is about. None means all.
    pub(crate) units: Vec<String>,
    inequality: Inequality,
    condition: Option<Condition>,
    known: Vec<Quantity>,
    /// Indices into `known`.
    used: Vec<usize>,
}

/// The verdict on a claim at one point.
pub(crate) struct Judgement {
    pub(crate) point: Point,
    pub(crate) verdict: Verdict,
    /// The weakest kind of figure that it rests on: `exact`, `bracket`, `estimate` or `user`.
    pub(crate) basis: Option<&'static str>,
    /// The inequality with values in place of formulas, or why there are none.
    pub(crate) values: String,
    settings: String,
}

/// A claim's verdicts.
#[derive(Default)]
pub(crate) struct Outcome {
    pub(crate) judgements: Vec<Judgement>,
    /// What the reader should know about them, and about the points that have none.
    pub(crate) remarks: Vec<String>,
}

impl Claim {
    /// Reads a claim, which may name any of `protocols` and `parameters`.
    pub(crate) fn parse(text: &str, protocols: &[&str], parameters: &[&str]) -> Result<Self, String> {
        let text = text.trim();
        let start = text.find(':').map_or(0, |colon| colon + 1);
        let known = quantity::with_parameters(parameters);
        let names = quantity::names(&known);
        let show = |fault: Fault| fault.show(text);
        let word = formula::find_if(text, start..text.len()).map_err(show)?;
        let end = word.as_ref().map_or(text.len(), |word| word.start);
        // Papers put a comma before the condition.
        let end = text[..end].trim_end().strip_suffix(',').filter(|_| word.is_some()).map_or(end, str::len);
        let inequality = Inequality::parse(text, start..end, &names).map_err(show)?;
        let condition = word
            .map(|word| Condition::within(text, word.end..text.len(), known.clone()))
            .transpose()
            .map_err(show)?;
        let used = (0..names.len()).filter(|&name| inequality.uses(name)).collect();
        let mut claim = Self {
            text: text.into(),
            protocols: Vec::new(),
            schedulers: Vec::new(),
            units: Vec::new(),
            inequality,
            condition,
            known,
            used,
        };
        for name in text[..start].strip_suffix(':').into_iter().flat_map(|scope| scope.split(',')) {
            claim.narrow(name, protocols).map_err(|why| Fault::new(0..start, why).show(text))?;
        }
        Ok(claim)
    }

    /// Reads a claim that a study has kept. Its protocols were known then, and need not be now.
    pub(crate) fn kept(text: &str, parameters: &[&str]) -> Result<Self, String> {
        let scope = text.split_once(':').map_or("", |(scope, _)| scope).split(',').map(str::trim);
        Self::parse(
            text,
            &scope.filter(|name| crate::input::scheduler(name).is_err()).collect::<Vec<_>>(),
            parameters,
        )
    }

    /// Adds a protocol or a scheduler to those that the claim is about.
    fn narrow(&mut self, name: &str, protocols: &[&str]) -> Result<(), String> {
        let name = name.trim();
        if let Some(&protocol) = protocols.iter().find(|known| known.eq_ignore_ascii_case(name)) {
            self.protocols.push(protocol.into());
        } else if let Ok(scheduler) = crate::input::scheduler(name) {
            self.schedulers.push(scheduler);
        } else {
            let schedulers = Scheduler::ALL.iter().map(|scheduler| scheduler.name());
            let cure =
                input::suggest(name, protocols.iter().copied().chain(schedulers.map(|name| name as &str)));
            return Err(format!("there is no protocol or scheduler `{name}`. {cure}"));
        }
        Ok(())
    }

    /// Takes these `schedulers` for the claim's own, if it names none.
    pub(crate) fn about(mut self, schedulers: &[Scheduler]) -> Self {
        if self.schedulers.is_empty() {
            self.schedulers = schedulers.into();
        }
        self
    }

    fn quantities(&self) -> impl Iterator<Item = &Quantity> {
        self.used.iter().map(|&index| &self.known[index])
    }

    fn draws_on(&self, sources: [Source; 2]) -> bool {
        self.quantities().any(|quantity| sources.contains(&quantity.source))
    }

    /// The verdict at each point of `results` that the claim is about. A missing point is open.
    pub(crate) fn check(&self, results: &Results) -> Outcome {
        let mut rows: Vec<Cow<Record>> = results.records.iter().map(Cow::Borrowed).collect();
        rows.extend(results.missing.iter().map(|point| Cow::Owned(placeholder(point))));
        let is = |row: &Record, name: &String| row.protocol.eq_ignore_ascii_case(name);
        rows.retain(|row| self.protocols.is_empty() || self.protocols.iter().any(|name| is(row, name)));
        // A row that is missing or failed may lack what the condition needs, and then stays in as open.
        rows.retain(|row| match self.condition.as_ref().map(|condition| condition.verdict(row)) {
            Some(Verdict::Open) => row.failure.is_some() && row.b.is_some() && row.switches.is_none(),
            verdict => verdict != Some(Verdict::Violated),
        });
        rows.retain(|row| {
            self.units.is_empty() || self.units.iter().any(|unit| unit.eq_ignore_ascii_case(&row.unit))
        });
        rows.sort_by(|x, y| (place(x), x.scheduler).cmp(&(place(y), y.scheduler)));

        let is_sampled = self.draws_on([Source::Sample, Source::Expectation]);
        let is_about_worst = self.draws_on([Source::Worst, Source::Paper]);
        let (mut chosen, mut spared) = (Vec::new(), 0);
        for point in rows.chunk_by(|x, y| place(x) == place(y)) {
            let (worst, samples) = point.split_at(usize::from(point[0].scheduler == Scheduler::Worst));
            for row in if is_sampled { samples } else { &point[..1] } {
                if is_sampled && !self.schedulers.is_empty() && !self.schedulers.contains(&row.scheduler) {
                    continue;
                }
                let is_unfair = row.scheduler == Scheduler::Uniform && row.b.is_some();
                if is_sampled && is_about_worst && is_unfair && self.schedulers.is_empty() {
                    spared += 1;
                    continue;
                }
                chosen.push((row, worst.first().map(AsRef::as_ref)));
            }
        }
        // An interval beside an exact mean is never believed against it, and so takes no share of the risk.
        let is_at_risk = |row: &Record| row.estimate.is_some() && row.expectation.is_none();
        let among = chosen.iter().filter(|(row, _)| is_at_risk(row)).count();
        let (mut outcome, mut lacking) = (Outcome::default(), Vec::new());
        for (row, worst) in chosen {
            match self.judge(row, worst, if is_at_risk(row) { among } else { 1 }) {
                Ok(judgement)
                    if [Some(&**row), worst]
                        .into_iter()
                        .flatten()
                        .any(|row| results.given.contains(&row.point())) =>
                {
                    outcome
                        .judgements
                        .push(Judgement { basis: judgement.basis.and(Some("user")), ..judgement });
                }
                Ok(judgement) => outcome.judgements.push(judgement),
                Err(name) => lacking.push(name),
            }
        }
        outcome.remarks = self.remarks(&outcome.judgements, lacking, spared);
        outcome
    }

    /// The verdict in `row`, or the name of a quantity that means nothing at its point. Its interval
    /// is one of `among`, which must all hold together.
    fn judge(&self, row: &Record, worst: Option<&Record>, among: usize) -> Result<Judgement, &'static str> {
        let mut values = vec![Span::from(0_u64); self.known.len()];
        let (mut basis, mut unknown) = ("exact", None);
        for (&index, quantity @ Quantity { name, source, .. }) in self.used.iter().zip(self.quantities()) {
            let row = if *source == Source::Worst { worst.ok_or(*name)? } else { row };
            let value = match *name {
                "mean" | "cost_mean" => quantity.at(&with_joint_interval(row, among)),
                _ => quantity.at(row),
            };
            match (value, &row.failure) {
                (Some(span), _) => values[index] = span,
                (None, _) if !applies(name, *source, row) => return Err(name),
                (None, Some(failure)) => unknown = Some(format!("not measured: {}", failure.why())),
                (None, None) => unknown = Some(format!("`{name}` is not known here")),
            }
            if *source == Source::Sample && row.estimate.is_some() {
                basis = "estimate";
            } else if !values[index].is_point() && basis == "exact" {
                basis = "bracket";
            }
        }
        let judged =
            || self.inequality.judge(&|index| values[index]).map_err(|why| format!("the formula {why}"));
        let (verdict, basis, values) = match unknown.map_or_else(judged, Err) {
            Ok((verdict, values)) => (verdict, Some(basis), values),
            Err(why) => (Verdict::Open, None, why),
        };
        Ok(Judgement { point: row.point(), verdict, basis, values, settings: row.settings.clone() })
    }

    fn remarks(&self, judgements: &[Judgement], mut lacking: Vec<&str>, spared: usize) -> Vec<String> {
        lacking.sort_unstable();
        let count =
            |same: &[&str]| format!("points left out because they have no `{}`: {}.", same[0], same.len());
        let mut remarks: Vec<String> = lacking.chunk_by(|x, y| x == y).map(count).collect();
        if spared > 0 {
            remarks.push(format!(
                "`uniform` samples left out, since they are not b-bounded and may exceed the worst case: \
                 {spared}. Start the claim with `uniform:` to test them."
            ));
        }
        let is_doubtful =
            |judgement: &Judgement| judgement.verdict != Verdict::Holds && judgement.basis.is_some();
        if self.quantities().any(|quantity| quantity.name == "mean") && judgements.iter().any(is_doubtful) {
            remarks.push(
                "`mean` is a confidence interval, widened so that its level holds for all the claim's points \
                 together. More runs narrow it, and `exact_mean` decides where it is known."
                    .into(),
            );
        }
        if self.inequality.has_bare_log() {
            remarks.push("`log` is the natural logarithm. Base 2 is log2(n), and L is ceil(log2(n)).".into());
        }
        remarks
    }
}

/// What the rows that a claim may compare have in common.
fn place(row: &Record) -> (&str, &Set, &str, usize, Option<u64>) {
    (&row.protocol, &row.set, &row.unit, row.n, row.b)
}

fn with_joint_interval(row: &Record, among: usize) -> Record {
    let widened = |estimate| Estimate { interval: sample::simultaneous(&estimate, among), ..estimate };
    Record { estimate: row.estimate.map(widened), ..row.clone() }
}

/// Whether a quantity that `row` lacks is merely unknown there, as opposed to meaningless.
fn applies(name: &str, source: Source, row: &Record) -> bool {
    let is_missing = row.settings.is_empty();
    match source {
        _ if name.ends_with("rounds") => {
            row.unit == "messages" && (row.estimate.is_none() || row.rounds.is_some())
        }
        _ if name == "b" => false,
        Source::Paper => is_missing,
        Source::Point => is_missing && row.b.is_some() && name.starts_with('s'),
        _ => !name.starts_with("cost") || row.switches.is_some() || (is_missing && row.b.is_some()),
    }
}

/// A row for a point that has none.
fn placeholder(point: &Point) -> Record {
    let failure = Some(Failure::Limit("its row is missing".into()));
    Record { failure, ..Record::at(point.clone()) }
}

impl Judgement {
    /// The violation with the least n, and then the least b.
    pub(crate) fn smallest_violation(judgements: &[Self]) -> Option<&Self> {
        let violations = judgements.iter().filter(|judgement| judgement.verdict == Verdict::Violated);
        violations.min_by_key(|judgement| (judgement.point.n, judgement.point.b))
    }

    /// How many of `judgements` have this verdict.
    pub(crate) fn count(judgements: &[Self], verdict: Verdict) -> usize {
        judgements.iter().filter(|judgement| judgement.verdict == verdict).count()
    }

    /// The command that shows the figure behind the verdict.
    pub(crate) fn evidence(&self) -> String {
        repeat(&self.point, &self.settings)
    }
}

/// The command that measures a point again, and saves a run of it.
pub(super) fn repeat(point: &Point, settings: &str) -> String {
    let Point { protocol, set, n, b, scheduler, unit } = point;
    let command = match scheduler {
        Scheduler::Worst => "worst",
        Scheduler::Adversary | Scheduler::Ally => "expect",
        _ => "sample",
    };
    let mut words = vec![format!("conclave {command} {} -n {n}", quoted(protocol))];
    words.extend(b.filter(|_| scheduler.uses_bound()).map(|b| format!("-b {b}")));
    words.extend((command != "worst").then(|| format!("--scheduler {}", scheduler.name())));
    words.extend(set.values().map(|(name, value)| format!("--set {}", quoted(&format!("{name}={value}")))));
    words.extend(
        (unit != if b.is_some() { "steps" } else { "messages" })
            .then(|| format!("--measure {}", quoted(unit))),
    );
    words.extend((command != "expect").then(|| as_flags(settings)));
    words.join(" ") + " --witness run.witness"
}
