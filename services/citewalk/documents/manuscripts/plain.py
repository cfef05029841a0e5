"""Plain-text drafts."""

import re

from citewalk.documents.manuscripts.commands import without_commands
from citewalk.documents.manuscripts.draft import (
    REFERENCES,
    SECTION_NUMBER,
    Block,
    names_a_section,
    split_paragraphs,
)
from citewalk.text.markers import GAP, TAG, TAG_START, tag_placeholders

# Text has no mark for a heading, so only those that bound the abstract and the references count.
_HEADING = re.compile(
    rf"^[ \t]*+({SECTION_NUMBER}(?=[A-Z])(?i:abstract|introduction|{REFERENCES}"
    r"|appendi(?:x|ces)(?: \w)?(?:[:.] [^\n]{1,80})?):?)[^\S\n]*+$",
    re.MULTILINE,
)
_UNDERLINE = re.compile(r"^[ \t]*+[=-]{3,}+[ \t]*+$", re.MULTILINE)
_RUN_IN_ABSTRACT = re.compile(r"^(?=(?:Abstract|ABSTRACT)[:.\u2014])", re.MULTILINE)


def paragraphs(source: str) -> list[Block]:
    return split_paragraphs(_prose(source))


def blocks(source: str) -> list[Block]:
    text = _RUN_IN_ABSTRACT.sub("\n", _UNDERLINE.sub("", _prose(source))).strip()
    first_line, _, rest = text.partition("\n")
    found = []
    if not names_a_section(first_line):
        found.append(Block(TAG.sub(GAP, first_line), "title"))
        # A file with no title starts with prose, which must stay whole for its placeholders.
        runs_on = rest[:1].islower() or rest.startswith(TAG_START)
        if not (runs_on or TAG_START in first_line or first_line.rstrip().endswith(".")):
            text = rest
    for index, piece in enumerate(_HEADING.split(text)):
        if index % 2 == 0:
            found += split_paragraphs(piece)
        else:
            # Nothing may mark the end of the abstract, so it counts as a label of one paragraph.
            found.append(Block(piece, level=0 if "abstract" in piece.lower() else 1))
    return found


def _prose(source: str) -> str:
    return without_commands(tag_placeholders(source))
