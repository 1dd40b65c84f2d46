//! Turns the names in events into numbers, and refuses events that cannot happen.

use super::Action;
use super::field::{At, Checked, fault};
use crate::input;
use std::cell::OnceCell;
use std::collections::HashMap;

/// An [`Action`] whose processes are still names.
pub(super) enum Named {
    Crash(At<String>, Option<Vec<At<String>>>),
    Recover(At<String>),
    Alarm(Vec<At<String>>),
}

/// The number of each name, none of which may come twice.
pub(super) fn number<'a>(things: &str, names: &'a [At<String>]) -> Checked<HashMap<&'a str, usize>> {
    let mut numbers = HashMap::with_capacity(names.len());
    for (number, (at, name)) in names.iter().enumerate() {
        if numbers.insert(name.as_str(), number).is_some() {
            return fault(*at, format!("two {things} are called `{name}`. Rename one."));
        }
    }
    Ok(numbers)
}

/// Who exists, and who is live after the events so far.
pub(super) struct Roll<'a> {
    names: &'a [At<String>],
    numbers: HashMap<&'a str, usize>,
    /// By name in lower case: `None` where two names differ only in case.
    caseless: OnceCell<HashMap<String, Option<usize>>>,
    live: Vec<bool>,
}

impl<'a> Roll<'a> {
    pub(super) fn new(names: &'a [At<String>]) -> Checked<Self> {
        let numbers = number("processes", names)?;
        Ok(Self { names, numbers, caseless: OnceCell::new(), live: vec![true; names.len()] })
    }

    pub(super) fn apply(&mut self, action: &Named) -> Checked<Action> {
        Ok(match action {
            Named::Crash(name, detectors) => {
                let process = self.take(name, true, "has already crashed. Let it recover first.")?;
                Action::Crash {
                    process,
                    detectors: detectors.as_ref().map(|all| self.watchers(all)).transpose()?,
                }
            }
            Named::Recover(name) => {
                Action::Recover(self.take(name, false, "is live. Let it crash first.")?)
            }
            Named::Alarm(names) => Action::Alarm(self.watchers(names)?),
        })
    }

    fn watchers(&mut self, names: &[At<String>]) -> Checked<Vec<usize>> {
        // Each is marked as down for a moment, which also catches a name given twice.
        let take =
            |name| self.take(name, true, "has crashed or is listed twice. List live processes, once each.");
        let watchers = names.iter().map(take).collect::<Checked<Vec<_>>>()?;
        watchers.iter().for_each(|&watcher| self.live[watcher] = true);
        Ok(watchers)
    }

    fn find(&self, name: &str) -> Option<usize> {
        let caseless = || {
            let mut numbers = HashMap::new();
            for (number, (_, name)) in self.names.iter().enumerate() {
                numbers.entry(name.to_lowercase()).and_modify(|twice| *twice = None).or_insert(Some(number));
            }
            numbers
        };
        self.numbers
            .get(name)
            .copied()
            .or_else(|| *self.caseless.get_or_init(caseless).get(&name.to_lowercase())?)
    }

    /// Finds a process, which must be as `live` says, and makes it the opposite.
    fn take(&mut self, (at, name): &At<String>, live: bool, otherwise: &str) -> Checked<usize> {
        const MOST_LISTED: usize = 12;
        let Some(process) = self.find(name) else {
            let known = self.names.iter().map(|(_, name)| name.as_str());
            let cure = match input::suggest(name, known) {
                list if list.split(", ").count() > MOST_LISTED => "Use the name of a [[process]].".into(),
                cure => cure,
            };
            return fault(*at, format!("there is no process `{name}`. {cure}"));
        };
        if std::mem::replace(&mut self.live[process], !live) != live {
            return fault(*at, format!("`{name}` {otherwise}"));
        }
        Ok(process)
    }
}
