//! The first entry of each row that has each label, such as an author's first paper at a venue.

use crate::{Error, Matrix, MatrixBuf, Result};

/// Keeps, of each row, the first column with each label. `labels` has a row for each column, with
/// one label or none. Gives those entries, and the label of each.
pub fn first_with_each_label(matrix: Matrix, labels: Matrix) -> Result<(MatrixBuf, Vec<u32>)> {
    let first_label = |column| Ok(labels.row(column)?.get(0).copied().unwrap_or(u32::MAX));
    let label_of = (0..matrix.columns.end).map(first_label).collect::<Result<Vec<_>>>()?;
    let mut last_row = vec![u32::MAX; labels.columns.end()];
    let (mut firsts, mut found) = (MatrixBuf::new(matrix.columns.end), Vec::new());
    for row in 0..matrix.rows.end {
        for column in matrix.row(row)?.iter() {
            let label = *label_of.get(column as usize).ok_or(Error::Damaged)?;
            if let Some(last) = last_row.get_mut(label as usize).filter(|last| **last != row) {
                *last = row;
                firsts.targets.push(column);
                found.push(label);
            }
        }
        firsts.offsets.push(firsts.targets.len() as u64);
    }
    Ok((firsts, found))
}
