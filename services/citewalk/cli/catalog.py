"""`citewalk resolve` and `citewalk search`."""

from collections import Counter
from typing import Annotated

from typer import Argument, Option

from citewalk.api.catalog import DEFAULT_SEARCH_K, Match
from citewalk.cli.options import (
    CorpusOption,
    MaxYearOption,
    MinYearOption,
    ServerOption,
    TimeoutOption,
    chosen_recommender,
    read_bibliographies,
    seeds_and_files,
)
from citewalk.cli.output import notice, print_json, print_table
from citewalk.cli.papers import PaperFormat, PaperFormatOption, paper_lines, print_export


def resolve(
    files: Annotated[
        list[str], Argument(metavar="FILE...", help="Bibliographies, or identifiers and titles.")
    ],
    corpus: CorpusOption = None,
    server: ServerOption = None,
    timeout: TimeoutOption = None,
    output: PaperFormatOption = PaperFormat.TABLE,
) -> None:
    """Say which paper of the corpus each entry of a bibliography is."""
    seeds, paths = seeds_and_files(files)
    with chosen_recommender(corpus, server) as recommender:
        resolution = recommender.resolve([*read_bibliographies(paths), *seeds], timeout=timeout)
    for message in resolution.notices:
        notice(message)
    if output is PaperFormat.JSON:
        print_json(resolution)
    elif output is PaperFormat.TABLE:
        print_table(
            {"Line": "number", "Entry": "text", "Result": "text"},
            (
                (str(match.line or ""), _entry_lines(match), _result_lines(match))
                for match in resolution.entries
            ),
        )
    else:
        print_export((match.paper for match in resolution.entries if match.paper), output)
    counts = Counter(match.status for match in resolution.entries)
    notice(
        f"{counts['matched']:,} matched, {counts['ambiguous']:,} ambiguous, "
        f"{counts['not_found']:,} not found."
    )


def _entry_lines(match: Match) -> list[str]:
    return [match.title, match.key] if match.title else [match.key]


def _result_lines(match: Match) -> list[str]:
    flag = "RETRACTED: " if match.retracted else ""
    if match.paper:
        return [f"{flag}matched by {match.how}: {match.paper.id}", match.paper.title]
    if match.candidates:
        return [
            f"{flag}ambiguous" + (f": {match.how}" if match.how else ""),
            *(f"{it.id}: {it.title} ({it.year or 'no year'})" for it in match.candidates),
        ]
    return [f"{flag}not found"]


def search(
    words: Annotated[
        list[str], Argument(metavar="WORD...", help="Of a title or its authors, or an identifier.")
    ],
    k: Annotated[int, Option("-k", metavar="N", help="The most papers.")] = DEFAULT_SEARCH_K,
    min_year: MinYearOption = None,
    max_year: MaxYearOption = None,
    corpus: CorpusOption = None,
    server: ServerOption = None,
    timeout: TimeoutOption = None,
    output: PaperFormatOption = PaperFormat.TABLE,
) -> None:
    """Find a paper by words."""
    with chosen_recommender(corpus, server) as recommender:
        found = recommender.search(
            " ".join(words), k, min_year=min_year, max_year=max_year, timeout=timeout
        )
    if not found.papers:
        notice("No paper has these words. Try fewer.")
    if output is PaperFormat.JSON:
        print_json(found)
    elif output is not PaperFormat.TABLE:
        print_export(found.papers, output)
    elif found.papers:
        print_table(
            {"Id": "key", "Paper": "text", "Year": "number", "Cited": "number"},
            (
                (it.id, paper_lines(it), str(it.year or ""), f"{it.citations:,}")
                for it in found.papers
            ),
        )
