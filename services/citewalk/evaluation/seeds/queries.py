"""The queries of an evaluation: drawn at random, or given."""

import random
from collections import Counter

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from citewalk.core.errors import InvalidInputError, NotFoundError
from citewalk.core.validation import some_of
from citewalk.corpus.arrays import Numbers, Sparse, numbers
from citewalk.corpus.lookup import require_papers
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.view import View
from citewalk.operations.messages.evaluate import DEFAULT_SAMPLE, EvaluationRequest, HiddenQuery


class Trial(Struct, frozen=True, array_like=True):
    """A query in one snapshot's numbers, each list in rising order."""

    label: str
    paper: int
    seeds: list[int]
    hidden: list[int]

    def posed(self, snapshot: Snapshot) -> tuple[View, Sparse, Numbers]:
        """Its view, its seeds as `recommend` takes them, and its answers as a list names them."""
        view = View.as_of(snapshot, self.paper)
        seeds = Sparse.ones(view.with_versions(numbers(self.seeds)))
        return view, seeds, np.unique(view.listed_as(numbers(self.hidden)))


def choose_trials(snapshot: Snapshot, request: EvaluationRequest) -> tuple[list[Trial], list[str]]:
    """The trials, and a notice if there are fewer than were asked for."""
    if request.queries:
        trials = _given(snapshot, request.queries)
        wanted = request.sample or len(trials)
        kept = random.Random(request.seed).sample(range(len(trials)), min(wanted, len(trials)))
        trials = [trials[position] for position in sorted(kept)]
    else:
        wanted = request.sample or DEFAULT_SAMPLE
        trials = _random_hide(snapshot, request, wanted)
    if request.max_seeds:
        trials = [_with_fewer_seeds(trial, request.max_seeds, request.seed) for trial in trials]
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


def _given(snapshot: Snapshot, queries: list[HiddenQuery]) -> list[Trial]:
    """Trials for given queries. One that does not fit is refused, not silently dropped."""
    trials, uses = [], Counter[str]()
    for position, query in enumerate(queries, 1):
        where = f"Query {position} ({query.query!r})"
        names = [query.query, *query.seeds, *query.hidden]
        found = require_papers(snapshot, names, f"{where} names papers")
        papers = dict(zip(names, found.tolist(), strict=True))
        view = View.as_of(snapshot, papers[query.query])
        if late := [name for name in names[1:] if papers[name] not in view]:
            raise InvalidInputError(
                f"{where} names papers not published before it: {some_of(late)}. Its own versions "
                "and the papers that cite it count as later."
            )
        seeds = {papers[name] for name in query.seeds}
        if both := [name for name in query.hidden if papers[name] in seeds]:
            raise InvalidInputError(f"{where} hides papers that are its seeds: {some_of(both)}.")
        uses[query.query] += 1
        label = query.query if uses[query.query] == 1 else f"{query.query}#{uses[query.query]}"
        hidden = sorted({papers[name] for name in query.hidden})
        trials.append(Trial(label, papers[query.query], sorted(seeds), hidden))
    return trials
