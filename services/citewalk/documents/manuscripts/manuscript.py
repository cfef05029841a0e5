"""A manuscript, as the reader of every format gives it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from citewalk.core.entry import Bibliography

Part = Literal["title", "abstract", "body", "other"]
"""Text in "other", such as a preamble or the references, says nothing about the subject."""


class Span(NamedTuple):
    """The characters `manuscript.sources[file][start:end]`, which start on `line` of that file."""

    file: Path | None
    start: int
    end: int
    line: int


class Marker(NamedTuple):
    """A place in a paragraph's text where a citation or a placeholder stood."""

    offset: int
    line: int
    keys: tuple[str, ...] = ()
    entries: tuple[int, ...] = ()
    """What a typed marker cites, as places among the entries of the manuscript's bibliographies."""


class Paragraph(NamedTuple):
    """Prose without markup or citation markers. A heading has a `level` above 0.

    If it runs on into another file, `span` covers only its start.
    """

    text: str
    span: Span
    part: Part
    level: int
    markers: tuple[Marker, ...] = ()
    """Only the body's are listed."""


class Gap(NamedTuple):
    """A place that needs a citation."""

    span: Span
    """The whole placeholder, such as `[?]` or `\\citep[see][]{smith, ?}`."""
    context: str
    """The prose around it, with the place as `[?]`."""
    line: int | None
    """The line to report: its own, or where the main file inputs its file. None in a snippet."""
    other_markers: tuple[int, ...] = ()
    """How many words after it, or before it if negative, its sentence has a citation or a gap."""


class Citation(NamedTuple):
    """One use of a citation key, as it is spelt there. The key `*` cites every entry."""

    key: str
    span: Span

    @property
    def is_typed(self) -> bool:
        return isinstance(self, TypedCitation)


class TypedCitation(Citation):
    """Its key is a reference's number or label, and its span a whole marker such as [3-7]."""

    __slots__ = ()


@dataclass(frozen=True)
class Manuscript:
    """What a draft says, lacks and cites, each in reading order."""

    paragraphs: list[Paragraph]
    gaps: list[Gap]
    citations: list[Citation]
    bibliographies: list[Bibliography]
    """Files that could not be read, input files too, are among their problems."""
    sources: dict[Path | None, str]
    """Each file's text with its own line ends and no byte-order mark. Pasted text is under None."""
    format: str = ""
    """As `files.format_of` names it. A snippet is "plain"."""
    bibliography_files: list[Path] = field(default_factory=list)
    """The files that it names, in order, even if missing. In pasted text, as they are written."""
    unread_inputs: list[str] = field(default_factory=list)
    """The input files whose text is lacking, as they are written. Pasted text lacks them all."""
    root: Path | None = None
    """If it is a chapter, the main file or the project's, which may cite more than it does."""
    path: Path | None = None
    """Its main file, if that was opened. What an upload or pasted text names must not be."""
    has_all_typed_citations: bool = False
    """Whether it cites a typed list by number, and no marker seems to have been missed."""
    has_all_typed_entries: bool = False
    """Whether it cites a typed list by number, and no reference seems to have been missed."""

    @property
    def title(self) -> str:
        return next(iter(self._texts("title")), "")

    @property
    def abstract(self) -> str:
        return "\n\n".join(self._texts("abstract"))

    @property
    def body(self) -> str:
        return "\n\n".join(self._texts("body"))

    def _texts(self, part: Part) -> list[str]:
        return [paragraph.text for paragraph in self.paragraphs if paragraph.part == part]
