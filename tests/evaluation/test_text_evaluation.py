"""Evaluation with text, against what `recommend` gives for the same queries."""

import json
from statistics import mean

import msgspec
import pytest

import citewalk
from citewalk import EvaluationRequest, HiddenQuery
from citewalk.corpus.lookup import find_papers
from citewalk.corpus.store import Corpus
from citewalk.evaluation.seeds.query_text import query_text
from citewalk.evaluation.seeds.workload import SeedEvaluation
from tests.support.corpora import ids, snapshot_for, write_jsonl
from tests.support.processes import cli_json


@pytest.fixture(scope="module")
def asked(literature):
    return [paper for paper in literature[0] if len(paper["references"]) > 8][-8:]


@pytest.fixture(scope="module")
def queries(asked):
    return [
        {"query": it["id"], "hidden": it["references"][:3], "known": it["references"][:2:-1]}
        for it in asked
    ]


@pytest.mark.parametrize("seeds", [0, 2, None])
def test_the_first_known_papers_are_seeds_and_the_rest_are_excluded(
    text_corpus, asked, queries, tmp_path, seeds
):
    summary = cli_json(
        *["evaluate", "--corpus", text_corpus, "--with-text", "--method", "fusion,text-bm25"],
        *["--queries", write_jsonl(tmp_path / "queries.jsonl", queries)],
        *([] if seeds is None else ["--max-seeds", seeds]),
    )
    engine = citewalk.open(text_corpus)
    for method in ("fusion", "text-bm25"):
        recalls = []
        for paper, query in zip(asked, queries, strict=True):
            given = query["known"][:seeds]
            found = engine.recommend(
                given,
                method,
                10,
                paper["id"],
                about=f"{paper['title']}. {paper['abstract']}",
                exclude=query["known"][len(given) :],
            )
            recalls.append(len(set(ids(found)) & set(query["hidden"])) / 3)
            assert summary["setting"]["models"].get(method, "") == found.model
        assert summary["methods"][method]["recall@10"] == pytest.approx(mean(recalls))
        assert mean(recalls) > 0


def test_a_few_words_are_neighbours_in_the_title_and_none_is_a_stop_word(tmp_path):
    paper = {"id": "a", "title": "The Decline of Frogs in the Upper Andes.", "abstract": "Fungus."}
    snapshot = snapshot_for(tmp_path / "corpus", [paper])
    [number] = find_papers(snapshot, ["a"])
    assert query_text(snapshot, number, 3) in {"Decline Frogs Upper", "Frogs Upper Andes."}
    assert query_text(snapshot, number, 9) == "Decline Frogs Upper Andes."
    assert query_text(snapshot, number, 0) == "The Decline of Frogs in the Upper Andes. Fungus."


def test_the_report_says_what_the_queries_gave(topics, tmp_path):
    request = EvaluationRequest(
        methods=["fusion", "cf"], sample=4, min_references=5, with_text=True, text_words=3
    )
    setting = citewalk.open(topics).evaluate(request)["setting"]
    assert "3 words of its title" in setting["protocol"]
    assert setting["notices"] == ["These methods read no text, and had only the seeds: 'cf'."]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"methods": ["text-bm25"]}, "Add --with-text"),
        ({"methods": ["cf"], "with_text": True, "max_seeds": 0}, "cf needs seeds"),
        ({"methods": ["fusion"], "max_seeds": 0}, "max_seeds"),
        ({"methods": ["fusion"], "text_words": 3}, "with_text"),
        ({"methods": ["fusion"], "queries": [HiddenQuery("c30", [], ["c1"])]}, 'needs "seeds"'),
        (
            {"methods": ["fusion"], "queries": [HiddenQuery("c30", [], ["c1"], ["c2", "c1"])]},
            "hides papers",
        ),
    ],
)
def test_a_query_that_cannot_be_asked_is_refused(topics, fields, message):
    with pytest.raises(citewalk.InvalidInputError, match=message):
        citewalk.open(topics).evaluate(EvaluationRequest(**fields))


@pytest.mark.parametrize(("with_text", "shape"), [(False, list), (True, dict)])
def test_a_worker_that_would_ignore_the_text_cannot_read_its_shard(topics, with_text, shape):
    request = EvaluationRequest(
        methods=["fusion"], sample=2, min_references=5, shard_size=2, with_text=with_text
    )
    [(_, shard)] = SeedEvaluation().plan(Corpus(topics).open(), request).shards
    assert type(json.loads(msgspec.json.encode(shard))["trials"]) is shape
