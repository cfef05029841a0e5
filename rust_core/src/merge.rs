//! Merges two ragged arrays into one, with new numbers for their rows and columns.

use crate::matrix::span;
use crate::{Error, Result};

/// In a renumbering, a row or a column that has no counterpart.
pub const ABSENT: u32 = u32::MAX;

/// One of the two arrays.
#[derive(Debug, Clone, Copy)]
pub struct Side<'a, T> {
    pub offsets: &'a [u64],
    pub items: &'a [T],
    /// For each row of the result, this side's row.
    pub rows: &'a [u32],
}

impl<'a, T> Side<'a, T> {
    fn row<U>(&self, items: &'a [U], place: usize) -> Result<&'a [U]> {
        match self.rows.get(place) {
            None => Err(Error::Invalid("the sides differ in their number of rows")),
            Some(&ABSENT) => Ok(&[]),
            Some(&row) => span(self.offsets, items, row),
        }
    }

    fn size(&self) -> Result<usize> {
        (0..self.rows.len()).map(|place| self.row(self.items, place).map(<[T]>::len)).sum()
    }
}

/// The rows of the result: where each ends, and their items and counts.
#[derive(Debug, Default, PartialEq)]
pub struct Merged<T> {
    pub ends: Vec<u64>,
    pub items: Vec<T>,
    pub counts: Vec<f32>,
}

impl<T> Merged<T> {
    fn with_room_for(sides: [&Side<T>; 2]) -> Result<Self> {
        Ok(Self {
            ends: Vec::with_capacity(sides[0].rows.len()),
            items: Vec::with_capacity(sides[0].size()? + sides[1].size()?),
            counts: Vec::new(),
        })
    }
}

/// Each row is that of the first side, then that of the second.
pub fn merge_bytes(sides: [Side<u8>; 2]) -> Result<Merged<u8>> {
    let mut merged = Merged::with_room_for(sides.each_ref())?;
    for place in 0..sides[0].rows.len() {
        for side in &sides {
            merged.items.extend_from_slice(side.row(side.items, place)?);
        }
        merged.ends.push(merged.items.len() as u64);
    }
    Ok(merged)
}

/// A side whose items are column numbers.
#[derive(Debug, Clone, Copy)]
pub struct Numbered<'a> {
    pub side: Side<'a, u32>,
    /// The new number of each column. Without this, they keep theirs.
    pub columns: Option<&'a [u32]>,
    /// A count for each item, if the matrix has counts.
    pub counts: Option<&'a [f32]>,
}

impl Numbered<'_> {
    fn append(&self, place: usize, merged: &mut Merged<u32>) -> Result<()> {
        let (row, start) = (self.side.row(self.side.items, place)?, merged.items.len());
        match self.columns {
            Some(columns) => {
                if row.iter().max().is_some_and(|&last| last as usize >= columns.len()) {
                    return Err(Error::Damaged);
                }
                merged.items.extend(row.iter().map(|&column| columns[column as usize]));
            }
            None => merged.items.extend_from_slice(row),
        }
        if let Some(counts) = self.counts {
            merged.counts.extend_from_slice(self.side.row(counts, place)?);
        }
        if let Some(first) = merged.items[start..].iter().position(|&column| column == ABSENT) {
            drop_absent(merged, start + first);
        }
        Ok(())
    }
}

fn drop_absent(merged: &mut Merged<u32>, first: usize) {
    let mut end = first;
    for place in first..merged.items.len() {
        merged.items[end] = merged.items[place];
        if !merged.counts.is_empty() {
            merged.counts[end] = merged.counts[place];
        }
        end += usize::from(merged.items[end] != ABSENT);
    }
    merged.items.truncate(end);
    merged.counts.truncate(end);
}

/// Like `merge_bytes`, with the columns renumbered, and those without a new number dropped.
/// With `rising`, each row is then sorted, and has each column once.
pub fn merge_numbers(sides: [Numbered; 2], rising: bool) -> Result<Merged<u32>> {
    if sides[0].counts.is_some() != sides[1].counts.is_some() {
        return Err(Error::Invalid("only one side has counts"));
    }
    let mut merged = Merged::with_room_for([&sides[0].side, &sides[1].side])?;
    merged.counts.reserve(sides[0].counts.map_or(0, |_| merged.items.capacity()));
    let mut entries = Vec::new();
    for place in 0..sides[0].side.rows.len() {
        let start = merged.items.len();
        sides[0].append(place, &mut merged)?;
        sides[1].append(place, &mut merged)?;
        if rising && !merged.items[start..].is_sorted_by(|one, next| one < next) {
            sort_last_row(&mut merged, start, &mut entries);
        }
        merged.ends.push(merged.items.len() as u64);
    }
    Ok(merged)
}

/// The stable sort finds the runs that are in order, and most rows are two of them.
fn sort_last_row(merged: &mut Merged<u32>, start: usize, entries: &mut Vec<(u32, f32)>) {
    let has_counts = !merged.counts.is_empty();
    let counts = merged.counts.drain(start.min(merged.counts.len())..);
    entries.clear();
    entries.extend(merged.items.drain(start..).zip(counts.chain(std::iter::repeat(0.0))));
    entries.sort_by_key(|entry| entry.0);
    entries.dedup_by_key(|entry| entry.0);
    merged.items.extend(entries.iter().map(|entry| entry.0));
    if has_counts {
        merged.counts.extend(entries.iter().map(|entry| entry.1));
    }
}
