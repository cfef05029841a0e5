"""Reading a draft: what it is about, and where it wants a citation."""

import re
from pathlib import Path

from citewalk.documents.manuscripts import latex, markdown, plain
from citewalk.documents.manuscripts.draft import Draft, Placeholder, assemble
from citewalk.documents.manuscripts.files import (
    DRAFT_BYTES,
    DRAFT_SUFFIXES,
    format_of,
    normalised,
    read_text,
)
from citewalk.documents.manuscripts.inputs import tagged_text, with_inputs
from citewalk.documents.manuscripts.own_bibliography import draft_bibliographies
from citewalk.text.markers import tag_placeholders

__all__ = [
    "DRAFT_BYTES",
    "DRAFT_SUFFIXES",
    "Draft",
    "Placeholder",
    "draft_bibliographies",
    "draft_from_text",
    "read_draft",
]

# Only a document's structure tells, since a paragraph with \cite may well mean its "%".
_IS_LATEX = re.compile(
    r"^[ \t]*\\(?:documentclass|begin\{(?:document|abstract)|(?:sub)?section)", re.M
)
_IS_MARKDOWN = re.compile(r"\A---\s*\n\w+:|^#{1,3} \w", re.M)


def read_draft(path: Path) -> Draft:
    """The draft in a LaTeX, Markdown or text file."""
    kind = format_of(path)
    if kind == "latex":
        return assemble(latex.blocks(tagged_text(with_inputs(path).passages)))
    return assemble((markdown if kind == "markdown" else plain).blocks(read_text(path)))


def draft_from_text(text: str) -> Draft:
    """A sentence or paragraph as a draft. With no placeholder, all of it wants one citation."""
    if _IS_LATEX.search(text):
        return assemble(latex.blocks(tag_placeholders(latex.visible(normalised(text)))))
    if _IS_MARKDOWN.search(text):
        return assemble(markdown.blocks(normalised(text)))
    paragraphs = plain.paragraphs(normalised(text))
    contexts = [placeholder.context for placeholder in assemble(paragraphs).placeholders]
    contexts = contexts or [" ".join(filter(None, (block.masked().text for block in paragraphs)))]
    return Draft("", "", "", [Placeholder(None, context) for context in contexts])
