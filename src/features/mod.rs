//! A page or a link becomes a sparse vector.

mod matrix;

pub use matrix::{Matrix, Row};
