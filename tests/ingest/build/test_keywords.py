import random
from collections import Counter

import pytest

from citewalk.corpus.arrays import numbers
from citewalk.ingest.build import mining, propagation
from citewalk.ingest.build.keywords import STRATEGIES
from citewalk.text import kpminer
from tests.support import oracle
from tests.support.corpora import import_papers, random_papers, snapshot_for

# Without a second text, every word would be in all of them and weigh nothing.
BYSTANDER = {"id": "bystander", "abstract": "Nothing recurs."}


def keywords_of(tmp_path, papers, strategy):
    snapshot = snapshot_for(tmp_path / "corpus", papers, keywords=strategy)
    everything = numbers(range(snapshot.size))
    found = snapshot.entity_names("keywords", everything)
    return dict(zip(snapshot.ids.take(everything), map(set, found), strict=True))


def about(*words):
    return ", ".join(words * 2)


def paper(name, year, *references, **fields):
    return {"id": name, "title": "Untouched", "year": year, "references": references} | fields


def propagated(tmp_path, *papers):
    return keywords_of(tmp_path, [*papers, BYSTANDER], "kpminer+propagation")


def random_papers_with_text(seed):
    rng = random.Random(seed)
    words = [f"term{number}" for number in range(25)] + ["of", "the", "and"] * 3
    papers = random_papers(seed, count=150)
    for each in rng.sample(papers, 40):
        each["abstract"] = " ".join(rng.choices(words, k=rng.randrange(1, 80)))
    return papers


@pytest.mark.parametrize(
    ("strategy", "with_text", "without"),
    [
        ("given", {"As Given"}, {"later", "work"}),
        ("titles", {"black", "holes", "revisited"}, {"later", "work"}),
        ("kpminer+titles", {"black holes", "entropy"}, {"later", "work"}),
        ("kpminer+propagation", {"black holes", "entropy"}, {"black holes", "entropy"}),
    ],
)
def test_each_strategy(tmp_path, strategy, with_text, without):
    abstract = "A black hole has entropy, and entropy grows."
    papers = [
        paper("a", 2000, title="Black holes revisited", abstract=abstract, keywords=["As Given"]),
        paper("b", 2001, "a", title="Later work"),
        BYSTANDER,
    ]
    assert keywords_of(tmp_path, papers, strategy) == {
        "a": with_text,
        "b": without,
        "bystander": set(),
    }


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_corpus_without_words_has_no_keywords(tmp_path, strategy):
    assert keywords_of(tmp_path, [{"id": "a", "body": " "}], strategy) == {"a": set()}


def test_a_body_has_stricter_thresholds_than_an_abstract(tmp_path):
    text = "quark, quark, gluon, gluon, gluon, " + "the " * 200 + "meson, " * 3
    text += "the " * 200 + "baryon, " * 3
    papers = [{"id": "body", "body": text}, {"id": "abstract", "abstract": text, "body": "\n"}]
    found = keywords_of(tmp_path, [*papers, BYSTANDER], "kpminer+titles")
    assert (found["body"], found["abstract"]) == ({"gluon", "meson"}, {"quark", "gluon"})


def test_a_phrase_does_not_run_from_the_title_into_the_abstract(tmp_path):
    papers = [{"id": "a", "title": "Quark", "abstract": "Mass of the quark mass"}, BYSTANDER]
    assert keywords_of(tmp_path, papers, "kpminer+titles")["a"] == {"quark", "mass"}


def test_equal_stems_are_one_keyword_in_its_commonest_spelling(tmp_path):
    papers = [
        {"id": "a", "abstract": about("brane", "black holes")},
        {"id": "b", "abstract": about("Branes", "black hole")},
        {"id": "c", "title": "On branes"},
        {"id": "d", "title": "Branes", "abstract": "Nothing recurs."},
        BYSTANDER,
    ]
    assert keywords_of(tmp_path, papers, "kpminer+titles") == {
        "a": {"branes", "black hole"},
        "b": {"branes", "black hole"},
        "c": {"branes"},
        "d": {"branes"},
        "bystander": set(),
    }


def test_batches_give_what_mining_in_memory_does(tmp_path, monkeypatch):
    monkeypatch.setattr(mining, "PAPERS_PER_BATCH", 7)
    monkeypatch.setattr(mining, "WORDS_PER_BATCH", 5)
    papers = random_papers_with_text(seed=1)
    found = keywords_of(tmp_path, papers, "kpminer+titles")
    runs = {
        each["id"]: kpminer.split_runs(f"{each['title']}. {each['abstract']}")
        for each in papers
        if "abstract" in each
    }
    frequencies = Counter(
        stem for text in runs.values() for stem in {word.stem for run in text for word in run}
    )
    for name, text in runs.items():
        ranked = kpminer.rank(kpminer.find_candidates(text, kpminer.ABSTRACT), frequencies, 40)
        title_words = {word for word in ("paper", name) if len(word) > 2}
        assert found[name] == ({phrase.spelling for phrase in ranked} or title_words)


def test_labels_flow_only_from_a_strictly_earlier_day(tmp_path):
    found = propagated(
        tmp_path,
        paper("source", 2000, "earlier", "same day", "cited later", abstract=about("quark")),
        paper("earlier", 1999),
        paper("same day", 2000, "source"),
        paper("cited later", 2001),
        paper("citing later", 2001, "source"),
        paper("undated", None, "source"),
        paper("undated source", None, "earlier", "undated too", abstract=about("gluon")),
        paper("undated too", None, "undated"),
    )
    for name in ("cited later", "citing later", "undated"):
        assert found[name] == {"quark"}
    for name in ("earlier", "same day", "undated too"):
        assert found[name] == {"untouched"}


def test_a_paper_takes_labels_only_if_mining_found_none(tmp_path):
    found = propagated(
        tmp_path,
        paper("source", 2000, abstract=about("quark")),
        paper("mined", 2001, "source", abstract=about("gluon")),
        paper("barren", 2001, "source", abstract="All said once."),
    )
    assert (found["mined"], found["barren"]) == ({"gluon"}, {"quark"})


def test_labels_travel_five_links_at_most(tmp_path):
    chain = [paper(str(step), 2000 + step, str(step - 1)) for step in range(1, 7)]
    found = propagated(tmp_path, paper("0", 2000, abstract=about("quark")), *chain)
    assert (found["5"], found["6"]) == ({"quark"}, {"untouched"})


def test_the_most_votes_win_and_then_the_best_places(tmp_path, monkeypatch):
    monkeypatch.setattr(propagation, "LABELS_PER_PAPER", 2)
    found = propagated(
        tmp_path,
        paper("a", 2000, abstract=about("quark", "quark", "axion", "spin")),
        # Citing each other makes one link, and so one vote.
        paper("b", 2000, "c", abstract=about("spin", "spin", "spin", "boson")),
        paper("c", 2001, "a", "b"),
    )
    assert found["c"] == {"spin", "quark"}


def test_the_references_of_a_query_leave_no_mark_on_its_view(tmp_path):
    papers = random_papers_with_text(seed=2)
    before = keywords_of(tmp_path, papers, "kpminer+propagation")
    past = [each["id"] for each in papers if (oracle.day(each) or "never") < "1995"]
    for each in papers:
        if each["id"] not in past:
            each["references"] = past
    after = keywords_of(tmp_path, papers, "kpminer+propagation")
    assert after != before
    assert [after[name] for name in past] == [before[name] for name in past]
    assert max(map(len, after.values())) == 10


@pytest.mark.parametrize("strategy", ["kpminer+titles", "kpminer+propagation"])
def test_neither_order_nor_batching_changes_the_snapshot(tmp_path, monkeypatch, strategy):
    papers = random_papers_with_text(seed=3)
    first = import_papers(tmp_path / "first", papers, keywords=strategy)
    monkeypatch.setattr(mining, "PAPERS_PER_BATCH", 7)
    monkeypatch.setattr(propagation, "PAPERS_PER_SLICE", 40)
    second = import_papers(tmp_path / "second", papers[::-1], keywords=strategy)
    assert second.snapshot == first.snapshot
