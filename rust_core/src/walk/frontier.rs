//! A push's state: a node for each paper and entity, of which few are ever touched.

use std::cell::RefCell;
use std::collections::VecDeque;

use crate::{Error, Result, Row};

#[derive(Debug, Clone, Copy, Default)]
pub struct Node {
    pub pushed: f32,
    pub residual: f32,
    /// The residual that is worth a push. It is zero for an untouched node and infinite for a
    /// queued one, so that the inner loop has one branch, which is seldom taken.
    pub threshold: f32,
}

thread_local! {
    /// Untouched nodes, kept between queries so that none allocates or clears them all.
    static SPARE_NODES: RefCell<Vec<Node>> = const { RefCell::new(Vec::new()) };
}

pub struct Frontier {
    nodes: Vec<Node>,
    touched: Vec<u32>,
    queue: VecDeque<u32>,
    epsilon: f32,
}

impl Frontier {
    pub fn new(size: usize, epsilon: f32) -> Self {
        let mut nodes = SPARE_NODES.take();
        if nodes.len() < size {
            nodes.resize(size, Node::default());
        }
        Self { nodes, touched: Vec::new(), queue: VecDeque::new(), epsilon }
    }

    pub fn epsilon(&self) -> f32 {
        self.epsilon
    }

    #[inline]
    pub fn add(&mut self, key: u32, mass: f32) -> Result<()> {
        let node = self.nodes.get_mut(key as usize).ok_or(Error::Damaged)?;
        node.residual += mass;
        if node.residual.abs() >= node.threshold {
            if node.threshold == 0.0 {
                // Looking up a degree misses the cache, so assume one edge until that matters.
                node.threshold = self.epsilon;
                self.touched.push(key);
            }
            if node.residual.abs() >= node.threshold {
                node.threshold = f32::INFINITY;
                self.queue.push_back(key);
            }
        }
        Ok(())
    }

    /// Split `mass` evenly over a row, whose columns count from `first_key`.
    pub fn split(&mut self, row: Row, first_key: u32, mass: f32) -> Result<()> {
        let each = mass / row.len() as f32;
        row.iter().try_for_each(|column| self.add(first_key.wrapping_add(column), each))
    }

    /// The next node that may be worth a push. The caller must set its threshold.
    pub fn pop(&mut self) -> Option<(u32, &mut Node)> {
        let key = self.queue.pop_front()?;
        Some((key, &mut self.nodes[key as usize]))
    }

    /// Lower every threshold in proportion, and queue the nodes that are now over theirs.
    pub fn lower_epsilon(&mut self, epsilon: f32) -> Result<()> {
        let ratio = epsilon / std::mem::replace(&mut self.epsilon, epsilon);
        for position in 0..self.touched.len() {
            let key = self.touched[position];
            self.nodes[key as usize].threshold *= ratio;
            self.add(key, 0.0)?;
        }
        Ok(())
    }

    pub fn touched(&self) -> impl Iterator<Item = (u32, Node)> {
        self.touched.iter().map(|&key| (key, self.nodes[key as usize]))
    }
}

impl Drop for Frontier {
    fn drop(&mut self) {
        for &key in &self.touched {
            self.nodes[key as usize] = Node::default();
        }
        SPARE_NODES.set(std::mem::take(&mut self.nodes));
    }
}
