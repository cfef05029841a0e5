"""`citewalk.Project`: a literature search that remembers its decisions."""

import os
from collections import Counter
from pathlib import Path
from typing import Any, Self

from msgspec import Struct
from msgspec.structs import replace

import citewalk
from citewalk.core import limits
from citewalk.core.entry import Bibliography
from citewalk.core.errors import InvalidInputError
from citewalk.core.progress import Progress, no_progress
from citewalk.core.validation import check_text
from citewalk.fronts.python.project_base import Papers, ids_of
from citewalk.fronts.python.project_links import ProjectLinks
from citewalk.fronts.python.project_new import ProjectNew
from citewalk.fronts.python.project_records import ProjectRecords
from citewalk.fronts.python.project_screening import ProjectScreening
from citewalk.fronts.python.recommender import Recommender
from citewalk.fronts.python.seeds import Text, each_seed, starting_points
from citewalk.ingest.harvest.report import HarvestReport
from citewalk.operations.messages.recommend import DEFAULT_K, Recommendation
from citewalk.project.decisions import OPENALEX_ID, Decision
from citewalk.project.records import RECORDS
from citewalk.project.settings import HARVEST, Settings
from citewalk.project.store import Store


class ProjectStatus(Struct, frozen=True, kw_only=True):
    folder: str
    topic: str
    corpus: str
    snapshot: str
    """Empty if the corpus is not there."""
    included: int
    excluded: int
    maybe: int
    not_in_corpus: int
    sources: dict[str, int]
    """How many of the decided papers came from each."""


class Project(ProjectLinks, ProjectNew, ProjectRecords, ProjectScreening):
    """A folder of decisions on papers, and the corpus that suggests more.

    Several threads and processes may use one at once.
    """

    @classmethod
    def create(
        cls,
        folder: str | os.PathLike[str],
        topic: Text = "",
        *,
        corpus: str | os.PathLike[str] | None = None,
        seeds: Papers = (),
        recommender: Recommender | None = None,
    ) -> Self:
        """Start a project, with the seeds included. If one of them is unclear, nothing is made."""
        path = Path(folder).resolve()
        settings = Settings(topic=_topic(topic), corpus=_place(corpus, path) if corpus else "")
        with Store.creating(path, settings):
            project = cls(path, recommender)
            if seeds:
                project.include(seeds, source="seed")
            project.store.decisions()  # This writes the spreadsheet.
            project._note_corpus()
        return project

    def include(
        self, papers: Papers, note: str | None = None, *, source: str = ""
    ) -> list[Decision]:
        """Record that the papers belong. They may be anything that can be a seed, or results."""
        return self.decide(papers, "include", note, source=source)

    def exclude(
        self, papers: Papers, note: str | None = None, *, source: str = ""
    ) -> list[Decision]:
        """Record that the papers do not belong. Suggestions then avoid papers like them."""
        return self.decide(papers, "exclude", note, source=source)

    def maybe(self, papers: Papers, note: str | None = None, *, source: str = "") -> list[Decision]:
        """Put the papers aside. They are not suggested again, and steer nothing."""
        return self.decide(papers, "maybe", note, source=source)

    def set(
        self, *, topic: Text | None = None, corpus: str | os.PathLike[str] | None = None
    ) -> None:
        """Change the topic, which may be the `Path` of an abstract or a draft, or the corpus."""
        changes = {} if topic is None else {"topic": _topic(topic)}
        if corpus is not None:
            changes["corpus"] = _place(corpus, self.folder) if corpus else ""
        self.store.change_settings(**changes)
        if corpus:
            self._note_corpus()

    def status(self) -> ProjectStatus:
        decisions = self.decisions()
        counts, recommender = Counter(it.decision for it in decisions), self._recommender_if_any()
        return ProjectStatus(
            folder=str(self.folder),
            topic=self.topic,
            corpus=RECORDS if self.uses_records else str(self.corpus or ""),
            snapshot=recommender.resolve(Bibliography()).snapshot if recommender else "",
            included=counts["include"],
            excluded=counts["exclude"],
            maybe=counts["maybe"],
            not_in_corpus=sum(it.id is None for it in decisions),
            sources=dict(Counter(it.source for it in decisions)),
        )

    def recommend(self, k: int = DEFAULT_K, **options: Any) -> Recommendation:
        """Undecided papers that fit the topic and the included papers, and are unlike the excluded.

        It takes the options of `Recommender.recommend`, and records the search.
        """
        recommender, decisions = self.recommender, self.decisions()
        seeds = self._starting_papers(decisions)
        unlike = ids_of(decisions, "exclude")[-limits.SEEDS :]
        given: dict[str, Any] = {
            "about": options.get("about") or self.topic,
            "exclude": [*ids_of(decisions), *each_seed(options.get("exclude") or ())],
            "unlike": [*unlike, *each_seed(options.get("unlike") or ())],
        }
        found = recommender.recommend(seeds, k=k, **options | given)
        search = {
            "operation": "recommend",
            "method": found.method,
            "snapshot": found.snapshot,
            "topic": str(given["about"]),
            "seeds": seeds,
            "options": {name: str(it) for name, it in options.items() if it},
            "found": len(found.papers),
            "papers": [it.id for it in found.papers],
        }
        self.store.record("search", search)
        self._offer([it.id for it in found.papers], "recommend")
        return replace(found, notices=[*self.take_notices(), *found.notices])

    def harvest(
        self,
        *,
        sentences: bool = False,
        budget: int | None = None,
        key: str = "",
        progress: Progress = no_progress,
    ) -> HarvestReport:
        """Build or extend the project's own corpus, and use it from now on.

        OpenAlex is sent the included papers' identifiers and titles, and the start of the topic.
        Notes and other decisions are not sent, and the key is not saved.
        """
        is_there = self._given or (self.corpus and self.corpus.exists())
        decisions = self.decisions() if is_there else self.store.decisions()
        papers = [it.paper for it in decisions if it.decision == "include"]
        entries = [it if OPENALEX_ID.fullmatch(it.id) else replace(it, id="") for it in papers]
        if not (entries or self.topic):
            raise InvalidInputError("Include a paper, or set a topic, to harvest around.")
        report = citewalk.harvest(
            Bibliography(entries=entries),
            self.folder / HARVEST,
            about=self.topic,
            sentences=sentences,
            budget=budget,
            key=key,
            progress=progress,
        )
        if self.uses_records:
            self.store.notify(
                "The project now uses its harvest. To screen its records again, run "
                '`citewalk project set --corpus ""`.'
            )
        elif self.corpus not in (None, self.folder / HARVEST):
            self.store.notify(f"The project now uses its harvest, in place of {self.corpus}.")
        self.store.change_settings(corpus=HARVEST)
        harvested = {
            "snapshot": report.snapshot,
            "topic": self.topic,
            "seeds": [it.id for it in report.found],
            "papers": report.papers,
            "sentences": sentences,
            "complete": report.complete,
        }
        self.store.record("harvest", harvested)
        return report

    def _starting_papers(self, decisions: list[Decision]) -> list[str]:
        """The ids of the included papers. There must be one, or a topic."""
        seeds = ids_of(decisions, "include")
        if absent := sum(it.decision == "include" and not it.id for it in decisions):
            self.store.notify(
                f"Included papers that the corpus lacks, and that steer nothing: {absent:,}. "
                "`citewalk project harvest` fetches them."
            )
        if not (seeds or self.topic):
            raise InvalidInputError(
                "There is nothing to start from. Include a paper that is in the corpus, or give "
                "a topic with `citewalk project set --topic`."
            )
        return seeds


def _topic(topic: Text) -> str:
    return check_text(starting_points((), topic).get("about", "")).strip()


def _place(corpus: str | os.PathLike[str], folder: Path) -> str:
    """A corpus within the project moves with it."""
    from citewalk.corpus.store import Corpus

    path = Path(corpus).resolve()
    Corpus(path).current_id()
    return check_text(
        (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()
    )
