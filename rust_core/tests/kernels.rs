//! The kernels against dense arithmetic, and against garbage.

use citewalk_core::text::{Bags, Bm25, Part, Postings, Search, TermCache, for_each_token};
use citewalk_core::walk::{self, Bridge, Precision, Problem, Walk};
use citewalk_core::{
    Budget, Deadline, Error, Labelled, LeftOut, Matrix, MatrixBuf, Prefix, Sparse, SparseBuf,
    pairs, product, rank, strings, subgraph,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const PAPERS: u32 = 24;
const ENTITIES: u32 = 6;
const FINE: Precision = Precision { depth: PAPERS as usize, tolerance: 1e-4, smoothed: false };
const SMOOTHED: Precision = Precision { smoothed: true, ..FINE };

type Pairs = Vec<(u32, u32)>;

fn matrix(pairs: &Pairs, columns: u32) -> MatrixBuf {
    let mut matrix = MatrixBuf::new(columns);
    for row in 0..PAPERS {
        matrix.targets.extend(pairs.iter().filter(|pair| pair.0 == row).map(|pair| pair.1));
        matrix.end_row();
    }
    matrix
}

fn links() -> impl Strategy<Value = Pairs> {
    vec((0..PAPERS, 0..PAPERS), 0..50).prop_map(|pairs| {
        pairs.into_iter().filter(|(a, b)| a != b).flat_map(|(a, b)| [(a, b), (b, a)]).collect()
    })
}

/// Paper 0 is always in view, to be the seed.
fn view() -> impl Strategy<Value = (u32, Vec<u32>)> {
    (1..=PAPERS, vec(1..PAPERS, 0..5))
}

fn seed() -> Sparse<'static> {
    Sparse::new(&[0], &[1.0]).unwrap()
}

fn dense(vector: &SparseBuf) -> Vec<f64> {
    vector.as_sparse().values_at(&(0..PAPERS).collect::<Vec<_>>()).unwrap()
}

/// Split each value evenly over the pairs that start at it.
fn step(pairs: &Pairs, values: &[f64]) -> Vec<f64> {
    let mut next = vec![0.0; PAPERS as usize];
    for &(from, to) in pairs {
        let degree = pairs.iter().filter(|pair| pair.0 == from).count();
        next[to as usize] += values[from as usize] / degree as f64;
    }
    next
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_row_holds_what_is_in_view(pairs in links(), (end, left_out) in view()) {
        let (whole, numbers) = (matrix(&pairs, PAPERS), LeftOut::new(left_out.clone()));
        let view = Prefix::without(end, &numbers);
        let has = |paper| paper < end && !left_out.contains(&paper);
        let seen = Matrix { rows: view, columns: view, ..whole.as_matrix() };
        for row in 0..PAPERS {
            let in_view = |pair: &&(u32, u32)| pair.0 == row && has(row) && has(pair.1);
            let mut expected: Vec<u32> = pairs.iter().filter(in_view).map(|pair| pair.1).collect();
            expected.sort_unstable();
            prop_assert_eq!(seen.row(row)?.iter().collect::<Vec<_>>(), expected);
        }
    }

    #[test]
    fn walks_match_power_iteration(
        links in links(),
        owned in vec((0..PAPERS, 0..ENTITIES), 0..30),
        (end, left_out) in view(),
        (link_share, share) in prop_oneof![Just((0.85, 0.0)), Just((0.65, 0.2)), Just((0.0, 0.9))],
    ) {
        let (all_links, entities_of) = (matrix(&links, PAPERS), matrix(&owned, ENTITIES));
        let papers_of = entities_of.transposed().unwrap();
        let [of_links, of_entities] = [left_out.clone(), left_out].map(LeftOut::new);
        let view = Prefix::without(end, &of_links);
        let bridge = Bridge {
            entities_of: Matrix { rows: view, ..entities_of.as_matrix() },
            papers_of: Matrix { columns: Prefix::without(end, &of_entities), ..papers_of.as_matrix() },
            share,
        };
        let seen = Matrix { rows: view, columns: view, ..all_links.as_matrix() };
        let walk = Walk::new(seen, link_share, (share > 0.0).then_some(bridge))?;

        let links: Pairs = links.into_iter().filter(|&(a, b)| view.contains(a) && view.contains(b)).collect();
        let owned: Pairs = owned.into_iter().filter(|&(paper, _)| view.contains(paper)).collect();
        let back: Pairs = owned.iter().map(|&(paper, entity)| (entity, paper)).collect();
        let mut expected = vec![0.0; PAPERS as usize];
        for _ in 0..220 {
            let (along, across) = (step(&links, &expected), step(&back, &step(&owned, &expected)));
            expected = along.iter().zip(across).map(|(a, b)| link_share * a + share * b).collect();
            expected[0] += 1.0 - link_share - share;
        }

        let exact = dense(&walk.exact(seed(), Deadline::NEVER)?);
        let pushed = dense(&walk.push(seed(), FINE, Deadline::NEVER)?);
        let smoothed = dense(&walk.push(seed(), SMOOTHED, Deadline::NEVER)?);
        let whole = Bridge { entities_of: entities_of.as_matrix(), papers_of: papers_of.as_matrix(), share };
        let problems = [Prefix::new(PAPERS), view].map(|view| Problem { view, restart: seed() });
        let batch = Walk::new(all_links.as_matrix(), link_share, (share > 0.0).then_some(whole))?.exact_batch(&problems, Deadline::NEVER)?;
        let batched = dense(&batch.ranks(all_links.as_matrix(), 1)?);
        for (paper, expected) in expected.iter().enumerate() {
            prop_assert!((exact[paper] - expected).abs() < 1e-9);
            prop_assert!((pushed[paper] - expected).abs() < 1e-5);
            prop_assert!((smoothed[paper] - expected).abs() < 1e-5);
            prop_assert!((batched[paper] - expected).abs() < 1e-4);
        }
    }

    #[test]
    fn a_budget_keeps_short_rows_whole_and_says_when_it_cuts(pairs in links(), entries in 32..40usize) {
        let mut pairs = pairs;
        pairs.retain(|pair| pair.0 > 1);
        let hub = pairs.len().min(PAPERS as usize) as u32;
        pairs.extend((0..hub).flat_map(|column| [(0, column), (0, column)]).chain([(1, 0)]));
        let (whole, budget) = (matrix(&pairs, PAPERS), Budget::new(entries));
        let both = Sparse::new(&[0, 1], &[1.0, 1000.0])?;
        let sums = product::spread(Matrix { budget: Some(&budget), ..whole.as_matrix() }, both)?;
        let wanted = 2 * hub as usize + 1;
        prop_assert_eq!(budget.was_reached(), wanted > entries);
        prop_assert_eq!(sums.values.iter().sum::<f64>(), 999.0 + wanted.min(entries) as f64);
    }

    #[test]
    fn cocitations_are_counted_as_sets_would(mut cited_by in vec((0..PAPERS, 0..PAPERS), 0..120)) {
        cited_by.sort_unstable();
        cited_by.dedup();
        let (seeds, papers) = ([0, 1, 2], [7, 3, 20]);
        let (others, with) = pairs::cocited(matrix(&cited_by, PAPERS).as_matrix(), &papers, &seeds)?;
        let both = |a, b, citer| citer > 2 && cited_by.contains(&(a, citer)) && cited_by.contains(&(b, citer));
        for (place, paper) in papers.into_iter().enumerate() {
            let citers = (0..PAPERS).filter(|&citer| seeds.iter().any(|&seed| both(paper, seed, citer)));
            let met = seeds.iter().filter(|&&seed| (0..PAPERS).any(|citer| both(paper, seed, citer)));
            prop_assert_eq!((others[place] as usize, with[place] as usize), (citers.count(), met.count()));
        }
    }

    #[test]
    fn a_local_subgraph_keeps_the_links_among_its_members(pairs in links()) {
        let links = matrix(&pairs, PAPERS);
        let members = subgraph::neighbourhood(links.as_matrix(), &[0, 1])?;
        let near = |paper| paper < 2 || pairs.contains(&(0, paper)) || pairs.contains(&(1, paper));
        prop_assert_eq!(&members, &(0..PAPERS).filter(|&paper| near(paper)).collect::<Vec<_>>());
        let local = subgraph::induced(links.as_matrix(), &members, Deadline::NEVER)?;
        prop_assert_eq!(local.targets.len(), pairs.iter().filter(|&&(a, b)| near(a) && near(b)).count());
    }

    #[test]
    fn top_is_a_stable_sort(scores in vec(-4..4i32, 0..40), k in 0..50usize) {
        let vector: SparseBuf = scores.iter().enumerate().rev().map(|(at, &score)| (at as u32, f64::from(score))).collect();
        let mut expected: Vec<u32> = (0..scores.len() as u32).filter(|&number| number != 3).collect();
        expected.sort_by_key(|&number| -scores[number as usize]);
        expected.truncate(k);
        prop_assert_eq!(rank::top(vector.as_sparse(), k, &[3]).indices, expected);
    }

    #[test]
    fn garbage_gives_an_answer_or_damaged(
        offsets in vec(prop_oneof![20 => 0..40u64, 1 => any::<u64>()], 0..30),
        targets in vec(prop_oneof![20 => 0..PAPERS + 2, 1 => any::<u32>()], 0..45),
        (end, left_out) in view(),
    ) {
        let mut offsets = offsets;
        offsets.sort_unstable();
        let (budget, left_out) = (Budget::new(20), LeftOut::new(left_out));
        let view = Prefix::without(end, &left_out);
        let garbage = Matrix { offsets: &offsets, targets: &targets, rows: view, columns: view, budget: Some(&budget) };
        let labelled = Labelled { matrix: garbage, labels: Some(&targets[targets.len() / 9..]) };
        let bridge = Bridge { entities_of: garbage, papers_of: garbage, share: 0.2 };
        let walk = Walk::new(garbage, 0.65, Some(bridge))?;
        let bytes: Vec<u8> = targets.iter().map(|&target| target as u8).collect();
        let counts: Vec<f32> = targets.iter().map(|&target| f32::from_bits(target)).collect();
        let postings = Postings { offsets: &offsets, documents: &targets, counts: &counts, end: PAPERS };
        let bags = Bags { offsets: &offsets, tokens: &targets, terms_of: garbage, tail: 6 };
        let (cache, bm25) = (TermCache::default(), Bm25 { lengths: &counts, k1: 2.0, b: 0.5 });
        let search = Search { terms: seed(), bm25, k: 2, least: 0.0, end: PAPERS, only: Some(&[true; 5]), budget: Some(&budget) };
        let errors = [
            product::spread(garbage, seed()).err(),
            product::entries(garbage, &targets).err(),
            subgraph::neighbourhood(garbage, &targets).err(),
            subgraph::induced(garbage, &targets, Deadline::NEVER).err(),
            subgraph::selected_rows(garbage, &targets).map(|rows| rows.transposed().unwrap()).err(),
            product::pathsim(garbage, garbage, seed(), Deadline::NEVER).err(),
            product::reach(garbage, garbage).err(),
            pairs::together(garbage, seed(), &targets, &targets).err(),
            pairs::meeting(garbage, &targets, &targets).err(),
            pairs::cocited(garbage, &targets, &targets).err(),
            walk::sampled_group_walk(labelled, labelled, 0.85, seed(), 100, Deadline::NEVER).err(),
            walk.exact_batch(&[Problem { view, restart: seed() }], Deadline::NEVER).err(),
            product::gather(garbage, &targets, seed()).err(),
            walk::shared_group_walk(garbage, 0.85, seed(), None, Deadline::NEVER).err(),
            postings.bm25(seed(), bm25).err(),
            postings.best(&cache, search).err(),
            postings.bm25_of(&cache, seed(), bm25, &targets).err(),
            postings.totals(&[1.0; 8], 2).err(),
            postings.counts_of(&cache, &targets, &targets).err(),
            bags.posting_offsets([Part { document: 0, text: 1, weight: 1.0 }]).err(),
            walk.push(seed(), SMOOTHED, Deadline::NEVER).err(),
            walk.exact(seed(), Deadline::NEVER).err(),
            strings::Strings { offsets: &offsets, bytes: &bytes }.find(Some(&targets), "a").err(),
        ];
        prop_assert!(errors.iter().flatten().all(|&error| error == Error::Damaged));
    }
}

#[test]
fn rounding_noise_does_not_break_a_tie() {
    let scores = Sparse::new(&[2, 1], &[0.1 + 0.2, 0.3]).unwrap();
    assert_eq!(rank::top(scores, 2, &[]).indices, [1, 2]);
}

#[test]
fn walks_stop_at_the_deadline() {
    let links = matrix(&vec![(0, 1), (1, 0)], PAPERS);
    let walk = Walk::new(links.as_matrix(), 0.85, None).unwrap();
    let cancelled = Deadline::NEVER.or_when(Box::leak(Box::new(true.into())));
    assert_eq!(walk.exact(seed(), cancelled), Err(Error::DeadlineExceeded));
    assert_eq!(walk.exact(seed(), Deadline::after(0.0)), Err(Error::DeadlineExceeded));
    assert_eq!(walk.push(seed(), FINE, Deadline::after(0.0)), Err(Error::DeadlineExceeded));
}

#[test]
fn tokens_are_plain_and_keep_their_inner_joiners() {
    let mut tokens = Vec::new();
    let text = "The \u{fb01}eld\u{2019}s GPT-4--'Cafe\u{301}' (x_1)";
    for_each_token(text, |token| tokens.push(token.to_owned()));
    assert_eq!(tokens, ["the", "field's", "gpt-4", "caf\u{e9}", "x_1"]);
}
