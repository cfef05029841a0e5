//! Documents as bags of terms, put together from stored texts without tokenising them again.

use crate::matrix::span;
use crate::memory::{prefetch, table};
use crate::sparse::SparseMap;
use crate::{Error, Matrix, Result};

/// The least tokens in a batch but the last.
const BATCH: usize = 2048;
const AHEAD: usize = 16;

/// How much a term counts in a document.
#[derive(Debug, Clone, Copy)]
pub struct Entry {
    pub document: u32,
    pub term: u32,
    pub count: f32,
}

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
    /// Visit the entries, many at a time so that their loads overlap. A document's parts must be
    /// next to each other.
    pub fn for_each_batch(
        &self,
        parts: impl IntoIterator<Item = Part>,
        mut visit: impl FnMut(&[Entry]) -> Result<()>,
    ) -> Result<()> {
        let mut parts = parts.into_iter().peekable();
        let (mut tokens, mut texts) = (Vec::new(), Vec::new());
        let (mut terms, mut entries) = (Vec::new(), Vec::new());
        let mut bag = SparseMap::<f32>::new(self.terms_of.columns.end());
        while let Some(part) = parts.next() {
            let own = span(self.offsets, self.tokens, part.text)?;
            tokens.extend(&own[own.len().saturating_sub(self.tail)..]);
            texts.resize(tokens.len(), part);
            let goes_on = |next: &Part| tokens.len() < BATCH || next.document == part.document;
            if parts.peek().is_some_and(goes_on) {
                continue;
            }
            for (row, part) in self.terms_of.each_row(&tokens).zip(texts.drain(..)) {
                row?.parts().flatten().for_each(|&term| terms.push((part, term)));
            }
            for own in terms.chunk_by(|one, next| one.0.document == next.0.document) {
                for (part, term) in own {
                    *bag.entry(*term)? += part.weight;
                }
                let document = own[0].0.document;
                let counted = bag.keys().iter().zip(&bag.values);
                entries.extend(counted.map(|(&term, &count)| Entry { document, term, count }));
                bag.clear();
            }
            visit(&entries)?;
            tokens.clear();
            terms.clear();
            entries.clear();
        }
        Ok(())
    }

    /// The offsets of an inverted index: a first pass, so that the second can write in place.
    pub fn posting_offsets(&self, parts: impl IntoIterator<Item = Part>) -> Result<Vec<u64>> {
        let mut offsets = table(0, self.terms_of.columns.end() + 1);
        self.for_each_batch(parts, |entries| {
            entries.iter().for_each(|entry| offsets[entry.term as usize + 1] += 1);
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
        let (mut next, mut places) = (table(0, offsets.len()), Vec::new());
        next.copy_from_slice(offsets);
        self.for_each_batch(parts, |entries| {
            places.clear();
            for entry in entries {
                let place = next.get_mut(entry.term as usize).ok_or(Error::Damaged)?;
                places.push(*place as usize);
                *place += 1;
            }
            for (at, (entry, &place)) in entries.iter().zip(&places).enumerate() {
                if let Some(&later) = places.get(at + AHEAD) {
                    prefetch(documents, later);
                    prefetch(counts, later);
                }
                *documents.get_mut(place).ok_or(Error::Damaged)? = entry.document;
                *counts.get_mut(place).ok_or(Error::Damaged)? = entry.count;
            }
            Ok(())
        })
    }
}
