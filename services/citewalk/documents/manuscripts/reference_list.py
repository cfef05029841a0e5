"""Reads the list of references that ends a text or Markdown manuscript."""

import re
from pathlib import Path

from citewalk.core.entry import Bibliography
from citewalk.documents.manuscripts.bibliographies import read_bibliographies
from citewalk.documents.manuscripts.builder import REFERENCES, SECTION_NUMBER

_HEADING = re.compile(
    rf"^[#* \t]*+{SECTION_NUMBER}(?=[A-Z])(?i:{REFERENCES})[:* \t]*+(?:\{{[^{{}}\n]*+\}})?$",
    re.MULTILINE,
)
_NEXT_SECTION = re.compile(r"^(?:#++ |(?:Appendi|APPENDI|Acknowledg|Supplementary))", re.MULTILINE)
_NOT_A_REFERENCE = re.compile(r"\s*+(?::::|<!--|<div|</div|\\[a-z]|[=-]{3})")
_LINK = re.compile(r"\[([^\[\]]*+)\]\((https?:(?:[^()\s]|\([^()\s]*+\))*+)\)")
_EMPHASIS = re.compile(r"(?<=\S)\*++|\*++(?=\S)")


def reference_list(path: Path | None, text: str) -> list[Bibliography]:
    """The references under the last heading such as "References": one bibliography, or none."""
    headings = list(_HEADING.finditer(text))
    if not headings:
        return []
    start = headings[-1].end()
    section = _NEXT_SECTION.split(text[start:], maxsplit=1)[0]
    lines = ["" if _NOT_A_REFERENCE.match(line) else line for line in section.split("\n")]
    listed = _EMPHASIS.sub("", _LINK.sub(r"\1 \2", "\n".join(lines)))
    return read_bibliographies([], None, [(path, "\n" * text.count("\n", 0, start) + listed)])
