"""Against an independent implementation's evaluation of real corpora."""

import csv
import json

import msgspec
import numpy as np
import pytest

import citewalk
from citewalk.corpus.arrays import numbers
from citewalk.corpus.view import View
from tests.support.processes import cli_json


def evaluate(reference_data, reference_corpus, name, methods, *options):
    queries = reference_data / f"expected/{name}.queries.jsonl"
    command = ["evaluate", "--corpus", reference_corpus(name), "--queries", queries, *options]
    return cli_json(*command, "--method", ",".join(methods))


@pytest.mark.parametrize("options", [[], ["--exact"]], ids=["push", "exact"])
def test_paperrank_on_the_small_corpus(reference_data, reference_corpus, options):
    summary = evaluate(reference_data, reference_corpus, "small", ["paperrank"], *options)
    expected = json.loads((reference_data / "expected/small.paperrank.json").read_text())
    for measure, figure in expected.items():
        assert summary["methods"]["paperrank"][measure] == pytest.approx(figure["mean"], abs=0.01)
        assert summary["intervals"]["paperrank"][measure]["queries"] == figure["queries"]


def view_by_day_alone(snapshot, paper):
    """The view that the expected figures were made in: it keeps the papers that cite the query."""
    day = snapshot.days[paper]
    end = int(np.searchsorted(snapshot.days, day, side="right"))
    return View(snapshot, end, numbers([paper]), today=int(day))


@pytest.mark.timeout(900)
@pytest.mark.parametrize("name", ["aan", pytest.param("hepth", marks=pytest.mark.slow)])
def test_recall_of_every_method(reference_data, reference_corpus, name, monkeypatch):
    monkeypatch.setattr(View, "as_of", view_by_day_alone)
    with (reference_data / f"expected/{name}.recall.csv").open() as file:
        expected = {row.pop("method"): row for row in csv.DictReader(file)}
    lines = (reference_data / f"expected/{name}.queries.jsonl").read_text().splitlines()
    queries = [msgspec.json.decode(line, type=citewalk.HiddenQuery) for line in lines]
    request = citewalk.EvaluationRequest(methods=list(expected), queries=queries, exact=True)
    found = citewalk.open(reference_corpus(name)).evaluate(request)["methods"]
    for method, figures in expected.items():
        # The two implementations split titles into keywords a little differently.
        margin = 0.03 if method in ("c+k", "c+k-local", "logavk") or "pkp" in method else 0.01
        for measure, figure in figures.items():
            assert found[method][measure] == pytest.approx(float(figure), abs=margin), method
