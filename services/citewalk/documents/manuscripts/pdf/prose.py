"""Groups a paper's lines into its title, abstract, headings and paragraphs."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from citewalk.documents.manuscripts.manuscript import Part
from citewalk.documents.manuscripts.pdf.headings import is_caption, is_references_heading
from citewalk.documents.manuscripts.pdf.lines import (
    Line,
    blocks,
    text_of,
    usual_size,
    usual_spacing,
)
from citewalk.documents.manuscripts.pdf.title import Title

_ABSTRACT = re.compile(
    r"(?:A ?(?i:b ?s ?t ?r ?a ?c ?t)|Summary|SUMMARY)(?:$| ?[:.\u2014\u2013-] ?| (?=[A-Z]))"
)
_KEYWORDS = re.compile(
    r"(?=[A-Z©])(?i:key ?words?\b|index terms|ccs concepts|pacs\b|(?:\d{4} )?mathematics subject"
    r"|acm reference format|additional key words|doi:|©)"
)
_SECTION = re.compile(r"(?:(\d{1,2}(?:\.\d{1,2}){0,3})\.?|[IVX]{1,5}\.|[A-H]\.) (?=[A-Z])")
_INTRODUCTION = re.compile(r"(?:[1I]\.? )?(?:I ?(?i:ntroduction)|Background)$")
_SENTENCE_END = (".", "?", "!", ":")
_SHORTEST_ABSTRACT = 150


class Passage(NamedTuple):
    """A paragraph, or a heading if it has a level."""

    lines: list[Line]
    text: str
    part: Part = "body"
    level: int = 0


def passages(lines: list[Line], title: Title | None, references: set[int]) -> list[Passage]:
    """`references` has the identities of the lines that are in lists of references."""
    start = title.end if title else 0
    prose = [
        it
        for it in lines[start:]
        if id(it) not in references and not is_references_heading(it.text)
    ]
    found = list(_paragraphs(prose))
    if not title:
        return _joined(_with_abstract(found, has_title=False))
    heading = Passage(lines[title.start : title.end], title.text, "title")
    # In two columns, the abstract may stand to the left of the title or above it.
    before = [it._replace(part="other") for it in _paragraphs(lines[: title.start])]
    return [*before, heading, *_joined(_with_abstract(found, has_title=True))]


def _paragraphs(lines: list[Line]) -> Iterator[Passage]:
    size = usual_size(lines)
    for block in blocks(lines, usual_spacing([it for it in lines if it.has_size(size)])):
        right = max(line.right for line in block)
        start = 0
        for end in range(1, len(block) + 1):
            if end == len(block) or _ends_paragraph(block[end - 1], block[end], right):
                text = text_of(block[start:end])
                yield Passage(block[start:end], text, level=_level(block[start:end], text, size))
                start = end


def _ends_paragraph(line: Line, following: Line, right: float) -> bool:
    if (
        _KEYWORDS.match(following.text)
        or _ABSTRACT.match(following.text)
        or _ABSTRACT.fullmatch(line.text)
    ):
        return True
    if _INTRODUCTION.match(line.text) or _INTRODUCTION.match(following.text):
        return True
    is_short = right - line.right > 8 * line.size
    is_indented = following.left - line.left > 0.7 * line.size
    if line.text.endswith(_SENTENCE_END):
        return is_short or is_indented
    return line.bold and not following.bold and is_short


def _level(lines: list[Line], text: str, size: float) -> int:
    if len(lines) > 2 or len(text) > 120 or sum(map(str.isalpha, text)) < 0.6 * len(text):
        return 0
    number = _SECTION.match(text)
    stands_out = lines[0].bold or lines[0].size > 1.1 * size or (number and text.isupper())
    if _INTRODUCTION.match(text) or (
        stands_out and not is_caption(text) and not text.endswith(".")
    ):
        return 1 + (number[1].count(".") if number and number[1] else 0)
    return 0


def _with_abstract(found: list[Passage], *, has_title: bool) -> list[Passage]:
    """Marks the abstract. What stands between it and the title is names and addresses."""
    opening = [it for it in found if it.lines[0].page <= found[0].lines[0].page + 9]
    introduction = next((i for i, it in enumerate(opening) if _INTRODUCTION.match(it.text)), None)
    labelled = (
        i
        for i, it in enumerate(opening[:introduction])
        if _ABSTRACT.match(it.text) and (it.text[0] == "A" or it.lines[0].page < 3)
    )
    if (start := next(labelled, None)) is not None:
        found[start] = found[start]._replace(text=_ABSTRACT.sub("", found[start].text, count=1))
        start += not found[start].text
    elif has_title:
        start = next((i for i, it in enumerate(opening[:introduction]) if _is_prose(it)), None)
        if start is not None and (
            found[start].lines[0].page > found[0].lines[0].page or "[?" in found[start].text
        ):
            start = None
    if start is None or start == len(found):
        return found
    first = found[start].lines[0]
    end = start + 1
    for following in found[end : start + 6]:
        line, last = following.lines[0], found[end - 1].lines[-1]
        near = line.y - last.y < 2.5 * line.size and (
            line.column == last.column or not last.text.endswith(".")
        )
        if (
            following.level
            or _KEYWORDS.match(following.text)
            or not line.has_size(first.size, 0.03)
            or not near
        ):
            break
        end += 1
    else:
        end = end if introduction == end else start + 1
    return [
        *(it._replace(part="other") for it in found[:start]),
        *(it._replace(part="abstract", level=0) for it in found[start:end]),
        *found[end:],
    ]


def _is_prose(passage: Passage) -> bool:
    words = passage.text.split()
    return len(passage.text) > _SHORTEST_ABSTRACT and sum(map(str.islower, words)) > 0.6 * len(
        words
    )


def _joined(found: list[Passage]) -> list[Passage]:
    """Joins a paragraph that runs on in the next column, past any captions and footnotes."""
    size = usual_size(line for it in found for line in it.lines)
    groups: list[list[Passage]] = []
    unfinished: list[Passage] = []
    for passage in found:
        is_main = (
            passage.part == "body"
            and passage.lines[0].has_size(size)
            and not is_caption(passage.text)
        )
        if is_main and not passage.level and unfinished:
            unfinished.append(passage)
        else:
            groups.append([passage])
            unfinished = groups[-1] if is_main else unfinished
        if passage.level or (is_main and passage.text.endswith(_SENTENCE_END)):
            unfinished = []
    return [
        group[0] if len(group) == 1 else Passage(lines, text_of(lines))
        for group in groups
        for lines in [[line for it in group for line in it.lines]]
    ]
