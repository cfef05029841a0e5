//! Sparse vectors, and the map that accumulates them at a cost that follows what is touched.

use crate::memory::prefetch;
use crate::spare::Spare;
use crate::{Error, Result, Row};

/// Values at distinct indices, in no particular order.
#[derive(Debug, Clone, Copy)]
pub struct Sparse<'a> {
    pub(crate) indices: &'a [u32],
    pub(crate) values: &'a [f64],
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
        // The map holds the shorter list, and the longer one streams past it.
        let keys = if wanted.len() < self.indices.len() { wanted } else { self.indices };
        let bound = keys.iter().max().map_or(0, |&top| top as usize + 1);
        let mut map = SparseMap::<f64>::of_keys(bound, keys)?;
        for (index, value) in self.iter() {
            if let Some(place) = map.position(index) {
                map.values[place as usize] = value;
            }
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
    pub fn with_capacity(entries: usize) -> Self {
        Self { indices: Vec::with_capacity(entries), values: Vec::with_capacity(entries) }
    }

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

/// What a binary search of a hub's row costs, in entries scanned.
const ENTRIES_A_SEARCH: usize = 16;

const AHEAD: usize = 24;

static SPARE_SLOTS: Spare<u32> = Spare::new();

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
        Self { slots: SPARE_SLOTS.take(bound), bound, keys: Vec::new(), values: Vec::new() }
    }

    /// The keys, each with the default value. They keep their places unless one repeats.
    pub fn of_keys(bound: usize, keys: &[u32]) -> Result<Self> {
        let mut map = Self::new(bound);
        keys.iter().try_for_each(|&key| map.insert(key).map(drop))?;
        Ok(map)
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

    /// Insert each of the row's columns, and visit its position and its value.
    #[inline]
    pub fn insert_row(&mut self, row: Row, mut visit: impl FnMut(usize, &mut T)) -> Result<()> {
        for part in row.parts() {
            part.iter().take(AHEAD).for_each(|&key| prefetch(&self.slots, key as usize));
            for (place, &key) in part.iter().enumerate() {
                part.get(place + AHEAD).inspect(|&&later| prefetch(&self.slots, later as usize));
                let position = self.insert(key)?;
                visit(position, &mut self.values[position]);
            }
        }
        Ok(())
    }

    #[inline]
    pub fn position(&self, key: u32) -> Option<u32> {
        self.slots.get(key as usize)?.checked_sub(1)
    }

    /// Add to `found` the positions of those of the row's columns that are keys. The row must not
    /// repeat a column.
    #[inline]
    pub fn find_in(&self, row: Row, found: &mut Vec<u32>) {
        if row.len() > self.keys.len() * ENTRIES_A_SEARCH {
            let present = (0..).zip(&self.keys).filter(|&(_, &key)| row.contains(key));
            return found.extend(present.map(|(position, _)| position));
        }
        self.scan(row, found);
    }

    /// The same for any row, in its order.
    #[inline]
    pub fn scan(&self, row: Row, found: &mut Vec<u32>) {
        let mut count = found.len();
        found.resize(count + row.len(), 0);
        for part in row.parts() {
            for &key in part {
                // Without a branch, many lookups can wait for memory at once.
                let slot = self.slots.get(key as usize).copied().unwrap_or(0);
                found[count] = slot.wrapping_sub(1);
                count += usize::from(slot != 0);
            }
        }
        found.truncate(count);
    }

    pub fn keys(&self) -> &[u32] {
        &self.keys
    }
}

impl SparseMap<f64> {
    #[inline]
    pub fn add_to_row(&mut self, row: Row, value: f64) -> Result<()> {
        self.insert_row(row, |_, sum| *sum += value)
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, f64)> {
        self.keys.iter().copied().zip(self.values.iter().copied())
    }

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
        SPARE_SLOTS.give_back(std::mem::take(&mut self.slots));
    }
}
