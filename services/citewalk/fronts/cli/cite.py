"""`citewalk cite`."""

import os
import re
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from citewalk.core.errors import InvalidInputError
from citewalk.fronts.cli.apply import Apply, apply_to_draft
from citewalk.fronts.cli.groups import OnlineSource, Ranking
from citewalk.fronts.cli.online import open_harvested
from citewalk.fronts.cli.options import (
    read_bibliographies,
    seeds_and_files,
)
from citewalk.fronts.cli.output import notice, print_json
from citewalk.fronts.cli.papers import (
    Output,
    PaperFormat,
    print_export,
)
from citewalk.fronts.cli.suggestions import listed_places, place_of, print_suggestions
from citewalk.fronts.python.recommender import Recommender
from citewalk.operations.messages.cite import (
    DEFAULT_CITE_K,
    DEFAULT_CONTEXT_METHOD,
    WEAK,
    CiteRequest,
)
from citewalk.operations.table import CITE

_FILE_NAME = re.compile(r"[\w~./\\:-]{1,1000}\.(?:doc|odt|rtf|bib|rst|org|adoc|html?|ipynb|lyx)")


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
    writing: Apply,
) -> None:
    """Suggest citations for a sentence, or for every placeholder in a draft."""
    from citewalk.documents.manuscripts import manuscript_from_text, read_manuscript
    from citewalk.operations.cite_request import cite_request

    drafts = [Path(text)] if _names_a_file(text) else []
    seeds, paths = seeds_and_files(seed or [])
    fields = {"method": method, "k": k, "title": title, "abstract": abstract, "seeds": seeds}
    fields |= {"bibliographies": read_bibliographies(paths), **ranking.fields()}
    if writing.apply:
        _apply(drafts, fields, source, output, writing)
        return
    manuscript = read_manuscript(drafts[0]) if drafts else None
    request = cite_request(manuscript or text, fields)
    gaps = (manuscript or manuscript_from_text(text)).gaps
    places = [place_of(gap, drafts[0] if drafts else None) for gap in gaps]
    with _harvested(source, request) if source.online else source.open() as recommender:
        answer = recommender._call(CITE, request, source.timeout)
        if output.format.is_export:
            papers = (paper for place in answer.placeholders for paper in place.papers)
            own = request.bibliographies
            print_export(recommender, papers, output, source.timeout, own, drafts + paths)
    for message in answer.notices:
        notice(message)
    lists = list(zip(answer.placeholders, places, strict=True))
    for place, where in lists:
        for message in place.notices:
            if message != WEAK:
                notice(f"{where}: {message}" if where else message)
    if output.format is PaperFormat.JSON:
        print_json(answer)
    elif output.format is PaperFormat.TABLE:
        for place, where in lists:
            if place.papers:
                print_suggestions(place, where)
    # The advice is the same for all, so it is given once.
    if weak := [where for place, where in lists if place.weak]:
        notice(": ".join(filter(None, [listed_places(weak), WEAK])))


def _apply(
    drafts: list[Path], fields: dict[str, Any], source: OnlineSource, output: Output, writing: Apply
) -> None:
    from citewalk.documents.applying.reading import read_draft
    from citewalk.operations.cite_request import cite_request

    if not drafts:
        raise InvalidInputError("--apply needs the file of a draft, not a sentence.")
    if output.format.is_export:
        raise InvalidInputError("--apply writes the draft's own formats. Leave out --format.")
    draft = read_draft(drafts[0], fields["bibliographies"])
    if draft.syntax == "word" and not (writing.folder or writing.in_place):
        raise InvalidInputError("A Word document has no diff. Add --output DIR for its copy.")
    request = cite_request(draft.manuscript, fields)
    harvests = source.online and request.placeholders
    with _harvested(source, request) if harvests else source.open() as recommender:
        as_json = output.format is PaperFormat.JSON
        apply_to_draft(recommender, draft, fields, writing, source.timeout, as_json=as_json)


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
