//! Finds given documents among a term's postings, without reading a long list of them.

use multiversion::multiversion;

use super::{Bm25, Postings, TermCache};
use crate::memory::prefetch;
use crate::sparse::SparseMap;
use crate::{Error, Result, Sparse};

/// A term in one document in this many gets a bitmap.
const BITMAP_FROM_ONE_IN: usize = 24;
/// What a binary search of a term's documents costs, in postings scanned.
const POSTINGS_A_SEARCH: usize = 24;
/// Binary searches that run in step, so that their loads overlap.
const SEARCHES: usize = 32;
/// The flags that spare a scan most of its look-ups. They fit the first cache.
const FLAGS: usize = 1 << 15;
const AHEAD: usize = 24;

/// Which of 32 documents have a term, and how many earlier ones do.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Word {
    bits: u32,
    earlier: u32,
}

/// A place among the wanted documents, and its posting's place among the term's.
type Hit = (u32, u32);

/// Looks for the same documents under one term after another.
pub(super) struct Lookup<'a> {
    postings: Postings<'a>,
    cache: &'a TermCache,
    wanted: &'a [u32],
    in_view: bool,
    /// For scans, which need each wanted document to be in view, and to have one place.
    places: Option<(SparseMap<()>, Box<[bool; FLAGS]>)>,
    hits: Vec<Hit>,
}

impl<'a> Lookup<'a> {
    pub fn new(postings: Postings<'a>, cache: &'a TermCache, wanted: &'a [u32]) -> Self {
        let in_view = wanted.iter().max().is_none_or(|&last| last < postings.end);
        Self { postings, cache, wanted, in_view, places: None, hits: vec![(0, 0); wanted.len()] }
    }

    /// Ready to scan short lists, which pays if there are several.
    fn scanning(mut self) -> Result<Self> {
        if self.in_view {
            let places = SparseMap::of_keys(self.postings.end as usize, self.wanted)?;
            let mut flags = Box::new([false; FLAGS]);
            self.wanted.iter().for_each(|&document| flags[document as usize % FLAGS] = true);
            self.places = (places.keys().len() == self.wanted.len()).then_some((places, flags));
        }
        Ok(self)
    }

    /// Visit the place of each wanted document that has the term, with its count.
    pub fn each(&mut self, term: u32, mut visit: impl FnMut(usize, f32)) -> Result<()> {
        let (documents, counts) = self.postings.list(term)?;
        let (end, wanted, hits) = (self.postings.end, self.wanted, &mut self.hits);
        let found = match &self.places {
            _ if wanted.is_empty() || documents.is_empty() => 0,
            _ if self.in_view && documents.len() * BITMAP_FROM_ONE_IN >= end as usize => {
                let size = self.postings.documents.len();
                let bitmap = self.cache.bitmaps.get(term, size, || Ok(bitmap(documents, end)))?;
                probe(&bitmap, wanted, hits)
            }
            Some((places, flags)) if documents.len() < wanted.len() * POSTINGS_A_SEARCH => {
                scan(documents, places, flags, hits)
            }
            _ => search(documents, wanted, hits),
        };
        for (at, &(place, posting)) in hits[..found].iter().enumerate() {
            hits.get(at + AHEAD).inspect(|later| prefetch(counts, later.1 as usize));
            visit(place as usize, *counts.get(posting as usize).ok_or(Error::Damaged)?);
        }
        Ok(())
    }
}

impl Postings<'_> {
    /// How often each document has each term, a row for each term.
    pub fn counts_of(&self, cache: &TermCache, terms: &[u32], wanted: &[u32]) -> Result<Vec<f32>> {
        let mut lookup = Lookup::new(*self, cache, wanted).scanning()?;
        let mut found = vec![0.0; terms.len() * wanted.len()];
        for (&term, row) in terms.iter().zip(found.chunks_mut(wanted.len().max(1))) {
            lookup.each(term, |place, count| row[place] = count)?;
        }
        Ok(found)
    }

    /// What `bm25` gives these documents, to the last bit.
    pub fn bm25_of(
        &self,
        cache: &TermCache,
        terms: Sparse,
        bm25: Bm25,
        wanted: &[u32],
    ) -> Result<Vec<f64>> {
        let mut lookup = Lookup::new(*self, cache, wanted).scanning()?;
        let halves: Vec<_> = wanted.iter().map(|&document| bm25.half(document)).collect();
        let mut scores = vec![0.0; wanted.len()];
        for (term, weight) in terms.iter() {
            lookup.each(term, |place, count| {
                scores[place] += weight * f64::from(count / (count + halves[place]));
            })?;
        }
        Ok(scores)
    }
}

/// With its size in bytes.
fn bitmap(documents: &[u32], end: u32) -> (Vec<Word>, usize) {
    let mut words = vec![Word::default(); end.div_ceil(32) as usize];
    for &document in documents.iter().take_while(|&&document| document < end) {
        words[document as usize / 32].bits |= 1 << (document % 32);
    }
    let mut earlier = 0;
    for word in &mut words {
        word.earlier = earlier;
        earlier += word.bits.count_ones();
    }
    let bytes = size_of_val(words.as_slice());
    (words, bytes)
}

// Each of these fills the start of `hits` without a branch on a match, and says how many it found.

#[multiversion(targets("x86_64+popcnt+bmi2"))]
fn probe(bitmap: &[Word], wanted: &[u32], hits: &mut [Hit]) -> usize {
    let mut found = 0;
    for (place, &document) in wanted.iter().enumerate() {
        wanted.get(place + AHEAD).inspect(|&&later| prefetch(bitmap, later as usize / 32));
        let (word, bit) = (bitmap[document as usize / 32], 1 << (document % 32));
        hits[found] = (place as u32, word.earlier + (word.bits & (bit - 1)).count_ones());
        found += usize::from(word.bits & bit != 0);
    }
    found
}

fn scan(
    documents: &[u32],
    places: &SparseMap<()>,
    flags: &[bool; FLAGS],
    hits: &mut [Hit],
) -> usize {
    let (mut found, mut flagged) = (0, [0; 256]);
    for (start, chunk) in (0..).step_by(flagged.len()).zip(documents.chunks(flagged.len())) {
        let mut count = 0;
        for (posting, &document) in (start..).zip(chunk) {
            flagged[count % flagged.len()] = posting;
            count += usize::from(flags[document as usize % FLAGS]);
        }
        for &posting in &flagged[..count] {
            let Some(hit) = hits.get_mut(found) else { return found };
            let place = places.position(documents[posting as usize]);
            *hit = (place.unwrap_or(0), posting);
            found += usize::from(place.is_some());
        }
    }
    found
}

fn search(documents: &[u32], wanted: &[u32], hits: &mut [Hit]) -> usize {
    let mut found = 0;
    for (start, wanted) in (0..).step_by(SEARCHES).zip(wanted.chunks(SEARCHES)) {
        let (mut postings, mut size) = ([0; SEARCHES], documents.len());
        while size > 1 {
            let half = size / 2;
            for (posting, &document) in postings.iter_mut().zip(wanted) {
                let is_later = documents[*posting + half] <= document;
                *posting = std::hint::select_unpredictable(is_later, *posting + half, *posting);
            }
            size -= half;
        }
        for ((place, posting), &document) in (start..).zip(postings).zip(wanted) {
            hits[found] = (place, posting as u32);
            found += usize::from(documents[posting] == document);
        }
    }
    found
}
