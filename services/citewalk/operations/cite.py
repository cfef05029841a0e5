"""One request for citations: for each placeholder, score, filter, rank and give the evidence."""

import numpy as np
from msgspec.structs import replace

from citewalk import _native
from citewalk.core.errors import InvalidInputError
from citewalk.corpus.arrays import numbers
from citewalk.corpus.damage import blaming_damage
from citewalk.corpus.library import Library, library_of
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.view import View
from citewalk.methods.base import CandidateFilter
from citewalk.methods.context import bm25
from citewalk.methods.context.passage import Manuscript, Passage, term_counts
from citewalk.methods.registry import choose_for_context
from citewalk.operations.messages.cite import Citations, CiteRequest, Placeholder, Suggestions
from citewalk.operations.ranking.filters import Filter, named_works
from citewalk.operations.ranking.reranker import LEAST_POOL, Reranker
from citewalk.operations.ranking.seeds import resolve_seeds
from citewalk.operations.results.evidence import with_evidence
from citewalk.operations.results.papers import describe
from citewalk.text.markers import mask_markers, split_context
from citewalk.text.terms import terms_of

NO_WORDS = "The text is empty, or has only stop words. Write the claim that needs a source."
NO_PLACEHOLDER = (
    r"The draft has no placeholder. Mark a place with \cite{?}, [@?] or [?]. A file that it takes "
    r"in with \input must be given by itself."
)


def cite(snapshot: Snapshot, request: CiteRequest, deadline: _native.Deadline) -> Citations:
    [choice] = choose_for_context([request.method], request.params, several=False)
    library, view = library_of(snapshot), View.present(snapshot)
    with blaming_damage(snapshot):
        known = resolve_seeds(view, request.seeds, {}, request.bibliographies, deadline)
        excluded, notices = named_works(snapshot, request.exclude, "Excluded")
    seeds, notices = known.papers.numbers, snapshot.notices + known.notices + notices
    barred, reranker = (
        np.concatenate([excluded, seeds]),
        Reranker(request.diversity, request.novelty),
    )
    filters = Filter(view, barred, request.min_year, request.max_year)
    count = reranker.pool_size(request.k)
    is_filtered = request.exclude or request.min_year or request.max_year
    wanted = CandidateFilter(filters.allowed, count) if is_filtered or count > LEAST_POOL else None
    own_texts = (request.title, request.abstract, request.body)
    title, abstract, body = (_native.tokenise(mask_markers(text)) for text in own_texts)
    manuscript = Manuscript(title, abstract, body)

    def suggest(placeholder: Placeholder) -> Suggestions:
        nothing = Suggestions(context=placeholder.context, line=placeholder.line)
        earlier, before, after, later = map(_native.tokenise, split_context(placeholder.context))
        passage = Passage(earlier, before, after, later, manuscript, deadline, seeds, wanted)
        if not any(map(terms_of, passage.window)):
            return replace(nothing, notices=[NO_WORDS])
        if not len(term_counts(library.texts, passage.window).numbers):
            return replace(nothing, notices=["None of these words is in the corpus."])
        if why_unusable := choice.method.why_unusable and choice.method.why_unusable(
            library, passage, choice.params
        ):
            return replace(nothing, notices=[why_unusable])
        scores = filters.keep(choice.score(library, passage))
        ranked = reranker.choose(view, scores, request.k, barred, seeds)
        if not len(ranked.numbers):
            none = "No paper matches, or passes the filters."
            return replace(nothing, notices=[*_already_known(library, passage), none])
        papers = with_evidence(library, passage, describe(view, ranked, seeds), ranked.numbers)
        return replace(nothing, papers=papers, notices=_already_known(library, passage))

    with blaming_damage(snapshot):
        suggestions = [suggest(placeholder) for placeholder in request.placeholders]
    if not suggestions:
        notices.append(NO_PLACEHOLDER)
    elif all(it.notices == [NO_WORDS] for it in suggestions):
        raise InvalidInputError(NO_WORDS)
    return Citations(
        method=choice.method.name,
        snapshot=snapshot.id,
        model=choice.model_name(snapshot),
        placeholders=suggestions,
        notices=notices,
    )


def _already_known(library: Library, passage: Passage) -> list[str]:
    """Known references are not suggested, but people do cite one twice."""
    if not len(passage.seeds):
        return []
    best, _ = _native.top(bm25.score(library, passage, bm25.Bm25Params()), 3, numbers([]))
    known = best[np.isin(best, passage.seeds)]
    names = zip(library.snapshot.titles.take(known), library.snapshot.ids.take(known), strict=True)
    return [f"One of your own references matches well: {title} ({name})." for title, name in names]
