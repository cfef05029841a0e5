"""Papers as lines of a table, or as a bibliography."""

import sys
from collections.abc import Iterable
from enum import StrEnum
from typing import Annotated

from typer import Option

from citewalk.api.recommend import Paper


class PaperFormat(StrEnum):
    TABLE = "table"
    JSON = "json"
    BIBTEX = "bibtex"
    RIS = "ris"
    CSL_JSON = "csl-json"
    CSV = "csv"


PaperFormatOption = Annotated[
    PaperFormat, Option("--format", case_sensitive=False, help="What to print.")
]


def paper_lines(paper: Paper) -> list[str]:
    authors = (
        f"{paper.authors[0]} et al." if len(paper.authors) > 2 else " and ".join(paper.authors)
    )
    return [
        ("RETRACTED: " if paper.retracted else "") + (paper.title or "(no title)"),
        ", ".join(filter(None, [authors, paper.venue, paper.doi or paper.id])),
        f"Why: {'; '.join(paper.reasons)}" if paper.reasons else "",
    ]


def print_export(papers: Iterable[Paper], output: PaperFormat) -> None:
    """A paper that is in several lists is written once."""
    from citewalk.bibliography.export import export

    entries = {paper.id: paper.as_entry() for paper in papers}
    sys.stdout.buffer.write(export(list(entries.values()), output.value).encode())
