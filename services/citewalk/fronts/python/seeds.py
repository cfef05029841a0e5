"""The forms in which the Python API takes seed papers."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import cast

from citewalk.core.entry import Bibliography

BibliographyFile = os.PathLike[str] | Bibliography
Seed = str | BibliographyFile
"""An identifier or a title, the `Path` of a bibliography, or one that has been read."""
Seeds = Seed | Iterable[Seed] | Mapping[str, float]


def seeds_and_bibliographies(seeds: Seeds) -> tuple[list[str], list[Bibliography]]:
    """The identifiers and titles among the seeds, and the files among them, read."""
    """Files are read here, so that only their entries travel. A string is never a file."""
    is_one = isinstance(seeds, str) or not isinstance(seeds, Iterable)
    names, bibliographies = [], []
    for seed in [seeds] if is_one else cast(Iterable[Seed], seeds):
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
