"""`citewalk resolve` and `citewalk search`."""

from collections import Counter
from typing import Annotated

from typer import Argument, Option

from citewalk.core.entry import Bibliography
from citewalk.core.validation import some_of
from citewalk.fronts.cli.options import (
    CorpusOption,
    MaxYearOption,
    MinYearOption,
    ServerOption,
    TimeoutOption,
    chosen_recommender,
    read_bibliographies,
    seeds_and_files,
)
from citewalk.fronts.cli.output import notice, print_json, print_table
from citewalk.fronts.cli.papers import (
    AbstractsOption,
    PaperFormat,
    PaperFormatOption,
    byline,
    check_abstracts,
    paper_lines,
    print_export,
    title_of,
)
from citewalk.operations.messages.catalog import DEFAULT_SEARCH_K, Match
from citewalk.operations.messages.recommend import Paper


def resolve(
    files: Annotated[
        list[str], Argument(metavar="FILE...", help="Bibliographies, or identifiers and titles.")
    ],
    corpus: CorpusOption = None,
    server: ServerOption = None,
    timeout: TimeoutOption = None,
    output: PaperFormatOption = PaperFormat.TABLE,
    abstracts: AbstractsOption = False,
) -> None:
    """Say which paper of the corpus each entry of a bibliography is."""
    check_abstracts(abstracts, output)
    seeds, paths = seeds_and_files(files)
    bibliographies = read_bibliographies(paths)
    with chosen_recommender(corpus, server) as recommender:
        resolution = recommender.resolve([*bibliographies, *seeds], timeout=timeout)
        if output.is_export:
            keys = print_export(
                recommender,
                (match.paper for match in resolution.entries if match.paper),
                output,
                abstracts=abstracts,
                timeout=timeout,
                bibliographies=bibliographies,
                files=paths,
            )
            _tell_of_lost_keys(resolution.entries, bibliographies, keys)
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
    counts = Counter(match.status for match in resolution.entries)
    notice(
        f"{counts['matched']:,} matched, {counts['ambiguous']:,} ambiguous, "
        f"{counts['not_found']:,} not found."
    )


def _tell_of_lost_keys(
    matches: list[Match], bibliographies: list[Bibliography], keys: dict[str, str]
) -> None:
    """A key is lost if it is a paper's second, is used twice, or does not fit the format."""
    entries = (entry for it in bibliographies for entry in it.entries)
    changes = [
        f"{entry.key} is now {keys[match.id]}"
        for entry, match in zip(entries, matches, strict=False)
        if match.id and entry.key not in ("", keys[match.id])
    ]
    if changes:
        notice(f"These keys could not be kept: {some_of(changes)}.")


def _entry_lines(match: Match) -> list[str]:
    return [match.title, match.key] if match.title else [match.key or "(no title)"]


def _result_lines(match: Match) -> list[str]:
    flag = "RETRACTED: " if match.retracted else ""
    if match.paper:
        return [f"{flag}matched by {match.how}: {match.paper.id}", _name(match.paper)]
    if match.candidates:
        return [
            f"{flag}ambiguous" + (f": {match.how}" if match.how else ""),
            *(f"{it.id}: {_name(it)} ({it.year or 'no year'})" for it in match.candidates),
        ]
    return [f"{flag}not found"]


def _name(paper: Paper) -> str:
    return paper.title or " ".join(filter(None, [title_of(paper), byline(paper)]))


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
    abstracts: AbstractsOption = False,
) -> None:
    """Find a paper by words."""
    check_abstracts(abstracts, output)
    with chosen_recommender(corpus, server) as recommender:
        found = recommender.search(
            " ".join(words), k, min_year=min_year, max_year=max_year, timeout=timeout
        )
        if output.is_export:
            print_export(recommender, found.papers, output, abstracts=abstracts, timeout=timeout)
    if not found.papers:
        notice("No paper has these words. Try fewer.")
    if output is PaperFormat.JSON:
        print_json(found)
    elif output is PaperFormat.TABLE and found.papers:
        print_table(
            {"Id": "key", "Paper": "text", "Year": "number", "Cited": "number"},
            (
                (it.id, paper_lines(it), str(it.year or ""), f"{it.citations:,}")
                for it in found.papers
            ),
        )
