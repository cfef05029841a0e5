//! Sums of regression trees, so that serving needs neither LightGBM nor its threads.

use crate::{Error, Result};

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
            low == 0 || (low > place && low + 1 < nodes.len() && (node.feature as usize) < width)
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
            for (score, row) in scores.iter_mut().zip(features.chunks_exact(self.width)) {
                let mut node = self.nodes[root as usize];
                while node.low != 0 {
                    let high = f64::from(row[node.feature as usize]) > node.value;
                    node = self.nodes[node.low as usize + usize::from(high)];
                }
                *score += node.value;
            }
        }
        scores
    }
}
