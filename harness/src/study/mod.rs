//! Grids of points, measured, stored and checked.
