//! Study files, and the flags that override them.

use super::grid::Grid;
use super::task::{SMALL_WITHOUT_VIEW, lacks_view};
use super::{Claim, Study, plan};
use crate::analysis::sample::{self, Until};
use crate::error::usage;
use crate::schedule::Scheduler;
use crate::{Catalog, Result, input};
use std::{collections::BTreeMap, path::Path};
use toml::{Spanned, Value};

const MAX_BYTES: u64 = 1 << 20;
const FORMAT: &str = "1";
const KEYS: [&str; 12] = [
    "title",
    "protocols",
    "n",
    "b",
    "schedulers",
    "runs",
    "precision",
    "seed",
    "confidence",
    "effort",
    "claims",
    "format",
];

/// The settings that a file or a command line gives.
#[derive(clap::Args, Default)]
pub(crate) struct Overrides {
    /// The protocols, or `all` [default: those over shared memory]
    #[arg(long, alias = "protocols", value_name = "A,B", value_delimiter = ',')]
    protocol: Option<Vec<String>>,
    /// The numbers of processes, such as 8, 2,4,8, 2..8, 10..100:10 or 2..128:x2 [default: 2..8, or 2..4 for a protocol with no view]
    #[arg(short, value_name = "GRID")]
    n: Option<String>,
    /// The fairness bounds. Each may be a formula in n, as in n,n+1,2n or n..3n [default: n..4n:n]
    #[arg(short, value_name = "GRID")]
    b: Option<String>,
    /// Any of worst, bounded, uniform and round-robin [default: worst,bounded,uniform]
    #[arg(long, alias = "schedulers", value_name = "A,B", value_delimiter = ',', value_parser = Scheduler::named)]
    scheduler: Option<Vec<Scheduler>>,
    /// Runs in each sample [default: 1000]
    #[arg(long, value_name = "R", value_parser = positive, conflicts_with = "precision")]
    runs: Option<u64>,
    /// Sample until each interval is within this share of its mean, such as 1%
    #[arg(long, value_name = "P", value_parser = sample::parse_precision)]
    precision: Option<f64>,
    /// The seed of every sample [default: 1]
    #[arg(long, value_name = "K", value_parser = count)]
    seed: Option<u64>,
    /// The confidence level of the intervals [default: 95%]
    #[arg(long, value_name = "C", value_parser = sample::parse_confidence)]
    confidence: Option<f64>,
    #[arg(long, value_name = "M", value_parser = count, help = effort_help())]
    effort: Option<u64>,
    /// An inequality for the report to test, as `check` takes it. Give the flag again for more
    #[arg(long, allow_hyphen_values = true)]
    claim: Option<Vec<String>>,
    /// The report's title
    #[arg(long, allow_hyphen_values = true)]
    title: Option<String>,
}

impl Overrides {
    /// The study that these flags ask for, with `file` and then the defaults for whatever they leave out.
    pub(crate) fn study(self, file: Self, catalog: &Catalog) -> Result<Study> {
        let gives_n = self.n.is_some() || file.n.is_some();
        let mut study = self.over(file.over(Study::default()));
        if !gives_n && plan::entries(&study.protocols, catalog)?.into_values().any(lacks_view) {
            study.n = format!("2..{SMALL_WITHOUT_VIEW}");
        }
        Ok(study)
    }

    /// `study`, with these settings in place of its own.
    fn over(self, study: Study) -> Study {
        Study {
            title: self.title.unwrap_or(study.title),
            protocols: self.protocol.unwrap_or(study.protocols),
            n: self.n.unwrap_or(study.n),
            b: self.b.unwrap_or(study.b),
            schedulers: self.scheduler.unwrap_or(study.schedulers),
            until: self.runs.map(Until::Runs).or(self.precision.map(Until::Precision)).unwrap_or(study.until),
            seed: self.seed.unwrap_or(study.seed),
            confidence: self.confidence.unwrap_or(study.confidence),
            effort: self.effort.unwrap_or(study.effort),
            claims: self.claim.unwrap_or(study.claims),
        }
    }

    /// The settings in a study file.
    pub(crate) fn read(path: &Path, catalog: &Catalog) -> Result<Self> {
        let text = input::read_text(path, MAX_BYTES)?;
        Self::parse(&text, catalog).map_err(|(at, why)| {
            let line = input::line_of(&text, at);
            usage!("{}, line {line}: {why}", path.display())
        })
    }

    /// An error comes with its place in `text`.
    fn parse(text: &str, catalog: &Catalog) -> Result<Self, (usize, String)> {
        let table: BTreeMap<Spanned<String>, Value> = toml::from_str(text).map_err(|error| {
            let hint =
                r#"Each setting is a line such as runs = 100, with text in straight quotes: n = "2..8"."#;
            (error.span().map_or(0, |span| span.start), format!("{}. {hint}", error.message().trim_end()))
        })?;
        if table.is_empty() {
            return Err((0, r#"the file has no settings. Add some, such as n = "2..8"."#.into()));
        }
        let mut lines = Vec::from_iter(table);
        lines.sort_by_key(|(key, _)| key.span().start);
        let (mut settings, mut seen) = (Self::default(), Vec::new());
        for (written, value) in lines {
            let refuse = |why: String| (written.span().start, why);
            let key = key_named(written.get_ref(), &value).map_err(refuse)?;
            if seen.contains(&key) {
                return Err(refuse(format!("`{key}` is given twice. Keep one.")));
            }
            seen.push(key);
            settings.set(key, &value, catalog).map_err(|why| refuse(format!("`{key}`: {why}")))?;
            if settings.runs.is_some() && settings.precision.is_some() {
                return Err(refuse("`runs` and `precision` both say when to stop. Keep one.".into()));
            }
        }
        Ok(settings)
    }

    fn set(&mut self, key: &str, value: &Value, catalog: &Catalog) -> Result<(), String> {
        match key {
            "title" => self.title = Some(word(value)?),
            "protocols" => {
                let names = names(value)?;
                plan::entries(&names, catalog).map_err(|error| error.to_string())?;
                self.protocol = Some(names);
            }
            "n" => self.n = Some(grid(value, &[])?),
            "b" => self.b = Some(grid(value, &["n"])?),
            "schedulers" => {
                let schedulers =
                    names(value)?.iter().map(|name| Scheduler::named(name)).collect::<Result<_, _>>();
                self.scheduler = Some(schedulers?);
            }
            "runs" => self.runs = Some(positive(&word(value)?)?),
            "precision" => self.precision = Some(sample::parse_precision(&word(value)?)?),
            "seed" => self.seed = Some(count(&word(value)?)?),
            "confidence" => self.confidence = Some(sample::parse_confidence(&word(value)?)?),
            "effort" => self.effort = Some(count(&word(value)?)?),
            "claims" => {
                let (claims, known) = (words(value)?, plan::names(catalog));
                claims.iter().try_for_each(|claim| Claim::parse(claim, &known).map(drop))?;
                self.claim = Some(claims);
            }
            _ if word(value)? == FORMAT => {}
            _ => return Err(format!("this release reads format {FORMAT}. Use a later release.")),
        }
        Ok(())
    }
}

fn effort_help() -> String {
    format!("Millions of states to examine for each worst case [default: {}]", Study::default().effort)
}

/// The key meant by `written`, in any letter case, singular or plural.
fn key_named(written: &str, value: &Value) -> Result<&'static str, String> {
    if value.is_table() {
        return Err(format!(
            "a study file has no tables. Remove `[{written}]`, and keep the lines below it."
        ));
    }
    let name = written.trim().to_lowercase();
    let is_meant = |key: &&str| *key == name || (*key != "runs" && key.strip_suffix('s') == Some(&name));
    let unknown = || format!("there is no setting `{written}`. {}", input::suggest(written, KEYS));
    KEYS.into_iter().find(is_meant).ok_or_else(unknown)
}

fn word(value: &Value) -> Result<String, String> {
    match value {
        Value::String(text) => Ok(text.trim().into()),
        Value::Integer(number) => Ok(number.to_string()),
        Value::Float(number) => Ok(number.to_string()),
        _ => Err(format!("this needs a number or a quoted text, not this {}.", value.type_str())),
    }
}

/// A list, or one value that stands for a list of one.
fn words(value: &Value) -> Result<Vec<String>, String> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().map(word).collect()
}

fn names(value: &Value) -> Result<Vec<String>, String> {
    match words(value)?.join(",").as_str() {
        "" => Err("the list is empty. Name something, or remove the line.".into()),
        list => Ok(list.split(',').map(|name| name.trim().into()).collect()),
    }
}

fn grid(value: &Value, names: &[&str]) -> Result<String, String> {
    let text = words(value)?.join(",");
    Grid::parse(&text, names)?;
    Ok(text)
}

fn count(text: &str) -> Result<u64, String> {
    text.trim().parse().map_err(|_| format!("`{text}` is not a whole number from 0 to {}.", u64::MAX))
}

fn positive(text: &str) -> Result<u64, String> {
    count(text)
        .ok()
        .filter(|&count| count > 0)
        .ok_or_else(|| format!("`{text}` is not a whole number above 0."))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{About, Start, State, Visit};
    use proptest::prelude::*;

    #[test]
    fn the_default_grid_is_small_for_a_protocol_with_no_view() {
        struct Done;
        impl crate::Protocol for Done {
            type Shared = ();
            type Local = ();
            fn initial(&self, start: &Start) -> State<(), ()> {
                State { shared: (), locals: vec![(); start.intentions.len()] }
            }
            fn visit(&self, _: usize, (): &mut (), (): &mut ()) -> Visit {
                Visit::Idle
            }
            fn finished(&self, _: &State<(), ()>) -> bool {
                true
            }
        }
        let n = |catalog| Overrides::default().study(Overrides::default(), &catalog).expect("it is sound").n;
        assert_eq!(n(crate::builtin()), "2..8");
        assert_eq!(n(Catalog::new().with(About::new("done", ""), |_| Done)), "2..4");
    }

    proptest! {
        #![proptest_config(crate::study::seeded(1000))]

        #[test]
        fn an_error_lies_within_the_file(
            text in r#"((n|B|claim|runs|seed|protocols|é) ?= ?\[?("[-n0-2.:<=,é ]{0,6}"|-?[0-9]|nan|\{\}),?\]?\n){0,3}"#
        ) {
            if let Err((at, why)) = Overrides::parse(&text, &crate::builtin()) {
                prop_assert!(at <= text.len() && !why.is_empty());
            }
        }
    }
}
