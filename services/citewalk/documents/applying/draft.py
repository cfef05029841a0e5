"""A draft with the bytes of its files, which can be edited without changing any other byte."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from citewalk.core.errors import InvalidInputError
from citewalk.documents.manuscripts.files import format_of
from citewalk.documents.manuscripts.manuscript import Manuscript, Span
from citewalk.text.decoding import Decoded, decode_with_encoding
from citewalk.text.edits import Edit, apply_edits

SUFFIXES = {"latex": ".tex", "sweave": ".Rnw", "markdown": ".md", "typst": ".typ"}
_REFUSALS = {
    "pdf": "is a PDF, which cannot be edited. Apply the citations to its source.",
    "plain": "is plain text, which cannot cite by key. Name it .md to get pandoc's citations.",
}
_LINE_END = re.compile(r"\r\n?|\n")


@dataclass(frozen=True)
class Draft:
    """A manuscript, and every file that applying may read or change."""

    manuscript: Manuscript
    name: Path
    """The file that was given, or a name for pasted text."""
    files: Mapping[Path, bytes]
    named: Sequence[Path] = ()
    """The bibliography files that it names, in order. Those that `files` lacks are missing."""
    given: Sequence[Path] = ()
    """Bibliographies that came with it, for a draft that names none."""
    others: Sequence[Path] = ()
    """If it is a chapter, the other files of its document."""
    unwritable: Sequence[Path] = ()
    """Those of `named` that could not be read, or are missing and outside the draft's folder."""
    _decoded: dict[Path, Decoded] = field(default_factory=dict, repr=False)

    @property
    def syntax(self) -> str:
        return syntax_of(self.manuscript, self.name)

    @property
    def main(self) -> Path:
        """The file that is compiled."""
        root = self.manuscript.root
        return root if root and root in self.files and self.syntax != "markdown" else self.name

    @property
    def sources(self) -> list[Path]:
        """The files of its text, the main one first."""
        read = (file or self.name for file in self.manuscript.sources)
        return [it for it in dict.fromkeys([self.main, *read, *self.others]) if it in self.files]

    def file_of(self, span: Span) -> Path:
        return span.file or self.name

    def text(self, file: Path) -> str:
        return self._decode(file).text

    def is_unicode(self, file: Path) -> bool:
        """Whether the file's encoding has every letter."""
        return self._decode(file).encoding.startswith("utf")

    def edited(self, file: Path, edits: Iterable[Edit]) -> bytes:
        """The file's bytes after the edits, in its own encoding."""
        text, encoding, bom = self._decode(file)
        try:
            if bom + text.encode(encoding) == self.files.get(file, b""):
                return bom + apply_edits(text, sorted(edits)).encode(encoding)
            cause = "has bytes that are invalid in its encoding"
        except UnicodeEncodeError as error:
            cause = f"is in {encoding}, which lacks {error.object[error.start]!r}"
        raise InvalidInputError(f"{file} {cause}. Save it as UTF-8, and try again.")

    def with_line_ends(self, file: Path, new: str) -> str:
        """New text with the line ends that the file mostly has. A new file has the draft's."""
        ends = Counter(_LINE_END.findall(self.text(file) or self.text(self.name)[:100_000]))
        return new.replace("\n", ends.most_common(1)[0][0]) if ends else new

    def _decode(self, file: Path) -> Decoded:
        if file not in self._decoded:
            content = self.files.get(file, b"")
            found = decode_with_encoding(content)
            self._decoded[file] = found if found.text else Decoded("", _empty(content), content)
        return self._decoded[file]


def _empty(bom: bytes) -> str:
    """The encoding of a file with no text."""
    return {b"\xff\xfe": "utf-16le", b"\xfe\xff": "utf-16be"}.get(bom, "utf-8")


def syntax_of(manuscript: Manuscript, name: Path) -> str:
    """One of "latex", "markdown", "typst" or "word". Raises InvalidInputError for other drafts."""
    format = manuscript.format
    if format == "plain" and (snippet := manuscript.sources.get(None)) is not None:
        if name.suffix.lower() in (".tex", ".md", ".typ"):
            format = format_of(name)
        else:
            format = syntax_of_citations(snippet) or format
    if format in _REFUSALS:
        raise InvalidInputError(f"{name} {_REFUSALS[format]}")
    return "latex" if format == "sweave" else format


def syntax_of_citations(snippet: str) -> str:
    """The syntax in which plain text cites, "latex" or "markdown", or nothing if it does not."""
    return "latex" if "\\cite" in snippet else "markdown" if "[@" in snippet else ""


def lines_before(text: str, position: int, lines: str) -> tuple[int, str]:
    """Where and what to insert so that whole lines come just before a position."""
    start = position
    while start and text[start - 1] in " \t":
        start -= 1
    starts_line = not start or text[start - 1] in "\r\n"
    return (start, lines) if starts_line else (position, f"\n{lines}")
