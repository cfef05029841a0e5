"""The chance that a suggested paper is the one to cite.

It is the product of two logistic regressions: that the corpus has a paper to cite at all, and that
it is this one if so. They read a list's scores and not its method's features, so they suit any
method that they have been fitted for.
"""

from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec import Struct

from citewalk.core.errors import CorpusError
from citewalk.corpus.arrays import Floats, Numbers, Sparse
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.text.texts import PaperText
from citewalk.corpus.view import View
from citewalk.methods.base import Params, spread
from citewalk.methods.fusion.context_terms import absent_idf, passage_terms
from citewalk.methods.fusion.model import Model, ModelParams, model_for
from citewalk.methods.fusion.signals import best
from citewalk.methods.query import Query

COMPARED = 50
CITERS_READ = 30
PRIOR_REFERENCES = 20
USUAL_REFERENCES = 35


class Evidence(NamedTuple):
    """Features by name, of a whole list and of each of its papers."""

    of_list: dict[str, float]
    of_papers: dict[str, Floats]


class Calibrator(Struct, frozen=True):
    """The weights of both regressions, by feature. A feature that has none is not used."""

    in_corpus: dict[str, float]
    this_paper: dict[str, float]

    def chances(self, found: Evidence) -> Floats:
        features: dict[str, float | Floats] = {**found.of_list, **found.of_papers}
        chances = np.ones(len(found.of_papers["rank"]))
        for weights in (self.in_corpus, self.this_paper):
            if unknown := weights.keys() - features.keys():
                raise CorpusError(
                    f"The model's confidence needs the feature {min(unknown)}. Upgrade citewalk, "
                    "or replace the model with `citewalk train`."
                )
            odds = sum(weight * features[name] for name, weight in weights.items())
            chances *= (1 + np.tanh(np.asarray(odds) / 2)) / 2
        return chances


class _Calibrated(Struct):
    """What a model's file may hold besides its trees."""

    calibrator: Calibrator | None = None


def calibrator_for(snapshot: Snapshot, method: str, params: Params) -> Calibrator | None:
    """A model's own, or else the one that is bundled for its method, if any."""
    own = isinstance(params, ModelParams) and calibrator_of(model_for(snapshot, method, params))
    return own or bundled_calibrators().get(method)


@lru_cache(maxsize=8)
def calibrator_of(model: Model) -> Calibrator | None:
    try:
        return msgspec.json.decode(model.content, type=_Calibrated).calibrator
    except ValueError as error:
        raise CorpusError(f"The model is damaged ({error}). Run `citewalk train`.") from None


def with_calibrator(model: Model, calibrator: Calibrator) -> Model:
    fields = msgspec.json.decode(model.content) | {"calibrator": calibrator}
    return Model(msgspec.json.encode(fields))


@cache
def bundled_calibrators() -> dict[str, Calibrator]:
    """By method. That of `context-fusion` is for models with version 1 of its features."""
    content = (files(__package__) / "bundled/calibrators.json").read_bytes()
    return msgspec.json.decode(content, type=dict[str, Calibrator])


def evidence(view: View, query: Query, allowed: Sparse, listed: Sparse) -> Evidence:
    """`allowed` has the scores of all that could have been listed, had there been no filters."""
    leaders = best(allowed, COMPARED, query.seeds.numbers)
    level = leaders.values[0] + np.log(np.exp(leaders.values - leaders.values[0]).sum())

    def odds(scores: Floats) -> Floats:
        """The logit of each score's share in a softmax over the leaders."""
        shares = np.exp(scores - level).clip(1e-6, 0.99)
        logits: Floats = np.log(shares / (1 - shares))
        return logits

    asked, index = passage_terms(view, query), view.text.search
    focus, unknown = asked.row("focus"), asked.unknown[asked.parts.index("focus")]
    weights = focus * index.idf(asked.terms)
    whole = weights.sum() + unknown * absent_idf(index) or 1
    matched = weights @ (index.counts(asked.terms, leaders.numbers[:5]) > 0)
    known = weights @ (index.frequencies(asked.terms) > 0)
    covered = coverage(view, leaders.numbers[:10])
    of_list = {
        "constant": 1,
        "coverage": np.log(covered / (1 - covered)),
        "level": np.arcsinh(level / 3),
        "first_odds": odds(leaders.values[:1])[0],
        "best_match": matched.max() / whole,
        "unknown_words": 1 - known / whole,
        "citations": np.log1p(view.citers.degrees(leaders.numbers[:5])).mean(),
        "has_sentences": view.text.sentences.size > 0,
        "has_abstract": len(query.about.title) + len(query.about.abstract) > 20,
        "has_name": asked.name_terms > 0,
    }
    ahead = (leaders.values > listed.values[:, None]).sum(axis=1)
    return Evidence(
        {name: float(value) for name, value in of_list.items()},
        {"odds": odds(listed.values), "rank": np.log1p(ahead)},
    )


def coverage(view: View, papers: Numbers) -> float:
    """The share of a new paper's references that the corpus would have, around these papers.

    It is measured on the papers that cite them, as Good and Turing would: a reference counts if
    the corpus would know it without that one citation.
    """
    texts = view.snapshot.text.texts
    citers = best(spread(Sparse.ones(papers), view.citers), CITERS_READ).numbers
    cited = view.references.entries(citers)[1]
    distinct, times = np.unique(cited, return_counts=True)
    is_known = view.citers.degrees(distinct) > 1
    rest = distinct[~is_known]
    [abstracts] = texts.of_papers(rest, [PaperText.ABSTRACT])
    has_abstract = texts.offsets[abstracts + 1] > texts.offsets[abstracts]
    is_known[~is_known] = has_abstract | (view.snapshot.references.degrees(rest) > 0)
    total = len(cited) + (view.outside.of_paper.degrees(citers).sum() if view.outside else 0)
    # Many corpora keep only the references that they hold, which says nothing of the rest.
    total = max(total, USUAL_REFERENCES * len(citers))
    return float((times[is_known].sum() + PRIOR_REFERENCES / 2) / (total + PRIOR_REFERENCES))
