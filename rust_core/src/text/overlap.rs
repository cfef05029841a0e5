//! Finds the papers that have most of some words, without reading the common words' lists.

use crate::sparse::SparseMap;
use crate::{Matrix, Result, Sparse, SparseBuf};

/// The most entries read for new candidates. The rarest words come first.
const MOST_ENTRIES: usize = 400_000;

/// The summed weight of the words that each paper has, for the papers that reach `share` of the
/// best such sum. `papers_of` has a row for each word.
pub fn overlap(papers_of: Matrix, words: Sparse, share: f64) -> Result<SparseBuf> {
    let rows = words.iter().map(|(word, weight)| Ok((papers_of.row(word)?, weight)));
    let mut rows = rows.collect::<Result<Vec<_>>>()?;
    rows.sort_by_key(|(row, _)| row.len());
    let mut remaining: f64 = rows.iter().map(|(_, weight)| weight).sum();

    let mut sums = SparseMap::<f64>::new(papers_of.columns.end());
    let (mut best, mut leader, mut read, mut taken) = (0.0, 0, 0, 0);
    let mut known_best: f64 = 0.0;
    for &(row, weight) in &rows {
        if remaining < share * known_best || (read > 0 && read + row.len() > MOST_ENTRIES) {
            break;
        }
        for paper in row.iter().take(MOST_ENTRIES) {
            let sum = sums.entry(paper)?;
            *sum += weight;
            if *sum > best {
                (best, leader) = (*sum, paper);
            }
        }
        (remaining, read, taken) = (remaining - weight, read + row.len(), taken + 1);
        // The leader's whole sum is a floor for the best, which lets the reading stop early.
        let later = rows[taken..].iter().filter(|(row, _)| row.contains(leader));
        known_best = known_best.max(best + later.map(|(_, weight)| weight).sum::<f64>());
    }

    let mut found: Vec<_> = sums.into_sparse().as_sparse().iter().collect();
    for &(row, weight) in &rows[taken..] {
        found.retain(|&(_, sum)| sum + remaining >= share * known_best);
        for (paper, sum) in &mut found {
            *sum += if row.contains(*paper) { weight } else { 0.0 };
            known_best = known_best.max(*sum);
        }
        remaining -= weight;
    }
    let best = found.iter().map(|&(_, sum)| sum).fold(0.0, f64::max);
    Ok(found.into_iter().filter(|&(_, sum)| sum >= share * best).collect())
}
