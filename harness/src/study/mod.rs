//! Studies: many points, measured once, kept safe and tested against claims.
//!
//! A [`Study`] says what to measure. [`Study::measure`] does so in memory, and [`Folder::publish`]
//! writes the results and the report.

mod claim;
mod file;
mod fit;
mod folder;
mod formula;
mod grid;
mod manifest;
mod merge;
mod outline;
mod plan;
mod probe;
mod quantity;
mod sections;
mod settings;
mod shard;
mod store;
mod sweep;
mod task;
mod work;

pub(crate) use claim::{Claim, Judgement};
pub(crate) use file::Overrides;
pub use folder::{Folder, Publication};
pub(crate) use merge::{merge, read};
pub(crate) use outline::Results;
pub(crate) use plan::Plan;
pub(crate) use sections::summary;
pub use settings::Study;
pub(crate) use shard::Shard;
pub(crate) use sweep::sweep;
