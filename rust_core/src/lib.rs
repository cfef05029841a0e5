//! The kernels behind citewalk's methods.
//!
//! Inputs are slices of memory-mapped files that nobody has scanned, so every index read from
//! one is checked where it is used: damage gives [`Error::Damaged`], never a panic.

#![deny(unsafe_code)]

mod budget;
mod deadline;
mod error;
pub mod firsts;
pub mod forest;
mod matrix;
mod memory;
pub mod merge;
pub mod pairs;
mod prefix;
pub mod product;
pub mod protobuf;
pub mod rank;
mod spare;
mod sparse;
pub mod strings;
pub mod subgraph;
pub mod text;
pub mod walk;

pub use budget::Budget;
pub use deadline::Deadline;
pub use error::{Error, Result};
pub use matrix::{Labelled, Matrix, MatrixBuf, Row};
pub use prefix::{LeftOut, Prefix};
pub use sparse::{Sparse, SparseBuf};
