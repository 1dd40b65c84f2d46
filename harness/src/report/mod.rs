//! Tables, plots, diagrams and pages. Reports read rows and never measure.

pub(crate) mod canvas;
pub(crate) mod census_plot;
pub(crate) mod graph;
pub(crate) mod histogram;
mod latex;
pub(crate) mod pager;
pub(crate) mod sequence_chart;
pub(crate) mod space_time;
pub mod study;
pub mod table;

pub use canvas::Scale;
