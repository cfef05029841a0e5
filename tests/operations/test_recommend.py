from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import citewalk
from tests.support import oracle
from tests.support.corpora import engine_for, ids

SEEDS = ["p1", "p2", "p3", "p4", "p5"]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    papers = [
        {"id": "seed", "year": 2000, "doi": "10.1000/A<b>C", "references": ["mutual", "old"]},
        {"id": "old", "title": "Old", "year": 1990, "authors": ["Zed", "Abe"], "venue": "V"},
        {"id": "mutual", "year": 2000, "references": ["seed", "seed"], "retracted": True},
        {"id": "tie-b", "date": "2001-01-01", "references": ["seed"]},
        {"id": "tie-a", "date": "2001-01-01", "references": ["seed"]},
        {"id": "tie-0", "year": 2001, "references": ["seed"]},
        {"id": "undated", "references": ["seed"]},
        {"id": "alone", "year": 1980},
    ]
    return engine_for(tmp_path_factory.mktemp("tiny") / "corpus", papers)


def test_ties_go_to_the_earlier_day_then_the_smaller_id(tiny):
    found = tiny.recommend("seed", "paperrank", exact=True)
    assert ids(found) == ["old", "mutual", "tie-a", "tie-b", "tie-0", "undated"]


def test_a_result_gives_its_facts_and_links(tiny):
    found = {paper.id: paper for paper in tiny.recommend("seed", "paperrank").papers}
    old, mutual = found["old"], found["mutual"]
    assert (old.title, old.year, old.authors, old.venue) == ("Old", 1990, ["Zed", "Abe"], "V")
    assert (old.links, old.cites, old.cited_by) == (1, [], ["seed"])
    assert (mutual.links, mutual.cites, mutual.cited_by) == (1, ["seed"], ["seed"])
    assert mutual.retracted
    assert found["undated"].year is None


def test_a_view_keeps_the_same_day_but_not_the_paper_itself(tiny):
    assert set(ids(tiny.recommend("seed", "paperrank", as_of="tie-a"))) == {
        "old",
        "mutual",
        "tie-b",
    }


@pytest.mark.parametrize(
    "doi",
    [
        "10.1000/a<b>c",
        " DOI: 10.1000/A<B>C",
        "10.1000/a<b>c.",
        "https://publisher.example/doi/10.1000/a<b>c?x=1",
        "https://dx.doi.org/10.1000/a%3Cb%3Ec",
    ],
)
def test_a_doi_is_a_seed(tiny, doi):
    assert tiny.recommend(doi) == tiny.recommend("seed")


def test_unusable_seeds_are_named_and_the_rest_count(tiny):
    found = tiny.recommend(["nope", "seed", "tie-0"], as_of="tie-a")
    assert found.papers == tiny.recommend("seed", as_of="tie-a").papers
    assert found.unknown_seeds == ["nope", "tie-0"]
    assert found.notices == [
        "Not in the corpus: 'nope'.",
        "Not yet published as of that paper: 'tie-0'.",
    ]


def test_an_empty_list_says_why(tiny):
    assert "No seed cites or is cited" in tiny.recommend("alone").notices[0]
    assert "filters" in tiny.recommend("seed", min_year=2020).notices[0]


def test_a_retracted_seed_is_flagged(tiny):
    assert tiny.recommend("mutual").notices == ["Retracted seeds: 'mutual'."]


@pytest.mark.parametrize(
    ("options", "keep"),
    [
        ({"min_year": 1995}, lambda paper: (paper.year or 0) >= 1995),
        ({"min_year": 1992, "max_year": 1992}, lambda paper: paper.year == 1992),
        ({"exclude": ["p7", "p8", "nope"]}, lambda paper: paper.id not in ("p7", "p8")),
        ({"max_links": 0}, lambda paper: paper.links == 0),
        ({"max_links": 1}, lambda paper: paper.links <= 1),
    ],
)
def test_filters_apply_before_the_cut(engine, options, keep):
    everything = engine.recommend(SEEDS, "paperrank", k=1000, exact=True).papers
    filtered = engine.recommend(SEEDS, "paperrank", k=30, exact=True, **options).papers
    assert filtered == list(filter(keep, everything))[:30]
    pushed = engine.recommend(SEEDS, "paperrank", k=30, **options)
    assert len(set(ids(pushed)) & {paper.id for paper in filtered}) >= 28


def test_links_match_the_citations(engine, papers):
    as_of = papers[300]["id"]
    references = {paper["id"]: paper["references"] for paper in oracle.in_view(papers, as_of)}
    seeds = list(references)[100:140]
    for paper in engine.recommend(seeds, k=100, as_of=as_of).papers:
        assert set(paper.cites) == set(references[paper.id]) & set(seeds)
        assert set(paper.cited_by) == {seed for seed in seeds if paper.id in references[seed]}


def test_each_method_takes_the_parameters_that_it_has(engine):
    both = engine.compare(SEEDS, ["cf", "PaperRank", "cf"], params={"damping": 0.5}).lists
    assert both == [
        engine.recommend(SEEDS, "cf"),
        engine.recommend(SEEDS, "paperrank", params={"damping": 0.5}),
    ]


def test_numpy_values_and_none_are_taken(engine):
    found = engine.recommend({"p1": np.float64(2)}, k=np.int64(3), params=None, exclude=None)
    assert found == engine.recommend(np.array(["p1"]), k=3)


def test_threads_do_not_disturb_each_other(engine):
    def ask(number):
        return engine.recommend(f"p{number}", ["c+k", "cf", "c+a-local"][number % 3])

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(ask, range(120))) == list(map(ask, range(120)))


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"seeds": []}, citewalk.InvalidInputError, "at least one seed"),
        ({"seeds": ["nope"]}, citewalk.NotFoundError, "No usable seed.*'nope'.*Give titles, DOIs"),
        ({"k": "many"}, citewalk.InvalidInputError, "Expected `int`"),
        ({"weights": {"seed": 2}}, citewalk.InvalidInputError, "mapping from seed to weight"),
        ({"as_of": ""}, citewalk.InvalidInputError, "as_of is empty"),
        ({"seeds": ["\udcff"]}, citewalk.InvalidInputError, "not valid Unicode"),
        ({"seeds": ["x" * 1001]}, citewalk.InvalidInputError, "too long"),
        ({"seeds": ["seed"] * 10_001}, citewalk.InvalidInputError, "at most 10,000 seeds"),
        ({"seeds": {"seed": float("nan")}}, citewalk.InvalidInputError, "weight of 'seed'"),
        ({"seeds": {"seed": -1}}, citewalk.InvalidInputError, "from 0.001 to 1,000"),
        ({"method": "pagerank"}, citewalk.InvalidInputError, "Did you mean paperrank"),
        ({"k": 0}, citewalk.InvalidInputError, "k must be from 1 to 1,000"),
        ({"max_links": -1}, citewalk.InvalidInputError, "max_links must be from 0"),
        ({"min_year": 2001, "max_year": 2000}, citewalk.InvalidInputError, "Swap them"),
        ({"as_of": "nope"}, citewalk.NotFoundError, "as_of must be a paper"),
        ({"as_of": "undated"}, citewalk.InvalidInputError, "no date or year"),
        ({"params": {"damping": 1}}, citewalk.InvalidInputError, "from 0.01 to 0.99"),
        ({"params": {"alpha": 0.5}}, citewalk.InvalidInputError, "Unknown parameter.*damping"),
        ({"method": "c+a", "params": {"beta": 0.4}}, citewalk.InvalidInputError, "must sum"),
        ({"method": "cf", "params": {"neighbours": 1.5}}, citewalk.InvalidInputError, "whole"),
        ({"colour": "red"}, citewalk.InvalidInputError, "unknown field `colour`"),
    ],
)
def test_bad_requests_say_what_to_do(tiny, options, error, message):
    with pytest.raises(error, match=message):
        tiny.recommend(**{"seeds": ["seed"], "method": "paperrank"} | options)


def test_the_sample_answers_without_a_corpus():
    found = citewalk.open().recommend("10.1002/asi.4630240406", "paperrank", k=10)
    assert any("cocitation" in paper.title for paper in found.papers)
