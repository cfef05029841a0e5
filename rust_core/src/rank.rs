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
    // Most entries fail this one comparison. It is loose enough to let every tie through.
    let mut hopeless = f64::NEG_INFINITY;
    for (number, score) in scores.iter() {
        if score < hopeless {
            continue;
        }
        let entry = (place(number, score), score.to_bits());
        let too_low = best.len() == k && best.peek().is_none_or(|worst| entry > *worst);
        if too_low || skipped.binary_search(&number).is_ok() {
            continue;
        }
        best.push(entry);
        if best.len() > k
            && let Some((_, dropped)) = best.pop()
        {
            hopeless = f64::from_bits(dropped) - 1e-9 * f64::from_bits(dropped).abs();
        }
    }
    let in_order = best.into_sorted_vec().into_iter();
    in_order.map(|((_, number), score)| (number, f64::from_bits(score))).collect()
}

/// For each wanted number, how many entries of each group come before it, a row of
/// `group_count` for each. `groups` gives each entry's group. An absent number gets a row of -1.
pub fn count_ahead(scores: Sparse, groups: &[u8], group_count: usize, wanted: &[u32]) -> Vec<i64> {
    let places: Vec<_> = scores.iter().map(|(number, score)| place(number, score)).collect();
    let counts_for = |&number: &u32| {
        let Some(own) = places.iter().find(|place| place.1 == number) else {
            return vec![-1; group_count];
        };
        let mut counts = vec![0; 256];
        for (other, &group) in places.iter().zip(groups) {
            counts[usize::from(group)] += i64::from(other < own);
        }
        counts.resize(group_count, 0);
        counts
    };
    wanted.iter().flat_map(counts_for).collect()
}
