"""A view: the part of a snapshot that a query may see."""

import math
import threading
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np

from citewalk._native import Budget, Matrix
from citewalk.core.errors import InvalidInputError
from citewalk.corpus.array_store import ArrayStore
from citewalk.corpus.arrays import NONE, Mask, Numbers, Sparse, among, numbers
from citewalk.corpus.snapshot import UNDATED, Entities, EntityKind, Snapshot
from citewalk.corpus.text.bayes import BayesCounts
from citewalk.corpus.text.index import TextIndex
from citewalk.corpus.text.matches import Matches
from citewalk.corpus.text.texts import PaperText

_Prefix = tuple[int, Numbers]
_INDEXING = threading.Lock()


@dataclass(frozen=True, eq=False)
class View:
    """The papers up to a cut-off day, less some withheld ones, with their citations and sentences.

    Papers are numbered by day, so the cut-off is a bound on their numbers. Every degree and count
    that a view gives is taken inside it. Making one copies nothing of the snapshot.
    """

    snapshot: Snapshot
    end: int
    """The first number after the cut-off."""
    withheld: Numbers = field(default_factory=lambda: NONE)
    """Papers that are absent, with their citations and sentences. In rising order."""
    test_papers: Numbers = field(default_factory=lambda: NONE)
    """Papers that can still be recommended, but whose references and sentences are withheld."""
    with_sentences: bool = True
    """False withholds every citing sentence."""
    today: int | None = None
    """Overrides the estimate of `day`."""
    budget: Budget | None = None
    """Bounds what each step reads through this view's matrices and searches."""
    days_ahead: int = 0
    """How long after `day` the work will come out. The learned rankers add it to every age."""

    @classmethod
    def present(cls, snapshot: Snapshot) -> "View":
        return cls(snapshot, snapshot.size)

    @classmethod
    def as_of(cls, snapshot: Snapshot, paper: int) -> "View":
        """What a paper's authors could have known: nothing later, and no version of the paper.

        A paper that cites it was written later whatever its date says, so is withheld too. The
        exception is one that the paper cites in turn, which its authors evidently knew.
        """
        day, own = int(snapshot.days[paper]), snapshot.with_versions(numbers([paper]))
        if day == UNDATED:
            [paper_id] = snapshot.ids.take(numbers([paper]))
            raise InvalidInputError(
                f"{paper_id!r} has no date or year, so there is no view as of it. "
                "Name a dated paper."
            )
        end = int(np.searchsorted(snapshot.days, np.int32(day), side="right"))
        later = snapshot.citers.within(columns=(end, NONE)).entries(own)[1]
        if len(later):
            known = snapshot.with_versions(snapshot.references.entries(numbers([paper]))[1])
            own = np.union1d(own, np.setdiff1d(snapshot.with_versions(later), known))
        return cls(snapshot, end, own[own < end], today=day)

    @classmethod
    def before_year(cls, snapshot: Snapshot, year: int) -> "View":
        return cls(snapshot, cls.present(snapshot).span_of_years(year, year)[0])

    def for_testing(self, papers: Numbers) -> "View":
        """Without the references and sentences of these papers, in any of their versions.

        A paper that is known only through citations outside the view is withheld as well.
        Left in, being cited by nobody would mark it as an answer.
        """
        snapshot, texts = self.snapshot, self.snapshot.text.texts
        view = replace(
            self, test_papers=np.union1d(self.test_papers, snapshot.with_versions(papers))
        )
        every = view.papers()
        [abstracts] = texts.of_papers(every, [PaperText.ABSTRACT])
        unknown = (
            (texts.offsets[abstracts + 1] == texts.offsets[abstracts])
            & (snapshot.references.degrees(every) == 0)
            & (snapshot.citers.degrees(every) > 0)
            & (view.citers.degrees(every) == 0)
        )
        return replace(view, withheld=np.union1d(self.withheld, every[unknown]))

    def with_budget(self, budget: Budget) -> "View":
        return replace(self, budget=budget)

    @property
    def prefix(self) -> _Prefix:
        """Its papers, as `Matrix.within` takes them."""
        return self.end, self.withheld

    @cached_property
    def citing_prefix(self) -> _Prefix:
        """Likewise, the papers whose references it has."""
        if not len(self.test_papers):
            return self.prefix
        return self.end, np.concatenate([self.withheld, self.test_papers])

    def __contains__(self, paper: int) -> bool:
        return paper < self.end and not (len(self.withheld) and paper in self.withheld)

    def has(self, papers: Numbers) -> Mask:
        is_early = papers < self.end
        return is_early & ~among(papers, self.withheld) if len(self.withheld) else is_early

    def papers(self) -> Numbers:
        return np.delete(np.arange(self.end, dtype=np.uint32), self.withheld)

    def with_versions(self, papers: Numbers) -> Numbers:
        """Every version of these papers that the view has, in rising order."""
        versions = self.snapshot.with_versions(papers)
        return versions[self.has(versions)]

    def listed_as(self, papers: Numbers) -> Numbers:
        """The version that stands for each paper in a list: the published one, else the first."""
        works = self.snapshot.works[papers]
        for place in np.flatnonzero(~self.has(works)):
            works[place] = next(iter(self.with_versions(papers[[place]])), papers[place])
        return works

    @cached_property
    def day(self) -> int:
        """The present day in this view. By default, the day by which 99.9% of citations were made.

        The last paper's day would not do, since a few always carry a future or mistyped date.
        """
        if self.today is not None:
            return self.today
        days = self.snapshot.days[: self.end]
        last = int(np.searchsorted(days, np.int32(UNDATED))) - 1
        cited_so_far = self.snapshot.array("references.offsets")[1 : last + 2]
        if last >= 0 and cited_so_far[-1]:
            nearly_all = np.uint64(math.ceil(int(cited_so_far[-1]) * 0.999))
            last = min(last, int(np.searchsorted(cited_so_far, nearly_all)))
        return int(days[last]) if last >= 0 else 0

    @property
    def year(self) -> int:
        return int(np.datetime64(self.day, "D").astype("datetime64[Y]").astype(int)) + 1970

    def citers_until(self, years_ago: float) -> Matrix:
        """Only the citations that were made by then."""
        last = np.int32(self.day - round(years_ago * 365.25))
        end = int(np.searchsorted(self.snapshot.days[: self.end], last, side="right"))
        return self.citers.within(columns=(end, self.citing_prefix[1]))

    def span_of_years(self, first: int, last: int) -> tuple[int, int]:
        """The first number, and one past the last, of the papers whose day is in these years."""
        days = [(day - date(1970, 1, 1)).days for day in (date(first, 1, 1), date(last, 12, 31))]
        bounds = np.array([days[0], days[1] + 1], np.int32)
        start, end = np.searchsorted(self.snapshot.days[: self.end], bounds).tolist()
        return start, end

    @cached_property
    def references(self) -> Matrix:
        return self._within(self.snapshot.references, self.citing_prefix, self.prefix)

    @cached_property
    def citers(self) -> Matrix:
        return self._within(self.snapshot.citers, self.prefix, self.citing_prefix)

    @cached_property
    def links(self) -> Matrix:
        """Citations in either direction. Two papers that cite each other share one link."""
        return self.restrict(self.snapshot.links)

    def restrict(self, links: Matrix) -> Matrix:
        """The undirected links in view. A test paper has none, since any may be its reference."""
        return self._within(links, self.citing_prefix, self.citing_prefix)

    def entities(self, kind: EntityKind) -> Entities:
        return self._entities(self.snapshot.entities[kind], self.prefix)

    @cached_property
    def outside(self) -> Entities | None:
        """The works that its papers cite but that are not in the corpus, if any are known."""
        return self.snapshot.outside and self._entities(self.snapshot.outside, self.citing_prefix)

    def author_venues(self, rows: Literal["of_author", "of_venue"]) -> tuple[Matrix, Numbers]:
        """The first paper of each author in each venue, labelled with the other of the two."""
        matrix = self.snapshot.matrix(f"stints.{rows}", self.snapshot.size)
        return matrix.within(columns=self.prefix), self.snapshot.array(f"stints.{rows}.labels")

    def search(self, terms: Sparse, k1: float, b: float) -> Sparse:
        """BM25 of titles and abstracts. It takes the whole corpus's IDF, so builds no index."""
        return self.matches(terms, k1, b).every()

    def matches(self, terms: Sparse, k1: float, b: float) -> Matches:
        """The same search, for a caller that needs only some of its scores."""
        return Matches(self.snapshot.text.content, terms, k1, b, self.budget, self.prefix)

    @property
    def text(self) -> TextIndex:
        """The indexes of its papers and sentences.

        The present view has the snapshot's. Any other builds each on first use, which takes
        seconds, so that nothing from outside it reaches a count. Equal views share them.
        """
        return self._indexes.text

    @property
    def bayes(self) -> BayesCounts:
        return self._indexes.bayes

    def check_has_contexts(self, needed_by: str) -> None:
        if not len(self.snapshot.text.texts.cited):
            raise InvalidInputError(
                f"{needed_by} needs citation contexts, and this corpus has none. Import some with "
                "--contexts or from full texts. `citewalk cite --method bm25` needs none."
            )

    @cached_property
    def _indexes(self) -> "_Indexes":
        hidden = self.withheld.tobytes(), self.test_papers.tobytes()
        with _INDEXING:
            return _indexes(self.snapshot, self.end, *hidden, self.with_sentences)

    def _within(self, matrix: Matrix, rows: _Prefix | None, columns: _Prefix | None) -> Matrix:
        return matrix.within(rows=rows, columns=columns, budget=self.budget)

    def _entities(self, whole: Entities, papers: _Prefix) -> Entities:
        of_paper = self._within(whole.of_paper, papers, None)
        return Entities(
            whole.count, whole.names, of_paper, self._within(whole.papers, None, papers)
        )


@dataclass(frozen=True)
class _Indexes:
    text: TextIndex

    @cached_property
    def bayes(self) -> BayesCounts:
        return BayesCounts(self.text)


@lru_cache(maxsize=3)
def _indexes(
    snapshot: Snapshot, end: int, withheld: bytes, test_papers: bytes, with_sentences: bool
) -> _Indexes:
    if end == snapshot.size and with_sentences and not (withheld or test_papers):
        return _Indexes(snapshot.text)
    texts, papers = snapshot.text.texts, np.arange(snapshot.size) < end
    papers[np.frombuffer(withheld, np.uint32)] = False
    citing = papers & with_sentences
    citing[np.frombuffer(test_papers, np.uint32)] = False
    contexts = citing[texts.citing] & papers[texts.cited]
    return _Indexes(TextIndex(texts, ArrayStore({}), papers, contexts))
