"""`citewalk train`: fit each model, and keep it if it beats the bundled and current ones."""

from collections.abc import Callable, Sequence
from statistics import mean

import numpy as np
from msgspec import Struct

from citewalk.core.progress import Progress, no_progress
from citewalk.core.validation import check_range
from citewalk.corpus.lookup import require_papers
from citewalk.corpus.store import Corpus
from citewalk.evaluation.training.context_calibration import calibrated
from citewalk.evaluation.training.context_examples import context_examples
from citewalk.evaluation.training.examples import Examples
from citewalk.evaluation.training.fit import SETTINGS, TEXT_SETTINGS, fit
from citewalk.evaluation.training.seed_examples import seed_examples
from citewalk.evaluation.training.text_examples import text_examples
from citewalk.methods.fusion.context_fusion import is_version_1
from citewalk.methods.fusion.fusion import MEANING_MODEL, SEEDS_MODEL, TEXT_MODEL, text_model
from citewalk.methods.fusion.model import ModelParams, bundled_model, model_for

LEAST_TRAINING_QUERIES = 100
LEAST_VALIDATION_QUERIES = 10


class Outcome(Struct, kw_only=True):
    training_queries: int
    validation_queries: int
    recall_at_10: dict[str, float]
    """Of each model and a single method. Empty if nothing was trained."""
    kept: str
    """The name of the model that the corpus now uses."""


class TrainingReport(Struct, frozen=True):
    snapshot: str
    models: dict[str, Outcome]


def train(
    corpus: Corpus,
    before: int | None,
    exclude: Sequence[str],
    queries: int,
    progress: Progress = no_progress,
) -> TrainingReport:
    check_range("--before", before, 2, 9999)
    check_range("--queries", queries, LEAST_TRAINING_QUERIES, 1_000_000)
    snapshot = corpus.open()
    excluded = np.unique(require_papers(snapshot, exclude, "These excluded papers are"))
    trained_on = f"snapshot {snapshot.id}, before {before or 'now'}, less {len(excluded)} papers"

    makers: dict[str, tuple[Callable[..., Examples], str]] = {
        SEEDS_MODEL: (seed_examples, "paperrank"),
        text_model(snapshot): (text_examples, "text-bm25"),
    }
    if len(snapshot.text.texts.cited):
        makers["context-fusion"] = (context_examples, "bm25")
    outcomes = {}
    # The model for text that is not in use now stays, for a machine with or without the extra.
    kept = {
        name: snapshot.array(f"models.{name}").tobytes()
        for name in (TEXT_MODEL, MEANING_MODEL)
        if name not in makers and f"models.{name}" in snapshot
    }
    for method, (make, baseline) in makers.items():
        examples = make(snapshot, before, excluded, queries, progress)
        useful = [example for example in examples.training if example.cited.any()]
        enough = len(examples.validation) >= LEAST_VALIDATION_QUERIES
        enough &= len(useful) >= LEAST_TRAINING_QUERIES
        # The first wins a tie, and stays if there is too little to learn from.
        models = {"bundled": bundled_model(method)}
        if f"models.{method}" in snapshot:
            current = model_for(snapshot, method, ModelParams())
            # Such a model still serves, though the examples lack the features to compare it by.
            stays = not enough and make is context_examples and is_version_1(current)
            if stays or not (useful and current.why_unusable(useful[0].names)):
                models = {"current": current} | models
        recall, best = {}, next(iter(models))
        if enough:
            settings = TEXT_SETTINGS if make is text_examples else SETTINGS
            models["trained"] = fit(useful, "trained", trained_on, progress, settings=settings)
            recall = {
                name: mean(it.recall(model) for it in examples.validation)
                for name, model in models.items()
            }
            best = max(recall, key=recall.__getitem__)
            recall[baseline] = mean(example.baseline for example in examples.validation)
            if best == "trained" and make is context_examples:
                models[best] = calibrated(models[best], snapshot, before, excluded, progress)
        if best != "bundled":
            kept[method] = models[best].content
        outcomes[method] = Outcome(
            training_queries=len(useful),
            validation_queries=len(examples.validation),
            recall_at_10=recall,
            kept=models[best].name,
        )
    return TrainingReport(corpus.set_models(snapshot, kept), outcomes)
