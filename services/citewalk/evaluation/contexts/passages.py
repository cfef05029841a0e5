"""A corpus's own contexts as queries."""

from collections.abc import Iterable, Iterator

from citewalk._native import Deadline
from citewalk.corpus.arrays import numbers
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.text.texts import WINDOW, PaperText
from citewalk.methods.context.passage import Manuscript, Passage


def passages(
    snapshot: Snapshot, contexts: Iterable[int], deadline: Deadline
) -> Iterator[tuple[int, Passage]]:
    """Each context's citing paper and passage. Neighbours from one paper share its manuscript."""
    texts, last, manuscript = snapshot.text.texts, None, Manuscript()
    for context in contexts:
        if (citing := int(texts.citing[context])) != last:
            title, abstract, body = texts.read(texts.of_papers(numbers([citing]), PaperText))
            last, manuscript = (
                citing,
                Manuscript(title, abstract, body, int(snapshot.years[citing]) or None),
            )
        earlier, before, after, later = texts.read(texts.of_contexts(numbers([context]), WINDOW))
        yield citing, Passage(earlier, before, after, later, manuscript, deadline)
