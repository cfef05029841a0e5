//! The best documents by BM25, with MaxScore's pruning (Turtle and Flood, 1995).
//!
//! Terms are read rarest first, a block of documents at a time, in whole numbers that are rounded
//! up. The better the documents so far, the fewer terms are read. The rest are looked up for the
//! documents that could still be among the best, and those that remain are scored exactly.

use std::cmp::Reverse;
use std::sync::Arc;

use super::lookup::Lookup;
use super::{Bm25, Postings, TermCache};
use crate::memory::prefetch;
use crate::{Budget, Error, Result, Sparse, SparseBuf};

/// Documents whose sums are added up together, so that they stay in the cache.
const BLOCK: usize = 8192;
/// The most postings of a term that are loaded early.
const AHEAD: usize = 128;
/// The unread terms may add up to this share of the score to beat. MaxScore's own rule is all of
/// it, but then nearly every document that is read has to be looked up.
const UNREAD_SHARE: f64 = 0.45;
/// What the terms' weights add up to, so that no sum of impacts overflows.
const WHOLE_WEIGHT: f64 = (1 << 22) as f64;
/// Scores this close to the last of the best may be tied with it.
const TIED: f64 = 1e-9;

/// A term's saturated count in each of its documents, in 255ths, and the highest of them.
#[derive(Debug)]
pub(super) struct Impacts(Vec<u8>, u8);

fn impact(saturated: f32) -> u8 {
    ((saturated * 255.0) as u8).saturating_add(1)
}

/// The sums of some consecutive documents, and a bit for each that is high enough.
struct Block {
    sums: [u32; BLOCK],
    reached: [u64; BLOCK / 64],
}

impl Block {
    const EMPTY: Self = Self { sums: [0; BLOCK], reached: [0; BLOCK / 64] };

    /// Take the place and the sum of each that is high enough, and clear them all.
    fn drain(&mut self, mut take: impl FnMut(usize, u32)) {
        for (word, bits) in self.reached.iter_mut().enumerate() {
            while *bits != 0 {
                let at = 64 * word + bits.trailing_zeros() as usize;
                take(at, self.sums[at]);
                *bits &= *bits - 1;
            }
        }
        self.sums.fill(0);
    }
}

struct Term<'a> {
    number: u32,
    weight: u32,
    /// Its unread documents, and where they start among its postings.
    documents: &'a [u32],
    start: usize,
    /// None if the budget does not let it be read.
    impacts: Option<Arc<Impacts>>,
}

impl Term<'_> {
    fn bound(&self) -> u32 {
        self.weight * u32::from(self.impacts.as_ref().map_or(u8::MAX, |impacts| impacts.1))
    }

    /// Add its impacts in the block that starts at `first`, passing over any earlier ones.
    fn add_to(&mut self, block: &mut Block, first: u32, least: u32) {
        let Some(impacts) = &self.impacts else { return };
        let mut read = 0;
        if self.documents.first().is_some_and(|&document| document < first) {
            read = self.documents.partition_point(|&document| document < first);
        }
        for (&document, &impact) in
            self.documents[read..].iter().zip(&impacts.0[self.start + read..])
        {
            let at = document.wrapping_sub(first) as usize;
            let Some(sum) = block.sums.get_mut(at) else { break };
            let added = self.weight * u32::from(impact);
            *sum += added;
            if sum.wrapping_sub(least) < added {
                block.reached[at / 64] |= 1 << (at % 64);
            }
            read += 1;
        }
        (self.documents, self.start) = (&self.documents[read..], self.start + read);
        // The next block will take about as many, in too short a run for the processor to foresee.
        let ahead = read.min(AHEAD);
        (16..ahead + 32).step_by(16).for_each(|place| prefetch(self.documents, place));
        (64..ahead + 128).step_by(64).for_each(|place| prefetch(&impacts.0, self.start + place));
    }
}

#[derive(Clone, Copy)]
struct Candidate {
    document: u32,
    /// Over the first `terms` terms.
    sum: u32,
    terms: u32,
}

/// The documents that may be among the best `k`, in rising order.
struct Candidates {
    found: Vec<Candidate>,
    k: usize,
    /// The most that the terms from each one on can add.
    rest: Vec<u32>,
    /// The most by which rounding raises a sum.
    slack: u32,
    /// The sum to beat: what `k` documents are known to reach, or the least that is wanted.
    floor: u32,
}

impl Candidates {
    fn new(terms: &[Term], k: usize) -> Self {
        let mut rest = vec![0; terms.len() + 1];
        for (place, term) in terms.iter().enumerate().rev() {
            rest[place] = rest[place + 1] + term.bound();
        }
        let slack = terms.iter().map(|term| term.weight + term.weight / 64 + 256).sum();
        Self { found: Vec::new(), k, rest, slack, floor: 0 }
    }

    fn documents(&self) -> Vec<u32> {
        self.found.iter().map(|candidate| candidate.document).collect()
    }

    /// Keep only so many, with the highest sums.
    fn keep(&mut self, most: usize) {
        if self.found.len() > most {
            self.found.select_nth_unstable_by_key(most, |it| (Reverse(it.sum), it.document));
            self.found.truncate(most);
            self.found.sort_unstable_by_key(|candidate| candidate.document);
        }
    }

    /// Raise the floor, and drop those that cannot reach it.
    fn prune(&mut self) {
        let lowered = self.found.iter().map(|candidate| candidate.sum.saturating_sub(self.slack));
        let mut higher: Vec<_> = lowered.filter(|&sum| sum > self.floor).collect();
        if let Some(place) = higher.len().checked_sub(self.k) {
            self.floor = *higher.select_nth_unstable(place).1;
        }
        let mut kept = 0;
        for place in 0..self.found.len() {
            let candidate = self.found[place];
            self.found[kept] = candidate;
            let most = candidate.sum.saturating_add(self.rest[candidate.terms as usize]);
            kept += usize::from(most >= self.floor);
        }
        self.found.truncate(kept);
    }

    /// Read as few as will do of the first `affordable` terms, for the documents below `end`.
    fn gather(&mut self, terms: &mut [Term], affordable: usize, end: u32, only: Option<&[bool]>) {
        let (mut block, mut read, mut prune_at) = (Block::EMPTY, affordable, self.k);
        for first in (0..end).step_by(BLOCK) {
            let marks = only.map(|only| only.iter().skip(first as usize).take(BLOCK));
            if marks.is_some_and(|marks| !marks.fold(false, |any, &mark| any | mark)) {
                continue;
            }
            while read > 1 && f64::from(self.rest[read - 1]) < UNREAD_SHARE * f64::from(self.floor)
            {
                read -= 1;
            }
            let least = self.floor.saturating_sub(self.rest[read]).max(1);
            terms[..read].iter_mut().for_each(|term| term.add_to(&mut block, first, least));
            block.drain(|at, sum| {
                let document = first + at as u32;
                if only.is_none_or(|only| only.get(document as usize) == Some(&true)) {
                    self.found.push(Candidate { document, sum, terms: read as u32 });
                }
            });
            if self.found.len() >= prune_at {
                self.prune();
                prune_at = self.found.len() * 3 / 2;
            }
        }
        self.prune();
    }
}

/// What to search for.
#[derive(Debug, Clone, Copy)]
pub struct Search<'a> {
    /// Their weights must be above zero, and should include their IDF.
    pub terms: Sparse<'a>,
    pub bm25: Bm25<'a>,
    pub k: usize,
    /// A document that scores less is not found.
    pub least: f64,
    /// Only the documents below it are found.
    pub end: u32,
    /// If given, whether each document may be found.
    pub only: Option<&'a [bool]>,
    pub budget: Option<&'a Budget>,
}

impl<'a> Postings<'a> {
    /// The best `k` documents by `bm25` and any tied with the last, with its scores, in no order.
    ///
    /// Over the budget, only the rarest terms propose documents, and only the likeliest of those
    /// are scored. The budget is marked if that may have lost one.
    pub fn best(&self, cache: &TermCache, search: Search) -> Result<SparseBuf> {
        let Search { bm25, k, budget, .. } = search;
        let (end, entries) = (search.end.min(self.end), budget.map_or(usize::MAX, |it| it.entries));
        let mut terms = self.rarest_first(search.terms, end)?;
        if k == 0 || terms.is_empty() {
            return Ok(SparseBuf::default());
        }
        // If even the rarest term is too common, its newest documents are read.
        let passed = terms[0].documents.len().saturating_sub(entries);
        (terms[0].documents, terms[0].start) = (&terms[0].documents[passed..], passed);
        let (mut affordable, mut postings) = (0, 0);
        for term in &mut terms {
            postings += term.documents.len();
            if postings <= entries {
                term.impacts = Some(self.impacts(cache, term.number, bm25)?);
                affordable += 1;
            }
        }

        let mut candidates = Candidates::new(&terms, k);
        let total: f64 = search.terms.values.iter().sum();
        candidates.floor = (search.least / total * WHOLE_WEIGHT * 254.0) as u32;
        candidates.gather(&mut terms, affordable, end, search.only);
        let most = (entries / terms.len()).max(k.min(entries)).max(1);
        let has_too_many = candidates.found.len() > most;
        candidates.keep(most);
        self.complete(cache, bm25, &terms, &mut candidates)?;
        let unread_may_do =
            affordable < terms.len() && candidates.rest[affordable] >= candidates.floor;
        if let Some(budget) = budget.filter(|_| passed > 0 || has_too_many || unread_may_do) {
            budget.mark_reached();
        }

        let documents = candidates.documents();
        let scores = self.bm25_of(cache, search.terms, bm25, &documents)?;
        let last = search.least.max(nth_highest(scores.clone(), k) * (1.0 - TIED));
        Ok(documents.into_iter().zip(scores).filter(|&(_, score)| score >= last).collect())
    }

    /// The terms that are in view, by postings for their weight.
    fn rarest_first(&self, terms: Sparse, end: u32) -> Result<Vec<Term<'a>>> {
        let total: f64 = terms.values.iter().sum();
        if !total.is_finite() || terms.values.iter().any(|&weight| weight <= 0.0) {
            return Err(Error::Invalid("a term's weight is not above zero"));
        }
        if terms.values.len() > 1 << 22 {
            return Err(Error::Invalid("a search has too many terms"));
        }
        let mut found = Vec::new();
        for (number, weight) in terms.iter() {
            let mut documents = self.list(number)?.0;
            if documents.last().is_some_and(|&last| last >= end) {
                documents = &documents[..documents.partition_point(|&document| document < end)];
            }
            let weight = (weight / total * WHOLE_WEIGHT) as u32 + 1;
            if !documents.is_empty() {
                found.push(Term { number, weight, documents, start: 0, impacts: None });
            }
        }
        found.sort_by_key(|term| ((term.documents.len() as u64) << 24) / u64::from(term.weight));
        Ok(found)
    }

    fn impacts(&self, cache: &TermCache, term: u32, bm25: Bm25) -> Result<Arc<Impacts>> {
        let key = [term, bm25.k1.to_bits(), bm25.b.to_bits()];
        cache.impacts.get(key, self.documents.len(), || {
            let (documents, counts) = self.list(term)?;
            if !documents.is_sorted_by(|earlier, later| earlier < later) {
                return Err(Error::Damaged);
            }
            let postings = documents.iter().zip(counts);
            let each: Vec<_> = postings.map(|(&it, &count)| impact(bm25.of(it, count))).collect();
            let most = each.iter().copied().max().unwrap_or(0);
            Ok((Impacts(each, most), documents.len()))
        })
    }

    /// Add to each candidate the terms that were not read for it, while it may be among the best.
    fn complete(
        &self,
        cache: &TermCache,
        bm25: Bm25,
        terms: &[Term],
        candidates: &mut Candidates,
    ) -> Result<()> {
        for (place, term) in (0..).zip(terms) {
            // Fewer terms were read for each block than for the last, so these are at the end.
            let start = candidates.found.partition_point(|candidate| candidate.terms > place);
            let lacking = &mut candidates.found[start..];
            if lacking.is_empty() {
                continue;
            }
            let wanted: Vec<_> = lacking.iter().map(|candidate| candidate.document).collect();
            Lookup::new(*self, cache, &wanted).each(term.number, |at, count| {
                lacking[at].sum += term.weight * u32::from(impact(bm25.of(wanted[at], count)));
            })?;
            lacking.iter_mut().for_each(|candidate| candidate.terms = place + 1);
            candidates.prune();
        }
        Ok(())
    }
}

/// Zero if there are fewer. `n` must be above zero.
fn nth_highest(mut scores: Vec<f64>, n: usize) -> f64 {
    let place = scores.len().checked_sub(n);
    place.map_or(0.0, |place| *scores.select_nth_unstable_by(place, f64::total_cmp).1)
}
