"""The open-corpus experiment: withhold some papers, and find what their markers cite."""

import dataclasses
import time
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from msgspec import Struct, field

from citewalk import _native
from citewalk.core import limits
from citewalk.core.errors import InvalidInputError, NotFoundError
from citewalk.core.validation import check_range
from citewalk.corpus.arrays import Numbers, Sparse, among, numbers
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.view import View
from citewalk.evaluation import exports
from citewalk.evaluation.contexts.calibration import Judged, calibration_of
from citewalk.evaluation.contexts.markers import (
    Marker,
    by_year,
    choose_test_papers,
    markers_of,
    other_references,
    past_view,
    sampled,
    with_its_group,
)
from citewalk.evaluation.contexts.passages import bare, context_queries
from citewalk.evaluation.contexts.summary import SEVERAL, Summary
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
from citewalk.methods.context import naive_bayes, rocchio
from citewalk.methods.registry import by_family, choose_for_context
from citewalk.operations.messages.evaluate import ContextEvaluationRequest
from citewalk.operations.messages.jobs import ROWS_FILE
from citewalk.operations.ranking.rank import ListOptions, Ranker
from citewalk.operations.results.confidence import JUDGED, confidences

MARKERS_IN_A_SHARD = {"context": 500, "fusion": 100}
"""Fixed, since a trial run would be timing the building of the indexes."""
NEED_SENTENCES = (naive_bayes.METHOD.name, rocchio.METHOD.name)


class Header(Struct, frozen=True):
    setting: Setting
    answerable: float


class YearOfPapers(Struct, frozen=True):
    """The test papers of one year, which are asked in the corpus as it stood before that year."""

    year: int
    papers: list[int]


class Conditions(Struct, frozen=True, kw_only=True):
    """What a query is given, and what is measured. The fields are those of the request."""

    with_references: bool = False
    without_sentences: bool = False
    bare: bool = False
    calibration: bool = False

    @classmethod
    def of(cls, request: ContextEvaluationRequest) -> "Conditions":
        return cls(**{name: bool(getattr(request, name)) for name in cls.__struct_fields__})

    @property
    def encoded(self) -> "bool | Conditions":
        """Only `with_references` if the others are off, which is all that an older worker reads."""
        is_plain = self == Conditions(with_references=self.with_references)
        return self.with_references if is_plain else self


_PROTOCOL = {
    "with_references": "The paper's other references are given as seeds, and are not ranked.",
    "without_sentences": "Every citing sentence is withheld from the indexes.",
    "bare": "A query is its sentence alone, with no neighbours, title or abstract.",
    "calibration": "Markers with no answer are asked too, in proportion, for the calibration.",
}


class Shard(Struct, frozen=True):
    methods: list[str]
    params: dict[str, float]
    test_papers: list[int] | YearOfPapers
    """One field, so that a worker too old to know `YearOfPapers` refuses the shard."""
    conditions: bool | Conditions = field(name="with_references")
    """Likewise."""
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
    other_markers: int = 0
    """At how many other places its sentence cites."""
    confidences: list[float] | None = None
    """Of the first ten, if this row counts for the calibration."""
    cited: list[bool] | None = None
    """Whether each of those is cited at the marker's place."""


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
        conditions = Conditions.of(request)
        if conditions.calibration:
            others = [marker for own in markers for marker in own if not marker.answers]
            wanted = round(len(others) * len(asked) / len(answerable))
            asked = asked + sampled(others, wanted, request.seed)
        if conditions.without_sentences and (
            needy := [it.name for it in choices if it.method.name in NEED_SENTENCES]
        ):
            raise InvalidInputError(
                f"Without sentences, leave out the methods that need them: {', '.join(needy)}."
            )
        check_range(
            "Markers times methods (lower --sample)", len(asked) * len(choices), 1, limits.JOB_ROWS
        )

        drawn = {marker.number for marker in asked}
        shards: list[tuple[Family, Shard]] = []
        for (group, _), own in zip(groups, markers, strict=True):
            for family, chosen in by_family(choices).items():
                size = request.shard_size or MARKERS_IN_A_SHARD.get(family, 100)
                shards += [
                    (family, Shard(chosen.names, chosen.params, group, conditions.encoded, it))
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
        protocol += "".join(f" {text}" for it, text in _PROTOCOL.items() if getattr(conditions, it))
        return Plan(Header(describe_setting(snapshot, protocol, choices, []), share), shards)

    def run(self, snapshot: Snapshot, shard: Shard, deadline: _native.Deadline) -> list[Row]:
        view, rows, given = _view(snapshot, shard.test_papers), [], shard.conditions
        given = Conditions(with_references=given) if isinstance(given, bool) else given
        view = dataclasses.replace(view, with_sentences=not given.without_sentences)
        choices = choose_for_context(shard.methods, shard.params)
        queries = context_queries(snapshot, (marker.context for marker in shard.markers), deadline)
        for marker, (citing, query) in zip(shard.markers, queries, strict=True):
            own, answers = numbers([citing]), marker.listed_answers(view)
            # A place counts once for the calibration, with the answers of all its markers.
            place = with_its_group(view, marker)
            is_judged = given.calibration and place.number == marker.number
            if not (marker.answers or is_judged):
                continue
            if given.bare:
                query = bare(query)
            if given.with_references:
                seeds = view.with_versions(
                    other_references(view, citing, place if given.calibration else marker)
                )
                query = dataclasses.replace(query, seeds=Sparse.ones(seeds))
            for choice in choices:
                start = time.thread_time()
                ranking = Ranker(view, query, ListOptions(LIST_LENGTH, own)).rank(choice)
                top, seconds = ranking.top.numbers, time.thread_time() - start
                judged = Sparse(top[:JUDGED], ranking.top.values[:JUDGED])
                chances = (
                    confidences(view, query, choice, ranking.allowed, judged) if is_judged else None
                )
                cited = among(judged.numbers, place.listed_answers(view)).tolist()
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
                        other_markers=len(query.passage.other_markers),
                        confidences=chances,
                        cited=None if chances is None else cited,
                    )
                )
        return rows

    def finish(
        self, header: Header, results: Iterable[list[Row]], folder: Path, *, brief: bool
    ) -> None:
        asked: dict[str, list[Row]] = {method: [] for method in header.setting.methods}
        for result in results:
            for row in result:
                asked[row.method].append(row)
        rows = {method: [row for row in own if row.answers] for method, own in asked.items()}
        queries = rows[header.setting.methods[0]]
        citations = np.concatenate([row.citations for row in queries])
        answers = {method: _answers(own) for method, own in rows.items()}
        has_others = np.array([row.other_markers > 0 for row in queries for _ in row.answers])
        measures = {
            method: found.standard_measures()
            | found.recall_by_popularity(citations)
            | {f"recall@{k} {SEVERAL}": found.only(has_others).recall(k) for k in (1, 10)}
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
            calibration={
                method: calibration_of(lists)
                for method, own in asked.items()
                if (lists := _judged(own))
            },
        )
        exports.write_summary(folder, summary)
        if not brief:
            from citewalk.evaluation.contexts.reports import write_open_corpus_report

            labels = [row.query for row in queries]
            write_lines(folder / ROWS_FILE, (row for own in asked.values() for row in own))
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


def _judged(rows: list[Row]) -> list[Judged]:
    return [Judged(it.confidences, it.cited or []) for it in rows if it.confidences is not None]


def _answers(rows: list[Row]) -> Answers:
    query = np.repeat(np.arange(len(rows)), [len(row.ranks) for row in rows])
    return Answers(
        len(rows), query, np.array([rank or np.inf for row in rows for rank in row.ranks])
    )
