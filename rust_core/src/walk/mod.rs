//! Random walks with restart: `r = (1 - a - b) e + a W r + b B r`.
//!
//! `W` splits a paper's rank evenly over its links. `B` splits it evenly over its entities
//! (authors, say) and each of those evenly over its papers. Rank with nowhere to go is lost.

mod exact;
mod frontier;
mod push;
mod rounding;
mod sampled;
mod shared;
mod solver;
mod sweep;
mod ways;

pub use exact::{BATCH, Batch, Problem};
pub use push::Precision;
pub use sampled::sampled_group_walk;
pub use shared::shared_group_walk;

use crate::{Error, Matrix, Result};

/// The way from papers to entities and back, and the share `b` of rank that takes it.
#[derive(Debug, Clone, Copy)]
pub struct Bridge<'a> {
    pub entities_of: Matrix<'a>,
    pub papers_of: Matrix<'a>,
    pub share: f64,
}

#[derive(Debug, Clone, Copy)]
pub struct Walk<'a> {
    links: Matrix<'a>,
    link_share: f64,
    bridge: Option<Bridge<'a>>,
    restart_share: f64,
}

impl<'a> Walk<'a> {
    /// `links` must be symmetric, and a bridge's matrices each other's transpose.
    pub fn new(links: Matrix<'a>, link_share: f64, bridge: Option<Bridge<'a>>) -> Result<Self> {
        let bridge_share = bridge.map_or(0.0, |bridge| bridge.share);
        let restart_share = 1.0 - link_share - bridge_share;
        if !(link_share >= 0.0 && bridge_share >= 0.0 && restart_share > 0.0) {
            return Err(Error::Invalid("a walk's shares must be positive and sum to under 1"));
        }
        Ok(Self { links, link_share, bridge, restart_share })
    }
}
