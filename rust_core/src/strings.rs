//! A column of strings in Arrow's layout: offsets into UTF-8 bytes.

use crate::matrix::span;
use crate::{Error, Result};

#[derive(Debug, Clone, Copy)]
pub struct Strings<'a> {
    pub offsets: &'a [u64],
    pub bytes: &'a [u8],
}

impl<'a> Strings<'a> {
    pub fn get(&self, number: u32) -> Result<&'a str> {
        std::str::from_utf8(span(self.offsets, self.bytes, number)?).map_err(|_| Error::Damaged)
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
        let count = order.map_or(self.offsets.len().saturating_sub(1), <[u32]>::len);
        let number_at = |place: usize| order.map_or(place as u32, |order| order[place]);
        let (mut low, mut high) = (0, count);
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
