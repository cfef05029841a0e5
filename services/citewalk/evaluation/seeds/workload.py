"""The evaluation as a plan, shards and a report."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace

from citewalk._native import Deadline, ExactBatch
from citewalk.core import limits
from citewalk.core.errors import InvalidInputError
from citewalk.core.validation import check_range, some_of
from citewalk.corpus.arrays import numbers
from citewalk.corpus.snapshot import Snapshot
from citewalk.evaluation import exports
from citewalk.evaluation.seeds.queries import Trial, choose_trials
from citewalk.evaluation.seeds.results import Results
from citewalk.evaluation.seeds.runs import as_choice, run_lists
from citewalk.evaluation.seeds.summary import summarise
from citewalk.evaluation.seeds.trial import Facts, Outcome, TrialRunner, outcomes
from citewalk.evaluation.setting import Setting, describe_setting
from citewalk.evaluation.workload import (
    LARGEST_TIMED_SHARD,
    Plan,
    Workload,
    chunks,
    timed_size,
    write_lines,
)
from citewalk.methods.base import Family
from citewalk.methods.registry import Choice, by_family, choose
from citewalk.operations.messages.evaluate import DEFAULT_SAMPLE, EvaluationRequest
from citewalk.operations.messages.jobs import ROWS_FILE


class WrappedTrials(Struct, frozen=True):
    """Trials with text or exclusions. Older workers refuse this, but would ignore those fields."""

    trials: list[Trial]


class Shard(Struct, frozen=True):
    methods: list[str]
    params: dict[str, float]
    exact: bool
    with_facts: bool
    trials: list[Trial] | WrappedTrials
    runs: dict[str, list[list[int]]] = field(default_factory=dict)
    """By its name, a run's papers for each trial."""

    def holding(self, trials: list[Trial]) -> "Shard":
        has_new_fields = any(it.excluded or it.text_words is not None for it in trials)
        return replace(self, trials=WrappedTrials(trials) if has_new_fields else trials)


class ShardResult(Struct, frozen=True):
    facts: list[Facts]
    outcomes: list[Outcome]


class SeedEvaluation(Workload[EvaluationRequest, Setting, Shard, ShardResult]):
    header_type = Setting
    shard_type = Shard
    result_type = ShardResult

    def check(self, request: EvaluationRequest) -> Family:
        choices = choose(request.methods, request.params)
        queries = request.sample or len(request.queries) or DEFAULT_SAMPLE
        names = [it.name for it in choices] + [run.name for run in request.runs or ()]
        check_range("Queries times methods", queries * len(names), 1, limits.JOB_ROWS)
        if repeated := [name for name in names if names.count(name) > 1]:
            raise InvalidInputError(
                f"The run {repeated[0]} has the name of a method or of another run. Change the "
                "name in its last column."
            )
        _check_needs(request, choices)
        return choices[0].method.family

    def plan(self, snapshot: Snapshot, request: EvaluationRequest) -> Plan[Setting, Shard]:
        choices = choose(request.methods, request.params)
        trials, notices = choose_trials(snapshot, request)
        shards: list[tuple[Family, Shard]] = []
        for family, members in by_family(choices).items():
            empty = Shard(members.names, members.params, request.exact, not shards, [])
            size = request.shard_size or timed_size(trials, partial(self._try, snapshot, empty))
            if request.exact and family == "walk" and not request.shard_size:
                size += -size % ExactBatch.SIZE
            shards += [(family, empty.holding(part)) for part in chunks(trials, size)]
        if request.with_text:
            notices += _text_notices(snapshot, request, trials, choices)
        setting = describe_setting(
            snapshot, _protocol(request), choices, notices, with_text=bool(request.with_text)
        )
        for run in request.runs or ():
            lists, remarks = run_lists(snapshot, run, trials)
            size = request.shard_size or LARGEST_TIMED_SHARD
            shards += [
                (
                    shards[0][0],
                    Shard([], {}, request.exact, False, [], {run.name: papers}).holding(part),
                )
                for part, papers in zip(chunks(trials, size), chunks(lists, size), strict=True)
            ]
            setting.methods.append(run.name)
            setting.notices.extend(remarks)
        if request.runs and request.max_seeds is not None:
            setting.notices.append(
                "--max-seeds does not change a run, which compares only if it had the same seeds."
            )
        return Plan(setting, shards)

    def _try(self, snapshot: Snapshot, empty: Shard, trial: Trial) -> None:
        self.run(snapshot, empty.holding([trial]), Deadline())

    def run(self, snapshot: Snapshot, shard: Shard, deadline: Deadline) -> ShardResult:
        choices, result = choose(shard.methods, shard.params), ShardResult([], [])
        held = shard.trials.trials if isinstance(shard.trials, WrappedTrials) else shard.trials
        for name, lists in shard.runs.items():
            for trial, papers in zip(held, lists, strict=True):
                runner, choice = TrialRunner(snapshot, trial), as_choice(name, papers)
                result.outcomes.extend(outcomes([runner], choice, shard.exact, deadline))
        for trials in chunks(held, ExactBatch.SIZE) if choices else ():
            runners = [TrialRunner(snapshot, trial) for trial in trials]
            if shard.with_facts:
                result.facts.extend(runner.facts() for runner in runners)
            for choice in choices:
                result.outcomes.extend(outcomes(runners, choice, shard.exact, deadline))
        return result

    def finish(
        self, header: Setting, results: Iterable[ShardResult], folder: Path, *, brief: bool
    ) -> None:
        facts: list[Facts] = []
        by_method: dict[str, list[Outcome]] = {method: [] for method in header.methods}
        for result in results:
            facts += result.facts
            for outcome in result.outcomes:
                by_method[outcome.method].append(outcome)
        gathered = Results(facts, by_method)
        summary = summarise(header, gathered)
        exports.write_summary(folder, summary)
        if not brief:
            from citewalk.evaluation.seeds.report import write_report

            exports.write_estimates(folder, summary.intervals)
            _write_rows(folder, gathered)
            write_report(folder, summary, gathered)


def _check_needs(request: EvaluationRequest, choices: list[Choice]) -> None:
    lacks_seeds = request.max_seeds == 0 or not all(it.seeds or it.known for it in request.queries)
    for choice in choices:
        if choice.method.needs == "text" and not request.with_text:
            raise InvalidInputError(f"{choice.name} needs text. Add --with-text.")
        if lacks_seeds and not choice.method.uses_text:
            raise InvalidInputError(
                f"{choice.name} needs seeds, and some queries have none. Compare methods that "
                "read text, such as fusion and text-bm25."
            )


def _text_notices(
    snapshot: Snapshot, request: EvaluationRequest, trials: list[Trial], choices: list[Choice]
) -> list[str]:
    notices = []
    if others := [it.name for it in choices if not it.method.uses_text]:
        notices.append(f"These methods read no text, and had only the seeds: {some_of(others)}.")
    bare = sum(not it for it in snapshot.abstracts.take(numbers(it.paper for it in trials)))
    if bare and not request.text_words:
        notices.append(f"{bare:,} of the queries have no abstract, and gave only their title.")
    return notices


def _protocol(request: EvaluationRequest) -> str:
    solver = "Walks are exact." if request.exact else "Walks use forward push."
    if request.max_seeds is not None:
        solver = f"Each query keeps at most {request.max_seeds} of its seeds. {solver}"
    if any(query.known for query in request.queries):
        solver = f"Known papers that are not seeds are excluded. {solver}"
    if request.with_text:
        words = request.text_words
        text = f"{words} words of its title" if words else "its title and abstract"
        solver = f"Each query gives {text}. {solver}"
    if request.queries:
        drawn = f", drawn with seed {request.seed}" if request.sample else ""
        return f"Given queries{drawn}. {solver}"
    least, most = request.reference_range
    years = f"{request.min_year or 'the first year'} to {request.max_year or 'the last'}"
    return (
        f"Random hide with seed {request.seed}: papers from {years} with {least} to {most} "
        f"references, a tenth of them hidden. {solver}"
    )


def _write_rows(folder: Path, results: Results) -> None:
    facts, by_method = results.facts, results.outcomes
    write_lines(
        folder / ROWS_FILE,
        (
            {
                "query": query.query,
                "method": method,
                "seeds": query.seeds,
                "hidden": query.hidden,
                "ranks": [rank or None for rank in rows[position].ranks],
                "top": rows[position].top,
                "seconds": rows[position].seconds,
            }
            for position, query in enumerate(facts)
            for method, rows in by_method.items()
        ),
    )
    labels = [query.query for query in facts]
    exports.write_query_measures(folder, labels, results.measures)
    exports.write_trec(
        folder,
        labels,
        [[paper.id for paper in query.hidden] for query in facts],
        {method: [row.top for row in rows] for method, rows in by_method.items()},
    )
