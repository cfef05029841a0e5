"""`evaluate-contexts` without sentences, with the bare sentence, and with the calibration."""

import json
from functools import partial

import msgspec
import numpy as np
import pytest
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression

import citewalk
from citewalk import ContextEvaluationRequest
from citewalk.core.progress import no_progress
from citewalk.corpus.arrays import numbers
from citewalk.corpus.store import Corpus
from citewalk.evaluation.contexts.open_corpus import Conditions, Shard
from citewalk.evaluation.training import context_calibration
from citewalk.evaluation.training.context_calibration import (
    PULL,
    JudgedList,
    calibrated,
    fit_calibrator,
    held_out,
    judged_lists,
)
from citewalk.evaluation.training.context_examples import folds_of
from citewalk.methods.fusion.context_confidence import Calibrator, Evidence, calibrator_of
from citewalk.methods.fusion.context_fusion import score_with
from citewalk.methods.fusion.model import bundled_model
from tests.support.corpora import engine_for, ids
from tests.support.processes import cli

SENTENCE = "We use {} [1], {} [2] and {} [3]."


def rows_in(folder):
    return [json.loads(line) for line in (folder / "rows.jsonl").read_text().splitlines()]


def list_of_three(citing, cited):
    text = SENTENCE.format(*(paper["title"].title() for paper in cited))
    spans = [[text.index(f"[{it}]"), text.index(f"[{it}]") + 3] for it in (1, 2, 3)]
    return [
        {"citing": citing, "cited": paper["id"], "text": text, "markers": spans}
        | dict(zip(("start", "end"), span, strict=True))
        for paper, span in zip(cited, spans, strict=True)
    ]


def test_a_bare_list_without_sentences_is_asked_as_a_user_would_ask_a_harvest(literature, tmp_path):
    papers, contexts = literature
    test = {"id": "test", "title": papers[7]["title"], "year": 2004}
    own = list_of_three("test", papers[100:103])
    whole = engine_for(tmp_path / "whole", [*papers, test], contexts=[*contexts, *own])
    request = ContextEvaluationRequest(
        methods=["context-fusion"],
        test_papers=["test"],
        without_sentences=True,
        bare=True,
        calibration=True,
    )
    summary = whole.evaluate(request, tmp_path)

    links = {(row["citing"], row["cited"]) for row in contexts}
    linked = [it | {"references": [b for a, b in links if a == it["id"]]} for it in papers]
    text = own[0]["text"].replace("[1]", "[?]").replace("[2]", "[?]").replace("[3]", "[?]")
    places = engine_for(tmp_path / "harvest", [*linked, test]).cite(text, k=50, exclude=["test"])
    for row, place in zip(rows_in(tmp_path), places.placeholders, strict=True):
        assert (row["top"], row["other_markers"]) == (ids(place), 2)
        assert row["confidences"] == [paper.confidence for paper in place.papers[:10]]
    found = summary["methods"]["context-fusion"]
    assert found["recall@10 markers=2+"] == found["recall@10"] == 1


def test_the_calibration_covers_markers_with_no_answer(literature, tmp_path):
    papers, contexts = literature
    lost = [row | {"cited": f"lost{at}"} for at, row in enumerate(contexts) if at % 3 == 0]
    kept = [row for row in contexts if row["text"] not in {it["text"] for it in lost}]
    stubs = [{"id": row["cited"]} for row in lost]
    engine_for(tmp_path / "corpus", [*papers, *stubs], contexts=[*kept, *lost])
    done = cli(
        *["evaluate-contexts", "--corpus", tmp_path / "corpus", "--method", "bm25"],
        *["--calibration", "--output", tmp_path],
    )
    rows, summary = rows_in(tmp_path), json.loads((tmp_path / "report.json").read_text())
    found = summary["calibration"]["bm25"]
    assert summary["queries"] == sum(bool(row["answers"]) for row in rows) < len(rows)
    assert summary["answerable"] == summary["queries"] / found["places"]
    for name, depth in (("first", 1), ("top_10", 10)):
        cited = [paper in row["answers"] for row in rows for paper in row["top"][:depth]]
        confidences = np.array([it for row in rows for it in row["confidences"][:depth]])
        # scikit-learn puts a value that is on an edge in the band below.
        shares, means = calibration_curve(cited, confidences + 1e-9, n_bins=10)
        sizes = [band["suggestions"] for band in found[name]["bands"]]
        error = np.average(abs(shares - means), weights=sizes)
        assert (found[name]["error"], sum(sizes)) == (pytest.approx(error), len(cited))
        assert f"{error:.3f}" in done.stdout
    assert "Confidence of bm25" in (tmp_path / "report.html").read_text()


def test_the_calibrator_is_a_logistic_regression():
    rng = np.random.default_rng(0)
    values = rng.normal(size=300)
    answerable = values + rng.logistic(size=300) > 0.5
    lists = [
        JudgedList(Evidence({"constant": 1, "x": x}, {"rank": np.arange(2)}), [known, False], known)
        for x, known in zip(values, answerable, strict=True)
    ]
    fitted = fit_calibrator(lists, Calibrator({"constant": 0, "x": 0}, {"constant": 0, "rank": 0}))
    theirs = LogisticRegression(C=1 / PULL, fit_intercept=False, tol=1e-8)
    theirs.fit(np.column_stack([np.ones(300), values]), answerable)
    assert list(fitted.in_corpus.values()) == pytest.approx(theirs.coef_[0], abs=1e-3)
    assert fitted.this_paper["constant"] > 2 > -2 > sum(fitted.this_paper.values())


def test_a_trained_model_is_calibrated_on_its_own_corpus(text_corpus, monkeypatch):
    """Nearly every answer is in this corpus, which the bundled weights cannot know."""
    monkeypatch.setattr(context_calibration, "MARKERS", 40)
    snapshot, bundled = Corpus(text_corpus).open(), bundled_model("context-fusion")
    own = calibrated(bundled, snapshot, None, numbers([]), no_progress)
    view, papers, _ = folds_of(snapshot, None, numbers([]))[-1]
    lists = judged_lists(view, held_out(view, papers, 10), partial(score_with, own))
    before, after = (
        np.mean([Calibrator(weights, {"constant": 99}).chances(it.evidence)[0] for it in lists])
        for weights in (calibrator_of(model).in_corpus for model in (bundled, own))
    )
    assert before < after <= 1


def test_methods_that_need_sentences_are_refused_without_them(text_corpus):
    request = ContextEvaluationRequest(methods=["all"], without_sentences=True)
    with pytest.raises(citewalk.InvalidInputError, match="naive-bayes, rocchio"):
        citewalk.open(text_corpus).evaluate(request)


def test_an_older_worker_refuses_only_the_shards_that_it_would_get_wrong():
    class Released(msgspec.Struct):
        with_references: bool

    def decoded(**conditions):
        shard = Shard(["bm25"], {}, [1], Conditions(**conditions).encoded, [])
        return msgspec.json.decode(msgspec.json.encode(shard), type=Released)

    assert decoded(with_references=True).with_references
    with pytest.raises(msgspec.ValidationError):
        decoded(bare=True)
