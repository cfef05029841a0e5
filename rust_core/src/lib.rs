//! The kernels behind citewalk's methods.
//!
//! Inputs are slices of memory-mapped files that nobody has scanned, so every index read from
//! one is checked where it is used: damage gives [`Error::Damaged`], never a panic.

#![forbid(unsafe_code)]

mod deadline;
mod error;
pub mod forest;
mod matrix;
pub mod product;
pub mod rank;
mod sparse;
pub mod strings;
pub mod subgraph;
pub mod text;
pub mod walk;

pub use deadline::Deadline;
pub use error::{Error, Result};
pub use matrix::{Matrix, MatrixBuf, Prefix, Row};
pub use sparse::{Sparse, SparseBuf};
