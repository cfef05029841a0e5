"""One request for recommendations: score, filter, rank and describe."""

import numpy as np
from msgspec.structs import replace

from citewalk import _native
from citewalk.api.recommend import Comparison, Recommendation, RecommendRequest
from citewalk.corpus.arrays import Numbers, Sparse
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.view import View
from citewalk.engine.describe import describe
from citewalk.engine.filters import excluded, in_years
from citewalk.engine.seeds import resolve_seeds, view_for
from citewalk.methods.base import LEAST_DEPTH, Family, Query, spread
from citewalk.methods.registry import choose


def recommend(
    snapshot: Snapshot, request: RecommendRequest, deadline: _native.Deadline
) -> Comparison:
    choices = choose(request.methods, request.params)
    view = view_for(snapshot, request.as_of)
    seeds = resolve_seeds(view, request.seeds, request.weights)
    barred, exclusion_notices = _barred(view, request, seeds.papers.numbers)
    query = Query(seeds.papers, request.exact, _depth(view, request, barred), deadline)

    lists = []
    for choice in choices:
        scores = choice.score(view, query)
        ranked = Sparse(
            *_native.top(
                in_years(snapshot, scores, request.min_year, request.max_year), request.k, barred
            )
        )
        notices = seeds.notices + exclusion_notices
        if not len(ranked.numbers):
            notices.append(_why_empty(view, query.seeds.numbers, scores, choice.method.name))
        lists.append(
            Recommendation(
                method=choice.method.name,
                snapshot=snapshot.id,
                papers=describe(view, ranked, query.seeds.numbers),
                unknown_seeds=seeds.unknown,
                notices=notices,
            )
        )
    return Comparison(lists=lists)


def one_for_each_method(request: RecommendRequest) -> list[tuple[Family, RecommendRequest]]:
    """The request in parts that different families can answer."""
    return [
        (it.method.family, replace(request, methods=[it.method.name], params=it.given))
        for it in choose(request.methods, request.params)
    ]


def _barred(view: View, request: RecommendRequest, seeds: Numbers) -> tuple[Numbers, list[str]]:
    """The papers that may not be recommended, and a notice of exclusions that match nothing."""
    unwanted, notices = excluded(view.snapshot, request.exclude)
    barred = [seeds, unwanted]
    if request.max_links is not None:
        links = spread(Sparse.ones(seeds), view.links)
        barred.append(links.numbers[links.values > request.max_links])
    return np.unique(np.concatenate(barred)), notices


def _depth(view: View, request: RecommendRequest, barred: Numbers) -> int:
    """About how far down the unfiltered ranking the last result will lie."""
    depth = max(request.k, LEAST_DEPTH)
    if request.min_year or request.max_year:
        first, end = view.span_of_years(request.min_year or 1, request.max_year or 9999)
        depth = int(depth / max((end - first) / view.end, 0.01))
    return depth + len(barred)


def _why_empty(view: View, seeds: Numbers, scores: Sparse, method: str) -> str:
    if len(np.setdiff1d(scores.numbers, seeds)):
        return (
            f"The filters leave none of the papers that {method} found. Loosen them, or try a "
            "method that reaches further, such as c+k."
        )
    if not view.links.degrees(seeds).any():
        return (
            "No seed cites or is cited by a paper in this corpus. Add seeds, or try a method "
            "that uses authors or keywords, such as c+a or c+k."
        )
    return f"{method} finds no paper from these seeds. Add seeds, or try another method."
