"""Reads Sweave and knitr manuscripts, which are LaTeX with chunks of R."""

from pathlib import Path

from citewalk.documents.manuscripts import latex
from citewalk.documents.manuscripts.manuscript import Manuscript


def read(path: Path | None, content: str, cited_only: bool) -> Manuscript:
    return latex.read(path, content, cited_only, has_chunks=True)
