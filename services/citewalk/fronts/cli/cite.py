"""`citewalk cite`."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from citewalk.core.entry import Bibliography
from citewalk.core.errors import InvalidInputError
from citewalk.fronts.cli.online import BudgetOption, OnlineOption, check_online, harvested
from citewalk.fronts.cli.options import (
    CorpusOption,
    DiversityOption,
    ExcludeOption,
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
from citewalk.operations.messages.cite import (
    DEFAULT_CITE_K,
    DEFAULT_CONTEXT_METHOD,
    CiteRequest,
    Suggestions,
)

_OTHER_DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".bib", ".rst")
_QUOTE_CHARACTERS = 240


def cite(
    text: Annotated[
        str, Argument(metavar="TEXT_OR_DRAFT", help="A claim, or a .tex, .md or .txt file.")
    ],
    method: Annotated[str, Option(metavar="NAME")] = DEFAULT_CONTEXT_METHOD,
    k: Annotated[int, Option("-k", metavar="N", help="Papers for each place.")] = DEFAULT_CITE_K,
    title: Annotated[str | None, Option(help="Of your paper. Default: the draft's.")] = None,
    abstract: Annotated[str | None, Option(help="Of your paper. Default: the draft's.")] = None,
    min_year: MinYearOption = None,
    max_year: MaxYearOption = None,
    exclude: ExcludeOption = None,
    seed: Annotated[
        list[str] | None, Option(metavar="SEED_OR_FILE", help="References besides the draft's own.")
    ] = None,
    diversity: DiversityOption = 0,
    novelty: NoveltyOption = 0,
    param: ParamOption = None,
    corpus: CorpusOption = None,
    server: ServerOption = None,
    online: OnlineOption = False,
    budget: BudgetOption = None,
    timeout: TimeoutOption = None,
    output: PaperFormatOption = PaperFormat.TABLE,
    abstracts: AbstractsOption = False,
) -> None:
    """Suggest citations for a sentence, or for every placeholder in a draft."""
    check_online(online, budget, server)
    check_abstracts(abstracts, output)
    source = Path(text) if _names_a_file(text) else text
    seeds, paths = seeds_and_files(seed or [])
    bibliographies = read_bibliographies(paths)
    params = named_numbers("--param", param)
    if online:
        _check_before_spending(
            CiteRequest(
                method=method,
                params=params,
                k=k,
                min_year=min_year,
                max_year=max_year,
                diversity=diversity,
                novelty=novelty,
            )
        )
        own, texts = _subject(source, title)
        corpus = harvested(corpus, seeds, bibliographies + own, budget, texts)
    with chosen_recommender(corpus, server) as recommender:
        answer = recommender.cite(
            source,
            method,
            k,
            title=title,
            abstract=abstract,
            params=params,
            min_year=min_year,
            max_year=max_year,
            exclude=exclude or [],
            seeds=[*seeds, *bibliographies],
            diversity=diversity,
            novelty=novelty,
            timeout=timeout,
        )
        if output.is_export:
            print_export(
                recommender,
                (paper for place in answer.placeholders for paper in place.papers),
                output,
                abstracts=abstracts,
                timeout=timeout,
                bibliographies=_cited_in(source) + bibliographies,
                files=paths if isinstance(source, str) else [source, *paths],
            )
    for message in answer.notices:
        notice(message)
    for place in answer.placeholders:
        for message in place.notices:
            notice(f"Line {place.line}: {message}" if place.line else message)
    if output is PaperFormat.JSON:
        print_json(answer)
    elif output is PaperFormat.TABLE:
        for place in answer.placeholders:
            _print_suggestions(place)


def _check_before_spending(request: CiteRequest) -> None:
    """A request checks its own bounds, and the registry its names."""
    from citewalk.methods.registry import choose_for_context

    choose_for_context([request.method], request.params, several=False)


def _subject(source: Path | str, title: str | None) -> tuple[list[Bibliography], list[str]]:
    """What to harvest around: the draft's references, or failing those its title and claims."""
    from citewalk.documents.manuscripts import draft_from_text, read_draft
    from citewalk.operations.cite import NO_PLACEHOLDER

    draft = draft_from_text(source) if isinstance(source, str) else read_draft(source)
    if not draft.placeholders:
        raise InvalidInputError(NO_PLACEHOLDER)
    texts = [title or draft.title, *(place.context for place in draft.placeholders)]
    return _cited_in(source), list(filter(None, texts))


def _cited_in(source: Path | str) -> list[Bibliography]:
    from citewalk.documents.manuscripts import draft_bibliographies

    return [] if isinstance(source, str) else draft_bibliographies(source)


def _names_a_file(text: str) -> bool:
    """A mistyped file name should be an error, not a sentence of one word."""
    from citewalk.documents.manuscripts import DRAFT_SUFFIXES

    has_suffix = text.lower().endswith(DRAFT_SUFFIXES + _OTHER_DOCUMENTS)
    # Unlike Path, os.path does not raise on text that is too long for a name.
    return has_suffix and (os.path.exists(text) or " " not in text or os.sep in text)  # noqa: PTH110


def _print_suggestions(place: Suggestions) -> None:
    if not place.papers:
        return
    print(plain(f"Line {place.line}: {place.context}" if place.line else place.context), end="\n\n")
    rows = []
    for rank, paper in enumerate(place.papers, 1):
        lines = paper_lines(paper)
        for use in paper.cited_as[:1]:
            cut = "…" if len(use.sentence) > _QUOTE_CHARACTERS else ""
            lines.append(f"Cited as: {use.sentence[:_QUOTE_CHARACTERS]}{cut}")
        rows.append((str(rank), lines, str(paper.year or ""), f"{paper.score:.4g}"))
    print_table({"#": "number", "Paper": "text", "Year": "number", "Score": "number"}, rows)
    print()
