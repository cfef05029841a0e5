"""One request for recommendations: score, filter, rank and describe."""

import dataclasses
from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec.structs import replace

from citewalk import _native
from citewalk.core.errors import CitewalkError, InvalidInputError, NotFoundError, error_for
from citewalk.corpus.arrays import Numbers, Sparse, numbers
from citewalk.corpus.damage import blaming_damage
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.view import View
from citewalk.methods.base import Family, Method, spread
from citewalk.methods.query import MOST_ABOUT_CHARACTERS, Query
from citewalk.methods.registry import Choice, choose
from citewalk.operations.about import About, read_about
from citewalk.operations.messages.recommend import (
    DEFAULT_METHOD,
    TRY_ABOUT,
    Comparison,
    Failure,
    Recommendation,
    RecommendRequest,
)
from citewalk.operations.ranking.filters import named_works
from citewalk.operations.ranking.lenses import PLAIN, Lens, lens_named
from citewalk.operations.ranking.rank import ListOptions, Ranker
from citewalk.operations.ranking.reranker import Reranker
from citewalk.operations.ranking.seeds import ResolvedSeeds, resolve_seeds, view_for
from citewalk.operations.results.outside import outside_works
from citewalk.operations.results.papers import describe
from citewalk.operations.results.reasons import add_reasons

FOUNDATIONAL_NOVELTY = 0.5
"""What the foundational lens takes off the novelty, to favour much-cited papers."""
CUT_SHORT = (
    "A work limit cut this query short: of the longest lists of citers, authors' papers or the "
    "like, only part was read. Give fewer seeds, or ask for exact mode, which has no such limit."
)


@dataclass(frozen=True)
class _List:
    """One list that a request asks for."""

    choice: Choice
    lens_name: str = ""
    lens: Lens = PLAIN


@dataclass(frozen=True)
class _Given:
    """The papers that a request names, and its text."""

    seeds: ResolvedSeeds
    excluded: Numbers
    unlike: Numbers
    about: About
    notices: list[str]


def _lists(request: RecommendRequest) -> list[_List]:
    lenses = {name: lens_named(name) for name in (it.strip().lower() for it in request.lenses)}
    methods = request.methods or ([] if lenses else [DEFAULT_METHOD])
    every = choose([*methods, *(lens.method for lens in lenses.values())], request.params)
    if not lenses:
        return list(map(_List, every))
    by_name = {choice.name: choice for choice in every}
    return [
        *(_List(by_name[choice.name]) for choice in choose(methods, {})),
        *(_List(by_name[lens.method], name, lens) for name, lens in lenses.items()),
    ]


def one_for_each_list(request: RecommendRequest) -> list[tuple[Family, str, RecommendRequest]]:
    """Split a request into one for each list, with the family and method that answer it."""
    # Each part has a copy of the text. One character too many shows that it was cut.
    texts = {"about": request.about, "draft": request.draft}
    cut = {name: text[: MOST_ABOUT_CHARACTERS + 1] for name, text in texts.items() if text}
    parts = []
    for asked in _lists(request):
        choice, lenses = asked.choice, [asked.lens_name] if asked.lens_name else []
        methods = [] if lenses else [choice.name]
        part = replace(request, methods=methods, lenses=lenses, params=choice.given, **cut)
        parts.append((choice.method.family, choice.name, part))
    return parts


def recommend(
    snapshot: Snapshot, request: RecommendRequest, deadline: _native.Deadline
) -> Comparison:
    lists = _lists(request)
    with blaming_damage(snapshot):
        view = view_for(snapshot, request.as_of)
        seeds = resolve_seeds(
            view, request.seeds, request.weights, request.bibliographies, deadline
        )
        if not request.text:
            _check_seeds(snapshot, seeds)
        excluded, notices = named_works(snapshot, request.exclude, "Excluded")
        unlike, more_notices = named_works(snapshot, request.unlike, "Marked as unwanted")
        notices = snapshot.notices + seeds.notices + notices + more_notices
        if not request.text and any(_is_phrase(it) for it in {*seeds.unknown} & {*request.seeds}):
            notices.append(TRY_ABOUT)
        given = _Given(seeds, excluded, unlike, read_about(snapshot, request.text), notices)
        answers, failures = [], []
        for asked in lists:
            if error := _lacking(given, asked):
                failures.append(
                    Failure(
                        method=asked.choice.name,
                        lens=asked.lens_name,
                        status=error.status,
                        message=str(error),
                    )
                )
            else:
                answers.append(_answer(view, request, given, asked, deadline))
    if not answers:
        raise error_for(failures[0].status, failures[0].message)
    return Comparison(lists=answers, failures=failures)


def _check_seeds(snapshot: Snapshot, seeds: ResolvedSeeds) -> None:
    try:
        seeds.check_usable(snapshot)
    except NotFoundError as error:
        raise NotFoundError(f"{error} {TRY_ABOUT}") from None


def _is_phrase(seed: str) -> bool:
    return " " in seed.strip() and not any(map(str.isdigit, seed))


def _lacking(given: _Given, asked: _List) -> CitewalkError | None:
    """Why the request has too little for this list, if it has."""
    method, has_seeds = asked.choice.method, len(given.seeds.papers.numbers) > 0
    if not has_seeds and (asked.lens.unlinked or not method.uses_text):
        name = f"The {asked.lens_name} lens" if asked.lens_name else method.name
        message = f"{name} needs seed papers. Add some, or use {DEFAULT_METHOD}, which reads text."
        if given.seeds.notices:
            return NotFoundError(" ".join(["No usable seed.", *given.seeds.notices, message]))
        return InvalidInputError(message)
    if not given.about and (method.needs == "text" or not has_seeds):
        return given.about.fault or InvalidInputError(
            f"{method.name} needs text about your work: a phrase, an abstract or a draft."
        )
    return None


def _text_notices(request: RecommendRequest, given: _Given, method: Method[Any]) -> list[str]:
    if not method.uses_text:
        is_explicit = bool(request.about and request.about.strip())
        return [f"{method.name} reads no text, so its list is from the seeds alone."] * is_explicit
    if given.about.fault:
        return [f"{given.about.fault} The list is from the seeds alone."]
    has_no_seed = not len(given.seeds.papers.numbers) and bool(given.seeds.notices or request.draft)
    return (
        given.about.notices
        + ["With no usable seed, the list is from your text alone."] * has_no_seed
    )


def _answer(
    view: View, request: RecommendRequest, given: _Given, asked: _List, deadline: _native.Deadline
) -> Recommendation:
    snapshot, resolved, lens, method = view.snapshot, given.seeds, asked.lens, asked.choice.method
    notices = given.notices + _text_notices(request, given, method)
    about = given.about if method.uses_text else About()
    seeds = resolved.papers.numbers
    too_linked = _too_linked(view, seeds, lens.max_links(request.max_links, seeds))
    novelty = request.novelty - FOUNDATIONAL_NOVELTY * lens.foundational
    options = ListOptions(
        request.k,
        np.concatenate([given.excluded, given.unlike, too_linked]),
        request.min_year,
        request.max_year,
        lens,
        Reranker(request.diversity, novelty),
    )
    avoid = given.unlike[view.has(given.unlike)]
    text = dataclasses.replace(about.text, cache={})  # Each list counts its own work.
    query = Query(resolved.papers, avoid, text, exact=request.exact, deadline=deadline)
    ranking = Ranker(view, query, options).rank(asked.choice)
    ranked = ranking.top
    if ranking.cut_short:
        notices.append(CUT_SHORT)
    if not len(ranked.numbers):
        notices.append(_why_empty(view, seeds, ranking.scores, asked.choice))

    papers = describe(view, ranked, seeds)
    add_reasons(view, papers, ranked.numbers, seeds, about)
    found = Recommendation(
        method=asked.choice.name,
        lens=asked.lens_name,
        snapshot=snapshot.id,
        model=asked.choice.model_name(snapshot, with_text=bool(about)),
        papers=papers,
        unknown_seeds=resolved.unknown,
        notices=notices,
        outside=outside_works(view, seeds, ranked.numbers, request.exclude + request.unlike),
    )
    if not request.group:
        return found
    # SciPy takes longer to import than a query does.
    from citewalk.operations.results.groups import citations_among, subtopics

    groups = subtopics(view, ranked.numbers, seeds)
    return replace(found, groups=groups, citations=citations_among(view, ranked.numbers))


def _too_linked(view: View, seeds: Numbers, max_links: int | None) -> Numbers:
    if max_links is None:
        return numbers([])
    links = spread(Sparse.ones(seeds), view.links)
    return links.numbers[links.values > max_links]


def _why_empty(view: View, seeds: Numbers, scores: Sparse, choice: Choice) -> str:
    method, is_from_text = choice.name, not len(seeds) or choice.method.needs == "text"
    if is_from_text and len(np.setdiff1d(scores.numbers, seeds)):
        return f"The filters leave none of the papers that {method} found. Loosen them."
    if is_from_text:
        return f"{method} finds no paper from your text. Try other words, or a whole abstract."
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
