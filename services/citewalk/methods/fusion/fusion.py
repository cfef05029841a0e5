"""`fusion`: LambdaMART (Burges, 2010) over the signals of every other method, and more."""

from citewalk.corpus.arrays import Sparse
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.vectors import meaning_notice, meaning_of
from citewalk.corpus.view import View
from citewalk.methods.base import Method
from citewalk.methods.fusion.model import ModelParams, as_rows, model_for
from citewalk.methods.fusion.seed_features import seed_features
from citewalk.methods.fusion.text_features import text_features
from citewalk.methods.query import Query

SEEDS_MODEL, TEXT_MODEL, MEANING_MODEL = "fusion", "fusion-text", "fusion-meaning"
"""It has a model for seeds alone, one for text with any seeds, and one for embeddings besides."""


def text_model(snapshot: Snapshot) -> str:
    """The name of the model that answers a query with text."""
    return MEANING_MODEL if snapshot.vectors and not meaning_notice(snapshot) else TEXT_MODEL


def score(view: View, query: Query, params: ModelParams) -> Sparse:
    if query.about.tokens:
        meaning = meaning_of(view.snapshot, query.about.prose)
        name = TEXT_MODEL if meaning is None else MEANING_MODEL
        papers, columns = text_features(view, query, meaning)
    else:
        name, (papers, columns) = SEEDS_MODEL, seed_features(view, query)
    model = model_for(view.snapshot, name, params)
    return Sparse(papers, model.predict(as_rows(columns, len(papers)), list(columns)))


METHOD: Method[ModelParams] = Method(
    "fusion",
    "fusion",
    "A learned ranking of what citations, text and authors propose.",
    ModelParams,
    score,
    uses_text=True,
)
