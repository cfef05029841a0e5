//! What is worked out from a term's postings on first use, and kept for later queries.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, PoisonError};

use super::best::Impacts;
use super::lookup::Word;
use crate::Result;

/// Each table may take this much, and a quarter of what the index itself does.
const LEAST_BYTES: usize = 16 << 20;
const BYTES_A_POSTING: usize = 2;

/// It serves one index. No result depends on what it holds.
#[derive(Debug, Default)]
pub struct TermCache {
    pub(super) bitmaps: Table<u32, Vec<Word>>,
    /// By term, and by the bits of BM25's parameters.
    pub(super) impacts: Table<[u32; 3], Impacts>,
}

#[derive(Debug)]
pub(super) struct Table<K, V>(Mutex<(HashMap<K, Arc<V>>, usize)>);

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Hash + Eq, V> Table<K, V> {
    /// `make` gives a value and its size in bytes. A full table starts again from empty.
    pub fn get(
        &self,
        key: K,
        postings: usize,
        make: impl FnOnce() -> Result<(V, usize)>,
    ) -> Result<Arc<V>> {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(value) = lock().0.get(&key) {
            return Ok(value.clone());
        }
        let (value, bytes) = make()?;
        let (values, held) = &mut *lock();
        if *held > LEAST_BYTES + BYTES_A_POSTING * postings {
            (*values, *held) = Default::default();
        }
        *held += bytes + 2 * size_of::<(K, V)>();
        Ok(values.entry(key).or_insert(Arc::new(value)).clone())
    }
}
