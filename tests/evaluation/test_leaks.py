"""Planted leaks: each corpus gives an answer away to an evaluation that sees too much."""

import json

import msgspec
import numpy as np
import pytest

import citewalk
from citewalk import ContextEvaluationRequest, EvaluationRequest, HiddenQuery
from citewalk.core import limits
from citewalk.core.progress import no_progress
from citewalk.corpus.arrays import numbers
from citewalk.evaluation.training.context_examples import context_examples
from tests.support.corpora import engine_for, ids, snapshot_for
from tests.support.literature import as_query, context
from tests.support.processes import cli_json

CITED = [{"id": name, "year": 1990} for name in ("seed", "hidden")]
QUERY = HiddenQuery("query", ["seed"], ["hidden"])


def versions(name, year, **fields):
    """A paper, and its preprint from the year before."""
    shared = {"title": f"On the {name} of frogs in cold ponds", "authors": ["Ada Moss"], **fields}
    return [
        {"id": name, "year": year, "venue": "Ponds", **shared},
        {"id": f"{name} preprint", "year": year - 1, "venue": "arXiv", **shared},
    ]


def evaluated(engine, folder, request):
    engine.evaluate(request, folder)
    return [json.loads(line) for line in (folder / "rows.jsonl").read_text().splitlines()]


def one_row(engine, folder, method="cocitation", query=QUERY):
    [row] = evaluated(engine, folder, EvaluationRequest(methods=[method], queries=[query]))
    return row


def test_a_querys_own_preprint_is_withheld(tmp_path):
    papers = [*CITED, *versions("query", 2000, references=["seed", "hidden"])]
    engine = engine_for(tmp_path / "corpus", papers)
    assert "hidden" in ids(engine.recommend("seed", "cocitation"))
    assert one_row(engine, tmp_path)["ranks"] == [None]
    assert ids(engine.recommend("seed", "paperrank", as_of="query")) == []


@pytest.mark.parametrize(("mutual", "rank"), [([], None), (["citer"], 1)])
def test_a_paper_that_cites_the_query_is_withheld_unless_the_query_cites_it(tmp_path, mutual, rank):
    papers = [
        *CITED,
        {"id": "query", "year": 2000, "references": ["seed", "hidden", *mutual]},
        *versions("citer", 2000, references=["query", "seed", "hidden"]),
    ]
    assert one_row(engine_for(tmp_path / "corpus", papers), tmp_path)["ranks"] == [rank]


def test_an_evaluation_merges_versions_as_serving_does(tmp_path):
    papers = [
        *versions("seed", 1990),
        *versions("hidden", 1990),
        {"id": "other", "year": 1995, "references": ["seed preprint", "hidden preprint"]},
        {"id": "query", "year": 2000, "references": ["seed", "hidden"]},
    ]
    engine = engine_for(tmp_path / "corpus", papers)
    assert ids(engine.recommend("seed", "cocitation", as_of="query")) == ["hidden"]
    for name in ("hidden", "hidden preprint"):
        row = one_row(engine, tmp_path, query=HiddenQuery("query", ["seed"], [name]))
        assert (row["top"], row["ranks"]) == (["hidden"], [1])


def test_an_evaluation_has_the_work_limit_of_serving(tmp_path, monkeypatch):
    papers = [
        *CITED,
        {"id": "oldest", "year": 1991, "references": ["seed", "hidden"]},
        *({"id": f"c{number}", "year": 1995, "references": ["seed"]} for number in range(30)),
        {"id": "query", "year": 2000},
    ]
    engine = engine_for(tmp_path / "corpus", papers)
    assert one_row(engine, tmp_path)["top"] == ["hidden"]
    monkeypatch.setattr(limits, "ENTRIES_A_STEP", 10)
    assert ids(engine.recommend("seed", "cocitation", as_of="query")) == []
    assert one_row(engine, tmp_path)["top"] == []


@pytest.mark.parametrize("past_only", [False, True])
def test_the_sentences_of_a_test_papers_preprint_are_withheld(tmp_path, past_only):
    papers = [{"id": "hidden", "year": 1990, "abstract": "Toads"}, *versions("query", 2000)]
    contexts = [context(it["id"], "hidden", "One", "newts", "swim", "Two") for it in papers[1:]]
    request = ContextEvaluationRequest(methods=["bm25"], test_papers=["query"], past_only=past_only)
    [row] = evaluated(engine_for(tmp_path / "corpus", papers, contexts=contexts), tmp_path, request)
    assert row["ranks"] == [None]


def test_past_only_ranks_as_the_corpus_of_earlier_years_would(literature, text_corpus, tmp_path):
    papers, contexts = literature
    by_id = {paper["id"]: paper for paper in papers}
    (tmp_path / "test.txt").write_text("p125\np135")
    cli_json(
        *["evaluate-contexts", "--corpus", text_corpus, "--method", "bm25,context-fusion"],
        *["--test-papers", tmp_path / "test.txt", "--past-only", "--output", tmp_path],
    )
    rows = [json.loads(line) for line in (tmp_path / "rows.jsonl").read_text().splitlines()]
    for citing in ("p125", "p135"):
        year = by_id[citing]["year"]
        earlier = [row for row in contexts if by_id[row["citing"]]["year"] < year]
        unknown = {it["cited"] for it in contexts} - {it["cited"] for it in earlier}
        known = [
            it
            for it in papers
            if it["year"] < year and ("abstract" in it or it["id"] not in unknown)
        ]
        past = engine_for(tmp_path / citing, known, contexts=earlier)
        answerable = {
            as_query(row): None
            for row in sorted(contexts, key=lambda row: row["text"])
            if row["citing"] == citing and by_id[row["cited"]] in known
        }
        expected = [ids(past.cite(text, "bm25", 50).placeholders[0]) for text in answerable]
        own = [row for row in rows if row["query"].startswith(citing)]
        assert [row["top"] for row in own if row["method"] == "bm25"] == expected != []
        assert {it for row in own for it in row["top"]} <= {paper["id"] for paper in known}


def test_training_examples_see_no_later_sentence(literature, tmp_path):
    """Only the last year's sentences differ, and the first example is from an earlier year."""
    papers, contexts = literature
    last = {paper["id"] for paper in papers if paper["year"] == 2004}

    def first_example(name, contexts):
        snapshot = snapshot_for(tmp_path / name, papers, contexts=contexts)
        return context_examples(snapshot, None, numbers([]), 30, no_progress).training[0].rows

    reworded = [
        row | {"text": row["text"].replace("b", "d")} if row["citing"] in last else row
        for row in contexts
    ]
    assert np.allclose(first_example("one", contexts), first_example("two", reworded), atol=1e-4)


def test_past_only_needs_earlier_years_and_is_not_encoded_unless_set(text_corpus):
    assert b"past_only" not in msgspec.json.encode(ContextEvaluationRequest(methods=["bm25"]))
    with pytest.raises(citewalk.CitewalkError, match="needs papers from earlier years"):
        citewalk.open(text_corpus).evaluate(
            ContextEvaluationRequest(methods=["bm25"], test_papers=["p100"], past_only=True)
        )
    with pytest.raises(citewalk.CitewalkError, match="belongs to the open corpus"):
        ContextEvaluationRequest(methods=["naive-bayes"], experiment="paper", past_only=True)
