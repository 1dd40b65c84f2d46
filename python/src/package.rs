//! What the binding uses of the package's Python half.

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;

pub(crate) struct Package {
    /// The class `Payload`.
    pub(crate) payload: Py<PyAny>,
    /// What an erased payload holds.
    pub(crate) erased: Py<PyAny>,
    pub(crate) separate: Py<PyAny>,
    /// The classes of a function's other arguments.
    pub(crate) start: Py<PyAny>,
    pub(crate) step: Py<PyAny>,
    pub(crate) census: Py<PyAny>,
    /// `object.__eq__`.
    pub(crate) identity: Py<PyAny>,
}

impl Package {
    pub(crate) fn get(py: Python<'_>) -> PyResult<&Self> {
        static PACKAGE: PyOnceLock<Package> = PyOnceLock::new();
        PACKAGE.get_or_try_init(py, || {
            let get = |module: &str, name: &str| PyResult::Ok(py.import(module)?.getattr(name)?.unbind());
            Ok(Self {
                payload: get("conclave._payload", "Payload")?,
                erased: get("conclave._payload", "ERASED")?,
                separate: get("conclave._payload", "separate")?,
                start: get("conclave._step", "Start")?,
                step: get("conclave._step", "Step")?,
                census: get("conclave._census", "Census")?,
                identity: py.get_type::<PyAny>().getattr("__eq__")?.unbind(),
            })
        })
    }
}
