"""Papers that a sentence names: by an author, as in "Kingma et al. [?]", or by an acronym."""

import re
from functools import reduce
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from citewalk._native import fold
from citewalk.corpus.arrays import NONE, Numbers, Sparse, numbers
from citewalk.corpus.view import View
from citewalk.methods.base import added
from citewalk.methods.fusion.signals import best
from citewalk.methods.query import Passage, Tokens

TITLES_WITH_INITIALS = 50_000
"""Only the most cited papers are looked for by their initials."""
MOST_SPELT = 150
_SMALL_WORD = b"[aofitwv]?"
"""The initial of "and", "of" or the like, which an acronym may leave out."""
_ACRONYM = re.compile(r"[A-Z][a-z]?(?:[A-Z][a-z]?){1,6}")


def surnames(passage: Passage, before: Tokens) -> list[str]:
    """The folded names of "A et al." or "A and B" in the words before a gap."""
    written = {word.lower() for word in passage.capitalised if not word.isupper()}
    last = list(before[-8:])
    if "et" in last[1:]:
        names = [last[last.index("et", 1) - 1]]
    elif len(last) >= 3 and last[-2] == "and" and {last[-3], last[-1]} <= written:
        names = [last[-3], last[-1]]
    else:
        names = [it for it in last[-1:] if it in written]
    return [part for name in names for part in fold(name).split()[-1:]]


def with_names(view: View, names: list[str]) -> Sparse:
    """The papers that have all these words in their authors or title, scored by their rarity."""
    index, size = view.snapshot.title_index, view.end - len(view.withheld)
    having = [index.having(index.weighted([name]), 0.5).numbers for name in set(names)]
    having = [papers[view.has(papers)] for papers in having]
    rarity = sum(np.log1p(size / max(len(papers), 1)) for papers in having)
    return Sparse.ones(reduce(np.intersect1d, having) if having else NONE).scaled(rarity)


def author_place(view: View, name: str, papers: Numbers) -> list[int]:
    """2 for a paper whose first author has this surname, 1 if another does, and else 0."""
    places = []
    for byline in view.snapshot.bylines(papers):
        is_first = bool(byline) and name in fold(byline[0]).split()
        places.append(2 if is_first else int(name in fold(" ".join(byline[1:20])).split()))
    return places


def spelt(view: View, passage: Passage, before: Tokens) -> Sparse:
    """Papers in whose title some words' initials spell an acronym just before the gap.

    A longer acronym scores more, and so does one that opens the title.
    """
    near = before[-4:]
    written = (word for word in passage.capitalised if word.lower() in near)
    acronyms = {re.sub("[a-z]", "", it) for word in written for it in _ACRONYM.findall(word)}
    found = Sparse.zeros(NONE)
    for acronym in sorted(acronyms):
        papers, initials = _initials(view)
        pattern = _SMALL_WORD.join(letter.encode() for letter in acronym.lower())
        matches = list(islice(re.finditer(pattern, initials.data), MOST_SPELT))
        starts = np.array([it.start() for it in matches], int)
        lengths = np.array([it.end() for it in matches], int) - starts
        scores = 2.0 * len(acronym) - lengths + 0.5 * (initials[starts - 1] == ord("\n"))
        ends = view.text.derived("initials.ends", "<u4", lambda: _line_ends(view))
        own, first = np.unique(papers[np.searchsorted(ends, starts)], return_index=True)
        found = added(found, Sparse(own, scores[first].clip(min=0.5)))
    return found


def _line_ends(view: View) -> NDArray[np.intp]:
    return np.flatnonzero(_initials(view)[1] == ord("\n"))


def _initials(view: View) -> tuple[Numbers, NDArray[np.uint8]]:
    """The most cited papers, and a line for each with the initials of its title's words."""

    def most_cited() -> Numbers:
        papers = view.papers()
        return best(
            Sparse(papers, view.citers.degrees(papers).astype(float)), TITLES_WITH_INITIALS
        ).numbers

    def lines() -> NDArray[np.uint8]:
        titles = (title.replace("\n", " ") for title in view.snapshot.titles.take(numbers(papers)))
        text = np.frombuffer(("\n".join(titles) + "\n").encode().lower(), np.uint8)
        in_word = (text >= ord("a")) | ((text >= ord("0")) & (text <= ord("9")))
        kept: NDArray[np.uint8] = text[(in_word & ~np.roll(in_word, 1)) | (text == ord("\n"))]
        return kept

    papers = view.text.derived("initials.papers", "<u4", most_cited)
    return papers, view.text.derived("initials.text", "u1", lines)
