"""A draft, put together from the blocks of prose that each format's reader gives."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from citewalk.core.errors import InvalidInputError
from citewalk.text.markers import TAG_START, Masked, Slot, mask_tagged, tag_placeholders

DRAFT_PLACEHOLDERS = 100_000
CONTEXT_CHARACTERS_A_SIDE = 1_000

# "aside" is searched for placeholders, but says nothing about the draft's subject.
Part = Literal["title", "abstract", "body", "aside"]

SECTION_NUMBER = r"(?:(?:\d[\d.]{0,8}|[IVX]{1,5}\.?) )?"
REFERENCES = r"references?(?: list| cited)?|bibliography|(?:works|literature) cited"
_REFERENCES = re.compile(rf"{SECTION_NUMBER}(?:{REFERENCES}|references and notes)[:.]?", re.I)
_ABSTRACT = re.compile(rf"{SECTION_NUMBER}(?:Abstract|ABSTRACT)(?:$| ?(?:[:.\u2014\u2013]|- ) ?)")
_BLANK_LINE = re.compile(r"\n[^\S\r\n]*+\n")


@dataclass(frozen=True)
class Placeholder:
    """A place that wants a citation. `context` is the prose around it, with the place as `[?]`."""

    line: int | None
    context: str


@dataclass(frozen=True)
class Draft:
    """A draft's plain prose, without markers or references, and its placeholders in order."""

    title: str
    abstract: str
    body: str
    placeholders: list[Placeholder]


@dataclass(frozen=True)
class Block:
    """A paragraph, or a heading if it has a level, with markup removed and placeholders tagged."""

    text: str
    part: Part = "body"
    level: int = 0

    def masked(self) -> Masked:
        return mask_tagged(self.text)


def split_paragraphs(text: str, part: Part = "body") -> list[Block]:
    return [Block(paragraph, part) for paragraph in _BLANK_LINE.split(text)]


def blanked(hidden: str) -> str:
    """Space with as many lines as the hidden text. The CRs keep it from ending a paragraph."""
    return "\r" + "\n\r" * hidden.count("\n")


def names_a_section(heading: str) -> bool:
    heading = " ".join(heading.split())
    return bool(_REFERENCES.fullmatch(heading) or _ABSTRACT.fullmatch(heading.title()))


def assemble(blocks: list[Block]) -> Draft:
    if sum(block.text.count(TAG_START) for block in blocks) > DRAFT_PLACEHOLDERS:
        raise InvalidInputError(f"The draft has over {DRAFT_PLACEHOLDERS:,} placeholders.")
    prose: dict[Part, list[str]] = {"title": [], "abstract": [], "body": [], "aside": []}
    placeholders = []
    for part, masked in _by_section(blocks):
        placeholders += [Placeholder(slot.line, _context(masked, slot)) for slot in masked.slots]
        if masked.text:
            prose[part].append(masked.text)
    title = next(iter(prose["title"]), "")
    return Draft(title, "\n\n".join(prose["abstract"]), "\n\n".join(prose["body"]), placeholders)


def _by_section(blocks: Iterable[Block]) -> Iterator[tuple[Part, Masked]]:
    """Moves what stands under "Abstract" or "References" out of the body."""
    section: Part = "body"
    section_level = 0
    for block in blocks:
        text = " ".join(block.text.split())
        if not text:
            continue
        if block.part != "body":
            yield block.part, block.masked()
        elif _REFERENCES.fullmatch(text) and (block.level or not text.islower()):
            section, section_level = "aside", block.level
        elif _ABSTRACT.fullmatch(text.title()):
            section, section_level = "abstract", block.level
        elif section != "aside" and not block.level and (label := _ABSTRACT.match(text)):
            yield "abstract", mask_tagged(text[label.end() :])
        else:
            # A subheading divides references, but "# Abstract" is often followed by "## Methods".
            within_references = section == "aside" and 0 < section_level < block.level
            if block.level and not within_references:
                section = "body"
            yield section, block.masked()
            if section == "abstract" and not section_level:
                section = "body"  # A label that is not a heading covers one paragraph.


def _context(masked: Masked, slot: Slot) -> str:
    sentence = masked.sentence_of(slot)
    neighbours = masked.sentences[max(0, sentence - 1) : sentence + 2]
    start = max(neighbours[0][0], slot.offset - CONTEXT_CHARACTERS_A_SIDE)
    end = min(neighbours[-1][1], slot.offset + CONTEXT_CHARACTERS_A_SIDE)
    before, after = masked.text[start : slot.offset], masked.text[slot.offset : end]
    if start > neighbours[0][0]:
        before = before.split(" ", 1)[-1]
    if end < neighbours[-1][1]:
        after = after.rsplit(" ", 1)[0]
    left = " " if before and not before.endswith(("(", "[", " ")) else ""
    right = " " if after[:1].isalnum() else ""
    return f"{_defused(before)}{left}[?]{right}{_defused(after)}"


def _defused(prose: str) -> str:
    """Removing markup can spell a placeholder by accident, as in `[$x$?]`."""
    return re.sub(r"[\[\]\\]", "", prose) if TAG_START in tag_placeholders(prose) else prose
