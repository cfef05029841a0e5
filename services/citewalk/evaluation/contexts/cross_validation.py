"""The naive Bayes paper's experiment: error by band and k, sweeps of m and l, and time."""

import random
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from citewalk import _native
from citewalk.core.errors import InvalidInputError, NotFoundError
from citewalk.corpus.arrays import Sparse, numbers
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.text.bayes import BayesCounts
from citewalk.corpus.view import View
from citewalk.evaluation.contexts.bands import BANDS, FOLDS, FoldName, fold_of
from citewalk.evaluation.contexts.errors import (
    L_VALUES,
    M_VALUES,
    SWEEP,
    BandSize,
    Header,
    ShardResult,
    write_results,
)
from citewalk.evaluation.contexts.passages import context_queries
from citewalk.evaluation.setting import describe_setting
from citewalk.evaluation.workload import Plan, Workload, chunks
from citewalk.methods.base import Family
from citewalk.methods.context import naive_bayes
from citewalk.methods.context.naive_bayes import BayesParams
from citewalk.methods.parameters import set_parameters
from citewalk.methods.query import Query
from citewalk.methods.registry import choose_for_context
from citewalk.operations.messages.evaluate import ContextEvaluationRequest

CONTEXTS_IN_A_SHARD = 2000
TIMED_CONTEXTS = 25
SPLIT_WARNING = (
    "Split by context, one citing paper is on both sides of the split, with its global context "
    "and its overlapping sentences. That leaks, and flatters the error."
)


class Shard(Struct, frozen=True):
    fold: FoldName
    params: dict[str, float]
    contexts: list[int]


class CrossValidation(Workload[ContextEvaluationRequest, Header, Shard, ShardResult]):
    header_type = Header
    shard_type = Shard
    result_type = ShardResult

    def check(self, request: ContextEvaluationRequest) -> Family:
        choices = choose_for_context(request.methods, request.params)
        if [choice.name for choice in choices] != [naive_bayes.METHOD.name]:
            raise InvalidInputError(
                "The paper's experiment is for --method naive-bayes alone, with one value for "
                "each --param."
            )
        return "context"

    def plan(self, snapshot: Snapshot, request: ContextEvaluationRequest) -> Plan[Header, Shard]:
        View.present(snapshot).check_has_contexts("evaluate-contexts")
        by_context, sizes = request.split == "context", {}
        shards: list[tuple[Family, Shard]] = []
        for band in BANDS:
            for number in range(FOLDS):
                name = FoldName(band, number, by_context, request.seed)
                fold = fold_of(snapshot, name)
                test = fold.test.tolist()
                if request.sample:
                    kept = set(
                        random.Random(request.seed).sample(
                            test, min(len(test), -(-request.sample // FOLDS))
                        )
                    )
                    test = [context for context in test if context in kept]
                parts = chunks(test, request.shard_size or CONTEXTS_IN_A_SHARD)
                shards += [("context", Shard(name, request.params, part)) for part in parts]
            if fold.classes:
                sizes[band] = BandSize(fold.classes, len(fold.training) + len(fold.test))
        if not shards:
            raise NotFoundError("No paper is cited in two contexts. Import more contexts.")
        split = "context" if by_context else "citing paper"
        protocol = f"{FOLDS}-fold cross-validation with seed {request.seed}, split by {split}."
        notices = [SPLIT_WARNING] if by_context else []
        setting = describe_setting(
            snapshot, protocol, choose_for_context(request.methods, request.params), notices
        )
        return Plan(Header(setting, sizes), shards)

    def run(self, snapshot: Snapshot, shard: Shard, deadline: _native.Deadline) -> ShardResult:
        counts, texts = fold_of(snapshot, shard.fold).counts, snapshot.text.texts
        params = set_parameters(BayesParams, shard.params)
        settings = [(params.m, params.l), *SWEEP]
        result = ShardResult(shard.fold.band, shard.fold.fold, [], [], [], [])
        for context, (citing, query) in zip(
            shard.contexts, context_queries(snapshot, shard.contexts, deadline), strict=True
        ):
            deadline.check()
            cache = query.about.cache
            if not cache:
                cache["admitted"] = _admitted(counts, query, params, settings)
            scores = naive_bayes.local_stage(counts, query.passage, counts.classes, params)
            answer = int(texts.cited[context])
            result.ranks.append(_ranks(scores, cache["admitted"], answer))
            result.citing.extend(snapshot.ids.take(numbers([citing])))
            result.cited.extend(snapshot.ids.take(numbers([answer])))
            if len(result.seconds) < TIMED_CONTEXTS:
                result.seconds.append(_stage_times(counts, query, params))
        return result

    def finish(
        self, header: Header, results: Iterable[ShardResult], folder: Path, *, brief: bool
    ) -> None:
        summary = write_results(folder, header, list(results), brief=brief)
        if not brief:
            from citewalk.evaluation.contexts.reports import write_cross_validation_report

            write_cross_validation_report(folder, summary)


def _admitted(
    counts: BayesCounts, query: Query, params: BayesParams, settings: list[tuple[int, int]]
) -> np.ndarray:
    """For each m and l, which of the classes the global stage keeps."""
    most = replace(params, m=max(m for m, _ in settings), l=max(size for _, size in settings))
    words = naive_bayes.top_words(counts, query.about.tokens, most)
    in_order = {
        m: naive_bayes.global_stage(
            counts, Sparse(words.numbers[:m], words.values[:m]), most
        ).numbers
        for m in {m for m, _ in settings}
    }
    admitted = np.zeros((len(settings), len(counts.classes)), bool)
    for row, (m, size) in zip(admitted, settings, strict=True):
        kept = in_order[m][:size]
        row[np.searchsorted(counts.classes, kept) if len(kept) else slice(None)] = True
    return admitted


def _ranks(scores: Sparse, admitted: np.ndarray, answer: int) -> list[int]:
    """The answer's rank under each setting, or 0 where it is not a candidate."""
    in_order, _ = _native.top(scores, len(scores.numbers), numbers([]))
    if not len(found := np.flatnonzero(in_order == answer)):
        return [0] * len(admitted)
    so_far = admitted[:, np.searchsorted(scores.numbers, in_order[: found[0] + 1])]
    ranks: list[int] = (so_far.sum(axis=1) * so_far[:, -1]).tolist()
    return ranks


def _stage_times(counts: BayesCounts, query: Query, params: BayesParams) -> list[float]:
    """The top words, the global stage for each m (with l = 30), the local for each l (m = 30)."""
    tokens = query.about.tokens
    stages: list[Callable[[], object]] = [partial(naive_bayes.top_words, counts, tokens, params)]
    for m in M_VALUES:
        words = naive_bayes.top_words(counts, tokens, replace(params, m=m))
        stages.append(partial(naive_bayes.global_stage, counts, words, replace(params, l=30)))
    for size in L_VALUES:
        classes = naive_bayes.candidates(counts, tokens, replace(params, m=30, l=size))
        stages.append(partial(naive_bayes.local_stage, counts, query.passage, classes, params))
    seconds = []
    for stage in stages:
        stage()  # Otherwise the first of each kind would pay for filling the cache.
        start = time.thread_time()
        stage()
        seconds.append(time.thread_time() - start)
    return seconds
