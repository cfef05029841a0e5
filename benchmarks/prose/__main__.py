"""Measures an audit's checks of prose, `misfit` and `uncited`, by swapping and removing markers.

python -m benchmarks.prose CORPORA SOURCES QUERIES ARTICLES KIND [--bundle]

CORPORA has `elife` and `neurips2025` imported, SOURCES has NAME/contexts.jsonl.gz, QUERIES has
NAME.test-papers.txt, and ARTICLES has whole articles. Models are fitted on other citing papers than
the test papers. `--bundle` stores the one that is fitted on both corpora.
"""

import argparse
import random
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from benchmarks.prose.articles import article_draft, read_articles
from benchmarks.prose.drafts import Draft, draft_of, rows_by_paper
from benchmarks.prose.fitting import FAULTS, RATES, Sample, examples, fit
from citewalk._native import Deadline
from citewalk.corpus.arrays import numbers
from citewalk.corpus.lookup import find_papers
from citewalk.corpus.store import Corpus
from citewalk.corpus.view import View
from citewalk.methods.prose import checks
from citewalk.methods.prose.checks import Regression

CORPORA = ("elife", "neurips2025")
TRAINING_PAPERS = 600
ARTICLE_REPEATS = 20
ANY_SCORE = 1e9


def samples(given: argparse.Namespace, name: str) -> dict[str, Sample]:
    snapshot = Corpus(given.corpora / name).open()
    test = (given.queries / f"{name}.test-papers.txt").read_text().split()
    articles = list(read_articles(given.articles))
    dois = [it.work.doi for it in articles if it.work.doi]
    withheld = numbers(it for it in find_papers(snapshot, test + dois) if it is not None)
    others = snapshot.ids.take(np.setdiff1d(snapshot.text.texts.citing, withheld))
    training = random.Random(0).sample(others, TRAINING_PAPERS)
    rows = rows_by_paper(given.sources / name / "contexts.jsonl.gz", {*test, *training})

    def sample(view: View, citing: list[str]) -> Sample:
        strangers = snapshot.text.texts.cited[view.text.contexts()].tolist()
        return Sample(view, [draft_of(view, rows[it]) for it in citing if it in rows], strangers)

    tested = sample(View.present(snapshot).for_testing(withheld), test)
    trained = numbers(it for it in find_papers(snapshot, training) if it is not None)
    whole = [article_draft(tested.view, it) for it in articles]
    return {
        "training": sample(tested.view.for_testing(trained), training),
        "test": tested,
        "without sentences": replace(tested, view=replace(tested.view, with_sentences=False)),
        "excerpts": tested.excerpts(),
        "whole articles": replace(tested, drafts=whole * ARTICLE_REPEATS),
    }


def judged(
    kind: str, view: View, draft: Draft, models: dict[str, Regression]
) -> Iterator[tuple[str, object]]:
    """Each model's name with each of its findings, by the functions that an audit calls."""
    sentences = draft.as_seen()
    if kind == "uncited":
        for name, model in models.items():
            found = checks.uncited_claims(view, sentences, model, Deadline())
            yield from ((name, place) for _, place in found)
        return
    # The features are slow, so one pass lets every citation through for all the models.
    for _, place, it in checks.misfits(view, sentences, Regression({}, -ANY_SCORE), Deadline()):
        key = place, it.marker.offset, it.paper
        yield from ((name, key) for name in models if models[name].margin(it.features) > 0)


def report(kind: str, title: str, sample: Sample, models: dict[str, Regression]) -> None:
    references = sum(len(it.references) for it in sample.drafts)
    cells = {name: [title, name] for name in models}
    for fault in ("", *FAULTS[kind]):
        rng, planted = random.Random(1), 0
        right, found = dict.fromkeys(models, 0), dict.fromkeys(models, 0)
        for draft in sample.drafts:
            changed, faults = sample.planted(draft, fault, RATES[kind] * bool(fault), rng)
            planted += len(faults)
            for name, key in judged(kind, sample.view, changed, models):
                found[name] += 1
                right[name] += key in faults
        for name, count in found.items():
            cells[name].append(
                f"{right[name] / max(count, 1):.2f} of {count}, {right[name] / planted:.3f}"
                if fault
                else f"{100 * count / references:.2f}"
            )
    for row in cells.values():
        print(f"| {' | '.join(row)} |", flush=True)


def bundle(kind: str, model: Regression) -> None:
    path = Path(checks.__file__).with_name("weights.json")
    content = msgspec.json.encode(msgspec.json.decode(path.read_bytes()) | {kind: model})
    path.write_bytes(msgspec.json.format(content) + b"\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for folder in ("corpora", "sources", "queries", "articles"):
        parser.add_argument(folder, type=Path)
    parser.add_argument("kind", choices=FAULTS)
    parser.add_argument("--bundle", action="store_true")
    given = parser.parse_args()
    kind, sampled = given.kind, {name: samples(given, name) for name in CORPORA}
    sets = {name: examples(kind, it.pop("training")) for name, it in sampled.items()}
    both = list(sets.values())
    model = fit(both)
    models = {"bundled": model, "strict": model.strict()}
    if given.bundle:
        bundle(kind, model)
    groups = dict.fromkeys(name.split(".")[0] for name in model.weights)
    ablated = {f"without {group}": fit(both, without=group) for group in groups}

    print("| drafts | model | untouched: findings in 100 references |", end="")
    print(*(f" {it}: precision of findings, recall |" for it in FAULTS[kind]), sep="")
    for name, other in zip(CORPORA, CORPORA[::-1], strict=True):
        alone = fit([sets[other]])
        foreign = {"other corpus": alone, "other corpus, strict": alone.strict()}
        for title, sample in sampled[name].items():
            compared = models | foreign | ablated if title == "test" else models
            report(kind, f"{name}, {title}", sample, compared)


if __name__ == "__main__":
    main()
