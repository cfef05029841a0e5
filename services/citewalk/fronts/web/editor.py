"""What the page's editor shows of a file, and on which of its lines a place is."""

from bisect import bisect_right
from pathlib import Path

from msgspec import Struct

from citewalk.documents.bibliography.readers import parse_bibliography
from citewalk.documents.bibliography.readers.content import is_binary_junk
from citewalk.documents.manuscripts import Manuscript, manuscript_from_content
from citewalk.documents.manuscripts.files import BINARY_FORMATS, format_of, is_binary, text_of
from citewalk.documents.manuscripts.manuscript import Span
from citewalk.fronts.web.uploads import LINE_END, Upload
from citewalk.text.decoding import decode


class OpenRequest(Upload, forbid_unknown_fields=True):
    is_draft: bool = False


class OpenedFile(Struct):
    text: str
    is_editable: bool
    format: str = ""
    """A bibliography has none."""


def open_file(file: OpenRequest) -> OpenedFile:
    """Raises InvalidInputError for a file that cannot be read as what it is given for."""
    name = Path(file.name)
    if not file.is_draft:
        parse_bibliography(file.content, file.name, keys=set())
        is_text = not is_binary_junk(text := decode(file.content))
        return OpenedFile(LINE_END.sub("\n", text) if is_text else "", is_text)
    if is_binary(name):
        text = _main_text(manuscript_from_content(name, file.content))
    else:
        text = text_of(name, file.content)
    return OpenedFile(LINE_END.sub("\n", text), not is_binary(name), format_of(name))


class EditorLines:
    """For Word and PDF the editor shows the extracted text, whose lines are not their places."""

    def __init__(self, manuscript: Manuscript) -> None:
        self._is_extracted = manuscript.format in BINARY_FORMATS
        self._text = _main_text(manuscript) if self._is_extracted else ""
        self._starts = [it.end() for it in LINE_END.finditer(self._text)]
        spans = [it.span for it in manuscript.paragraphs] + [it.span for it in manuscript.citations]
        self._places = {it.line: it for it in sorted(spans, key=lambda it: -it.start)}

    def of_span(self, span: Span) -> int:
        return bisect_right(self._starts, span.start) + 1 if self._is_extracted else span.line

    def of_place(self, place: int | None) -> int | None:
        """Where that line, paragraph or page starts, if the editor shows it."""
        if not (self._is_extracted and place):
            return place
        return self.of_span(self._places[place]) if place in self._places else None


def _main_text(manuscript: Manuscript) -> str:
    return next(iter(manuscript.sources.values()), "")
