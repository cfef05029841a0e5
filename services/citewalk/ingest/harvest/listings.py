"""The long lists around some seeds: their citers, their authors' works and their topics'."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from citewalk.ingest.harvest.client import FIRST_CURSOR, PAGE_SIZE
from citewalk.ingest.harvest.works import Work

Kind = Literal["citers", "authors", "topics"]

NEWEST = "publication_date:desc"
MOST_CITED = "cited_by_count:desc"
GROUP_SEEDS = 50
GROUP_SPREAD = 4
FAMOUS_CITATIONS = 3 * PAGE_SIZE
GROUP_AUTHORS = 25
MOST_TOPICS = 3


class Listing(Struct, kw_only=True):
    """A list on OpenAlex, and how far it has been read."""

    kind: Kind
    filters: str
    sort: str
    seeds: list[str]
    cursor: str | None = FIRST_CURSOR
    """None once it has been read to its end. It stays the first while pages go by number."""
    pages: int = 0
    worth: float = 0.0
    """How much the works on its last page had to do with the seeds."""

    @property
    def key(self) -> str:
        return f"{self.filters} {self.sort}"


def citer_listings(seeds: Sequence[Work]) -> Iterator[Listing]:
    """The lists of the seeds' citers.

    Seeds share a list with those about as often cited, so that a famous one buries no other.
    """
    groups: list[list[Work]] = []
    for seed in sorted(seeds, key=lambda work: (work.citations, work.id)):
        if (
            groups
            and len(groups[-1]) < GROUP_SEEDS
            and seed.citations <= GROUP_SPREAD * max(groups[-1][0].citations, 10)
        ):
            groups[-1].append(seed)
        else:
            groups.append([seed])
    for group in groups:
        ids = [seed.id for seed in group]
        yield Listing(kind="citers", filters=_citing(ids), sort=NEWEST, seeds=ids)
        if group[0].citations > FAMOUS_CITATIONS:
            yield Listing(kind="citers", filters=_citing(ids), sort=MOST_CITED, seeds=ids)

    # Of a famous paper's citers, those that cite a second seed are the ones on the subject.
    famous = [seed.id for group in groups for seed in group if seed.citations > FAMOUS_CITATIONS]
    for start in range(0, len(famous), GROUP_SEEDS):
        if len(ids := famous[start : start + GROUP_SEEDS]) > 1:
            both = f"{_citing(ids[::2])},{_citing(ids[1::2])}"
            yield Listing(kind="citers", filters=both, sort=NEWEST, seeds=ids)


def author_listings(seeds: Sequence[Work]) -> Iterator[Listing]:
    """The lists of works by the seeds' main authors.

    One of three authors says more about a paper than one of a hundred.
    """
    shares = Counter[str]()
    for seed in seeds:
        shares.update(dict.fromkeys(seed.author_ids, 100 // max(len(seed.author_ids), 2)))
    authors = [author for author, _ in shares.most_common(2 * len(seeds) + 3)]
    for start in range(0, len(authors), GROUP_AUTHORS):
        group = set(authors[start : start + GROUP_AUTHORS])
        yield Listing(
            kind="authors",
            filters=f"authorships.author.id:{'|'.join(sorted(group))}",
            sort=NEWEST,
            seeds=[seed.id for seed in seeds if not group.isdisjoint(seed.author_ids)],
        )


def topic_listings(seeds: Sequence[Work]) -> Iterator[Listing]:
    for topic, _ in Counter(seed.topic for seed in seeds if seed.topic).most_common(MOST_TOPICS):
        ids = [seed.id for seed in seeds if seed.topic == topic]
        for sort in (NEWEST, MOST_CITED):
            yield Listing(kind="topics", filters=f"primary_topic.id:{topic}", sort=sort, seeds=ids)


def _citing(ids: Sequence[str]) -> str:
    return f"cites:{'|'.join(ids)}"
