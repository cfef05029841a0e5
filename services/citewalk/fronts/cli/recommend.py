"""`citewalk recommend` and `citewalk methods`."""

from typing import Annotated, Any

from typer import Argument, Option

from citewalk.fronts.cli.online import BudgetOption, OnlineOption, check_online, harvested
from citewalk.fronts.cli.options import (
    CorpusOption,
    DiversityOption,
    ExactOption,
    ExcludeOption,
    Format,
    FormatOption,
    MaxYearOption,
    MinYearOption,
    NoveltyOption,
    ParamOption,
    ServerOption,
    TimeoutOption,
    chosen_recommender,
    named_numbers,
    read_bibliographies,
    seeds_and_files,
    split_names,
)
from citewalk.fronts.cli.output import notice, plain, print_json, print_table
from citewalk.fronts.cli.papers import (
    AbstractsOption,
    PaperFormat,
    PaperFormatOption,
    check_abstracts,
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
    check_weights,
)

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
    min_year: MinYearOption = None,
    max_year: MaxYearOption = None,
    exclude: ExcludeOption = None,
    max_links: Annotated[
        int | None, Option(metavar="N", help="Only papers with at most N links to the seeds.")
    ] = None,
    weight: Annotated[
        list[str] | None, Option(metavar="SEED=WEIGHT", help="Count a seed more or less than 1.")
    ] = None,
    unlike: Annotated[
        list[str] | None, Option(metavar="PAPER", help="Not this paper, nor those like it.")
    ] = None,
    diversity: DiversityOption = 0,
    novelty: NoveltyOption = 0,
    group: Annotated[bool, Option("--group", help="Sort each list into subtopics.")] = False,
    param: ParamOption = None,
    corpus: CorpusOption = None,
    server: ServerOption = None,
    online: OnlineOption = False,
    budget: BudgetOption = None,
    timeout: TimeoutOption = None,
    output: PaperFormatOption = PaperFormat.TABLE,
    abstracts: AbstractsOption = False,
) -> None:
    """Recommend papers from the ones that you know."""
    check_online(online, budget, server)
    check_abstracts(abstracts, output)
    seeds, paths = seeds_and_files(seeds)
    weights = named_numbers("--weight", weight)
    check_weights(seeds, weights)
    bibliographies = read_bibliographies(paths)
    methods, lenses = split_names(method), split_names(lens)
    params = named_numbers("--param", param)
    if online:
        _check_before_spending(
            RecommendRequest(
                seeds=seeds,
                bibliographies=bibliographies,
                methods=methods,
                lenses=lenses,
                params=params,
                k=k,
                min_year=min_year,
                max_year=max_year,
                max_links=max_links,
                diversity=diversity,
                novelty=novelty,
            )
        )
        corpus = harvested(corpus, seeds, bibliographies, budget)
    with chosen_recommender(corpus, server) as recommender:
        answer = recommender.compare(
            dict.fromkeys(seeds, 1.0) | weights if weights else seeds,
            methods,
            k,
            as_of,
            exact,
            params=params,
            min_year=min_year,
            max_year=max_year,
            exclude=exclude or [],
            max_links=max_links,
            bibliographies=bibliographies,
            lenses=lenses,
            unlike=unlike or [],
            diversity=diversity,
            novelty=novelty,
            group=group,
            timeout=timeout,
        )
        if output.is_export:
            print_export(
                recommender,
                (paper for found in answer.lists for paper in found.papers),
                output,
                abstracts=abstracts,
                timeout=timeout,
                bibliographies=bibliographies,
                files=paths,
            )
    for message in dict.fromkeys(message for found in answer.lists for message in found.notices):
        notice(message)
    for failure in answer.failures:
        notice(f"No list from {failure.lens or failure.method}: {failure.message}")
    if output is PaperFormat.JSON:
        _print_as_json(answer)
    elif output is PaperFormat.TABLE:
        _print_as_tables(answer)
        _print_outside(answer)


def _check_before_spending(request: RecommendRequest) -> None:
    """A request checks its own bounds, and the engine its names."""
    from citewalk.methods.registry import choose
    from citewalk.operations.ranking.lenses import lens_named

    of_lenses = [lens_named(name.lower()).method for name in request.lenses]
    choose([*request.methods, *of_lenses] or [DEFAULT_METHOD], request.params)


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


def methods(output: FormatOption = Format.TABLE) -> None:
    """List the methods and their parameters."""
    from citewalk.methods.base import Method
    from citewalk.methods.parameters import parameters_of
    from citewalk.methods.registry import CONTEXT_METHODS, METHODS

    both: list[Method[Any, Any, Any]] = [*METHODS.values(), *CONTEXT_METHODS.values()]
    if output is Format.JSON:
        listed = [
            {
                "name": it.name,
                "family": it.family,
                "summary": it.summary,
                "params": parameters_of(it.params),
            }
            for it in both
        ]
        print_json({"methods": listed})
        return
    rows = []
    for method in both:
        settings = [
            f"{name}={it.default:g} ({it.least:g} to {it.most:g}): {it.description}"
            for name, it in parameters_of(method.params).items()
        ]
        rows.append((method.name, method.family, [method.summary, *settings]))
    print_table({"Method": "key", "Family": "key", "What it scores, and parameters": "text"}, rows)
