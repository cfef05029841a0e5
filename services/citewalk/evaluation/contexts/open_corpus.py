"""The open-corpus experiment: withhold some papers, and find what their markers cite."""

import dataclasses
import time
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from msgspec import Struct

from citewalk import _native
from citewalk.core import limits
from citewalk.core.errors import NotFoundError
from citewalk.core.validation import check_range
from citewalk.corpus.arrays import Numbers, Sparse, among, numbers
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.view import View
from citewalk.evaluation import exports
from citewalk.evaluation.contexts.markers import (
    Marker,
    by_year,
    choose_test_papers,
    markers_of,
    other_references,
    past_view,
    sampled,
)
from citewalk.evaluation.contexts.passages import context_queries
from citewalk.evaluation.contexts.summary import Summary
from citewalk.evaluation.measures import (
    LIST_LENGTH,
    Answers,
    estimates,
    means,
    paired_tests,
    time_figures,
    typical,
)
from citewalk.evaluation.setting import Setting, describe_setting
from citewalk.evaluation.workload import Plan, Workload, chunks, write_lines
from citewalk.methods.base import Family
from citewalk.methods.registry import by_family, choose_for_context
from citewalk.operations.messages.evaluate import ContextEvaluationRequest
from citewalk.operations.messages.jobs import ROWS_FILE
from citewalk.operations.ranking.rank import ListOptions, Ranker

MARKERS_IN_A_SHARD = {"context": 500, "fusion": 100}
"""Fixed, since a trial run would be timing the building of the indexes."""


class Header(Struct, frozen=True):
    setting: Setting
    answerable: float


class YearOfPapers(Struct, frozen=True):
    """The test papers of one year, which are asked in the corpus as it stood before that year."""

    year: int
    papers: list[int]


class Shard(Struct, frozen=True):
    methods: list[str]
    params: dict[str, float]
    test_papers: list[int] | YearOfPapers
    """One field, so that a worker too old to know `YearOfPapers` refuses the shard."""
    with_references: bool
    markers: list[Marker]


class Row(Struct, frozen=True):
    query: str
    method: str
    answers: list[str]
    citations: list[int]
    ranks: list[int | None]
    top: list[str]
    median_citations: float | None
    seconds: float


class OpenCorpus(Workload[ContextEvaluationRequest, Header, Shard, list[Row]]):
    header_type = Header
    shard_type = Shard
    result_type = list[Row]

    def check(self, request: ContextEvaluationRequest) -> Family:
        return choose_for_context(request.methods, request.params)[0].method.family

    def plan(self, snapshot: Snapshot, request: ContextEvaluationRequest) -> Plan[Header, Shard]:
        choices = choose_for_context(request.methods, request.params)
        View.present(snapshot).check_has_contexts("evaluate-contexts")
        papers = choose_test_papers(snapshot, request)
        groups: list[tuple[list[int] | YearOfPapers, Numbers]] = [(papers.tolist(), papers)]
        if request.past_only:
            years = by_year(snapshot, papers).items()
            groups = [(YearOfPapers(year, own.tolist()), own) for year, own in years]
        markers = [markers_of(_view(snapshot, group), own) for group, own in groups]
        answerable = [marker for own in markers for marker in own if marker.answers]
        if not answerable:
            raise NotFoundError(
                "No marker of the test papers cites a paper that is known without them. "
                "Name other test papers, or import more papers."
                + " --past-only needs papers from earlier years."
                * bool(request.past_only)
            )
        asked = sampled(answerable, request.sample, request.seed)
        check_range(
            "Markers times methods (lower --sample)", len(asked) * len(choices), 1, limits.JOB_ROWS
        )

        drawn = {marker.number for marker in asked}
        shards: list[tuple[Family, Shard]] = []
        for (group, _), own in zip(groups, markers, strict=True):
            for family, chosen in by_family(choices).items():
                size = request.shard_size or MARKERS_IN_A_SHARD.get(family, 100)
                shards += [
                    (family, Shard(chosen.names, chosen.params, group, request.with_references, it))
                    for it in chunks([marker for marker in own if marker.number in drawn], size)
                ]
        total = sum(map(len, markers))
        share = len(answerable) / total
        protocol = (
            f"Each of {sum(len(own) for _, own in groups):,} test papers sees only the years "
            "before its own, less every paper known only through later ones."
            if request.past_only
            else f"The contexts and references of {len(papers):,} test papers are withheld, with "
            "every paper known only through them. Later citing papers are seen."
        ) + (
            f" {share:.0%} of their {total:,} markers have an answer left, and each query is one "
            "of those."
        )
        if request.with_references:
            protocol += " The paper's other references are given as seeds, and are not ranked."
        return Plan(Header(describe_setting(snapshot, protocol, choices, []), share), shards)

    def run(self, snapshot: Snapshot, shard: Shard, deadline: _native.Deadline) -> list[Row]:
        view, rows = _view(snapshot, shard.test_papers), []
        choices = choose_for_context(shard.methods, shard.params)
        queries = context_queries(snapshot, (marker.context for marker in shard.markers), deadline)
        for marker, (citing, query) in zip(shard.markers, queries, strict=True):
            own, answers = numbers([citing]), marker.listed_answers(view)
            if shard.with_references:
                seeds = view.with_versions(other_references(view, citing, marker))
                query = dataclasses.replace(query, seeds=Sparse.ones(seeds))
            for choice in choices:
                start = time.thread_time()
                ranking = Ranker(view, query, ListOptions(LIST_LENGTH, own)).rank(choice)
                top, seconds = ranking.top.numbers, time.thread_time() - start
                rows.append(
                    Row(
                        query=f"{snapshot.ids.take(own)[0]}#{marker.number}",
                        method=choice.name,
                        answers=snapshot.ids.take(answers),
                        citations=view.citers.degrees(answers).tolist(),
                        ranks=_ranks(ranking.allowed, query.seeds.numbers, answers),
                        top=snapshot.ids.take(top),
                        median_citations=typical(view.citers.degrees(top[:10]).tolist()),
                        seconds=seconds,
                    )
                )
        return rows

    def finish(
        self, header: Header, results: Iterable[list[Row]], folder: Path, *, brief: bool
    ) -> None:
        rows: dict[str, list[Row]] = {method: [] for method in header.setting.methods}
        for result in results:
            for row in result:
                rows[row.method].append(row)
        queries = rows[header.setting.methods[0]]
        citations = np.concatenate([row.citations for row in queries])
        answers = {method: _answers(own) for method, own in rows.items()}
        measures = {
            method: found.standard_measures() | found.recall_by_popularity(citations)
            for method, found in answers.items()
        }
        intervals = {method: estimates(found) for method, found in measures.items()}
        recall = {method: found["recall@10"] for method, found in measures.items()}
        summary = Summary(
            setting=header.setting,
            queries=len(queries),
            answerable=header.answerable,
            methods=means(intervals),
            intervals=intervals,
            paired_tests={"recall@10": paired_tests(recall)},
            median_citations={it: typical(row.median_citations for row in rows[it]) for it in rows},
            seconds={it: time_figures([row.seconds for row in rows[it]]) for it in rows},
        )
        exports.write_summary(folder, summary)
        if not brief:
            from citewalk.evaluation.contexts.reports import write_open_corpus_report

            labels = [row.query for row in queries]
            write_lines(folder / ROWS_FILE, (row for own in rows.values() for row in own))
            exports.write_estimates(folder, intervals)
            exports.write_query_measures(folder, labels, measures)
            runs = {method: [row.top for row in own] for method, own in rows.items()}
            exports.write_trec(folder, labels, [row.answers for row in queries], runs)
            write_open_corpus_report(folder, summary, answers)


def _view(snapshot: Snapshot, test_papers: list[int] | YearOfPapers) -> View:
    if isinstance(test_papers, YearOfPapers):
        return past_view(snapshot, test_papers.year, numbers(test_papers.papers))
    return View.present(snapshot).for_testing(numbers(test_papers))


def _ranks(scores: Sparse, barred: Numbers, answers: Numbers) -> list[int | None]:
    is_barred = among(scores.numbers, barred).astype(np.uint8)
    ahead = _native.count_ahead(scores, is_barred, 1, answers)
    return [count + 1 or None for count in ahead.tolist()]


def _answers(rows: list[Row]) -> Answers:
    query = np.repeat(np.arange(len(rows)), [len(row.ranks) for row in rows])
    return Answers(
        len(rows), query, np.array([rank or np.inf for row in rows for rank in row.ranks])
    )
