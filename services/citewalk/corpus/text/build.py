"""Builds the text indexes that a snapshot stores."""

from citewalk.corpus.array_store import ArrayStore
from citewalk.corpus.text.bayes import BayesCounts, WordRules
from citewalk.corpus.text.index import TextIndex
from citewalk.corpus.text.texts import Texts


def build_indexes(store: ArrayStore) -> None:
    """Add to the store every index that a query may read, so that serving builds none."""
    index = TextIndex(Texts(store), store)
    _ = index.content, index.search, index.titles, index.by_sentence, index.times_cited
    _ = index.sentences, index.windows, index.near, index.last
    if len(index.texts.cited):
        bayes = BayesCounts(index)
        _ = index.centroid_norms, bayes.classes, bayes.pair_keys, bayes.local_pairs
        bayes.totals("global", WordRules())
        bayes.totals("local", WordRules())
