//! Reading study files.

use super::grid::Grid;
use super::overrides::{Overrides, count, positive};
use super::{Claim, plan};
use crate::usage;
use crate::{Catalog, Result, input};
use std::{collections::BTreeMap, path::Path};
use toml::{Spanned, Value};

const MAX_BYTES: u64 = 1 << 20;
const FORMAT: &str = "1";
const KEYS: [&str; 14] = [
    "title",
    "protocols",
    "n",
    "b",
    "sets",
    "measures",
    "schedulers",
    "runs",
    "precision",
    "seed",
    "confidence",
    "effort",
    "claims",
    "format",
];

impl Overrides {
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
            settings.take(key, &value, catalog).map_err(|why| refuse(format!("`{key}`: {why}")))?;
            if settings.runs.is_some() && settings.precision.is_some() {
                return Err(refuse("`runs` and `precision` both say when to stop. Keep one.".into()));
            }
        }
        Ok(settings)
    }

    fn take(&mut self, key: &str, value: &Value, catalog: &Catalog) -> Result<(), String> {
        match key {
            "title" => self.title = Some(word(value)?),
            "protocols" => {
                let names = names(value)?;
                plan::families(&names, catalog).map_err(|error| error.to_string())?;
                self.protocol = Some(names);
            }
            "n" => self.n = Some(grid(value, &[])?),
            "b" => self.b = Some(grid(value, &["n"])?),
            "schedulers" => {
                let schedulers =
                    names(value)?.iter().map(|name| crate::input::scheduler(name)).collect::<Result<_, _>>();
                self.scheduler = Some(schedulers?);
            }
            "sets" => {
                let sets = words(value)?;
                super::variants::grids(&sets).map_err(|error| error.to_string())?;
                self.set = Some(sets);
            }
            "measures" => self.measure = Some(names(value)?),
            "runs" => self.runs = Some(positive(&word(value)?)?),
            "precision" => self.precision = Some(crate::input::precision(&word(value)?)?),
            "seed" => self.seed = Some(count(&word(value)?)?),
            "confidence" => self.confidence = Some(crate::input::confidence(&word(value)?)?),
            "effort" => self.effort = Some(count(&word(value)?)?),
            "claims" => {
                let (claims, known) = (words(value)?, catalog.names());
                claims
                    .iter()
                    .try_for_each(|claim| Claim::parse(claim, &known, &catalog.parameters()).map(drop))?;
                self.claim = Some(claims);
            }
            _ if word(value)? == FORMAT => {}
            _ => return Err(format!("this release reads format {FORMAT}. Use a later release.")),
        }
        Ok(())
    }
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

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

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
