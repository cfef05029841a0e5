//! Approximate walks in stages, each of which suits a different part of the rank.
//!
//! 1. Forward push (Andersen, Chung and Lang, 2006) moves the rank that is concentrated. Alone, it
//!    leaves an error for each of a paper's edges, so ranking hubs would take most of the corpus.
//! 2. What is left is spread thinly, and moves on in samples, as in FORA (Wang et al., 2017).
//! 3. Each leading paper adds up what its neighbours send it, which averages out their noise.
//! 4. In a smoothed walk those neighbours do the same, and then the leaders again. Reading an edge
//!    costs far less than moving a sample, and this stage allows several times fewer of those.

use super::Walk;
use super::frontier::Frontier;
use super::rounding::Rounding;
use super::ways::{Ways, edge_count};
use crate::{Deadline, Error, Result, Sparse, SparseBuf, rank};

const FIRST_EPSILON: f32 = 2e-4;
const LEAST_EPSILON: f32 = 1e-12;
const EPSILON_STEP: f32 = 8.0;

/// A node with fewer edges is treated as if it had this many, since finding its row costs as much.
const LEAST_EDGES: usize = 4;
const KEYS_AT_ONCE: usize = 256;
/// A walk passes over its surroundings several times, so it may read that many budgets.
const EDGES_FOR_AN_ENTRY: usize = 4;

/// Rank that reaches a node for the first time has mostly strayed from the leaders, and matters
/// less to them. It moves on in samples this many times larger.
const STRAY_QUANTA: f32 = 3.0;
/// A paper whose noisy rank is under this share of the last one that matters is not a leader.
const LEADING_SHARE: f64 = 0.7;
/// The same for a smoothed walk, whose samples are larger.
const COARSE_LEADING_SHARE: f64 = 0.4;
/// The same once the leaders have added up their ranks.
const CLOSE_SHARE: f64 = 0.95;
/// A neighbour with more edges gives a leader too little of a sample to be worth reading them.
const MOST_EDGES_SMOOTHED: usize = 64;

/// How well a push must rank.
#[derive(Debug, Clone, Copy)]
pub struct Precision {
    /// The number of leading papers that matter, seeds included.
    pub depth: usize,
    /// The rank that one sample carries, as a share of the last of those papers'.
    pub tolerance: f64,
    /// Whether to take the fourth stage.
    pub smoothed: bool,
}

struct Push<'a> {
    walk: Walk<'a>,
    frontier: Frontier,
    /// A node is pushed while its residual is over this for each of its edges.
    epsilon: f32,
    /// The papers that have been pushed.
    pushed: Vec<u32>,
    edges_read: usize,
    deadline: Deadline,
}

impl Walk<'_> {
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
        let size = self.first_entity() as usize + entities;
        let mut push = Push {
            walk: *self,
            frontier: Frontier::new(size, FIRST_EPSILON * LEAST_EDGES as f32),
            epsilon: FIRST_EPSILON,
            pushed: Vec::new(),
            edges_read: 0,
            deadline,
        };
        restart.iter().try_for_each(|(seed, mass)| push.frontier.add(&[seed], 0, mass as f32))?;
        let quantum = push.refine(precision)?;
        push.sample(quantum)?;
        push.ranks(restart.indices, precision)
    }
}

impl<'a> Push<'a> {
    /// No one epsilon suits every corpus and seed set, so it is lowered until it is small beside
    /// the last rank that matters. Gives the mass of a sample.
    fn refine(&mut self, precision: Precision) -> Result<f32> {
        loop {
            let is_drained = self.drain()?;
            let frontier = &self.frontier;
            let masses: SparseBuf =
                self.pushed.iter().map(|&key| (key, f64::from(frontier.mass(key)))).collect();
            let leaders = rank::top(masses.as_sparse(), precision.depth, &[]);
            let last = leaders.values.get(precision.depth.saturating_sub(1)).unwrap_or(&0.0);
            let needed = ((precision.tolerance * last) as f32).max(LEAST_EPSILON);
            if !is_drained || self.epsilon <= needed {
                return Ok(needed.max(self.epsilon));
            }
            let lower = (needed * 0.99).max(self.epsilon / EPSILON_STEP);
            self.frontier.scale_thresholds(lower / self.epsilon);
            self.epsilon = lower;
        }
    }

    fn entries_allowed(&self) -> usize {
        self.walk.links.budget.map_or(usize::MAX / EDGES_FOR_AN_ENTRY, |budget| budget.entries)
    }

    fn mark_cut_short(&self) {
        self.walk.links.budget.inspect(|budget| budget.mark_reached());
    }

    /// Marks the walk as cut short if it is.
    fn is_over_budget(&self) -> bool {
        let is_over = self.edges_read > EDGES_FOR_AN_ENTRY * self.entries_allowed();
        if is_over {
            self.mark_cut_short();
        }
        is_over
    }

    /// Push until no node is over its threshold. False if the budget ran out first.
    fn drain(&mut self) -> Result<bool> {
        let (mut keys, mut due) = (Vec::new(), Vec::new());
        while self.frontier.take_queue(&mut keys) {
            for start in (0..keys.len()).step_by(KEYS_AT_ONCE) {
                self.deadline.check()?;
                if self.is_over_budget() {
                    return Ok(false);
                }
                self.weigh(&keys[start..], &mut due)?;
                for (place, &(key, ways, threshold)) in due.iter().enumerate() {
                    if let Some((_, later, _)) = due.get(place + 2) {
                        later.iter().for_each(|way| self.frontier.expect(way.row, way.first_key));
                    }
                    let node = self.frontier.node(key);
                    let is_new = node.pushed == 0.0;
                    let mass = node.settle(ways[0], threshold);
                    if is_new && key < self.walk.first_entity() {
                        self.pushed.push(key);
                    }
                    self.edges_read += edge_count(ways);
                    for way in ways {
                        self.frontier.split(way.row, way.first_key, mass * way.share)?;
                    }
                }
            }
        }
        Ok(true)
    }

    /// Look up the degrees of the first keys, and list those that are due with their thresholds.
    fn weigh(&mut self, keys: &[u32], due: &mut Vec<(u32, Ways<'a>, f32)>) -> Result<()> {
        due.clear();
        for (place, &key) in keys.iter().enumerate().take(KEYS_AT_ONCE) {
            let ways = self.walk.ways_of_first(&keys[place..], &self.frontier)?;
            let threshold = self.epsilon * edge_count(ways).max(LEAST_EDGES) as f32;
            let node = self.frontier.node(key);
            if node.residual >= threshold {
                due.push((key, ways, threshold));
            } else {
                node.threshold = threshold;
            }
        }
        Ok(())
    }

    /// Move every residual on in whole quanta, to evenly spaced neighbours.
    fn sample(&mut self, quantum: f32) -> Result<()> {
        let left = self.frontier.queue_all() / self.walk.restart_share as f32;
        let affordable = left / self.entries_allowed() as f32;
        if affordable > quantum {
            self.mark_cut_short();
        }
        // For nodes that rank has passed before, and for the others.
        let mut quanta = [quantum.max(affordable); 2];
        let (mut keys, mut rounding) = (Vec::new(), Rounding::default());
        let mut chosen: [Vec<(&u32, u32)>; 2] = Default::default();
        let mut columns = Vec::new();
        while self.frontier.take_queue(&mut keys) {
            for start in (0..keys.len()).step_by(KEYS_AT_ONCE) {
                self.deadline.check()?;
                for (place, &key) in keys.iter().enumerate().skip(start).take(KEYS_AT_ONCE) {
                    let ways = self.walk.ways_of_first(&keys[place..], &self.frontier)?;
                    let node = self.frontier.node(key);
                    let kind = usize::from(node.pushed == 0.0);
                    let mass = node.settle(ways[0], f32::MIN_POSITIVE);
                    for way in ways.iter().filter(|way| !way.row.is_empty()) {
                        let count = mass * way.share / quanta[kind];
                        if count >= way.row.len() as f32 {
                            self.frontier.split(way.row, way.first_key, mass * way.share)?;
                        } else {
                            let count = rounding.whole(count);
                            let columns = rounding.choose(way.row, count);
                            chosen[kind].extend(columns.map(|column| (column, way.first_key)));
                        }
                    }
                }
                for (chosen, quantum) in chosen.iter_mut().zip(quanta) {
                    columns.clear();
                    columns.extend(chosen.drain(..).map(|(it, first)| it.saturating_add(first)));
                    self.frontier.add(&columns, 0, quantum)?;
                }
            }
            quanta[1] = quanta[0] * STRAY_QUANTA;
        }
        Ok(())
    }

    fn ranks(mut self, seeds: &[u32], precision: Precision) -> Result<SparseBuf> {
        let mut ranks = SparseBuf::with_capacity(self.frontier.touched().len());
        for (place, &key) in self.frontier.touched().iter().enumerate() {
            self.frontier.expect_touched_after(place);
            if self.walk.links.columns.contains(key) {
                ranks.indices.push(key);
                ranks.values.push(self.walk.restart_share * f64::from(self.frontier.mass(key)));
            }
        }
        let mut seeds = seeds.to_vec();
        seeds.sort_unstable();
        let wanted = precision.depth.saturating_sub(seeds.len()).max(1);
        let share = if precision.smoothed { COARSE_LEADING_SHARE } else { LEADING_SHARE };
        self.add_up(&leaders_of(&ranks, wanted, share, &seeds), &mut ranks)?;
        if precision.smoothed {
            let leaders = leaders_of(&ranks, wanted, CLOSE_SHARE, &seeds);
            self.smooth_around(&leaders, &ranks, &seeds)?;
            self.add_up(&leaders, &mut ranks)?;
        }
        Ok(ranks)
    }

    /// Replace the ranks at these places by what their papers' neighbours send them.
    fn add_up(&mut self, places: &[usize], ranks: &mut SparseBuf) -> Result<()> {
        self.edges_read = 0;
        for &place in places {
            if self.is_over_budget() {
                break;
            }
            let ways = self.walk.ways_out(ranks.indices[place])?;
            self.edges_read += edge_count(ways);
            ranks.values[place] = self.walk.restart_share * self.frontier.received(ways);
        }
        Ok(())
    }

    /// Have the neighbours of the papers at these places add up what they are sent.
    fn smooth_around(&mut self, places: &[usize], ranks: &SparseBuf, seeds: &[u32]) -> Result<()> {
        self.edges_read = 0;
        for &place in places {
            if self.is_over_budget() {
                break;
            }
            let key = ranks.indices[place];
            let [links, _] = self.walk.ways_out(key)?;
            self.edges_read += links.row.len();
            self.frontier.node(key).correct(links, ranks.values[place] / self.walk.restart_share);
            // The least mass that queues a node, which lists each neighbour once.
            links.row.parts().try_for_each(|it| self.frontier.add(it, 0, f32::MIN_POSITIVE))?;
        }
        let (mut keys, mut due) = (Vec::new(), Vec::new());
        self.frontier.take_queue(&mut keys);
        for start in (0..keys.len()).step_by(KEYS_AT_ONCE) {
            self.deadline.check()?;
            if self.is_over_budget() {
                break;
            }
            due.clear();
            for (place, &key) in keys.iter().enumerate().skip(start).take(KEYS_AT_ONCE) {
                let ways = self.walk.ways_of_first(&keys[place..], &self.frontier)?;
                if edge_count(ways) <= MOST_EDGES_SMOOTHED && seeds.binary_search(&key).is_err() {
                    due.push((key, ways));
                }
            }
            for (place, &(key, ways)) in due.iter().enumerate() {
                if let Some((_, later)) = due.get(place + 2) {
                    later.iter().for_each(|way| self.frontier.expect(way.row, way.first_key));
                }
                self.edges_read += edge_count(ways);
                let received = self.frontier.received(ways);
                self.frontier.node(key).correct(ways[0], received);
            }
        }
        Ok(())
    }
}

/// The places of the ranks that are over a share of the last wanted one. `seeds` are sorted.
fn leaders_of(ranks: &SparseBuf, wanted: usize, share: f64, seeds: &[u32]) -> Vec<usize> {
    let leading = rank::top(ranks.as_sparse(), wanted, seeds).values;
    let least = share * leading.get(wanted - 1).unwrap_or(&0.0);
    let leads = |&(_, (key, rank)): &(usize, (u32, f64))| {
        rank > least && seeds.binary_search(&key).is_err()
    };
    ranks.as_sparse().iter().enumerate().filter(leads).map(|(place, _)| place).collect()
}
