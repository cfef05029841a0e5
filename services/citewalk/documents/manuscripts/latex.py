"""Reads LaTeX manuscripts."""

import re
from collections.abc import Iterator
from pathlib import Path

from citewalk.core.entry import Bibliography
from citewalk.documents.manuscripts.bibliographies import read_bibliographies
from citewalk.documents.manuscripts.builder import Block, ManuscriptBuilder, split_paragraphs
from citewalk.documents.manuscripts.files import regular_file
from citewalk.documents.manuscripts.latex_inputs import LatexFiles
from citewalk.documents.manuscripts.manuscript import Manuscript, Part
from citewalk.documents.manuscripts.prose import Groups, command_edits
from citewalk.documents.manuscripts.source import SourceText
from citewalk.text.markers import tags_in

_LEVELS = {"chapter": 1, "section": 2, "subsection": 3, "subsubsection": 4, "paragraph": 5}
_STRUCTURE = re.compile(
    rf"\\(?P<command>(?:icml)?title|abstract|{'|'.join(_LEVELS)})(?![A-Za-z])"
    r"|\\(?P<edge>begin|end) *+\{(?P<environment>document|abstract|thebibliography)\}"
)
_ENVIRONMENTS: dict[str, Part] = {"abstract": "abstract", "thebibliography": "other"}
_BIBLIOGRAPHY_COMMAND = re.compile(
    r"\\(?:bibliography|add(?:bibresource|globalbib|sectionbib))\s*+(?:\[[^\[\]]*+\])?\s*+"
    r"\{([^{}]*+)\}"
)
_BEFORE_THEBIBLIOGRAPHY = re.compile(r"^[^%\n]*?(?=\\begin\{thebibliography\})", re.MULTILINE)


def read(path: Path | None, content: str, cited_only: bool) -> Manuscript:
    builder = ManuscriptBuilder()
    files = LatexFiles(builder, path, content)
    source = SourceText.joined([builder.tag_markers(piece) for piece in files.pieces])
    keys = builder.cited_keys() if cited_only else None
    return builder.build(_blocks(source), _bibliographies(path, files, keys))


def _blocks(source: SourceText) -> Iterator[Block]:
    text = source.text
    has_preamble = any(mark["environment"] == "document" for mark in _STRUCTURE.finditer(text))
    outer: Part = "other" if has_preamble else "body"
    part, groups, position = outer, Groups(text), 0
    while mark := _STRUCTURE.search(text, position):
        yield from split_paragraphs(_prose(source[position : mark.start()]), part)
        position = mark.end()
        if mark["environment"] == "document":
            part = outer = "body"
        elif mark["environment"]:
            part = _ENVIRONMENTS[mark["environment"]] if mark["edge"] == "begin" else outer
        elif argument := groups.argument(position):
            options = source[position : argument[0]]
            yield Block(options.rewritten(tags_in(options.text)), "other")
            prose, position = _prose(source[slice(*argument)]), argument[1] + 1
            if mark["command"] in _LEVELS:
                yield Block(prose, part, _LEVELS[mark["command"]])
            elif mark["command"] == "abstract":
                yield from split_paragraphs(prose, "abstract")
            else:
                yield Block(prose, "title")
    yield from split_paragraphs(_prose(source[position:]), part)


def _prose(source: SourceText) -> SourceText:
    return source.edited(command_edits(source.text, is_latex=True))


def _bibliographies(
    path: Path | None, files: LatexFiles, keys: set[str] | None
) -> list[Bibliography]:
    text = "".join(piece.text for piece in files.pieces)
    inline = [
        # The empty lines keep each entry on its own line number.
        (file, "\n" * source.count("\n", 0, before.end()) + source[before.end() :])
        for file, source in files.texts.items()
        if "\\begin{thebibliography}" in text and (before := _BEFORE_THEBIBLIOGRAPHY.search(source))
    ]
    if not path:
        return read_bibliographies([], keys, inline)
    names = [
        name.strip(' \t\r\n"').replace("\\jobname", path.stem)
        for listed in _BIBLIOGRAPHY_COMMAND.findall(text)
        for name in listed.split(",")
    ]
    named = [path.parent / _with_suffix(name) for name in dict.fromkeys(names) if name]
    # A draft from arXiv or a publisher comes with its .bbl in place of its .bib files.
    typeset = path.with_suffix(".bbl")
    if not inline and not any(map(regular_file, named)) and regular_file(typeset):
        named = [typeset]
    found = read_bibliographies(named, keys, inline)
    if files.problems:
        found.append(Bibliography(name=str(path), problems=files.problems))
    return found


def _with_suffix(name: str) -> str:
    return name if name.lower().endswith((".bib", ".ris", ".json")) else f"{name}.bib"
