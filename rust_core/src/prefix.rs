//! Which numbers a view holds.

use std::sync::OnceLock;

/// The numbers below `end`, less some that are left out. Papers are numbered by day, so the view
/// as of a paper is a prefix that mostly leaves out that paper alone, which is the fast case.
#[derive(Debug, Clone, Copy)]
pub struct Prefix<'a> {
    pub(crate) end: u32,
    /// The least number that is left out, or `u32::MAX`.
    pub(crate) left_out: u32,
    /// All of them, if there are more.
    pub(crate) several: Option<&'a LeftOut>,
}

impl<'a> Prefix<'a> {
    pub fn new(end: u32) -> Self {
        Self { end, left_out: u32::MAX, several: None }
    }

    pub fn without(end: u32, left_out: &'a LeftOut) -> Self {
        let first = left_out.numbers.first().copied().unwrap_or(u32::MAX);
        Self { end, left_out: first, several: (left_out.numbers.len() > 1).then_some(left_out) }
    }

    pub fn end(self) -> usize {
        self.end as usize
    }

    #[inline]
    pub fn contains(self, number: u32) -> bool {
        number < self.end
            && (number < self.left_out
                || self.several.map_or(number != self.left_out, |all| !all.contains(number)))
    }
}

/// The numbers that a view leaves out. It keeps copies of rows without them, so the columns of
/// each matrix need their own.
#[derive(Debug, Default)]
pub struct LeftOut {
    pub(crate) numbers: Vec<u32>,
    copies: Copies,
}

impl LeftOut {
    pub fn new(mut numbers: Vec<u32>) -> Self {
        numbers.sort_unstable();
        numbers.dedup();
        Self { numbers, copies: Copies::default() }
    }

    fn contains(&self, number: u32) -> bool {
        self.numbers.binary_search(&number).is_ok()
    }

    /// The items whose columns are not left out. If any is, they are copied, once for each key.
    pub(crate) fn remove<'a>(&'a self, columns: &[u32], items: &'a [u32], key: u64) -> &'a [u32] {
        let has_any = if columns.len() < self.numbers.len() {
            columns.iter().any(|&column| self.contains(column))
        } else {
            self.numbers.iter().any(|number| columns.binary_search(number).is_ok())
        };
        if !has_any {
            return items;
        }
        self.copies.slot(key).get_or_init(|| {
            let kept = columns.iter().zip(items).filter(|(column, _)| !self.contains(**column));
            kept.map(|(_, &item)| item).collect()
        })
    }
}

/// A map that only grows, so that its rows can be lent out: a tree over the digits of a key.
#[derive(Debug, Default)]
struct Copies {
    row: OnceLock<Vec<u32>>,
    by_digit: OnceLock<Box<[Copies; 8]>>,
}

impl Copies {
    fn slot(&self, key: u64) -> &OnceLock<Vec<u32>> {
        match key {
            0 => &self.row,
            _ => self.by_digit.get_or_init(Box::default)[(key % 8) as usize].slot(key / 8),
        }
    }
}
