import json
from collections import Counter, defaultdict

import ir_measures
import lxml.html
import numpy as np
import pytest
from msgspec.structs import replace
from scipy.stats import chi2_contingency

import citewalk
from citewalk import ContextEvaluationRequest
from citewalk.corpus.store import Corpus
from citewalk.evaluation.contexts.bands import FOLDS, FoldName, fold_of
from tests.support.corpora import engine_for
from tests.support.literature import as_query, context
from tests.support.processes import cli, cli_json

TEST_PAPERS = [f"p{number}" for number in range(140, 149)]
PARAMS = {"common_words": 10, "ngrams": 2}
REQUEST = ContextEvaluationRequest(methods=["all"], test_papers=TEST_PAPERS, params=PARAMS)
PAPER = ContextEvaluationRequest(
    methods=["naive-bayes"], experiment="paper", params={"common_words": 10}
)


def rows_in(folder):
    return [json.loads(line) for line in (folder / "rows.jsonl").read_text().splitlines()]


def test_nothing_of_a_test_paper_reaches_a_model(literature, tmp_path):
    """Every ranking must equal that of a corpus into which the withheld data never went."""
    papers, contexts = literature
    papers = [*papers, {"id": "only theirs", "title": papers[0]["title"], "year": 1990}]
    contexts = [
        *contexts,
        context("p148", "only theirs", "One", papers[0]["title"], "two", "Three"),
    ]
    summary = engine_for(tmp_path / "whole", papers, contexts=contexts).evaluate(REQUEST, tmp_path)

    kept = [row for row in contexts if row["citing"] not in TEST_PAPERS]
    gone = {it["cited"] for it in contexts} - {it["cited"] for it in kept}
    gone -= {paper["id"] for paper in papers if paper.get("abstract")}
    assert "only theirs" in gone
    remaining = [it | {"references": []} if it["id"] in TEST_PAPERS else it for it in papers]
    clean = engine_for(
        tmp_path / "clean", [it for it in remaining if it["id"] not in gone], contexts=kept
    )

    markers, by_id = defaultdict(list), {paper["id"]: paper for paper in papers}
    for row in sorted(contexts, key=lambda row: (row["citing"], row["text"])):
        if row["citing"] in TEST_PAPERS:
            markers[row["citing"], as_query(row)] += [row["cited"]] * (row["cited"] not in gone)
    answerable = {key: answers for key, answers in markers.items() if answers}
    assert summary["answerable"] == len(answerable) / len(markers) < 1
    for method in summary["methods"]:
        rows = [row for row in rows_in(tmp_path) if row["method"] == method]
        for row, ((citing, text), answers) in zip(rows, answerable.items(), strict=True):
            draft = {name: by_id[citing][name] for name in ("title", "abstract")}
            params = PARAMS if method == "naive-bayes" else {}
            [place] = clean.cite(
                text, method, 50, exclude=[citing], params=params, **draft
            ).placeholders
            assert row["top"] == [paper.id for paper in place.papers]
            assert set(row["answers"]) == set(answers)

    theirs = ir_measures.calc_aggregate(
        [ir_measures.R @ 10, ir_measures.RR, ir_measures.nDCG @ 10],
        ir_measures.read_trec_qrels(str(tmp_path / "qrels.txt")),
        ir_measures.read_trec_run(str(tmp_path / "run.bm25.txt")),
    )
    ours = [summary["methods"]["bm25"][name] for name in ("recall@10", "mrr", "ndcg@10")]
    assert sorted(theirs.values()) == pytest.approx(sorted(ours))


@pytest.mark.parametrize("by_context", [False, True])
def test_folds_partition_a_band(text_corpus, literature, by_context):
    snapshot, sizes = Corpus(text_corpus).open(), Counter(row["cited"] for row in literature[1])
    folds = [fold_of(snapshot, FoldName("most cited", it, by_context, 0)) for it in range(FOLDS)]
    tested = np.concatenate([fold.test for fold in folds])
    assert len(set(tested)) == len(tested) == sum(size for size in sizes.values() if size > 1)
    citing = snapshot.text.texts.citing
    for fold in folds:
        assert bool(set(citing[fold.test]) & set(citing[fold.training])) == by_context
        assert fold.counts.example_count == len(fold.training) == len(tested) - len(fold.test)


def test_the_papers_experiment(text_corpus, literature, tmp_path):
    engine = citewalk.open(text_corpus)
    summary, rows = engine.evaluate(PAPER, tmp_path), rows_in(tmp_path)
    sizes = Counter(Counter(row["cited"] for row in literature[1]).values())
    assert summary["bands"]["rare"] == {"classes": sizes[2], "contexts": 2 * sizes[2]}

    errors, table = summary["methods"]["naive-bayes"], []
    for band in ("rare", "most cited"):
        missed = [(row["rank"] or 99) > 5 for row in rows if row["band"] == band]
        assert errors[f"error@5 {band}"] == pytest.approx(np.mean(missed))
        table.append([sum(missed), len(missed) - sum(missed)])
    [test] = [it for it in summary["z_tests"] if it["k"] == 5 and "medium" not in it.values()]
    assert test["p"] == pytest.approx(chi2_contingency(table, correction=False).pvalue / 2)

    [swept] = [it for it in summary["sweeps"]["most cited"] if (it["m"], it["l"]) == (5, 20)]
    direct = engine.evaluate(replace(PAPER, params=PAPER.params | {"m": 5, "l": 20}))
    assert swept["errors"][2] == direct["methods"]["naive-bayes"]["error@10 most cited"]

    captions = " ".join(lxml.html.parse(tmp_path / "report.html").xpath("//figcaption/text()"))
    for name in (
        "Table 1",
        "Table 2",
        *(f"Figure {n}" for n in range(1, 5)),
        "Figures 5 and 6",
        "z-test",
    ):
        assert name in captions


def test_queued_runs_give_the_in_process_figures(cluster, text_corpus):
    cluster.env["CITEWALK_CORPUS"] = str(text_corpus)
    cluster.worker("--bulk", concurrency=2)
    with citewalk.connect(cluster.gateway().address) as client:
        for request in (REQUEST, replace(REQUEST, past_only=True), PAPER):
            queued = client.evaluate(replace(request, shard_size=37)) | {"seconds": None}
            assert queued == citewalk.open(text_corpus).evaluate(request) | {"seconds": None}


def test_the_command(text_corpus, tmp_path):
    (file := tmp_path / "test.txt").write_text("\ufeff" + "\r\n\r\n".join(TEST_PAPERS))
    command = ["evaluate-contexts", "--corpus", text_corpus, "--sample", 20, "--method"]
    summary = cli_json(*command, "bm25", "--test-papers", file)
    assert summary["queries"] == 20
    assert summary["methods"]["bm25"]["recall@10"] > 0.5
    assert (
        "leaks"
        in cli(*command, "naive-bayes", "--experiment", "paper", "--split", "context").stderr
    )
    assert "alone" in cli(*command, "bm25", "--experiment", "paper", status=2).stderr
