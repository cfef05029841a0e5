//! Sparse vectors, and the map that accumulates them at a cost that follows what is touched.

use std::cell::RefCell;

use crate::{Error, Result};

/// Values at distinct indices, in no particular order.
#[derive(Debug, Clone, Copy)]
pub struct Sparse<'a> {
    indices: &'a [u32],
    values: &'a [f64],
}

impl<'a> Sparse<'a> {
    pub fn new(indices: &'a [u32], values: &'a [f64]) -> Result<Self> {
        if indices.len() != values.len() {
            return Err(Error::Invalid("indices and values differ in length"));
        }
        Ok(Self { indices, values })
    }

    pub fn iter(self) -> impl Iterator<Item = (u32, f64)> + 'a {
        self.indices.iter().copied().zip(self.values.iter().copied())
    }

    /// The value at each wanted index, or zero.
    pub fn values_at(self, wanted: &[u32]) -> Result<Vec<f64>> {
        let mut map = SparseMap::new(self.indices.iter().max().map_or(0, |&top| top as usize + 1));
        for (index, value) in self.iter() {
            *map.entry(index)? = value;
        }
        let value = |&index| map.position(index).map_or(0.0, |at| map.values[at as usize]);
        Ok(wanted.iter().map(value).collect())
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct SparseBuf {
    pub indices: Vec<u32>,
    pub values: Vec<f64>,
}

impl SparseBuf {
    pub fn as_sparse(&self) -> Sparse<'_> {
        Sparse { indices: &self.indices, values: &self.values }
    }
}

impl FromIterator<(u32, f64)> for SparseBuf {
    fn from_iter<I: IntoIterator<Item = (u32, f64)>>(entries: I) -> Self {
        let (indices, values) = entries.into_iter().unzip();
        Self { indices, values }
    }
}

thread_local! {
    /// All-zero slot tables, kept between queries so that none is allocated or cleared whole.
    static SPARE_TABLES: RefCell<Vec<Vec<u32>>> = const { RefCell::new(Vec::new()) };
}

/// A map from the numbers below a bound, which keeps its entries in order of first touch.
pub(crate) struct SparseMap<T> {
    /// One more than each key's position, or zero.
    slots: Vec<u32>,
    bound: usize,
    keys: Vec<u32>,
    pub values: Vec<T>,
}

impl<T: Default> SparseMap<T> {
    pub fn new(bound: usize) -> Self {
        let mut slots = SPARE_TABLES.with_borrow_mut(Vec::pop).unwrap_or_default();
        if slots.len() < bound {
            // Rounded up, so that a series of growing views does not allocate for each.
            slots = vec![0; bound.next_power_of_two()];
        }
        Self { slots, bound, keys: Vec::new(), values: Vec::new() }
    }

    /// The key's position in `keys` and `values`, after adding it if it is new.
    #[inline]
    pub fn insert(&mut self, key: u32) -> Result<usize> {
        let slot = self.slots[..self.bound].get_mut(key as usize).ok_or(Error::Damaged)?;
        if *slot == 0 {
            self.keys.push(key);
            self.values.push(T::default());
            *slot = self.keys.len() as u32;
        }
        Ok(*slot as usize - 1)
    }

    #[inline]
    pub fn entry(&mut self, key: u32) -> Result<&mut T> {
        let position = self.insert(key)?;
        Ok(&mut self.values[position])
    }

    #[inline]
    pub fn position(&self, key: u32) -> Option<u32> {
        self.slots.get(key as usize)?.checked_sub(1)
    }

    pub fn keys(&self) -> &[u32] {
        &self.keys
    }
}

impl SparseMap<f64> {
    pub fn into_sparse(mut self) -> SparseBuf {
        SparseBuf { indices: self.keys.clone(), values: std::mem::take(&mut self.values) }
    }
}

impl<T> SparseMap<T> {
    pub fn clear(&mut self) {
        self.keys.drain(..).for_each(|key| self.slots[key as usize] = 0);
        self.values.clear();
    }
}

impl<T> Drop for SparseMap<T> {
    fn drop(&mut self) {
        self.clear();
        SPARE_TABLES.with_borrow_mut(|spare| spare.push(std::mem::take(&mut self.slots)));
    }
}
