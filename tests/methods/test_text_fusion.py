"""`fusion` with text: what it finds, and what its features may see."""

import random
from itertools import pairwise

import numpy as np
import pytest

import citewalk
from citewalk.corpus.arrays import Sparse, numbers
from citewalk.corpus.lookup import find_papers
from citewalk.corpus.store import Corpus
from citewalk.corpus.view import View
from citewalk.methods.fusion.model import as_rows, bundled_model
from citewalk.methods.fusion.text_features import text_features
from citewalk.methods.fusion.text_phrases import shared_phrases
from citewalk.methods.fusion.text_terms import TextTerms
from citewalk.methods.query import Query, WorkText
from tests.support.corpora import engine_for, ids, snapshot_for
from tests.support.topics import topical_papers


def test_text_finds_what_the_papers_like_it_cite_though_no_word_is_shared(tmp_path):
    likes = [
        {"id": f"t{it}", "title": f"Toad skin toxins {it}", "year": 2015, "references": ["old"]}
        for it in range(5)
    ]
    old = {"id": "old", "title": "Bufadienolides", "year": 2008}
    engine = engine_for(tmp_path / "corpus", [*topical_papers(), *likes, old])
    found = engine.recommend(about="toxins in the skin of toads", k=3)
    assert "old" in ids(found)
    assert found.model == bundled_model("fusion-text").name


def test_text_decides_between_the_topics_of_the_seeds(topics):
    engine = citewalk.open(topics)
    for text, letter in (("albedo in glacier melt", "g"), ("bleaching of coral reefs", "c")):
        found = ids(engine.recommend(["c25", "g25"], about=text, k=10))
        assert sum(it.startswith(letter) for it in found) > 5


@pytest.mark.parametrize("seeds", [0, 3])
def test_hidden_references_and_later_papers_change_no_feature(literature, tmp_path, seeds):
    papers, rng = literature[0], random.Random(0)
    query = papers[125]
    known = [it["id"] for it in papers if it["year"] <= query["year"] and it is not query]

    def rewritten(paper):
        """Words stay, since their IDF is the whole corpus's."""
        if paper["id"] in known:
            return paper
        return paper | {"references": rng.sample(known, 20), "authors": ["a1", "a2"]}

    def features(name, records):
        snapshot = snapshot_for(tmp_path / name, records)
        paper, *given = find_papers(snapshot, [query["id"], *query["references"][:seeds]])
        asked = Query(Sparse.ones(numbers(sorted(given))), about=WorkText.of(query["abstract"]))
        found, columns = text_features(View.as_of(snapshot, paper), asked)
        rows = as_rows(columns, len(found))
        return snapshot.ids.take(found), dict(zip(columns, rows.T, strict=True))

    before, after = features("before", papers), features("after", map(rewritten, papers))
    assert after[0] == before[0] != []
    assert set(before[0]) <= set(known)
    for name, values in before[1].items():
        assert np.isfinite(values).all(), name
        assert np.array_equal(after[1][name], values), name


def test_a_paper_shares_a_phrase_if_two_words_are_neighbours_in_both(literature, text_corpus):
    snapshot, papers = Corpus(text_corpus).open(), literature[0]
    text = papers[-1]["abstract"]

    def pairs(words):
        return {frozenset(pair) for pair in pairwise(words.split())}

    expected = [
        bool(pairs(text) & (pairs(it["title"]) | pairs(it.get("abstract", "")))) for it in papers
    ]
    terms = TextTerms.of(snapshot.text, WorkText.of(text)).in_order
    found = numbers(find_papers(snapshot, [it["id"] for it in papers]))
    assert (shared_phrases(snapshot.text, terms, found) > 0).tolist() == expected
    assert len(set(expected)) == 2


@pytest.mark.parametrize("dropped", ["year", "abstract", "references", "authors keywords"])
def test_the_bundled_model_copes_with_what_a_corpus_lacks(tmp_path, dropped):
    papers = [{key: it[key] for key in it.keys() - dropped.split()} for it in topical_papers()]
    found = engine_for(tmp_path / "corpus", papers).recommend(about="fungal soil microbes", k=10)
    assert [it[0] for it in ids(found)] == ["s"] * 10


def test_a_phrase_lists_the_papers_about_it_though_none_is_cited_or_cites(tmp_path):
    about = [{"id": f"k{it}", "title": f"Kelp on reefs {it}", "year": 2019} for it in range(3)]
    engine = engine_for(tmp_path / "corpus", topical_papers() + about)
    assert {"k0", "k1", "k2"} <= set(ids(engine.recommend(about="kelp reefs", k=5)))
