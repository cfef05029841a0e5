"""Reasons, the seeds that they name, and the sentences that they quote."""

import re

import pytest

import citewalk
from tests.support import oracle
from tests.support.corpora import engine_for, import_papers
from tests.support.literature import context
from tests.support.processes import cli


@pytest.fixture(scope="module")
def signed(tmp_path_factory, papers):
    """The engine of a corpus in which each paper's first author is its id, so names are ids."""
    renamed = [it | {"authors": [it["id"].upper(), *it["authors"]]} for it in papers]
    return engine_for(tmp_path_factory.mktemp("signed") / "corpus", renamed)


@pytest.mark.parametrize("method", ["fusion", "logavk", "c+v"])
def test_every_reason_is_true(signed, papers, method):
    as_of = next(paper["id"] for paper in papers[300:] if paper["year"])
    view = {paper["id"]: paper for paper in oracle.in_view(papers, as_of)}
    seeds = set(list(view)[200:260:4])
    cites = {name: (view.keys() & it["references"]) - {name} for name, it in view.items()}
    with_outside = {name: cites[name] | ({"absent"} & {*view[name]["references"]}) for name in view}

    def said(paper, pattern):
        found = [it for reason in paper.reasons if (it := re.fullmatch(pattern, reason))]
        return found[0].groups() if found else None

    def check_names(names, expected):
        named = {it.lower() for it in re.findall(r"(P\d+) (?:\d{4}|n\.d\.)", names)}
        more = sum(map(int, re.findall(r"(\d+) more", names)))
        assert named <= expected
        assert (len(named), len(named) + more) == (min(2, len(expected)), len(expected))

    for paper in signed.recommend(seeds, method, 60, as_of).papers:
        assert paper.reasons
        assert ("no citation link" in paper.reasons) == (paper.links == 0)
        citing = {seed for seed in seeds if paper.id in cites[seed]}
        check_names(*said(paper, "cited by your (.+)") or [""], citing)
        check_names(*said(paper, "cites your (.+)") or [""], cites[paper.id] & seeds)

        together = [
            it & seeds for name, it in cites.items() if paper.id in it and name not in seeds
        ]
        names, count = said(paper, r"cited with your (.+), in (\d+) other papers?") or ("", 0)
        check_names(names, set().union(*together))
        assert int(count) == sum(map(bool, together))

        shared = {
            seed: both for seed in seeds if (both := with_outside[paper.id] & with_outside[seed])
        }
        if shared:
            count, seed, others = said(paper, r"shares (\d+) references? with your (P\d+) \S+(.*)")
            assert int(count) == len(set().union(*shared.values()))
            assert seed.lower() in shared
            assert others == " and others" * (len(shared) > 1)
        else:
            assert not said(paper, r"shares (\d+) ref.*")
        if author := said(paper, r"shares an author, (\w+), with your (P\d+) \S+"):
            assert author[1].lower() in seeds
            assert author[0] in set(view[author[1].lower()]["authors"]) & set(paper.authors)


def test_a_classic_is_named_last_and_namesakes_are_told_apart(tmp_path):
    seeds = [
        {"id": "classic", "authors": ["Ann Old"], "year": 1990},
        {"id": "a", "title": "The tides of Io", "authors": ["Lee, Kim"], "year": 2000},
        {"id": "b", "title": "The tides of icy moons", "authors": ["Lee KJ"], "year": 2000},
        {"id": "c", "title": "An unsigned note"},
    ]
    others = [{"id": f"fan{it}", "references": ["classic"]} for it in range(5)]
    others += [{"id": "x", "references": ["classic", "a", "b"]}, {"id": "y", "references": ["c"]}]
    engine = engine_for(tmp_path / "corpus", seeds + others)
    found = engine.recommend([it["id"] for it in seeds], "paperrank").papers
    reasons = {it.id: it.reasons for it in found}
    assert reasons["x"] == ["cites your Lee 2000 (Io), Lee 2000 (icy moons) and 1 more"]
    assert reasons["y"] == ['cites your "An unsigned note"']


@pytest.fixture(scope="module")
def quoted(tmp_path_factory):
    papers = [
        {"id": "seed", "title": "Frog calls at night", "year": 2000, "references": ["tool"]},
        {"id": "tool", "title": "A recorder for frogs and whales", "year": 1990},
        {"id": "early", "authors": ["Ann Early"], "year": 2005, "references": ["tool"]},
        {"id": "draft", "year": 2007},
        {"id": "late", "authors": ["Bo Late"], "year": 2010, "references": ["tool"]},
    ]
    whales = "Whale song was heard in oceans [3, 4] with towed microphones", "and then sorted"
    frogs = "Frog calls (Ng et al., 1999) were counted at night with a recorder", "beside ponds"
    contexts = [
        context("early", "tool", "First", *whales, "Last", marker="[7]"),
        context("late", "tool", "First", *frogs, "Last"),
    ]
    import_papers(folder := tmp_path_factory.mktemp("quoted") / "corpus", papers, contexts)
    return folder


def test_the_sentence_nearest_to_the_query_is_quoted_from_the_view(quoted):
    def quote(*seeds, **options):
        found = citewalk.open(quoted).recommend(*seeds, **options)
        [use] = next(it for it in found.papers if it.id == "tool").cited_as
        return use.citing, use.source, use.sentence

    frogs = "Frog calls were counted at night with a recorder [this paper] beside ponds."
    whales = "Whale song was heard in oceans with towed microphones [this paper] and then sorted."
    assert quote("seed") == ("late", "Late 2010", frogs)
    assert quote("seed", as_of="draft") == ("early", "Early 2005", whales)
    assert quote(method="text-bm25", about="whale song") == ("early", "Early 2005", whales)
    assert f'Late 2010: "{frogs}"' in cli("recommend", "seed", "--corpus", quoted).stdout


def test_half_of_a_word_is_not_called_the_whole(tmp_path):
    papers = [{"id": "half", "title": "Citation counts"}, {"id": "whole", "title": "Co-citation"}]
    found = engine_for(tmp_path / "corpus", papers).recommend(
        method="text-bm25", about="co-citation"
    )
    assert [it.reasons for it in found.papers] == [
        ["has your words: co-citation"],
        ["has your words: citation"],
    ]


def test_a_namesakes_number_is_no_surname(tmp_path):
    papers = [
        {"id": "seed", "year": 2001, "authors": ["Wei Chen 0001"], "references": ["old"]},
        {"id": "old", "year": 2000, "authors": ["Liang Zhou 0002"]},
    ]
    import_papers(corpus := tmp_path / "corpus", papers)
    printed = cli("recommend", "seed", "--method", "paperrank", "--corpus", corpus).stdout
    assert "cited by your Chen 2001" in printed
    assert "Liang Zhou, old" in printed
