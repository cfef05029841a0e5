//! Compressed sparse rows, seen through a view in time.

use crate::memory::prefetch;
use crate::{Budget, Error, Prefix, Result};

/// How many rows before its turn a row starts to load. Its offsets start twice as early.
const AHEAD: usize = 8;
/// The columns in a line of the processor's cache.
const WINDOW: usize = 16;

/// A matrix of counts. Each row lists its columns in rising order, once for each count.
#[derive(Debug, Clone, Copy)]
pub struct Matrix<'a> {
    pub offsets: &'a [u64],
    pub targets: &'a [u32],
    pub rows: Prefix<'a>,
    pub columns: Prefix<'a>,
    pub budget: Option<&'a Budget>,
}

impl<'a> Matrix<'a> {
    /// The part of a row that is in view. A row that is out of view is empty.
    #[inline]
    pub fn row(&self, number: u32) -> Result<Row<'a>> {
        self.row_of(self.targets, number)
    }

    /// The same part of `items`, which run parallel to the targets.
    #[inline(always)]
    fn row_of(&self, items: &'a [u32], number: u32) -> Result<Row<'a>> {
        if !self.rows.contains(number) {
            return Ok(Row::default());
        }
        let is_labels = !std::ptr::eq(items, self.targets);
        let (columns, items) =
            (span(self.offsets, self.targets, number)?, span(self.offsets, items, number)?);
        let Prefix { end, left_out, several } = self.columns;
        if left_out == u32::MAX && columns.last().is_none_or(|&last| last < end) {
            return Ok(Row { head: items, tail: &[] });
        }
        let head = self.count_below(end.min(left_out), columns, number);
        if columns.get(head).is_none_or(|&next| next >= end) {
            return Ok(Row { head: &items[..head], tail: &[] });
        }
        let place_of = |bound| head + columns[head..].partition_point(|&column| column < bound);
        let last = place_of(end);
        let rest = place_of(left_out.saturating_add(1)).min(last)..last;
        let mut tail = &items[rest.clone()];
        if let Some(all) = several {
            tail = all.remove(&columns[rest], tail, 2 * u64::from(number) + u64::from(is_labels));
        }
        Ok(Row { head: &items[..head], tail })
    }

    /// A view mostly cuts a row near its end, so that part is counted first, without a branch.
    #[inline(always)]
    fn count_below(&self, bound: u32, columns: &[u32], number: u32) -> usize {
        let row_end = self.offsets[number as usize + 1] as usize;
        if let Some(window) = self.targets[..row_end].last_chunk::<WINDOW>() {
            let first = WINDOW.saturating_sub(columns.len()) as u32;
            let is_cut = |(place, &column): (u32, &u32)| (place >= first) & (column >= bound);
            let cut: u32 = (0..).zip(window).map(|entry| u32::from(is_cut(entry))).sum();
            if (cut as usize) < WINDOW {
                return columns.len() - cut as usize;
            }
        }
        columns.partition_point(|&column| column < bound)
    }

    #[inline]
    pub(crate) fn expect_offsets(&self, number: u32) {
        prefetch(self.offsets, number as usize);
    }

    #[inline]
    pub(crate) fn expect_row(&self, number: u32) {
        if let Some(&[start, end]) = self.offsets.get(number as usize..number as usize + 2) {
            prefetch(self.targets, start as usize);
            prefetch(self.targets, (end as usize).wrapping_sub(1));
            if self.columns.left_out != u32::MAX {
                let (end, step) = (end as usize, end.wrapping_sub(start) as usize / 8);
                prefetch(self.targets, end.wrapping_sub(WINDOW));
                (1..=4).for_each(|it| prefetch(self.targets, end.wrapping_sub(it * step)));
            }
        }
    }

    /// Several rows, each loaded while the ones before it are in use.
    #[inline]
    pub fn each_row(&self, numbers: &[u32]) -> impl Iterator<Item = Result<Row<'a>>> {
        self.each_row_of(self.targets, numbers)
    }

    #[inline]
    fn each_row_of(
        &self,
        items: &'a [u32],
        numbers: &[u32],
    ) -> impl Iterator<Item = Result<Row<'a>>> {
        numbers.iter().take(2 * AHEAD).for_each(|&number| self.expect_offsets(number));
        numbers.iter().take(AHEAD).for_each(|&number| self.expect_row(number));
        numbers.iter().enumerate().map(move |(place, &number)| {
            numbers.get(place + 2 * AHEAD).inspect(|&&later| self.expect_offsets(later));
            numbers.get(place + AHEAD).inspect(|&&later| self.expect_row(later));
            self.row_of(items, number)
        })
    }

    /// The most entries that each of these rows may give, so that they keep within the budget.
    pub(crate) fn longest_affordable(&self, numbers: &[u32]) -> Result<usize> {
        let Some(budget) = self.budget else { return Ok(usize::MAX) };
        let whole = |&number| span(self.offsets, self.targets, number).map_or(0, <[u32]>::len);
        if numbers.iter().map(whole).sum::<usize>() <= budget.entries {
            return Ok(usize::MAX);
        }
        let lengths = self.each_row(numbers).map(|row| row.map(Row::len));
        let mut lengths = lengths.collect::<Result<Vec<_>>>()?;
        lengths.sort_unstable();
        let mut left = budget.entries;
        for (place, &length) in lengths.iter().enumerate() {
            let even_share = left / (lengths.len() - place);
            if length > even_share {
                budget.mark_reached();
                return Ok(even_share.max(1));
            }
            left -= length;
        }
        Ok(usize::MAX)
    }

    /// Like `each_row`, but over the budget the longest rows give only their newest columns.
    pub(crate) fn affordable_rows(
        &self,
        numbers: &[u32],
    ) -> Result<impl Iterator<Item = Result<Row<'a>>>> {
        let longest = self.longest_affordable(numbers)?;
        let cut = move |row: Row<'a>| if row.len() > longest { row.newest(longest) } else { row };
        Ok(self.each_row(numbers).map(move |row| row.map(cut)))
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

/// A matrix whose entries may carry labels. Its rows give those, for the entries that are in view.
#[derive(Debug, Clone, Copy)]
pub struct Labelled<'a> {
    pub matrix: Matrix<'a>,
    pub labels: Option<&'a [u32]>,
}

impl<'a> Labelled<'a> {
    pub(crate) fn rows(&self, numbers: &[u32]) -> Result<Vec<Row<'a>>> {
        let rows = self.matrix.each_row_of(self.labels.unwrap_or(self.matrix.targets), numbers);
        rows.map(|row| row.inspect(|row| prefetch(row.head, 0))).collect()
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

/// A row's columns on either side of the first that the view leaves out.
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

    /// For inner loops, which are faster over slices.
    #[inline]
    pub fn parts(self) -> impl Iterator<Item = &'a [u32]> {
        [self.head, self.tail].into_iter()
    }

    #[inline]
    pub fn get(self, place: usize) -> Option<&'a u32> {
        self.head.get(place).or_else(|| self.tail.get(place - self.head.len()))
    }

    #[inline]
    pub(crate) fn before(self, end: u32) -> Self {
        let cut = |part: &'a [u32]| &part[..part.iter().take_while(|&&it| it < end).count()];
        Self { head: cut(self.head), tail: cut(self.tail) }
    }

    /// Only the last columns, which are the newest papers.
    fn newest(self, count: usize) -> Self {
        let surplus = self.len().saturating_sub(count);
        let from_head = surplus.min(self.head.len());
        Self { head: &self.head[from_head..], tail: &self.tail[surplus - from_head..] }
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
            rows: Prefix::new(self.offsets.len() as u32 - 1),
            columns: Prefix::new(self.columns),
            budget: None,
        }
    }

    pub fn transposed(&self) -> Result<Self> {
        let mut offsets = vec![0; self.columns as usize + 1];
        let mut targets = vec![0; self.targets.len()];
        self.as_matrix().transpose_into(&mut offsets, &mut targets)?;
        Ok(Self { offsets, targets, columns: self.offsets.len() as u32 - 1 })
    }
}
