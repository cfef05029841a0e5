"""Reads LaTeX manuscripts."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from citewalk.documents.manuscripts.builder import Block, split_paragraphs
from citewalk.documents.manuscripts.inputs import InputFiles, as_chapter
from citewalk.documents.manuscripts.latex_bibliographies import bibliographies_of
from citewalk.documents.manuscripts.latex_inputs import Folders, LatexFiles
from citewalk.documents.manuscripts.latex_root import root_of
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


def read(
    path: Path | None, content: str, cited_only: bool, *, has_chunks: bool = False
) -> Manuscript:
    """A chapter that names its main file gets that one's bibliography, title and abstract."""
    inputs = InputFiles(path, content)
    root = root_of(inputs)
    files = LatexFiles(inputs, _folders(path, root), has_chunks=has_chunks)
    chapter = _manuscript(files)
    keys = inputs.builder.cited_keys() if cited_only else None
    named, bibliographies = bibliographies_of([files, root] if root else [files], keys)
    chapter = inputs.completed(replace(chapter, bibliographies=bibliographies), named)
    if root and root.inputs.path:
        return as_chapter(chapter, _manuscript(root), root.inputs.path)
    return chapter


def _folders(path: Path | None, root: LatexFiles | None) -> Folders:
    """Where a file's inputs are. A chapter's are where they were when its root took it in."""
    if not (path and root and root.inputs.path):
        return (path.parent if path else Path(),)
    return root.folders.get(path.resolve(), (path.parent, root.inputs.path.parent))


def _manuscript(files: LatexFiles) -> Manuscript:
    builder = files.inputs.builder
    source = SourceText.joined([builder.tag_markers(piece) for piece in files.pieces])
    return builder.build(_blocks(source), [])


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
