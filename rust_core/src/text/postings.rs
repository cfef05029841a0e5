//! An inverted index: for each term, the documents that have it in rising order, and how often.

use std::sync::LazyLock;

use crate::matrix::span;
use crate::sparse::SparseMap;
use crate::{Error, Result, Sparse, SparseBuf};

/// A query with a posting for one document in this many is cheaper to add up in a full array.
const DENSE_FROM_ONE_IN: usize = 8;

static LOG_OF_ONE_MORE: LazyLock<Vec<f64>> =
    LazyLock::new(|| (0..256u16).map(|count| f64::from(count).ln_1p()).collect());

#[derive(Debug, Clone, Copy)]
pub struct Postings<'a> {
    pub offsets: &'a [u64],
    pub documents: &'a [u32],
    pub counts: &'a [f32],
    /// Documents from this number on are out of view.
    pub end: u32,
}

impl<'a> Postings<'a> {
    fn of(&self, term: u32) -> Result<impl Iterator<Item = (u32, f32)> + 'a> {
        let documents = span(self.offsets, self.documents, term)?;
        let in_view = &documents[..documents.partition_point(|&document| document < self.end)];
        Ok(in_view.iter().copied().zip(span(self.offsets, self.counts, term)?.iter().copied()))
    }

    /// For each document with any of the terms, the weighted sum of `value(document, count)`.
    fn score(&self, terms: Sparse, value: impl Fn(u32, f32) -> f64) -> Result<SparseBuf> {
        let listed = terms.iter().map(|(term, _)| span(self.offsets, self.documents, term));
        let postings = listed.map(|found| found.map(<[u32]>::len)).sum::<Result<usize>>()?;
        if postings * DENSE_FROM_ONE_IN > self.end as usize {
            return self.score_densely(terms, value);
        }
        let mut scores = SparseMap::<f64>::new(self.end as usize);
        for (term, weight) in terms.iter() {
            for (document, count) in self.of(term)? {
                *scores.entry(document)? += weight * value(document, count);
            }
        }
        Ok(scores.into_sparse())
    }

    /// Without a branch for each posting on whether its document is new, which is unpredictable.
    fn score_densely(&self, terms: Sparse, value: impl Fn(u32, f32) -> f64) -> Result<SparseBuf> {
        let mut values = vec![0.0; self.end as usize];
        for (term, weight) in terms.iter() {
            for (document, count) in self.of(term)? {
                *values.get_mut(document as usize).ok_or(Error::Damaged)? +=
                    weight * value(document, count);
            }
        }
        let (mut indices, mut kept) = (vec![0; values.len()], 0);
        for document in 0..values.len() {
            (indices[kept], values[kept]) = (document as u32, values[document]);
            kept += usize::from(values[kept] != 0.0);
        }
        indices.truncate(kept);
        values.truncate(kept);
        Ok(SparseBuf { indices, values })
    }

    pub fn dot(&self, terms: Sparse) -> Result<SparseBuf> {
        self.score(terms, |_, count| count.into())
    }

    /// With `ln(1 + count)`: what a word adds under add-one smoothing, over being unseen.
    pub fn log_counts(&self, terms: Sparse) -> Result<SparseBuf> {
        let table = LOG_OF_ONE_MORE.as_slice();
        self.score(terms, |_, count| {
            table.get(count as usize).copied().unwrap_or_else(|| f64::from(count).ln_1p())
        })
    }

    /// The terms' weights should include their IDF. `lengths` are relative to the mean.
    pub fn bm25(&self, terms: Sparse, lengths: &[f32], k1: f32, b: f32) -> Result<SparseBuf> {
        self.score(terms, |document, count| {
            let length = lengths.get(document as usize).copied().unwrap_or(1.0);
            f64::from(count / (count + k1 * (1.0 - b + b * length)))
        })
    }

    /// For every document, the sum over its terms of `(weight * count) ^ power`.
    pub fn totals(&self, term_weights: &[f64], power: i32) -> Result<Vec<f64>> {
        let mut totals = vec![0.0; self.end as usize];
        for (term, &weight) in (0..).zip(term_weights).filter(|&(_, &weight)| weight != 0.0) {
            for (document, count) in self.of(term)? {
                let total = totals.get_mut(document as usize).ok_or(Error::Damaged)?;
                *total += (weight * f64::from(count)).powi(power);
            }
        }
        Ok(totals)
    }

    /// How often each document has each term, a row for each term.
    pub fn counts_of(&self, terms: &[u32], wanted: &[u32]) -> Result<Vec<f32>> {
        let mut found = Vec::with_capacity(terms.len() * wanted.len());
        for &term in terms {
            let documents = span(self.offsets, self.documents, term)?;
            let counts = span(self.offsets, self.counts, term)?;
            let count = |document| documents.binary_search(document).map_or(0.0, |at| counts[at]);
            found.extend(wanted.iter().map(count));
        }
        Ok(found)
    }
}
