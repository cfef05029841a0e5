//! Papers and entities as the nodes of one graph. Entities take the keys after the papers'.

use super::Walk;
use super::frontier::Frontier;
use crate::{Matrix, Result, Row};

/// Some of a node's edges, and the share of its rank that they carry.
#[derive(Default, Clone, Copy)]
pub struct Way<'a> {
    pub row: Row<'a>,
    pub first_key: u32,
    pub share: f32,
}

/// To papers, and to entities.
pub type Ways<'a> = [Way<'a>; 2];

#[inline]
pub fn edge_count(ways: Ways) -> usize {
    ways[0].row.len() + ways[1].row.len()
}

impl<'a> Walk<'a> {
    pub(super) fn first_entity(&self) -> u32 {
        self.links.columns.end() as u32
    }

    #[inline(always)]
    pub(super) fn ways_out(&self, key: u32) -> Result<Ways<'a>> {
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

    /// The ways out of the first key, while those of the keys after it start to load.
    #[inline]
    pub(super) fn ways_of_first(&self, keys: &[u32], frontier: &Frontier) -> Result<Ways<'a>> {
        if let Some(&later) = keys.get(16) {
            self.each_matrix(later, |matrix, row| matrix.expect_offsets(row));
            frontier.expect_node(later);
        }
        if let Some(&later) = keys.get(8) {
            self.each_matrix(later, |matrix, row| matrix.expect_row(row));
        }
        self.ways_out(keys[0])
    }

    /// The matrices that a node's edges are in, and its row in them.
    #[inline]
    fn each_matrix(&self, key: u32, visit: impl Fn(&Matrix, u32)) {
        match &self.bridge {
            Some(bridge) if key >= self.first_entity() => {
                visit(&bridge.papers_of, key - self.first_entity());
            }
            bridge => {
                visit(&self.links, key);
                bridge.inspect(|bridge| visit(&bridge.entities_of, key));
            }
        }
    }
}
