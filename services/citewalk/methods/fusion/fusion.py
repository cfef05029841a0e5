"""`fusion`: boosted trees over the signals of every other method, and more."""

from citewalk.corpus.arrays import Numbers, Sparse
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
    papers, scores = predicted(model, *text_features(view, query, meaning))
    return Sparse(papers, scores + UNCITED_BONUS * (view.citers.degrees(papers) == 0))


METHOD: Method[ModelParams] = Method(
    "fusion",
    "fusion",
    "A learned ranking of what citations, text and authors propose.",
    ModelParams,
    score,
    uses_text=True,
)
