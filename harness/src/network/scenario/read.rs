//! Reads a scenario file, and checks all of it before anything is played.

use super::field::{At, Checked, Fault, Field, fault, fields};
use super::roll::{Named, Roll, number};
use super::{Event, MAX_EVENTS, MAX_PROCESSES, MAX_RESOURCES, Scenario, VERSION};
use super::{default_process_name, default_resource_names};
use crate::usage;
use crate::{Result, input};
use conclave_protocols::messages::banker::Claim;
use std::path::Path;
use std::sync::Arc;
use toml::de::DeTable;

const MAX_FILE: u64 = 256 << 20;

/// A parsed document takes some fifty times the memory of its text, so the file is parsed in
/// pieces of about this size.
const PIECE: usize = 16 << 10;

/// The longest stretch that offers no place to cut.
const MAX_PIECE: usize = 16 << 20;

impl Scenario {
    /// Reads the file at `path`.
    pub fn load(path: &Path) -> Result<Self> {
        Self::parse(&input::read_text(path, MAX_FILE)?, &path.display().to_string())
    }

    /// Reads `text`, which errors call `file`.
    pub fn parse(text: &str, file: &str) -> Result<Self> {
        read(text).map_err(|Fault { at, what }| {
            let line = input::line_of(text, at);
            usage!("{file}, line {line}: {what}")
        })
    }
}

fn read(text: &str) -> Checked<Scenario> {
    let mut draft = Draft::default();
    let mut base = 0;
    while base < text.len() {
        let piece = first_piece(&text[base..]);
        if piece.len() > MAX_PIECE {
            let limit = MAX_PIECE >> 20;
            return fault(base, format!("over {limit} MiB follow without a [[process]] or [[event]] line."));
        }
        let table = DeTable::parse(piece).map_err(|error| Fault {
            at: base + error.span().map_or(0, |span| span.start),
            what: format!("this is not valid TOML: {}", error.message()),
        })?;
        draft.add(table.get_ref(), base)?;
        base += piece.len();
    }
    draft.finish()
}

/// Cuts before a line that starts with `[[`. A scenario has no nested lists and no text of several
/// lines, so such a line always opens a table.
fn first_piece(text: &str) -> &str {
    let mut end = 0;
    for line in text.split_inclusive('\n') {
        if end >= PIECE && line.trim_start().starts_with("[[") {
            break;
        }
        end += line.len();
    }
    &text[..end]
}

/// An event whose processes are still names.
struct Mention {
    action: Named,
    after: Option<u64>,
}

/// What has been read so far.
#[derive(Default)]
struct Draft {
    resources: Vec<String>,
    available: Vec<u64>,
    names: Vec<At<String>>,
    claims: Vec<Arc<Claim>>,
    events: Vec<Mention>,
}

impl Draft {
    fn add(&mut self, table: &DeTable, base: usize) -> Checked<()> {
        // A later version may have keys that this one does not know.
        if let Some(version) = table.get("version")
            && version.get_ref().as_integer().is_some_and(|number| number.as_str().parse() != Ok(VERSION))
        {
            return fault(base + version.span().start, unknown_version());
        }
        let [version, resources, available, processes, events] =
            fields(table, base, ["version", "resources", "available", "process", "event"])?;
        if let Some(version) = version
            && version.amount()? != VERSION
        {
            return fault(version.at(), unknown_version());
        }
        if base == 0 {
            self.add_resources(resources, available)?;
        } else if let Some(late) = resources.or(available) {
            return fault(late.at(), "this belongs at the top of the file, before any table.");
        }
        processes.into_iter().flat_map(Field::items).try_for_each(|process| self.add_process(process))?;
        events.into_iter().flat_map(Field::items).try_for_each(|event| self.add_event(event))
    }

    fn add_resources(&mut self, names: Option<Field>, available: Option<Field>) -> Checked<()> {
        let Some(available) = available else {
            return fault(0, "the file must begin with what is free, such as `available = [3, 3, 2]`.");
        };
        self.available = available.amounts()?.1;
        let count = self.available.len();
        if !(1..=MAX_RESOURCES).contains(&count) {
            return fault(available.at(), format!("`available` needs 1 to {MAX_RESOURCES} amounts."));
        }
        self.resources = default_resource_names(count);
        if let Some(field) = names {
            let names = field.names()?;
            self.check_length("resources", field.at(), names.len())?;
            number("resources", &names)?;
            self.resources = names.into_iter().map(|(_, name)| name).collect();
        }
        Ok(())
    }

    fn check_length(&self, key: &str, at: usize, length: usize) -> Checked<()> {
        match self.available.len() {
            wanted if wanted == length => Ok(()),
            wanted => fault(
                at,
                format!(
                    "`{key}` has length {length}, but `available` has {wanted}. Give one for each resource."
                ),
            ),
        }
    }

    fn add_process(&mut self, process: Field) -> Checked<()> {
        if self.names.len() == MAX_PROCESSES {
            return fault(process.at(), format!("a scenario may have at most {MAX_PROCESSES} processes."));
        }
        let [name, allocation, maximum] = process.table(["name", "allocation", "maximum"])?;
        let unnamed = || Ok((process.at(), default_process_name(self.names.len())));
        let name = name.map_or_else(unnamed, Field::name)?;
        let amounts = |key, field: Option<Field>| {
            let Some(field) = field else {
                return fault(
                    process.at(),
                    format!("`{}` has no `{key}`. Give an amount for each resource.", name.1),
                );
            };
            let (at, amounts) = field.amounts()?;
            self.check_length(key, at, amounts.len()).map(|()| (at, amounts))
        };
        let ((at, allocation), (_, maximum)) =
            (amounts("allocation", allocation)?, amounts("maximum", maximum)?);
        if let Some(over) = allocation.iter().zip(&maximum).position(|(held, most)| held > most) {
            let (name, resource, held, most) =
                (&name.1, &self.resources[over], allocation[over], maximum[over]);
            return fault(
                at,
                format!(
                    "`{name}` holds {held} of `{resource}`, above its maximum of {most}. Lower the allocation \
                     or raise the maximum."
                ),
            );
        }
        self.names.push(name);
        self.claims.push(Arc::new(Claim { allocation, maximum }));
        Ok(())
    }

    fn add_event(&mut self, event: Field) -> Checked<()> {
        if self.events.len() == MAX_EVENTS {
            return fault(event.at(), format!("a scenario may have at most {MAX_EVENTS} events."));
        }
        let [crash, recover, alarm, detectors, after] =
            event.table(["crash", "recover", "alarm", "detectors", "after"])?;
        let action = match (crash, recover, alarm, detectors) {
            (Some(name), None, None, _) => {
                Named::Crash(name.name()?, detectors.map(Field::names).transpose()?)
            }
            (None, Some(name), None, None) => Named::Recover(name.name()?),
            (None, None, Some(names), None) if names.items().next().is_some() => Named::Alarm(names.names()?),
            (None, None, Some(names), None) => {
                return fault(names.at(), "`alarm` needs at least one process.");
            }
            (None, _, _, Some(stray)) => return fault(stray.at(), "`detectors` goes only with `crash`."),
            _ => return fault(event.at(), "an event needs exactly one of `crash`, `recover` and `alarm`."),
        };
        self.events.push(Mention { action, after: after.map(Field::amount).transpose()? });
        Ok(())
    }

    fn finish(self) -> Checked<Scenario> {
        if self.names.is_empty() {
            return fault(0, "there is no process. Add a [[process]] with its `allocation` and `maximum`.");
        }
        let mut roll = Roll::new(&self.names)?;
        let event =
            |mention: &Mention| Ok(Event { action: roll.apply(&mention.action)?, after: mention.after });
        let events = self.events.iter().map(event).collect::<Checked<_>>()?;
        let names = self.names.into_iter().map(|(_, name)| name).collect();
        Ok(Scenario {
            resources: self.resources,
            available: self.available,
            names,
            claims: self.claims,
            events,
        })
    }
}

fn unknown_version() -> String {
    format!("this release reads scenarios of version {VERSION} only. Use that, or a later release.")
}
