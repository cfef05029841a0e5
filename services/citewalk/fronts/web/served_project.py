"""The project that `citewalk serve` has open, as the page reads it and decides in it."""

import hashlib
from collections import Counter
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from citewalk.core.entry import Bibliography, Entry
from citewalk.core.errors import CitewalkError, StateError
from citewalk.fronts.python.project import Project
from citewalk.fronts.python.project_base import ids_of
from citewalk.fronts.python.project_papers import name_of
from citewalk.fronts.python.project_screening import screening_order
from citewalk.fronts.web.project_messages import (
    ChangeRequest,
    DecideRequest,
    DecisionRow,
    ProjectState,
    Shown,
    Step,
    UndoRequest,
)
from citewalk.project.history import HISTORY
from citewalk.project.records import FETCHED, RECORDS
from citewalk.project.settings import HARVEST, SETTINGS
from citewalk.project.sheet import SHEET

_CHANGED = "The project changed meanwhile, so nothing was recorded. Look again."
_AUTHORS_SHOWN = 3


class ServedProject(Project):
    @property
    def takes_records(self) -> bool:
        """Not if the server was given another corpus."""
        return not self._given

    def corpus_in_use(self) -> Path | None:
        """The folder of its records or its own corpus. With None, it uses the server's."""
        if self._given:
            return None
        return self._records_corpus() if self.uses_records else self.corpus

    def version(self, _: None = None) -> str:
        """Cheap enough to ask every few seconds."""
        stamps: list[object] = []
        for name in (SETTINGS, HISTORY, SHEET, RECORDS, FETCHED):
            with suppress(OSError):
                status = (self.folder / name).stat()
                stamps.append((name, status.st_size, status.st_mtime_ns))
        with suppress(CitewalkError):
            stamps.append(self._snapshot_id())
        return hashlib.sha256(repr(stamps).encode()).hexdigest()[:16]

    def state(self, asked: Shown, *told: str) -> ProjectState:
        # This takes in a spreadsheet's edits. A change after the version is seen by the next poll.
        last, version = self._last_step(), self.version()
        decisions = self.decisions()
        included, order = set(ids_of(decisions, "include")), screening_order(decisions)
        state = ProjectState(
            version=version,
            name=self.folder.name,
            topic=self.topic,
            takes_records=self.takes_records,
            uses_records=self.uses_records,
            can_fetch=self.takes_records and self.corpus in (None, self.folder / HARVEST),
            has_corpus=bool(self.corpus),
            counts=Counter(it.decision for it in decisions),
            last=last,
            screened=len(order),
            found_at=[place for place, it in enumerate(order, 1) if it in included],
            is_shown_undecided=bool(asked.shown) and asked.shown not in ids_of(decisions),
            notices=[*told, *self.take_notices()],
        )
        try:
            found = self.next()
            paper = found.papers[0] if found.papers else None
            abstract = self.recommender.describe(paper.id).abstract if paper else ""
        except CitewalkError as error:
            # A decision that was just recorded must not look as if it had failed.
            notices = [it for it in state.notices if it != str(error)]
            return replace(state, problem=str(error), notices=notices)
        return replace(
            state,
            snapshot=found.snapshot,
            remaining=found.remaining,
            stopping=found.stopping,
            paper=paper,
            abstract=abstract,
            hints=found.notices,
        )

    def rows(self, _: object) -> list[DecisionRow]:
        return [
            DecisionRow(
                event=it.event,
                id=it.id,
                paper=replace(
                    it.paper, title=name_of(it.paper), authors=it.paper.authors[:_AUTHORS_SHOWN]
                ),
                decision=it.decision,
                note=it.note,
                source=it.source,
                time=it.time,
            )
            for it in self.decisions()
        ]

    def record(self, asked: DecideRequest) -> ProjectState:
        if asked.snapshot != self._snapshot_id():
            raise StateError(_CHANGED)
        papers = [Entry(id=it) for it in asked.papers]
        self.decide(papers, asked.decision, asked.note, source=asked.source)
        return self.state(asked)

    def change(self, asked: ChangeRequest) -> ProjectState:
        with self.store.locked():
            if not (papers := [it.paper for it in self.decisions() if it.event == asked.event]):
                raise StateError(_CHANGED)
            self.decide(papers, asked.decision, asked.note)
        return self.state(asked)

    def undo_shown(self, asked: UndoRequest) -> ProjectState:
        """Never another program's step, which the user has not seen."""
        with self.store.locked():
            if not (last := self._last_step()) or last.command != asked.command:
                raise StateError("The project changed meanwhile, so nothing was undone.")
            self.undo()
        return self.state(Shown())

    def _snapshot_id(self) -> str:
        return self.recommender.resolve(Bibliography()).snapshot

    def _last_step(self) -> Step | None:
        if not (events := self.store.events("decision")):
            return None
        last = events[-1]
        return Step(
            command=last.command,
            count=sum(it.command == last.command for it in events),
            decision=last.decision,
            title=name_of(last.paper or Entry()),
        )
