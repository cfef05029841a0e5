//! Pruned search and look-ups, against the scorer that reads every posting.

use std::collections::BTreeMap;

use citewalk_core::text::{Bm25, Postings, Search, TermCache};
use citewalk_core::{Budget, Error, Sparse, SparseBuf, rank};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, RngSeed, TestRng};

const TERMS: u32 = 24;

#[derive(Debug)]
struct Index {
    offsets: Vec<u64>,
    documents: Vec<u32>,
    counts: Vec<f32>,
    lengths: Vec<f32>,
}

impl Index {
    /// Terms run from common to absent, and some keep to a range. Few `kinds` give many ties.
    fn random(seed: u8, size: u32, kinds: u32) -> Self {
        let mut rng = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
        let lengths = (0..size).map(|_| 0.3 + (rng.next_u32() % kinds) as f32 / 7.0).collect();
        let mut index = Self { offsets: vec![0], documents: vec![], counts: vec![], lengths };
        for term in 0..TERMS {
            let mut document = if term % 5 == 4 { rng.next_u32() % size } else { 0 };
            loop {
                document += rng.next_u32() % (2 << (term * 2 / 3));
                if document >= size {
                    break;
                }
                index.documents.push(document);
                index.counts.push((1 + (rng.next_u32() % kinds).pow(3) / kinds.pow(2)) as f32);
                document += 1;
            }
            index.offsets.push(index.documents.len() as u64);
        }
        index
    }

    fn up_to(&self, end: u32) -> Postings<'_> {
        Postings { offsets: &self.offsets, documents: &self.documents, counts: &self.counts, end }
    }
}

fn index() -> impl Strategy<Value = Index> {
    (any::<u8>(), prop_oneof![1..200u32, 9_000..30_000u32], prop_oneof![Just(1), Just(40)])
        .prop_map(|(seed, size, kinds)| Index::random(seed, size, kinds))
}

fn terms() -> impl Strategy<Value = SparseBuf> {
    let weight = prop_oneof![8 => 0.1..3.0, 2 => Just(1.0), 1 => Just(1e-9), 1 => Just(500.0)];
    prop::collection::btree_map(0..TERMS, weight, 0..20).prop_map(|weights| {
        weights.into_iter().map(|(term, weight)| (term, weight * f64::from(1 + term))).collect()
    })
}

fn by_document(scores: &SparseBuf) -> BTreeMap<u32, f64> {
    scores.as_sparse().iter().collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 120, rng_seed: RngSeed::Fixed(0), failure_persistence: None, max_shrink_iters: 0,
        ..Default::default()
    })]

    #[test]
    fn the_best_are_those_of_the_whole_ranking_unless_the_budget_says_not(
        index in index(),
        searches in vec((
            terms(),
            prop_oneof![0..4usize, 4..300usize],
            prop::sample::select(vec![(2.0, 0.5), (1.2, 0.75), (0.0, 0.0), (100.0, 1.0)]),
            prop_oneof![Just(u32::MAX), 0..20_000u32],
            prop_oneof![2 => Just(0.0), 1 => 0.0..60.0],
            prop::option::of(2..20u32),
            prop::option::of(prop_oneof![0..300usize, 300..30_000usize]),
        ), 8),
    ) {
        let (size, cache) = (index.lengths.len() as u32, TermCache::default());
        for (terms, k, (k1, b), end, least, one_in, entries) in searches {
            let (terms, bm25) = (terms.as_sparse(), Bm25 { lengths: &index.lengths, k1, b });
            let only = one_in.map(|n| (0..size).map(|it| it % n == 0).collect::<Vec<_>>());
            let budget = entries.map(Budget::new);
            let search = Search { terms, bm25, k, least, end, only: only.as_deref(), budget: budget.as_ref() };
            let found = index.up_to(size).best(&cache, search)?;
            let whole = index.up_to(end.min(size)).bm25(terms, bm25)?;
            let whole = whole.as_sparse().iter().filter(|(it, _)| it % one_in.unwrap_or(1) == 0);
            let whole = whole.filter(|&(_, score)| score >= least).collect();
            let (ours, every) = (by_document(&found), by_document(&whole));
            prop_assert_eq!(ours.len(), found.indices.len());
            prop_assert!(ours.iter().all(|(document, score)| every.get(document) == Some(score)));
            if !budget.is_some_and(|budget| budget.was_reached()) {
                let top = |scores: &SparseBuf| rank::top(scores.as_sparse(), k, &[]);
                prop_assert_eq!(top(&found), top(&whole));
                let last = found.values.iter().copied().fold(f64::INFINITY, f64::min);
                prop_assert_eq!(ours.len(), every.values().filter(|&&score| score >= last).count());
            }
        }
    }

    #[test]
    fn a_document_that_is_looked_up_has_its_whole_score(
        index in index(),
        terms in terms(),
        wanted in vec(0..30_000u32, 0..400),
        distinct in any::<bool>(),
    ) {
        let (size, mut wanted) = (index.lengths.len() as u32, wanted);
        if distinct {
            wanted.retain(|&document| document < size);
            wanted.sort_unstable_by_key(|&document| document.reverse_bits());
            wanted.dedup();
        }
        let (postings, bm25) = (index.up_to(size), Bm25 { lengths: &index.lengths, k1: 2.0, b: 0.5 });
        let expected = postings.bm25(terms.as_sparse(), bm25)?.as_sparse().values_at(&wanted)?;
        let found = postings.bm25_of(&TermCache::default(), terms.as_sparse(), bm25, &wanted)?;
        prop_assert_eq!(found, expected);
    }
}

/// The best ten, and whether the budget was reached.
fn within(entries: usize, terms: &[u32], weights: &[f64]) -> Result<(SparseBuf, bool), Error> {
    let (index, budget) = (Index::random(0, 30_000, 40), Budget::new(entries));
    let bm25 = Bm25 { lengths: &index.lengths, k1: 2.0, b: 0.5 };
    let terms = Sparse::new(terms, weights)?;
    let search =
        Search { terms, bm25, k: 10, least: 0.0, end: u32::MAX, only: None, budget: Some(&budget) };
    let found = index.up_to(30_000).best(&TermCache::default(), search)?;
    Ok((rank::top(found.as_sparse(), 10, &[]), budget.was_reached()))
}

#[test]
fn a_common_term_that_cannot_matter_does_not_reach_the_budget() {
    let whole = within(usize::MAX, &[0, 10], &[0.1, 5.0]).unwrap();
    assert_eq!(within(1000, &[0, 10], &[0.1, 5.0]).unwrap(), whole);
    assert!(!whole.1);
}

#[test]
fn over_the_budget_there_is_still_a_list() {
    let (both, was_reached) = within(1000, &[0, 10], &[50.0, 1.0]).unwrap();
    assert!(was_reached && both.indices.len() == 10);
    let (newest, was_reached) = within(100, &[0], &[1.0]).unwrap();
    assert!(was_reached && newest.indices.len() == 10);
    assert!(newest.indices.iter().all(|&document| document > 29_000));
}

#[test]
fn a_weight_must_be_above_zero() {
    for weight in [0.0, -1.0, f64::NAN] {
        assert!(matches!(within(100, &[0], &[weight]), Err(Error::Invalid(_))));
    }
}
