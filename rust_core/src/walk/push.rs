//! Forward push (Andersen, Chung and Lang, 2006) on papers and entities alike.
//!
//! A node is pushed while its residual is over `epsilon` for each of its edges, which leaves an
//! error of up to `epsilon` for each edge in its rank. No one `epsilon` suits every corpus and
//! seed set, so it is lowered until that error is small beside the last rank that matters.

use super::Walk;
use super::frontier::Frontier;
use crate::{Deadline, Error, Result, Row, Sparse, SparseBuf, rank};

const FIRST_EPSILON: f32 = 1e-4;
const LEAST_EPSILON: f32 = 1e-12;
const EPSILON_STEP: f32 = 8.0;

/// A node pushes what it holds and this much of its threshold, as an advance on what will reach
/// it. Plain push rounds every rank down, the hubs' most. This rounds to the nearest instead, and
/// gives the same top 50 for about a third of the work.
const ADVANCE: f32 = 0.8;

/// The last papers within the depth are the ones whose order an error could change.
const CONTESTED: usize = 40;

const EDGES_BETWEEN_DEADLINE_CHECKS: usize = 1 << 16;

/// How well a push must rank.
#[derive(Debug, Clone, Copy)]
pub struct Precision {
    /// The number of leading papers that matter, seeds included.
    pub depth: usize,
    /// The worst error allowed in their ranks, as a share of the last one's.
    pub tolerance: f64,
}

/// Some of a node's edges, and the share of its rank that they carry.
#[derive(Default, Clone, Copy)]
struct Way<'a> {
    row: Row<'a>,
    first_key: u32,
    share: f32,
}

fn edge_count(ways: [Way; 2]) -> usize {
    (ways[0].row.len() + ways[1].row.len()).max(1)
}

impl<'a> Walk<'a> {
    /// Approximate ranks, at a cost that follows the seeds' surroundings and not the corpus.
    /// The restart weights should sum to about one.
    pub fn push(
        &self,
        restart: Sparse,
        precision: Precision,
        deadline: Deadline,
    ) -> Result<SparseBuf> {
        if restart.iter().any(|(_, mass)| !(0.0..=1.0 + 1e-9).contains(&mass)) {
            return Err(Error::Invalid("restart weights must be from 0 to 1"));
        }
        let entities = self.bridge.map_or(0, |bridge| bridge.entities_of.columns.end());
        let mut frontier = Frontier::new(self.first_entity() as usize + entities, FIRST_EPSILON);
        restart.iter().try_for_each(|(seed, mass)| frontier.add(seed, mass as f32))?;
        loop {
            self.drain(&mut frontier, deadline)?;
            let ranks = self.ranks(&frontier);
            let needed = self.epsilon_needed(ranks.as_sparse(), precision)?.max(LEAST_EPSILON);
            if frontier.epsilon() <= needed {
                return Ok(ranks);
            }
            frontier.lower_epsilon((needed * 0.9).max(frontier.epsilon() / EPSILON_STEP))?;
        }
    }

    /// Entities take the keys after the papers'.
    fn first_entity(&self) -> u32 {
        self.links.columns.end() as u32
    }

    fn ways_out(&self, key: u32) -> Result<[Way<'a>; 2]> {
        let way = |row, first_key, share: f64| {
            if share > 0.0 { Way { row, first_key, share: share as f32 } } else { Way::default() }
        };
        let first_entity = self.first_entity();
        Ok(match self.bridge {
            Some(bridge) if key >= first_entity => {
                [way(bridge.papers_of.row(key - first_entity)?, 0, 1.0), Way::default()]
            }
            Some(bridge) => [
                way(self.links.row(key)?, 0, self.link_share),
                way(bridge.entities_of.row(key)?, first_entity, bridge.share),
            ],
            None => [way(self.links.row(key)?, 0, self.link_share), Way::default()],
        })
    }

    fn drain(&self, frontier: &mut Frontier, deadline: Deadline) -> Result<()> {
        let epsilon = frontier.epsilon();
        // Only plain push is proven to end, so advances stop once they could be feeding themselves.
        let mut allowance = 4.0 / self.restart_share;
        let mut edges_since_check = EDGES_BETWEEN_DEADLINE_CHECKS;
        while let Some((key, node)) = frontier.pop() {
            if edges_since_check >= EDGES_BETWEEN_DEADLINE_CHECKS {
                deadline.check()?;
                edges_since_check = 0;
            }
            let ways = self.ways_out(key)?;
            node.threshold = epsilon * edge_count(ways) as f32;
            if node.residual.abs() < node.threshold {
                continue;
            }
            let advancing = node.residual > 0.0 && allowance > 0.0;
            let advance = if advancing { ADVANCE * node.threshold } else { 0.0 };
            let mass = std::mem::replace(&mut node.residual, -advance) + advance;
            node.pushed += mass;
            // Counted as at least a small part of the whole, so that tiny pushes end too.
            allowance -= f64::from(mass.abs()).max(1e-9);
            edges_since_check += edge_count(ways);
            for way in ways {
                frontier.split(way.row, way.first_key, mass * way.share)?;
            }
        }
        Ok(())
    }

    fn ranks(&self, frontier: &Frontier) -> SparseBuf {
        let papers = frontier.touched().filter(|&(key, _)| self.links.columns.contains(key));
        let ranks = papers.map(|(key, node)| (key, f64::from(node.pushed + node.residual)));
        let positive = ranks.filter(|&(_, rank)| rank > 0.0);
        positive.map(|(key, rank)| (key, self.restart_share * rank)).collect()
    }

    fn epsilon_needed(&self, ranks: Sparse, precision: Precision) -> Result<f32> {
        let leaders = rank::top(ranks, precision.depth, &[]);
        let Some(&last) = leaders.values.get(precision.depth.saturating_sub(1)) else {
            return Ok(0.0);
        };
        let contested = &leaders.indices[precision.depth.saturating_sub(CONTESTED)..];
        let edges = contested.iter().map(|&paper| self.ways_out(paper).map(edge_count));
        let mean_edges = edges.sum::<Result<usize>>()? as f64 / contested.len() as f64;
        Ok((precision.tolerance * last / mean_edges) as f32)
    }
}
