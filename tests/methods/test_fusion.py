"""The learned rankers: what their features may see, and their model files."""

import json
import random

import numpy as np
import pytest

import citewalk
from citewalk.core.progress import no_progress
from citewalk.corpus.arrays import Sparse, numbers
from citewalk.corpus.lookup import find_papers
from citewalk.corpus.view import View
from citewalk.evaluation.training.examples import Example
from citewalk.evaluation.training.fit import boost, fit
from citewalk.methods.fusion.model import Model, as_rows, bundled_model
from citewalk.methods.fusion.seed_features import seed_features
from citewalk.methods.query import Query
from tests.support import oracle
from tests.support.corpora import engine_for, ids, random_papers, snapshot_for


def features(snapshot, seeds, as_of):
    paper, *found = find_papers(snapshot, [as_of, *seeds])
    query = Query(Sparse.ones(numbers(sorted(found))), depth=60)
    papers, columns = seed_features(View.as_of(snapshot, paper), query)
    return snapshot.ids.take(papers), dict(
        zip(columns, as_rows(columns, len(papers)).T, strict=True)
    )


@pytest.mark.parametrize("position", [150, 300])
def test_hidden_references_and_later_papers_change_no_feature(papers, tmp_path, position):
    query = next(it for it in papers[position:] if it["year"] and len(it["references"]) > 10)
    known = [paper["id"] for paper in oracle.in_view(papers, query["id"])]
    seeds, rng = sorted(set(known) & set(query["references"]))[:6], random.Random(0)
    citers = {paper["id"] for paper in papers if query["id"] in paper["references"]}

    def rewritten(paper):
        """Titles stay, since the words' IDF may come from the whole corpus."""
        # A citation of the query, and the query's citation in return, decide what is withheld.
        kept = citers if paper is query else {query["id"]}
        changes = {
            "references": seeds + rng.sample(known, 20) + sorted(kept & set(paper["references"])),
            "authors": ["a1", "a2"],
            "venue": "v1",
        }
        return paper if paper["id"] in known else paper | changes | {"keywords": ["k1"]}

    before = features(snapshot_for(tmp_path / "before", papers), seeds, query["id"])
    after = features(snapshot_for(tmp_path / "after", map(rewritten, papers)), seeds, query["id"])
    assert after[0] == before[0] != []
    for name, values in before[1].items():
        assert np.array_equal(after[1][name], values), name


def test_the_rust_forest_predicts_what_lightgbm_does():
    rng, names = np.random.default_rng(0), ["a", "b", "c"]
    tables = rng.normal(size=(200, 20, 3)).round(1).astype(np.float32)
    examples = [Example(names, rows, rows[:, 0] * rows[:, 2] > 0.5, 1) for rows in tables]
    rows = tables.reshape(-1, 3)
    model = fit(examples, "trained", "", trees=20)
    expected = boost(examples, names, 20, no_progress).predict(rows)
    assert model.predict(rows, names) == pytest.approx(expected, abs=1e-4)
    assert np.array_equal(model.predict(rows[:, ::-1], names[::-1]), model.predict(rows, names))
    with pytest.raises(citewalk.CorpusError, match="needs the feature c"):
        model.predict(rows, ["a", "b", "d"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 3}, "newer format"),
        ({"feature_versions": [1]}, "damaged"),
        ({"node_lows": [1, 1, 1]}, "damaged"),
        ({"roots": [-1]}, "damaged"),
    ],
)
def test_a_bad_model_is_refused(change, message):
    with pytest.raises(citewalk.CorpusError, match=message):
        Model(json.dumps(json.loads(bundled_model("fusion").content) | change).encode())


def test_a_model_reads_the_version_of_a_feature_that_it_was_trained_on():
    tables = np.random.default_rng(0).normal(size=(200, 20, 2)).astype(np.float32)
    rows = tables.reshape(-1, 2)
    old, new = (
        fit([Example(names, it, it[:, 1] > 0.5, 1) for it in tables], "trained", "", trees=5)
        for names in (["a", "b"], ["a", "b@2"])
    )
    files = [json.loads(model.content) for model in (old, new)]
    assert [(it["format_version"], it["features"], it["feature_versions"]) for it in files] == [
        (1, ["a", "b"], [1, 1]),
        (2, ["a", "b"], [1, 2]),
    ]
    expected, both = old.predict(rows, ["a", "b"]), np.column_stack([rows, -rows[:, 1]])
    assert np.array_equal(old.predict(both, ["a", "b", "b@2"]), expected)
    assert np.array_equal(new.predict(both, ["a", "b@2", "b"]), expected)
    with pytest.raises(citewalk.CorpusError, match=r"b at version 1, .* no longer computes"):
        old.predict(rows, ["a", "b@2"])
    with pytest.raises(citewalk.CorpusError, match=r"b at version 2, .* Upgrade"):
        new.predict(rows, ["a", "b"])


def test_an_answer_names_its_model(engine):
    found = engine.recommend("p1")
    assert (found.method, found.model) == ("fusion", bundled_model("fusion").name)
    assert engine.recommend("p1", "cf").model == ""
    assert engine.cite("paper p1").model == bundled_model("context-fusion").name


def test_filters_and_long_lists_widen_the_candidates_and_keep_the_scores(engine):
    usual = {paper.id: paper.score for paper in engine.recommend("p1", k=50).papers}
    longer = engine.recommend("p1", k=350).papers
    assert len(longer) == 350
    assert {paper.id: paper.score for paper in longer if paper.id in usual} == pytest.approx(
        usual, abs=0.05
    )
    for year in (1990, 1999):
        assert len(engine.recommend("p1", k=10, min_year=year, max_year=year).papers) == 10


@pytest.mark.parametrize("dropped", ["year date", "date", "title", "authors venue keywords"])
def test_the_bundled_model_copes_with_what_a_corpus_lacks(tmp_path, dropped):
    papers = [{key: it[key] for key in it.keys() - dropped.split()} for it in random_papers(5)]
    planted = [{"id": f"c{number}", "references": ["x", "y", "z"]} for number in range(4)]
    engine = engine_for(tmp_path / "corpus", [*papers, *planted, *({"id": it} for it in "xyz")])
    assert "z" in ids(engine.recommend(["x", "y"], k=5))
    assert np.isfinite([paper.score for paper in engine.recommend(["p1", "p2"]).papers]).all()


def test_a_corpus_of_one_paper(tmp_path):
    engine = engine_for(tmp_path / "corpus", [{"id": "a", "title": "Frogs"}])
    assert engine.recommend("a").papers == []
    assert ids(engine.cite("frogs").placeholders[0]) == ["a"]
