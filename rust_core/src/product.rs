//! Sparse products.

use std::collections::BTreeMap;

use crate::sparse::SparseMap;
use crate::{Deadline, Error, Matrix, MatrixBuf, Result, Sparse, SparseBuf, rank};

/// What finding a row costs, in entries read.
const ENTRIES_A_ROW: usize = 16;

/// The vector times the matrix: each value is added to every column of its row.
pub fn spread(matrix: Matrix, vector: Sparse) -> Result<SparseBuf> {
    if let Some(budget) = matrix.budget
        && vector.indices.len() > budget.entries / ENTRIES_A_ROW
    {
        budget.mark_reached();
        return spread(matrix, rank::top(vector, budget.entries / ENTRIES_A_ROW, &[]).as_sparse());
    }
    let mut sums = SparseMap::<f64>::new(matrix.columns.end());
    for (row, &value) in matrix.affordable_rows(vector.indices)?.zip(vector.values) {
        sums.add_to_row(row?, value)?;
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
        for ((paper, count), row) in paths.as_sparse().iter().zip(there.each_row(&paths.indices)) {
            *totals.entry(paper)? += 2.0 * count / (degree + row?.len()) as f64;
        }
    }
    Ok(totals.into_sparse())
}

/// For each row of `first`, the distinct columns that it reaches through `second`.
pub fn reach(first: Matrix, second: Matrix) -> Result<MatrixBuf> {
    let mut reached = MatrixBuf::new(second.columns.end() as u32);
    let mut ends = SparseMap::<()>::new(second.columns.end());
    for middles in first.all_rows()? {
        ends.clear();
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

/// For each of the rows, the sum and the greatest of the vector's values at its columns.
pub fn gather(matrix: Matrix, rows: &[u32], vector: Sparse) -> Result<(Vec<f64>, Vec<f64>)> {
    let mut values = SparseMap::<f64>::new(matrix.columns.end());
    for (column, value) in vector.iter() {
        *values.entry(column)? = value;
    }
    let mut found = Vec::new();
    let of_row = |row: Result<_>| {
        found.clear();
        values.find_in(row?, &mut found);
        let found = found.iter().map(|&place| values.values[place as usize]);
        Ok(found.fold((0.0, 0.0), |(sum, most), value| (sum + value, value.max(most))))
    };
    matrix.each_row(rows).map(of_row).collect()
}

/// The mean of `values` over each row's columns, or zero for an empty row.
pub fn row_means(matrix: Matrix, values: &[f64]) -> Result<Vec<f64>> {
    Ok(matrix.all_rows()?.iter().map(|row| row.sum_of(values) / row.len().max(1) as f64).collect())
}

pub fn degrees(matrix: Matrix, rows: &[u32]) -> Result<Vec<u32>> {
    matrix.each_row(rows).map(|row| Ok(row?.len() as u32)).collect()
}

/// Every entry of the given rows, as a position in `rows` and a column.
pub fn entries(matrix: Matrix, rows: &[u32]) -> Result<(Vec<u32>, Vec<u32>)> {
    let (mut positions, mut columns) = (Vec::new(), Vec::new());
    for (position, row) in matrix.each_row(rows).enumerate() {
        columns.extend(row?.iter());
        positions.resize(columns.len(), position as u32);
    }
    if columns.iter().any(|&column| !matrix.columns.contains(column)) {
        return Err(Error::Damaged);
    }
    Ok((positions, columns))
}
