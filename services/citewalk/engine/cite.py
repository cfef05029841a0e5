"""One request for citations: for each placeholder, score, filter, rank and give the evidence."""

from msgspec.structs import replace

from citewalk import _native
from citewalk.api.cite import Citations, CiteRequest, Placeholder, Suggestions
from citewalk.corpus.arrays import Sparse, numbers
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.text.library import library_of
from citewalk.corpus.view import View
from citewalk.engine.describe import describe
from citewalk.engine.evidence import citing_sentences, matched_words
from citewalk.engine.filters import excluded, in_years
from citewalk.errors import InvalidInputError
from citewalk.methods.context.passage import Manuscript, Passage, term_counts
from citewalk.methods.registry import choose_for_context
from citewalk.text.markers import mask_markers, split_context
from citewalk.text.terms import terms_of

NO_WORDS = "The text is empty, or has only stop words. Write the claim that needs a source."
NO_PLACEHOLDER = r"The draft has no placeholder. Mark a place with \cite{?}, [@?] or [?]."


def cite(snapshot: Snapshot, request: CiteRequest, deadline: _native.Deadline) -> Citations:
    [choice] = choose_for_context([request.method], request.params, several=False)
    library = library_of(snapshot)
    barred, notices = excluded(snapshot, request.exclude)
    own_texts = (request.title, request.abstract, request.body)
    title, abstract, body = (_native.tokenise(mask_markers(text)) for text in own_texts)
    manuscript = Manuscript(title, abstract, body)

    def suggest(placeholder: Placeholder) -> Suggestions:
        nothing = Suggestions(context=placeholder.context, line=placeholder.line)
        earlier, before, after, later = map(_native.tokenise, split_context(placeholder.context))
        passage = Passage(earlier, before, after, later, manuscript, deadline)
        if not any(map(terms_of, passage.window)):
            return replace(nothing, notices=[NO_WORDS])
        if not len(term_counts(library.texts, passage.window).numbers):
            return replace(nothing, notices=["None of these words is in the corpus."])
        scores = in_years(
            snapshot, choice.score(library, passage), request.min_year, request.max_year
        )
        ranked = Sparse(*_native.top(scores, request.k, barred))
        if not len(ranked.numbers):
            return replace(nothing, notices=["No paper matches, or passes the filters."])
        columns = zip(
            describe(View.present(snapshot), ranked, numbers([])),
            matched_words(library, passage, ranked.numbers),
            citing_sentences(library, passage, ranked.numbers),
            strict=True,
        )
        papers = [replace(it, matched_words=words, cited_as=uses) for it, words, uses in columns]
        return replace(nothing, papers=papers)

    suggestions = [suggest(placeholder) for placeholder in request.placeholders]
    if not suggestions:
        notices.append(NO_PLACEHOLDER)
    elif all(it.notices == [NO_WORDS] for it in suggestions):
        raise InvalidInputError(NO_WORDS)
    return Citations(
        method=choice.method.name, snapshot=snapshot.id, placeholders=suggestions, notices=notices
    )
