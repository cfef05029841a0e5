"""`context-fusion`: LambdaMART over word matches, similar drafts, popularity and references."""

from functools import lru_cache

import msgspec

from citewalk.corpus.arrays import Sparse
from citewalk.corpus.view import View
from citewalk.methods.base import Method
from citewalk.methods.fusion import context_features, context_features_v1
from citewalk.methods.fusion.context_references import head_starts
from citewalk.methods.fusion.model import Model, ModelFile, ModelParams, as_rows, model_for
from citewalk.methods.query import Query


def score(view: View, query: Query, params: ModelParams) -> Sparse:
    return score_with(model_for(view.snapshot, METHOD.name, params), view, query)


def score_with(model: Model, view: View, query: Query) -> Sparse:
    features = context_features_v1 if is_version_1(model) else context_features
    papers, columns = features.context_features(view, query)
    scores = model.predict(as_rows(columns, len(papers)), list(columns))
    return Sparse(papers, scores + head_starts(query, papers))


@lru_cache(maxsize=8)
def is_version_1(model: Model) -> bool:
    """Whether it reads the first release's features, which serving still computes."""
    return max(msgspec.json.decode(model.content, type=ModelFile).feature_versions or [1]) == 1


METHOD: Method[ModelParams] = Method(
    "context-fusion",
    "fusion",
    "A learned ranking of what the sentence, the draft and its references propose.",
    ModelParams,
    score,
    needs="passage",
)
