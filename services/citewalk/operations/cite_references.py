"""A draft's known references: all guide the ranking, and its own can be suggested again."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from msgspec import structs

from citewalk._native import Deadline
from citewalk.core.validation import some_of
from citewalk.corpus.arrays import Numbers, Sparse, among, numbers
from citewalk.corpus.view import View
from citewalk.methods.base import Params
from citewalk.methods.fusion.context_references import DraftQuery
from citewalk.methods.query import Query
from citewalk.methods.registry import Choice
from citewalk.operations.messages.cite import CiteRequest
from citewalk.operations.messages.recommend import Paper
from citewalk.operations.ranking.seeds import resolve_seeds


@dataclass(frozen=True)
class KnownReferences:
    """Papers are given in all their versions, in rising order."""

    seeds: Numbers
    """Those that are never suggested."""
    own: Numbers
    """The rest of those in the draft's own bibliographies."""
    papers: Numbers
    """`seeds` and `own` together."""
    keys: dict[int, str]
    """The author's key for each of `own`."""
    by_key: dict[str, list[int]]
    """Keys are case-folded here, since BibTeX ignores their case."""
    notices: list[str]

    @classmethod
    def of(cls, view: View, request: CiteRequest, deadline: Deadline) -> "KnownReferences":
        count, snapshot = request.draft_bibliographies or 0, view.snapshot
        given = resolve_seeds(view, request.seeds, {}, request.bibliographies[count:], deadline)
        keys, by_key, notices = dict[int, str](), dict[str, list[int]](), list[str]()
        if count:
            from citewalk.operations.resolve import match_all, summary

            outcomes, notices = match_all(snapshot, request.bibliographies[:count], deadline)
            notices += summary(outcomes)
            for outcome in (it for it in outcomes if it.status == "matched"):
                for paper in view.with_versions(numbers(outcome.papers[:1])).tolist():
                    keys[paper] = keys.get(paper) or outcome.entry.key
                    by_key.setdefault(outcome.entry.key.casefold(), []).append(paper)
        seeds = given.papers.numbers
        own = np.setdiff1d(numbers(keys), seeds)
        if len(retracted := own[snapshot.retracted[own] != 0]):
            ids = zip(retracted.tolist(), snapshot.ids.take(retracted), strict=True)
            names = [keys[paper] or name for paper, name in ids]
            notices.append(f"Retracted references: {some_of(names)}.")
        return cls(seeds, own, np.union1d(seeds, own), keys, by_key, notices + given.notices)

    def at_gap(self, cited_keys: Iterable[str]) -> tuple[Numbers, Numbers]:
        """Those that cannot and those that can be suggested where these keys are cited."""
        if cited := [paper for key in cited_keys for paper in self.by_key.get(key.casefold(), ())]:
            return np.union1d(self.seeds, numbers(cited)), self.own[
                ~among(self.own, numbers(cited))
            ]
        return self.seeds, self.own

    def with_keys(self, described: list[Paper], papers: Numbers) -> list[Paper]:
        return [
            structs.replace(paper, draft_key=self.keys.get(number))
            for paper, number in zip(described, papers.tolist(), strict=True)
        ]


def guided_by(choice: Choice, references: Numbers, own: Numbers) -> Choice:
    """The method with every reference as a seed, whichever the ranking step bars."""

    def score(view: View, query: Query, params: Params) -> Sparse:
        whole = replace(DraftQuery(**vars(query)), seeds=Sparse.ones(references), own=own)
        return choice.method.score(view, whole, params)

    return replace(choice, method=replace(choice.method, score=score)) if len(own) else choice
