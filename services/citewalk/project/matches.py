"""Remembers which paper of a snapshot each decided paper is, and joins versions of one work."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from citewalk.core.entry import Entry
from citewalk.project.decisions import Choice, Decision
from citewalk.project.files import append_lines, read_if_there


class Matched(Struct, frozen=True, array_like=True):
    """Both are None for a paper that the corpus lacks, or that could be several."""

    id: str | None = None
    work: str | None = None
    """The same for a preprint and its publication."""


Matcher = Callable[[list[Entry]], list[Matched]]


class Matches:
    """One snapshot's matches, by the ids of events. The caller holds the project's lock."""

    def __init__(self, cache: Path, snapshot: str) -> None:
        self.snapshot = snapshot
        self._path = cache / f"matches-{snapshot.encode().hex()[:64]}.jsonl"
        self._known: dict[str, Matched] = {}
        self._with_ids: dict[str, tuple[Decision, Decision]] = {}
        for other in set(cache.glob("matches-*")) - {self._path}:
            other.unlink(missing_ok=True)
        for line in read_if_there(self._path).splitlines():
            with suppress(msgspec.DecodeError, UnicodeDecodeError):
                self._known |= msgspec.json.decode(line, type=dict[str, Matched])

    def learn(self, matches: dict[str, Matched]) -> None:
        append_lines(self._path, msgspec.json.encode(matches) + b"\n", durable=False)
        self._known |= matches

    def by_work(self, decisions: Sequence[Decision], match: Matcher) -> dict[str, list[Decision]]:
        """Each work's decisions, with their ids. `match` is asked only about new papers."""
        if new := [it for it in decisions if it.event not in self._known]:
            found = zip(new, match([it.paper for it in new]), strict=True)
            self.learn({decision.event: matched for decision, matched in found})
        works: dict[str, list[Decision]] = {}
        for it in decisions:
            matched, pair = self._known[it.event], self._with_ids.get(it.event)
            if not pair or pair[0] is not it:
                pair = self._with_ids[it.event] = it, replace(it, id=matched.id)
            works.setdefault(matched.work or f"\n{it.event}", []).append(pair[1])
        return works


def latest(versions: Sequence[Decision]) -> Decision:
    """The decision that counts for a work, with the notes on all its versions."""
    if len(versions) == 1:
        return versions[0]
    return replace(
        max(versions, key=lambda it: it.time),
        source=versions[0].source,
        note="; ".join(dict.fromkeys(it.note for it in versions if it.note)),
        columns={name: cell for it in versions for name, cell in it.columns.items()},
    )


def with_notes_of(versions: Sequence[Decision], choice: Choice) -> Choice:
    """A choice that replaces several versions' decisions keeps the notes and columns of all."""
    if len(versions) < 2:
        return choice
    joined = latest(versions)
    note = joined.note if choice.note is None else choice.note
    return replace(choice, note=note, columns=joined.columns)
