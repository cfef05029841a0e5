"""Builds a manuscript from what a format's reader finds. This part is the same for all formats."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from citewalk.core import limits
from citewalk.core.entry import Bibliography
from citewalk.core.errors import InvalidInputError
from citewalk.documents.manuscripts.manuscript import (
    Citation,
    Gap,
    Manuscript,
    Paragraph,
    Part,
    Span,
)
from citewalk.documents.manuscripts.marker_places import KeyedMarkers, placed
from citewalk.documents.manuscripts.reference_headings import REFERENCES
from citewalk.documents.manuscripts.source import SourceText
from citewalk.documents.manuscripts.typed_markers import TypedCitations, TypedMarkers
from citewalk.text import markers
from citewalk.text.edits import Edit

CONTEXT_CHARACTERS_A_SIDE = 1_000
HIDDEN = "\r"
"""Replaces comments and code. It is a space, but a line that has it does not end a paragraph."""

SECTION_NUMBER = r"(?:(?:\d[\d.]{0,8}|[IVX]{1,5}\.?) )?"
_REFERENCES = re.compile(rf"{SECTION_NUMBER}(?:{REFERENCES})[:.]?", re.I)
_ABSTRACT = re.compile(rf"{SECTION_NUMBER}(?:Abstract|ABSTRACT)(?:$| ?(?:[:.\u2014\u2013]|- ) ?)")
_BLANK_LINE = re.compile(r"\n[^\S\r\n]*+\n")


class Block(NamedTuple):
    """A paragraph, or a heading if it has a level, with markup removed and placeholders tagged."""

    source: SourceText
    part: Part = "body"
    level: int = 0


class ManuscriptBuilder:
    """Collects one manuscript's files, gaps and citations.

    A reader calls `add_file`, hides what is not prose, calls `tag_markers`, removes its format's
    markup, and gives the blocks to `build`.
    """

    def __init__(self) -> None:
        self._sources: dict[Path | None, str] = {}
        self._input_lines: dict[Path | None, int | None] = {}
        self._gap_spans: list[Span] = []
        self._citations: list[Citation] = []
        self._superscripts: dict[tuple[Path | None, int], int] = {}

    def add_file(
        self, file: Path | None, content: str, input_line: int | None = None
    ) -> SourceText:
        """`input_line` is the line at which the main file inputs this one."""
        self._sources[file], self._input_lines[file] = content, input_line
        return SourceText.of_file(file, content)

    def tag_markers(self, source: SourceText, *, pandoc: bool = False) -> SourceText:
        """Records the gaps and citations. Gaps become tags, and other markers are removed."""
        for start, end in markers.find_keys(source.text, pandoc=pandoc):
            self._citations.append(Citation(source.text[start:end], source.span(start, end)))
        return source.edited(self._marker_edits(source))

    def _marker_edits(self, source: SourceText) -> Iterator[Edit]:
        for start, end, is_placeholder in markers.find_markers(source.text):
            new = self.add_gap(source.span(start, end)) if is_placeholder else markers.CITATION
            yield start, end, new

    def add_citation(self, key: str, span: Span) -> None:
        """Records a citation that `tag_markers` would not recognise."""
        self._citations.append(Citation(key, span))

    def add_superscript(self, span: Span) -> None:
        """Records raised numbers that stay in the prose, and may cite a typed list."""
        self._superscripts[span.file, span.start] = span.end

    def add_gap(self, span: Span) -> str:
        """Records a gap, and returns the tag to put in its place."""
        if len(self._gap_spans) >= limits.DRAFT_GAPS:
            raise InvalidInputError(f"The draft has over {limits.DRAFT_GAPS:,} placeholders.")
        self._gap_spans.append(span)
        return markers.tag(len(self._gap_spans) - 1)

    def cited_keys(self) -> set[str] | None:
        """The keys cited so far, case-folded. None if there are none, or `*` asks for all."""
        keys = {citation.key.casefold() for citation in self._citations}
        return keys if keys and "*" not in keys else None

    def build(self, blocks: Iterable[Block], bibliographies: list[Bibliography]) -> Manuscript:
        paragraphs, gaps = [], []
        assigned = list(_assign_parts(blocks))
        keyed = KeyedMarkers(self._citations, self._sources)
        typed = self._typed(assigned, bibliographies)
        for index, (source, part, level) in enumerate(assigned):
            found = sorted(keyed.find(source) + typed.markers[index]) if part == "body" else []
            masked = markers.mask_tagged(source.text, [it.offset for it in found])
            if masked.text:
                span = source.span(0, len(source.text))
                places = placed(found, masked, self._gap_spans, span.line) if part == "body" else ()
                paragraphs.append(Paragraph(masked.text, span, part, level, places))
            for placeholder in masked.placeholders:
                span = self._gap_spans[placeholder.number]
                line = self._input_lines[span.file] or span.line
                others = tuple(masked.other_markers(placeholder))
                gaps.append(Gap(span, _context(masked, placeholder), line, others))
        return Manuscript(
            paragraphs,
            gaps,
            self._citations + typed.citations,
            bibliographies,
            self._sources,
            has_all_typed_citations=typed.has_all_citations,
            has_all_typed_entries=typed.has_all_entries,
        )

    def _typed(self, blocks: list[Block], bibliographies: list[Bibliography]) -> TypedCitations:
        """A draft that cites its entries by key has no typed markers."""
        cited = {it.key for it in self._citations}
        if any(entry.key in cited for it in bibliographies for entry in it.entries):
            return TypedCitations()
        reader = TypedMarkers(bibliographies, self._sources, self._superscripts)
        return reader.read([it.source for it in blocks])


def split_paragraphs(source: SourceText, part: Part = "body") -> list[Block]:
    return [Block(paragraph, part) for paragraph in source.split(_BLANK_LINE)]


def is_section_name(heading: str) -> bool:
    """Whether a heading starts the abstract or the references, and so is not a title."""
    heading = " ".join(heading.split())
    return bool(_REFERENCES.fullmatch(heading) or _ABSTRACT.fullmatch(heading.title()))


def _assign_parts(blocks: Iterable[Block]) -> Iterator[Block]:
    """Moves what stands under "Abstract" or "References" out of the body."""
    section: Part = "body"
    section_level = 0
    for source, part, level in blocks:
        if not (text := " ".join(source.text.split())):
            continue
        source = source.strip()
        if part != "body":
            yield Block(source, part, level)
        elif _REFERENCES.fullmatch(text) and (level or not text.islower()):
            section, section_level = "other", level
        elif _ABSTRACT.fullmatch(text.title()):
            section, section_level = "abstract", level
        elif section != "other" and not level and (label := _ABSTRACT.match(text)):
            yield Block(source.rewritten(text[label.end() :]), "abstract")
        else:
            # A subheading divides references, but "# Abstract" is often followed by "## Methods".
            within_references = section == "other" and 0 < section_level < level
            if level and not within_references:
                section = "body"
            yield Block(source, section, level)
            if section == "abstract" and not section_level:
                section = "body"  # A label that is not a heading covers one paragraph.


def _context(masked: markers.MaskedText, placeholder: markers.Placeholder) -> str:
    """The placeholder's sentence and one on each side, cut between words if they are long."""
    offset, sentence = placeholder.offset, masked.sentence_of(placeholder)
    neighbours = masked.sentences[max(0, sentence - 1) : sentence + 2]
    start = max(neighbours[0][0], offset - CONTEXT_CHARACTERS_A_SIDE)
    end = min(neighbours[-1][1], offset + CONTEXT_CHARACTERS_A_SIDE)
    before, after = masked.text[start:offset], masked.text[offset:end]
    if start > neighbours[0][0]:
        before = before.split(" ", 1)[-1]
    if end < neighbours[-1][1]:
        after = after.rsplit(" ", 1)[0]
    left = " " if before and not before.endswith(("(", "[", " ")) else ""
    right = " " if after[:1].isalnum() else ""
    return f"{_without_placeholders(before)}{left}[?]{right}{_without_placeholders(after)}"


def _without_placeholders(prose: str) -> str:
    """Removing markup can spell a placeholder by accident, as in `[$x$?]`."""
    has_one = any(is_placeholder for *_, is_placeholder in markers.find_markers(prose))
    return re.sub(r"[\[\]\\]", "", prose) if has_one else prose
