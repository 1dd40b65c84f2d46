//! Runs a protocol's Python methods, and refuses what they must not do.

use crate::call::{Argument, Effects, Method, Path, Returns};
use crate::package::Package;
use crate::question::{Answer, Question, World};
use crate::scope::{Oracle, Scope, Split};
use crate::value::{Scan, Value, shown};
use conclave::host::{self, Halt};
use pyo3::exceptions::{PyKeyboardInterrupt, PyOverflowError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyMapping, PyTuple};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

const IMMUTABLE: &str =
    "Build states and messages from numbers, strings, tuples, frozensets and frozen dataclasses";

/// An instance of a protocol's class, and the values that it has returned.
pub(crate) struct Program {
    instance: Py<PyAny>,
    /// Turns an exception into its traceback.
    explain: Py<PyAny>,
    counters: &'static [&'static str],
    values: FxHashMap<u64, SmallVec<[Value; 1]>>,
    /// About the memory held by the values and the memo.
    pub(crate) bytes: usize,
}

/// Answers from a path, and from the `world` where that ends.
struct Recorder<'a, 'b> {
    path: &'a mut Path,
    asked: usize,
    world: Option<&'a mut World<'b>>,
}

impl Oracle for Recorder<'_, '_> {
    fn ask(&mut self, question: Question) -> Result<Answer, Halt> {
        if let Some(world) = self.world.as_mut().filter(|_| self.asked == self.path.len()) {
            let answer = host::call(host::is_erasing(), || world(&question))?;
            self.path.push((question.clone(), answer));
        }
        let known =
            self.path.get(self.asked).filter(|known| known.0 == question).ok_or_else(other_questions)?;
        self.asked += 1;
        Ok(known.1.clone())
    }
}

/// Why one run gave no effects.
enum Failure {
    /// It will be so every time.
    Lasting(Halt),
    /// It comes from the world, or from outside.
    Passing(Halt),
}

/// The objects of one run's arguments.
#[derive(Default)]
struct Given<'a, 'py> {
    /// Each value, with the object that stands for it and the addresses of the erased payloads in that.
    values: Vec<(&'a Value, Bound<'py, PyAny>, Vec<usize>)>,
}

impl<'a, 'py> Given<'a, 'py> {
    fn tuple(&mut self, py: Python<'py>, arguments: &[Argument<'a>]) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(
            py,
            arguments.iter().map(|argument| self.object(py, argument)).collect::<PyResult<Vec<_>>>()?,
        )
    }

    fn object(&mut self, py: Python<'py>, argument: &Argument<'a>) -> PyResult<Bound<'py, PyAny>> {
        let package = Package::get(py)?;
        match argument {
            Argument::Number(number) => Ok(number.into_pyobject(py)?),
            Argument::Value(value) => {
                let (mut object, mut erased) = (value.object.bind(py).clone(), value.scan.erased.clone());
                if value.is_erased() && self.values.iter().any(|given| given.0.serial == value.serial) {
                    object = value.scan.separate(&object)?;
                    erased = Scan::of(&object)?.erased;
                }
                self.values.push((value, object.clone(), erased));
                Ok(object)
            }
            Argument::Tuple(items) => Ok(self.tuple(py, items)?.into_any()),
            Argument::Start { is_blind } => package.start.bind(py).call1((is_blind,)),
            Argument::Step => package.step.bind(py).call0(),
            Argument::Census => package.census.bind(py).call0(),
        }
    }

    fn is_mutated(&self) -> bool {
        let differs =
            |value: &Value, object| Scan::of(object).ok().is_none_or(|now| now.content != value.scan.content);
        self.values.iter().any(|(value, object, _)| value.scan.may_mutate && differs(value, object))
    }
}

impl Program {
    pub(crate) fn new(instance: Py<PyAny>, explain: Py<PyAny>, counters: &'static [&'static str]) -> Self {
        Self { instance, explain, counters, values: FxHashMap::default(), bytes: 0 }
    }

    pub(crate) fn forget(&mut self) {
        (self.values, self.bytes) = Default::default();
    }

    /// Runs `method` twice, along `path` and on from there. The outer error is not to be remembered.
    pub(crate) fn evaluate(
        &mut self,
        method: &Method,
        arguments: &[Argument],
        path: &mut Path,
        world: &mut World,
    ) -> Result<Result<Effects, Halt>, Halt> {
        let both = Python::attach(|py| {
            let mut run = |path: &mut Path, world: Option<&mut World>, split| {
                self.run(py, method, arguments, Recorder { path, asked: 0, world }, split)
            };
            let first = run(path, Some(world), Split::Together)?;
            let second = run(path, None, Split::Together)?;
            if first != second {
                return Err(Failure::Lasting(two_results(&first, &second)));
            }
            let may_split = |(_, answer): &(Question, Answer)| matches!(answer, Answer::Census(groups) if groups.iter().any(|(value, count)| value.is_erased() && *count > 1));
            let may_split = path.iter().any(may_split);
            let differs = |split| run(path, None, split).ok().is_none_or(|other| other != first);
            if may_split && [Split::OneApart, Split::AllApart].into_iter().any(differs) {
                return Err(Failure::Lasting(Halt::Erased));
            }
            Ok(first)
        });
        match both {
            Ok(effects) => Ok(Ok(effects)),
            Err(Failure::Lasting(halt)) => Ok(Err(halt)),
            Err(Failure::Passing(halt)) => Err(halt),
        }
    }

    fn run(
        &mut self,
        py: Python,
        method: &Method,
        arguments: &[Argument],
        mut recorder: Recorder,
        split: Split,
    ) -> Result<Effects, Failure> {
        let mut given = Given::default();
        let objects = given.tuple(py, arguments).map_err(|error| self.raised(py, error))?;
        let opens_payloads = matches!(method.returns, Returns::Verdict | Returns::Text);
        let scope = Scope { counters: self.counters, opens_payloads, split, ..Scope::default() };
        let (returned, scope) =
            scope.enter(&mut recorder, || self.instance.bind(py).call_method1(method.name, objects));
        if let Some(halt) = scope.halt {
            return Err(Failure::Passing(halt));
        }
        if given.is_mutated() {
            return Err(fault(format!(
                "changed a state or message in place. Return a new one, and leave its arguments alone. {IMMUTABLE}"
            )));
        }
        let returned = returned.map_err(|error| self.raised(py, error))?;
        if recorder.asked != recorder.path.len() {
            return Err(Failure::Passing(other_questions()));
        }
        let mut effects = Effects { counts: scope.counts, ..Effects::default() };
        for (index, object) in self.unpack(&returned, method.returns, &mut effects)?.iter().enumerate() {
            let before = given.values.get(index);
            if let Some((value, ..)) = before.filter(|before| before.1.is(object)) {
                effects.values.push(Value::clone(value));
                continue;
            }
            let (value, erased) = self.value(object, "returned")?;
            effects.touches_payloads |= before.is_some_and(|before| before.2 != erased);
            effects.values.push(value);
        }
        for (port, message) in scope.sends {
            effects.sends.push((port, self.value(message.bind(py), "sent")?.0));
        }
        Ok(effects)
    }

    /// The states in what a method `returned`. The rest of it goes into `effects`.
    fn unpack<'py>(
        &self,
        returned: &Bound<'py, PyAny>,
        returns: Returns,
        effects: &mut Effects,
    ) -> Result<Vec<Bound<'py, PyAny>>, Failure> {
        let py = returned.py();
        let wrong =
            |right: &str| fault(format!("returned {}. It must return {right}", brief(shown(returned))));
        Ok(match returns {
            Returns::State => vec![returned.clone()],
            Returns::Text => vec![returned.str().map_err(|error| self.raised(py, error))?.into_any()],
            Returns::Pair(names) => match returned.cast_exact::<PyTuple>() {
                Ok(pair) if pair.len() == 2 => pair.iter().collect(),
                _ => return Err(wrong(&format!("the pair ({names}), even if nothing changes"))),
            },
            Returns::Counts => {
                let items = returned.cast::<PyMapping>().ok().and_then(|mapping| mapping.items().ok());
                let pairs = items.and_then(|items| items.extract::<Vec<(Bound<PyAny>, u64)>>().ok());
                let pairs = pairs
                    .ok_or_else(|| wrong("a dict from states to whole numbers that are not negative"))?;
                effects.amounts = pairs.iter().map(|pair| pair.1).collect();
                pairs.into_iter().map(|pair| pair.0).collect()
            }
            Returns::Truth | Returns::Verdict => {
                if returned.is_none() || !returned.hasattr(intern!(py, "__bool__")).unwrap_or(false) {
                    return Err(wrong("True or False"));
                }
                effects.truth = returned.is_truthy().map_err(|error| self.raised(py, error))?;
                Vec::new()
            }
        })
    }

    /// The value that `object` has, and the addresses of the erased payloads in `object`.
    fn value(&mut self, object: &Bound<PyAny>, verb: &str) -> Result<(Value, Vec<usize>), Failure> {
        let py = object.py();
        let refuse = |error: PyErr| match error.value(py) {
            why if error.is_instance_of::<PyOverflowError>(py) => {
                Failure::Lasting(Halt::Limit(format!("{verb} a value of {why}, which is the limit")))
            }
            _ if error.is_instance_of::<PyKeyboardInterrupt>(py) => interrupted(),
            why => fault(format!(
                "{verb} {}, which is not a hashable value ({why}). {IMMUTABLE}",
                brief(shown(object))
            )),
        };
        let scan = Scan::of(object).map_err(refuse)?;
        let (alike, erased) = (self.values.entry(scan.content.digest()).or_default(), scan.erased.clone());
        if let Some(known) = alike.iter().find(|known| known.scan.content == scan.content) {
            return Ok((known.clone(), erased));
        }
        let value = Value::new(object, scan).map_err(refuse)?;
        self.bytes += value.weight();
        alike.push(value.clone());
        Ok((value, erased))
    }

    fn raised(&self, py: Python, error: PyErr) -> Failure {
        match error.is_instance_of::<PyKeyboardInterrupt>(py) {
            true => interrupted(),
            false => Failure::Lasting(raised(self.explain.bind(py), error)),
        }
    }
}

/// The fault of a method that raised `error`.
pub(crate) fn raised(explain: &Bound<PyAny>, error: PyErr) -> Halt {
    let (brief, exception) = (error.to_string(), error.into_value(explain.py()));
    let traceback = explain.call1((exception,)).map_or(brief, |text| text.to_string());
    Halt::Fault(format!("raised an exception:\n{traceback}"))
}

fn fault(what: String) -> Failure {
    Failure::Lasting(Halt::Fault(what))
}

fn interrupted() -> Failure {
    Failure::Passing(Halt::Limit("was interrupted".into()))
}

const PURE: &str = "Let it depend on nothing but its arguments, and flip coins through `step`";

pub(crate) fn other_questions() -> Halt {
    Halt::Fault(format!("gave two results for the same arguments. {PURE}"))
}

fn two_results(first: &Effects, second: &Effects) -> Halt {
    let values = |effects: &'_ Effects| {
        effects.values.iter().chain(effects.sends.iter().map(|send| &send.1)).cloned().collect::<Vec<_>>()
    };
    let Some((first, second)) = values(first).into_iter().zip(values(second)).find(|pair| pair.0 != pair.1)
    else {
        return other_questions();
    };
    let cure = match first.is_like(&second) {
        true => format!("They hold new objects that equal only themselves. {IMMUTABLE}"),
        false => PURE.into(),
    };
    let [first, second] = [first, second].map(|value| brief(format!("{value:?}")));
    Halt::Fault(format!("gave two results for the same arguments: {first}, and then {second}. {cure}"))
}

fn brief(text: String) -> String {
    if text.chars().count() > 100 { format!("{text:.100}…") } else { text }
}
