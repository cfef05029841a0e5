"""What is extracted from a Word document: its text, and the structure that lies over it."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from citewalk.documents.manuscripts.word.package import Element
from citewalk.documents.manuscripts.word.styles import Format

LINE_BREAK = "\v"
"""A break within a paragraph."""

Place = Literal["body", "table", "note", "text box"]


class Piece(NamedTuple):
    """The characters `start:end` of the text, which one child of a run gives."""

    start: int
    end: int
    element: Element
    format: Format


class Anchor(NamedTuple):
    """The element of the main text that a note or a text box hangs from, and its offset."""

    element: Element
    offset: int


class WordParagraph(NamedTuple):
    """A paragraph with text. One in a note or a text box has the `line` of its anchor."""

    text: str
    start: int
    line: int
    format: Format
    place: Place
    pieces: list[Piece]
    anchor: Anchor | None

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@dataclass(slots=True)
class Field:
    """A range of the text that stands for a code: a field, content control, bookmark or link."""

    start: int
    end: int
    line: int
    code_parts: list[str]
    data: str = ""
    """Its `fldData`, in base64, or that of a field in its code."""
    deleted: bool = False
    """Whether it is a tracked deletion, or hidden."""

    @property
    def code(self) -> str:
        return "".join(self.code_parts).strip()


@dataclass
class Content:
    """Each paragraph of the main text is a line, on which its notes and text boxes follow it."""

    text: str = ""
    paragraphs: list[WordParagraph] = field(default_factory=list)
    fields: list[Field] = field(default_factory=list)
    """In order of their starts."""
    comment_offsets: dict[str, list[int]] = field(default_factory=dict)
    """Where each comment starts and ends, by its id."""
    problems: list[str] = field(default_factory=list)
