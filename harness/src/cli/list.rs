//! `conclave list`.

use super::{Context, Status};
use crate::rows::{Set, Table};
use crate::{Family, Result, row};

/// List the protocols
#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_: Args, context: &Context) -> Result<Status> {
    let describe = |family: &Family| {
        row![
            "protocol" => family.about.name,
            "unit" => family.default_measure(),
            "claimed_growth" => family.about.claims.growth.map(|(label, _)| label),
            "source" => family.about.source,
            "summary" => family.about.summary,
            "kind" => ["shared memory", "network", "population"][family.kind as usize],
            "set" => Set::of(&family.setting),
        ]
    };
    context.print(&Table::of(context.catalog.families().iter().map(describe)))?;
    Ok(Status::Done)
}
