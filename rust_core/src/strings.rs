//! A column of strings in Arrow's layout: offsets into UTF-8 bytes.

use crate::matrix::span;
use crate::{Error, Result};

/// Eight bytes that stand for a text. Snapshots store them, so the function must not change.
pub fn digest(text: &[u8]) -> u64 {
    xxhash_rust::xxh3::xxh3_64(text)
}

#[derive(Debug, Clone, Copy)]
pub struct Strings<'a> {
    pub offsets: &'a [u64],
    pub bytes: &'a [u8],
}

impl<'a> Strings<'a> {
    pub fn get(&self, number: u32) -> Result<&'a str> {
        std::str::from_utf8(span(self.offsets, self.bytes, number)?).map_err(|_| Error::Damaged)
    }

    pub fn iter(self) -> impl Iterator<Item = Result<&'a str>> {
        (1..self.offsets.len() as u32).map(move |end| self.get(end - 1))
    }

    pub fn digests(&self) -> Result<Vec<u64>> {
        let texts =
            (1..self.offsets.len() as u32).map(|end| span(self.offsets, self.bytes, end - 1));
        texts.map(|text| text.map(digest)).collect()
    }

    /// The first of the numbers in `order`, which sorts their strings by byte, that holds `text`.
    /// A column that is itself sorted needs no order.
    pub fn find(&self, order: Option<&[u32]>, text: &str) -> Result<Option<u32>> {
        let place = self.place_of(order, text)?;
        let number = match order {
            Some(order) => order.get(place).copied(),
            None => (place + 1 < self.offsets.len()).then_some(place as u32),
        };
        match number {
            Some(number) if self.get(number)? == text => Ok(Some(number)),
            _ => Ok(None),
        }
    }

    /// How many of the strings sort before `text`.
    pub fn place_of(&self, order: Option<&[u32]>, text: &str) -> Result<usize> {
        self.place_within(order, text, 0, usize::MAX)
    }

    /// Like `place_of`, where only the strings from `low` to `high` are sorted.
    pub fn place_within(
        &self,
        order: Option<&[u32]>,
        text: &str,
        mut low: usize,
        high: usize,
    ) -> Result<usize> {
        let count = order.map_or(self.offsets.len().saturating_sub(1), <[u32]>::len);
        let number_at = |place: usize| order.map_or(place as u32, |order| order[place]);
        let mut high = high.min(count);
        while low < high {
            let middle = low + (high - low) / 2;
            if span(self.offsets, self.bytes, number_at(middle))? < text.as_bytes() {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        Ok(low)
    }
}
