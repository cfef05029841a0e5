"""`fusion`: boosted trees over the signals of every other method, and more."""

import numpy as np

from citewalk.corpus.arrays import Floats, Numbers, Sparse
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.vectors import meaning_notice, meaning_of
from citewalk.corpus.view import View
from citewalk.methods.base import Method
from citewalk.methods.fusion.model import Columns, ModelParams, as_rows, model_for
from citewalk.methods.fusion.seed_features import seed_features
from citewalk.methods.fusion.text_features import text_features
from citewalk.methods.query import Query

SEEDS_MODEL, TEXT_MODEL, MEANING_MODEL = "fusion", "fusion-text", "fusion-meaning"
"""It has a model for seeds alone, one for text with any seeds, and one for embeddings besides."""
UNCITED_BONUS = 0.4
"""In log-odds. The models learn from authors who often had not yet seen the newest papers."""
MATCH_BONUS = 1.5
"""For the best match of a phrase: its user wants the papers about it, not only their sources."""
PHRASE_TERMS = 6
"""Up to this many terms make a phrase, and by twice as many its bonus is gone."""


def text_model(snapshot: Snapshot) -> str:
    """The name of the model that answers a query with text."""
    return MEANING_MODEL if snapshot.vectors and not meaning_notice(snapshot) else TEXT_MODEL


def score(view: View, query: Query, params: ModelParams) -> Sparse:
    def predicted(model: str, papers: Numbers, columns: Columns) -> Sparse:
        rows = as_rows(columns, len(papers))
        return Sparse(papers, model_for(view.snapshot, model, params).predict(rows, list(columns)))

    if not query.about.tokens:
        return predicted(SEEDS_MODEL, *seed_features(view, query))
    meaning = meaning_of(view.snapshot, query.about.prose)
    model = TEXT_MODEL if meaning is None else MEANING_MODEL
    papers, columns = text_features(view, query, meaning)
    return Sparse(papers, predicted(model, papers, columns).values + _bonuses(columns))


def _bonuses(columns: Columns) -> Floats:
    shortness = np.clip(2 - np.divide(columns["query.terms"], PHRASE_TERMS), 0, 1)
    is_uncited = np.equal(columns["popularity.citations"], 0)
    match = np.square(columns["about.search/best"])
    if "meaning.cosine_less_best" in columns:
        match = np.maximum(match, np.exp(np.multiply(columns["meaning.cosine_less_best"], 10)))
    bonuses: Floats = UNCITED_BONUS * is_uncited + MATCH_BONUS * shortness * match
    return bonuses


METHOD: Method[ModelParams] = Method(
    "fusion",
    "fusion",
    "A learned ranking of what citations, text and authors propose.",
    ModelParams,
    score,
    uses_text=True,
)
