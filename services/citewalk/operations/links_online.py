"""`links`, after fetching the seeds' references and citers from OpenAlex.

It is not in the table of operations, because it runs only on its user's own machine.
"""

from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from citewalk._native import Deadline
from citewalk.core import limits
from citewalk.core.errors import InvalidInputError
from citewalk.core.progress import Progress, no_progress
from citewalk.core.validation import check_range
from citewalk.corpus.lookup import find_papers
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.store import Corpus
from citewalk.documents.bibliography.problems import problem_notices
from citewalk.documents.bibliography.seeds import entry_for
from citewalk.ingest.harvest import online
from citewalk.ingest.harvest.chase import Chase, chase
from citewalk.ingest.harvest.run import check_entries
from citewalk.ingest.harvest.settings import Settings
from citewalk.operations.links import links
from citewalk.operations.links_missing import missing_notices
from citewalk.operations.messages.links import DIRECTIONS, Links, LinksRequest, MissingLinks


def links_online(
    request: LinksRequest,
    folder: Path | None,
    settings: Settings,
    budget: int | None = None,
    progress: Progress = no_progress,
    timeout: float | None = None,
) -> tuple[Links, Chase]:
    """Extend the harvest in the folder, by default one in the user's cache, and answer from it."""
    check_range("timeout", timeout, 0, limits.LONGEST_DEADLINE_SECONDS)
    files, problems = request.bibliographies, problem_notices(request.bibliographies)
    entries = [*(entry for it in files for entry in it.entries), *map(entry_for, request.seeds)]
    if not entries:
        raise InvalidInputError(" ".join([*problems, "There is no entry to start from."]))
    check_entries(entries, [])
    if folder is None:
        folder, title = online.folder_for(entries), ", ".join(Path(it.name).name for it in files)
        online.write_record(folder, online.extended_record(folder, entries, title))
    directions = DIRECTIONS[request.direction]
    chased = chase(Corpus(folder), entries, directions, settings, budget, progress)

    snapshot = chased.snapshot
    answer = links(
        snapshot, replace(request, seeds=chased.seeds, bibliographies=[]), Deadline(timeout)
    )
    missing = _with_causes(answer, _by_seed(snapshot, answer.seeds, chased.unfinished))
    outdated = {*snapshot.notices, *missing_notices(answer.missing)}
    kept = [it for it in answer.notices if it not in outdated]
    unknown = [*(it.entry for it in chased.unmatched), *answer.unknown_seeds]
    answer = replace(
        answer,
        complete=not (missing or unknown or chased.stopped),
        missing=missing,
        unknown_seeds=unknown,
        notices=[*chased.notices, *problems, *kept, *missing_notices(missing)],
    )
    return answer, chased


def _by_seed(
    snapshot: Snapshot, seeds: list[str], unfinished: Mapping[tuple[str, str], str]
) -> dict[tuple[str, str], str]:
    """The same, under the ids that the answer gives its seeds in place of any version's."""

    def works(ids: list[str]) -> list[int]:
        papers = find_papers(snapshot, ids)
        return [-1 if it is None else int(snapshot.works[it]) for it in papers]

    names = dict(zip(works(seeds), seeds, strict=True))
    rows = zip(works([work for work, _ in unfinished]), unfinished.items(), strict=True)
    return {(names[work], way): reason for work, ((_, way), reason) in rows if work in names}


def _with_causes(answer: Links, unfinished: Mapping[tuple[str, str], str]) -> list[MissingLinks]:
    """Says why what is outside the corpus was not fetched.

    A list that was not read to its end is named even if the counts show nothing missing.
    """
    missing = [
        replace(it, reason=unfinished.get((it.seed, it.direction), "unlisted"))
        if it.reason == "outside"
        else it
        for it in answer.missing
    ]
    named = {(it.seed, it.direction) for it in answer.missing if it.reason == "outside"}
    missing += [
        MissingLinks(seed=seed, direction=direction, reason=reason)
        for (seed, direction), reason in unfinished.items()
        if direction == "citers" and (seed, direction) not in named
    ]
    return sorted(missing, key=lambda it: (it.seed, it.direction, it.reason))
