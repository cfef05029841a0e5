//! The kernels that build and merge snapshots, against their plain definitions.

use std::collections::{BTreeMap, HashSet};

use citewalk_core::MatrixBuf;
use citewalk_core::firsts::first_with_each_label;
use citewalk_core::merge::{ABSENT, Numbered, Side, merge_bytes, merge_numbers};
use citewalk_core::text::Vocabulary;
use proptest::collection::{btree_set, vec};
use proptest::option;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const ROWS: usize = 6;
const COLUMNS: usize = 8;
const PLACES: usize = 9;

/// A ragged array, and its row for each row of a result.
#[derive(Debug, Clone)]
struct Ragged<T> {
    lists: Vec<Vec<T>>,
    offsets: Vec<u64>,
    items: Vec<T>,
    rows: Vec<u32>,
}

impl<T> Ragged<T> {
    fn side(&self) -> Side<'_, T> {
        Side { offsets: &self.offsets, items: &self.items, rows: &self.rows }
    }

    fn at(&self, place: usize) -> &[T] {
        self.lists.get(self.rows[place] as usize).map_or(&[], Vec::as_slice)
    }
}

fn ends<T>(lists: &[Vec<T>]) -> Vec<u64> {
    (1..=lists.len()).map(|end| lists[..end].iter().map(|it| it.len() as u64).sum()).collect()
}

fn renumbering(count: usize, end: usize) -> impl Strategy<Value = Vec<u32>> {
    vec(option::weighted(0.75, 0..end as u32).prop_map(|it| it.unwrap_or(ABSENT)), count)
}

fn ragged<S: Strategy<Value: Clone>>(item: S) -> impl Strategy<Value = Ragged<S::Value>> {
    (vec(vec(item, 0..6), ROWS), renumbering(PLACES, ROWS)).prop_map(|(lists, rows)| Ragged {
        offsets: [vec![0], ends(&lists)].concat(),
        items: lists.concat(),
        lists,
        rows,
    })
}

fn numbered() -> impl Strategy<Value = (Ragged<u32>, Option<Vec<u32>>)> {
    (ragged(0..COLUMNS as u32), option::of(renumbering(COLUMNS, COLUMNS)))
}

fn matrix(rows: &[Vec<u32>], columns: usize) -> MatrixBuf {
    let offsets = [vec![0], ends(rows)].concat();
    MatrixBuf { offsets, targets: rows.concat(), columns: columns as u32 }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn merged_bytes_are_both_rows_in_turn(one in ragged(any::<u8>()), other in ragged(any::<u8>())) {
        let rows: Vec<_> = (0..PLACES).map(|at| [one.at(at), other.at(at)].concat()).collect();
        let merged = merge_bytes([one.side(), other.side()]).unwrap();
        prop_assert_eq!((merged.ends, merged.items), (ends(&rows), rows.concat()));
    }

    #[test]
    fn merged_numbers_are_renumbered_and_keep_their_counts(
        sides in [numbered(), numbered()], rising: bool, counted: bool,
    ) {
        let count = |side: usize, column: u32| (100 * side) as f32 + column as f32;
        let rows: Vec<Vec<(u32, f32)>> = (0..PLACES).map(|place| {
            let entries = sides.iter().enumerate().flat_map(|(side, (array, columns))| {
                let new = move |old: u32| columns.as_ref().map_or(old, |it| it[old as usize]);
                array.at(place).iter().map(move |&old| (new(old), count(side, old)))
            }).filter(|entry| entry.0 != ABSENT);
            if !rising {
                return entries.collect();
            }
            let mut firsts = BTreeMap::new();
            for (column, count) in entries {
                firsts.entry(column).or_insert(count);
            }
            firsts.into_iter().collect()
        }).collect();
        let (items, wanted): (Vec<_>, Vec<_>) = rows.concat().into_iter().unzip();

        let counts: [Vec<_>; 2] =
            [0, 1].map(|side| sides[side].0.items.iter().map(|&it| count(side, it)).collect());
        let given = [0, 1].map(|side| Numbered {
            side: sides[side].0.side(),
            columns: sides[side].1.as_deref(),
            counts: counted.then_some(&counts[side]),
        });
        let merged = merge_numbers(given, rising).unwrap();
        prop_assert_eq!((merged.ends, merged.items), (ends(&rows), items));
        prop_assert_eq!(merged.counts, if counted { wanted } else { vec![] });
    }

    #[test]
    fn merging_a_row_or_column_that_does_not_exist_is_an_error(mut array in ragged(0..4u32)) {
        let merge = |array: &Ragged<u32>, columns| {
            merge_numbers([Numbered { side: array.side(), columns, counts: None }; 2], true)
        };
        let is_empty = (0..PLACES).all(|place| array.at(place).is_empty());
        prop_assert_eq!(merge(&array, Some(&[])).is_ok(), is_empty);
        array.rows[0] = ROWS as u32;
        prop_assert!(merge(&array, None).is_err());
    }

    #[test]
    fn a_first_is_a_labelled_column_with_no_earlier_one_like_it(
        rows in vec(btree_set(0..COLUMNS as u32, 0..COLUMNS).prop_map(Vec::from_iter), ROWS),
        labels in vec(vec(0..3u32, 0..2), COLUMNS),
    ) {
        let label = |column: u32| labels[column as usize].first().copied();
        let wanted: Vec<Vec<u32>> = rows.iter().map(|row| {
            let is_first = |&it: &u32| row.iter().all(|&at| at >= it || label(at) != label(it));
            row.iter().copied().filter(|&it| label(it).is_some()).filter(is_first).collect()
        }).collect();
        let (whole, labelled) = (matrix(&rows, COLUMNS), matrix(&labels, 3));
        let (firsts, found) = first_with_each_label(whole.as_matrix(), labelled.as_matrix()).unwrap();
        prop_assert_eq!(found, wanted.concat().into_iter().filter_map(label).collect::<Vec<_>>());
        prop_assert_eq!(&firsts.offsets[1..], ends(&wanted));
        prop_assert_eq!(firsts.targets, wanted.concat());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    /// The words are either side of the longest short one, and enough to make the table grow.
    #[test]
    fn a_vocabulary_numbers_each_distinct_word_once(
        turns in vec(vec("(x{16})?[abcd\u{e9}\u{0}]{0,5}", 0..1500), 1..5),
    ) {
        let (mut vocabulary, mut numbers) = (Vocabulary::default(), Vec::new());
        for words in &turns {
            words.iter().for_each(|word| vocabulary.push(word));
            prop_assert_eq!(vocabulary.queued(), words.len());
            numbers.extend(vocabulary.take_numbers());
        }
        let (words, (offsets, bytes)) = (turns.concat(), vocabulary.into_words());
        let spelled = |&it: &u32| &bytes[offsets[it as usize] as usize..offsets[it as usize + 1] as usize];
        prop_assert!(numbers.iter().map(spelled).eq(words.iter().map(String::as_bytes)));
        prop_assert_eq!(offsets.len() - 1, HashSet::<&String>::from_iter(&words).len());
    }
}
