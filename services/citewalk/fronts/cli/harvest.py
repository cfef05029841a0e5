"""`citewalk harvest`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from citewalk.core.errors import InvalidInputError
from citewalk.documents.about import about_in
from citewalk.documents.bibliography.problems import problem_notices
from citewalk.fronts.cli.online import harvest_with_progress
from citewalk.fronts.cli.options import (
    Format,
    FormatOption,
    read_bibliographies,
    seeds_and_files,
    text_or_file,
)
from citewalk.fronts.cli.output import notice, plain, print_json
from citewalk.ingest.harvest.report import HarvestReport


def harvest(
    arguments: Annotated[
        list[str] | None,
        Argument(
            metavar="[SEED_OR_FILE]...",
            help="Bibliographies, drafts, DOIs, arXiv ids, PMIDs, OpenAlex ids or titles.",
        ),
    ] = None,
    *,
    corpus: Annotated[
        Path, Option(metavar="DIR", envvar="CITEWALK_CORPUS", help="Where to build or extend it.")
    ],
    about: Annotated[
        str | None,
        Option(
            metavar="TEXT_OR_FILE",
            help="A phrase, an abstract or a draft. OpenAlex is sent its first 1,500 characters.",
        ),
    ] = None,
    sentences: Annotated[
        bool,
        Option(
            "--sentences", help="Also fetch citing sentences from Semantic Scholar, in minutes."
        ),
    ] = False,
    budget: Annotated[
        int | None,
        Option(
            metavar="CREDITS",
            min=0,
            max=1_000_000,
            help="The most to spend. Default: 200 for 30 entries, or 400 without identifiers.",
        ),
    ] = None,
    output: FormatOption = Format.TABLE,
) -> None:
    """Build a corpus around papers or a text. OpenAlex is sent identifiers, titles and text."""
    if not arguments and not (about or "").strip():
        raise InvalidInputError(
            "Give at least one paper or bibliography to harvest around, or say what your work is "
            'about with --about "a phrase", or --about FILE for an abstract or a draft.'
        )
    seeds, files = seeds_and_files(arguments or [])
    text = text_or_file(about or "")
    bibliographies = read_bibliographies(files)
    for message in problem_notices(bibliographies):
        notice(message)
    report = harvest_with_progress(
        seeds,
        bibliographies,
        corpus,
        budget,
        about=about_in(text) if isinstance(text, Path) else text,
        sentences=sentences,
    )
    if output is Format.JSON:
        print_json(report)
    else:
        print(_summary(report))


def _summary(report: HarvestReport) -> str:
    entries = len(report.found) + len(report.unmatched)
    found = [f"{len(report.found):,} of {entries:,} entries"] if entries else []
    if report.about_seeds or not entries:
        found.append(f"{len(report.about_seeds):,} papers that fit your text")
    sentences = f", with {report.sentences:,} citing sentences," if report.sentences else ""
    return (
        f"Found {' and '.join(found)}, with {report.requests:,} requests and {report.credits:,} of "
        f"{report.budget:,} credits.\n{plain(report.corpus)} holds {report.papers:,} papers and "
        f"{report.citations:,} citations{sentences} as snapshot {report.snapshot}."
    )
