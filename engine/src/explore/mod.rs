//! The one explorer, the graph that it builds, and the way from a path of that graph to a real run.

mod explorer;
mod forms;
mod graph;
mod links;
mod pages;
mod roster;
mod scribe;

pub use explorer::Explorer;
pub(crate) use forms::Forms;
pub use graph::{Graph, Node, Origin, Path};
pub(crate) use links::Links;
pub(crate) use pages::{PAGE, Pages};
pub(crate) use roster::Roster;
pub(crate) use scribe::Scribe;
