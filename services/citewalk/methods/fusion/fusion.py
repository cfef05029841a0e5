"""`fusion`: LambdaMART (Burges, 2010) over the signals of every other method, and more."""

from citewalk.corpus.arrays import Sparse
from citewalk.corpus.view import View
from citewalk.methods.base import Method
from citewalk.methods.fusion.model import ModelParams, as_rows, model_for
from citewalk.methods.fusion.seed_features import seed_features
from citewalk.methods.query import Query


def score(view: View, query: Query, params: ModelParams) -> Sparse:
    papers, columns = seed_features(view, query)
    model = model_for(view.snapshot, METHOD.name, params)
    return Sparse(papers, model.predict(as_rows(columns, len(papers)), list(columns)))


METHOD: Method[ModelParams] = Method(
    "fusion",
    "fusion",
    "A learned ranking of what citations, text and authors propose.",
    ModelParams,
    score,
    uses_text=True,
)
