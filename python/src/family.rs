//! A protocol's class, as `conclave._description` describes it, at every size.

use crate::memo::Memo;
use crate::network::Network;
use crate::population::Population;
use crate::program::{Program, raised};
use crate::shared_memory::SharedMemory;
use crate::tabulated::Tabulated;
use conclave::Family;
use conclave::host::Halt;
use conclave::system::Instance;
use conclave::{About, Delivery, Parameter, Setting, Topology, When};
use pyo3::prelude::*;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

/// The engine keeps names for ever. They are a few bytes for each command.
fn leak(text: String) -> &'static str {
    text.leak()
}

struct Class {
    description: Py<PyAny>,
    counters: &'static [&'static str],
    conditions: Vec<(&'static str, When)>,
    has_finished: bool,
    memo_bytes: usize,
}

impl Class {
    /// An instance, and what `ask` finds out about it.
    fn at<T>(
        &self,
        n: usize,
        setting: &Setting,
        ask: impl FnOnce(&Bound<PyAny>) -> PyResult<T>,
    ) -> (Tabulated, T) {
        let values: Vec<f64> = setting.values().map(|(_, value)| value).collect();
        let built = Python::attach(|py| {
            let description = self.description.bind(py);
            let explain = description.getattr("explain").map_err(|error| Halt::Fault(error.to_string()))?;
            let build = || {
                description
                    .call_method1("build", (n, values))
                    .and_then(|instance| Ok((ask(&instance)?, instance)))
            };
            let (answer, instance) = build().map_err(|error| raised(&explain, error))?;
            Ok((Program::new(instance.unbind(), explain.unbind(), self.counters), answer))
        });
        let (program, answer) = built.unwrap_or_else(|halt: Halt| halt.raise());
        let Self { counters, has_finished, .. } = *self;
        let memo = Memo::new(program, self.memo_bytes);
        (Tabulated { memo, n, counters, conditions: self.conditions.clone(), has_finished }, answer)
    }
}

/// One command asks for one size several times, and each new instance would call Python afresh.
fn keeping_instances(family: Family) -> Family {
    const KEPT: usize = 2;
    let recent = Mutex::new(VecDeque::<Arc<dyn Instance>>::new());
    Family::of(family.about, family.kind, move |wanted| {
        let recent = || recent.lock().unwrap_or_else(PoisonError::into_inner);
        let is_wanted = |known: &&Arc<dyn Instance>| {
            (known.facts().n, &known.facts().setting) == (wanted.n, &wanted.setting)
        };
        if let Some(known) = recent().iter().find(is_wanted) {
            return Ok(known.clone());
        }
        let set =
            wanted.setting.values().try_fold(family.clone(), |family, (name, value)| family.set(name, value));
        let made = set?.at(wanted.n)?;
        let mut recent = recent();
        recent.push_front(made.clone());
        recent.truncate(KEPT);
        Ok(made)
    })
}

/// The protocol that `description` describes. Each instance remembers results in up to `memo_bytes`.
pub(crate) fn family(description: &Bound<PyAny>, memo_bytes: usize) -> PyResult<Family> {
    let text = |name| description.getattr(name)?.extract::<String>();
    let parameters: Vec<(String, f64, f64, f64, bool)> = description.getattr("parameters")?.extract()?;
    let parameter = |(name, default, least, most, is_whole)| Parameter {
        name: leak(name),
        default,
        least,
        most,
        is_whole,
    };
    let about = About {
        parameters: Vec::leak(parameters.into_iter().map(parameter).collect()),
        ..About::new(leak(text("name")?), leak(text("summary")?))
    };
    let condition = |(name, when): (String, String)| match when.as_str() {
        "always" => (leak(name), When::Always),
        "at_end" => (leak(name), When::AtEnd),
        _ => (leak(name), When::Outcome),
    };
    let class = Class {
        description: description.clone().unbind(),
        counters: Vec::leak(
            description.getattr("counters")?.extract::<Vec<String>>()?.into_iter().map(leak).collect(),
        ),
        conditions: description
            .getattr("conditions")?
            .extract::<Vec<_>>()?
            .into_iter()
            .map(condition)
            .collect(),
        has_finished: description.getattr("has_finished")?.extract()?,
        memo_bytes,
    };
    Ok(keeping_instances(match text("kind")?.as_str() {
        "SharedMemory" => Family::with_parameters(about, move |n, setting| {
            let switches = |instance: &Bound<PyAny>| {
                let member = instance.getattr("switches")?;
                if member.is_callable() { member.call0()? } else { member }.extract()
            };
            let (class, switches) = class.at(n, setting, switches);
            SharedMemory { class, switches }
        }),
        "Population" => {
            Family::population(about, move |n, setting| Population(class.at(n, setting, |_| Ok(())).0))
        }
        _ => {
            let (topology, delivery, identities): (String, String, bool) =
                description.getattr("network")?.extract()?;
            let topology = match topology.as_str() {
                "ring" => Topology::Ring,
                "two-way-ring" => Topology::TwoWayRing,
                "complete" => Topology::Complete,
                _ => Topology::Broadcast,
            };
            let delivery = match delivery.as_str() {
                "fifo" => Delivery::Fifo,
                "unordered" => Delivery::Unordered,
                _ => Delivery::Synchronous,
            };
            Family::network(about, move |n, setting| Network {
                class: class.at(n, setting, |_| Ok(())).0,
                topology,
                delivery,
                identities,
            })
        }
    }))
}
