"""`citewalk train`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from citewalk.fronts.cli.options import Format, FormatOption
from citewalk.fronts.cli.output import notice, print_json, print_table, progress_display


def train(
    corpus: Annotated[Path, Option(metavar="DIR", envvar="CITEWALK_CORPUS", help="The corpus.")],
    before: Annotated[
        int | None, Option(metavar="YEAR", help="Learn only from the papers of earlier years.")
    ] = None,
    exclude_papers: Annotated[
        Path | None, Option(metavar="FILE", help="Ids, one a line, of papers not to learn from.")
    ] = None,
    queries: Annotated[int, Option(metavar="N", help="The most for each model.")] = 10_000,
    output: FormatOption = Format.TABLE,
) -> None:
    """Learn the fusion models from the corpus's own citations, and keep those that do better."""
    from citewalk.corpus.store import Corpus
    from citewalk.evaluation.query_files import read_identifiers
    from citewalk.evaluation.training import train as training

    excluded = read_identifiers(exclude_papers) if exclude_papers else []
    with progress_display() as progress:
        report = training.train(Corpus(corpus), before, excluded, queries, progress)
    for method, outcome in report.models.items():
        if not outcome.recall_at_10:
            notice(
                f"{method}: {outcome.training_queries} training and {outcome.validation_queries} "
                "validation queries are too few to learn from. Its model stays as it is."
            )
    if "context-fusion" not in report.models:
        notice(
            "context-fusion: the corpus has no citing sentences to learn from. It keeps the "
            "bundled model, which is trained for such corpora too."
        )
    if output is Format.JSON:
        print_json(report)
        return
    for method, outcome in report.models.items():
        if outcome.recall_at_10:
            print_table(
                {"Ranker": "key", "recall@10": "number"},
                ([name, f"{recall:.3f}"] for name, recall in outcome.recall_at_10.items()),
                title=f"{method}, on {outcome.validation_queries:,} validation queries",
            )
        print(f"{method} uses the model {outcome.kept}, in snapshot {report.snapshot}.")
