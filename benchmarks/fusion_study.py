"""Trains the bundled models of `fusion`, and measures left-out corpora and ablations.

python -m benchmarks.fusion_study CORPORA QUERIES SCRATCH TASK...

CORPORA has an imported corpus for each name below, and QUERIES their test queries and test papers.
For `fusion-meaning`, the corpora of its mix need embeddings. The tasks are bundle:MODEL,
leave-out:MODEL:CORPUS and ablate:MODEL:CORPUS. Examples are kept in SCRATCH between runs: empty it
when a feature changes.
"""

import gzip
import pickle
import random
import sys
from collections.abc import Callable, Collection
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from citewalk.core.progress import no_progress
from citewalk.core.validation import parse
from citewalk.corpus.arrays import Numbers, numbers
from citewalk.corpus.lookup import find_papers
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.store import Corpus
from citewalk.evaluation.measures import estimates
from citewalk.evaluation.query_files import read_identifiers, read_queries
from citewalk.evaluation.seeds.queries import Trial, choose_trials
from citewalk.evaluation.seeds.query_text import WHOLE_TEXT, query_text
from citewalk.evaluation.training import seed_examples, text_examples
from citewalk.evaluation.training.examples import Example
from citewalk.evaluation.training.fit import SETTINGS, TEXT_SETTINGS, fit
from citewalk.methods.fusion.fusion import MEANING_MODEL, SEEDS_MODEL, TEXT_MODEL
from citewalk.methods.fusion.model import Model
from citewalk.operations.messages.evaluate import EvaluationRequest, HiddenQuery

TEST_YEARS = {"hepth": 2002, "aan": 2010, "ieeevis": 2019}
OVERLAPPING = {"hepth": "arxiv96"}
WITH_EMBEDDINGS = {"hepth": 8000, "ieeevis": 4000, "aan": 2500}
MIXES = {
    SEEDS_MODEL: {"hepth": 4000, "aan": 4000, "arxiv96": 2000, "elife": 1000},
    TEXT_MODEL: WITH_EMBEDDINGS | {"arxiv96": 1000, "elife": 1000, "neurips2025": 1200},
    MEANING_MODEL: WITH_EMBEDDINGS,
}
"""For each bundled model, the most queries that it takes from each corpus."""
BUNDLED_TREES = {SEEDS_MODEL: 300, TEXT_MODEL: 400, MEANING_MODEL: 400}
ABLATION_EXAMPLES, ABLATION_TREES = 2500, 120
TEST_SEEDS = (0, 1, 3, None)


@dataclass(frozen=True)
class Study:
    corpora: Path
    queries: Path
    scratch: Path

    def snapshot(self, corpus: str) -> Snapshot:
        return Corpus(self.corpora / corpus).open()

    def kept(self, name: str, make: Callable[[], list[Example]]) -> list[Example]:
        if not (path := self.scratch / f"{name}.examples").exists():
            path.write_bytes(pickle.dumps(make()))
        examples: list[Example] = pickle.loads(path.read_bytes())
        return examples

    def training(self, model: str, corpus: str) -> list[Example]:
        """The two models for text share their examples."""
        make = seed_examples.seed_examples if model == SEEDS_MODEL else text_examples.text_examples
        asked = (TEST_YEARS.get(corpus), self._test_papers(corpus), MIXES[model][corpus])
        return self.kept(
            f"{make.__name__}-{corpus}",
            lambda: make(self.snapshot(corpus), *asked, no_progress).training,
        )

    def tests(self, model: str, corpus: str) -> dict[str, list[Example]]:
        """The test queries' examples, by what they are given."""
        snapshot = self.snapshot(corpus)

        def from_seeds() -> list[Example]:
            trials = self._trials(corpus, "queries")
            return [seed_examples.example_for(snapshot, it) for it in trials]

        def from_text(seeds: int | None) -> Callable[[], list[Example]]:
            return lambda: [
                text_examples.example_for(snapshot, it, query_text(snapshot, it.paper, WHOLE_TEXT))
                for it in self._trials(corpus, "text-queries", max_seeds=seeds, with_text=True)
            ]

        if model == SEEDS_MODEL:
            return {"all seeds": self.kept(f"test-{corpus}", from_seeds)}
        kind = "meaning" if snapshot.vectors else "text"
        return {
            f"text and {'all' if seeds is None else seeds} seeds": self.kept(
                f"test-{corpus}-{kind}-{seeds}", from_text(seeds)
            )
            for seeds in TEST_SEEDS
        }

    def bundle(self, model: str) -> None:
        fitted = self._fit_mix(model, ())
        path = Path(str(files("citewalk.methods.fusion") / f"bundled/{model}.json.gz"))
        path.write_bytes(gzip.compress(fitted.content, mtime=0))
        print(f"Wrote {fitted.name} to {path}")

    def leave_out(self, model: str, corpus: str) -> None:
        fitted = self._fit_mix(model, (corpus, OVERLAPPING.get(corpus, "")))
        for given, test in self.tests(model, corpus).items():
            print(f"{model}, {corpus} left out, {given}: {figure(recalls(fitted, test))}")

    def ablate(self, model: str, corpus: str) -> None:
        """Only the model loses the group. Its signals still propose candidates."""
        training = self.training(model, corpus)
        training = random.Random(0).sample(training, min(ABLATION_EXAMPLES, len(training)))
        test = [it for examples in self.tests(model, corpus).values() for it in examples]
        names = _features(model, training)

        def recall_without(group: str) -> Any:
            features = [it for it in names if not it.startswith(f"{group}.")]
            return recalls(_fit(model, training, "", features, ABLATION_TREES), test)

        whole = recall_without("")
        ceiling = np.mean([example.cited.sum() / example.answers for example in test])
        print(f"{corpus}: {figure(whole)} with every group; the candidates hold {ceiling:.3f}")
        for group in dict.fromkeys(name.split(".")[0] for name in names):
            print(f"  without {group}: {change(recall_without(group) - whole)}", flush=True)

    def _fit_mix(self, model: str, left_out: Collection[str]) -> Model:
        corpora = [corpus for corpus in MIXES[model] if corpus not in left_out]
        examples = [it for corpus in corpora for it in self.training(model, corpus)]
        trained_on = f"the training periods of {', '.join(sorted(corpora))}"
        return _fit(model, examples, trained_on, _features(model, examples), BUNDLED_TREES[model])

    def _test_papers(self, corpus: str) -> Numbers:
        path = self.queries / f"{corpus}.test-papers.txt"
        found = find_papers(self.snapshot(corpus), read_identifiers(path) if path.exists() else [])
        return numbers(paper for paper in found if paper is not None)

    def _trials(self, corpus: str, kind: str, **options: Any) -> list[Trial]:
        path = self.queries / f"{corpus}.{kind}.jsonl"
        queries = read_queries(path, lambda fields: parse(fields, HiddenQuery))
        request = EvaluationRequest(methods=["fusion"], queries=queries, **options)
        return choose_trials(self.snapshot(corpus), request)[0]


def _features(model: str, examples: list[Example]) -> list[str]:
    """Those of embeddings come last, so examples with and without them agree on the rest."""
    return [it for it in examples[0].names if model == MEANING_MODEL or "meaning." not in it]


def _fit(
    model: str, examples: list[Example], trained_on: str, features: list[str], trees: int
) -> Model:
    settings = SETTINGS if model == SEEDS_MODEL else TEXT_SETTINGS
    return fit(examples, "bundled", trained_on, features=features, trees=trees, settings=settings)


def recalls(model: Model, examples: list[Example]) -> Any:
    return np.array([example.recall(model) for example in examples])


def change(gaps: Any) -> str:
    return f"{gaps.mean():+.3f} ±{1.96 * gaps.std(ddof=1) / np.sqrt(len(gaps)):.3f}"


def figure(values: Any) -> str:
    estimate = estimates({"": values})[""]
    return f"{estimate.mean:.3f} ±{estimate.margin:.3f}"


def main(corpora: str, queries: str, scratch: str, *tasks: str) -> None:
    study = Study(Path(corpora), Path(queries), Path(scratch))
    actions: dict[str, Callable[..., None]] = {
        "bundle": study.bundle,
        "leave-out": study.leave_out,
        "ablate": study.ablate,
    }
    for task in tasks:
        action, *arguments = task.split(":")
        actions[action](*arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])
