"""`--online`: a corpus harvested for the request."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from citewalk.core.entry import Bibliography, Entry
from citewalk.core.errors import InvalidInputError
from citewalk.documents.bibliography.problems import problem_notices
from citewalk.fronts.cli.output import notice, progress_display

if TYPE_CHECKING:
    from citewalk.ingest.harvest import HarvestReport

ENTRIES_EXPLAINED = 10

OnlineOption = Annotated[
    bool,
    Option("--online", help="First harvest a corpus from OpenAlex, which is sent your references."),
]
BudgetOption = Annotated[
    int | None, Option(metavar="CREDITS", min=0, help="With --online: the most credits to spend.")
]


def check_online(online: bool, budget: int | None, server: str | None) -> None:
    if online and server:
        raise InvalidInputError("--online builds a corpus on this machine. Leave out --server.")
    if budget is not None and not online:
        raise InvalidInputError("--budget is what --online may spend. Add --online.")


def entries_to_harvest(
    seeds: Sequence[str], bibliographies: Sequence[Bibliography], texts: Sequence[str] = ()
) -> list[Entry]:
    from citewalk.documents.bibliography.seeds import entry_for

    entries = [*(entry for it in bibliographies for entry in it.entries), *map(entry_for, seeds)]
    if not entries and not texts:
        raise InvalidInputError(
            " ".join([*problem_notices(bibliographies), "There is no entry to harvest around."])
        )
    return entries


def tell_outcome(report: "HarvestReport") -> None:
    for message in report.notices:
        notice(message)
    # Those that wait share one cause, which the notices give.
    explained = [it for it in report.unmatched if it.status != "waiting"]
    for it in explained[:ENTRIES_EXPLAINED]:
        notice(f"  {it.entry[:80]}: {it.cause} {it.remedy}")
    if len(explained) > ENTRIES_EXPLAINED:
        notice("  `citewalk harvest --format json` explains the others.")


def harvested(
    corpus: Path | None,
    seeds: Sequence[str],
    bibliographies: Sequence[Bibliography],
    budget: int | None,
    texts: Sequence[str] = (),
) -> Path:
    """The corpus's folder, which by default is in the user's cache."""
    from citewalk.corpus.store import Corpus
    from citewalk.ingest.harvest import harvest, online_corpus

    entries = entries_to_harvest(seeds, bibliographies, texts)
    title = ", ".join(Path(it.name).name for it in bibliographies)
    chosen = Corpus(corpus) if corpus else online_corpus(entries, texts, title)
    with progress_display() as progress:
        report = harvest(chosen, entries, texts=texts, budget=budget, progress=progress)
    tell_outcome(report)
    notice(
        f"Spent {report.credits:,} of {report.budget:,} credits. To use these {report.papers:,} "
        f"papers in any command, add --corpus {shlex.quote(str(chosen.path))}"
    )
    return chosen.path
