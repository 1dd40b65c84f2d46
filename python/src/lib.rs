//! `conclave._native`: Python classes as protocols, and the commands for Python to run.
//!
//! It holds no analysis. Each kind of protocol is a `Tabulated` object, whose `Memo` answers the
//! engine and has a `Program` run Python for what it does not know yet.

mod call;
mod family;
mod job;
mod memo;
mod network;
mod package;
mod population;
mod program;
mod question;
mod scope;
mod shared_memory;
mod tabulated;
mod value;

#[pyo3::pymodule(gil_used = true)]
mod _native {
    #[pymodule_export]
    use crate::job::{Job, flags, main, stored};
    #[pymodule_export]
    use crate::scope::{
        census, count, flip, fork, is_erasing, look, mapping, occurrences, opens_payloads, ordered, send,
    };

    #[pymodule_export]
    #[allow(non_upper_case_globals, reason = "Python's name for it")]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}
