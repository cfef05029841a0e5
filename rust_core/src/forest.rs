//! Sums of regression trees, so that serving needs neither LightGBM nor its threads.

use crate::{Error, Result};

const TOGETHER: usize = 8;

/// A split, or a leaf if it has no children.
#[derive(Debug, Clone, Copy)]
pub struct Node {
    pub feature: u32,
    /// A split's threshold, or a leaf's value.
    pub value: f64,
    /// The child for values up to the threshold, or zero for a leaf. The other child is next to it.
    pub low: u32,
}

pub struct Forest {
    nodes: Vec<Node>,
    roots: Vec<u32>,
    width: usize,
}

impl Forest {
    /// Children must come after their parents, which is what makes every descent end.
    pub fn new(nodes: Vec<Node>, roots: Vec<u32>, width: usize) -> Result<Self> {
        let sound = |(place, node): (usize, &Node)| {
            let low = node.low as usize;
            (low == 0 || (low > place && low + 1 < nodes.len())) && (node.feature as usize) < width
        };
        let rooted = roots.iter().all(|&root| (root as usize) < nodes.len());
        if width == 0 || !rooted || !nodes.iter().enumerate().all(sound) {
            return Err(Error::Invalid("the trees are malformed"));
        }
        Ok(Self { nodes, roots, width })
    }

    /// A score for each row of features.
    pub fn predict(&self, features: &[f32]) -> Vec<f64> {
        let mut scores = vec![0.0; features.len() / self.width];
        // A tree at a time, so that its nodes stay in the cache.
        for &root in &self.roots {
            let rows = features.chunks(self.width * TOGETHER);
            for (scores, rows) in scores.chunks_mut(TOGETHER).zip(rows) {
                // Several rows descend in step and without branches, so their loads overlap.
                let starts: [usize; TOGETHER] =
                    std::array::from_fn(|row| row.min(scores.len() - 1) * self.width);
                let (mut places, mut descending) = ([root; TOGETHER], true);
                while std::mem::take(&mut descending) {
                    for (place, start) in places.iter_mut().zip(starts) {
                        let node = self.nodes[*place as usize];
                        let high = f64::from(rows[start + node.feature as usize]) > node.value;
                        let child = node.low + u32::from(high);
                        *place = std::hint::select_unpredictable(node.low == 0, *place, child);
                        descending |= node.low != 0;
                    }
                }
                for (score, place) in scores.iter_mut().zip(places) {
                    *score += self.nodes[place as usize].value;
                }
            }
        }
        scores
    }
}
