"""The queries of an evaluation: drawn at random, or given."""

import random
from collections import Counter
from typing import NamedTuple

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from citewalk.core.errors import InvalidInputError, NotFoundError
from citewalk.core.validation import some_of
from citewalk.corpus.arrays import Numbers, Sparse, numbers
from citewalk.corpus.lookup import require_papers
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.view import View
from citewalk.evaluation.seeds.query_text import WHOLE_TEXT, query_text
from citewalk.methods.query import Query, WorkText
from citewalk.operations.messages.evaluate import DEFAULT_SAMPLE, EvaluationRequest, HiddenQuery


class TrialInputs(NamedTuple):
    """A trial as `recommend` would put it to a method, and its answers as a list names them."""

    view: View
    query: Query
    excluded: Numbers
    hidden: Numbers


class Trial(Struct, frozen=True, array_like=True):
    """A query in one snapshot's numbers, each list in rising order."""

    label: str
    paper: int
    seeds: list[int]
    hidden: list[int]
    excluded: list[int] = field(default_factory=list)
    """References that are neither given nor sought, and may not fill the list."""
    text_words: int | None = None
    """How much of the paper's text is given, as `query_text` takes it. None gives none."""

    def posed(self, snapshot: Snapshot) -> TrialInputs:
        view = View.as_of(snapshot, self.paper)
        seeds = Sparse.ones(view.with_versions(numbers(self.seeds)))
        text = "" if self.text_words is None else query_text(snapshot, self.paper, self.text_words)
        hidden = np.unique(view.listed_as(numbers(self.hidden)))
        query = Query(seeds, about=WorkText.of(text) if text else WorkText())
        return TrialInputs(view, query, numbers(self.excluded), hidden)


def choose_trials(snapshot: Snapshot, request: EvaluationRequest) -> tuple[list[Trial], list[str]]:
    """The trials, and a notice if there are fewer than were asked for."""
    if request.queries:
        trials = _given(snapshot, request.queries, request.max_seeds)
        wanted = request.sample or len(trials)
        kept = random.Random(request.seed).sample(range(len(trials)), min(wanted, len(trials)))
        trials = [trials[position] for position in sorted(kept)]
    else:
        wanted = request.sample or DEFAULT_SAMPLE
        trials = _random_hide(snapshot, request, wanted)
    if request.max_seeds is not None:
        trials = [_with_fewer_seeds(trial, request.max_seeds, request.seed) for trial in trials]
    if request.with_text:
        trials = [replace(trial, text_words=request.text_words or WHOLE_TEXT) for trial in trials]
    short = f"There are only {len(trials):,} possible queries, not {wanted:,}. All were used."
    return trials, [short] if len(trials) < wanted else []


def references_in_view(snapshot: Snapshot, paper: int) -> list[int]:
    """The works that a paper cites and that its own view has, each once."""
    view, listed = View.as_of(snapshot, paper), snapshot.references.entries(numbers([paper]))[1]
    references: list[int] = np.unique(view.listed_as(listed[view.has(listed)])).tolist()
    return references


def _with_fewer_seeds(trial: Trial, most: int, seed: int) -> Trial:
    kept = random.Random(f"{seed} {trial.label}").sample(trial.seeds, min(most, len(trial.seeds)))
    return replace(trial, seeds=sorted(kept))


def _random_hide(snapshot: Snapshot, request: EvaluationRequest, wanted: int) -> list[Trial]:
    least, most = request.reference_range
    span = View.present(snapshot).span_of_years(request.min_year or 1, request.max_year or 9999)
    papers = np.arange(*span, dtype=np.uint32)
    candidates = papers[snapshot.references.degrees(papers) >= least].tolist()
    random.Random(request.seed).shuffle(candidates)

    trials = []
    for paper in candidates:
        references = references_in_view(snapshot, paper)
        if least <= len(references) <= most:
            [label] = snapshot.ids.take(numbers([paper]))
            # Seeded by the paper, so that what it hides does not depend on the other queries.
            rng = random.Random(f"{request.seed} {label}")
            hidden = set(rng.sample(references, max(1, (len(references) + 5) // 10)))
            trials.append(Trial(label, paper, sorted(set(references) - hidden), sorted(hidden)))
            if len(trials) == wanted:
                break
    if not trials:
        raise NotFoundError(
            f"No paper of those years has {least} to {most} references in the corpus. "
            "Lower --min-references, or widen the years."
        )
    return trials


def _given(snapshot: Snapshot, queries: list[HiddenQuery], max_seeds: int | None) -> list[Trial]:
    """Trials for given queries. One that does not fit is refused, not silently dropped."""
    trials, uses = [], Counter[str]()
    for position, query in enumerate(queries, 1):
        where = f"Query {position} ({query.query!r})"
        known = query.known or []
        names = [query.query, *query.seeds, *known, *query.hidden]
        found = require_papers(snapshot, names, f"{where} names papers")
        papers = dict(zip(names, found.tolist(), strict=True))
        view = View.as_of(snapshot, papers[query.query])
        if late := [name for name in names[1:] if papers[name] not in view]:
            raise InvalidInputError(
                f"{where} names papers not published before it: {some_of(late)}. Its own versions "
                "and the papers that cite it count as later."
            )
        seeds = {papers[name] for name in query.seeds + known[:max_seeds]}
        excluded = {papers[name] for name in known} - seeds
        if both := [name for name in query.hidden if papers[name] in seeds | excluded]:
            raise InvalidInputError(f"{where} hides papers that are its seeds: {some_of(both)}.")
        uses[query.query] += 1
        label = query.query if uses[query.query] == 1 else f"{query.query}#{uses[query.query]}"
        hidden = sorted({papers[name] for name in query.hidden})
        trials.append(Trial(label, papers[query.query], sorted(seeds), hidden, sorted(excluded)))
    return trials
