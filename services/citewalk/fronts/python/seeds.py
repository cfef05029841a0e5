"""The forms in which the Python API takes seed papers, and text about the work."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, cast

from citewalk.core.entry import Bibliography
from citewalk.core.errors import InvalidInputError

BibliographyFile = os.PathLike[str] | Bibliography
Seed = str | BibliographyFile
"""An identifier or a title, the `Path` of a file or a folder of PDFs, or a `Bibliography`."""
Seeds = Seed | Iterable[Seed] | Mapping[str, float]
Text = str | os.PathLike[str]
"""Text, or the `Path` of a file that holds it."""


def each_seed(seeds: Seeds) -> list[Seed]:
    is_one = isinstance(seeds, str) or not isinstance(seeds, Iterable)
    return cast(list[Seed], [seeds] if is_one else list(cast(Iterable[Seed], seeds)))


def _with_library(seeds: Seeds) -> list[Seed]:
    each = each_seed(seeds)
    if sum(isinstance(seed, os.PathLike) for seed in each) < 2:
        return each
    from citewalk.documents.references import with_library

    return with_library(each)


def seeds_and_bibliographies(seeds: Seeds) -> tuple[list[str], list[Bibliography]]:
    """The identifiers and titles among the seeds, and the files among them, read.

    Files are read here, so that only their entries travel. A string is never a file.
    """
    names, bibliographies = [], []
    for seed in _with_library(seeds):
        if isinstance(seed, str):
            names.append(str(seed))
        elif isinstance(seed, os.PathLike):
            from citewalk.documents.references import bibliographies_in

            bibliographies += bibliographies_in(Path(seed))
        elif isinstance(seed, Bibliography):
            bibliographies.append(seed)
        elif seed is not None:
            names.append(str(seed))
    return names, bibliographies


def as_files(given: Seed | Iterable[Seed]) -> list[Path | Bibliography]:
    """Raises InvalidInputError for a string, which is never opened."""
    files: list[Path | Bibliography] = []
    for it in each_seed(given):
        if isinstance(it, os.PathLike | Bibliography):
            files.append(it if isinstance(it, Bibliography) else Path(it))
        elif it is not None:
            raise InvalidInputError(f"Give a file as a Path, not as {str(it)[:80]!r}.")
    return files


def unwanted_papers(**options: Seed | Iterable[Seed] | None) -> dict[str, Any]:
    """A request's fields for `exclude` and `unlike`, which may name files.

    Of a screening table, every row is excluded, but only the rejected rows are unlike.
    """
    fields: dict[str, Any] = {}
    for name, given in options.items():
        read: list[Seed] = []
        for seed in _with_library(() if given is None else given):
            if isinstance(seed, os.PathLike):
                from citewalk.documents.references import bibliographies_in

                read += bibliographies_in(Path(seed), "all" if name == "exclude" else "rejected")
            else:
                read.append(seed)
        fields[name], bibliographies = seeds_and_bibliographies(read)
        if bibliographies:
            fields[f"{name}_bibliographies"] = bibliographies
    return fields


def starting_points(seeds: Seeds, about: Text | None) -> dict[str, Any]:
    """A request's seeds, bibliographies and text. Without `about`, drafts give their own text."""
    read: list[Seed] = []
    drafts = []
    for seed in _with_library(seeds):
        if isinstance(seed, os.PathLike):
            from citewalk.documents.references import references_and_text

            own, text = references_and_text(Path(seed))
            read += own
            drafts.append(text)
        else:
            read.append(seed)
    if isinstance(about, os.PathLike):
        from citewalk.documents.about import about_in

        about = _start_of(about_in(Path(about)))
    names, bibliographies = seeds_and_bibliographies(read)
    draft = "\n\n".join(filter(None, drafts))
    texts = {"draft": draft and _start_of(draft)} if about is None else {"about": about}
    given = {name: text for name, text in texts.items() if text != ""}
    return {"seeds": names, "bibliographies": bibliographies, **given}


def _start_of(text: str) -> str:
    """As much as is read. One character too many shows that it was cut."""
    from citewalk.methods.query import MOST_ABOUT_CHARACTERS

    return text[: MOST_ABOUT_CHARACTERS + 1]
