"""Follows a LaTeX manuscript's \\input, \\include and \\subfile commands."""

import re
from pathlib import Path

from citewalk.core.errors import InvalidInputError
from citewalk.documents.manuscripts.builder import ManuscriptBuilder
from citewalk.documents.manuscripts.files import (
    DRAFT_BYTES,
    DRAFT_SUFFIXES,
    read_text,
    regular_file,
)
from citewalk.documents.manuscripts.latex_hidden import hiding_edits
from citewalk.documents.manuscripts.source import SourceText

INPUT_DEPTH = 10
INPUT_FILES = 1_000

_INPUT = re.compile(
    r"\\(?:input|include|subfile)\s*+\{([^{}\\#\n]{1,500}+)\}|\\input ++([\w./-]{1,500}+)"
)


class LatexFiles:
    """A main file and those that it inputs, each read once. Pasted text, with no path, inputs none.

    `pieces` is their text in reading order, without comments, code and definitions. `texts` has
    each file whole, and `problems` names the files that could not be read.
    """

    def __init__(self, builder: ManuscriptBuilder, path: Path | None, content: str) -> None:
        self.pieces: list[SourceText] = []
        self.texts: dict[Path | None, str] = {}
        self.problems: list[str] = []
        self._builder, self._size = builder, 0
        source = builder.add_file(path, content)
        if path:
            self._folder, self._seen, self._size = path.parent, {path.resolve()}, len(source.text)
            self._follow(path, source, depth=0, input_line=None)
        else:
            self.texts[None] = source.text
            self.pieces.append(source.edited(hiding_edits(source.text)))

    def _follow(self, file: Path, source: SourceText, depth: int, input_line: int | None) -> None:
        self.texts[file] = source.text
        visible, copied = source.edited(hiding_edits(source.text)), 0
        for command in _INPUT.finditer(visible.text):
            line = input_line or visible.span(*command.span()).line
            try:
                found = self._read((command[1] or command[2]).strip(' "\r'), depth)
            except InvalidInputError as error:
                if len(self.problems) < INPUT_FILES:
                    self.problems.append(f"line {line}: {error}")
                continue
            if found:
                inner, content = found
                self.pieces.append(visible[copied : command.start()])
                self._follow(inner, self._builder.add_file(inner, content, line), depth + 1, line)
                copied = command.end()
        self.pieces.append(visible[copied:])

    def _read(self, name: str, depth: int) -> tuple[Path, str] | None:
        """An input's path and content. As in TeX, its name is relative to the main file."""
        file = self._folder / name
        if file.suffix.lower() not in DRAFT_SUFFIXES:
            file, other = self._folder / f"{name}.tex", file
            if regular_file(other) and not regular_file(file):
                return None  # A figure or a table of data.
        if not (real := regular_file(file)):
            raise InvalidInputError(f"Cannot read {file}: there is no such file.")
        if real in self._seen:
            return None
        self._seen.add(real)
        if depth >= INPUT_DEPTH or len(self._seen) > INPUT_FILES or self._size > DRAFT_BYTES:
            raise InvalidInputError(f"{file} was not read: the inputs are too many or too deep.")
        content = read_text(file)
        self._size += len(content) - content.count("\r\n")
        if self._size > DRAFT_BYTES:
            raise InvalidInputError(f"{file} takes the draft over {DRAFT_BYTES >> 20} MiB.")
        return file, content
