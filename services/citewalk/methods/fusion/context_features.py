"""The candidates of `context-fusion` and their features, for both training and serving."""

import numpy as np
from numpy.typing import NDArray

from citewalk.corpus.arrays import Floats, Numbers, Sparse, among
from citewalk.corpus.text.texts import PaperText
from citewalk.corpus.view import View
from citewalk.methods.fusion import context_names
from citewalk.methods.fusion.context_references import never_listed, proposed_again
from citewalk.methods.fusion.context_signals import QUOTAS, context_signals, draft_of
from citewalk.methods.fusion.context_terms import PassageTerms, absent_idf, passage_terms
from citewalk.methods.fusion.model import Columns
from citewalk.methods.fusion.signals import distinct, propose, ratio, signal_columns
from citewalk.methods.query import Query

VERSION = 2
"""Of every feature here. Models that use only version 1 are served by `context_features_v1`."""
TITLE_WORDS = 40
_UNSCALED = ("names.author_rarity", "names.initials_length")
_BY_CITATIONS = (
    "draft.votes",
    "citers.topical",
    "citers.near",
    "citers.coupled",
    "references.cocitation",
)
_BESIDE_THE_BEST = ("focus", "near", "clause", "sentence")


def context_features(view: View, query: Query) -> tuple[Numbers, Columns]:
    seeds, index = never_listed(query), view.text
    asked, draft = passage_terms(view, query), draft_of(view, query.about)
    signals, searches = context_signals(view, query, asked, draft)
    query.deadline.check()
    proposed = propose(signals, QUOTAS, seeds, query.candidates)
    papers = distinct([*proposed, proposed_again(query, searches["search.all"])])
    # A feature is compared only with the best of these, so that filters do not change a score.
    is_usual = among(papers, np.concatenate(proposed[: len(QUOTAS)]))

    signals |= {name: search.including(papers) for name, search in searches.items()}
    columns: Columns = {name: signals.pop(name).at(papers) for name in _UNSCALED}
    columns |= signal_columns(signals, papers, seeds)
    years, citations = view.snapshot.years[papers], view.citers.degrees(papers)
    for name in _BY_CITATIONS:
        columns[f"{name}/citations"] = ratio(np.asarray(columns[name]), citations + 1.0)
    columns |= _matches(view, asked, papers, is_usual) | _titles(view, asked, draft.terms, papers)
    columns |= _about_the_query(view, query, asked, draft.terms) | {
        "names.author": _author(view, query, asked, papers, columns["names.author_rarity"]),
        "popularity.citations": citations,
        "popularity.contexts": index.times_cited[papers],
        "popularity.contexts/citations": ratio(index.times_cited[papers] * 1.0, citations + 0.5),
        "time.age": np.where(years > 0, (query.about.year or view.year) - years, 10),
    }
    return papers, {f"{name}@{VERSION}": values for name, values in columns.items()}


def _about_the_query(view: View, query: Query, asked: PassageTerms, draft: Sparse) -> Columns:
    index, near = view.text, asked.vector(near=1).numbers
    has_unknown = asked.unknown[asked.parts.index("near")] > 0
    rarest = index.search.idf(near).max(initial=has_unknown * absent_idf(index.search))
    in_draft = draft.at(asked.terms)
    return {
        "query.words_before": len(query.passage.before_marker),
        "query.words_after": len(query.passage.after_marker),
        "query.words_around": len(query.passage.earlier) + len(query.passage.later),
        "query.names": asked.name_terms,
        "query.ends_in_name": asked.last_name_terms,
        "query.et_al": "et" in asked.before[-8:],
        "query.rarest_near": rarest * (index.search.frequencies(near) > 0).any(),
        "query.near_in_draft": in_draft @ asked.row("near"),
        "query.seeds": len(query.seeds.numbers),
        "query.has_draft": min(len(draft.numbers), 30),
        "query.draft_in_passage": in_draft.sum() / (draft.values.sum() or 1),
        "query.has_contexts": index.sentences.size > 0,
        "markers.before": asked.markers_before,
        "markers.after": asked.markers_after,
        "markers.words_since": len(asked.before),
        "markers.words_until": len(asked.after),
    }


def _author(
    view: View, query: Query, asked: PassageTerms, papers: Numbers, rarity: Floats | float
) -> Floats:
    places, has_name = np.zeros(len(papers)), np.asarray(rarity) > 0
    if has_name.any():
        name = context_names.surnames(query.passage, asked.before)[0]
        places[has_name] = context_names.author_place(view, name, papers[has_name])
    return places


def _matches(
    view: View, asked: PassageTerms, papers: Numbers, is_usual: NDArray[np.bool_]
) -> Columns:
    """The share of each part of the passage that each kind of a candidate's text has."""
    index, focus = view.text, asked.row("focus")
    fields = {
        "own.title": (index.titles, ("sentence", "clause", "near", "focus", "last", "after")),
        "own.content": (index.content, ("sentence", "clause", "near", "focus", "last", "around")),
        "citing.sentences": (index.sentences, ("near", "focus", "others")),
        "citing.last": (index.last, ("clause", "names")),
        "citing.windows": (index.windows, ("sentence", "clause", "around")),
    }
    columns: Columns = {}
    for field, (inverted, parts) in fields.items():
        used = (focus > 0) | ("around" in parts)
        terms, weights = asked.terms[used], asked.weights[:, used]
        counts, idf = inverted.counts(terms, papers), inverted.idf(terms)
        saturated = counts / (counts + 0.75 * (1 + inverted.lengths[papers]))
        wholes = weights @ idf + asked.unknown * absent_idf(inverted)
        matched = ratio((weights * idf) @ saturated, wholes[:, None])
        shares = dict(zip(asked.parts, matched, strict=True))
        for part in parts:
            columns[f"{field}.{part}"] = shares[part]
            if part in _BESIDE_THE_BEST:
                top = shares[part][is_usual].max(initial=0)
                columns[f"{field}.{part}/best"] = ratio(shares[part], top)
        columns[f"{field}.near-others"] = shares["near"] - shares["others"]
        columns[f"{field}.rarest"] = ((focus[used] * idf)[:, None] * saturated).max(0, initial=0)
        if field in ("citing.sentences", "citing.last"):
            # How much of a word's use goes to this paper.
            owned = focus[used, None] * counts / (inverted.term_totals[terms][:, None] + 2)
            columns[f"{field}.owns_word"] = owned.max(0, initial=0)
            columns[f"{field}.owns_words"] = owned.sum(0)
    return columns


def _titles(view: View, asked: PassageTerms, draft: Sparse, papers: Numbers) -> Columns:
    """How much of each title the passage has, and whether it has its first word and its phrases."""
    texts, size = view.text.texts, len(papers)
    [titles] = texts.of_papers(papers, [PaperText.TITLE])
    starts = texts.offsets[titles].astype(np.intp)
    lengths = np.minimum(texts.offsets[titles + 1].astype(np.intp) - starts, TITLE_WORDS)
    token_rows = np.repeat(np.arange(size), lengths)
    in_title = np.arange(lengths.sum()) - (np.cumsum(lengths) - lengths)[token_rows]
    tokens, terms = texts.terms_of.entries(texts.tokens[starts[token_rows] + in_title])
    rows, idf = token_rows[tokens], view.text.titles.idf(terms)
    # A term that the passage lacks has the place -1, where a zero is put after each row.
    places = Sparse(asked.terms, np.arange(1.0, len(asked.terms) + 1)).at(terms).astype(np.intp) - 1
    has = {part: np.append(asked.row(part), 0)[places] for part in asked.parts}
    has["draft"] = (draft.at(terms) > 0) * 1.0
    has["any"] = np.maximum(places >= 0, has["draft"])

    def total(values: NDArray[np.floating]) -> Floats:
        return np.bincount(rows, values, size).astype(float)

    whole, is_first = total(idf), in_title[tokens] == 0
    columns: Columns = {"title.words": lengths, "title.first_rarity": total(idf * is_first)}
    for part in ("sentence", "clause", "others", "draft", "any"):
        columns[f"title.covered.{part}"] = ratio(total(idf * has[part]), whole)
    for part in ("focus", "names", "any"):
        columns[f"title.first.{part}"] = ratio(
            total(idf * is_first * has[part]), total(is_first * 1.0)
        )
    columns["title.first.missing"] = total(idf * is_first * (1 - has["any"]))

    in_order = asked.places(asked.sentence)
    is_pair = np.zeros((len(asked.terms) + 1,) * 2, bool)
    is_pair[in_order[:-1], in_order[1:]] = True
    is_pair[-1] = is_pair[:, -1] = False
    paired = np.zeros(len(rows))
    paired[1:] = is_pair[places[:-1], places[1:]] * (rows[:-1] == rows[1:]) * (idf[:-1] + idf[1:])
    for part in ("sentence", "focus"):
        columns[f"title.phrases.{part}"] = total(paired * has[part])
    return columns
