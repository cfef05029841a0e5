"""What every method promises. A new method joins by adding its line to CONTRACT."""

import random

import networkx as nx
import pytest
from msgspec.structs import replace

import citewalk
from citewalk.methods.registry import all_methods
from tests.support import oracle
from tests.support.corpora import engine_for, ids, random_papers

# Each method, with parameters other than its defaults.
CONTRACT = {
    "paperrank": {"damping": 0.99},
    "locrank": {"damping": 0.5},
    "c+a": {"alpha": 0.1, "beta": 0.8},
    "c+v": {"alpha": 0, "beta": 0.5},
    "c+k": {"alpha": 0.9, "beta": 0},
    "c+a-local": {"alpha": 0.3},
    "c+v-local": {"beta": 0.3},
    "c+k-local": {"beta": 0.05},
    "cocitation": {},
    "cocoupling": {},
    "cf": {"neighbours": 3},
    **{
        f"{measure}-{path}": {}
        for measure in ("pathcount", "pathsim")
        for path in ("pap", "pvp", "pkp", "pcip", "pcop")
    },
    "logavk": {"damping": 0.6},
}
LEARNED = {"fusion"}  # They have no definition to check against. See test_fusion.py.
every_method = pytest.mark.parametrize("method", CONTRACT)


@pytest.fixture(scope="module", params=range(3))
def world(request, tmp_path_factory):
    papers = random_papers(request.param, most_references=3 + 4 * request.param)
    return papers, engine_for(tmp_path_factory.mktemp("world") / "corpus", papers)


def queries(papers, count=6):
    rng = random.Random(0)
    dated = [paper["id"] for paper in papers[30:] if paper["year"]]
    for number in range(count):
        as_of = rng.choice(dated) if number % 3 else None
        seeds = rng.sample([p["id"] for p in oracle.in_view(papers, as_of)], rng.randint(1, 6))
        yield {seed: rng.choice([0.5, 1, 4]) if number % 2 else 1 for seed in seeds}, as_of


def test_every_method_has_joined():
    assert CONTRACT.keys() | LEARNED == all_methods("seeds").keys()


@every_method
def test_exact_scores_match_the_dense_oracle(world, method):
    papers, engine = world
    for weights, as_of in queries(papers):
        for params in ({}, CONTRACT[method]):
            found = engine.recommend(weights, method, 1000, as_of, exact=True, params=params)
            scores = {paper.id: paper.score for paper in found.papers}
            expected = oracle.scores(papers, weights, method, as_of, **params)
            for paper in scores.keys() | expected.keys():
                assert scores.get(paper, 0) == pytest.approx(expected.get(paper, 0), 1e-6, 1e-10)
            assert all(scores.values())


@every_method
def test_default_mode_is_close_to_exact(world, method):
    papers, engine = world
    for weights, as_of in queries(papers):
        exact = engine.recommend(weights, method, 10, as_of, exact=True).papers
        scores = {
            paper.id: paper.score for paper in engine.recommend(weights, method, 50, as_of).papers
        }
        for paper in exact:
            assert scores[paper.id] == pytest.approx(paper.score, rel=0.05)


def test_paperrank_matches_networkx(papers, engine):
    graph = nx.Graph((a["id"], b) for a in papers for b in a["references"])
    graph.remove_node("absent")
    graph.remove_edges_from(nx.selfloop_edges(graph))
    seeds = {"p1": 1.0, "p2": 3.0}
    expected = nx.pagerank(graph, 0.85, seeds, max_iter=1000, tol=1e-14)
    found = engine.recommend(seeds, "paperrank", k=1000, exact=True).papers
    assert len(found) == len(nx.node_connected_component(graph, "p1")) - 2
    assert [paper.score for paper in found] == pytest.approx([expected[p.id] for p in found], 1e-6)


@pytest.fixture(scope="module")
def grown(world, tmp_path_factory):
    """The same papers, with later and undated ones that cite them and share their metadata."""
    papers, _ = world
    rng = random.Random(0)
    later = random_papers(seed=9, first_year=2001, prefix="later")
    for paper in later:
        paper["references"] += [old["id"] for old in rng.sample(papers, 5)]
    return engine_for(tmp_path_factory.mktemp("grown") / "corpus", later + papers)


@every_method
@pytest.mark.parametrize("exact", [False, True])
def test_later_papers_never_change_a_past_view(world, grown, method, exact):
    papers, engine = world
    for weights, as_of in queries(papers):
        if as_of:
            before = engine.recommend(weights, method, 1000, as_of, exact)
            after = grown.recommend(weights, method, 1000, as_of, exact)
            assert replace(after, snapshot=before.snapshot) == before


@pytest.mark.parametrize("method", all_methods("seeds"))
def test_a_passed_deadline_stops_it(engine, method):
    with pytest.raises(citewalk.DeadlineExceededError):
        engine.recommend(["p1"], method, timeout=0)


@pytest.mark.parametrize("method", all_methods("seeds"))
def test_the_order_of_seeds_does_not_matter(engine, method):
    forward = engine.recommend(["p1", "p2", "p3"], method)
    assert ids(forward)
    assert engine.recommend(["p3", "p2", "p1", "p2"], method) == forward
