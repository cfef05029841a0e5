"""`citewalk cite`."""

import os
import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from citewalk.core.errors import InvalidInputError
from citewalk.fronts.cli.groups import OnlineSource, Ranking
from citewalk.fronts.cli.online import open_harvested
from citewalk.fronts.cli.options import (
    read_bibliographies,
    seeds_and_files,
)
from citewalk.fronts.cli.output import notice, plain, print_json, print_table
from citewalk.fronts.cli.papers import (
    Output,
    PaperFormat,
    paper_lines,
    print_export,
)
from citewalk.fronts.python.recommender import Recommender
from citewalk.operations.messages.cite import (
    DEFAULT_CITE_K,
    DEFAULT_CONTEXT_METHOD,
    WEAK,
    CiteRequest,
    Suggestions,
)
from citewalk.operations.table import CITE

_FILE_NAME = re.compile(r"[\w~./\\:-]{1,1000}\.(?:doc|odt|rtf|bib|rst|org|adoc|html?|ipynb|lyx)")
_QUOTE_CHARACTERS = 240


def cite(
    text: Annotated[
        str,
        Argument(
            metavar="TEXT_OR_DRAFT",
            help="A claim, or a draft: LaTeX, Markdown, Typst, Word, PDF or text.",
        ),
    ],
    method: Annotated[str, Option(metavar="NAME")] = DEFAULT_CONTEXT_METHOD,
    k: Annotated[int, Option("-k", metavar="N", help="Papers for each place.")] = DEFAULT_CITE_K,
    title: Annotated[str | None, Option(help="Of your paper. Default: the draft's.")] = None,
    abstract: Annotated[str | None, Option(help="Of your paper. Default: the draft's.")] = None,
    seed: Annotated[
        list[str] | None, Option(metavar="SEED_OR_FILE", help="References besides the draft's own.")
    ] = None,
    *,
    ranking: Ranking,
    source: OnlineSource,
    output: Output,
) -> None:
    """Suggest citations for a sentence, or for every placeholder in a draft."""
    from citewalk.operations.cite_request import cite_request

    drafts = [Path(text)] if _names_a_file(text) else []
    seeds, paths = seeds_and_files(seed or [])
    fields = {"method": method, "k": k, "title": title, "abstract": abstract, "seeds": seeds}
    fields |= {"bibliographies": read_bibliographies(paths), **ranking.fields()}
    request = cite_request(drafts[0] if drafts else text, fields)
    with _harvested(source, request) if source.online else source.open() as recommender:
        answer = recommender._call(CITE, request, source.timeout)
        if output.format.is_export:
            papers = (paper for place in answer.placeholders for paper in place.papers)
            own = request.bibliographies
            print_export(recommender, papers, output, source.timeout, own, drafts + paths)
    for message in answer.notices:
        notice(message)
    for place in answer.placeholders:
        for message in place.notices:
            if message != WEAK:
                notice(f"Line {place.line}: {message}" if place.line else message)
    if output.format is PaperFormat.JSON:
        print_json(answer)
    elif output.format is PaperFormat.TABLE:
        for place in answer.placeholders:
            _print_suggestions(place)
    _say_which_are_weak(answer.placeholders)


def _say_which_are_weak(places: list[Suggestions]) -> None:
    """The advice is the same for all, so it is given once."""
    if weak := [place for place in places if place.weak]:
        lines = [str(line) for line in dict.fromkeys(place.line for place in weak) if line]
        where = f"Line{'s' * (len(lines) > 1)} {', '.join(lines)}: " if lines else ""
        notice(where + WEAK)


def _harvested(source: OnlineSource, request: CiteRequest) -> Recommender:
    """Around the draft's references, or failing those around its title and claims."""
    from citewalk.operations.cite import NO_PLACEHOLDER

    CITE.family(request)  # An unknown method should cost no credits.
    if not request.placeholders:
        raise InvalidInputError(NO_PLACEHOLDER)
    texts = [request.title, *(place.context for place in request.placeholders)]
    return open_harvested(source, request.seeds, request.bibliographies, list(filter(None, texts)))


def _names_a_file(text: str) -> bool:
    """A mistyped file name should be an error, not a sentence of one word."""
    from citewalk.documents.manuscripts import DRAFT_SUFFIXES

    # Unlike Path, os.path does not raise on text that is too long for a name.
    if os.path.exists(text) and not os.path.isdir(text):  # noqa: PTH110, PTH112
        return True
    is_draft = text.lower().endswith(DRAFT_SUFFIXES) and (os.sep in text or text.count(" ") < 4)
    return is_draft or bool(_FILE_NAME.fullmatch(text))


def _percent(chance: float) -> str:
    return "<1%" if chance < 0.005 else f"{min(chance, 0.99):.0%}"


def _print_suggestions(place: Suggestions) -> None:
    if not place.papers:
        return
    print(plain(f"Line {place.line}: {place.context}" if place.line else place.context))
    print("Weak list: the paper to cite is probably not here.\n" if place.weak else "")
    rows = []
    for rank, paper in enumerate(place.papers, 1):
        lines = paper_lines(paper)
        for use in paper.cited_as[:1]:
            cut = "…" if len(use.sentence) > _QUOTE_CHARACTERS else ""
            lines.append(f"Cited as: {use.sentence[:_QUOTE_CHARACTERS]}{cut}")
        figure = f"{paper.score:.4g}" if paper.confidence is None else _percent(paper.confidence)
        rows.append((str(rank), lines, str(paper.year or ""), figure))
    last = "Score" if place.papers[0].confidence is None else "Confidence"
    print_table({"#": "number", "Paper": "text", "Year": "number", last: "number"}, rows)
    print()
