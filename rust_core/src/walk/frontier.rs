//! A push's state: a node for each paper and entity, of which few are ever touched.

use super::ways::{Way, Ways};
use crate::memory::prefetch;
use crate::spare::Spare;
use crate::{Error, Result, Row};

const AHEAD: usize = 12;

#[derive(Debug, Clone, Copy, Default)]
pub struct Node {
    pub pushed: f32,
    pub residual: f32,
    /// The residual that is worth a push. It is zero for an untouched node and infinite for a
    /// queued one.
    pub threshold: f32,
    /// The share of what it has pushed that each of the papers next to it is owed.
    share_of_each: f32,
}

impl Node {
    /// Take the residual, which the caller must pass on.
    #[inline]
    pub fn settle(&mut self, to_papers: Way, threshold: f32) -> f32 {
        let mass = std::mem::take(&mut self.residual);
        self.pushed += mass;
        self.threshold = threshold;
        self.share_of_each = to_papers.share / to_papers.row.len().max(1) as f32;
        mass
    }

    /// Replace the estimate of all that has passed through it.
    #[inline]
    pub fn correct(&mut self, to_papers: Way, mass: f64) {
        self.settle(to_papers, self.threshold);
        self.pushed = mass as f32;
    }
}

static SPARE_NODES: Spare<Node> = Spare::new();

/// A list that takes or leaves an item without a branch, which no processor could predict here.
#[derive(Default)]
struct Keys {
    room: Vec<u32>,
    length: usize,
}

impl Keys {
    fn room_for(&mut self, more: usize) -> &mut [u32] {
        if self.room.len() < self.length + more {
            self.room.resize(2 * (self.length + more), 0);
        }
        &mut self.room[self.length..][..more]
    }

    fn as_slice(&self) -> &[u32] {
        &self.room[..self.length]
    }
}

pub struct Frontier {
    nodes: Vec<Node>,
    touched: Keys,
    queue: Keys,
    /// The threshold of a node whose degree has not been looked up, since that misses the cache.
    least_threshold: f32,
}

impl Frontier {
    pub fn new(size: usize, least_threshold: f32) -> Self {
        let (touched, queue) = Default::default();
        Self { nodes: SPARE_NODES.take(size), touched, queue, least_threshold }
    }

    /// Give `mass` to each of the columns, which count from `first_key`.
    #[inline]
    pub fn add(&mut self, columns: &[u32], first_key: u32, mass: f32) -> Result<()> {
        let nodes = self.nodes.get_mut(first_key as usize..).ok_or(Error::Damaged)?;
        let (touched, queue) =
            (self.touched.room_for(columns.len()), self.queue.room_for(columns.len()));
        let (mut newly_touched, mut newly_queued, mut outcome) = (0, 0, Ok(()));
        for (place, &column) in columns.iter().enumerate() {
            if let Some(&later) = columns.get(place + AHEAD) {
                prefetch(nodes, later as usize);
            }
            let Some(node) = nodes.get_mut(column as usize) else {
                outcome = Err(Error::Damaged);
                break;
            };
            node.residual += mass;
            // Thresholds are never negative, so their bits order as they do.
            let known = node.threshold.to_bits();
            let threshold = known.max(self.least_threshold.to_bits());
            let is_due = node.residual.to_bits() >= threshold;
            let queued =
                std::hint::select_unpredictable(is_due, f32::INFINITY.to_bits(), threshold);
            node.threshold = f32::from_bits(queued);
            touched[newly_touched] = first_key + column;
            newly_touched += usize::from(known == 0);
            queue[newly_queued] = first_key + column;
            newly_queued += usize::from(is_due);
        }
        self.touched.length += newly_touched;
        self.queue.length += newly_queued;
        outcome
    }

    /// Split `mass` evenly over a row.
    #[inline]
    pub fn split(&mut self, row: Row, first_key: u32, mass: f32) -> Result<()> {
        let each = mass / row.len() as f32;
        row.parts().filter(|it| !it.is_empty()).try_for_each(|it| self.add(it, first_key, each))
    }

    /// Start loading the nodes that splitting this row will want first.
    #[inline]
    pub fn expect(&self, row: Row, first_key: u32) {
        let columns = row.parts().next().unwrap_or_default();
        for &column in &columns[..columns.len().min(AHEAD)] {
            prefetch(&self.nodes, first_key as usize + column as usize);
        }
    }

    /// Move the queue into `keys`, if it has any. The caller must set the threshold of each.
    pub fn take_queue(&mut self, keys: &mut Vec<u32>) -> bool {
        keys.clear();
        keys.extend_from_slice(self.queue.as_slice());
        self.queue.length = 0;
        !keys.is_empty()
    }

    #[inline]
    pub fn node(&mut self, key: u32) -> &mut Node {
        &mut self.nodes[key as usize]
    }

    #[inline]
    pub fn expect_node(&self, key: u32) {
        prefetch(&self.nodes, key as usize);
    }

    /// Lower every threshold in proportion, and queue the nodes that are now over theirs.
    pub fn scale_thresholds(&mut self, ratio: f32) {
        self.least_threshold *= ratio;
        let (touched, mut queued) = (self.touched.as_slice(), 0);
        let queue = self.queue.room_for(touched.len());
        for (place, &key) in touched.iter().enumerate() {
            prefetch(&self.nodes, touched.get(place + AHEAD).map_or(0, |&key| key as usize));
            let node = &mut self.nodes[key as usize];
            let threshold = node.threshold * ratio;
            let is_due = node.residual >= threshold;
            node.threshold = std::hint::select_unpredictable(is_due, f32::INFINITY, threshold);
            queue[queued] = key;
            queued += usize::from(is_due);
        }
        self.queue.length += queued;
    }

    /// From now on any residual is due. Gives the sum of them.
    pub fn queue_all(&mut self) -> f32 {
        self.least_threshold = f32::MIN_POSITIVE;
        self.queue.length = 0;
        let touched = self.touched.as_slice();
        self.queue.room_for(touched.len()).copy_from_slice(touched);
        self.queue.length = touched.len();
        let queue = |&key: &u32| {
            let node = &mut self.nodes[key as usize];
            node.threshold = f32::INFINITY;
            f64::from(node.residual)
        };
        touched.iter().map(queue).sum::<f64>() as f32
    }

    pub fn touched(&self) -> &[u32] {
        self.touched.as_slice()
    }

    #[inline]
    pub fn expect_touched_after(&self, place: usize) {
        self.touched.room.get(place + 2 * AHEAD).inspect(|&&key| self.expect_node(key));
    }

    /// All that has reached a node.
    #[inline]
    pub fn mass(&self, key: u32) -> f32 {
        let node = self.nodes[key as usize];
        node.pushed + node.residual
    }

    /// What the nodes along a paper's ways owe it.
    #[inline]
    pub fn received(&self, ways: Ways) -> f64 {
        let along = |way: &Way| -> f64 {
            let nodes = self.nodes.get(way.first_key as usize..).unwrap_or_default();
            let owed = |node: &Node| f64::from(node.pushed * node.share_of_each);
            way.row.iter().filter_map(|column| nodes.get(column as usize)).map(owed).sum()
        };
        ways.iter().map(along).sum()
    }
}

impl Drop for Frontier {
    fn drop(&mut self) {
        for &key in self.touched.as_slice() {
            self.nodes[key as usize] = Node::default();
        }
        SPARE_NODES.give_back(std::mem::take(&mut self.nodes));
    }
}
