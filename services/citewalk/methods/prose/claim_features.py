"""Features of how much a sentence without a citation looks like one that has lost it."""

import math
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from citewalk.corpus.arrays import Sparse, numbers
from citewalk.corpus.text.texts import counted
from citewalk.corpus.view import View
from citewalk.methods.prose.sentences import MOST_CHARACTERS, Sentence, neighbours

LEAST_TERMS = 5
SMOOTHING = 20
"""How many uses at the corpus's usual rate are added to each term's."""
COVERING_MATCH = 0.6
"""A paper that is cited beside a sentence covers it, with this share of the best BM25."""
COVERING_WORDS = 0.4
"""So does a cited sentence beside it that has this share of its terms."""

_OWN_WORK = re.compile(
    r"\b(?:[Ww]e|[Oo]urs?|us|[Mm]y|[Hh]ere(?:in)?|not shown|unpublished|above|below|(?:^|, )I"
    r"|[Tt]h(?:is|e present|e current|e proposed) (?:paper|work|study|article|section|chapter"
    r"|thesis|review)|[Ff]ig(?:ure)?s?|[Tt]ables?|Eqn?s?|Equations?|Sec(?:tion)?s?|Appendix"
    r"|Supplementary|Video|Theorem|Lemma|Proposition|Corollary|Definition|Algorithm|Proof)\b"
)
_NAMES_A_SOURCE = re.compile(r"\bet\.? al\b|\b(?:19|20)\d\d[a-z]?\b|\[\d|https?:|www\.|\bdoi\b")
_CAPTION = re.compile(r"(?i:fig(?:ure|\.)?|tab(?:le|\.)|scheme|listing|algorithm) ?S?\d|\(\w\) ")
_SECTION_WITHOUT_CITATIONS = re.compile(
    r"abstract|summary|conclu|acknowledg|funding|contributions|competing|conflicts? of"
    r"|availability|checklist|legends|captions|references|bibliography",
    re.IGNORECASE,
)
_BACKGROUND = re.compile(r"intro|related|background|literature", re.IGNORECASE)
_REFERS_BACK = re.compile(
    r"(?:[\w ]{1,20}, )?(?:in |by |for )?"
    r"(?:th(?:is|ese|ey|eir|ose|e authors|e latter|e former)|its|such|he|she)\b"
    r"|(?:thus|therefore|hence|consequently|as a result|specifically|that is|in other words)\b",
    re.IGNORECASE,
)
_WORDING = {
    "earlier_work": r"(?:previous|prior|recent|earlier|early|several|many|other|some|numerous"
    r"|existing|past) (?:\w++ ){0,2}(?:stud(?:y|ies)|works?|research|reports?|efforts|evidence"
    r"|literature)",
    "previously": r"previously|recently|originally",
    "as_described": r"as described|described previously|previously described",
    "reported": r"ha(?:s|ve) (?:\w++ ){0,2}(?:shown|demonstrated|reported|proposed|found|observed"
    r"|studied|suggested|implicated|developed|explored|identified|applied|used|described|linked"
    r"|revealed|investigated|introduced)",
    "perfect_tense": r"ha(?:s|ve) (?:\w{1,20}ly |also )?(?:been|\w{1,20}ed)",
    "well_known": r"known|established|thought|believed|widely|commonly|popular|extensively",
    "past_tense": r"was|were",
    "hedged": r"may|might|could|would|should|will|must|likely|remains?|unclear|unknown|whether|if"
    r"|not",
    "contrast": r"^(?:however|despite|yet|nevertheless|while|although)",
}
_PATTERNS = {name: re.compile(rf"\b(?:{it})\b", re.IGNORECASE) for name, it in _WORDING.items()}
_ATTRIBUTING = ("earlier_work", "as_described", "reported", "previously", "well_known")


def attributing_words(sentence: Sentence) -> str:
    """Words that point to others' work, such as "previous studies", if it has any."""
    found = (_PATTERNS[name].search(sentence.text) for name in _ATTRIBUTING)
    return next((it[0] for it in found if it), "")


class DraftClaims:
    def __init__(self, view: View, sentences: Sequence[Sentence]) -> None:
        self._text, self._sentences = view.text, sentences
        self._uses = Counter(term for it in sentences for term in it.terms)
        firsts = (it for it in sentences if not it.start)
        self._captions = {it.paragraph for it in firsts if _CAPTION.match(it.text)}

    def of(self, place: int) -> dict[str, float] | None:
        """None if it has a citation, or is not the kind of sentence that needs one."""
        sentence = self._sentences[place]
        if sentence.markers or sentence.paragraph in self._captions or not _is_claim(sentence):
            return None
        wording = {name: it.search(sentence.text) for name, it in _PATTERNS.items()}
        return {
            **{f"wording.{name}": float(bool(it)) for name, it in wording.items()},
            **self._in_corpus(sentence),
            "form.length": math.log(len(sentence.terms)),
            "form.in_background": float(bool(_BACKGROUND.search(sentence.heading))),
        }

    def is_covered(self, place: int) -> bool:
        """Whether a citation in a sentence beside it serves for it too."""
        sentence = self._sentences[place]
        citing = [it for it in neighbours(self._sentences, place) if it.markers]
        if not citing:
            return False
        if citing[0].start < sentence.start and _REFERS_BACK.match(sentence.text):
            return True
        shared = {term for it in citing for term in it.terms}.intersection(sentence.terms)
        if len(shared) >= COVERING_WORDS * len(sentence.terms):
            return True
        scores = self._text.search.bm25(self._terms(sentence), 2, 0.5)
        cited = scores.at(numbers({paper for it in citing for paper in it.papers}))
        return bool(cited.max(initial=0) > COVERING_MATCH * scores.values.max(initial=0))

    def _in_corpus(self, sentence: Sentence) -> dict[str, float]:
        """Compares the corpus's citing sentences with their neighbours, if it has both."""
        text, terms = self._text, self._terms(sentence).numbers
        features = {"corpus.citing_words": 0.0, "corpus.cited_name": 0.0}
        if not (len(terms) and len(text.texts.cited) and text.sentences.size):
            return features
        citing, every = text.sentences.term_totals[terms], text.windows.term_totals[terms]
        inner, outer = (it.size * it.mean_length for it in (text.sentences, text.windows))
        if (usual := inner / outer) < 0.9:
            odds = (citing / usual + SMOOTHING) / ((every - citing) / (1 - usual) + SMOOTHING)
            features["corpus.citing_words"] = np.log(odds).sum() / math.sqrt(len(terms))
        # A name that a marker usually follows, and that the draft has nowhere else.
        is_new = np.array([self._uses[it] == 1 for it in text.texts.terms.take(terms)])
        features["corpus.cited_name"] = (is_new * text.last.term_totals[terms] / (every + 5)).max()
        return features

    def _terms(self, sentence: Sentence) -> Sparse:
        return counted(self._text.texts.terms, sentence.terms)


def _is_claim(sentence: Sentence) -> bool:
    """Headings and list items lack a full stop. An author's own results need no source."""
    text = sentence.text
    return (
        len(text) <= MOST_CHARACTERS
        and len(sentence.terms) >= LEAST_TERMS
        and text.rstrip("\"')\u201d ").endswith(".")
        and not text[0].islower()
        and not (_OWN_WORK.search(text) or _NAMES_A_SOURCE.search(text))
        and not _SECTION_WITHOUT_CITATIONS.search(sentence.heading)
    )
