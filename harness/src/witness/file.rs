//! Witnesses as text. `docs/witnesses.md` defines the format.

use super::fields::{Field, Fields, Parsed};
use super::{Inputs, MAX_WORK, Schedule, Shows, Witness};
use crate::{Error, Result, input, output};
use base64::prelude::{BASE64_STANDARD_NO_PAD as BASE64, Engine};
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use std::path::Path;

/// Version 2 adds `set`, `coins` and `cycle`. A witness with none of them is written as version 1.
const VERSION: u64 = 2;
const MAX_FILE_BYTES: usize = 128 << 20;
const MAX_TOKEN_BYTES: usize = 256 << 20;
const MAX_PROCESSES: u64 = 1_000_000_000_000;
/// Replay checks actors against the protocol. This keeps a damaged file from filling the memory first.
const MAX_ACTORS: usize = 1 << 26;
const MAX_NAME_BYTES: usize = 200;
const MAX_VALUES: usize = 10_000_000;
/// Schedules with more changes of visitor than this are packed, since nobody would read them.
const MAX_READABLE_RUNS: u64 = 10_000;
/// Up to this n, every digit of a schedule is a visitor.
const MAX_DIGIT_PROCESSES: usize = 10;
const LINE_WIDTH: usize = 100;

/// A [`Witness`] as a file.
pub trait WitnessFile: Sized {
    /// Writes the file, whole or not at all.
    fn save(&self, path: &Path) -> Result<()>;
    /// Reads a file that was saved or typed.
    fn load(path: &Path) -> Result<Self>;
    /// Reads the text of a file.
    fn from_text(text: &str) -> Result<Self>;
    /// The text of its file. A witness too large to be read back is an [`Error::Limit`].
    fn to_text(&self) -> Result<String>;
}

impl WitnessFile for Witness {
    fn save(&self, path: &Path) -> Result<()> {
        output::write(path, self.to_text()?.as_bytes())
    }

    fn load(path: &Path) -> Result<Self> {
        let text = input::read_text(path, MAX_FILE_BYTES as u64)?;
        parse(&text).map_err(|cause| Error::file("read", path, cause))
    }

    fn from_text(text: &str) -> Result<Self> {
        parse(text).map_err(Error::Usage)
    }

    fn to_text(&self) -> Result<String> {
        let too_large = || {
            let steps = self.schedule.steps();
            Error::Limit(format!("a run of {steps} steps is too large for a witness. Use a smaller n or b."))
        };
        let (runs, tokens) = (self.schedule.count_runs(), self.schedule.pack());
        if runs > MAX_WORK
            || tokens.len() > MAX_TOKEN_BYTES
            || [self.start.shared.len(), self.start.processes.len(), self.coins.len()]
                .iter()
                .any(|&len| len > MAX_VALUES)
        {
            return Err(too_large());
        }
        let schedule = if runs <= MAX_READABLE_RUNS {
            let word = |(who, times)| if times == 1 { format!("{who}") } else { format!("{who}*{times}") };
            wrapped("schedule", self.schedule.runs().map(word))
        } else {
            let packed = BASE64.encode(miniz_oxide::deflate::compress_to_vec_zlib(&tokens, 3));
            wrapped("packed", packed.as_bytes().chunks(LINE_WIDTH - 4).map(String::from_utf8_lossy))
        };
        let header = header(self);
        let mut text = header.clone() + &schedule;
        text.insert_str(header.len(), &format!("checksum: {}\n", Fields::split(&text).checksum()));
        if text.len() > MAX_FILE_BYTES { Err(too_large()) } else { Ok(text) }
    }
}

fn header(witness: &Witness) -> String {
    let Witness { protocol, setting, cheater, n, b, start, schedule, coins, shows } = witness;
    let line =
        |name: &str, value: &str| format!("{name}: {}\n", value.replace(char::is_control, " ").trim_end());
    let detail = match shows {
        Shows::Prefix(what) => what.clone(),
        _ => shows.stem().map_or(String::new(), |stem| stem.to_string()),
    };
    let most_actors = schedule.runs().map(|(who, _)| who + 1).max().unwrap_or(0);
    let is_plain =
        setting.is_empty() && coins.is_empty() && most_actors <= *n && !matches!(shows, Shows::Cycle { .. });
    let unless_empty = |is_empty: bool, text: String| if is_empty { String::new() } else { text };
    [
        format!(
            "# A Conclave witness. `conclave replay` runs it.\nversion: {}\n",
            if is_plain { 1 } else { VERSION }
        ),
        line("protocol", protocol),
        unless_empty(setting.is_empty(), line("set", setting)),
        cheater.as_ref().map_or(String::new(), |cheater| line("cheater", cheater)),
        line("n", &n.to_string()),
        b.map_or(String::new(), |b| line("b", &b.to_string())),
        unless_empty(
            start.processes.is_empty(),
            wrapped("intentions", start.processes.iter().map(u32::to_string)),
        ),
        unless_empty(start.shared.is_empty(), wrapped("switches", start.shared.iter().map(u32::to_string))),
        unless_empty(
            coins.is_empty(),
            wrapped("coins", coins.iter().map(|(step, way)| format!("{step}/{way}"))),
        ),
        line("shows", &format!("{} {detail}", shows.name())),
        line("steps", &schedule.steps().to_string()),
    ]
    .concat()
}

fn wrapped(name: &str, words: impl Iterator<Item = impl AsRef<str>>) -> String {
    let (mut text, mut line_start) = (format!("{name}:"), 0);
    for word in words {
        if text.len() - line_start + word.as_ref().len() >= LINE_WIDTH {
            line_start = text.len() + 1;
            text += "\n ";
        }
        text.push(' ');
        text += word.as_ref();
    }
    text + "\n"
}

fn parse(text: &str) -> Parsed<Witness> {
    if text.contains('\r') && !text.contains('\n') {
        return parse(&text.replace('\r', "\n"));
    }
    let fields = Fields::split(text);
    let number = |field: Field, most| field.word()?.number(most);
    let optional = |name| fields.get(name).map(|field| number(field, u64::MAX)).transpose();
    match optional("version")? {
        Some(1..=VERSION) => fields.check_lines()?,
        Some(other) => {
            return Err(format!("it is in format {other}, and this release reads up to {VERSION}. Upgrade."));
        }
        None => return Err("it is empty, truncated or no witness: it lacks `version: 1`.".into()),
    }
    let name = |field: Field| match field.sentence()? {
        name if name.len() > MAX_NAME_BYTES => {
            Err(field.wrong(format!("is longer than {MAX_NAME_BYTES} bytes")))
        }
        name => Ok(name.replace('"', "")),
    };
    let protocol = name(fields.require("protocol")?)?;
    let size = fields.require("n")?;
    let n = number(size, MAX_PROCESSES)? as usize;
    if n < 2 {
        return Err(size.wrong("must be 2 or more"));
    }
    // In version 1 every actor is a process. In version 2 it may be a link or a pair.
    let actors = if optional("version")? == Some(1) { n.min(MAX_ACTORS) } else { MAX_ACTORS };
    let witness = Witness {
        protocol,
        cheater: fields.get("cheater").map(name).transpose()?,
        n,
        b: optional("b")?,
        setting: fields.get("set").map(name).transpose()?.unwrap_or_default(),
        coins: fields.get("coins").map_or(Ok(Vec::new()), coins)?,
        start: Inputs {
            processes: fields.get("intentions").map_or(Ok(Vec::new()), values)?,
            shared: fields.get("switches").map_or(Ok(Vec::new()), values)?,
        },
        shows: fields.get("shows").map_or(Ok(Shows::Run), shows)?,
        schedule: match (fields.get("packed"), fields.get("schedule")) {
            (Some(field), None) => packed(field, actors)?,
            (Some(field), Some(_)) => return Err(field.wrong("and `schedule` are both given. Keep one")),
            (None, _) => readable(fields.require("schedule")?, actors)?,
        },
    };
    let (found, on_purpose) = (witness.schedule.steps(), "If you changed it on purpose, delete");
    if let Some(steps) = optional("steps")?.filter(|&steps| steps != found) {
        let state = if found < steps { "truncated" } else { "damaged" };
        return Err(format!(
            "it is {state}: the schedule ends at step {found}, not {steps}. {on_purpose} `steps` and `checksum`."
        ));
    }
    match fields.get("checksum") {
        Some(sum) if !sum.word()?.text().eq_ignore_ascii_case(&fields.checksum()) => {
            Err(sum.wrong(format!("does not match, so the file is damaged. {on_purpose} that line")))
        }
        _ => Ok(witness),
    }
}

fn values(field: Field) -> Parsed<Vec<u32>> {
    field.check_commas(|_, group| group.starts_with('0'))?;
    if field.words().nth(MAX_VALUES).is_some() {
        return Err(field.wrong(format!("has more than the limit of {MAX_VALUES} values")));
    }
    field.words().map(|word| Ok(word.number(u32::MAX.into())? as u32)).collect()
}

fn coins(field: Field) -> Parsed<Vec<(u64, u32)>> {
    let coin = |word: Field| {
        let (step, way) = word
            .text()
            .split_once('/')
            .ok_or_else(|| word.wrong("takes words such as 7/1: a step, and the way"))?;
        Ok((word.with(step).number(u64::MAX)?, word.with(way).number(u32::MAX.into())? as u32))
    };
    field.words().take(MAX_VALUES + 1).map(coin).collect()
}

fn shows(field: Field) -> Parsed<Shows> {
    let text = field.sentence()?;
    let (kind, detail) = text.split_once(' ').unwrap_or((&text, ""));
    match (kind.to_lowercase().as_str(), detail) {
        ("run", "") => Ok(Shows::Run),
        ("deadlock", "") => Ok(Shows::Deadlock),
        ("prefix", what) => Ok(Shows::Prefix(what.into())),
        ("livelock", stem) => Ok(Shows::Livelock { stem: field.with(stem).number(u64::MAX)? }),
        ("cycle", stem) => Ok(Shows::Cycle { stem: field.with(stem).number(u64::MAX)? }),
        _ => Err(field.wrong("must be `run`, `deadlock`, `livelock STEPS_BEFORE_THE_LOOP`, `cycle STEPS_BEFORE_THE_LOOP` or `prefix TEXT`")),
    }
}

fn readable(field: Field, n: usize) -> Parsed<Schedule> {
    field.check_commas(|before, group| {
        let is_count = before.trim_end_matches(|c: char| c.is_ascii_digit()).ends_with('*');
        let is_visitor = !group.starts_with('0') && group.parse().is_ok_and(|who: usize| who < n);
        !is_visitor && (is_count || n > MAX_DIGIT_PROCESSES)
    })?;
    let mut schedule = Schedule::default();
    for word in field.words() {
        let (mut visitors, times) = match word.text().split_once('*') {
            Some((visitors, times)) => (visitors, word.with(times).number(u64::MAX)?),
            None => (word.text(), 1),
        };
        loop {
            let split = visitors.split_at_checked(1).filter(|_| n <= MAX_DIGIT_PROCESSES);
            let (who, rest) = split.unwrap_or((visitors, ""));
            let step = u128::from(schedule.steps()) + 1;
            let who = word.with(who).number(n as u64 - 1).map_err(|why| format!("step {step}, {why}"))?;
            let times = if rest.is_empty() { times } else { 1 };
            schedule.steps().checked_add(times).ok_or_else(|| word.wrong("has 2⁶⁴ steps or more"))?;
            schedule.push(who as usize, times);
            if rest.is_empty() {
                break;
            }
            visitors = rest;
        }
    }
    Ok(schedule)
}

fn packed(field: Field, n: usize) -> Parsed<Schedule> {
    let damaged = || field.wrong("cannot be unpacked, so the file is truncated or damaged");
    let deflated =
        BASE64.decode(field.words().map(Field::text).collect::<String>()).map_err(|_| damaged())?;
    let tokens =
        decompress_to_vec_zlib_with_limit(&deflated, MAX_TOKEN_BYTES).map_err(|error| {
            match error.status {
                TINFLStatus::HasMoreOutput => {
                    field.wrong(format!("unpacks to more than the limit of {} MiB", MAX_TOKEN_BYTES >> 20))
                }
                _ => damaged(),
            }
        })?;
    Schedule::unpack(tokens, n)
        .ok_or_else(|| field.wrong(format!("is no schedule of {n} actors, so the file is damaged")))
}
