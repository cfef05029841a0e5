"""What a method is asked."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

from citewalk._native import Deadline, tokenise
from citewalk.corpus.arrays import NONE, Numbers, Sparse
from citewalk.corpus.text.matches import Matches
from citewalk.corpus.text.texts import NEAR_WORDS
from citewalk.text.markers import mask_markers
from citewalk.text.sentences import sentence_spans

Tokens = Sequence[str]

MOST_ABOUT_CHARACTERS = 100_000
"""Of a longer text about the work, `recommend` reads only the start."""
LEAST_DEPTH = 50
"""Lists up to this long are computed alike, so a shorter one is the start of a longer one."""


@dataclass(frozen=True)
class WorkText:
    """Text about the work that is being written: its global context. Any part may be empty."""

    title: Tokens = ()
    abstract: Tokens = ()
    body: Tokens = ()
    year: int | None = None
    """When it was written, if not in the view's last year."""
    cache: dict[Hashable, Any] = field(default_factory=dict)
    """What methods have derived from it in one view, kept for the work's other passages."""
    prose: str = ""
    """As it was written, for a method with a tokeniser of its own. `cite` leaves it empty."""

    @classmethod
    def of(cls, text: str) -> "WorkText":
        """From a phrase, an abstract or a draft. Its first sentence is taken as the title."""
        prose = mask_markers(text[:MOST_ABOUT_CHARACTERS])
        _, end = next(iter(sentence_spans(prose)), (0, 0))
        return cls(tokenise(prose[:end]), tokenise(prose[end:]), prose=prose)

    @property
    def tokens(self) -> list[str]:
        return [*self.title, *self.abstract, *self.body]


@dataclass(frozen=True)
class Passage:
    """The text around a gap for a citation, cut at the gap and at the ends of its sentence."""

    earlier: Tokens = ()
    before_marker: Tokens = ()
    after_marker: Tokens = ()
    later: Tokens = ()
    other_markers: Sequence[int] = ()
    """How many words after the gap, or before it if negative, its sentence cites something else."""
    capitalised: Tokens = ()
    """The sentence's words that have a capital letter, as they were written."""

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


@dataclass(frozen=True)
class CandidateFilter:
    """For a method that scores only candidates: it should propose `count` that `keep` lets by."""

    keep: Callable[[Sparse], Sparse]
    count: int


@dataclass(frozen=True)
class Query:
    """Any of: seeds, papers to avoid, text about the work, and a passage with a gap.

    A part that was not given is empty. The ranking step sets `depth`, `candidates` and `listed`.
    """

    seeds: Sparse = field(default_factory=lambda: Sparse.ones(NONE))
    """Papers in the view in rising order, with weights whose mean is one."""
    avoid: Numbers = field(default_factory=lambda: NONE)
    """Unwanted papers in the view. The ranking step already marks down those like them."""
    about: WorkText = field(default_factory=WorkText)
    passage: Passage = field(default_factory=Passage)
    exact: bool = False
    """Whether to solve to convergence, with no work limit."""
    deadline: Deadline = field(default_factory=Deadline)
    depth: int = LEAST_DEPTH
    """How many of the best papers, seeds included, an approximation must get right."""
    candidates: CandidateFilter | None = None
    listed: CandidateFilter | None = None
    """If given, no score is read but the best, down to where `keep` leaves `count` of them."""

    def scores_of(self, matches: Matches) -> Sparse:
        """As many of a search's best scores as will be read."""
        listed = self.listed
        return matches.leading(listed.count, listed.keep) if listed else matches.every()

    @property
    def restart(self) -> Sparse:
        """The seeds, with weights that sum to one."""
        return self.seeds.scaled(1 / len(self.seeds.numbers))
