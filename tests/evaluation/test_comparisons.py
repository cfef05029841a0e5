"""Runs that were made elsewhere, and one method with several sets of parameters."""

import json
import random

import ir_measures
import pytest
from msgspec.structs import replace

import citewalk
from citewalk import EvaluationRequest, Run, RunQuery
from citewalk.evaluation.seeds.runs import read_run
from tests.support import oracle
from tests.support.processes import cli_json

REQUEST = EvaluationRequest(methods=["paperrank"], sample=20, min_references=12)
COMMAND = ("evaluate", "--sample", 20, "--min-references", 12)


@pytest.fixture(scope="module")
def folder(engine, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    engine.evaluate(REQUEST, folder)
    return folder


@pytest.fixture(scope="module")
def rows(folder):
    return [json.loads(line) for line in (folder / "rows.jsonl").read_text().splitlines()]


@pytest.fixture(scope="module")
def theirs(folder, rows, papers):
    """A run of random lists, with tied scores and its lines out of order."""
    rng, lines = random.Random(0), []
    for row in rows:
        known = [it["id"] for it in oracle.in_view(papers, row["query"])]
        listed = rng.sample([it for it in known if it not in row["seeds"]], 30)
        for paper in sorted({*listed, row["hidden"][0]["id"]}):
            lines.append(f"{row['query']}\tQ0\t{paper}\t0\t{rng.randrange(-5, 5)}\ttheirs\r\n")
    rng.shuffle(lines)
    (folder / "theirs.txt").write_text("".join(lines))
    return folder / "theirs.txt"


def test_a_run_gets_the_figures_that_trec_eval_gives_it(corpus, folder, theirs, services):
    names = {"R@10": "recall@10", "R@50": "recall@50", "RR": "mrr", "nDCG@10": "ndcg@10"}
    expected = ir_measures.pytrec_eval.calc_aggregate(
        list(map(ir_measures.parse_measure, names)),
        ir_measures.read_trec_qrels(str(folder / "qrels.txt")),
        ir_measures.read_trec_run(str(theirs)),
    )
    command = (*COMMAND, "--method", "paperrank", "--run", theirs)
    summary = cli_json(*command, "--corpus", corpus)
    found = {name: summary["methods"]["theirs"][own] for name, own in names.items()}
    assert found == pytest.approx({str(measure): value for measure, value in expected.items()})
    assert list(summary["methods"]) == ["paperrank", "theirs"]

    server = services.serve("--corpus", corpus)
    assert cli_json(*command, "--server", server.address)["methods"] == summary["methods"]


def test_our_own_run_gets_the_figures_of_its_method(engine, folder):
    run = replace(read_run(folder / "run.paperrank.txt"), name="again")
    figures = engine.evaluate(replace(REQUEST, runs=[run], shard_size=7))["methods"]
    for measure in ("recall@10", "recall@50", "mrr", "ndcg@10", "relevance-r@10"):
        assert figures["again"][measure] == figures["paperrank"][measure] > 0


def test_a_paper_that_no_method_could_list_earns_nothing(engine, rows):
    lists = [RunQuery(row["query"], [row["query"], row["hidden"][0]["id"]]) for row in rows]
    summary = engine.evaluate(replace(REQUEST, runs=[Run("late", lists)]))
    assert summary["methods"]["late"]["mrr"] == 1
    assert "lists 20 papers that their queries could not see" in summary["setting"]["notices"][0]


def test_a_run_for_other_seeds_gets_a_notice(engine, rows, theirs):
    queries = [
        citewalk.HiddenQuery(row["query"], row["seeds"], [row["hidden"][0]["id"]]) for row in rows
    ]
    given = EvaluationRequest(methods=["cf"], queries=queries, runs=[read_run(theirs)])

    def notices(request):
        return " ".join(engine.evaluate(request)["setting"]["notices"])

    assert not notices(given)
    assert "had the same seeds" in notices(replace(given, max_seeds=1))
    swapped = [replace(it, seeds=it.hidden, hidden=it.seeds) for it in queries]
    assert "lists 20 of its queries' own seeds" in notices(replace(given, queries=swapped))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda run: replace(run, queries=run.queries[1:]), "lacks 1 of the queries"),
        (lambda run: replace(run, queries=run.queries * 2), "twice"),
        (lambda run: replace(run, name="paperrank"), "name in its last column"),
        (lambda run: replace(run, name="../up"), "A run's name is"),
        (lambda run: Run("x", [replace(it, papers=["nope"]) for it in run.queries]), "'nope'"),
    ],
)
def test_a_run_that_would_not_compare_is_refused(engine, theirs, change, message):
    with pytest.raises(citewalk.CitewalkError, match=message):
        engine.evaluate(replace(REQUEST, runs=[change(read_run(theirs))]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("q 0 a 1", "line 1: write it as QUERY Q0"),
        ("q Q0 a 1 0,5 x", "line 1: write it as QUERY Q0"),
        ("q Q0 a 1 nan x", "line 1: write it as QUERY Q0"),
        ("q Q0 a 1 2 x\n\nq Q0 a 2 1 x", "line 3: a is listed twice"),
        ("q Q0 a 1 2 x\nq Q0 b 2 1 y", "must hold one run"),
    ],
)
def test_a_bad_file_names_its_fault(tmp_path, text, message):
    (tmp_path / "run.txt").write_text(text)
    with pytest.raises(citewalk.InvalidInputError, match=message):
        read_run(tmp_path / "run.txt")


def test_each_set_of_parameters_has_its_own_row(engine, corpus, tmp_path):
    def alone(method, **params):
        request = replace(REQUEST, methods=[method], params=params)
        return engine.evaluate(request)["methods"][method]

    varied = ("--param", "damping=0.1", "--param", "damping=0.9", "--output", tmp_path)
    figures = cli_json(*COMMAND, "--method", "paperrank,cf", *varied, "--corpus", corpus)["methods"]
    assert figures == {
        "paperrank:damping=0.1": alone("paperrank", damping=0.1),
        "paperrank:damping=0.9": alone("paperrank", damping=0.9),
        "cf": alone("cf"),
    }
    assert figures["paperrank:damping=0.1"] != figures["paperrank:damping=0.9"]
    assert len(list(tmp_path.glob("run.paperrank_damping=*.txt"))) == 2


def test_so_has_each_for_sentences(text_corpus):
    def figures(*methods, **params):
        request = citewalk.ContextEvaluationRequest(methods=list(methods), params=params, sample=40)
        return citewalk.open(text_corpus).evaluate(request)["methods"]

    both = figures("bm25:b=0", "bm25:b=1")
    assert both == {f"bm25:b={b}": figures("bm25", b=b)["bm25"] for b in (0, 1)}


@pytest.mark.parametrize(
    ("method", "message"),
    [("paperrank:0.5", "as paperrank:damping=0.5"), ("cf:damping=0.5", "parameter 'damping'")],
)
def test_a_methods_own_parameters_are_checked(engine, method, message):
    with pytest.raises(citewalk.InvalidInputError, match=message):
        engine.evaluate(replace(REQUEST, methods=[method]))
