"""The text that a query gives for its paper."""

import random

from citewalk._native import tokenise
from citewalk.corpus.arrays import numbers
from citewalk.corpus.snapshot import Snapshot
from citewalk.text.terms import terms_of

WHOLE_TEXT = 0


def query_text(snapshot: Snapshot, paper: int, words: int) -> str:
    """Its title and abstract, or so many neighbouring words of its title, less the stop words."""
    own = numbers([paper])
    [title] = snapshot.titles.take(own)
    if words == WHOLE_TEXT:
        return f"{title.rstrip('.')}. {snapshot.abstracts.take(own)[0]}".strip()
    telling = [word for word in title.split() if any(map(terms_of, tokenise(word)))]
    start = random.Random(title).randint(0, max(len(telling) - words, 0))
    return " ".join(telling[start : start + words])
