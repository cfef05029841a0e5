"""Finds the papers that a request's identifiers and bibliographies name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from citewalk import _native
from citewalk.core.entry import Bibliography
from citewalk.core.errors import NotFoundError
from citewalk.core.validation import some_of
from citewalk.corpus.arrays import Numbers, Sparse, numbers
from citewalk.corpus.lookup import find_papers
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.view import View


@dataclass(frozen=True)
class ResolvedSeeds:
    papers: Sparse
    unknown: list[str]
    notices: list[str]

    def check_usable(self, snapshot: Snapshot) -> None:
        if not len(self.papers.numbers):
            if not self.unknown:  # No entry was read, so another corpus would not help.
                raise NotFoundError(" ".join(["No usable seed.", *self.notices]))
            [example] = snapshot.ids.take(numbers([0]))
            raise NotFoundError(
                " ".join(["No usable seed.", *self.notices])
                + f" Give titles, DOIs or ids (such as {example!r}) of papers in this corpus, or "
                "build a corpus around yours with `citewalk harvest` or --online."
            )


def view_for(snapshot: Snapshot, as_of: str | None) -> View:
    if not as_of:
        return View.present(snapshot)
    [paper] = find_papers(snapshot, [as_of])
    if paper is None:
        raise NotFoundError(f"as_of must be a paper in the corpus, and {as_of!r} is not.")
    return View.as_of(snapshot, paper)


def resolve_seeds(
    view: View,
    seeds: Sequence[str],
    weights: Mapping[str, float],
    bibliographies: Sequence[Bibliography],
    deadline: _native.Deadline,
) -> ResolvedSeeds:
    """The seeds, in every version that the view has. One named twice takes its last weight."""
    snapshot, seeds = view.snapshot, list(dict.fromkeys(seeds))
    named, unmatched, notices = _named(snapshot, seeds, bibliographies, deadline)

    usable: dict[int, float] = {}
    absent, too_late = [], []
    for seed, paper in named:
        if paper is None:
            absent.append(seed)
        elif paper in view or any(it in view for it in snapshot.with_versions(numbers([paper]))):
            usable[paper] = weights.get(seed, usable.get(paper, 1.0))
        else:
            too_late.append(seed)
    if absent:
        notices.append(f"Not in the corpus: {some_of(absent)}.")
    if too_late:
        notices.append(f"Not yet published as of that paper: {some_of(too_late)}.")

    given = numbers(usable)
    places, versions = snapshot.versions.entries(given)
    for paper, version in zip(given[places].tolist(), versions.tolist(), strict=True):
        usable.setdefault(version, usable[paper])
    papers = numbers(sorted(paper for paper in usable if paper in view))
    if len(retracted := papers[snapshot.retracted[papers] != 0]):
        notices.append(f"Retracted seeds: {some_of(snapshot.ids.take(retracted))}.")
    values = np.array([usable[paper] for paper in papers.tolist()])
    values = values / values.mean() if len(values) else values
    return ResolvedSeeds(Sparse(papers, values), absent + unmatched + too_late, notices)


def named_works(
    snapshot: Snapshot,
    names: Sequence[str],
    bibliographies: Sequence[Bibliography],
    called: str,
    deadline: _native.Deadline,
) -> tuple[Numbers, list[str]]:
    """Every version of the papers, and notices of those that match nothing."""
    if not (names or bibliographies):
        return numbers([]), []
    named, _, notices = _named(snapshot, names, bibliographies, deadline)
    notices = [f"{called}: {notice}" for notice in notices]
    if absent := [name for name, paper in named if paper is None]:
        notices.append(f"{called}, but not in the corpus: {some_of(absent)}.")
    return snapshot.with_versions(numbers(it for _, it in named if it is not None)), notices


def _named(
    snapshot: Snapshot,
    seeds: Sequence[str],
    bibliographies: Sequence[Bibliography],
    deadline: _native.Deadline,
) -> tuple[list[tuple[str, int | None]], list[str], list[str]]:
    """The seeds with their papers, the names of the unmatched entries, and notices."""
    named = list(zip(seeds, find_papers(snapshot, seeds), strict=True))
    # An identifier within a reference is checked against the rest of it.
    spaced = [seed for seed in seeds if " " in seed.strip()]
    ids = snapshot.ids.find(snapshot.array("ids.order"), spaced)
    references = {seed for seed, paper in zip(spaced, ids, strict=True) if paper is None}
    if not (bibliographies or references):
        return named, [], []
    from citewalk.documents.bibliography.seeds import entry_for
    from citewalk.operations.resolve import match_all, match_entry, summary

    outcomes, notices = match_all(snapshot, bibliographies, deadline)
    notices += summary(outcomes)
    unmatched = [it.name for it in outcomes if it.status != "matched"]
    found: list[tuple[str, int | None]] = [
        (it.name, it.papers[0]) for it in outcomes if it.status == "matched"
    ]
    for seed, paper in named:
        if seed in references:
            outcome = match_entry(snapshot, entry_for(seed), deadline)
            if outcome.status == "ambiguous":
                choices = some_of(snapshot.ids.take(numbers(outcome.papers)))
                why = f": {outcome.how}" if outcome.how else ""
                notices.append(f"{some_of([seed])} is ambiguous{why}. It may be: {choices}.")
                unmatched.append(seed)
                continue
            paper = next(iter(outcome.papers), paper)
        found.append((seed, paper))
    return found, unmatched, notices
