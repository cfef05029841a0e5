"""`context-fusion`: LambdaMART over word matches, similar drafts, popularity and references."""

from citewalk.corpus.arrays import Sparse
from citewalk.corpus.library import Library
from citewalk.methods.base import Method
from citewalk.methods.context.passage import Passage
from citewalk.methods.fusion.context_features import context_features
from citewalk.methods.fusion.model import ModelParams, as_rows, model_for


def score(library: Library, passage: Passage, params: ModelParams) -> Sparse:
    papers, columns = context_features(library, passage)
    model = model_for(library.snapshot, METHOD.name, params)
    return Sparse(papers, model.predict(as_rows(columns, len(papers)), list(columns)))


METHOD: Method[Library, Passage, ModelParams] = Method(
    "context-fusion",
    "fusion",
    "A learned ranking of what the sentence, the draft and its references propose.",
    ModelParams,
    score,
)
