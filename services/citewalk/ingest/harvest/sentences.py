"""Fetches the sentences in which a harvest's works cite each other, from Semantic Scholar."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from citewalk.core.progress import Progress
from citewalk.ingest.dumps.sentences import masked_sentence
from citewalk.ingest.harvest.cache import Cache, Sentence
from citewalk.ingest.harvest.ranking import Ranking
from citewalk.ingest.harvest.refusals import RejectedError, StoppedError
from citewalk.ingest.harvest.semantic_scholar import (
    LIST_SIZE,
    Citation,
    Direction,
    SemanticScholar,
    paper_name,
)
from citewalk.ingest.harvest.settings import SemanticScholarSettings
from citewalk.ingest.harvest.works import Work

MOST_SENTENCES = 10
"""Of one paper about another."""
SENTENCE_CHARACTERS = 2000
MOST_FAILURES_IN_A_ROW = 3


class WantedList(NamedTuple):
    work: Work
    direction: Direction

    @property
    def key(self) -> str:
        return f"{self.work.id} {self.direction}"


def fetch_sentences(
    cache: Cache,
    seeds: Mapping[str, Work],
    settings: SemanticScholarSettings,
    resume: str,
    progress: Progress,
) -> str:
    """Read the lists that the cache lacks. If some are left, gives why and what to do."""
    done, failed = cache.notes("sentences", bool), cache.notes("sentences failed", bool)
    wanted = list(islice(wanted_lists(cache, seeds), settings.lists))
    # Those that failed before go last, so that they never hold up the others.
    due = sorted(
        (it for it in wanted if it.key not in done.known), key=lambda it: it.key in failed.known
    )
    cause, failures_in_a_row = "", 0
    with closing(SemanticScholar(settings, progress)) as client:
        for place, it in enumerate(due):
            client.report("Fetching sentences from Semantic Scholar", place / len(due))
            try:
                citations = client.citations(paper_name(it.work), it.direction)
            except StoppedError as stop:
                cause = str(stop)
                break
            except RejectedError as error:
                cause = f"Semantic Scholar did not give some of them ({error})."
                failures_in_a_row += 1
                failed.set(it.key, True)
            else:
                failures_in_a_row = 0
                cache.add_sentences(_sentences(it, citations or []))
                done.set(it.key, citations is not None)
            cache.commit()
            if failures_in_a_row == MOST_FAILURES_IN_A_ROW:
                break
    if not cause:
        return ""
    count = sum(it.key in done.known for it in wanted)
    return (
        f"Only {count:,} of {len(wanted):,} lists of citing sentences were fetched. {cause} "
        f"The papers are kept. {resume} later for the rest."
    )


def wanted_lists(cache: Cache, seeds: Mapping[str, Work]) -> Iterator[WantedList]:
    """The lists that should have the most sentences about works close to the seeds, best first.

    The two kinds take turns. References give a few sentences on each of many works, but publishers
    withhold many such lists. Citations give many sentences on one.
    """
    ranking, works = Ranking(cache, seeds), cache.works
    citing: dict[str, float] = {}
    cited: defaultdict[str, float] = defaultdict(float)
    for work in works.values():
        present = [name for name in work.references if name in works]
        vote = ranking.vote(work)
        # OpenAlex lacks the references of many preprints, which Semantic Scholar has.
        citing[work.id] = vote * (len(present) if work.references else 1)
        for name in present:
            cited[name] += vote * min(1, LIST_SIZE / max(works[name].citations, 1))

    def best(votes: Mapping[str, float], direction: Direction) -> Iterator[WantedList]:
        for name in sorted(votes, key=lambda it: (-votes[it], it)):
            if votes[name] and paper_name(works[name]):
                yield WantedList(works[name], direction)

    turns = zip_longest(best(citing, "references"), best(cited, "citations"))
    return filter(None, chain.from_iterable(turns))


def _sentences(wanted: WantedList, citations: list[Citation]) -> Iterator[Sentence]:
    own = wanted.work.id
    for citation in citations:
        other = " ".join(citation.other)
        citing, cited = (own, other) if wanted.direction == "references" else (other, own)
        for sentence in citation.sentences[:MOST_SENTENCES]:
            if masked := masked_sentence(sentence[:SENTENCE_CHARACTERS]):
                yield Sentence(citing, cited, *masked)
