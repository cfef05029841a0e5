"""Trains the bundled model for sentences, and measures left-out corpora and ablations.

python -m benchmarks.context_study CORPORA QUERIES SCRATCH TASK...

CORPORA has the imported corpora neurips2025 and elife, and QUERIES their lists of test papers.
Examples and models are kept in SCRATCH between runs: empty it when a feature changes. The tasks:

bundle            writes the model with its calibrator
calibrate:FILE    writes the other methods' calibrators; FILE is a gzipped model of version 1
leave-out:CORPUS  measures the confidence of a model and calibrator that never saw the corpus
ablate:CORPUS     leaves out each group of features, on validation papers
abstracts:CORPUS  measures recall where every paper has an abstract, and there are no sentences
"""

import gzip
import pickle
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec
import numpy as np

from citewalk.core.progress import no_progress
from citewalk.corpus.arrays import Floats, Mask, Numbers, numbers
from citewalk.corpus.lookup import find_papers
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.store import Corpus
from citewalk.corpus.text.texts import PaperText
from citewalk.corpus.view import View
from citewalk.evaluation.contexts.calibration import Judged, calibration_of
from citewalk.evaluation.contexts.markers import markers_of, sampled, with_its_group
from citewalk.evaluation.query_files import read_identifiers
from citewalk.evaluation.training.context_calibration import (
    JudgedList,
    Scorer,
    fit_calibrator,
    held_out,
    judged_lists,
)
from citewalk.evaluation.training.context_examples import (
    Fold,
    answerable,
    folds_of,
    questions,
    training_examples,
    validation_example,
)
from citewalk.evaluation.training.examples import Example
from citewalk.evaluation.training.fit import fit
from citewalk.methods.fusion.context_confidence import Calibrator, with_calibrator
from citewalk.methods.fusion.context_fusion import score_with
from citewalk.methods.fusion.model import Model, bundled_model
from citewalk.methods.registry import choose_for_context

T = TypeVar("T")


class Source(NamedTuple):
    """Where some training examples come from, and how many."""

    corpus: str
    markers: int
    with_sentences: bool = True
    in_time: bool = False
    """Whether a marker sees only earlier years."""
    abstracts_only: bool = False


MIX = (
    Source("neurips2025", 5400),
    Source("neurips2025", 3000, with_sentences=False),
    Source("elife", 1800),
    Source("elife", 1200, in_time=True),
    Source("elife", 1500, with_sentences=False),
    Source("elife", 900, with_sentences=False, abstracts_only=True),
)
CALIBRATION_MARKERS = {"neurips2025": 1100, "elife": 2000}
TEST_MARKERS = {"neurips2025": 1600, "elife": 1600}
BUNDLED_TREES, LEFT_OUT_TREES = 400, 120
ABLATION_EXAMPLES, ABLATION_TREES, ABLATION_MARKERS = 2500, 100, 1000
BUNDLED = Path(str(files("citewalk.methods.fusion") / "bundled"))


@dataclass(frozen=True)
class Study:
    corpora: Path
    queries: Path
    scratch: Path

    def snapshot(self, name: str) -> Snapshot:
        return _opened(self.corpora / name)

    def test_papers(self, name: str) -> Numbers:
        listed = read_identifiers(self.queries / f"{name}.test-papers.txt")
        return numbers(it for it in find_papers(self.snapshot(name), listed) if it is not None)

    def folds(self, name: str, *, in_time: bool = False) -> list[Fold]:
        return folds_of(self.snapshot(name), None, self.test_papers(name), in_time=in_time)

    def kept(self, name: str, make: Callable[[], T]) -> T:
        if not (path := self.scratch / f"{name}.pickle").exists():
            path.write_bytes(pickle.dumps(make()))
        found: T = pickle.loads(path.read_bytes())
        return found

    def training(self, source: Source) -> list[Example]:
        return self.kept("-".join(map(str, source)), partial(self._training, source))

    def _training(self, source: Source) -> list[Example]:
        validation = self.folds(source.corpus)[-1].validation
        folds = [it for it in self.folds(source.corpus, in_time=source.in_time) if len(it.training)]
        examples: list[Example] = []
        for view, papers, _ in folds:
            seen = replace(view, with_sentences=source.with_sentences)
            examples += training_examples(
                with_abstracts_only(seen) if source.abstracts_only else seen,
                np.setdiff1d(papers, validation),
                source.markers // len(folds),
                "",
                no_progress,
            )
        return examples

    def model(self, corpora: list[str], trees: int) -> Model:
        def make() -> bytes:
            examples = [
                it for source in MIX if source.corpus in corpora for it in self.training(source)
            ]
            trained_on = f"the training papers of {' and '.join(corpora)}"
            return fit(examples, "bundled", trained_on, trees=trees).content

        return Model(self.kept(f"model-{'-'.join(corpora)}", make))

    def calibrator(
        self,
        corpora: list[str],
        score: Scorer,
        cases: tuple[bool, ...] = (True, False),
        *,
        by_rank: bool = False,
        share: float = 1,
    ) -> Calibrator:
        """Fitted on validation papers. `cases` says whether views have sentences."""
        lists: list[JudgedList] = []
        for name in corpora:
            view, _, papers = self.folds(name)[-1]
            for seen in (replace(view, with_sentences=it) for it in cases):
                count = round(CALIBRATION_MARKERS[name] * share)
                lists += judged_lists(seen, held_out(seen, papers, count), score)
        of_a_list, of_a_paper = list(lists[0].evidence.of_list), ["constant", "level", "odds"]
        if by_rank:
            # The level of a word search's scores follows the sizes of the text and the corpus.
            of_a_list.remove("level")
            of_a_paper = ["constant", "odds", "rank", "best_match", "has_name", "citations"]
        return fit_calibrator(
            lists, Calibrator(*(dict.fromkeys(it, 0.0) for it in (of_a_list, of_a_paper)))
        )

    def bundle(self) -> None:
        corpora = sorted(CALIBRATION_MARKERS)
        model = self.model(corpora, BUNDLED_TREES)
        model = with_calibrator(model, self.calibrator(corpora, partial(score_with, model)))
        (BUNDLED / "context-fusion.json.gz").write_bytes(gzip.compress(model.content, mtime=0))
        print(f"Wrote {model.name} to {BUNDLED}")

    def calibrate(self, released: str) -> None:
        model, corpora = (
            Model(gzip.decompress(Path(released).read_bytes())),
            sorted(CALIBRATION_MARKERS),
        )
        found = {"context-fusion": self.calibrator(corpora, partial(score_with, model), share=0.4)}
        for choice in choose_for_context(["bm25", "naive-bayes", "rocchio"], {}):
            cases = (True, False) if choice.name == "bm25" else (True,)
            found[choice.name] = self.calibrator(
                corpora, choice.score, cases, by_rank=True, share=0.6
            )
        (BUNDLED / "calibrators.json").write_bytes(
            msgspec.json.format(msgspec.json.encode(found)) + b"\n"
        )

    def leave_out(self, name: str) -> None:
        others = [it for it in CALIBRATION_MARKERS if it != name]
        score = partial(score_with, self.model(others, LEFT_OUT_TREES))
        calibrator, papers = self.calibrator(others, score), self.test_papers(name)
        for with_sentences in (True, False):
            view = replace(View.present(self.snapshot(name)), with_sentences=with_sentences)
            view = view.for_testing(papers)
            drawn = sampled(markers_of(view, papers), TEST_MARKERS[name], 0)
            places = [own for it in drawn if (own := with_its_group(view, it)).number == it.number]
            lists = judged_lists(view, questions(view, places), score)
            judged = [
                Judged(calibrator.chances(it.evidence).tolist(), it.cited.tolist()) for it in lists
            ]
            found = msgspec.json.encode(calibration_of(judged)).decode()
            print(f"{name} left out, {with_sentences=}: {found}", flush=True)

    def ablate(self, name: str) -> None:
        """Only the model loses the group. Its signals still propose candidates."""
        source = next(it for it in MIX if it.corpus == name)
        training = self.training(source)[:ABLATION_EXAMPLES]
        view, _, papers = self.folds(name)[-1]
        asked = list(questions(view, answerable(view, papers, ABLATION_MARKERS)))
        examples = [validation_example(view, question) for question in asked]
        several = np.array([bool(it.query.passage.other_markers) for it in asked])

        def recall_without(group: str) -> Floats:
            features = [it for it in examples[0].names if not it.startswith(f"{group}.")]
            model = fit(training, "", "", features=features, trees=ABLATION_TREES)
            return np.array([example.recall(model) for example in examples])

        whole = recall_without("")
        held = np.array([example.cited.sum() / example.answers for example in examples])
        print(f"{name}, all markers and those among several: {_both(whole, several)}")
        print(f"  the candidates hold {_both(held, several)}")
        for group in ("citers", "citing", "draft", "markers", "names", "title"):
            print(f"  without {group}: {_both(recall_without(group) - whole, several)}", flush=True)

    def abstracts(self, name: str) -> None:
        papers = self.test_papers(name)
        view = replace(View.present(self.snapshot(name)), with_sentences=False).for_testing(papers)
        view, model = with_abstracts_only(view), bundled_model("context-fusion")
        asked = questions(view, answerable(view, papers, TEST_MARKERS[name]))
        examples = [validation_example(view, question) for question in asked]
        ours, theirs = np.array([(it.recall(model), it.baseline) for it in examples]).T
        print(
            f"{name}, {len(examples)} markers: context-fusion {_mean(ours)}, bm25 {_mean(theirs)}"
        )


def _mean(values: Floats) -> str:
    return f"{values.mean():.3f} ±{1.96 * values.std(ddof=1) / np.sqrt(len(values)):.3f}"


def _both(values: Floats, several: Mask) -> str:
    return f"{_mean(values)}, {_mean(values[several])}"


@cache
def _opened(folder: Path) -> Snapshot:
    return Corpus(folder).open()


def with_abstracts_only(view: View) -> View:
    """Like a harvest, in which the papers to find have abstracts and references."""
    texts, papers = view.snapshot.text.texts, view.papers()
    [abstracts] = texts.of_papers(papers, [PaperText.ABSTRACT])
    is_bare = texts.offsets[abstracts + 1] == texts.offsets[abstracts]
    return replace(view, withheld=np.union1d(view.withheld, papers[is_bare]))


def main(corpora: str, queries: str, scratch: str, *tasks: str) -> None:
    study = Study(Path(corpora), Path(queries), Path(scratch))
    actions: dict[str, Callable[..., None]] = {
        "bundle": study.bundle,
        "calibrate": study.calibrate,
        "leave-out": study.leave_out,
        "ablate": study.ablate,
        "abstracts": study.abstracts,
    }
    for task in tasks:
        action, *arguments = task.split(":", 1)
        actions[action](*arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])
