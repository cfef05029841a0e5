"""Finding a paper by an identifier, or by words of its title and its authors' names."""

import numpy as np

from citewalk import _native
from citewalk.corpus.arrays import Numbers, Sparse, among, numbers
from citewalk.corpus.damage import blaming_damage
from citewalk.corpus.lookup import find_papers
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.view import View
from citewalk.methods.terms import term_counts
from citewalk.operations.messages.catalog import SearchRequest, SearchResult
from citewalk.operations.ranking.filters import Filter
from citewalk.operations.results.papers import records
from citewalk.text.folding import fold

POOL = 200
LEAST_COVERAGE = 0.6


def search(snapshot: Snapshot, request: SearchRequest, deadline: _native.Deadline) -> SearchResult:
    deadline.check()
    filters = Filter(View.present(snapshot), numbers([]), request.min_year, request.max_year)
    with blaming_damage(snapshot):
        [named] = find_papers(snapshot, [request.query])
        if named is not None:
            best = Sparse.ones(numbers([named]))
        else:
            best = _by_title(snapshot, request, filters)
            if len(best.numbers) < request.k:
                more = _by_abstract(snapshot, request, filters, best.numbers)
                best = best.joined(more)
        return SearchResult(snapshot=snapshot.id, papers=records(snapshot, best))


def _by_title(snapshot: Snapshot, request: SearchRequest, filters: Filter) -> Sparse:
    """Papers by the share of the query in their title, authors and year, then by citations."""
    title_index, words = snapshot.title_index, fold(request.query).split()
    if not words:
        return Sparse.ones(numbers([]))
    # The last word may be half typed, and the others may be singular or plural.
    completions = title_index.completed(words[-1])
    others = title_index.weighted(
        [form for word in words[:-1] for form in (word, _singular_or_plural(word))]
    )
    others = others.where(~among(others.numbers, completions.numbers))
    found = filters.keep(title_index.having(others.joined(completions), share=0.4))
    popularity = np.log1p(snapshot.citers.degrees(found.numbers))
    pool = _native.top(found.scaled(1 + 0.03 * popularity), POOL + request.k, numbers([]))[0]

    weights = [float(title_index.weighted([word]).values.sum()) or 5.0 for word in words[:-1]]
    weights.append(float(completions.values[0]) if len(completions.numbers) else 5.0)
    rows = zip(
        snapshot.titles.take(pool), snapshot.bylines(pool), snapshot.years[pool], strict=True
    )
    fit = np.array([_match_score(words, weights, *row) for row in rows])
    scores = Sparse(pool, fit * (1 + 0.03 * np.log1p(snapshot.citers.degrees(pool))))
    return Sparse(*_native.top(scores.where(fit >= LEAST_COVERAGE), request.k, numbers([])))


def _singular_or_plural(word: str) -> str:
    return word if len(word) < 4 else word[:-1] if word.endswith("s") else word + "s"


def _match_score(
    words: list[str], weights: list[float], title: str, authors: list[str], year: int
) -> float:
    title_words = fold(title).split()
    own = {*title_words, *fold(" ".join(authors)).split(), str(year)}
    found = [word in own or 0.9 * (_singular_or_plural(word) in own) for word in words]
    found[-1] = found[-1] or 0.9 * any(word.startswith(words[-1]) for word in own)
    coverage = sum(np.multiply(found, weights)) / sum(weights)
    of_title = sum(word in words for word in title_words) / max(len(title_words), 1)
    in_order = " ".join(words) in " ".join(title_words)
    return float(coverage * (1 + 0.3 * coverage * of_title**2 + 0.1 * in_order))


def _by_abstract(
    snapshot: Snapshot, request: SearchRequest, filters: Filter, listed: Numbers
) -> Sparse:
    """Papers that have all the words somewhere in their text, scored below the others."""
    index, words = snapshot.text, _native.tokenise(request.query)
    terms = term_counts(index.texts, words)
    if None in index.texts.words.find(None, words):
        return Sparse.ones(numbers([]))
    pool = Sparse(*_native.top(filters.keep(index.content.bm25(terms, 1.2, 0.75)), POOL, listed))
    pool = pool.where(np.all(index.content.counts(terms.numbers, pool.numbers) > 0, axis=0))
    scaled = pool.scaled(0.5 / pool.values.max(initial=1e-9))
    return Sparse(*_native.top(scaled, request.k - len(listed), listed))
