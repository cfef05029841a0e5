//! The one order of results: the higher score first, then the smaller number.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::{Sparse, SparseBuf};

/// Scores that agree to about ten digits are tied, so that the order in which a sum was added up
/// does not decide between two papers.
const NOISE_BITS: u32 = 19;

/// Sorts ascending in the order of results.
fn place(number: u32, score: f64) -> (Reverse<i64>, u32) {
    let magnitude = ((score.abs().to_bits() + (1 << (NOISE_BITS - 1))) >> NOISE_BITS) as i64;
    (Reverse(if score < 0.0 { -magnitude } else { magnitude }), number)
}

/// The best `k` entries in order, passing over the numbers in `skipped`.
pub fn top(scores: Sparse, k: usize, skipped: &[u32]) -> SparseBuf {
    let mut skipped = skipped.to_vec();
    skipped.sort_unstable();
    let mut best = BinaryHeap::new();
    for (number, score) in scores.iter() {
        let entry = (place(number, score), score.to_bits());
        let good_enough = best.len() < k || best.peek().is_some_and(|worst| entry < *worst);
        if good_enough && skipped.binary_search(&number).is_err() {
            best.push(entry);
            if best.len() > k {
                best.pop();
            }
        }
    }
    let in_order = best.into_sorted_vec().into_iter();
    in_order.map(|((_, number), score)| (number, f64::from_bits(score))).collect()
}
