"""One request for citations: for each placeholder, score, filter, rank and give the evidence."""

import numpy as np
from msgspec.structs import replace

from citewalk import _native
from citewalk.core.errors import InvalidInputError
from citewalk.corpus.arrays import Numbers, Sparse, numbers
from citewalk.corpus.damage import blaming_damage
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.view import View
from citewalk.methods.context import bm25
from citewalk.methods.query import Passage, Query
from citewalk.methods.registry import choose_for_context
from citewalk.methods.terms import term_counts
from citewalk.operations.cite_references import KnownReferences, guided_by
from citewalk.operations.messages.cite import WEAK, Citations, CiteRequest, Placeholder, Suggestions
from citewalk.operations.ranking.filters import one_for_each_work
from citewalk.operations.ranking.lenses import PLAIN
from citewalk.operations.ranking.rank import ListOptions, Ranker
from citewalk.operations.ranking.reranker import Reranker
from citewalk.operations.ranking.seeds import named_works
from citewalk.operations.recent_drafts import work_text
from citewalk.operations.results.confidence import JUDGED, confidences, is_weak
from citewalk.operations.results.evidence import with_evidence
from citewalk.operations.results.papers import describe
from citewalk.text.markers import other_markers, split_context
from citewalk.text.terms import capitalised_words, terms_of

NO_WORDS = "The text is empty, or has only stop words. Write the claim that needs a source."
UNKNOWN_WORDS = (
    "None of these words is in the corpus. Check their spelling, or import or harvest papers on "
    "that subject."
)
CUT_SHORT = (
    "A work limit was reached, so only part of the longest lists of citers, or of papers with "
    "common words, was read."
)
NO_PLACEHOLDER = r"The draft has no placeholder. Mark a place with \cite{?}, [@?] or [?]."


def cite(snapshot: Snapshot, request: CiteRequest, deadline: _native.Deadline) -> Citations:
    [choice] = choose_for_context([request.method], request.params, several=False)
    view = View.present(snapshot)
    with blaming_damage(snapshot):
        known = KnownReferences.of(view, request, deadline)
        excluded, notices = named_works(
            snapshot, request.exclude, request.exclude_bibliographies or [], "Excluded", deadline
        )
    notices = snapshot.notices + known.notices + notices
    reranker = Reranker(request.diversity, request.novelty)
    options = ListOptions(
        request.k, excluded, request.min_year, request.max_year, PLAIN, reranker, top_only=True
    )
    asked_of = (snapshot, choice.name, repr(choice.params), known.papers.tobytes())
    about = work_text(request.title, request.abstract, request.body, asked_of)

    def suggest(placeholder: Placeholder) -> Suggestions:
        nothing = Suggestions(context=placeholder.context, line=placeholder.line)
        passage = _passage(placeholder)
        barred, own = known.at_gap(placeholder.cited_keys or ())
        query = Query(Sparse.ones(barred), about=about, passage=passage, deadline=deadline)
        if not any(map(terms_of, passage.window)):
            return replace(nothing, notices=[NO_WORDS])
        if not len(term_counts(view.text.texts, passage.window).numbers):
            return replace(nothing, notices=[UNKNOWN_WORDS], weak=True)
        check = choice.method.why_unusable
        if why_unusable := check and check(view, query, choice.params):
            return replace(nothing, notices=[why_unusable])
        ranking = Ranker(view, query, options).rank(guided_by(choice, known.papers, own))
        ranked, notes = ranking.top, _matching_seeds(view, query, known.seeds)
        notes += [CUT_SHORT] * ranking.cut_short
        if not len(ranked.numbers):
            return replace(nothing, notices=[*notes, "No paper matches, or passes the filters."])
        described = known.with_keys(describe(view, ranked, known.papers), ranked.numbers)
        papers = with_evidence(view, passage, described, ranked.numbers, known.papers)
        # The best are judged too, since a short or reordered list may lack some of them.
        leaders = Sparse(*_native.top(ranking.allowed, JUDGED, barred))
        # A filter that drops the likely papers does not make the others any likelier.
        unfiltered = one_for_each_work(view, ranking.scores)
        chances = confidences(view, query, choice, unfiltered, ranked.joined(leaders), own)
        if chances is None:
            return replace(nothing, papers=papers, notices=notes)
        papers = [
            replace(it, confidence=chance) for it, chance in zip(papers, chances, strict=False)
        ]
        weak = is_weak(chances[len(papers) :])
        return replace(nothing, papers=papers, notices=notes + [WEAK] * weak, weak=weak)

    with blaming_damage(snapshot):
        suggestions = [suggest(placeholder) for placeholder in request.placeholders]
    if not suggestions:
        notices.append(NO_PLACEHOLDER)
    elif all(it.notices == [NO_WORDS] for it in suggestions):
        raise InvalidInputError(NO_WORDS)
    return Citations(
        method=choice.name,
        snapshot=snapshot.id,
        model=choice.model_name(snapshot),
        placeholders=suggestions,
        notices=notices,
    )


def has_words(placeholder: Placeholder) -> bool:
    """Whether it has more than stop words. `cite` refuses a request in which none has."""
    return any(map(terms_of, _passage(placeholder).window))


def _passage(placeholder: Placeholder) -> Passage:
    parts = split_context(placeholder.context)
    earlier, before, after, later = map(_native.tokenise, parts)
    others = {*other_markers(placeholder.context), *(placeholder.other_markers or ())}
    capitalised = capitalised_words(f"{parts[1]} {parts[2]}", [*before, *after])
    return Passage(earlier, before, after, later, sorted(others - {0}), capitalised)


def _matching_seeds(view: View, query: Query, seeds: Numbers) -> list[str]:
    """Notices of seeds that match the passage. They are never listed, but may be cited again."""
    if not len(seeds):
        return []
    matches = bm25.matches(view, query.passage, bm25.Bm25Params())
    best, _ = _native.top(matches.leading(3), 3, numbers([]))
    known = best[np.isin(best, seeds)]
    names = zip(view.snapshot.titles.take(known), view.snapshot.ids.take(known), strict=True)
    return [f"One of your own references matches well: {title} ({name})." for title, name in names]
