"""The bibliographies that a draft names or holds, cut down to what it cites."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from citewalk.core.entry import Bibliography
from citewalk.core.errors import InvalidInputError
from citewalk.documents.bibliography.readers import parse_bibliography, read_bibliography
from citewalk.documents.manuscripts.cited import cited_keys
from citewalk.documents.manuscripts.files import format_of, read_text, regular_file
from citewalk.documents.manuscripts.inputs import with_inputs
from citewalk.documents.manuscripts.markdown import FRONT_MATTER, without_code
from citewalk.documents.manuscripts.reference_list import reference_list

BIBLIOGRAPHY_FILES = 32

_NAMED = re.compile(
    r"\\(?:bibliography|add(?:bibresource|globalbib|sectionbib))\s*+(?:\[[^\[\]]*+\])?\s*+"
    r"\{([^{}]*+)\}"
)
_INLINE = re.compile(r"^[^%\n]*?(?=\\begin\{thebibliography\})", re.MULTILINE)
_YAML_FIELD = re.compile(r"^bibliography[ \t]*+:([^\n]*+(?:\n[ \t-][^\n]*+)*+)", re.MULTILINE)
_YAML_ITEM = re.compile(r"#[^\n]*+|\"([^\"\n]++)\"|'([^'\n]++)'|- |([^\s,\[\]][^\n,\[\]#]*+)")

# Gives a bibliography's entries that have one of the keys, or all of them.
Source = Callable[[set[str] | None], Bibliography]


def draft_bibliographies(path: Path, *, cited_only: bool = True) -> list[Bibliography]:
    """Only the draft itself must be readable. What else goes wrong is among the problems."""
    kind = format_of(path)
    if kind == "latex":
        return _of_latex(path, cited_only)
    text = read_text(path)
    front_matter = FRONT_MATTER.match(text) if kind == "markdown" else None
    fields = front_matter[1] if front_matter else ""
    if named := _YAML_FIELD.search(fields):
        names = ["".join(item).strip() for item in _YAML_ITEM.findall(named[1])]
        sources = [partial(_from_file, file) for file in _files(path, names)]
        keys = cited_keys(without_code(text), pandoc=True) if cited_only else None
        return _cited_from(sources, keys)
    try:
        listed = reference_list(text, str(path))
    except InvalidInputError as error:
        listed = Bibliography(name=str(path), problems=[str(error)])
    return [listed] if listed else []


def _of_latex(path: Path, cited_only: bool) -> list[Bibliography]:
    document = with_inputs(path)
    text = "".join(passage.text for passage in document.passages)
    names = [
        name.strip(' \t\r\n"').replace("\\jobname", path.stem)
        for listed in _NAMED.findall(text)
        for name in listed.split(",")
    ]
    files = _files(path, [_with_suffix(name) for name in names if name])
    inline = [
        partial(_from_inline, file, source)
        for file, source in document.sources.items()
        if "\\begin{thebibliography}" in text and _INLINE.search(source)
    ]
    # A draft from arXiv or a publisher comes with its .bbl in place of its .bib files.
    typeset = path.with_suffix(".bbl")
    if not inline and not any(map(regular_file, files)) and regular_file(typeset):
        files = [typeset]
    sources = [*(partial(_from_file, file) for file in files), *inline]
    found = _cited_from(sources, cited_keys(text, pandoc=False) if cited_only else None)
    if document.problems:
        found.append(Bibliography(name=str(path), problems=document.problems))
    return found


def _with_suffix(name: str) -> str:
    return name if name.lower().endswith((".bib", ".ris", ".json")) else f"{name}.bib"


def _files(draft: Path, names: list[str]) -> list[Path]:
    return list(dict.fromkeys(draft.parent / name for name in dict.fromkeys(names) if name))


def _cited_from(sources: Sequence[Source], keys: set[str] | None) -> list[Bibliography]:
    found = [source(keys) for source in sources[:BIBLIOGRAPHY_FILES]]
    if keys and not any(bibliography.entries for bibliography in found):
        found = [source(None) for source in sources[:BIBLIOGRAPHY_FILES]]
    if len(sources) > BIBLIOGRAPHY_FILES:
        problem = f"Only the first {BIBLIOGRAPHY_FILES} of {len(sources)} files were read."
        found[-1].problems.append(problem)
    return found


def _from_file(file: Path, keys: set[str] | None) -> Bibliography:
    try:
        if not regular_file(file):
            raise InvalidInputError(f"Cannot read {file}: there is no such file.")
        return read_bibliography(file, keys=keys)
    except InvalidInputError as error:
        return Bibliography(name=str(file), problems=[str(error)])


def _from_inline(file: Path, source: str, keys: set[str] | None) -> Bibliography:
    opening = _INLINE.search(source)
    start = opening.end() if opening else 0
    environment = "\n" * source.count("\n", 0, start) + source[start:]
    try:
        return parse_bibliography(environment.encode(), str(file), keys=keys)
    except InvalidInputError as error:
        return Bibliography(name=str(file), problems=[str(error)])
