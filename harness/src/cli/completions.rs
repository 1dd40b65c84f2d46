//! `conclave completions`.

use super::{Cli, Context, Status};
use crate::Result;
use clap::CommandFactory;
use clap::builder::PossibleValuesParser;
use std::io::Write;

/// Print a script that completes commands, flags and protocols in your shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(conclave completions bash)")]
pub(super) struct Args {
    /// The shell
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

pub(super) fn run(args: Args, context: &Context) -> Result<Status> {
    let names = || context.catalog.names();
    let offer_protocols = |arg: clap::Arg| match arg.get_id().as_str() {
        "protocol" => arg.value_parser(PossibleValuesParser::new(names())),
        _ => arg,
    };
    let mut command = Cli::command().mut_subcommands(|command| command.mut_args(offer_protocols));
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "conclave", &mut script);
    std::io::stdout().write_all(&script)?;
    Ok(Status::Done)
}
