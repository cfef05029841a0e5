"""Version 1 of the candidates and features of `context-fusion`, which stored models may need."""

import numpy as np
from numpy.typing import NDArray

from citewalk.corpus.arrays import Floats, Numbers, Sparse
from citewalk.corpus.text.inverted import Inverted
from citewalk.corpus.view import View
from citewalk.methods.base import spread
from citewalk.methods.context import bm25, naive_bayes
from citewalk.methods.fusion import context_references
from citewalk.methods.fusion.model import Columns
from citewalk.methods.fusion.signals import (
    best,
    distinct,
    powered,
    propose,
    ratio,
    relative,
    signal_columns,
)
from citewalk.methods.query import Passage, Query, Tokens
from citewalk.methods.terms import term_counts, weighted_terms
from citewalk.methods.text_vectors import TextVectors

QUOTAS = {
    "search.all": 200,
    "search.near": 60,
    "search.last": 15,
    "search.content": 60,
    "sentences.votes": 60,
    "draft.cited_by_like": 60,
    "draft.with_sentence": 120,
    "references.with_sentence": 50,
}
SIMILAR_SENTENCES = 100
SIMILAR_DRAFTS = 60
DRAFT_TERMS = 60
NEARNESS = 0.8
"""What a word keeps of its weight for each word between it and the marker."""


def context_features(view: View, query: Query) -> tuple[Numbers, Columns]:
    passage, seeds = query.passage, context_references.never_listed(query)
    signals, draft_terms = _signals(view, query)
    query.deadline.check()
    papers = distinct(propose(signals, QUOTAS, seeds, query.candidates))
    years, citations = view.snapshot.years[papers], view.citers.degrees(papers)
    this_year = query.about.year or view.year
    vectors = TextVectors(view.text, papers)
    columns = signal_columns(signals, papers, seeds)
    for name in ("draft.cited_by_like", "references.cocitation", "sentences.votes"):
        columns[f"{name}/citations"] = ratio(signals[name].at(papers), citations + 1.0)
    return papers, (
        columns
        | _matches(view, passage, papers, draft_terms)
        | _phrases(view, passage, papers)
        | {
            "draft.cosine": vectors.dot(draft_terms),
            "popularity.citations": citations,
            "popularity.contexts": view.text.times_cited[papers],
            "popularity.contexts/citations": ratio(
                view.text.times_cited[papers] * 1.0, citations + 0.5
            ),
            "time.age": np.where(years > 0, this_year - years, 10),
            "query.words_before": len(passage.before_marker),
            "query.words_after": len(passage.after_marker),
            "query.seeds": len(query.seeds.numbers),
            "query.has_draft": min(len(draft_terms.numbers), 20),
            "query.has_contexts": view.text.sentences.size > 0,
        }
    )


def _signals(view: View, query: Query) -> tuple[dict[str, Sparse], Sparse]:
    index, texts, passage = view.text, view.text.texts, query.passage
    cache = query.about.cache
    if "like" not in cache:
        cache["like"] = _like_the_draft(view, query.about.tokens)
    draft_terms, like_draft, cited_by_like = cache["like"]

    search = bm25.matches(view, passage, bm25.Bm25Params()).every()
    focused = _by_nearness(view, passage)
    sentences = best(index.by_sentence.bm25(focused, 1.2, 0.6), SIMILAR_SENTENCES)
    (citing, cited), weights = texts.ends_of(sentences.numbers), relative(sentences).values ** 6
    voted, first, which = np.unique(cited, return_index=True, return_inverse=True)
    topical = weights * (0.1 + like_draft.at(citing)) ** 2

    cocited = context_references.cocited(view, query)
    lead = powered(relative(search), 2)
    signals = {
        "search.all": search,
        "search.near": index.near.bm25(weighted_terms(texts, (passage.near, 1)), 2, 0.3),
        "search.last": index.last.bm25(
            weighted_terms(texts, (passage.before_marker[-2:], 1)), 4, 0.2
        ),
        "search.content": index.content.bm25(focused, 1.2, 0.6),
        "sentences.votes": Sparse(voted, np.bincount(which, weights).astype(float)),
        "sentences.closest": Sparse(voted, sentences.values[first]),
        "draft.sentence_votes": Sparse(voted, np.bincount(which, topical).astype(float)),
        "draft.cited_by_like": cited_by_like,
        "draft.with_sentence": powered(cited_by_like, 0.5).scaled(lead.at(cited_by_like.numbers)),
        "references.cocitation": cocited,
        "references.with_sentence": powered(cocited, 0.5).scaled(lead.at(cocited.numbers)),
    }
    return signals, draft_terms


def _like_the_draft(view: View, tokens: Tokens) -> tuple[Sparse, Sparse, Sparse]:
    """The draft's unit tf-idf vector, how like it each citing paper is, and what those cite."""
    content, counts = view.text.content, term_counts(view.text.texts, tokens)
    counts = counts.where(content.frequencies(counts.numbers) > 0)
    vector = best(
        Sparse(counts.numbers, (1 + np.log(counts.values)) * content.idf(counts.numbers)),
        DRAFT_TERMS,
    )
    like = content.bm25(vector.scaled(1 / content.idf(vector.numbers)), 1.2, 0.75)
    like = relative(like.where(view.references.degrees(like.numbers) > 0))
    cited = spread(powered(best(like, SIMILAR_DRAFTS), 4), view.references)
    return vector.scaled(1 / (float(np.linalg.norm(vector.values)) or 1)), like, cited


def _by_nearness(view: View, passage: Passage) -> Sparse:
    """The sentence's terms, weighing more the nearer they stand before the marker."""
    before = passage.before_marker[::-1]
    groups = [([word], 2 * NEARNESS**place) for place, word in enumerate(before[:12])]
    return weighted_terms(
        view.text.texts, (passage.sentence, 0.6), (passage.after_marker[:3], 0.3), *groups
    )


def _matches(view: View, passage: Passage, papers: Numbers, draft_terms: Sparse) -> Columns:
    """Each part of the passage against each kind of text that a candidate has."""
    index, texts = view.text, view.text.texts
    asked = {
        "sentence": weighted_terms(texts, (passage.sentence, 1)),
        "nearness": _by_nearness(view, passage),
        "near": weighted_terms(texts, (passage.near, 1)),
        "last": weighted_terms(texts, (passage.before_marker[-1:], 1)),
        "after": weighted_terms(texts, (passage.after_marker[:8], 1)),
        "around": weighted_terms(texts, ([*passage.earlier, *passage.later], 1)),
        "draft": best(draft_terms, 30),
    }
    terms = distinct(it.numbers for it in asked.values())
    weights = np.array([it.at(terms) for it in asked.values()])
    in_sentence = weights[0] > 0
    fields = {
        "own.title": index.titles,
        "own.content": index.content,
        "citing.sentences": index.sentences,
        "citing.near": index.near,
        "citing.windows": index.windows,
    }
    columns: Columns = {}
    for field, inverted in fields.items():
        counts, idf = inverted.counts(terms, papers), inverted.idf(terms)
        saturated = counts / (counts + 1.5 * (0.5 + 0.5 * inverted.lengths[papers]))
        scores = ratio((weights * idf) @ saturated, (weights @ idf)[:, None])
        columns |= {f"{field}.{part}": row for part, row in zip(asked, scores, strict=True)}
        columns[f"{field}.rarest"] = (weights[1, :, None] * idf[:, None] * saturated).max(
            0, initial=0
        )
        if field == "own.title":
            words = inverted.lengths[papers] * inverted.mean_length
            columns["own.title.covered"] = ratio(counts[in_sentence].sum(axis=0), words)
            columns["own.title.words"] = words
        elif field.startswith("citing"):
            columns |= _shares(
                field, inverted, terms, counts, weights[1], index.times_cited[papers]
            )
    return columns


def _shares(
    field: str,
    inverted: Inverted,
    terms: Numbers,
    counts: NDArray[np.float32],
    nearness: Floats,
    cited: Numbers,
) -> Columns:
    """How much of a word's use goes to a paper, and how many of the paper's contexts use it."""
    of_word = counts / (inverted.term_totals[terms][:, None] + 2)
    of_paper = np.minimum(counts / (cited + 1.0), 1)
    return {
        f"{field}.owns_word": (nearness[:, None] * of_word).max(0, initial=0),
        f"{field}.owns_words": nearness @ of_word,
        f"{field}.usual_words": (nearness * inverted.idf(terms)) @ of_paper,
        f"{field}.mutual": (nearness[:, None] * np.sqrt(of_word * of_paper)).max(0, initial=0),
    }


def _phrases(view: View, passage: Passage, papers: Numbers) -> Columns:
    """Bigrams in common with a paper's contexts, and the naive Bayes likelihood for each word."""
    names = ("phrases.window", "phrases.sentence", "phrases.near", "bayes.likelihood")
    values = np.zeros((len(names), len(papers)))
    if view.text.sentences.size:
        counts, pairs = view.bayes, view.bayes.local_pairs
        for row, parts in zip(
            values, (passage.parts, passage.parts[1:3], [passage.near]), strict=False
        ):
            found = naive_bayes.bigrams(counts, parts).numbers
            times = pairs.counts(found, papers)
            row[:] = pairs.idf(found) @ (times / (times + 1 + pairs.lengths[papers]))
        is_class = counts.examples[papers] > 0
        joint = naive_bayes.local_stage(
            counts, passage, papers[is_class], naive_bayes.BayesParams()
        )
        words = naive_bayes.features(counts, passage.window, naive_bayes.BayesParams().rules)
        uniform = -words.values.sum() * np.log(
            counts.totals("local", naive_bayes.BayesParams().rules).features + 1
        )
        values[-1, is_class] = joint.values - uniform + np.log(counts.example_count)
    return dict(zip(names, values, strict=True))
