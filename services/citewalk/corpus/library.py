"""Everything that a method may know when it looks for a sentence's citation."""

import threading
from functools import cached_property, lru_cache

import numpy as np

from citewalk.core.errors import InvalidInputError
from citewalk.corpus.array_store import ArrayStore
from citewalk.corpus.arrays import Mask, Numbers, Sparse, numbers
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.text.bayes import BayesCounts, WordRules
from citewalk.corpus.text.index import TextIndex
from citewalk.corpus.text.texts import PaperText, Texts


class Library:
    def __init__(
        self, snapshot: Snapshot, withheld: Numbers | None = None, *, with_contexts: bool = True
    ) -> None:
        """`withheld` papers lose their contexts and references, as if they were not yet written.

        The papers known only through them go too. Left in, "cited by nobody" would give them away.
        """
        self.snapshot, self.texts = snapshot, snapshot.text.texts
        self.citing: Mask | None = None
        """Whose citations count, if not everybody's."""
        self.candidates: Mask | None = None
        self.index = snapshot.text
        if withheld is not None:
            self.citing, self.candidates = _remaining(snapshot, withheld)
            self.index = TextIndex(
                self.texts,
                ArrayStore({}),
                self.candidates,
                self.citing[self.texts.citing] & with_contexts,
            )

    @cached_property
    def bayes(self) -> BayesCounts:
        return BayesCounts(self.index)

    @cached_property
    def citations(self) -> Numbers:
        """How many papers cite each, of those whose citations count."""
        counts = np.diff(self.snapshot.array("citers.offsets")).astype(np.uint32)
        if self.citing is not None:
            withheld = np.flatnonzero(~self.citing).astype(np.uint32)
            np.subtract.at(counts, self.snapshot.references.entries(withheld)[1], 1)
        return counts

    def only_citing(self, papers: Sparse) -> Sparse:
        """Those whose references may be read."""
        return papers if self.citing is None else papers.where(self.citing[papers.numbers])

    def is_candidate(self, paper: int) -> bool:
        return self.candidates is None or bool(self.candidates[paper])

    def check_has_contexts(self, user: str) -> None:
        if not len(self.texts.cited):
            raise InvalidInputError(
                f"{user} needs citation contexts, and this corpus has none. Import some with "
                "--contexts or from full texts. `citewalk cite --method bm25` needs none."
            )


_making = threading.Lock()


def library_of(snapshot: Snapshot, withheld: tuple[int, ...] | None = None) -> Library:
    """The same one again for the next shard or thread, since its indexes take seconds to build."""
    with _making:
        return _library(snapshot, withheld)


@lru_cache(maxsize=3)
def _library(snapshot: Snapshot, withheld: tuple[int, ...] | None) -> Library:
    return Library(snapshot, None if withheld is None else numbers(withheld))


def _remaining(snapshot: Snapshot, withheld: Numbers) -> tuple[Mask, Mask]:
    texts, everything = snapshot.text.texts, np.arange(snapshot.size, dtype=np.uint32)
    citing = np.ones(snapshot.size, bool)
    citing[withheld] = False
    lost = np.bincount(snapshot.references.entries(withheld)[1], minlength=snapshot.size)
    [abstracts] = texts.of_papers(everything, [PaperText.ABSTRACT])
    known_otherwise = (
        (texts.offsets[abstracts + 1] > texts.offsets[abstracts])
        | (snapshot.references.degrees(everything) > 0)
        | (snapshot.citers.degrees(everything) > lost)
    )
    return citing, known_otherwise | (lost == 0)


def build_indexes(store: ArrayStore) -> None:
    """Put on the builder's store everything that a query may want."""
    index = TextIndex(Texts(store), store)
    _ = index.content, index.search, index.titles, index.by_sentence, index.times_cited
    _ = index.sentences, index.windows, index.near, index.last
    if len(index.texts.cited):
        bayes = BayesCounts(index)
        _ = index.centroid_norms, bayes.classes, bayes.pair_keys, bayes.local_pairs
        bayes.totals("global", WordRules())
        bayes.totals("local", WordRules())
