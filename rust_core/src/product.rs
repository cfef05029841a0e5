//! Sparse products.

use std::collections::BTreeMap;

use crate::sparse::SparseMap;
use crate::{Deadline, Error, Matrix, MatrixBuf, Result, Sparse, SparseBuf};

/// The vector times the matrix: each value is added to every column of its row.
pub fn spread(matrix: Matrix, vector: Sparse) -> Result<SparseBuf> {
    let mut sums = SparseMap::<f64>::new(matrix.columns.end());
    for (row, value) in vector.iter() {
        matrix.row(row)?.iter().try_for_each(|column| {
            *sums.entry(column)? += value;
            Ok(())
        })?;
    }
    Ok(sums.into_sparse())
}

/// The weighted sum over seeds of PathSim along `there` and then `back`, its transpose.
pub fn pathsim(
    there: Matrix,
    back: Matrix,
    seeds: Sparse,
    deadline: Deadline,
) -> Result<SparseBuf> {
    // Seeds of one degree share every denominator, so their paths are counted together: a large
    // venue is read once for each degree, not once for each seed.
    let mut by_degree = BTreeMap::<usize, SparseBuf>::new();
    for (seed, weight) in seeds.iter() {
        let group = by_degree.entry(there.row(seed)?.len()).or_default();
        group.indices.push(seed);
        group.values.push(weight);
    }
    let mut totals = SparseMap::<f64>::new(back.columns.end());
    for (degree, group) in by_degree {
        deadline.check()?;
        let paths = spread(back, spread(there, group.as_sparse())?.as_sparse())?;
        for (paper, count) in paths.as_sparse().iter() {
            *totals.entry(paper)? += 2.0 * count / (degree + there.row(paper)?.len()) as f64;
        }
    }
    Ok(totals.into_sparse())
}

/// For each row of `first`, the distinct columns that it reaches through `second`.
pub fn reach(first: Matrix, second: Matrix) -> Result<MatrixBuf> {
    let mut reached = MatrixBuf::new(second.columns.end() as u32);
    for middles in first.all_rows()? {
        let mut ends = SparseMap::<()>::new(second.columns.end());
        for middle in middles.iter() {
            for end in second.row(middle)?.iter() {
                ends.insert(end)?;
            }
        }
        reached.targets.extend(ends.keys());
        reached.end_row();
    }
    Ok(reached)
}

/// For each pair of a `left` and a `right` column, the summed weight of the given rows that have
/// both. The result has a row for each of `left`, which like `right` must not repeat a column.
pub fn together(matrix: Matrix, rows: Sparse, left: &[u32], right: &[u32]) -> Result<Vec<f32>> {
    let places = |columns: &[u32]| {
        let mut places = SparseMap::<()>::new(matrix.columns.end());
        columns.iter().try_for_each(|&column| places.insert(column).map(drop))?;
        Ok(places)
    };
    let (in_left, in_right) = (places(left)?, places(right)?);
    let (mut counts, mut rights) = (vec![0.0; left.len() * right.len()], Vec::new());
    for (row, weight) in rows.iter() {
        let row = matrix.row(row)?;
        rights.clear();
        rights.extend(row.iter().filter_map(|column| in_right.position(column)));
        for first in row.iter().filter_map(|column| in_left.position(column)) {
            for &second in &rights {
                counts[first as usize * right.len() + second as usize] += weight as f32;
            }
        }
    }
    Ok(counts)
}

/// For each of the rows, the sum and the greatest of the vector's values at its columns.
pub fn gather(matrix: Matrix, rows: &[u32], vector: Sparse) -> Result<(Vec<f64>, Vec<f64>)> {
    let mut values = SparseMap::<f64>::new(matrix.columns.end());
    for (column, value) in vector.iter() {
        *values.entry(column)? = value;
    }
    let of_row = |&row: &u32| {
        let found = matrix.row(row)?.iter().filter_map(|column| values.position(column));
        let found = found.map(|place| values.values[place as usize]);
        Ok(found.fold((0.0, 0.0), |(sum, most), value| (sum + value, value.max(most))))
    };
    rows.iter().map(of_row).collect()
}

/// The mean of `values` over each row's columns, or zero for an empty row.
pub fn row_means(matrix: Matrix, values: &[f64]) -> Result<Vec<f64>> {
    Ok(matrix.all_rows()?.iter().map(|row| row.sum_of(values) / row.len().max(1) as f64).collect())
}

pub fn degrees(matrix: Matrix, rows: &[u32]) -> Result<Vec<u32>> {
    rows.iter().map(|&row| Ok(matrix.row(row)?.len() as u32)).collect()
}

/// Every entry of the given rows, as a position in `rows` and a column.
pub fn entries(matrix: Matrix, rows: &[u32]) -> Result<(Vec<u32>, Vec<u32>)> {
    let (mut positions, mut columns) = (Vec::new(), Vec::new());
    for (position, &row) in rows.iter().enumerate() {
        columns.extend(matrix.row(row)?.iter());
        positions.resize(columns.len(), position as u32);
    }
    if columns.iter().any(|&column| !matrix.columns.contains(column)) {
        return Err(Error::Damaged);
    }
    Ok((positions, columns))
}
