//! Why an analysis or a command gave no answer.

use crate::run::{Shows, Witness};
use std::{io, path::Path};

/// The result of anything that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why there is no answer. Each message names the cause and, where there is one, the cure.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Bad usage or input.
    #[error("{0}")]
    Usage(String),
    /// A limit was reached before anything could be decided.
    #[error("{0}")]
    Limit(String),
    /// The protocol is at fault: a deadlock, a livelock, a violated property or a panic.
    #[error("{what}")]
    Misbehaved {
        /// What went wrong.
        what: String,
        /// A run that shows it.
        witness: Option<Box<Witness>>,
    },
    /// [`Progress::proceed`](crate::Progress::proceed) called the work off.
    #[error("interrupted")]
    Interrupted,
    /// Standard output could not be written.
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
}

impl Error {
    /// The same error, with `run` as its witness if it is a fault that has none.
    pub(crate) fn shown_by(self, run: &Witness) -> Self {
        match self {
            Self::Misbehaved { what, witness: None } => {
                let shows = Shows::Prefix("the protocol fails here".into());
                Self::Misbehaved { what, witness: Some(Box::new(Witness { shows, ..run.clone() })) }
            }
            error => error,
        }
    }

    /// A file or folder could not be used. `action` completes "cannot …", such as "read".
    pub fn file(action: &str, path: &Path, cause: impl std::fmt::Display) -> Self {
        Self::Usage(format!("cannot {action} {}: {cause}", path.display()))
    }
}

/// An [`Error::Usage`] from a format string.
#[doc(hidden)]
#[macro_export]
macro_rules! usage {
    ($($message:tt)*) => { $crate::Error::Usage(format!($($message)*)) };
}
