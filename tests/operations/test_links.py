import json

import pytest

import citewalk
from citewalk.corpus.store import Corpus
from citewalk.ingest.importer import import_files

TWIN = {"title": "Sparse lattices of quivers in four dimensions", "authors": ["Ann Lee"]}
PAPERS = [
    {"id": "old", "year": 1990},
    {"id": "older", "year": 1980},
    {"id": "pre", "year": 1999, "doi": "10.48550/arxiv.9901.00001", "references": ["older"]} | TWIN,
    {"id": "a", "year": 2000, "doi": "10.1234/a", "references": ["old", "10.1234/gone"]} | TWIN,
    {"id": "b", "year": 2001, "references": ["a", "old"], "worldwide_citations": 7},
    {"id": "bare", "year": 2001},
    {"id": "both", "year": 2005, "references": ["a", "pre", "b"]},
    {"id": "early", "year": 2000, "references": ["pre"]},
    {"id": "far", "year": 2006, "references": ["both"]},
]


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    folder = tmp_path_factory.mktemp("links")
    lines = (json.dumps({"title": f"On {it['id']}"} | it) for it in PAPERS)
    (folder / "papers.jsonl").write_text("\n".join(lines))
    import_files(Corpus(folder / "corpus"), [folder / "papers.jsonl"])
    return citewalk.open(folder / "corpus")


def test_each_work_comes_once_with_its_seeds_and_no_version_of_a_seed(small):
    found = small.links(["a", "b"])

    assert [(it.id, it.seeds, it.cites, it.cited_by) for it in found.papers] == [
        ("old", ["a", "b"], [], ["a", "b"]),
        ("both", ["a", "b"], ["a", "b"], []),
        ("older", ["a"], [], ["a"]),
        ("early", ["a"], ["a"], []),
    ]
    assert small.links("pre", "references").papers[0].seeds == ["pre"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"direction": "references"}, {"old", "older"}),
        ({"direction": "citers"}, {"both", "early"}),
        ({"min_year": 1985, "max_year": 2004}, {"old", "early"}),
        ({"exclude": ["old", "far"]}, {"older", "both", "early"}),
        ({"k": 9}, {"old", "older", "both", "early"}),
    ],
)
def test_options_narrow_the_list(small, options, expected):
    assert {it.id for it in small.links(["a", "b"], **options).papers} == expected


def test_a_cut_list_is_in_the_order_of_the_recommender(small):
    linked = {"old", "older", "both", "early"}
    ranked = [it.id for it in small.recommend(["a", "b"]).papers if it.id in linked]

    assert [it.id for it in small.links(["a", "b"], k=2).papers] == ranked[:2]


def test_it_says_what_the_corpus_cannot_give(small):
    found = small.links(["a", "b", "bare", "nothing"])

    assert [(it.seed, it.direction, it.count, it.reason) for it in found.missing] == [
        ("a", "references", 1, "outside"),
        ("b", "citers", 6, "outside"),
        ("bare", "references", None, "no_list"),
    ]
    assert (found.unknown_seeds, found.complete) == (["nothing"], False)
    assert small.links("b", "references").complete
    with pytest.raises(citewalk.InvalidInputError, match="Did you mean citers"):
        small.links("a", "citer")
