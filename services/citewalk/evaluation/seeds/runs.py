"""TREC runs that were made elsewhere, scored like a method's lists."""

import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from citewalk.core import limits
from citewalk.core.errors import InvalidInputError
from citewalk.core.validation import check_text, some_of
from citewalk.corpus.arrays import Sparse, numbers
from citewalk.corpus.lookup import require_papers
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.view import View
from citewalk.evaluation.seeds.queries import Trial
from citewalk.ingest.files import bounded_lines, opened
from citewalk.methods.base import Method, Params
from citewalk.methods.query import Query
from citewalk.methods.registry import Choice
from citewalk.operations.messages.evaluate import Run, RunQuery
from citewalk.text.decoding import decode_stream

_COLUMNS = "QUERY Q0 PAPER RANK SCORE NAME"


def read_run(path: Path) -> Run:
    """Papers are ordered as trec_eval orders them: by falling score, then by falling id."""
    scores, names = defaultdict[str, dict[str, float]](dict), set()
    with opened(path) as (content, _):
        for number, line in enumerate(bounded_lines(decode_stream(content)), 1):
            if not line.strip():
                continue
            try:
                query, _, paper, _, score, name = check_text(line).split()
                if not math.isfinite(value := float(score)):
                    raise ValueError
            except ValueError:
                raise InvalidInputError(f"{path} line {number}: write it as {_COLUMNS}.") from None
            if paper in scores[query]:
                raise InvalidInputError(f"{path} line {number}: {paper[:80]} is listed twice.")
            if number > limits.JOB_PAPERS:
                raise InvalidInputError(f"{path} has more than {limits.JOB_PAPERS:,} lines.")
            scores[query][paper] = value
            names.add(name)
    if len(names) != 1:
        raise InvalidInputError(f"{path} must hold one run, with one name in its last column.")
    queries = [
        RunQuery(
            unquote(query), [unquote(it) for it in sorted(own, key=lambda it: (own[it], it))[::-1]]
        )
        for query, own in scores.items()
    ]
    return Run(names.pop(), queries)


def run_lists(
    snapshot: Snapshot, run: Run, trials: Sequence[Trial]
) -> tuple[list[list[int]], list[str]]:
    """The run's papers for each trial, and notices if it lists any that a method could not."""
    listed = {it.query: it.papers for it in run.queries}
    if missing := [trial.label for trial in trials if trial.label not in listed]:
        raise InvalidInputError(
            f"The run {run.name} lacks {len(missing):,} of the queries: {some_of(missing)}. Its "
            "figures would not compare. Use the options that drew its queries, or give --queries."
        )
    lists, late, seeds = [], 0, 0
    for trial in trials:
        found = require_papers(snapshot, listed[trial.label], f"The run {run.name} lists papers")
        is_known = View.as_of(snapshot, trial.paper).has(found)
        lists.append(list(dict.fromkeys(found[is_known].tolist())))
        late += int((~is_known).sum())
        seeds += len(set(trial.seeds).intersection(lists[-1]))
    notices = []
    if late:
        notices.append(
            f"The run {run.name} lists {late:,} papers that their queries could not see. They were "
            "passed over, but a run that saw them may have seen the answers too."
        )
    if seeds:
        notices.append(
            f"The run {run.name} lists {seeds:,} of its queries' own seeds, which were passed "
            "over. If it was made with another --seed, its figures are wrong."
        )
    return lists, notices


def as_choice(name: str, papers: list[int]) -> Choice:
    """A method that answers any query with these papers, best first."""

    def score(view: View, query: Query, params: Params) -> Sparse:
        return Sparse(numbers(papers), np.arange(len(papers), 0.0, -1))

    return Choice(
        Method(name, "catalog", "A run made elsewhere.", Params, score), {}, Params(), name
    )
