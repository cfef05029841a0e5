"""Reads plain-text manuscripts, and snippets: a few sentences with no title or sections."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from citewalk.documents.manuscripts.builder import (
    SECTION_NUMBER,
    Block,
    ManuscriptBuilder,
    is_section_name,
    split_paragraphs,
)
from citewalk.documents.manuscripts.manuscript import Gap, Manuscript, Span
from citewalk.documents.manuscripts.prose import command_edits
from citewalk.documents.manuscripts.reference_headings import REFERENCES
from citewalk.documents.manuscripts.reference_list import list_in_snippet, reference_list
from citewalk.documents.manuscripts.source import SourceText
from citewalk.text.markers import REMOVED, TAG, TAG_START, mask_tagged

# Text has no mark for a heading, so only those that bound the abstract and the references count.
_HEADING = re.compile(
    rf"^[ \t]*+({SECTION_NUMBER}(?![a-z])(?i:abstract|introduction|{REFERENCES}"
    r"|appendi(?:x|ces)(?: \w)?(?:[:.] [^\n]{1,80})?):?)[^\S\n]*+$",
    re.MULTILINE,
)
_UNDERLINE = re.compile(r"^[ \t]*+[=-]{3,}+[ \t]*+$", re.MULTILINE)
_RUN_IN_ABSTRACT = re.compile(r"^(?=(?:Abstract|ABSTRACT)[:.\u2014])", re.MULTILINE)


def read(path: Path | None, content: str, cited_only: bool) -> Manuscript:
    builder = ManuscriptBuilder()
    source = builder.add_file(path, content)
    blocks = _blocks(_prose(builder.tag_markers(source)))
    return builder.build(blocks, reference_list(path, source.text))


def read_snippet(text: str) -> Manuscript:
    """A snippet with no placeholder has one gap, at its end, whose context is all of it.

    A list of references in it is its bibliography, and no part of its prose.
    """
    builder = ManuscriptBuilder()
    source = builder.add_file(None, text)
    start, end, listed = list_in_snippet(source.text)
    prose = source.edited([(start, end, "\n\n")] if listed else [])
    blocks = split_paragraphs(_prose(builder.tag_markers(prose)))
    found = builder.build(blocks, listed)
    gaps = [gap._replace(line=None) for gap in found.gaps]
    if not gaps:
        context = " ".join(filter(None, (mask_tagged(block.source.text).text for block in blocks)))
        place = Span(None, len(text), len(text), source.text.count("\n") + 1)
        if listed and (length := len(source.text[:start].rstrip())):
            last = source.span(length - 1, length)
            place = last._replace(start=last.end)
        gaps = [Gap(place, context, None)]
    paragraphs = [paragraph._replace(part="other") for paragraph in found.paragraphs]
    return replace(found, paragraphs=paragraphs, gaps=gaps)


def _blocks(prose: SourceText) -> Iterator[Block]:
    source = prose.sub(_UNDERLINE, "").sub(_RUN_IN_ABSTRACT, "\n").strip()
    first_line, _, rest = source.text.partition("\n")
    if not is_section_name(first_line):
        yield Block(source[: len(first_line)].sub(TAG, REMOVED), "title")
        # A file with no title starts with prose, which must stay whole for its placeholders.
        runs_on = rest[:1].islower() or rest.startswith(TAG_START)
        if not (runs_on or TAG_START in first_line or first_line.rstrip().endswith(".")):
            source = source[len(first_line) + 1 :]
    for index, piece in enumerate(source.split(_HEADING)):
        if index % 2 == 0:
            yield from split_paragraphs(piece)
        else:
            # Nothing may mark the end of the abstract, so it counts as a label of one paragraph.
            yield Block(piece, level=0 if "abstract" in piece.text.lower() else 1)


def _prose(source: SourceText) -> SourceText:
    return source.edited(command_edits(source.text))
