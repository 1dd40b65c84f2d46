//! One command, for this program or for one that runs commands within itself.

use super::context::{Context, Screen};
use super::meter::Meter;
use super::{Cli, Status};
use crate::report::table::Format;
use crate::rows::Table;
use crate::{Catalog, Error, Limits, Progress, Result};
use clap::{ArgAction, CommandFactory, FromArgMatches};
use std::{ffi::OsString, io, sync::Arc};

/// Takes what a command would print.
pub trait Host: Progress + Send {
    /// The command's rows, or one page of them.
    fn print(&self, rows: &Table);
    /// Why the command failed.
    fn complain(&self, error: &Error);
}

/// A command line that has been read.
pub struct Invocation {
    cli: Cli,
    /// The protocols as the user named them. No other file is ever loaded.
    protocols: Vec<String>,
}

impl Invocation {
    /// Reads the `words` of a command line, of which the first is the program's name.
    pub fn parse(words: impl IntoIterator<Item = OsString>) -> Result<Self, clap::Error> {
        // `-n -3` should be a bad value of -n, not an unknown flag.
        let parser = Cli::command().mut_subcommands(|command| command.allow_negative_numbers(true));
        let matches = parser.try_get_matches_from(words).map_err(with_cure)?;
        let given = matches.subcommand().into_iter().flat_map(|(_, command)| {
            ["protocol", "source"]
                .into_iter()
                .filter_map(|id| command.try_get_many::<String>(id).ok()?)
                .flatten()
        });
        Ok(Self { protocols: given.cloned().collect(), cli: Cli::from_arg_matches(&matches)? })
    }

    /// The name of each flag of `command`, and whether it is given again for each further value.
    pub fn flags(command: &str) -> Vec<(String, bool)> {
        let mut parser = Cli::command();
        parser.build();
        let flags = parser.find_subcommand(command).into_iter().flat_map(clap::Command::get_arguments);
        let describe = |flag: &clap::Arg| {
            let name = flag.get_short().map(String::from).or(flag.get_long().map(String::from))?;
            Some((name, matches!(flag.get_action(), ArgAction::Append)))
        };
        flags.filter(|flag| !matches!(flag.get_action(), ArgAction::Help)).filter_map(describe).collect()
    }

    /// The threads of the rayon pool that it is to run in, or 0 for one a core.
    pub fn threads(&self) -> usize {
        self.cli.threads.map_or(0, usize::from)
    }

    /// The limits that it sets.
    pub fn limits(&self) -> Limits {
        let memory = self.cli.memory.unwrap_or(Limits::DEFAULT.memory);
        Limits { memory, states: self.cli.max_states, ..Limits::DEFAULT }
    }

    /// Runs it on the standard streams, and gives the exit status. Ctrl-C ends the process.
    pub fn run(self, catalog: Catalog) -> u8 {
        // Everything stored is safe against a kill, so an interruption has little to tidy. This
        // fails only if the program has already made its own arrangements.
        let _ = ctrlc::set_handler(|| crate::output::abandon_drafts(130));
        let format = self.cli.format;
        self.run_on(catalog, format, Screen::Terminal(Meter::new()))
    }

    /// Runs it for `host`, and gives the exit status.
    pub fn run_for(self, catalog: Catalog, host: Arc<dyn Host>) -> u8 {
        self.run_on(catalog, Format::Json, Screen::Host(host))
    }

    fn run_on(self, catalog: Catalog, format: Format, screen: Screen) -> u8 {
        let (limits, is_confined) = (self.limits(), self.cli.memory.is_some());
        let mut context = Context { catalog, format, limits, is_confined, screen };
        let loaded = context.catalog.load(&self.protocols);
        let status = match loaded.and_then(|()| super::run(self.cli, &context)) {
            Ok(status) => status,
            Err(Error::Output(cause)) if cause.kind() == io::ErrorKind::BrokenPipe => Status::Done,
            Err(error) => {
                context.complain(&error);
                match error {
                    Error::Misbehaved { .. } => Status::Violation,
                    Error::Limit(_) => Status::Undecided,
                    Error::Interrupted => Status::Interrupted,
                    Error::Usage(_) | Error::Output(_) => Status::Usage,
                }
            }
        };
        status as u8
    }
}

/// Adds what to type to the complaint about a bad whole number, whichever flag it was for.
fn with_cure(mut error: clap::Error) -> clap::Error {
    use clap::error::{ContextKind, ContextValue};
    use std::num::{IntErrorKind, ParseIntError};
    let cure = match std::error::Error::source(&error).and_then(|cause| cause.downcast_ref::<ParseIntError>())
    {
        Some(cause) if *cause.kind() == IntErrorKind::PosOverflow => "use a smaller number",
        Some(_) => "use a whole number that is not negative, in digits with no comma, such as 1000",
        None => return error,
    };
    error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![cure.into()]));
    error
}
