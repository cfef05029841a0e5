"""Against an independent implementation's evaluation of real corpora."""

import csv
import json

import pytest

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


@pytest.mark.timeout(900)
@pytest.mark.parametrize("name", ["aan", pytest.param("hepth", marks=pytest.mark.slow)])
def test_recall_of_every_method(reference_data, reference_corpus, name):
    with (reference_data / f"expected/{name}.recall.csv").open() as file:
        expected = {row.pop("method"): row for row in csv.DictReader(file)}
    found = evaluate(reference_data, reference_corpus, name, expected, "--exact")["methods"]
    for method, figures in expected.items():
        # The two implementations split titles into keywords a little differently.
        margin = 0.03 if method in ("c+k", "c+k-local", "logavk") or "pkp" in method else 0.01
        for measure, figure in figures.items():
            assert found[method][measure] == pytest.approx(float(figure), abs=margin), method
