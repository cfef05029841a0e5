"""Reads a manuscript, in any format, into its prose, gaps, citations and bibliographies."""

import re
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import msgspec

from citewalk.documents.manuscripts import plain
from citewalk.documents.manuscripts.files import (
    BINARY_FORMATS,
    DRAFT_SUFFIXES,
    format_of,
    is_binary,
    read_content,
    text_of,
)
from citewalk.documents.manuscripts.manuscript import Manuscript

__all__ = [
    "DRAFT_SUFFIXES",
    "Manuscript",
    "manuscript_from_content",
    "manuscript_from_text",
    "read_manuscript",
]

# Only a document's structure tells, since a paragraph with \cite may well mean its "%".
_IS_LATEX = re.compile(
    r"^[ \t]*\\(?:documentclass|begin\{(?:document|abstract)|(?:sub)?section)", re.M
)
_IS_MARKDOWN = re.compile(r"\A---\s*\n\w+:|^#{1,3} \w", re.M)
_IS_SWEAVE = re.compile(r"^<<[^\n]*>>=[ \t\r]*+$", re.M)
_IS_TYPST = re.compile(
    r"^#(?:set [\w.]++\(|show(?: [\w.]++)?:|(?:import|include) \"[^\"\n]*?(?:\.typ|:[\d.]++)\""
    r"|let [\w-]++ ?[=(]|bibliography\()|(?:\A|\n\r?\n)={1,3} [A-Z][^=\n]*+\n",
    re.M,
)
_SIGNS = {"sweave": _IS_SWEAVE, "latex": _IS_LATEX, "markdown": _IS_MARKDOWN, "typst": _IS_TYPST}


def read_manuscript(path: Path, *, cited_only: bool = True) -> Manuscript:
    """Reads a draft, with the files that it names.

    Raises InvalidInputError only if the main file cannot be read. With `cited_only`, the
    bibliographies keep only the entries whose keys it cites, if there are any.
    """
    return _read(path, read_content(path), path, cited_only)


def manuscript_from_content(name: Path, content: bytes, *, cited_only: bool = True) -> Manuscript:
    """Reads an uploaded draft, whose name tells its format. It opens no file."""
    manuscript = _read(name, content, None, cited_only)
    named = [msgspec.structs.replace(it, name=str(name)) for it in manuscript.bibliographies]
    return replace(manuscript, bibliographies=named)


def manuscript_from_text(text: str, name: str = "", *, cited_only: bool = True) -> Manuscript:
    """Reads a pasted manuscript or snippet. It opens no file.

    If `name` has the suffix of a text format, that is its format. Otherwise the text tells.
    """
    if Path(name).suffix.lower() in DRAFT_SUFFIXES and not is_binary(Path(name)):
        format = format_of(Path(name))
    elif not (format := next((it for it, signs in _SIGNS.items() if signs.search(text)), "")):
        return replace(plain.read_snippet(text), format="plain")
    found: Manuscript = import_module(f"{__name__}.{format}").read(None, text, cited_only)
    return replace(found, format=format)


def _read(name: Path, content: bytes, path: Path | None, cited_only: bool) -> Manuscript:
    """Each format's reader is the module of that name. Some are slow to import."""
    format = format_of(name)
    reader = import_module(f"{__name__}.{format}")
    manuscript: Manuscript = (
        reader.read(name, content)
        if format in BINARY_FORMATS
        else reader.read(path, text_of(name, content), cited_only)
    )
    return replace(manuscript, format=format, path=path)
