"""Two-stage multinomial naive Bayes, in which each cited paper is a class.

The draft as a whole picks candidate classes, and the text around the marker ranks them. The paper
does not say which words score the first stage. Here the m that admit the classes do, as its
section on running time implies.
"""

from collections.abc import Iterable
from itertools import pairwise
from typing import Annotated

import numpy as np
from msgspec import Meta

from citewalk import _native
from citewalk.corpus.arrays import Floats, Numbers, Sparse, numbers
from citewalk.corpus.text.bayes import BayesCounts, WordRules, pair_key
from citewalk.corpus.text.texts import counted
from citewalk.corpus.view import View
from citewalk.methods.base import Method, Params
from citewalk.methods.context.needs import check_has_contexts
from citewalk.methods.query import Passage, Query, Tokens


class BayesParams(Params, frozen=True, kw_only=True):
    m: Annotated[
        int, Meta(ge=1, le=10_000, description="The draft's top tf-idf words that admit classes.")
    ] = 50
    l: Annotated[  # noqa: E741 (the paper's name)
        int, Meta(ge=1, le=1_000_000, description="The classes that the global model keeps.")
    ] = 1000
    ngrams: Annotated[int, Meta(ge=1, le=2, description="2 adds bigrams to the local model.")] = 1
    common_words: Annotated[
        int, Meta(ge=0, le=100_000, description="How many of the commonest words are dropped.")
    ] = WordRules.common_words
    min_length: Annotated[
        int, Meta(ge=1, le=20, description="Words of fewer characters are dropped.")
    ] = WordRules.min_length
    min_count: Annotated[
        int, Meta(ge=1, le=10_000, description="Words seen fewer times are dropped.")
    ] = WordRules.min_count

    @property
    def rules(self) -> WordRules:
        return WordRules(self.common_words, self.min_length, self.min_count)


def features(counts: BayesCounts, tokens: Tokens, rules: WordRules) -> Sparse:
    words = counted(counts.lexicon.texts.words, tokens)
    return words.where(counts.lexicon.keeps(rules, words.numbers))


def top_words(counts: BayesCounts, tokens: Tokens, params: BayesParams) -> Sparse:
    """The m words of highest tf-idf, with their counts."""
    words = features(counts, tokens, params.rules)
    best, _ = _native.top(words.scaled(counts.lexicon.idf[words.numbers]), params.m, numbers([]))
    return Sparse(best, words.at(best))


def global_stage(counts: BayesCounts, words: Sparse, params: BayesParams) -> Sparse:
    """The best l of the classes that have any of the words, with their joint log likelihoods."""
    classes, seen = counts.global_words.postings.log_counts(words)
    totals = counts.totals("global", params.rules)
    sizes = totals.by_class[classes] + totals.features
    joint = _log_prior(counts, classes) + seen - words.values.sum() * np.log(sizes)
    return Sparse(*_native.top((classes, joint), params.l, numbers([])))


def local_stage(
    counts: BayesCounts, passage: Passage, classes: Numbers, params: BayesParams
) -> Sparse:
    """Each class's joint log likelihood of the local context."""
    totals = counts.totals("local", params.rules)
    sizes = totals.by_class[classes] + totals.features
    asked = [(counts.local_words, features(counts, passage.window, params.rules))]
    if params.ngrams == 2:
        pairs = counts.local_pairs
        asked.append((pairs, bigrams(counts, passage.parts)))
        sizes += np.rint(pairs.lengths[classes] * pairs.mean_length) + len(counts.pair_keys)
    joint = _log_prior(counts, classes)
    for index, found in asked:
        if len(found.numbers):
            seen = Sparse(*index.postings.log_counts(found)).at(classes)
            joint += seen - found.values.sum() * np.log(sizes)
    return Sparse(classes, joint)


def _log_prior(counts: BayesCounts, classes: Numbers) -> Floats:
    return np.log(counts.examples[classes] / counts.example_count)


def bigrams(counts: BayesCounts, parts: Iterable[Tokens]) -> Sparse:
    words, known = counts.lexicon.texts.words, counts.pair_keys
    pairs = [pair for part in parts for pair in pairwise(words.find(None, part))]
    both = np.array([pair for pair in pairs if None not in pair], np.uint32).reshape(-1, 2)
    keys, times = np.unique(pair_key(both[:, 0], both[:, 1]), return_counts=True)
    places = np.searchsorted(known, keys)
    is_feature = np.searchsorted(known, keys, side="right") > places
    return Sparse(places.astype(np.uint32), times.astype(float)).where(is_feature)


def candidates(counts: BayesCounts, tokens: Tokens, params: BayesParams) -> Numbers:
    """Every class, if there is no global context or it admits none."""
    classes = global_stage(counts, top_words(counts, tokens, params), params).numbers
    return classes if len(classes) else counts.classes


def score(view: View, query: Query, params: BayesParams) -> Sparse:
    check_has_contexts(view, "naive-bayes")
    cache = query.about.cache
    if params not in cache:
        cache[params] = candidates(view.bayes, query.about.tokens, params)
    return local_stage(view.bayes, query.passage, cache[params], params)


def why_unusable(view: View, query: Query, params: BayesParams) -> str | None:
    check_has_contexts(view, "naive-bayes")
    passage = query.passage
    if len(features(view.bayes, passage.window, params.rules).numbers) or (
        params.ngrams == 2 and len(bigrams(view.bayes, passage.parts).numbers)
    ):
        return None
    return (
        "naive-bayes drops all of these words as too common or too rare, and would only list the "
        "most cited papers. Lower its parameter common_words, or use another method."
    )


METHOD = Method(
    "naive-bayes",
    "context",
    "The draft picks candidate papers, and the words around the marker rank them.",
    BayesParams,
    score,
    needs="passage",
    why_unusable=why_unusable,
)
