//! What two lists of papers have in common.

use crate::sparse::SparseMap;
use crate::{Matrix, Result, Sparse};

/// For each pair of a `left` and a `right` column, the summed weight of the given rows that have
/// both. The result has a row for each of `left`, which like `right` must not repeat a column.
pub fn together(matrix: Matrix, rows: Sparse, left: &[u32], right: &[u32]) -> Result<Vec<f32>> {
    let places = |columns| SparseMap::<()>::of_keys(matrix.columns.end(), columns);
    let (in_left, in_right) = (places(left)?, places(right)?);
    let mut counts = vec![0.0; left.len() * right.len()];
    let (mut lefts, mut rights) = (Vec::new(), Vec::new());
    for (row, &weight) in matrix.each_row(rows.indices).zip(rows.values) {
        lefts.clear();
        rights.clear();
        in_left.find_in(row?, &mut lefts);
        in_right.find_in(row?, &mut rights);
        for &first in &lefts {
            for &second in &rights {
                counts[first as usize * right.len() + second as usize] += weight as f32;
            }
        }
    }
    Ok(counts)
}

/// The entries of the rows that are among the distinct `columns`, as a position in each list.
pub fn meeting(matrix: Matrix, rows: &[u32], columns: &[u32]) -> Result<(Vec<u32>, Vec<u32>)> {
    let wanted = SparseMap::<()>::of_keys(matrix.columns.end(), columns)?;
    let (mut in_rows, mut in_columns) = (Vec::new(), Vec::new());
    for (position, row) in (0..).zip(matrix.each_row(rows)) {
        wanted.find_in(row?, &mut in_columns);
        in_rows.resize(in_columns.len(), position);
    }
    Ok((in_rows, in_columns))
}

/// For each paper: how many papers besides the seeds cite both it and a seed, and how many seeds
/// it is cited with in those.
pub fn cocited(citers: Matrix, papers: &[u32], seeds: &[u32]) -> Result<(Vec<u32>, Vec<u32>)> {
    // Each citer has a bit for each of 64 seeds at a time. The seeds come first, and get none.
    let mut bits = SparseMap::<u64>::of_keys(citers.columns.end(), seeds)?;
    let seed_count = bits.keys().len() as u32;
    let mut citers_of_seeds = Vec::new();
    for row in citers.each_row(seeds) {
        let mut own = Vec::with_capacity(row?.len());
        bits.insert_row(row?, |place, _| own.push(place))?;
        citers_of_seeds.push(own);
    }
    let shared = citers.each_row(papers).map(|row| {
        let mut found = Vec::new();
        bits.find_in(row?, &mut found);
        found.retain(|&citer| citer >= seed_count);
        Ok(found)
    });
    let shared = shared.collect::<Result<Vec<_>>>()?;

    let mut seeds_met = vec![0; papers.len()];
    for some in citers_of_seeds.chunks(64) {
        for (bit, own) in some.iter().enumerate() {
            own.iter().for_each(|&citer| bits.values[citer] |= 1 << bit);
        }
        for (count, own) in seeds_met.iter_mut().zip(&shared) {
            *count += own.iter().fold(0, |all, &it| all | bits.values[it as usize]).count_ones();
        }
        some.iter().flatten().for_each(|&citer| bits.values[citer] = 0);
    }
    Ok((shared.iter().map(|own| own.len() as u32).collect(), seeds_met))
}
