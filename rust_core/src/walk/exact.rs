//! A walk solved to convergence over the whole view.

use super::Walk;
use super::solver::{self, EXACT_TOLERANCE};
use crate::{Deadline, Matrix, Result, Row, Sparse, SparseBuf};

/// One step from a matrix's rows to its columns, taken by summing over the transpose's rows.
struct Step<'a> {
    /// What each source sends along each of its edges, for each unit that it holds.
    shares: Vec<f64>,
    sent: Vec<f64>,
    sources_of: Vec<Row<'a>>,
}

impl<'a> Step<'a> {
    fn new(forward: Matrix, backward: Matrix<'a>, share: f64) -> Result<Self> {
        let each = |row: &Row| share / row.len().max(1) as f64;
        let shares: Vec<f64> = forward.all_rows()?.iter().map(each).collect();
        Ok(Self { sent: vec![0.0; shares.len()], shares, sources_of: backward.all_rows()? })
    }

    fn add_to(&mut self, ranks: &[f64], received: &mut [f64]) {
        for ((sent, share), rank) in self.sent.iter_mut().zip(&self.shares).zip(ranks) {
            *sent = share * rank;
        }
        for (total, sources) in received.iter_mut().zip(&self.sources_of) {
            *total += sources.sum_of(&self.sent);
        }
    }
}

impl Walk<'_> {
    pub fn exact(&self, restart: Sparse, deadline: Deadline) -> Result<SparseBuf> {
        let mut along_links = Step::new(self.links, self.links, self.link_share)?;
        let mut across_bridge = match self.bridge {
            Some(bridge) => Some((
                Step::new(bridge.entities_of, bridge.papers_of, bridge.share)?,
                vec![0.0; bridge.papers_of.rows.end()],
                Step::new(bridge.papers_of, bridge.entities_of, 1.0)?,
            )),
            None => None,
        };
        let step = |ranks: &[f64], received: &mut [f64]| {
            along_links.add_to(ranks, received);
            if let Some((to_entities, entity_ranks, to_papers)) = &mut across_bridge {
                entity_ranks.fill(0.0);
                to_entities.add_to(ranks, entity_ranks);
                to_papers.add_to(entity_ranks, received);
            }
        };
        let source = solver::dense(restart, self.restart_share, self.links.rows.end())?;
        let ranks = solver::fixed_point(step, &source, EXACT_TOLERANCE, deadline)?;
        Ok((0..).zip(ranks).filter(|&(_, rank)| rank > 0.0).collect())
    }
}
