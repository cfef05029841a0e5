"""The corpus as arrays. Papers are made in order of time, a slice at once."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]

TABLE_1_PAPERS = 2_000_000
# Table 1 of Jia and Saule, for each paper.
CITATIONS, AUTHOR_LINKS, KEYWORD_LINKS = 6.2, 3.0, 7.4
NEWCOMERS = 0.042
TABLE_1_VENUES, TABLE_1_KEYWORDS = 9_777, 196_000

PAPERS_A_TOPIC = 2_000
TOPICS_A_FIELD = 25
FIRST_DAY, DAYS, GROWTH_A_YEAR = 0, 46 * 365, 0.09
SLICE_GROWTH = 1.01
READ_SHARE, PICKY_SHARE, REPEATS = 0.2, 0.45, 1.6


class Lists(NamedTuple):
    """A list for each paper."""

    offsets: Ints
    items: NDArray[np.int32]

    @classmethod
    def of_pairs(cls, papers: Ints, items: Ints, count: int) -> "Lists":
        papers, items = _distinct(papers, items)
        return cls(
            np.r_[0, np.cumsum(np.bincount(papers, minlength=count))], items.astype(np.int32)
        )

    @property
    def owners(self) -> Ints:
        return np.arange(len(self.offsets) - 1).repeat(np.diff(self.offsets))


@dataclass(frozen=True)
class Literature:
    days: Ints
    references: Lists
    authors: Lists
    venues: Ints
    keywords: Lists


def _distinct(papers: Ints, items: Ints) -> tuple[Ints, Ints]:
    keys = papers << 32 | items
    keys.sort()
    keys = keys[np.r_[True, keys[1:] != keys[:-1]][: len(keys)]]
    return keys >> 32, np.bitwise_and(keys, 0xFFFFFFFF, out=keys)


def _best(tries: Ints, appeal: NDArray[np.floating]) -> Ints:
    best: Ints = np.take_along_axis(tries, appeal.argmax(0)[None], 0)[0]
    return best


class _Growing:
    """Lists that later papers may copy from."""

    def __init__(self, papers: int, room: int) -> None:
        self.offsets, self.items = np.zeros(papers + 1, np.int64), np.zeros(room, np.int32)

    def add(self, first: int, end: int, papers: Ints, items: Ints) -> None:
        papers, items = _distinct(papers, items)
        start = self.offsets[first]
        self.items[start : start + len(items)] = items
        counts = np.bincount(papers - first, minlength=end - first)
        self.offsets[first + 1 : end + 1] = start + np.cumsum(counts)

    def one_of(self, papers: Ints, rng: np.random.Generator) -> Ints:
        """A random item of each paper's list, or -1."""
        starts, ends = self.offsets[papers], self.offsets[papers + 1]
        places = starts + (rng.random(len(papers)) * (ends - starts)).astype(np.int64)
        return np.where(
            (papers >= 0) & (ends > starts), self.items[places.clip(0, len(self.items) - 1)], -1
        )

    def trimmed(self, total: int, rng: np.random.Generator) -> Lists:
        count = self.offsets[-1]
        kept = rng.random(count) < total / count
        return Lists(np.r_[0, np.cumsum(kept)][self.offsets], self.items[:count][kept])


class Generator:
    def __init__(self, papers: int, seed: int, citations: float = CITATIONS) -> None:
        self._size, self._citations = papers, citations
        self._rng = rng = np.random.default_rng(seed)
        self._topic_count = max(4, papers // PAPERS_A_TOPIC)
        sizes = rng.lognormal(0, 0.9, self._topic_count)
        self._topics = rng.choice(self._topic_count, papers, p=sizes / sizes.sum())
        self._by_topic = np.argsort(self._topics, kind="stable")
        self._topic_starts = np.r_[0, np.cumsum(np.bincount(self._topics, None, self._topic_count))]
        self._fitness = rng.random(papers, np.float32)

    def literature(self) -> Literature:
        shares = (np.arange(self._size) + 0.5) / self._size
        rate = GROWTH_A_YEAR / 365
        days = FIRST_DAY + np.log1p(shares * np.expm1(rate * DAYS)) / rate
        return Literature(
            days.astype(np.int64),
            self._references(),
            self._authors(),
            self._venues(),
            self._keywords(),
        )

    def _slices(self) -> Iterator[tuple[int, int, Ints]]:
        """Each slice's bounds, and how many earlier papers each topic has."""
        first, so_far = 0, np.zeros(self._topic_count, np.int64)
        while first < self._size:
            end = min(self._size, int(first * SLICE_GROWTH) + 50)
            yield first, end, so_far
            so_far = so_far + np.bincount(self._topics[first:end], minlength=self._topic_count)
            first = end

    def _earlier(self, topics: Ints, so_far: Ints, recency: float) -> Ints:
        """An earlier paper of each topic, mostly a recent one, or -1 if it has none."""
        counts = so_far[topics]
        places = (counts * self._rng.random(len(topics)) ** (1 / recency)).astype(np.int64)
        found = self._by_topic[np.minimum(self._topic_starts[topics] + places, self._size - 1)]
        return np.where(counts > 0, found, -1)

    def _strayed(self, topics: Ints, in_field: float, anywhere: float) -> Ints:
        draw, other = self._rng.random(len(topics)), self._rng.integers(1 << 30, size=len(topics))
        sibling = topics - topics % TOPICS_A_FIELD + other % TOPICS_A_FIELD
        strayed = np.where(
            draw < anywhere, other, np.where(draw < anywhere + in_field, sibling, topics)
        )
        return strayed % self._topic_count

    def _references(self) -> Lists:
        """A paper reads a few recent, fit papers, cites them, and copies from their references."""
        rng, size = self._rng, self._size
        lengths = rng.lognormal(0, 0.8, size) * (rng.random(size) > 0.25)
        lengths = np.minimum(lengths * REPEATS * self._citations / lengths.mean(), 400)
        lengths = (lengths + rng.random(size)).astype(np.int64)
        lists = _Growing(size, int(lengths.sum()) + 1)
        for first, end, so_far in self._slices():
            own = lengths[first:end] * (first > 0)
            read_counts = np.ceil(own * READ_SHARE).astype(np.int64)
            readers = np.arange(first, end).repeat(read_counts)
            topics = self._strayed(self._topics[readers], 0.15, 0.04)
            tries = np.array([self._earlier(topics, so_far, 2.5) for _ in range(4)])
            read = _best(tries, self._fitness[tries] + 0.5 * (lengths[tries] > 3))

            copiers = np.arange(end - first).repeat(own - read_counts)
            offset = (rng.random(len(copiers)) * read_counts[copiers]).astype(np.int64)
            sources = read[(np.cumsum(read_counts) - read_counts)[copiers] + offset]
            tries = np.array([lists.one_of(sources, rng) for _ in range(2)])
            picky = rng.random(len(sources)) < PICKY_SHARE
            copied = np.where(picky, _best(tries, self._fitness[tries]), tries[0])
            papers, items = np.r_[readers, first + copiers], np.r_[read, copied]
            lists.add(first, end, papers[items >= 0], items[items >= 0])
        return lists.trimmed(int(size * self._citations), rng)

    def _authors(self) -> Lists:
        """A team is some of two earlier papers' authors, and newcomers. Careers vary in length."""
        rng, size, next_author = self._rng, self._size, 0
        lengths = 1 + rng.negative_binomial(4, 4 / (4 + AUTHOR_LINKS * 1.39 - 1), size)
        lists = _Growing(size, int(lengths.sum()) + 1)
        papers_left = 62 * (1 + rng.pareto(1.3, len(lists.items)))
        for first, end, so_far in self._slices():
            topics = self._topics[first:end]
            team, other = (
                self._earlier(it, so_far, 2) for it in (topics, self._strayed(topics, 0.4, 0.1))
            )
            papers = np.arange(end - first).repeat(lengths[first:end])
            sources = np.where(rng.random(len(papers)) < 0.55, team[papers], other[papers])
            authors = lists.one_of(sources, rng)
            new = (
                (authors < 0) | (papers_left[authors] <= 0) | (rng.random(len(papers)) < NEWCOMERS)
            )
            authors[new] = next_author + np.arange(new.sum())
            np.subtract.at(papers_left, authors, 1)
            next_author += int(new.sum())
            lists.add(first, end, first + papers, authors)
        return Lists(lists.offsets, lists.items[: lists.offsets[-1]])

    def _ranked(self, count: int, most: int, flatness: float) -> Ints:
        """Ranks below `most` by the Zipf-Mandelbrot law."""
        ranks = flatness * (most / flatness + 1) ** self._rng.random(count) - flatness
        return ranks.astype(np.int64)

    def _scaled(self, count: int) -> int:
        """Vocabularies grow more slowly than the corpus (Heaps's law)."""
        return max(20, int(count * (self._size / TABLE_1_PAPERS) ** 0.7))

    def _venues(self) -> Ints:
        total = self._scaled(TABLE_1_VENUES)
        topics = self._strayed(self._topics, 0.3, 0)
        own = topics * total // self._topic_count + self._ranked(self._size, min(total, 250), 2)
        own -= own % 2 ** self._rng.integers(5, size=self._size)
        general = self._ranked(self._size, total, 5) * 7_919
        return np.where(self._rng.random(self._size) < 0.15, general, own) % total

    def _keywords(self) -> Lists:
        """Of the topic, of its field, or of everybody."""
        rng, total = self._rng, self._scaled(TABLE_1_KEYWORDS)
        papers = np.arange(self._size).repeat(
            1 + rng.poisson(KEYWORD_LINKS * 1.009 - 1, self._size)
        )
        draw = rng.random(len(papers), np.float32)
        keywords = self._ranked(len(papers), min(total, 2_000), 3)
        fields = self._topics - self._topics % TOPICS_A_FIELD
        for homes, chosen in (self._topics, draw < 0.5), (fields, draw >= 0.5):
            keywords[chosen] += (homes * total // self._topic_count)[papers[chosen]]
        general = draw > 0.7
        keywords[general] = self._ranked(int(general.sum()), total, 3) * 7_919
        keywords %= total
        return Lists.of_pairs(papers, keywords, self._size)
