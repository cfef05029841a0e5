//! Small graphs cut out of a view, renumbered from zero.

use crate::matrix::span;
use crate::sparse::SparseMap;
use crate::{Deadline, Matrix, MatrixBuf, Result};

/// The seeds and their neighbours, in rising order.
pub fn neighbourhood(links: Matrix, seeds: &[u32]) -> Result<Vec<u32>> {
    let mut members = SparseMap::<()>::of_keys(links.columns.end(), seeds)?;
    for row in links.affordable_rows(seeds)? {
        members.insert_row(row?, |_, ()| ())?;
    }
    let mut members = members.keys().to_vec();
    members.sort_unstable();
    Ok(members)
}

/// The symmetric links among `members`, which rise, each numbered by its position there.
pub fn induced(links: Matrix, members: &[u32], deadline: Deadline) -> Result<MatrixBuf> {
    // Only the links to earlier papers are read, since a hub's are nearly all to later ones.
    let positions = SparseMap::<()>::of_keys(links.columns.end(), members)?;
    let mut earlier = MatrixBuf::new(members.len() as u32);
    for (place, (row, &member)) in links.each_row(members).zip(members).enumerate() {
        if place % 4096 == 0 {
            deadline.check()?;
        }
        positions.scan(row?.before(member), &mut earlier.targets);
        earlier.offsets.push(earlier.targets.len() as u64);
    }
    let later = earlier.transposed()?;
    let mut both = MatrixBuf::new(earlier.columns);
    both.targets.reserve(2 * later.targets.len());
    for place in 0..earlier.columns {
        for half in [&earlier, &later] {
            both.targets.extend_from_slice(span(&half.offsets, &half.targets, place)?);
        }
        both.offsets.push(both.targets.len() as u64);
    }
    Ok(both)
}

/// The given rows alone, with the columns that they use numbered in order of appearance.
pub fn selected_rows(matrix: Matrix, rows: &[u32]) -> Result<MatrixBuf> {
    let mut used = SparseMap::<()>::new(matrix.columns.end());
    let mut selection = MatrixBuf::new(0);
    for row in matrix.each_row(rows) {
        used.insert_row(row?, |position, ()| selection.targets.push(position as u32))?;
        selection.end_row();
    }
    selection.columns = used.keys().len() as u32;
    Ok(selection)
}
