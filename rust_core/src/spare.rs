//! Blank tables, kept between queries so that none is allocated or cleared whole.

use std::sync::{Mutex, PoisonError};

use crate::memory;

/// Shared by all threads, so that memory follows the queries that run at once.
pub struct Spare<T>(Mutex<Vec<Vec<T>>>);

impl<T: Copy + Default> Spare<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    pub fn take(&self, length: usize) -> Vec<T> {
        let spare = self.0.lock().unwrap_or_else(PoisonError::into_inner).pop();
        // With room to spare, so that a series of growing views does not allocate for each.
        let grown = || memory::table(T::default(), length + length / 8);
        spare.filter(|table| table.len() >= length).unwrap_or_else(grown)
    }

    /// The table must be blank again.
    pub fn give_back(&self, table: Vec<T>) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(table);
    }
}
