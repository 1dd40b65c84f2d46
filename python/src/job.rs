//! The harness's commands, run for the `conclave` script or for a Python function.

use crate::family::family;
use conclave::cli::{Host, Invocation};
use conclave::rows::{Table, Value};
use conclave::{Catalog, Error, Progress};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pyo3::import_exception!(conclave._errors, UsageError);

/// Enough for Python's own limit on recursion.
const STACK_BYTES: usize = 16 << 20;

/// The built-in protocols, the `classes`, and any file that the command names.
fn catalog(invocation: &Invocation, classes: &[Bound<PyAny>]) -> PyResult<Catalog> {
    let memo_bytes = (invocation.limits().bytes() / 4).max(8 << 20) as usize;
    let load = move |path: &Path, class: Option<&str>| {
        Python::attach(|py| {
            let load = || {
                family(&py.import("conclave._description")?.call_method1("load", (path, class))?, memo_bytes)
            };
            load().map_err(|error| Error::Usage(error.value(py).to_string()))
        })
    };
    let add = |catalog: Catalog, class| Ok(catalog.with_family(family(class, memo_bytes)?));
    classes.iter().try_fold(conclave::builtin().with_loader(load), add)
}

/// Does `work` on threads that each keep a Python thread state, which is slow to make for every call.
fn on_threads<T: Send>(
    py: Python,
    invocation: Invocation,
    threads: &Mutex<Vec<u64>>,
    work: impl FnOnce(Invocation) -> T + Send,
) -> PyResult<T> {
    let serve = |thread: rayon::ThreadBuilder| {
        Python::attach(|py| {
            let name =
                py.import("threading").and_then(|module| module.call_method0("get_ident")?.extract::<u64>());
            lock(threads).extend(name);
            py.detach(|| thread.run());
        });
    };
    let done = py.detach(|| {
        let builder =
            rayon::ThreadPoolBuilder::new().num_threads(invocation.threads()).stack_size(STACK_BYTES);
        builder.build_scoped(serve, |pool| pool.install(|| work(invocation)))
    });
    lock(threads).clear();
    done.map_err(|cause| {
        UsageError::new_err(format!("cannot start the threads: {cause}. Use fewer --threads."))
    })
}

fn command_line(words: Vec<OsString>) -> impl Iterator<Item = OsString> {
    ["conclave".into()].into_iter().chain(words)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs the command line that has these `words` after the program's name, and gives its exit status.
#[pyfunction]
pub(crate) fn main(py: Python, words: Vec<OsString>) -> PyResult<u8> {
    let invocation = Invocation::parse(command_line(words)).unwrap_or_else(|error| error.exit());
    let catalog = catalog(&invocation, &[])?;
    on_threads(py, invocation, &Mutex::default(), |invocation| invocation.run(catalog))
}

/// Each flag of `command`, and whether it is repeated to give several values.
#[pyfunction]
pub(crate) fn flags<'py>(py: Python<'py>, command: &str) -> PyResult<Bound<'py, PyDict>> {
    pyo3::types::IntoPyDict::into_py_dict(Invocation::flags(command), py)
}

/// The rows of a sweep's folder.
#[pyfunction]
pub(crate) fn stored(py: Python<'_>, folder: PathBuf) -> PyResult<Vec<Bound<'_, PyDict>>> {
    let records = conclave::study::stored(&folder).map_err(|error| UsageError::new_err(error.to_string()))?;
    dicts(py, &Table::of(records.iter().map(|record| record.fields())))
}

fn dicts<'py>(py: Python<'py>, table: &Table) -> PyResult<Vec<Bound<'py, PyDict>>> {
    let object = |value: &Value| match value {
        Value::Empty => Ok(py.None()),
        Value::Int(count) => count.into_py_any(py),
        Value::Float(number) => number.into_py_any(py),
        Value::Bool(flag) => flag.into_py_any(py),
        Value::Text(text) => text.into_py_any(py),
    };
    let dict = |row: &Vec<Value>| {
        let dict = PyDict::new(py);
        table.columns.iter().zip(row).try_for_each(|(name, value)| dict.set_item(name, object(value)?))?;
        Ok(dict)
    };
    table.rows.iter().map(dict).collect()
}

/// Keeps what a command would have printed.
#[derive(Default)]
struct Transcript {
    tables: Mutex<Vec<Table>>,
    notes: Mutex<Vec<String>>,
    errors: Mutex<Vec<String>>,
    progress: Mutex<(String, u64, u64)>,
    is_stopped: AtomicBool,
}

impl Progress for Transcript {
    fn status(&self, text: &str) {
        text.clone_into(&mut lock(&self.progress).0);
    }

    fn advance(&self, done: u64, total: u64) {
        let progress = &mut *lock(&self.progress);
        (progress.1, progress.2) = (done, total);
    }

    fn note(&self, text: &str) {
        lock(&self.notes).push(text.into());
    }

    fn proceed(&self) -> conclave::Result<()> {
        if self.is_stopped.load(Relaxed) { Err(Error::Interrupted) } else { Ok(()) }
    }
}

impl Host for Transcript {
    fn print(&self, rows: &Table) {
        lock(&self.tables).push(rows.clone());
    }

    fn complain(&self, error: &Error) {
        lock(&self.errors).push(error.to_string());
    }
}

/// The rows, the notes, the exit status and the error of a command.
type Output<'py> = (Vec<Bound<'py, PyDict>>, Vec<String>, u8, Option<String>);

/// One command, which one thread runs while another watches.
#[pyclass(frozen, module = "conclave._native")]
pub(crate) struct Job {
    waiting: Mutex<Option<(Invocation, Catalog)>>,
    transcript: Arc<Transcript>,
    threads: Mutex<Vec<u64>>,
}

#[pymethods]
impl Job {
    #[new]
    fn new(words: Vec<OsString>, classes: Vec<Bound<PyAny>>) -> PyResult<Self> {
        let invocation = Invocation::parse(command_line(words)).map_err(|error| {
            let text = error.to_string();
            let cause = text
                .split("\n\n")
                .take_while(|part| !part.starts_with("Usage:") && !part.starts_with("For more"));
            UsageError::new_err(cause.collect::<Vec<_>>().join("\n").trim_start_matches("error: ").to_owned())
        })?;
        let catalog = catalog(&invocation, &classes)?;
        Ok(Self {
            waiting: Mutex::new(Some((invocation, catalog))),
            transcript: Arc::default(),
            threads: Mutex::default(),
        })
    }

    fn run<'py>(&self, py: Python<'py>) -> PyResult<Output<'py>> {
        let (invocation, catalog) =
            lock(&self.waiting).take().ok_or_else(|| UsageError::new_err("a job runs once"))?;
        let Transcript { tables, notes, errors, .. } = &*self.transcript;
        let status = on_threads(py, invocation, &self.threads, |invocation| {
            invocation.run_for(catalog, self.transcript.clone())
        })?;
        let tables = std::mem::take(&mut *lock(tables));
        let mut rows = Vec::new();
        // A long listing comes in pages.
        for table in tables.iter().filter(|table| table.columns == tables[0].columns) {
            rows.extend(dicts(py, table)?);
        }
        let error = Some(lock(errors).join("\n")).filter(|error| !error.is_empty());
        Ok((rows, lock(notes).clone(), status, error))
    }

    /// Asks the command to end.
    fn stop(&self) {
        self.transcript.is_stopped.store(true, Relaxed);
    }

    /// The threads that may be running the protocol's code.
    fn threads(&self) -> Vec<u64> {
        lock(&self.threads).clone()
    }

    /// What is happening, and how much of how much work is done.
    fn progress(&self) -> (String, u64, u64) {
        lock(&self.transcript.progress).clone()
    }
}
