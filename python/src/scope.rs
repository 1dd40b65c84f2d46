//! The few functions through which `step`, `start`, `locals` and payloads reach the call in progress.
//!
//! A [`Halt`] never unwinds through Python. It is noted here, so that no `except` can lose it, and
//! an exception ends the call.

use crate::question::{Answer, Question, matches};
use crate::value::{Scan, Value};
use conclave::host::{self, Fork, Halt};
use pyo3::exceptions::{PyBaseException, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use std::cell::{Cell, RefCell};

pyo3::create_exception!(conclave._native, Halted, PyBaseException, "The engine has ended this call.");

/// The most forks and counts of one call.
const MAX_QUESTIONS: usize = 1 << 20;

/// How the processes in one erased state are shown to a loop over the census. Their payloads may
/// differ in any way, so they may be one key of the real `Counter`, or several.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Split {
    #[default]
    Together,
    OneApart,
    AllApart,
}

/// What one call may do, and what it has done.
#[derive(Default)]
pub(crate) struct Scope {
    pub(crate) counters: &'static [&'static str],
    pub(crate) opens_payloads: bool,
    pub(crate) split: Split,
    pub(crate) halt: Option<Halt>,
    pub(crate) counts: Vec<(&'static str, u64)>,
    pub(crate) sends: Vec<(Option<usize>, Py<PyAny>)>,
    /// Once it has been asked for.
    pub(crate) census: Option<Vec<(Value, u64)>>,
    /// Whether the function of a `Payload.map` is running.
    pub(crate) is_mapping: bool,
    pub(crate) questions: usize,
}

thread_local! {
    /// Set whenever Python makes a payload, which is all that erasing changes.
    pub(crate) static MADE_PAYLOAD: Cell<bool> = const { Cell::new(false) };
}
thread_local!(static SCOPE: RefCell<Option<Scope>> = const { RefCell::new(None) });
scoped_tls_hkt::scoped_thread_local!(static mut ORACLE: for<'a> &'a mut (dyn Oracle + 'a));

pub(crate) trait Oracle {
    fn ask(&mut self, question: Question) -> Result<Answer, Halt>;
}

impl Scope {
    /// Runs `call` in this scope.
    pub(crate) fn enter<T>(self, oracle: &mut dyn Oracle, call: impl FnOnce() -> T) -> (T, Self) {
        SCOPE.set(Some(self));
        let result = ORACLE.set(oracle, call);
        (result, SCOPE.take().expect("calls do not nest"))
    }
}

/// Acts on the call in progress, unless that would let a payload's value out.
fn with<T>(act: impl FnOnce(&mut Scope) -> T) -> PyResult<T> {
    let acted =
        SCOPE.with_borrow_mut(|scope| scope.as_mut().map(|scope| (!scope.is_mapping).then(|| act(scope))));
    let complaint = match acted {
        Some(Some(result)) => return Ok(result),
        Some(None) => {
            "the function of `Payload.map` may not use `step`, `start` or `locals`. Call them outside it"
        }
        None => "`step`, `start` and `locals` work only during the call that was given them",
    };
    Err(PyRuntimeError::new_err(complaint))
}

fn halted(halt: Halt) -> PyErr {
    SCOPE.with_borrow_mut(|scope| {
        if let Some(Scope { halt: first @ None, .. }) = scope {
            *first = Some(halt);
        }
    });
    Halted::new_err(())
}

fn ask(question: Question) -> PyResult<Answer> {
    let is_over = with(|scope| {
        scope.questions += 1;
        scope.halt.is_some() || scope.questions > MAX_QUESTIONS
    })?;
    if is_over {
        return Err(halted(Halt::Limit(format!("made more than {MAX_QUESTIONS} choices in one call"))));
    }
    ORACLE.with(|oracle| oracle.ask(question)).map_err(halted)
}

fn number(question: Question) -> PyResult<u64> {
    let Answer::Number(number) = ask(question)? else { unreachable!("only the census is no number") };
    Ok(number)
}

/// One of `ways` ways, at a fork of this kind.
#[pyfunction]
pub(crate) fn fork(kind: &str, ways: u32) -> PyResult<u64> {
    number(Question::Fork(match kind {
        "input" => Fork::Input(ways),
        "payload" => Fork::Payload(ways),
        "draw" => Fork::Draw(ways),
        "either" => Fork::Either(ways),
        _ => Fork::Read(ways),
    }))
}

/// A coin whose probability is neither 0 nor 1.
#[pyfunction]
pub(crate) fn flip(probability: f64) -> PyResult<bool> {
    Ok(number(Question::Fork(Fork::Flip(probability)))? == 1)
}

#[pyfunction]
pub(crate) fn count(counter: &str, amount: u64) -> PyResult<()> {
    with(|scope| match scope.counters.iter().find(|&&known| known == counter) {
        Some(&known) => {
            scope.counts.push((known, amount));
            Ok(())
        }
        None => {
            let known = if scope.counters.is_empty() { "none".into() } else { scope.counters.join(", ") };
            Err(PyValueError::new_err(format!(
                "there is no counter `{counter}`. Add it to `counters`, which has: {known}"
            )))
        }
    })?
}

#[pyfunction]
pub(crate) fn send(port: Option<usize>, message: Py<PyAny>) -> PyResult<()> {
    with(|scope| scope.sends.push((port, message)))
}

/// How many of the census equal `wanted`.
#[pyfunction]
pub(crate) fn occurrences(wanted: &Bound<PyAny>) -> PyResult<u64> {
    let wanted = Value::new(wanted, Scan::of(wanted)?)?;
    let Some(groups) = with(|scope| scope.census.clone())? else { return number(Question::Count(wanted)) };
    let sum = || groups.iter().filter(|group| matches(&wanted, &group.0)).map(|group| group.1).sum();
    host::call(host::is_erasing(), sum).map_err(halted)
}

/// Values with their counts.
type Pairs<'py> = Vec<(Bound<'py, PyAny>, u64)>;

/// The census, and whether any of it is erased.
#[pyfunction]
pub(crate) fn census(py: Python<'_>) -> PyResult<(Pairs<'_>, bool)> {
    let Answer::Census(groups) = ask(Question::Census)? else { unreachable!("the census is no number") };
    let (split, mut pairs) = (with(|scope| scope.split)?, Vec::new());
    for (value, count) in &groups {
        let object = value.object.bind(py);
        if split == Split::Together || *count == 1 || !value.is_erased() {
            pairs.push((object.clone(), *count));
            continue;
        }
        let twins = [object.clone(), value.scan.separate(object)?];
        match split {
            Split::OneApart => pairs.extend(twins.into_iter().zip([1, count - 1])),
            _ => pairs.extend(twins.iter().cycle().take(*count as usize).map(|twin| (twin.clone(), 1))),
        }
    }
    let is_erased = groups.iter().any(|group| group.0.is_erased());
    with(|scope| scope.census = Some(groups))?;
    Ok((pairs, is_erased))
}

#[pyfunction]
pub(crate) fn is_erasing() -> bool {
    MADE_PAYLOAD.set(true);
    host::is_erasing()
}

/// Ends the call in progress, if there is one, since it has looked inside an erased payload.
#[pyfunction]
pub(crate) fn look() -> PyResult<()> {
    if SCOPE.with_borrow(Option::is_some) { Err(halted(Halt::Erased)) } else { Ok(()) }
}

#[pyfunction]
pub(crate) fn opens_payloads() -> bool {
    SCOPE.with_borrow(|scope| scope.as_ref().is_none_or(|scope| scope.opens_payloads || scope.is_mapping))
}

/// Calls the function of a `Payload.map`.
#[pyfunction]
pub(crate) fn mapping<'py>(
    function: &Bound<'py, PyAny>,
    values: &Bound<'py, PyTuple>,
) -> PyResult<Bound<'py, PyAny>> {
    let set = |now| {
        SCOPE.with_borrow_mut(|scope| {
            scope.as_mut().is_some_and(|scope| std::mem::replace(&mut scope.is_mapping, now))
        })
    };
    let before = set(true);
    let result = function.call1(values);
    set(before);
    result
}

/// The members of a set, in an order that is the same in every process.
#[pyfunction]
pub(crate) fn ordered<'py>(set: &Bound<'py, PyAny>) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let scanned = |member: PyResult<Bound<'py, PyAny>>| {
        member.and_then(|member| Ok((Scan::of(&member)?.content, member)))
    };
    let mut members = set.try_iter()?.map(scanned).collect::<PyResult<Vec<_>>>()?;
    members.sort_by(|left, right| left.0.cmp(&right.0));
    Ok(members.into_iter().map(|member| member.1).collect())
}
