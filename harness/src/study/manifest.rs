//! `study.json`: what a folder's rows were meant to be.

use super::outline::Outline;
use super::results::Results;
use super::shard::Shard;
use crate::report::study::Section;
use crate::rows::{Table, Value};
use crate::usage;
use crate::{Result, input, output};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use std::collections::BTreeSet;
use std::path::Path;

pub(crate) const FILE: &str = "study.json";
const FORMAT: u64 = 2;
const MAX_BYTES: u64 = 64 << 20;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Manifest {
    format: u64,
    /// Whether `results.csv` is this study's yet.
    pub(super) finished: bool,
    pub(super) title: String,
    pub(super) command: String,
    pub(super) studies: Vec<Outline>,
    pub(super) shards: BTreeSet<Shard>,
    pub(super) sections: Vec<Kept>,
}

/// A section that cannot be made again without measuring.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Kept {
    pub(super) file: String,
    title: String,
    intro: String,
    columns: Vec<String>,
    rows: Vec<Vec<Json>>,
}

impl Manifest {
    pub(super) fn of(results: &Results, finished: bool) -> Self {
        Self {
            format: FORMAT,
            finished,
            title: results.title.clone(),
            command: results.command.clone(),
            studies: results.studies.clone(),
            // Whole results are the same however they were divided.
            shards: if results.missing.is_empty() { BTreeSet::new() } else { results.shards.clone() },
            sections: results.sections.iter().map(Kept::of).collect(),
        }
    }

    /// A folder's manifest, if it has one.
    pub(super) fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(FILE);
        if !path.exists() {
            return Ok(None);
        }
        let refuse = |why: String| usage!("{} is not a study's description: {why}.", path.display());
        let json: Json = serde_json::from_str(&input::read_text(&path, MAX_BYTES)?)
            .map_err(|cause| refuse(format!("{cause}. Remove it, and run the sweep again")))?;
        if json["format"].as_u64().is_some_and(|format| format > FORMAT) {
            return Err(usage!("{} has format {}. Use a later release.", path.display(), json["format"]));
        }
        let manifest: Self = serde_json::from_value(json).map_err(|cause| refuse(cause.to_string()))?;
        match manifest.sections.iter().find(|section| !section.is_sound()) {
            Some(section) => Err(refuse(format!("the section `{}` is malformed", section.file))),
            None => Ok(Some(manifest)),
        }
    }

    /// The claims of all its studies, each once.
    pub(super) fn claims(&self) -> Vec<String> {
        Results { studies: self.studies.clone(), ..Results::default() }.claims()
    }

    pub(super) fn write(&self, folder: &Path) -> Result<()> {
        let text = serde_json::to_string_pretty(self).expect("every key is text") + "\n";
        output::write(&folder.join(FILE), text.as_bytes())
    }
}

impl Kept {
    fn of(section: &Section) -> Self {
        let cell = |value: &Value| match value {
            Value::Empty => Json::Null,
            Value::Int(count) => u64::try_from(*count).map_or(json!(*count as f64), Json::from),
            Value::Float(number) => json!(number),
            Value::Bool(flag) => json!(flag),
            Value::Text(text) => json!(text),
        };
        Self {
            file: section.file.into(),
            title: section.title.clone(),
            intro: section.intro.clone(),
            columns: section.table.columns.iter().map(|&column| column.into()).collect(),
            rows: section.table.rows.iter().map(|row| row.iter().map(cell).collect()).collect(),
        }
    }

    /// Whether the table is a rectangle, and its file is none but its own.
    fn is_sound(&self) -> bool {
        let is_plain = self.file.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        is_plain && self.file != "results" && self.rows.iter().all(|row| row.len() == self.columns.len())
    }

    pub(super) fn section(self) -> Section {
        let cell = |json: Json| match json {
            Json::Number(number) => number.as_u64().map_or(number.as_f64().into(), Value::from),
            Json::Bool(flag) => flag.into(),
            Json::String(text) => text.into(),
            _ => Value::Empty,
        };
        // Tables name their columns for the life of the program, and these few are read once.
        let table = Table {
            columns: self.columns.into_iter().map(|column| &*column.leak()).collect(),
            rows: self.rows.into_iter().map(|row| row.into_iter().map(cell).collect()).collect(),
        };
        Section { file: self.file.leak(), title: self.title, intro: self.intro, table }
    }
}
