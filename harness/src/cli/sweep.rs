//! `conclave sweep`.
#![allow(unused)]

use super::{Context, Status};
use crate::Result;

/// The first line of this comment is the command's help
#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(args: Args, context: &Context) -> Result<Status> {
    todo!()
}
