"""Features of how well each citation of a draft fits its sentence."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from citewalk._native import tokenise
from citewalk.corpus.arrays import Floats, Sparse, numbers
from citewalk.corpus.text.texts import PaperText, counted
from citewalk.corpus.view import View
from citewalk.methods.prose.sentences import MOST_CHARACTERS, Marker, Sentence, clauses, neighbours
from citewalk.text.terms import terms_of

LEAST_TERMS = 4
"""A sentence with fewer, such as "See also [3]", fits any paper."""
LEAST_KNOWN_TERMS = 40
"""Of a paper's title, abstract and citing sentences. A title alone has too few."""
NEARNESS = 0.7
"""What a word keeps of its weight for each word between it and the marker."""
SMOOTHING = 100
"""How many terms of the corpus at large are added to each paper's."""
MOST_CITERS = 500
MOST_COMPARED = 20
"""Of a paper's other sentences in the draft, and of the other papers at its marker."""
K1, B = 2, 0.5


class Fit(NamedTuple):
    """One paper at one marker."""

    sentence: Sentence
    marker: Marker
    paper: int
    features: dict[str, float]


class DraftFit:
    """Compares a citation with the corpus's words for its paper, and with the rest of the draft."""

    def __init__(self, view: View, sentences: Sequence[Sentence]) -> None:
        self._view, self._sentences, self._index = view, sentences, view.text.search
        self._citing = defaultdict[int, list[Sentence]](list)
        for it in sentences:
            for paper in it.papers:
                self._citing[paper].append(it)
        self._papers = numbers(sorted(self._citing))
        self._columns = {paper: at for at, paper in enumerate(self._papers.tolist())}
        self._lengths = self._index.lengths[self._papers] * self._index.mean_length
        self._terms = {term for it in sentences for term in it.terms}
        self._titles: dict[int, dict[str, float]] = {}

    def is_known(self, paper: int) -> bool:
        return bool(self._lengths[self._columns[paper]] >= LEAST_KNOWN_TERMS)

    def of(self, place: int) -> Iterator[Fit]:
        """The citations of one sentence, except those that there is too little to judge by."""
        sentence, text, index = self._sentences[place], self._view.text, self._index
        if len(sentence.text) > MOST_CHARACTERS or not any(map(self.is_known, sentence.papers)):
            return
        around = (term for it in neighbours(self._sentences, place) for term in it.terms)
        terms = counted(text.texts.terms, {*sentence.terms, *around}).numbers
        names, idf = text.texts.terms.take(terms), index.idf(terms)
        own = np.array([it in sentence.terms for it in names], float)
        if own.sum() < LEAST_TERMS:
            return

        # These have a row for each term, and a column for each of the draft's papers.
        counts = index.counts(terms, self._papers)
        usual = (index.term_totals[terms, None] + 1) / (index.size * index.mean_length)
        log_ratios = np.log((counts / usual + SMOOTHING) / (self._lengths + SMOOTHING))
        saturated = counts * (K1 + 1) / (counts + K1 * (1 - B + B * index.lengths[self._papers]))
        in_title = text.titles.counts(terms, self._papers) > 0
        # Of the markers that follow a term in the corpus, the share that cite the paper.
        named = text.last.counts(terms, self._papers) / (text.last.term_totals[terms, None] + 2)

        for marker, clause in clauses(sentence):
            if not any(map(self.is_known, marker.papers)):
                continue
            near = _nearness(clause, names)
            focus = near + 0.25 * own + 0.05 * (1 - own)
            likelihood, bm25 = focus @ log_ratios, (focus * idf) @ saturated
            best_bm25 = index.bm25(Sparse(terms, focus).where(own > 0), K1, B).values.max(initial=1)
            rivals = ~np.isin(self._papers, marker.papers)
            for paper in filter(self.is_known, marker.papers):
                at = self._columns[paper]
                ahead = (bm25[rivals] > bm25[at]).sum()
                features = {
                    "words.sentence": own @ log_ratios[:, at] / math.sqrt(own.sum()),
                    "words.around": (1 - own) @ log_ratios[:, at] / math.sqrt(1 + (1 - own).sum()),
                    "words.name": math.sqrt(near @ named[:, at]),
                    "rivals.share_of_best": bm25[at] / best_bm25,
                    "rivals.rank": math.log((1 + ahead) / (1 + rivals.sum())),
                    "rivals.lead": math.asinh(likelihood[at] - likelihood[rivals].max(initial=0)),
                    "rivals.best": likelihood.max(),
                    "rivals.title": ((near * idf) @ in_title)[rivals].max(initial=0),
                    **self._in_draft(sentence, paper, dict(zip(names, focus * idf, strict=True))),
                    **self._with_others(paper, marker),
                }
                yield Fit(sentence, marker, paper, features)

    def _in_draft(
        self, sentence: Sentence, paper: int, weights: dict[str, float]
    ) -> dict[str, float]:
        """A key that slipped in is cited elsewhere for something else, or is foreign to it all."""
        others = [*islice((it for it in self._citing[paper] if it is not sentence), MOST_COMPARED)]
        elsewhere = {term for it in others for term in it.terms}
        likeness = sum(weights[it] for it in elsewhere & weights.keys()) / sum(weights.values())
        return {
            "draft.uses": math.log1p(len(others)),
            "draft.like_other_uses": likeness,
            "draft.unlike_other_uses": math.exp(-5 * likeness) if others else 0,
            "draft.title_at_other_uses": self._title_share(paper, elsewhere - {*sentence.terms}),
            "draft.title_anywhere": self._title_share(
                paper, self._title(paper).keys() & self._terms
            ),
            # An excerpt has few of any title's words.
            "draft.shortness": 1 / math.sqrt(len(self._terms)),
        }

    def _with_others(self, paper: int, marker: Marker) -> dict[str, float]:
        beside = [*islice((it for it in marker.papers if it != paper), MOST_COMPARED)]
        citers = self._view.citers.entries(numbers([paper]))[1][-MOST_CITERS:]
        columns = self._view.references.meeting(citers, self._papers)[1]
        together = np.bincount(columns, minlength=len(self._papers))
        together[self._columns[paper]] = 0
        cosines = together[[self._columns[it] for it in beside]] / np.sqrt(
            (self._view.citers.degrees(numbers(beside)) + 1.0) * (len(citers) + 1)
        )
        titles = (self._title_share(paper, self._title(it)) for it in beside)
        return {
            "together.in_draft": math.log1p(np.count_nonzero(together)),
            "together.at_marker": math.sqrt(cosines.max(initial=0)),
            "together.titles": max(titles, default=0),
        }

    def _title_share(self, paper: int, terms: Iterable[str]) -> float:
        title = self._title(paper)
        return sum(title.get(it, 0) for it in terms) / (sum(title.values()) + 1)

    def _title(self, paper: int) -> dict[str, float]:
        """The IDF of each of its terms."""
        if paper not in self._titles:
            texts = self._view.text.texts
            [tokens] = texts.read(texts.of_papers(numbers([paper]), [PaperText.TITLE]))
            terms = counted(texts.terms, (it for word in tokens for it in terms_of(word))).numbers
            weights = self._index.idf(terms).tolist()
            self._titles[paper] = dict(zip(texts.terms.take(terms), weights, strict=True))
        return self._titles[paper]


def _nearness(clause: str, terms: list[str]) -> Floats:
    words = [word for word in map(terms_of, tokenise(clause)) if word]
    near = {term: NEARNESS ** (len(words) - at) for at, it in enumerate(words, 1) for term in it}
    return np.array([near.get(it, 0.0) for it in terms])
