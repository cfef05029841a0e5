//! An inverted index: for each term, the documents that have it in rising order, and how often.

use std::sync::LazyLock;

use crate::matrix::span;
use crate::sparse::SparseMap;
use crate::{Error, Result, Sparse, SparseBuf};

/// A query with a posting for one document in this many is cheaper to add up in a full array.
const DENSE_FROM_ONE_IN: usize = 8;

/// Documents whose sums are added up together, so that they stay in the cache.
const BLOCK: usize = 2048;

static LOG_OF_ONE_MORE: LazyLock<Vec<f64>> =
    LazyLock::new(|| (0..256u16).map(|count| f64::from(count).ln_1p()).collect());

/// BM25's parameters, and the documents' lengths relative to the mean.
#[derive(Debug, Clone, Copy)]
pub struct Bm25<'a> {
    pub lengths: &'a [f32],
    pub k1: f32,
    pub b: f32,
}

impl Bm25<'_> {
    /// The count at which a term gives the document half of its weight.
    pub(super) fn half(&self, document: u32) -> f32 {
        let length = self.lengths.get(document as usize).copied().unwrap_or(1.0);
        self.k1 * (1.0 - self.b + self.b * length)
    }

    pub(super) fn of(&self, document: u32, count: f32) -> f32 {
        count / (count + self.half(document))
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Postings<'a> {
    pub offsets: &'a [u64],
    pub documents: &'a [u32],
    pub counts: &'a [f32],
    /// Documents from this number on are out of view.
    pub end: u32,
}

impl<'a> Postings<'a> {
    /// A term's documents and counts, in view or not.
    pub(super) fn list(&self, term: u32) -> Result<(&'a [u32], &'a [f32])> {
        Ok((span(self.offsets, self.documents, term)?, span(self.offsets, self.counts, term)?))
    }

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
            return self.score_densely(terms, postings, value);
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
    fn score_densely(
        &self,
        terms: Sparse,
        postings: usize,
        value: impl Fn(u32, f32) -> f64,
    ) -> Result<SparseBuf> {
        let mut unread = Vec::new();
        for (term, weight) in terms.iter() {
            let documents = span(self.offsets, self.documents, term)?;
            unread.push((documents, span(self.offsets, self.counts, term)?, weight));
        }
        let mut found = SparseBuf::with_capacity(postings.min(self.end as usize));
        let (mut sums, mut indices, mut values) = ([0.0; BLOCK], [0; BLOCK], [0.0; BLOCK]);
        for start in (0..self.end).step_by(BLOCK) {
            let end = self.end.min(start.saturating_add(BLOCK as u32));
            for (documents, counts, weight) in &mut unread {
                let mut read = 0;
                for (&document, &count) in documents.iter().zip(*counts) {
                    if document >= end {
                        break;
                    }
                    let sum = sums.get_mut(document.wrapping_sub(start) as usize);
                    *sum.ok_or(Error::Damaged)? += *weight * value(document, count);
                    read += 1;
                }
                (*documents, *counts) = (&documents[read..], &counts[read..]);
            }
            let mut kept = 0;
            for (document, &sum) in (start..end).zip(&sums) {
                (indices[kept % BLOCK], values[kept % BLOCK]) = (document, sum);
                kept += usize::from(sum != 0.0);
            }
            sums.fill(0.0);
            found.indices.extend(&indices[..kept]);
            found.values.extend(&values[..kept]);
        }
        Ok(found)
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

    /// The terms' weights should include their IDF.
    pub fn bm25(&self, terms: Sparse, bm25: Bm25) -> Result<SparseBuf> {
        self.score(terms, |document, count| bm25.of(document, count).into())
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
}
