import random
import re
from collections import defaultdict

import pytest

from citewalk.text import kpminer
from citewalk.text.kpminer import Candidate, Thresholds

ANYTHING = Thresholds(least_seen=1, cutoff=1000)


def counts(text, thresholds=ANYTHING):
    found = kpminer.find_candidates(kpminer.split_runs(text), thresholds)
    return {candidate.spelling: candidate.seen for candidate in found}


def weights(seen, frequencies=None):
    """In a corpus of 1,024 documents, where a word is by default in one."""
    candidates = [Candidate(stems, stems, times) for stems, times in seen.items()]
    ranked = kpminer.rank(candidates, defaultdict(lambda: 1, frequencies or {}), 1024)
    return {phrase.stems: phrase.weight for phrase in ranked}


@pytest.mark.parametrize(
    ("text", "runs"),
    [
        ("Black holes in string theory", ["black holes", "string theory"]),
        ("black holes, white (dwarf) stars", ["black holes", "white", "dwarf", "stars"]),
        ("Yang-Mills fields - D-branes", ["yang-mills fields", "d-branes"]),
        ("Einstein's théorie", ["einstein", "théorie"]),
        (r"large $\alpha N$ limit 1998 data", ["large", "limit", "data"]),
        ("wrapped\nline\r\n \r\nnew paragraph", ["wrapped line", "new paragraph"]),
        ("of the ... 12", []),
        ("", []),
    ],
)
def test_punctuation_and_stop_words_end_a_phrase(text, runs):
    assert [" ".join(word.spelling for word in run) for run in kpminer.split_runs(text)] == runs


def test_sub_phrases_are_counted_by_stem_and_keep_their_first_spelling():
    assert counts("Black holes of a small black hole") == {
        "black": 2,
        "holes": 2,
        "black holes": 2,
        "small": 1,
        "small black": 1,
        "small black hole": 1,
    }


def test_the_cutoff_counts_every_word_but_no_punctuation():
    text = "On the, the: quark. gluon, " + "quark, gluon, " * 2
    assert counts(text, Thresholds(least_seen=3, cutoff=4)) == {"quark": 3}
    assert counts(text, Thresholds(least_seen=3, cutoff=5)) == {"quark": 3, "gluon": 3}
    assert counts(text, Thresholds(least_seen=4, cutoff=5)) == {}


@pytest.mark.parametrize("seed", range(20))
def test_candidates_agree_with_a_search_of_the_text(seed):
    words = random.Random(seed).choices(["quark", "gluon", "spin", "mass", "the"], k=200)
    text = " ".join(words)
    early = {" ".join(words[at : at + size]) for at in range(30) for size in range(1, 6)}
    seen = {phrase: len(re.findall(f"(?={phrase})", text)) for phrase in early}
    expected = {phrase: n for phrase, n in seen.items() if n >= 3 and "the" not in phrase}
    assert counts(text, Thresholds(least_seen=3, cutoff=30)) == expected


def test_an_endless_run_gives_phrases_of_bounded_length():
    assert len(counts("spam " * 50_000)) == 5


def test_a_worked_example():
    text = "Black holes. A black hole has entropy; the entropy of black holes is black. " * 2
    candidates = kpminer.find_candidates(kpminer.split_runs(text + "Rare."), kpminer.FULL_TEXT)
    ranked = kpminer.rank(candidates, {"black": 4, "hole": 8, "entropi": 64}, 1024)
    # One of four candidates is a compound. Its 6 occurrences leave "black" 2, and "holes" none.
    # So "black" falls from 8 x 8 = 64 to 16, and ties with "entropy".
    assert [(phrase.spelling, phrase.weight) for phrase in ranked] == [
        ("black holes", pytest.approx(6 * 10 * 4 / 2.3)),
        ("black", 2 * 8),
        ("entropy", 4 * 4),
    ]


def test_the_boost_is_capped():
    assert weights({"x y": 2} | dict.fromkeys("abcdefg", 1))["x y"] == 2 * 10 * 3


def test_refinement_changes_the_order():
    ranked = weights({"a b": 3, "a": 6, "c": 4})
    assert list(ranked) == ["c", "a b", "a"]
    assert ranked == pytest.approx({"c": 40, "a b": 30 * 3 / 2.3, "a": 30})


def test_an_occurrence_is_taken_off_a_sub_phrase_once():
    ranked = weights({"a b c": 3, "a b": 4, "b c": 3, "a": 4, "b": 6, "c": 3})
    boost = 6 / (3 * 2.3)
    assert ranked == pytest.approx({"a b c": 30 * boost, "b": 20, "a b": 10 * boost})


def test_only_whole_words_make_a_sub_phrase():
    assert weights({"superstring theori": 3, "string": 3})["string"] == 30


def test_a_phrase_that_misses_the_shortlist_discounts_nothing():
    others = {f"w{number}": 4 for number in range(20)}
    assert weights({"a": 9, "a b": 1} | others)["a"] == 90


def test_at_most_ten_are_kept_and_ties_go_by_stem():
    assert list(weights(dict.fromkeys("lkjihgfedcba", 3))) == list("abcdefghij")


def test_a_word_of_every_document_is_no_keyword():
    assert weights({"a": 50}, {"a": 1024}) == {}
