"""Each paper's present decision, worked out from the history."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from msgspec import Struct, field

from citewalk.core.entry import Entry
from citewalk.project.history import Event, Verdict

OPENALEX_ID = re.compile(r"(?:https://openalex\.org/)?W\d{4,}")
_WORD = re.compile(r"[^\W_]+")


class Decision(Struct, frozen=True, kw_only=True):
    """What was decided about one paper."""

    paper: Entry
    decision: Verdict
    note: str = ""
    source: str = ""
    """Where the paper first came from."""
    time: datetime
    """When it got this decision."""
    first_time: datetime
    """When it was first decided."""
    columns: dict[str, str] = field(default_factory=dict)
    """The user's own columns in the spreadsheet."""
    event: str
    """The id of its latest event."""
    id: str | None = None
    """The paper's id in the corpus that is open, if it is there."""


class Choice(Struct, frozen=True):
    """A decision to record. What is None stays as it was."""

    paper: Entry
    decision: Verdict | None
    note: str | None = None
    source: str = ""
    columns: dict[str, str] | None = None
    replaces: list[str] = field(default_factory=list)
    row: str = ""
    decided: datetime | None = None


class Decisions:
    """The decided papers, in the order in which each was first decided.

    Entries are one paper if they share an identifier. If either has none, their titles, years and
    first authors must agree. Only a corpus can tell more.
    """

    def __init__(self, events: Iterable[Event] = ()) -> None:
        self._present: dict[int, Decision] = {}
        self._places: dict[str, int] = {}
        """By the keys of papers, and by the ids of events."""
        for event in events:
            self.apply(event)

    def __iter__(self) -> Iterator[Decision]:
        return iter(self._present.values())

    def find(self, paper: Entry) -> Decision | None:
        places = self._matching(_keys(paper)[0])
        return self._present[places[0]] if places else None

    def after(self, event: str) -> Decision | None:
        """The present decision on the paper that an event was about."""
        return self._present.get(self._places.get(event, -1))

    def event_for(self, choice: Choice) -> Event:
        earlier = next(filter(None, map(self.after, choice.replaces)), self.find(choice.paper))
        given = {"decision": choice.decision, "note": choice.note, "columns": choice.columns}
        kept = [name for name, value in given.items() if value is None and earlier]
        fields = {name: value for name, value in given.items() if value is not None}
        return Event(
            kind="decision",
            paper=choice.paper,
            source=choice.source,
            kept=kept,
            replaces=choice.replaces,
            row=choice.row,
            decided=choice.decided,
            **fields,  # type: ignore[arg-type]
            **{name: getattr(earlier, name) for name in kept},
        )

    def apply(self, event: Event) -> None:
        if event.kind != "decision" or not (event.paper and event.decision and event.time):
            return
        sought, offered = _keys(event.paper)
        places = self._matching([*event.replaces, *sought])
        earlier = [self._present[it] for it in places]
        place = min(places, default=len(self._places))
        for other in places:
            if other != place or event.decision == "undecided":
                del self._present[other]
        offered += [key for it in earlier for key in (it.event, *_keys(it.paper)[1])]
        self._places.update(dict.fromkeys([event.id, *offered], place))
        if event.decision == "undecided":
            return
        last = max(earlier, key=lambda it: it.time, default=None)
        # Two clones may each have changed one field, so a repeated field yields to the other's.
        decided, noted, filled = (
            last if last and name in event.kept else event
            for name in ("decision", "note", "columns")
        )
        verdict = decided.decision or event.decision
        self._present[place] = Decision(
            paper=last.paper if last and not event.paper.title else event.paper,
            decision=verdict,
            time=last.time
            if last and last.decision == verdict
            else _when(event.decided or event.time),
            first_time=min(
                (it.first_time for it in earlier), default=_when(event.decided or event.time)
            ),
            note=noted.note if noted.note or noted is event else event.note,
            columns=filled.columns,
            source=self._present[place].source if earlier else event.source,
            event=event.id,
        )

    def _matching(self, keys: Iterable[str]) -> list[int]:
        places = dict.fromkeys(self._places.get(key, -1) for key in keys)
        return [it for it in places if it in self._present]


def _when(time: datetime) -> datetime:
    """A time from another program may have no zone."""
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def has_lasting_identifier(paper: Entry) -> bool:
    return bool(paper.doi or paper.arxiv or paper.pmid or OPENALEX_ID.fullmatch(paper.id))


def _keys(paper: Entry) -> tuple[list[str], list[str]]:
    """The keys to look for a paper by, and those under which others may find it."""
    title = " ".join(_WORD.findall((paper.title or paper.text).casefold()))
    # Another corpus may give the same id to another paper.
    own = paper.id if OPENALEX_ID.fullmatch(paper.id) else paper.id and f"{paper.id} {title}"
    named = {"doi": paper.doi, "arxiv": paper.arxiv, "pmid": paper.pmid, "id": own}
    keys = [f"{kind}:{value}" for kind, value in named.items() if value]
    if not title:
        return keys, keys
    author = paper.authors[0].partition(",")[0].casefold().split()[-1:] if paper.authors else []
    described = f"{title} {paper.year} {author}"
    if keys:
        return [*keys, f"only:{described}"], [*keys, f"title:{described}"]
    return [f"title:{described}"], [f"title:{described}", f"only:{described}"]
