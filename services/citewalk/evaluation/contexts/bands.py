"""The naive Bayes paper's data sets: three bands of classes, each split into five folds."""

import random
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from msgspec import Struct

from citewalk.corpus.array_store import ArrayStore
from citewalk.corpus.arrays import Numbers
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.text.bayes import BayesCounts
from citewalk.corpus.text.index import TextIndex
from citewalk.corpus.view import View

BANDS = ("rare", "medium", "most cited")
CLASSES_IN_A_BAND = 1000
FOLDS = 5


class FoldName(Struct, frozen=True):
    band: str
    fold: int
    by_context: bool
    seed: int


@dataclass(frozen=True)
class Fold:
    classes: int
    training: Numbers
    test: Numbers
    """In order of citing paper."""
    counts: BayesCounts


@lru_cache(maxsize=4)
def fold_of(snapshot: Snapshot, name: FoldName) -> Fold:
    """One fold, with its training set's counts and, as in the paper, the whole vocabulary."""
    texts, rng = snapshot.text.texts, random.Random(name.seed)
    classes = _classes(np.bincount(texts.cited), name.band, rng)
    contexts = np.flatnonzero(np.isin(texts.cited, classes)).astype(np.uint32)
    units = contexts if name.by_context else texts.citing[contexts]
    distinct, unit_of = np.unique(units, return_inverse=True)
    places = np.array(rng.sample(range(len(distinct)), len(distinct)), int)
    is_test = places[unit_of] % FOLDS == name.fold
    training, test = contexts[~is_test], contexts[is_test]

    allowed = np.zeros(len(texts.cited), bool)
    allowed[training] = True
    index = TextIndex(texts, ArrayStore({}), contexts=allowed)
    counts = BayesCounts(index, View.present(snapshot).bayes.lexicon)
    return Fold(len(classes), training, test[np.argsort(texts.citing[test], kind="stable")], counts)


def _classes(contexts: np.ndarray, band: str, rng: random.Random) -> list[int]:
    """Bands count contexts. A class needs two, for one to be learnt and one tested."""
    if band == "most cited":
        best = np.argsort(-contexts, kind="stable")[:CLASSES_IN_A_BAND]
        return [int(paper) for paper in best if contexts[paper] >= 2]
    members = np.flatnonzero(np.isin(contexts, [2] if band == "rare" else [14, 15])).tolist()
    return rng.sample(members, min(len(members), CLASSES_IN_A_BAND))
