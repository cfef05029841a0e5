//! Compressed sparse rows, seen through a view in time.

use crate::{Error, Result};

/// The numbers below `end`, less at most one. Papers are numbered by day, so the view as of a
/// paper is a prefix that leaves that paper out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Prefix {
    end: u32,
    left_out: u32,
}

impl Prefix {
    pub fn new(end: u32, left_out: Option<u32>) -> Self {
        Self { end, left_out: left_out.unwrap_or(u32::MAX) }
    }

    pub fn end(self) -> usize {
        self.end as usize
    }

    pub fn contains(self, number: u32) -> bool {
        number < self.end && number != self.left_out
    }
}

/// A matrix of counts. Each row lists its columns in rising order, once for each count.
#[derive(Debug, Clone, Copy)]
pub struct Matrix<'a> {
    pub offsets: &'a [u64],
    pub targets: &'a [u32],
    pub rows: Prefix,
    pub columns: Prefix,
}

impl<'a> Matrix<'a> {
    /// The part of a row that is in view. A row that is out of view is empty.
    #[inline]
    pub fn row(&self, number: u32) -> Result<Row<'a>> {
        if !self.rows.contains(number) {
            return Ok(Row::default());
        }
        let mut head = span(self.offsets, self.targets, number)?;
        if head.last().is_some_and(|&last| last >= self.columns.end) {
            head = &head[..head.partition_point(|&column| column < self.columns.end)];
        }
        let left_out = self.columns.left_out;
        if head.last().is_none_or(|&last| last < left_out) {
            return Ok(Row { head, tail: &[] });
        }
        let (head, rest) = head.split_at(head.partition_point(|&column| column < left_out));
        let tail = &rest[rest.partition_point(|&column| column <= left_out)..];
        Ok(Row { head, tail })
    }

    /// Fill the arrays of the whole matrix's transpose. The rows need not be in rising order.
    pub fn transpose_into(&self, offsets: &mut [u64], targets: &mut [u32]) -> Result<()> {
        if offsets.len() != self.columns.end() + 1 || targets.len() != self.targets.len() {
            return Err(Error::Invalid("the arrays do not fit the transpose"));
        }
        offsets.fill(0);
        for &column in self.targets {
            *offsets.get_mut(column as usize + 1).ok_or(Error::Damaged)? += 1;
        }
        for column in 1..offsets.len() {
            offsets[column] += offsets[column - 1];
        }
        let mut next = offsets.to_vec();
        for row in 0..self.rows.end {
            for &column in span(self.offsets, self.targets, row)? {
                *targets.get_mut(next[column as usize] as usize).ok_or(Error::Damaged)? = row;
                next[column as usize] += 1;
            }
        }
        Ok(())
    }

    /// Every row up to the view's end, with its columns checked.
    pub(crate) fn all_rows(&self) -> Result<Vec<Row<'a>>> {
        let checked = |number| {
            let row = self.row(number)?;
            let in_range = row.iter().max().is_none_or(|column| column < self.columns.end);
            if in_range { Ok(row) } else { Err(Error::Damaged) }
        };
        (0..self.rows.end).map(checked).collect()
    }
}

/// Item `number` of a ragged array.
#[inline]
pub(crate) fn span<'a, T>(offsets: &[u64], items: &'a [T], number: u32) -> Result<&'a [T]> {
    let number = number as usize;
    match offsets.get(number..number + 2) {
        Some(&[start, end]) => items.get(start as usize..end as usize).ok_or(Error::Damaged),
        _ => Err(Error::Damaged),
    }
}

/// A row's columns on either side of the one that the view leaves out.
#[derive(Debug, Clone, Copy, Default)]
pub struct Row<'a> {
    head: &'a [u32],
    tail: &'a [u32],
}

impl<'a> Row<'a> {
    pub fn len(self) -> usize {
        self.head.len() + self.tail.len()
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    pub fn iter(self) -> impl Iterator<Item = u32> + 'a {
        self.head.iter().chain(self.tail).copied()
    }

    pub fn contains(self, column: u32) -> bool {
        self.head.binary_search(&column).is_ok() || self.tail.binary_search(&column).is_ok()
    }

    /// The sum of `values` at this row's columns.
    #[inline]
    pub(crate) fn sum_of(self, values: &[f64]) -> f64 {
        self.iter().map(|column| values.get(column as usize).copied().unwrap_or(0.0)).sum()
    }
}

/// A matrix that owns its arrays, built a row at a time.
#[derive(Debug, Clone)]
pub struct MatrixBuf {
    pub offsets: Vec<u64>,
    pub targets: Vec<u32>,
    pub columns: u32,
}

impl MatrixBuf {
    pub fn new(columns: u32) -> Self {
        Self { offsets: vec![0], targets: Vec::new(), columns }
    }

    /// Close the row made of the targets pushed since the last call.
    pub fn end_row(&mut self) {
        let start = self.offsets[self.offsets.len() - 1] as usize;
        self.targets[start..].sort_unstable();
        self.offsets.push(self.targets.len() as u64);
    }

    pub fn as_matrix(&self) -> Matrix<'_> {
        Matrix {
            offsets: &self.offsets,
            targets: &self.targets,
            rows: Prefix::new(self.offsets.len() as u32 - 1, None),
            columns: Prefix::new(self.columns, None),
        }
    }

    pub fn transposed(&self) -> Result<Self> {
        let mut offsets = vec![0; self.columns as usize + 1];
        let mut targets = vec![0; self.targets.len()];
        self.as_matrix().transpose_into(&mut offsets, &mut targets)?;
        Ok(Self { offsets, targets, columns: self.offsets.len() as u32 - 1 })
    }
}
