"""What a project's report holds, and its text in Markdown."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from msgspec import Struct

from citewalk.operations.messages.screen import Stopping
from citewalk.project.markdown import escaped
from citewalk.project.records.record import ExportFile

_MOST_LISTED = 15


class Flow(Struct, frozen=True, kw_only=True):
    """One side of the diagram. `identified` adds up to the duplicates, screened and unscreened."""

    identified: dict[str, int]
    duplicates_removed: int
    screened: int
    """The excluded, maybe and included."""
    not_screened: int
    excluded: int
    reasons: dict[str, int]
    """The first lines of the excluded records' notes, the commonest first."""
    maybe: int
    included: int


class Step(Struct, frozen=True, kw_only=True):
    """A search, harvest or import in the project's history."""

    time: datetime | None
    kind: str
    details: dict[str, Any]


class ProjectReport(Struct, frozen=True, kw_only=True):
    topic: str
    databases: Flow
    other_methods: Flow
    included: int
    unknown: list[str]
    """The boxes of the diagram that a project cannot fill."""
    stopping: Stopping | None
    seeds: list[str]
    first_decision: datetime | None
    last_decision: datetime | None
    files: list[ExportFile]
    references_fetched: list[str]
    """The days on which OpenAlex was asked about the records."""
    steps: list[Step]
    snapshot: str
    version: str
    made: datetime

    def markdown(self) -> str:
        return "\n".join([*_counts(self), *_method(self)]) + "\n"


def _counts(report: ProjectReport) -> Iterator[str]:
    yield "# Search report\n"
    if report.topic:
        yield f"Topic: {escaped(report.topic)}\n"
    yield "## Counts for PRISMA 2020\n"
    for title, flow in (("Databases", report.databases), ("Other methods", report.other_methods)):
        if flow.identified:
            yield f"| {title} | records |\n|---|---:|"
            yield from (f"| {label} | {count:,} |" for label, count in _rows(flow))
            yield ""
    if report.databases.identified and report.other_methods.identified:
        yield "A paper that a database and another method both found counts under the database.\n"
    yield f"Included in all: {report.included:,}.\n"
    yield "These boxes are yours to fill in:\n"
    yield from (f"- {it}" for it in report.unknown)
    if report.stopping:
        yield f"\n## Stopping\n\n{escaped(report.stopping.message)}"


def _rows(flow: Flow) -> Iterator[tuple[str, int]]:
    yield "**Identified**", sum(flow.identified.values())
    yield from _parts(flow.identified, "from", "elsewhere")
    yield "**Duplicates removed**", flow.duplicates_removed
    yield "**Not screened**", flow.not_screened
    yield "**Screened**", flow.screened
    yield "**Excluded**", flow.excluded
    yield from _parts(flow.reasons, "reason:", "others")
    yield "**Maybe**", flow.maybe
    yield "**Included**", flow.included


def _parts(counts: dict[str, int], label: str, rest: str) -> Iterator[tuple[str, int]]:
    listed = list(counts.items())
    yield from ((f"{label} {escaped(name)}", count) for name, count in listed[:_MOST_LISTED])
    if listed[_MOST_LISTED:]:
        yield f"{label} {rest}", sum(count for _, count in listed[_MOST_LISTED:])


def _method(report: ProjectReport) -> Iterator[str]:
    yield "\n## To repeat the search\n"
    yield f"- Made on {_day(report.made)} with citewalk {report.version}."
    if report.snapshot:
        yield f"- The corpus is at snapshot {escaped(report.snapshot)}."
    if report.first_decision:
        first, last = _day(report.first_decision), _day(report.last_decision)
        yield f"- Decisions date from {first} to {last}."
    if days := report.references_fetched:
        yield f"- References were fetched from OpenAlex on {escaped(', '.join(days))}."
    if report.files:
        yield "\n| file | added | records | unreadable | SHA-256 |\n|---|---|---:|---:|---|"
        for it in report.files:
            cells = (it.name, it.added, f"{it.records:,}", f"{it.unread:,}", it.sha256)
            yield f"| {' | '.join(map(escaped, cells))} |"
    if report.seeds:
        yield "\nSeeds:\n"
        yield from (f"- {escaped(it)}" for it in report.seeds)
    if report.steps:
        yield "\nSteps (the JSON report has their seeds and options):\n"
        yield from dict.fromkeys(map(_step, report.steps))


def _step(step: Step) -> str:
    details = (
        f"{name} {len(value) if isinstance(value, list) else value}"
        for name, value in step.details.items()
        if name != "topic" and not isinstance(value, dict) and value not in ("", None, [])
    )
    return escaped(f"- {_day(step.time)}, {step.kind}: {', '.join(details)}")


def _day(time: datetime | None) -> str:
    return time.date().isoformat() if time else ""
