"""Tells a draft from a list of references, since either may be a plain text file."""

import re
from pathlib import Path

from citewalk.documents.bibliography.readers.formats import is_tagged
from citewalk.documents.manuscripts import Manuscript, plain
from citewalk.documents.manuscripts.builder import REFERENCES
from citewalk.documents.manuscripts.files import DRAFT_BYTES
from citewalk.text.decoding import NotTextError, decode

LEAST_DRAFT_WORDS = 50
_PROSE_WORDS = frozenset({"we", "our", "this", "these", "that", "is", "are", "was", "were", "have"})
_GAP_OR_HEADING = re.compile(
    rf"\[\?\]|\[citation needed\]|(?:{REFERENCES}):?[ \t\r]*+$", re.I | re.M
)
_SENTENCE_BREAK = re.compile(r"[a-z)\]]\. ++[A-Z]")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_IDENTIFIER = re.compile(r"10\.\d{4,9}/|arxiv[:.]|pmid|\b\d{4}\.\d{4,5}\b", re.IGNORECASE)


def plain_draft(path: Path, content: bytes) -> Manuscript | None:
    """The file as a draft, if it is prose: with gaps, a list of references, or no sign of one."""
    try:
        source = decode(content) if len(content) <= DRAFT_BYTES else ""
    except NotTextError:
        return None
    if is_tagged(source):
        return None
    names_no_paper = (
        len(_SENTENCE_BREAK.findall(source)) >= 2
        and len(_YEAR.findall(source)) * 40 < len(source.split())
        and not _IDENTIFIER.search(source)
    )
    if not (names_no_paper or _GAP_OR_HEADING.search(source)):
        return None
    draft = plain.read(path, source, True)
    words = f"{draft.abstract} {draft.body}".lower().split()
    # Titles make many words too, but few of these.
    is_prose = LEAST_DRAFT_WORDS <= len(words) <= 50 * sum(it in _PROSE_WORDS for it in words)
    return draft if is_prose and (names_no_paper or draft.bibliographies or draft.gaps) else None
