//! Sums of regression trees, so that serving needs neither LightGBM nor its threads.
//!
//! A block of rows passes every split of a tree in turn, and those that stand at it move on. That
//! is more comparisons than a descent, but they are vector instructions and wait for no load.

use multiversion::multiversion;

use crate::{Error, Result};

const BLOCK: usize = 64;
const MALFORMED: Error = Error::Invalid("the trees are malformed");

/// A split, or a leaf if it has no children.
#[derive(Debug, Clone, Copy)]
pub struct Node {
    pub feature: u32,
    /// A split's threshold, or a leaf's value.
    pub value: f64,
    /// The child for values up to the threshold, or zero for a leaf. The other child is next to it.
    pub low: u32,
}

struct Split {
    node: u32,
    feature: u32,
    threshold: f32,
    low: u32,
}

struct Tree {
    root: u32,
    /// Each comes after its parent.
    splits: Vec<Split>,
}

pub struct Forest {
    trees: Vec<Tree>,
    values: Vec<f64>,
    width: usize,
}

impl Forest {
    /// Children must come after their parents, and no split may be reached in two ways.
    pub fn new(nodes: Vec<Node>, roots: Vec<u32>, width: usize) -> Result<Self> {
        let sound = |(place, node): (usize, &Node)| {
            let low = node.low as usize;
            (low == 0 || (low > place && low + 1 < nodes.len())) && (node.feature as usize) < width
        };
        let rooted = roots.iter().all(|&root| (root as usize) < nodes.len());
        if width == 0 || !rooted || !nodes.iter().enumerate().all(sound) {
            return Err(MALFORMED);
        }
        let mut reached = vec![false; nodes.len()];
        let trees = roots.iter().map(|&root| Tree::new(&nodes, root, &mut reached));
        let values = nodes.iter().map(|node| node.value).collect();
        Ok(Self { trees: trees.collect::<Result<_>>()?, values, width })
    }

    /// A score for each row of features.
    pub fn predict(&self, features: &[f32]) -> Vec<f64> {
        let mut scores = Vec::with_capacity(features.len() / self.width);
        let mut columns = vec![[0.0; BLOCK]; self.width];
        for block in features.chunks(self.width * BLOCK) {
            for (row, values) in block.chunks_exact(self.width).enumerate() {
                columns.iter_mut().zip(values).for_each(|(column, &value)| column[row] = value);
            }
            scores.extend(&score_block(self, &columns)[..block.len() / self.width]);
        }
        scores
    }
}

impl Tree {
    fn new(nodes: &[Node], root: u32, reached: &mut [bool]) -> Result<Self> {
        let (mut splits, mut waiting) = (Vec::new(), vec![root]);
        while let Some(node) = waiting.pop() {
            let Node { feature, value, low } = nodes[node as usize];
            if low == 0 {
                continue;
            }
            if std::mem::replace(&mut reached[node as usize], true) {
                return Err(MALFORMED);
            }
            splits.push(Split { node, feature, threshold: rounded_down(value), low });
            waiting.extend([low, low + 1]);
        }
        Ok(Self { root, splits })
    }
}

/// An `f32` is above the result exactly when it is above `value`.
fn rounded_down(value: f64) -> f32 {
    let nearest = value as f32;
    if f64::from(nearest) > value { nearest.next_down() } else { nearest }
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
fn score_block(forest: &Forest, columns: &[[f32; BLOCK]]) -> [f64; BLOCK] {
    let mut scores = [0.0; BLOCK];
    for tree in &forest.trees {
        let mut places = [tree.root; BLOCK];
        for split in &tree.splits {
            for (place, &value) in places.iter_mut().zip(&columns[split.feature as usize]) {
                let child = split.low + u32::from(value > split.threshold);
                *place = std::hint::select_unpredictable(*place == split.node, child, *place);
            }
        }
        for (score, &place) in scores.iter_mut().zip(&places) {
            *score += forest.values[place as usize];
        }
    }
    scores
}
