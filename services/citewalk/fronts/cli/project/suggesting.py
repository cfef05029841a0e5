"""`citewalk project recommend` and `next`."""

from collections.abc import Sequence
from typing import Annotated

from typer import Option

from citewalk.fronts.cli.groups import Years
from citewalk.fronts.cli.options import Format, FormatOption
from citewalk.fronts.cli.output import notice, plain, print_json, print_table
from citewalk.fronts.cli.papers import Output, PaperFormat, paper_lines, print_export
from citewalk.fronts.cli.project.place import Place
from citewalk.operations.messages.recommend import DEFAULT_K, Paper
from citewalk.operations.messages.screen import DEFAULT_CONFIDENCE, DEFAULT_RECALL

CountOption = Annotated[int, Option("-k", metavar="N", help="How many papers.")]
RecallOption = Annotated[
    float, Option(metavar="0.5..1", help="The share of relevant records to find before stopping.")
]
ConfidenceOption = Annotated[
    float, Option(metavar="0.5..0.999", help="How sure of that share the advice must be.")
]


def recommend(
    k: CountOption = DEFAULT_K,
    method: Annotated[str | None, Option(metavar="NAME", help="From `citewalk methods`.")] = None,
    lens: Annotated[
        str | None,
        Option(metavar="NAME", help="best, non-obvious, recent, foundational or surprising."),
    ] = None,
    *,
    years: Years,
    place: Place,
    output: Output,
) -> None:
    """Recommend undecided papers, from the topic and the included, and unlike the excluded."""
    with place.open() as project:
        found = project.recommend(k, method=method, lens=lens, **vars(years))
        for message in found.notices:
            notice(message)
        if output.format.is_export:
            print_export(project.recommender, found.papers, output, None)
        elif output.format is PaperFormat.JSON:
            print_json(found)
        else:
            _print_papers(found.papers)


def next_papers(
    k: CountOption = 1,
    recall: RecallOption = DEFAULT_RECALL,
    confidence: ConfidenceOption = DEFAULT_CONFIDENCE,
    *,
    place: Place,
    output: FormatOption = Format.TABLE,
) -> None:
    """Say what to read next, and whether screening may stop."""
    with place.open() as project:
        found = project.next(k, recall=recall, confidence=confidence)
    for message in found.notices:
        notice(message)
    if output is Format.JSON:
        print_json(found)
    else:
        _print_papers(found.papers)
        print(plain(f"Undecided: {found.remaining:,}. {found.stopping.message}"))


def _print_papers(papers: Sequence[Paper]) -> None:
    if not papers:
        print("There is no undecided paper to suggest.")
        return
    print_table(
        {"#": "number", "Paper": "text", "Year": "number"},
        ((str(rank), paper_lines(it), str(it.year or "")) for rank, it in enumerate(papers, 1)),
    )
