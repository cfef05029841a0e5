"""The part of `Project` that takes in database exports, and gives out decisions and a report."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from citewalk.core import limits
from citewalk.core.entry import Bibliography, Entry
from citewalk.core.errors import InvalidInputError
from citewalk.core.progress import Progress, no_progress
from citewalk.core.validation import as_list, check_range, check_text, unknown_name
from citewalk.fronts.python.project_base import ProjectBase, ids_of
from citewalk.fronts.python.project_papers import resolve_entries
from citewalk.fronts.python.project_screening import screening_order
from citewalk.operations.messages.screen import Stopping
from citewalk.project.decisions import Decision
from citewalk.project.history import VERDICTS
from citewalk.project.records import has_records
from citewalk.project.results import Added, FetchReport, Imported, Merge

if TYPE_CHECKING:
    from citewalk.project.records.storage import Fetched
    from citewalk.project.report import ProjectReport

ExportFile = str | os.PathLike[str] | Bibliography
"""A path, or an upload as `Bibliography(name=..., content=...)`."""


class ProjectRecords(ProjectBase):
    def add(self, files: ExportFile | Iterable[ExportFile], *, database: str = "") -> Added:
        """Add the records of database exports, and merge duplicates. They become the corpus.

        `database` names their source in the report. If one file cannot be read, none is added.
        """
        from citewalk.project.records.adding import add_files

        given = [files] if isinstance(files, str | os.PathLike | Bibliography) else list(files)
        check_range("The number of files", len(given), 1, limits.BIBLIOGRAPHIES)
        contents = list(map(_named_content, given))
        with self.store.locked():
            added = add_files(self.folder, contents, check_text(database))
            if self.corpus and added.read:
                self.store.notify(f"The project now uses its records, in place of {self.corpus}.")
                self.store.change_settings(corpus="")
        return added

    def merges(self) -> list[Merge]:
        """The records that were taken for duplicates, by work."""
        from citewalk.project.records.adding import merges

        with self.store.locked():
            return merges(self.folder)

    def fetch_references(
        self, *, budget: int | None = None, key: str = "", progress: Progress = no_progress
    ) -> FetchReport:
        """Fetch the records' references from OpenAlex, and the abstracts that they lack.

        It is sent their identifiers, and words of the titles of those that it cannot otherwise
        find. Nothing is asked twice, and the key is not saved.
        """
        from citewalk.ingest.harvest.settings import Settings
        from citewalk.project.records.fetching import fetch
        from citewalk.project.records.storage import add_fetched

        def save(answers: Sequence["Fetched"]) -> None:
            with self.store.locked():
                add_fetched(self.folder, answers)

        if not has_records(self.folder):
            raise InvalidInputError("The project has no records. Add a database export first.")
        return fetch(self.folder, save, Settings.from_environment().with_key(key), budget, progress)

    def import_decisions(self, file: ExportFile, *, overrule: bool = False) -> Imported:
        """Take the decisions in a labelled export, as one step that `undo` takes back.

        Records that the project lacks are added. Where you have decided otherwise, your decision
        stays, unless `overrule`. The result lists those papers either way.
        """
        from citewalk.project.exchange.importing import import_decisions

        def in_corpus(entries: list[Entry]) -> list[Entry | None]:
            recommender = self._recommender_if_any() if self.corpus or self._given else None
            papers = (it.paper for it in resolve_entries(recommender, entries))
            return [it.as_entry() if it else None for it in papers]

        name, content = _named_content(file)
        with self.store.locked():
            present = self._present()
            return import_decisions(
                self.store, name, content, present, in_corpus, overrule=overrule
            )

    def export(self, format: str = "csv", decisions: str | Iterable[str] | None = None) -> str:
        """The records and decided papers as csv or ris, with abstracts, notes and labels.

        `decisions` keeps only some of include, exclude, maybe and undecided.
        """
        from citewalk.project.exchange.exporting import labelled_records
        from citewalk.project.exchange.writing import FORMATS, write

        if format not in FORMATS:
            raise unknown_name("format", format, FORMATS)
        wanted = as_list(decisions) or list(VERDICTS)
        for name in wanted:
            if name not in VERDICTS:
                raise unknown_name("decision", name, VERDICTS)
        with self.store.locked():
            rows = labelled_records(self.folder, self._present(), wanted, self._abstracts)
        return write(rows, format)

    def report(self) -> "ProjectReport":
        """The counts for a PRISMA diagram, and what repeats the search. See its `markdown()`."""
        from citewalk.project.report_counts import make_report

        with self.store.locked():
            decisions = self._present()
            recommender = self._recommender_if_any()
            return make_report(
                self.folder,
                decisions,
                self.store.events(),
                topic=self.topic,
                snapshot=recommender.resolve(Bibliography()).snapshot if recommender else "",
                stopping=self._stopping() if recommender else None,
            )

    def _stopping(self) -> Stopping | None:
        """The rule needs a closed set of records."""
        if not self.uses_records:
            return None
        decisions = self.decisions()
        included, excluded = ids_of(decisions, "include"), ids_of(decisions, "exclude")
        return self.recommender.screen(
            included, excluded, 1, closed=True, order=screening_order(decisions)
        ).stopping

    def _present(self) -> list[Decision]:
        """Records need no corpus to be joined to their decisions, so none is built."""
        stored = self.store.decisions()
        return stored if self.uses_records or not stored else self.decisions()

    def _abstracts(self, decisions: Sequence[Decision]) -> Mapping[str, str]:
        """Those that the corpus has, by the ids of the decisions' events."""
        known = [it for it in decisions if it.id]
        found: dict[str, str] = {}
        for start in range(0, len(known), limits.RESULTS):
            batch = known[start : start + limits.RESULTS]
            export = self.recommender.export(
                [str(it.id) for it in batch], "csl-json", abstracts=True
            )
            items = {it["id"]: it.get("abstract", "") for it in msgspec.json.decode(export.text)}
            found |= {it.event: items[key] for it, key in zip(batch, export.keys, strict=True)}
        return found


def _named_content(file: ExportFile) -> tuple[str, bytes]:
    from citewalk.documents.bibliography.readers.content import read_start

    if isinstance(file, Bibliography):
        return file.name or "upload", file.content
    return os.fspath(file), read_start(Path(file), limits.BIBLIOGRAPHY_BYTES + 1)
