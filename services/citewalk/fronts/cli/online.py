"""`--online`: a corpus harvested for the request."""

import shlex
from collections.abc import Sequence
from pathlib import Path

import citewalk
from citewalk.core.entry import Bibliography
from citewalk.fronts.cli.groups import OnlineSource
from citewalk.fronts.cli.output import notice, progress_display

ENTRIES_EXPLAINED = 10


def harvest_with_progress(
    seeds: Sequence[str],
    bibliographies: Sequence[Bibliography],
    folder: Path | None,
    budget: int | None,
    texts: Sequence[str] = (),
    *,
    about: str = "",
    sentences: bool = False,
    explain: bool = True,
) -> citewalk.HarvestReport:
    """Harvest, and say on stderr how it goes and what was not found."""
    from citewalk.ingest.harvest.settings import Settings
    from citewalk.operations.harvest import harvest

    settings = Settings.from_environment()
    with progress_display() as progress:
        report = harvest(
            seeds,
            bibliographies,
            folder,
            settings,
            texts=texts,
            about=about,
            sentences=sentences,
            budget=budget,
            progress=progress,
        )
    for message in report.notices:
        notice(message)
    # Those that wait share one cause, which the notices give.
    explained = [it for it in report.unmatched if explain and it.status != "waiting"]
    for it in explained[:ENTRIES_EXPLAINED]:
        notice(f"  {it.entry[:80]}: {it.cause} {it.remedy}")
    if len(explained) > ENTRIES_EXPLAINED:
        notice("  `citewalk harvest --format json` explains the others.")
    return report


def open_harvested(
    source: OnlineSource,
    seeds: Sequence[str],
    bibliographies: Sequence[Bibliography],
    texts: Sequence[str] = (),
    *,
    about: str = "",
) -> citewalk.Recommender:
    """`about` is sent to OpenAlex, so it is only ever the text of `--about`."""
    report = harvest_with_progress(
        seeds,
        bibliographies,
        source.corpus,
        source.budget,
        texts,
        about=about,
        sentences=source.sentences,
    )
    return open_corpus_of(report)


def open_corpus_of(report: citewalk.HarvestReport) -> citewalk.Recommender:
    sentences = f" and {report.sentences:,} citing sentences" if report.sentences else ""
    notice(
        f"Spent {report.credits:,} of {report.budget:,} credits. To use these {report.papers:,} "
        f"papers{sentences} in any command, add --corpus {shlex.quote(report.corpus)}"
    )
    return citewalk.open(report.corpus)
