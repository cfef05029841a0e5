"""`context-fusion`: LambdaMART over word matches, similar drafts, popularity and references."""

from citewalk.corpus.arrays import Sparse
from citewalk.corpus.view import View
from citewalk.methods.base import Method
from citewalk.methods.fusion.context_features import context_features
from citewalk.methods.fusion.model import ModelParams, as_rows, model_for
from citewalk.methods.query import Query


def score(view: View, query: Query, params: ModelParams) -> Sparse:
    papers, columns = context_features(view, query)
    model = model_for(view.snapshot, METHOD.name, params)
    return Sparse(papers, model.predict(as_rows(columns, len(papers)), list(columns)))


METHOD: Method[ModelParams] = Method(
    "context-fusion",
    "fusion",
    "A learned ranking of what the sentence, the draft and its references propose.",
    ModelParams,
    score,
    needs="passage",
)
