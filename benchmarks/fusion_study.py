"""Trains the bundled models, and measures left-out corpora and ablations.

python -m benchmarks.fusion_study CORPORA QUERIES SCRATCH TASK...

CORPORA has an imported corpus for each name below, and QUERIES their test queries and test papers.
The tasks are bundle:fusion, bundle:context-fusion, leave-out and ablate:CORPUS. Examples are kept
in SCRATCH between runs: empty it when a feature changes.
"""

import gzip
import pickle
import random
import sys
from collections.abc import Callable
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
from citewalk.corpus.view import View
from citewalk.evaluation.contexts.markers import markers_of, sampled
from citewalk.evaluation.measures import estimates
from citewalk.evaluation.query_files import read_identifiers, read_queries
from citewalk.evaluation.seeds.queries import choose_trials
from citewalk.evaluation.training import context_examples, seed_examples
from citewalk.evaluation.training.examples import Example
from citewalk.evaluation.training.fit import fit
from citewalk.operations.messages.evaluate import EvaluationRequest, HiddenQuery

TEST_YEARS = {"hepth": 2002, "aan": 2010}
# By the kind of example and the corpus: how many are made, and how many the bundled model takes.
SEED_MIX = {
    ("seeds", "hepth"): (10_000, 4000),
    ("seeds", "aan"): (10_000, 4000),
    ("seeds", "arxiv96"): (2000, 2000),
    ("seeds", "elife"): (1000, 1000),
}
CONTEXT_MIX = {
    ("contexts", "neurips2025"): (10_000, 5000),
    ("contexts", "elife"): (10_000, 5000),
    ("no-contexts", "neurips2025"): (2000, 2000),
}
BUNDLED_TREES = 300
ABLATION_EXAMPLES, ABLATION_TREES = 2500, 120
TEST_MARKERS = 2000


@dataclass(frozen=True)
class Study:
    corpora: Path
    queries: Path
    scratch: Path

    def snapshot(self, name: str) -> Snapshot:
        return Corpus(self.corpora / name).open()

    def test_papers(self, name: str) -> Numbers:
        path = self.queries / f"{name}.test-papers.txt"
        found = find_papers(self.snapshot(name), read_identifiers(path) if path.exists() else [])
        return numbers(paper for paper in found if paper is not None)

    def kept(self, name: str, make: Callable[[], list[Example]]) -> list[Example]:
        if not (path := self.scratch / f"{name}.examples").exists():
            path.write_bytes(pickle.dumps(make()))
        examples: list[Example] = pickle.loads(path.read_bytes())
        return examples

    def training(self, kind: str, name: str, taken: int) -> list[Example]:
        def make() -> list[Example]:
            count = (SEED_MIX | CONTEXT_MIX)[kind, name][0]
            what = (self.snapshot(name), TEST_YEARS.get(name), self.test_papers(name), count)
            if kind == "seeds":
                return seed_examples.seed_examples(*what, no_progress).training
            full = kind == "contexts"
            return context_examples.context_examples(
                *what, no_progress, with_contexts=full
            ).training

        examples = self.kept(f"{kind}-{name}", make)
        return random.Random(0).sample(examples, min(taken, len(examples)))

    def test(self, name: str) -> list[Example]:
        def make() -> list[Example]:
            snapshot, withheld = self.snapshot(name), self.test_papers(name)
            if name in TEST_YEARS:
                path = self.queries / f"{name}.queries.jsonl"
                queries = read_queries(path, lambda fields: parse(fields, HiddenQuery))
                trials, _ = choose_trials(
                    snapshot, EvaluationRequest(methods=["fusion"], queries=queries)
                )
                return [seed_examples.example_for(snapshot, trial) for trial in trials]
            view = View.present(snapshot).for_testing(withheld)
            markers = sampled(
                [it for it in markers_of(view, withheld) if it.answers], TEST_MARKERS, 0
            )
            return [context_examples.example_for(view, it, training=False) for it in markers]

        return self.kept(f"test-{name}", make)

    def mixed(self, mix: dict[tuple[str, str], tuple[int, int]]) -> list[Example]:
        return [it for source, (_, taken) in mix.items() for it in self.training(*source, taken)]

    def bundle(self, method: str) -> None:
        mix = SEED_MIX if method == "fusion" else CONTEXT_MIX
        trained_on = f"the training periods of {', '.join(sorted({name for _, name in mix}))}"
        model = fit(self.mixed(mix), "bundled", trained_on, trees=BUNDLED_TREES)
        path = Path(str(files("citewalk.methods.fusion") / f"bundled/{method}.json.gz"))
        path.write_bytes(gzip.compress(model.content, mtime=0))
        print(f"Wrote {model.name} to {path}")

    def leave_out(self) -> None:
        for name, overlapping in (("hepth", ("hepth", "arxiv96")), ("aan", ("aan",))):
            mix = {
                source: sizes for source, sizes in SEED_MIX.items() if source[1] not in overlapping
            }
            model, test = fit(self.mixed(mix), "bundled", "", trees=BUNDLED_TREES), self.test(name)
            recall = np.array([example.recall(model) for example in test])
            baseline = np.mean([example.baseline for example in test])
            print(f"{name} left out: {figure(recall)}, {recall.mean() / baseline:.2f} x paperrank")

    def ablate(self, name: str) -> None:
        """Only the model loses the group. Its signals still propose candidates."""
        kind = "seeds" if name in TEST_YEARS else "contexts"
        training, test = self.training(kind, name, ABLATION_EXAMPLES), self.test(name)

        def recall_without(group: str) -> Any:
            features = [it for it in test[0].names if not it.startswith(f"{group}.")]
            model = fit(training, "", "", features=features, trees=ABLATION_TREES)
            return np.array([example.recall(model) for example in test])

        whole = recall_without("")
        ceiling = np.mean([example.cited.sum() / example.answers for example in test])
        print(f"{name}: {figure(whole)} with every group; the candidates hold {ceiling:.3f}")
        for group in dict.fromkeys(name.split(".")[0] for name in test[0].names):
            print(f"  without {group}: {change(recall_without(group) - whole)}", flush=True)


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
