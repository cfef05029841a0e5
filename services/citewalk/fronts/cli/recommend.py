"""`citewalk recommend`."""

from typing import Annotated

from typer import Argument, Option

from citewalk.fronts.cli.groups import OnlineSource, Ranking
from citewalk.fronts.cli.online import open_harvested
from citewalk.fronts.cli.options import (
    ExactOption,
    named_numbers,
    read_bibliographies,
    seeds_and_files,
    split_names,
)
from citewalk.fronts.cli.output import notice, plain, print_json, print_table
from citewalk.fronts.cli.papers import (
    Output,
    PaperFormat,
    paper_lines,
    print_export,
)
from citewalk.operations.messages.recommend import (
    DEFAULT_K,
    DEFAULT_METHOD,
    Comparison,
    OutsideWork,
    Paper,
    Recommendation,
    RecommendRequest,
)
from citewalk.operations.table import RECOMMEND

_OUTSIDE_SHOWN = 5


def recommend(
    seeds: Annotated[
        list[str],
        Argument(
            metavar="SEED_OR_FILE...",
            help="Bibliographies, or DOIs, arXiv ids, PMIDs, ids or titles.",
        ),
    ],
    method: Annotated[
        list[str] | None,
        Option(metavar="NAME", help=f"Repeat it for several lists. Default: {DEFAULT_METHOD}."),
    ] = None,
    lens: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="best, non-obvious, recent, foundational or surprising."),
    ] = None,
    k: Annotated[int, Option("-k", metavar="N", help="Papers in each list.")] = DEFAULT_K,
    as_of: Annotated[
        str | None, Option(metavar="PAPER", help="Hide this paper and everything after it.")
    ] = None,
    exact: ExactOption = False,
    max_links: Annotated[
        int | None, Option(metavar="N", help="Only papers with at most N links to the seeds.")
    ] = None,
    weight: Annotated[
        list[str] | None, Option(metavar="SEED=WEIGHT", help="Count a seed more or less than 1.")
    ] = None,
    unlike: Annotated[
        list[str] | None, Option(metavar="PAPER", help="Not this paper, nor those like it.")
    ] = None,
    group: Annotated[bool, Option("--group", help="Sort each list into subtopics.")] = False,
    *,
    ranking: Ranking,
    source: OnlineSource,
    output: Output,
) -> None:
    """Recommend papers from the ones that you know."""
    seeds, paths = seeds_and_files(seeds)
    request = RecommendRequest(
        seeds=seeds,
        weights=named_numbers("--weight", weight),
        bibliographies=read_bibliographies(paths),
        methods=split_names(method),
        lenses=split_names(lens),
        k=k,
        as_of=as_of,
        exact=exact,
        max_links=max_links,
        unlike=unlike or [],
        group=group,
        **ranking.fields(),
    )
    own = request.bibliographies
    if source.online:
        RECOMMEND.family(request)  # An unknown method should cost no credits.
    with open_harvested(source, seeds, own) if source.online else source.open() as recommender:
        answer = recommender._call(RECOMMEND, request, source.timeout)
        if output.format.is_export:
            papers = (paper for found in answer.lists for paper in found.papers)
            print_export(recommender, papers, output, source.timeout, own, paths)
    for message in dict.fromkeys(message for found in answer.lists for message in found.notices):
        notice(message)
    for failure in answer.failures:
        notice(f"No list from {failure.lens or failure.method}: {failure.message}")
    if output.format is PaperFormat.JSON:
        _print_as_json(answer)
    elif output.format is PaperFormat.TABLE:
        _print_as_tables(answer)
        _print_outside(answer)


def _print_as_json(answer: Comparison) -> None:
    """The first list's fields are always at the top, and `lists` appears when there are more."""
    from msgspec.structs import asdict

    several = len(answer.lists) + len(answer.failures) > 1
    print_json(asdict(answer.lists[0]) | (asdict(answer) if several else {}))


def _print_as_tables(answer: Comparison) -> None:
    for position, found in enumerate(found for found in answer.lists if found.papers):
        if position:
            print()
        ranked = {paper.id: (rank, paper) for rank, paper in enumerate(found.papers, 1)}
        if found.groups:
            print(plain(_title(found)))
        else:
            _print_papers(_title(found), list(ranked.values()))
        for group in found.groups:
            print()
            _print_papers(group.name, [ranked[it] for it in group.papers])


def _print_papers(title: str, ranked: list[tuple[int, Paper]]) -> None:
    print_table(
        {"#": "number", "Paper": "text", "Year": "number", "Links": "number", "Score": "number"},
        (
            (str(rank), paper_lines(it), str(it.year or ""), str(it.links), f"{it.score:.4g}")
            for rank, it in ranked
        ),
        title,
    )


def _print_outside(answer: Comparison) -> None:
    """Works that the corpus lacks. Of a work that several lists name, the first counts."""
    works: dict[str, OutsideWork] = {}
    for work in (work for found in answer.lists for work in found.outside):
        works.setdefault(work.id, work)
    if not works:
        return
    print("\nWorth fetching: much cited here, but not in the corpus")
    print_table(
        {"Work": "key", "Link": "text", "Citing seeds": "number", "Citing results": "number"},
        (
            (it.id, it.url, f"{it.citing_seeds:,}", f"{it.citing_results:,}")
            for it in list(works.values())[:_OUTSIDE_SHOWN]
        ),
    )
    print("To fetch one, give it as a seed with --online.")


def _title(found: Recommendation) -> str:
    name = f"{found.lens} ({found.method})" if found.lens else found.method
    return f"{name}, from snapshot {found.snapshot}" + (
        f" and model {found.model}" if found.model else ""
    )
