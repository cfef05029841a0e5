"""The counts of a PRISMA 2020 flow diagram, and what is needed to repeat the search."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from citewalk.operations.messages.screen import Stopping
from citewalk.project.decisions import Decision
from citewalk.project.exchange.joining import join
from citewalk.project.history import Event
from citewalk.project.records.duplicates import RecordIndex
from citewalk.project.records.record import by_work
from citewalk.project.records.storage import read_fetched, read_records
from citewalk.project.report import Flow, ProjectReport, Step
from citewalk.project.shown import CHASING, waiting_names

NO_REASON = "no reason given"
UNKNOWN_BOXES = (
    "records removed before the exports were made",
    "reports sought for retrieval, and not retrieved",
    "reports assessed in full text, and excluded then: a project has one decision for each record",
    "studies, as against their reports",
)
_REASON_CHARACTERS = 100


def make_report(
    folder: Path,
    decisions: Sequence[Decision],
    events: Sequence[Event],
    *,
    topic: str,
    snapshot: str,
    stopping: Stopping | None,
) -> ProjectReport:
    files, records = read_records(folder)
    inside, outside = join(RecordIndex(records), decisions)
    named = {it.name: it.database for it in files}
    imported = {it.name for it in files if it.is_imported}
    from_databases, otherwise = _Side(), _Side()
    for work, every_copy in by_work(records).items():
        # A screening tool's export only repeats what the databases gave.
        copies = [it for it in every_copy if it.file not in imported] or every_copy
        # PRISMA counts a record that both a database and another method found under the database.
        exported = [named.get(it.file) or it.database or it.file for it in copies if not it.method]
        side = from_databases if exported else otherwise
        side.add(exported or [copies[0].method], inside.get(work))
    for decision in outside:
        otherwise.add([decision.source or "unknown"], decision)
    if not records:  # With records, each round adds its papers to them.
        for _ in waiting_names(events, decisions):
            otherwise.add([CHASING], None)
    times = [it.time for it in decisions]
    sides = from_databases.flow(), otherwise.flow()
    return ProjectReport(
        topic=topic,
        databases=sides[0],
        other_methods=sides[1],
        included=sum(it.included for it in sides),
        unknown=[*UNKNOWN_BOXES, "papers that were recommended, but that got no decision"],
        stopping=stopping,
        seeds=[_name(it) for it in decisions if it.source == "seed"],
        first_decision=min(times, default=None),
        last_decision=max(times, default=None),
        files=files,
        references_fetched=sorted({it.day for it in read_fetched(folder)}),
        steps=[_step(it) for it in events if it.kind != "decision"],
        snapshot=snapshot,
        version=version("citewalk"),
        made=datetime.now(UTC).replace(microsecond=0),
    )


class _Side:
    def __init__(self) -> None:
        self._origins: Counter[str] = Counter()
        self._decisions: list[Decision | None] = []

    def add(self, origins: list[str], decision: Decision | None) -> None:
        """One work, with where each of its records came from."""
        self._origins.update(origins)
        self._decisions.append(decision)

    def flow(self) -> Flow:
        made = list(filter(None, self._decisions))
        counts = Counter(it.decision for it in made)
        return Flow(
            identified=dict(self._origins.most_common()),
            duplicates_removed=self._origins.total() - len(self._decisions),
            screened=len(made),
            not_screened=len(self._decisions) - len(made),
            excluded=counts["exclude"],
            reasons=_reasons(it.note for it in made if it.decision == "exclude"),
            maybe=counts["maybe"],
            included=counts["include"],
        )


def _reasons(notes: Iterable[str]) -> dict[str, int]:
    """Each record has one. "Wrong population." and "wrong population; mice" are the same."""
    spellings: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for note in notes:
        first = note.strip().partition("\n")[0].partition(";")[0][:_REASON_CHARACTERS]
        reason = " ".join(first.split()).rstrip(". ") or NO_REASON
        reason = NO_REASON if reason.startswith("Labels: ") else reason
        counts[spellings.setdefault(reason.casefold(), reason)] += 1
    return dict(counts.most_common())


def _name(decision: Decision) -> str:
    paper = decision.paper
    identifier = paper.doi or (paper.arxiv and f"arxiv:{paper.arxiv}")
    identifier = identifier or (paper.pmid and f"pmid:{paper.pmid}") or paper.id
    title = paper.title or paper.text
    return f"{title} ({identifier})" if title and identifier else title or identifier


def _step(event: Event) -> Step:
    """Without the lists of results, which the history has."""
    details = {
        name: len(value) if name == "papers" and isinstance(value, list) else value
        for name, value in event.data.items()
    }
    return Step(time=event.time, kind=event.kind, details=details)
