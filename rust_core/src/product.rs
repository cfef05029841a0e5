//! Sparse products.

use crate::sparse::SparseMap;
use crate::{Error, Matrix, Result, Sparse, SparseBuf};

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
