"""A LaTeX draft together with the files that it inputs."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from citewalk.core.errors import InvalidInputError
from citewalk.documents.manuscripts.files import (
    DRAFT_BYTES,
    DRAFT_SUFFIXES,
    read_text,
    regular_file,
)
from citewalk.documents.manuscripts.latex import visible
from citewalk.text.markers import TAG, TAG_END, TAG_START, tag_placeholders

INPUT_DEPTH = 10
INPUT_FILES = 1_000

_INPUT = re.compile(
    r"\\(?:input|include|subfile)\s*+\{([^{}\\#\n]{1,500}+)\}|\\input ++([\w./-]{1,500}+)"
)


@dataclass(frozen=True)
class Passage:
    """Visible text. `line` is where it starts in the draft, or where the draft inputs it."""

    text: str
    line: int
    is_input: bool


@dataclass
class Document:
    passages: list[Passage] = field(default_factory=list)
    sources: dict[Path, str] = field(default_factory=dict)
    """Each file as it is written, the draft first."""
    problems: list[str] = field(default_factory=list)


def with_inputs(path: Path) -> Document:
    """Each file is read once. As in TeX, names are relative to the draft's folder."""
    document = Document(sources={path: read_text(path)})
    seen, size = {path.resolve()}, len(document.sources[path])

    def source_of(name: str, depth: int) -> str | None:
        nonlocal size
        if Path(name).suffix.lower() not in DRAFT_SUFFIXES:
            if regular_file(path.parent / name) and not regular_file(path.parent / f"{name}.tex"):
                return None  # A figure or a table of data.
            name += ".tex"
        file = path.parent / name
        if not (real := regular_file(file)):
            raise InvalidInputError(f"Cannot read {file}: there is no such file.")
        if real in seen:
            return None
        seen.add(real)
        if depth >= INPUT_DEPTH or len(seen) > INPUT_FILES or size > DRAFT_BYTES:
            raise InvalidInputError(f"{file} was not read: the inputs are too many or too deep.")
        source = read_text(file)
        if (size := size + len(source)) > DRAFT_BYTES:
            raise InvalidInputError(f"{file} takes the draft over {DRAFT_BYTES >> 20} MiB.")
        document.sources[file] = source
        return source

    def follow(source: str, line: int, depth: int) -> None:
        text, copied, counted, first_line = visible(source), 0, 0, line
        for command in _INPUT.finditer(text):
            if not depth:
                line, counted = line + text.count("\n", counted, command.start()), command.start()
            try:
                inner = source_of((command[1] or command[2]).strip(' "\r'), depth)
            except InvalidInputError as error:
                if len(document.problems) < INPUT_FILES:
                    document.problems.append(f"line {line}: {error}")
                continue
            if inner is not None:
                before = text[copied : command.start()]
                document.passages.append(Passage(before, first_line, depth > 0))
                follow(inner, line, depth + 1)
                copied, first_line = command.end(), line + (not depth) * command[0].count("\n")
        document.passages.append(Passage(text[copied:], first_line, depth > 0))

    follow(document.sources[path], 1, 0)
    return document


def tagged_text(passages: list[Passage]) -> str:
    """The whole text, with every placeholder's tag naming a line of the draft itself."""
    return "".join(map(_tagged, passages))


def _tagged(passage: Passage) -> str:
    def moved(tag: re.Match[str]) -> str:
        line = passage.line if passage.is_input else passage.line + int(tag[1]) - 1
        return f"{TAG_START}{line}{TAG_END}"

    return TAG.sub(moved, tag_placeholders(passage.text))
