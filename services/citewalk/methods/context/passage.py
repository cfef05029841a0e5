"""What a context method is asked: the text around one marker, and the draft that it is in."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

from citewalk._native import Deadline
from citewalk.corpus.arrays import Numbers, Sparse, numbers
from citewalk.corpus.text.texts import NEAR_WORDS, Texts, counted
from citewalk.methods.base import CandidateFilter
from citewalk.text.terms import terms_of

Tokens = Sequence[str]


@dataclass(frozen=True)
class Manuscript:
    """The global context, which may be empty."""

    title: Tokens = ()
    abstract: Tokens = ()
    body: Tokens = ()
    year: int | None = None
    """When it was written, if not today."""
    memo: dict[Hashable, Any] = field(default_factory=dict)
    """What a method has worked out from it, for the draft's other markers."""

    @property
    def tokens(self) -> list[str]:
        return [*self.title, *self.abstract, *self.body]


@dataclass(frozen=True)
class Passage:
    """The local context with every marker masked, cut as `ContextText` says."""

    earlier: Tokens
    before_marker: Tokens
    after_marker: Tokens
    later: Tokens
    manuscript: Manuscript
    deadline: Deadline
    seeds: Numbers = field(default_factory=lambda: numbers([]))
    """The draft's known references, in rising order."""
    wanted: CandidateFilter | None = None

    @property
    def parts(self) -> tuple[Tokens, ...]:
        return self.earlier, self.before_marker, self.after_marker, self.later

    @property
    def sentence(self) -> list[str]:
        return [*self.before_marker, *self.after_marker]

    @property
    def window(self) -> list[str]:
        return [token for part in self.parts for token in part]

    @property
    def near(self) -> Tokens:
        return self.before_marker[-NEAR_WORDS:]


def term_counts(texts: Texts, tokens: Tokens) -> Sparse:
    return counted(texts.terms, [term for token in tokens for term in terms_of(token)])


def weighted_terms(texts: Texts, *groups: tuple[Tokens, float]) -> Sparse:
    """Each distinct term of a group adds that group's weight."""
    weights: Counter[str] = Counter()
    for tokens, weight in groups:
        if weight:
            weights.update({term: weight for token in tokens for term in terms_of(token)})
    return counted(texts.terms, weights)
