//! `conclave list`.

use super::{Context, Status};
use crate::rows::Table;
use crate::{Entry, Result, row};

/// List the protocols
#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_: Args, context: &Context) -> Result<Status> {
    let describe = |entry: &Entry| {
        row![
            "protocol" => entry.about.name,
            "unit" => entry.unit(),
            "claimed_growth" => entry.about.claims.growth.map(|(label, _)| label),
            "source" => entry.about.source,
            "summary" => entry.about.summary,
        ]
    };
    context.print(&Table::of(context.catalog.entries().iter().map(describe)))?;
    Ok(Status::Done)
}
