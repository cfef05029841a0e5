"""Checks the keys of a draft and its bibliographies: duplicate, undefined and unused."""

from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path

from rapidfuzz import process
from rapidfuzz.distance import OSA

from citewalk.core.entry import Entry
from citewalk.corpus.snapshot import Snapshot
from citewalk.documents.bibliography.matching import match_among
from citewalk.documents.bibliography.titles import Title
from citewalk.documents.manuscripts.files import unit_of
from citewalk.operations.audit.references import Reference, papers_of
from citewalk.operations.messages.audit import GAP, AuditRequest, DraftCitation, Finding

MOST_TYPOS_SOUGHT = 200
MOST_RIVALS = 5
"""How many earlier entries with its title an entry is compared with."""


def findings(
    snapshot: Snapshot, request: AuditRequest, references: Sequence[Reference]
) -> Iterator[Finding]:
    yield from _duplicates(snapshot, references)
    if request.has_all_entries:
        yield from _undefined(request, references)
    if request.has_all_citations:
        for it in references:
            if not it.is_cited:
                yield it.finding("unused", "The draft never cites it.", "Cite it, or remove it.")


def _undefined(request: AuditRequest, references: Sequence[Reference]) -> Iterator[Finding]:
    keys = {it.entry.key.casefold(): it.entry.key for it in references if it.entry.key}
    uses: dict[str, list[DraftCitation]] = {}
    spelt = {it.entry.key for it in references}
    for it in request.citations:
        is_defined = it.key in spelt if request.has_exact_keys else it.key.casefold() in keys
        if it.key not in ("*", GAP) and not is_defined:
            uses.setdefault(it.key, []).append(it)
    for place, (key, (first, *others)) in enumerate(uses.items()):
        near = None
        if place < MOST_TYPOS_SOUGHT and len(key) > 3 and not key.isdecimal():
            near = process.extractOne(key.casefold(), [*keys], scorer=OSA.distance, score_cutoff=2)
        guess = f", perhaps to {keys[near[0]]}" if near else ""
        times = f" It is cited {len(others) + 1} times." if others else ""
        yield Finding(
            kind="undefined",
            key=key,
            file=first.file,
            line=first.line,
            evidence=f"No entry has this {'number' if key.isdecimal() else 'key'}.{times}",
            remedy=f"Add its entry, or correct it{guess}.",
        )


def _duplicates(snapshot: Snapshot, references: Sequence[Reference]) -> Iterator[Finding]:
    """Pairs of which the draft prints at least one. An uncited entry is taken as the copy."""
    earlier: dict[Hashable, list[Reference]] = {}
    for it in sorted(references, key=lambda it: not it.is_checked):
        names = _names(snapshot, it)
        same = (
            (name[0], other)
            for name in names
            for other in earlier.get(name, [])[:MOST_RIVALS]
            if name[0] == "key" or _are_one_work(name[0], it, other)
        )
        if found := next(same, None):
            yield _duplicate(snapshot, it, *found)
        for name in names if it.is_checked else []:
            earlier.setdefault(name, []).append(it)


def _names(snapshot: Snapshot, it: Reference) -> list[tuple[str, Hashable]]:
    """What an entry for the same work, or under the same key, would share with it."""
    entry = it.entry
    names = {
        "paper": None if it.paper is None else str(snapshot.works[it.paper]),
        "DOI": entry.doi,
        "arXiv id": entry.arxiv,
        "PMID": entry.pmid,
        "title": Title(entry.title or entry.text).letters,
        # Several lists may each start from 1.
        "key": "" if entry.key.isdecimal() and entry.text else entry.key.casefold(),
    }
    return [(kind, value) for kind, value in names.items() if value]


def _are_one_work(shared: str, one: Reference, other: Reference) -> bool:
    if shared == "paper":
        return True
    first, second = one.entry, other.entry
    if shared != "title":
        # Chapters often carry their book's DOI, and a DOI may be a mistake.
        titles = [Title(it.title).letters for it in (first, second) if it.title and not it.text]
        is_doubted = any(it.outcome and it.outcome.named for it in (one, other))
        return not is_doubted and (len(titles) < 2 or titles[0][:20] == titles[1][:20])
    if None not in (one.paper, other.paper):
        return False
    return first.text == second.text != "" or _describes(first, second) or _describes(second, first)


def _describes(entry: Entry, other: Entry) -> bool:
    """A conference paper and its journal version often share a title, so the years must agree."""
    return entry.year == other.year and match_among(entry, [other]).status == "matched"


def _duplicate(snapshot: Snapshot, it: Reference, shared: str, other: Reference) -> Finding:
    key, line = other.entry.key, other.entry.line
    name = f"[{key}]" if key.isdecimal() else key or "the entry"
    where = f" in {other.file}" * (other.file != it.file)
    if line and not key:
        where += f" at {unit_of(Path(other.file))} {line}"
    papers = papers_of(snapshot, [] if other.paper is None else [other.paper])
    if shared == "key":
        evidence = f"An earlier entry{where} has this key too, and only one of them is used."
        return it.finding("duplicate", evidence, "Give each its own key.")
    reason = "" if shared == "paper" else f", by its {shared}"
    evidence = f"It is the same work as {name}{where}{reason}."
    return it.finding("duplicate", evidence, "Keep one entry, and cite only that.", papers)
