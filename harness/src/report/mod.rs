//! Tables, plots, diagrams and pages. Reports read rows and never measure.

pub mod canvas;
pub mod histogram;
pub mod sequence_chart;
pub mod space_time;
pub mod study;
pub mod table;
