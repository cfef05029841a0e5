"""Remembers which papers a project's corpus had, in eight bytes each, to tell what it gains."""

from hashlib import blake2b
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from citewalk.corpus.arrays import NONE, Numbers
from citewalk.corpus.snapshot import Snapshot
from citewalk.project.files import read_if_there

_FILE = "known-papers"
_AT_ONCE = 100_000


class KnownPapers:
    """The file has a snapshot's id on a line, and then a digest of each paper's DOI, or else id."""

    def __init__(self, cache: Path) -> None:
        self._path = cache / _FILE
        snapshot, _, digests = read_if_there(self._path).partition(b"\n")
        self._snapshot = snapshot if digests and not len(digests) % 8 else b""
        self._digests = np.frombuffer(digests if self._snapshot else b"", "<u8")

    def __bool__(self) -> bool:
        return bool(self._snapshot)

    def gained(self, snapshot: Snapshot) -> Numbers:
        """The papers of which no version was known."""
        if snapshot.id.encode() == self._snapshot:
            return NONE
        papers = np.arange(snapshot.size, dtype=np.uint32)
        new = papers[~np.isin(_digests(snapshot, papers), self._digests)]
        # A paper may have been given a DOI since.
        new = new[~np.isin(_hashed(snapshot.ids.take(new)), self._digests)]
        places, versions = snapshot.versions.entries(new)
        return np.delete(new, places[~np.isin(versions, new)])

    def save(self, snapshot: Snapshot) -> None:
        if snapshot.id.encode() != self._snapshot:
            digests = _digests(snapshot, np.arange(snapshot.size, dtype=np.uint32))
            partial = self._path.with_suffix(".new")
            partial.write_bytes(f"{snapshot.id}\n".encode() + digests.tobytes())
            partial.replace(self._path)


def _digests(snapshot: Snapshot, papers: Numbers) -> NDArray[np.uint64]:
    parts = [
        _hashed([doi or own for doi, own in zip(*columns, strict=True)])
        for some in np.array_split(papers, len(papers) // _AT_ONCE + 1)
        for columns in [(snapshot.dois.take(some), snapshot.ids.take(some))]
    ]
    return np.concatenate(parts)


def _hashed(names: list[str]) -> NDArray[np.uint64]:
    return np.frombuffer(
        b"".join(blake2b(it.encode(), digest_size=8).digest() for it in names), "<u8"
    )
