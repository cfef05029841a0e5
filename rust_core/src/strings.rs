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
    pub fn find(&self, order: &[u32], text: &str) -> Result<Option<u32>> {
        let (mut low, mut high) = (0, order.len());
        while low < high {
            let middle = low + (high - low) / 2;
            if span(self.offsets, self.bytes, order[middle])? < text.as_bytes() {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        match order.get(low) {
            Some(&number) if self.get(number)? == text => Ok(Some(number)),
            _ => Ok(None),
        }
    }
}
