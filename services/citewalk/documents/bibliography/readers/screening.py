"""Leaves out the records that a review's screening has excluded, and says how many."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from citewalk.core import limits
from citewalk.documents.bibliography.readers.decisions import NOTE_MARK, Decision, decision_in_note
from citewalk.documents.bibliography.readers.records import Problem, Record, UnreadableError

T = TypeVar("T")
_SOURCES_SHOWN = 4


@dataclass(frozen=True)
class Screened:
    """A record with its decision. `read` builds it, which most rows of a review never need."""

    read: Callable[[], Record]
    decision: Decision
    source: str
    """Where the decision stands, such as `the column "included"`."""


@dataclass(frozen=True)
class Notice:
    """A sentence about the whole file."""

    text: str


Item = Record | Screened | Notice
"""What reading a file yields."""


def with_noted_decisions(text: str, records: Iterable[Record]) -> Iterator[Item]:
    """Adds the decisions in the notes of a format such as RIS, whose records start new lines."""
    if not NOTE_MARK.search(text):
        yield from records
        return
    found = list(within_row_limit(records))
    starts = sorted({record.line or 1 for record in found})
    line_starts = [0, *(it.end() for it in re.finditer("\n", text))]
    offsets = [*(line_starts[line - 1] for line in starts), len(text)]
    decisions = {
        line: decision_in_note(text[start:end])
        for line, start, end in zip(starts, offsets, offsets[1:], strict=False)
    }
    for record in found:
        is_read = not isinstance(record, Problem)
        yield decided(record, decisions[record.line or 1], "the notes") if is_read else record


def decided(record: Record, decision: Decision, source: str) -> Screened:
    return Screened(lambda: record, decision, source)


def without_excluded(items: Iterable[Item], *, every_row: bool) -> Iterator[Record | Notice]:
    """Drops excluded records, and undecided ones too if any record is included.

    A screening tool exports the thousands that nobody has seen yet, and people often mark only
    what they include. A "maybe" stays, as it does in a review.
    """
    waiting: list[Item] = []
    for item in within_row_limit(items):
        if waiting or isinstance(item, Screened):
            waiting.append(item)
        else:
            yield item
    screened = [item for item in waiting if isinstance(item, Screened)]
    dropped: set[Decision] = set() if every_row else {"excluded"}
    if dropped and any(item.decision == "included" for item in screened):
        dropped.add("undecided")
    if dropped and any(item.decision in (*dropped, "maybe") for item in screened):
        yield _notice(screened, dropped)
    for item in waiting:
        if not isinstance(item, Screened):
            yield item
        elif item.decision not in dropped:
            yield item.read()


def _notice(screened: list[Screened], dropped: set[Decision]) -> Notice:
    counts = Counter(item.decision for item in screened)
    sources = dict.fromkeys(it.source for it in screened if it.decision != "included")

    def listed(*decisions: Decision) -> str:
        names = {"maybe": "marked maybe, disputed or unclear"}
        return " and ".join(f"{counts[it]:,} {names.get(it, it)}" for it in decisions if counts[it])

    left_out = listed(*sorted(dropped))
    kept = listed("maybe") if "undecided" in dropped else listed("maybe", "undecided")
    return Notice(
        f"Left out {sum(counts[it] for it in dropped):,} of {len(screened):,} records by "
        + " and ".join(list(sources)[:_SOURCES_SHOWN])
        + (f": {left_out}." if left_out else ".")
        + (f" Kept {kept}." if kept else "")
    )


def within_row_limit(rows: Iterable[T]) -> Iterator[T]:
    for count, row in enumerate(rows, 1):
        if count > limits.TABLE_ROWS:
            raise UnreadableError(f"has over {limits.TABLE_ROWS:,} rows. Split it up.")
        yield row
