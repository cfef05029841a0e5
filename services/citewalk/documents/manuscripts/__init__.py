"""Reads a manuscript, in any format, into its prose, gaps, citations and bibliographies."""

import re
from pathlib import Path

from citewalk.documents.manuscripts import latex, markdown, plain
from citewalk.documents.manuscripts.files import DRAFT_SUFFIXES, format_of, read_text
from citewalk.documents.manuscripts.manuscript import Manuscript

__all__ = ["DRAFT_SUFFIXES", "Manuscript", "manuscript_from_text", "read_manuscript"]

_READERS = {"latex": latex.read, "markdown": markdown.read, "plain": plain.read}
# Only a document's structure tells, since a paragraph with \cite may well mean its "%".
_IS_LATEX = re.compile(
    r"^[ \t]*\\(?:documentclass|begin\{(?:document|abstract)|(?:sub)?section)", re.M
)
_IS_MARKDOWN = re.compile(r"\A---\s*\n\w+:|^#{1,3} \w", re.M)


def read_manuscript(path: Path, *, cited_only: bool = True) -> Manuscript:
    """Reads a LaTeX, Markdown or text file, with the files that it names.

    Raises InvalidInputError only if the main file cannot be read. With `cited_only`, the
    bibliographies keep only the entries whose keys it cites, if there are any.
    """
    return _READERS[format_of(path)](path, read_text(path), cited_only)


def manuscript_from_text(text: str) -> Manuscript:
    """Reads a pasted manuscript or snippet. It opens no file, and gives no bibliography."""
    if _IS_LATEX.search(text):
        return latex.read(None, text, cited_only=True)
    if _IS_MARKDOWN.search(text):
        return markdown.read(None, text, cited_only=True)
    return plain.read_snippet(text)
