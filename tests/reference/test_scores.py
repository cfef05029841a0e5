"""Against an independent implementation's results on real corpora."""

import json
from statistics import mean

import pytest

import citewalk
from tests.support.corpora import ids


def rows_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_exact_scores_on_the_small_corpus(reference_data, reference_corpus):
    engine = citewalk.open(reference_corpus("small"))
    rows = rows_of(reference_data / "expected/small.scores.jsonl")
    assert len(rows) == 12 * 19
    for row in rows:
        found = engine.recommend(row["seeds"], row["method"], 1000, row["query"], exact=True).papers
        expected = [score for _, score in row["top"]]
        assert [paper.score for paper in found[:25]] == pytest.approx(expected, rel=1e-3)
        scores = {paper.id: paper.score for paper in found}
        for paper, score in row["top"]:
            # A tie can run past the end of even a long list.
            assert scores.get(paper, found[-1].score) == pytest.approx(score, rel=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("method", ["paperrank", "c+a", "c+v", "c+k"])
def test_push_finds_the_exact_top_50(reference_data, reference_corpus, method):
    engine = citewalk.open(reference_corpus("hepth"))

    def overlap(row):
        pushed, exact = (
            ids(engine.recommend(row["seeds"], method, 50, row["query"], exact))
            for exact in (False, True)
        )
        return len({*pushed} & {*exact}) / 50

    assert (
        mean(map(overlap, rows_of(reference_data / "expected/hepth.queries.jsonl")[::20])) >= 0.99
    )
