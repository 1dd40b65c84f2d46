//! Studies: many points, measured once, kept safe and tested against claims.
//!
//! A [`Study`] says what to measure. [`Study::measure`] does so in memory, and [`Folder::publish`]
//! writes the results and the report.

mod claim;
mod condition;
mod conjecture;
mod difference;
mod file;
mod fit;
mod folder;
mod formula;
mod grid;
mod manifest;
mod merge;
mod outline;
mod overrides;
mod plan;
mod plot;
mod probe;
mod quantity;
mod results;
mod reuse;
mod run;
mod sections;
mod selection;
mod settings;
mod shard;
mod source;
mod store;
mod sweep;
mod task;
mod variants;
mod work;

pub(crate) use claim::{Claim, Judgement};
pub use condition::Condition;
pub(crate) use conjecture::{
    Conjecture, EXPLANATION as CONJECTURES_EXPLAINED, Target, beside_papers, conjectures,
};
pub(crate) use difference::{Change, Difference};
pub use folder::{Folder, Publication};
pub(crate) use folder::{refuse_foreign, written_names};
pub(crate) use grid::Bound;
pub(crate) use manifest::FILE as MANIFEST;
pub use merge::stored;
pub(crate) use merge::{merge, read};
pub(crate) use overrides::Overrides;
pub(crate) use plan::Plan;
pub use plot::Plot;
pub(crate) use results::Results;
pub(crate) use sections::{MISSING, summary};
pub use selection::Selection;
pub use settings::Study;
pub(crate) use shard::Shard;
pub(crate) use sweep::{Options, sweep};

/// The same `cases` of a property test on every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}
