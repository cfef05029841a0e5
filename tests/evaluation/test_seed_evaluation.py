"""The evaluation's figures against their definitions, worked out with sets and sorted lists."""

import csv
import json
from statistics import mean

import ir_measures
import lxml.html
import pytest
from msgspec.structs import replace

import citewalk
from citewalk import EvaluationRequest, HiddenQuery
from tests.support import oracle
from tests.support.corpora import engine_for

METHODS = ["paperrank", "locrank", "cf", "pathsim-pap"]
REQUEST = EvaluationRequest(
    methods=METHODS, exact=True, sample=25, min_references=12, max_year=1997
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("report")


@pytest.fixture(scope="module")
def summary(engine, folder):
    return engine.evaluate(REQUEST, folder)


@pytest.fixture(scope="module")
def rows(summary, folder):
    return [json.loads(line) for line in (folder / "rows.jsonl").read_text().splitlines()]


class Case:
    def __init__(self, row, papers, engine):
        self.seeds, self.hidden = row["seeds"], [paper["id"] for paper in row["hidden"]]
        self.view = {paper["id"]: paper for paper in oracle.in_view(papers, row["query"])}
        [today] = [oracle.day(paper) for paper in papers if paper["id"] == row["query"]]
        self.future = [paper for paper in papers if (oracle.day(paper) or "") > today]
        found = engine.recommend(self.seeds, row["method"], 1000, row["query"], exact=True)
        self.ranking = [paper.id for paper in found.papers]

    def links(self, paper, others):
        cites = {name: self.view[name]["references"] for name in [paper, *others]}
        return sum(it != paper and (it in cites[paper] or paper in cites[it]) for it in others)

    def within(self, papers, deltas):
        return [paper for paper in papers if self.links(paper, self.seeds) in deltas]

    def recall(self, deltas, k):
        hidden = self.within(self.hidden, deltas)
        found = set(self.within(self.ranking, deltas)[:k])
        return len(found.intersection(hidden)) / len(hidden) if hidden else None

    def relevance(self, paper, kind):
        def citers(papers, *cited):
            return [
                p for p in papers if all(it in p["references"] and it != p["id"] for it in cited)
            ]

        later = citers(self.future, paper)
        earlier = citers(self.view.values(), paper)
        return mean(
            {
                "r": len(citers(later, seed)) / max(len(later), 1),
                "rb": bool(citers(later, seed)),
                "rbd": bool(citers(later, seed)) and not citers(earlier, seed),
            }[kind]
            for seed in self.seeds
        )


@pytest.fixture(scope="module")
def cases(rows, papers, engine):
    return {
        method: [Case(row, papers, engine) for row in rows if row["method"] == method]
        for method in METHODS
    }


def test_random_hide_follows_the_protocol(rows, papers):
    by_id = {paper["id"]: paper for paper in papers}
    assert len({row["query"] for row in rows}) == 25
    for row in rows:
        in_view = {paper["id"] for paper in oracle.in_view(papers, row["query"])}
        references = in_view.intersection(by_id[row["query"]]["references"])
        assert sorted([*row["seeds"], *(it["id"] for it in row["hidden"])]) == sorted(references)
        assert len(row["hidden"]) == int(len(references) / 10 + 0.5)
        assert len(references) >= 12
        assert by_id[row["query"]]["year"] <= 1997


@pytest.mark.parametrize("method", METHODS)
def test_recall_by_delta(summary, cases, method):
    slices = {"": range(999), " delta=0": [0], " delta=3": [3], " delta<=2": range(3)}
    for suffix, deltas in slices.items():
        for k in (10, 50):
            values = [it for case in cases[method] if (it := case.recall(deltas, k)) is not None]
            found = summary["intervals"][method].get(f"recall@{k}{suffix}", {"queries": 0})
            assert found["queries"] == len(values)
            assert not values or found["mean"] == pytest.approx(mean(values))


@pytest.mark.parametrize("kind", ["r", "rb", "rbd"])
def test_relevance_and_its_upper_bound(summary, cases, kind):
    for suffix, deltas in {"": range(999), " delta=0": [0], " delta<=4": range(5)}.items():
        reached, bounds = [], []
        for case in cases["cf"]:
            candidates = case.within(case.view.keys() - case.seeds, deltas)
            value = {paper: case.relevance(paper, kind) for paper in candidates}
            reached.append(sum(value[it] for it in case.within(case.ranking, deltas)[:20]) / 20)
            bounds.append(sum(sorted(value.values())[-20:]) / 20)
        found = summary["methods"]["cf"]
        assert found[f"relevance-{kind}@20{suffix}"] == pytest.approx(mean(reached))
        assert found[f"relevance-{kind}@20{suffix} upper bound"] == pytest.approx(mean(bounds))


def test_proj_degrees_and_shared_metadata(summary, cases):
    hidden = [(case, paper) for case in cases["cf"] for paper in case.hidden]
    degrees = [min(case.links(paper, case.seeds + case.hidden), 15) for case, paper in hidden]
    counts = [degrees.count(degree) for degree in range(max(degrees) + 1)]
    assert summary["proj_degrees"]["hidden_papers"] == counts
    common = max(degrees, key=degrees.count)
    found = [
        p in case.ranking[:10] for (case, p), d in zip(hidden, degrees, strict=True) if d == common
    ]
    assert summary["proj_degrees"]["recall_at_10"]["cf"][common] == pytest.approx(mean(found))

    loose = [(case, paper) for case, paper in hidden if case.links(paper, case.seeds) <= 2]
    shares = [
        any(
            set(case.view[paper]["authors"]) & set(case.view[seed]["authors"])
            for seed in case.seeds
        )
        for case, paper in loose
    ]
    assert summary["loosely_connected"]["of hidden papers"] == len(loose) / len(hidden)
    assert summary["loosely_connected"]["authors"] == pytest.approx(mean(shares))


def test_differences(summary, cases):
    def found(method):
        return {
            (position, paper)
            for position, case in enumerate(cases[method])
            for paper in case.within(case.ranking, range(3))[:10]
            if paper in case.hidden
        }

    table = summary["differences"]["delta<=2"]
    assert table["cf"]["cf"] == len(found("cf")) > 0
    assert table["cf"]["pathsim-pap"] == len(found("cf") - found("pathsim-pap"))


@pytest.mark.parametrize("method", METHODS)
def test_trec_files_give_the_same_figures_in_ir_measures(summary, folder, method):
    names = {"R@10": "recall@10", "R@50": "recall@50", "RR": "mrr", "nDCG@10": "ndcg@10"}
    theirs = ir_measures.calc_aggregate(
        map(ir_measures.parse_measure, names),
        ir_measures.read_trec_qrels(str(folder / "qrels.txt")),
        ir_measures.read_trec_run(str(folder / f"run.{method}.txt")),
    )
    ours = {name: summary["methods"][method][own] for name, own in names.items()}
    assert {str(measure): value for measure, value in theirs.items()} == pytest.approx(ours)


def test_the_report_is_one_file_with_every_table_and_figure(summary, folder):
    page = lxml.html.parse(folder / "report.html")
    captions = " ".join(page.xpath("//figcaption/text()"))
    for name in ["Table 1", "Tables 2 and 3", "Section 5.1", "Figures 2 and 3"]:
        assert name in captions
    assert all(f"Table {number}." in captions for number in (4, 6, 7, 8, 9))
    assert all(f"Figure {number}." in captions for number in (5, 6, 8, 9))
    assert all(link.startswith(("data:", "#")) for link in page.xpath("//@src | //@href"))
    with (folder / "report.csv").open() as file:
        table = {
            (row["method"], row["measure"]): float(row["mean"]) for row in csv.DictReader(file)
        }
    assert table["cf", "recall@10"] == summary["methods"]["cf"]["recall@10"]


def test_the_seed_alone_decides_the_figures(engine, summary):
    def figures(**changes):
        return engine.evaluate(replace(REQUEST, **changes)) | {"seconds": None}

    assert figures(shard_size=1) == figures(shard_size=7) == summary | {"seconds": None}
    assert figures(seed=1)["methods"] != summary["methods"]


def test_forward_push_gives_nearly_the_exact_figures(engine, summary):
    pushed = engine.evaluate(replace(REQUEST, exact=False))["methods"]["paperrank"]
    for measure in ("recall@10", "recall@50 delta<=2", "relevance-rb@10 delta=0"):
        assert pushed[measure] == pytest.approx(summary["methods"]["paperrank"][measure], abs=0.03)


def test_awkward_ids_stay_text_and_one_query_is_enough(tmp_path):
    formula, spaced = "=HYPERLINK(1)", "a b%"
    papers = [
        {"id": name, "year": 2000, "references": ["seed"]} for name in (formula, spaced, "seed")
    ]
    request = EvaluationRequest(methods=["all"], queries=[HiddenQuery(formula, ["seed"], [spaced])])
    summary = engine_for(tmp_path / "corpus", papers).evaluate(request, tmp_path)
    assert summary["methods"]["paperrank"]["recall@10"] == 1
    assert (tmp_path / "qrels.txt").read_text() == f"{formula} 0 a%20b%25 1\n"
    assert f"\n'{formula},paperrank," in (tmp_path / "rows.csv").read_text()


def test_too_few_possible_queries_is_a_notice(engine):
    summary = engine.evaluate(EvaluationRequest(methods=["cf"], max_year=1993))
    assert f"only {summary['queries']} possible queries" in summary["setting"]["notices"][0]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (lambda a, b, c: {"min_references": 150}, "Lower --min-references"),
        (lambda a, b, c: {"min_references": 300}, "min_references must be from 2 to 200"),
        (lambda a, b, c: {"methods": ["all"], "sample": 100_000}, "Queries times methods"),
        (lambda a, b, c: {"queries": [HiddenQuery(c, [a], ["nope"])]}, "Query 1 .* 'nope'"),
        (lambda a, b, c: {"queries": [HiddenQuery(b, [a], [c])]}, "not published before it"),
        (lambda a, b, c: {"queries": [HiddenQuery(c, [a, b], [b])]}, "that are its seeds"),
        (lambda a, b, c: {"queries": [HiddenQuery(c, [a], [b])], "min_year": 1}, "Leave them out"),
    ],
)
def test_bad_requests_say_what_to_do(engine, papers, fields, message):
    in_order = [paper["id"] for paper in papers if paper["year"]][::150]
    with pytest.raises(citewalk.CitewalkError, match=message):
        engine.evaluate(EvaluationRequest(**{"methods": ["cf"]} | fields(*in_order)))
