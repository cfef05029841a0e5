"""`citewalk.Zotero`: collections as seeds, and papers sent to a collection."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, cast

import msgspec
from msgspec.structs import asdict

from citewalk.core import limits
from citewalk.core.entry import Bibliography, Entry
from citewalk.core.errors import InvalidInputError
from citewalk.core.validation import check_range
from citewalk.documents.export.works import Work
from citewalk.fronts.python.recommender import Recommender
from citewalk.zotero.client import Client
from citewalk.zotero.collections import Collection, every_collection
from citewalk.zotero.reading import read_collection
from citewalk.zotero.results import SendReport
from citewalk.zotero.sending import Chosen, send
from citewalk.zotero.settings import Settings

if TYPE_CHECKING:
    from citewalk.fronts.python.project import Project
    from citewalk.fronts.python.project_papers import ProjectPaper

Notify = Callable[[str], None]


class Zotero:
    """The running application, or the web API if $CITEWALK_ZOTERO_KEY and _LIBRARY are set.

    A collection is named by its name, path or key, after `@GROUP/` if it is a group's. `/` is the
    whole library. `notify` is told of waits, of entries not read, and when Zotero asks its user.
    """

    def __init__(self, *, notify: Notify = lambda _: None) -> None:
        self._settings, self._notify = Settings.from_environment(), notify

    def collections(self) -> list[Collection]:
        """Those of the library and of its user's groups, each with its `path` and `key`."""
        with self._client() as client:
            return every_collection(client)

    def read(self, collection: str = "/", *, subcollections: bool = True) -> Bibliography:
        """Its items, without notes and attachments. The result can be given as a seed."""
        with self._client() as client:
            return read_collection(client, collection, subcollections=subcollections)

    def send(
        self,
        papers: "ProjectPaper | Iterable[ProjectPaper] | Project",
        collection: str,
        *,
        recommender: Recommender | None = None,
        create: bool = False,
        dry_run: bool = False,
    ) -> SendReport:
        """Put papers in a collection. One that the library has is added to it, and not copied.

        `papers` are seeds, papers of a result, or a `Project`, for its included papers with their
        notes. `recommender` gives abstracts, and the details of what is only named. A paper that
        could not be saved has an `error` in the result.
        """
        from citewalk.fronts.python.project import Project

        if isinstance(papers, Project):
            chosen = _included(papers)
        else:
            is_one = isinstance(papers, str) or not isinstance(papers, Iterable)
            each = [papers] if is_one else list(cast("Iterable[ProjectPaper]", papers))
            chosen = _named(cast("list[ProjectPaper]", each), recommender, self._notify)
        if not chosen:
            raise InvalidInputError("There are no papers to send.")
        check_range("The number of papers", len(chosen), 1, limits.ENTRIES)
        with self._client() as client:
            return send(client, chosen, collection, create=create, dry_run=dry_run)

    def _client(self) -> closing[Client]:
        return closing(Client(self._settings, self._notify))


def _included(project: "Project") -> list[Chosen]:
    decisions = project.decisions("include")
    ids = [it.id for it in decisions]
    abstracts = _abstracts(project.recommender, ids) if any(ids) else {}
    entries = [_work(it.paper, abstracts.get(it.id, "")) for it in decisions]
    return [Chosen(entry, it.note) for entry, it in zip(entries, decisions, strict=True)]


def _named(
    papers: Sequence["ProjectPaper"], recommender: Recommender | None, notify: Notify
) -> list[Chosen]:
    """An entry that describes its paper keeps the user's details, and gains only identifiers."""
    from citewalk.fronts.python.project_papers import read_papers, resolve_entries

    named = read_papers(papers, rejected=False, notify=notify)
    matches = resolve_entries(recommender, [it.entry for it in named])
    ids = [it.paper.id if it.paper else None for it in matches]
    abstracts = _abstracts(recommender, ids) if recommender else {}
    chosen = []
    for (own, _, typed), match in zip(named, matches, strict=True):
        if typed and match.candidates and not match.paper:
            choices = ", ".join(it.id for it in match.candidates)
            raise InvalidInputError(f"{typed[:200]!r} is ambiguous. Give one of: {choices}.")
        fields = asdict(own)
        if match.paper:
            found = match.paper.as_entry()
            main, other = (found, own) if typed or own.text or not own.title else (own, found)
            fields = asdict(main) | {"id": found.id, "retracted": own.retracted or found.retracted}
            fields |= {it: fields[it] or getattr(other, it) for it in ("doi", "arxiv", "pmid")}
        if typed.strip().isdecimal():
            # A bare number was only tried as a PMID.
            fields["pmid"] = match.paper.as_entry().pmid if match.paper else ""
        chosen.append(Chosen(_work(Entry(**fields), abstracts.get(fields["id"], ""))))
    return chosen


def _work(entry: Entry, abstract: str) -> Work:
    return Work(**asdict(entry), abstract=abstract)


def _abstracts(recommender: Recommender, ids: Sequence[str | None]) -> dict[str | None, str]:
    known = [it for it in dict.fromkeys(ids) if it]
    found: dict[str | None, str] = {}
    for start in range(0, len(known), limits.RESULTS):
        batch = known[start : start + limits.RESULTS]
        export = recommender.export(batch, "csl-json", abstracts=True)
        items = {it["id"]: it.get("abstract", "") for it in msgspec.json.decode(export.text)}
        found |= {it: items[key] for it, key in zip(batch, export.keys, strict=True)}
    return found
