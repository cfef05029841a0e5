"""The solvers that only a large view gets, against SciPy and against each other."""

from dataclasses import replace

import numpy as np
import pytest

import citewalk
from benchmarks.speed import peers
from benchmarks.speed.timing import draw_queries, overlap
from benchmarks.synthetic.__main__ import write
from benchmarks.synthetic.model import Generator
from citewalk import _native
from citewalk.core import limits
from citewalk.corpus.arrays import Sparse
from citewalk.corpus.store import Corpus
from citewalk.corpus.view import View
from citewalk.evaluation.seeds import trial
from citewalk.evaluation.seeds.queries import Trial
from citewalk.methods.metadata import logavk
from citewalk.methods.query import Query
from citewalk.methods.registry import choose
from citewalk.operations.recommend import CUT_SHORT
from tests.support.corpora import ids, import_file

PEERS = {
    "paperrank": peers.scipy_paperrank,
    "c+a": lambda snapshot: peers.scipy_combined(snapshot, "authors"),
    "c+v": lambda snapshot: peers.scipy_combined(snapshot, "venues"),
    "c+k": lambda snapshot: peers.scipy_combined(snapshot, "keywords"),
    "logavk": peers.scipy_logavk,
}


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    write(Generator(30_000, seed=0).literature(), folder / "papers.jsonl")
    import_file(folder, folder / "papers.jsonl")
    snapshot = Corpus(folder).open()
    return citewalk.open(folder), snapshot, draw_queries(snapshot, 10, seed=0)


def best(snapshot, scores, seeds):
    scores[seeds] = -np.inf
    return snapshot.ids.take(np.argsort(-scores)[:50].astype(np.uint32))


@pytest.mark.parametrize("method", PEERS)
@pytest.mark.parametrize("exact", [False, True])
def test_the_top_50_is_scipys(large, monkeypatch, method, exact):
    engine, snapshot, queries = large
    monkeypatch.setattr(logavk, "MOST_PAPERS_SOLVED", 0)
    peer = PEERS[method](snapshot)
    expected = [best(snapshot, peer(it.numbers), it.numbers) for it in queries]
    found = [ids(engine.recommend(it.seeds, method, 50, exact=exact)) for it in queries]
    assert overlap(found, expected) >= (0.998 if exact else 0.95 if method == "logavk" else 0.98)


@pytest.mark.parametrize("method", ["paperrank", "c+a"])
def test_a_batch_gives_each_query_what_it_gets_alone(large, method):
    _, snapshot, queries = large
    [choice] = choose([method], {})
    questions = [
        (View.as_of(snapshot, 29_000 - place), Query(seeds, exact=True))
        for place, query in enumerate(queries)
        for seeds in [Sparse.ones(query.numbers[query.numbers < 24_000])]
    ]
    view, query = questions[0]
    questions[0] = replace(view, withheld=np.arange(24_000, 29_000, 7, dtype=np.uint32)), query
    for question, together in zip(questions, choice.score_each(questions), strict=True):
        assert np.array_equal(choice.score(*question), together)


def test_an_evaluation_drops_only_scores_that_change_no_measure(large, monkeypatch):
    _, snapshot, queries = large

    def measured():
        runners = [
            trial.TrialRunner(
                snapshot,
                Trial("", snapshot.size - 1, it.numbers[3:].tolist(), it.numbers[:3].tolist()),
            )
            for it in queries
        ]
        found = trial.outcomes(runners, choose(["paperrank"], {})[0], True, _native.Deadline())
        return [(it.top, it.ranks, it.ahead, it.relevance) for it in found]

    pruned = measured()
    monkeypatch.setattr(trial, "FEW_SCORES", snapshot.size)
    assert pruned == measured()


@pytest.mark.parametrize("method", ["paperrank", "cocitation", "pathsim-pkp", "fusion"])
def test_a_reply_says_when_the_work_limit_cut_it_short(large, monkeypatch, method):
    engine, _, [query, *_] = large
    assert not engine.recommend(query.seeds, method).notices
    whole = engine.recommend(query.seeds, method, exact=True)
    monkeypatch.setattr(limits, "ENTRIES_A_STEP", 200)
    cut = engine.recommend(query.seeds, method)
    assert cut.notices == [CUT_SHORT]
    assert cut.papers
    assert engine.recommend(query.seeds, method, exact=True) == whole


@pytest.mark.parametrize("filters", [{"max_year": 1985}, {"max_links": 0}], ids=str)
def test_a_filter_takes_the_walk_as_deep_as_it_needs(large, filters):
    engine, _, queries = large
    pushed, solved = (
        [ids(engine.recommend(it.seeds, "paperrank", 50, exact=exact, **filters)) for it in queries]
        for exact in (False, True)
    )
    assert overlap(pushed, solved) >= 0.96


def test_an_evaluation_ranks_as_a_request_does(large, tmp_path):
    engine, _, queries = large
    hidden = [citewalk.HiddenQuery(it.paper, it.seeds[1:], it.seeds[:1]) for it in queries]
    engine.evaluate(citewalk.EvaluationRequest(methods=["paperrank"], queries=hidden), tmp_path)
    listed = [line.split()[2] for line in (tmp_path / "run.paperrank.txt").read_text().splitlines()]
    asked = [engine.recommend(it.seeds, "paperrank", 50, it.query) for it in hidden]
    assert listed == [paper for found in asked for paper in ids(found)]


def test_smoothing_takes_most_of_the_noise_out_of_the_leading_scores(large):
    _, snapshot, queries = large
    view, peer = View.present(snapshot), peers.scipy_paperrank(snapshot)
    errors = {False: [], True: []}
    for seeds in (it.numbers for it in queries):
        expected, restart = peer(seeds), Query(Sparse.ones(seeds)).restart
        expected[seeds] = 0
        leaders = np.argsort(-expected)[:40].astype(np.uint32)
        for smoothed, found in errors.items():
            ranks = _native.walk(
                view.links,
                peers.DAMPING,
                restart,
                bridge=None,
                precision=(50 + len(seeds), 0.03, smoothed),
                deadline=_native.Deadline(),
            )
            found.append(abs(Sparse(*ranks).at(leaders) / expected[leaders] - 1))
    assert np.mean(errors[True]) < min(0.01, np.mean(errors[False]) / 2)
