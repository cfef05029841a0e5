"""Takes the decisions of another tool's labelled export into a project, as one command."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from msgspec.structs import replace

from citewalk.core.entry import Entry
from citewalk.core.errors import InvalidInputError
from citewalk.core.validation import some_of
from citewalk.project.decisions import Choice, Decision
from citewalk.project.exchange.joining import join
from citewalk.project.exchange.labels import Labelled, labelled
from citewalk.project.history import Event
from citewalk.project.records.adding import Records, described
from citewalk.project.records.reading import read_export
from citewalk.project.records.record import (
    as_entry,
    by_work,
    combined,
    without_shared_identifiers,
)
from citewalk.project.results import Conflict, Imported
from citewalk.project.store import Store

InCorpus = Callable[[list[Entry]], list[Entry | None]]
"""Gives each entry's paper in a corpus other than the records', if it is there."""
_UNDATED = datetime.max.replace(tzinfo=UTC)


def import_decisions(
    store: Store,
    name: str,
    content: bytes,
    present: Sequence[Decision],
    in_corpus: InCorpus,
    *,
    overrule: bool,
) -> Imported:
    """The caller holds the project's lock."""
    export = read_export(content, name)
    rows, file = list(map(labelled, export.rows)), described(name, content, export)
    notices = export.notices + _problems(rows, name)
    if all(it.decision == "undecided" for it in rows):
        advice = "It needs a column such as included, or the notes that ASReview or Rayyan write."
        raise InvalidInputError(
            " ".join([f"{name} has no decisions.", advice, *notices[:1]])
            + " `citewalk project add` takes records without decisions."
        )
    records = Records(store.folder)
    before = len(by_work(records.index.records))
    works = [records.index.find(it.record) for it in rows]
    unknown = [at for at, work in enumerate(works) if work is None]
    found = in_corpus([as_entry(rows[at].record) for at in unknown])
    papers = {at: paper for at, paper in zip(unknown, found, strict=True) if paper}
    if lacking := [at for at in unknown if at not in papers]:
        new, is_own = [rows[at].record for at in lacking], all(it.is_from_citewalk for it in rows)
        ids = records.add(replace(file, is_imported=True), new, by_id_only=is_own)
        for at, work in zip(lacking, ids, strict=True):
            works[at] = work
    copies = by_work(records.index.records)
    entries = {it.id: it for it in without_shared_identifiers([*map(combined, copies.values())])}
    papers |= {
        at: as_entry(entries[records.index.work_of(work)]) for at, work in enumerate(works) if work
    }
    joined = join(records.index, present)
    earlier = {it.id: it for it in joined.outside if it.id} | joined.inside

    decided = _agreed([(papers[at], it) for at, it in enumerate(rows)], notices)
    choices, conflicts, unchanged = [], [], 0
    for paper, row in sorted(decided, key=lambda it: it[1].time or _UNDATED):
        own = earlier.get(paper.id) or store.find(paper)
        if own and own.decision != row.decision:
            conflicts.append(
                Conflict(id=paper.id, title=paper.title, yours=own.decision, imported=row.decision)
            )
            if not overrule:
                continue
        if choice := _choice(paper, row, own, file.name):
            choices.append(choice)
        else:
            unchanged += 1
    records.save()
    if choices:
        data = {"file": file.name, "sha256": file.sha256, "decisions": len(choices)}
        store.decide(choices, also=[Event(kind="import", data=data)])
    return Imported(
        recorded=len(choices),
        unchanged=unchanged,
        records_added=len(copies) - before,
        conflicts=conflicts,
        notices=notices,
    )


def _problems(rows: list[Labelled], name: str) -> list[str]:
    lines: dict[str, list[str]] = {}
    for row in rows:
        if row.problem:
            lines.setdefault(row.problem, []).append(str(row.record.line))
    return [
        f"{name} line {', '.join(at[:10])}{' and more' * (len(at) > 10)}: no decision was taken, "
        f"since {problem}."
        for problem, at in lines.items()
    ]


def _agreed(rows: list[tuple[Entry, Labelled]], notices: list[str]) -> list[tuple[Entry, Labelled]]:
    """One decision for each paper. Duplicates that the file decides differently become a maybe."""
    by_paper: dict[str, list[tuple[Entry, Labelled]]] = {}
    for paper, row in rows:
        if row.decision != "undecided":
            by_paper.setdefault(paper.id, []).append((paper, row))
    agreed, disputed = [], []
    for group in by_paper.values():
        # A copy is often excluded just for being one.
        group = [it for it in group if not _is_excluded_as_copy(it[1])] or group
        paper, first = group[0]
        note = "\n".join(dict.fromkeys(it.note for _, it in group if it.note))
        is_agreed = all(it.decision == first.decision for _, it in group)
        agreed.append(
            (paper, replace(first, note=note, decision=first.decision if is_agreed else "maybe"))
        )
        disputed += [] if is_agreed else [paper.title or paper.id]
    if disputed:
        notices.append(
            f"Taken as maybe, since the file decides their duplicates differently "
            f"({len(disputed):,}): {some_of(disputed, 5)}."
        )
    return agreed


def _is_excluded_as_copy(row: Labelled) -> bool:
    return row.decision == "exclude" and row.note.casefold().startswith("duplicate")


def _choice(paper: Entry, row: Labelled, own: Decision | None, source: str) -> Choice | None:
    """None if the row adds nothing. The user's own note and columns are never lost."""
    if not own:
        return Choice(
            paper, row.decision, row.note, row.source or source, row.columns, decided=row.time
        )
    is_changed = own.decision != row.decision
    known = {it.strip() for it in own.note.splitlines()}
    new = [it for it in row.note.splitlines() if it.strip() and it.strip() not in known]
    # The first line is the reason for the decision that now holds.
    note = "\n".join(filter(None, [*new, own.note] if is_changed else [own.note, *new]))
    columns = row.columns | own.columns
    if not (is_changed or new or columns != own.columns):
        return None
    decision = row.decision if is_changed else None
    return Choice(paper, decision, note, own.source, columns, replaces=[own.event])
