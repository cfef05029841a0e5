//! Documents as bags of terms, put together from stored texts without tokenising them again.

use crate::matrix::span;
use crate::sparse::SparseMap;
use crate::{Error, Matrix, Result};

/// A text that belongs to a document, and what each of its terms counts for there.
#[derive(Debug, Clone, Copy)]
pub struct Part {
    pub document: u32,
    pub text: u32,
    pub weight: f32,
}

#[derive(Debug, Clone, Copy)]
pub struct Bags<'a> {
    /// Where each text's tokens start.
    pub offsets: &'a [u64],
    pub tokens: &'a [u32],
    /// The terms that each token stands for: none for a stop word, two for "graph-based".
    pub terms_of: Matrix<'a>,
    /// Only this many tokens from the end of each text are read.
    pub tail: usize,
}

impl Bags<'_> {
    /// Visit each document, term and count. A document's parts must be next to each other.
    pub fn for_each(
        &self,
        parts: impl IntoIterator<Item = Part>,
        mut visit: impl FnMut(u32, u32, f32) -> Result<()>,
    ) -> Result<()> {
        let mut parts = parts.into_iter().peekable();
        let mut bag = SparseMap::<f32>::new(self.terms_of.columns.end());
        while let Some(part) = parts.next() {
            let tokens = span(self.offsets, self.tokens, part.text)?;
            for &token in &tokens[tokens.len().saturating_sub(self.tail)..] {
                for term in self.terms_of.row(token)?.iter() {
                    *bag.entry(term)? += part.weight;
                }
            }
            if parts.peek().is_none_or(|next| next.document != part.document) {
                for (&term, &count) in bag.keys().iter().zip(&bag.values) {
                    visit(part.document, term, count)?;
                }
                bag.clear();
            }
        }
        Ok(())
    }

    /// The offsets of an inverted index: a first pass, so that the second can write in place.
    pub fn posting_offsets(&self, parts: impl IntoIterator<Item = Part>) -> Result<Vec<u64>> {
        let mut offsets = vec![0; self.terms_of.columns.end() + 1];
        self.for_each(parts, |_, term, _| {
            offsets[term as usize + 1] += 1;
            Ok(())
        })?;
        for term in 1..offsets.len() {
            offsets[term] += offsets[term - 1];
        }
        Ok(offsets)
    }

    /// Fill an inverted index, given the same parts in rising order of document.
    pub fn invert(
        &self,
        parts: impl IntoIterator<Item = Part>,
        offsets: &[u64],
        documents: &mut [u32],
        counts: &mut [f32],
    ) -> Result<()> {
        let mut next = offsets.to_vec();
        self.for_each(parts, |document, term, count| {
            let place = next.get_mut(term as usize).ok_or(Error::Damaged)?;
            *documents.get_mut(*place as usize).ok_or(Error::Damaged)? = document;
            *counts.get_mut(*place as usize).ok_or(Error::Damaged)? = count;
            *place += 1;
            Ok(())
        })
    }
}
