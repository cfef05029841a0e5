"""A corpus's own contexts as queries."""

from collections.abc import Iterable, Iterator

from citewalk._native import Deadline
from citewalk.corpus.arrays import numbers
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.text.texts import WINDOW, PaperText
from citewalk.methods.query import Passage, Query, WorkText


def context_queries(
    snapshot: Snapshot, contexts: Iterable[int], deadline: Deadline
) -> Iterator[tuple[int, Query]]:
    """Each context's citing paper and query. Neighbours from one paper share its `WorkText`."""
    texts, last, about = snapshot.text.texts, None, WorkText()
    for context in contexts:
        if (citing := int(texts.citing[context])) != last:
            title, abstract, body = texts.read(texts.of_papers(numbers([citing]), PaperText))
            last, about = (
                citing,
                WorkText(title, abstract, body, int(snapshot.years[citing]) or None),
            )
        passage = Passage(*texts.read(texts.of_contexts(numbers([context]), WINDOW)))
        yield citing, Query(about=about, passage=passage, deadline=deadline)
