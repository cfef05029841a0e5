//! Small graphs cut out of a view, renumbered from zero.

use crate::sparse::SparseMap;
use crate::{Deadline, Matrix, MatrixBuf, Result};

/// The seeds and their neighbours, in rising order.
pub fn neighbourhood(links: Matrix, seeds: &[u32]) -> Result<Vec<u32>> {
    let mut members = SparseMap::<()>::new(links.columns.end());
    for &seed in seeds {
        members.insert(seed)?;
        for neighbour in links.row(seed)?.iter() {
            members.insert(neighbour)?;
        }
    }
    let mut members = members.keys().to_vec();
    members.sort_unstable();
    Ok(members)
}

/// The links among `members`, each numbered by its position there.
pub fn induced(links: Matrix, members: &[u32], deadline: Deadline) -> Result<MatrixBuf> {
    let mut positions = SparseMap::<()>::new(links.columns.end());
    for &member in members {
        positions.insert(member)?;
    }
    let mut subgraph = MatrixBuf::new(members.len() as u32);
    for chunk in members.chunks(4096) {
        deadline.check()?;
        for &member in chunk {
            let inside = links.row(member)?.iter().filter_map(|other| positions.position(other));
            subgraph.targets.extend(inside);
            subgraph.end_row();
        }
    }
    Ok(subgraph)
}

/// The given rows alone, with the columns that they use numbered in order of appearance.
pub fn selected_rows(matrix: Matrix, rows: &[u32]) -> Result<MatrixBuf> {
    let mut used = SparseMap::<()>::new(matrix.columns.end());
    let mut selection = MatrixBuf::new(0);
    for &row in rows {
        for column in matrix.row(row)?.iter() {
            selection.targets.push(used.insert(column)? as u32);
        }
        selection.end_row();
    }
    selection.columns = used.keys().len() as u32;
    Ok(selection)
}
