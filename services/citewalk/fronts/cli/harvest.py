"""`citewalk harvest`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from citewalk.documents.bibliography.problems import problem_notices
from citewalk.fronts.cli.online import harvest_with_progress
from citewalk.fronts.cli.options import Format, FormatOption, read_bibliographies, seeds_and_files
from citewalk.fronts.cli.output import notice, plain, print_json


def harvest(
    arguments: Annotated[
        list[str],
        Argument(
            metavar="SEED_OR_FILE...",
            help="Bibliographies, drafts, DOIs, arXiv ids, PMIDs, OpenAlex ids or titles.",
        ),
    ],
    corpus: Annotated[
        Path, Option(metavar="DIR", envvar="CITEWALK_CORPUS", help="Where to build or extend it.")
    ],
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
    """Build a corpus around some papers. Sends their identifiers and titles to OpenAlex."""
    seeds, files = seeds_and_files(arguments)
    bibliographies = read_bibliographies(files)
    for message in problem_notices(bibliographies):
        notice(message)
    report = harvest_with_progress(seeds, bibliographies, corpus, budget)
    if output is Format.JSON:
        print_json(report)
    else:
        entries = len(report.found) + len(report.unmatched)
        print(
            f"Found {len(report.found):,} of {entries:,} entries, with {report.requests:,} "
            f"requests and {report.credits:,} of {report.budget:,} credits.\n"
            f"{plain(str(corpus))} holds {report.papers:,} papers and {report.citations:,} "
            f"citations as snapshot {report.snapshot}."
        )
