"""Results for other tools: JSON, CSV and TREC files."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from urllib.parse import quote

import msgspec

from citewalk.corpus.arrays import Floats
from citewalk.evaluation.measures import LIST_LENGTH, Estimate
from citewalk.operations.messages.jobs import SUMMARY_FILE


def write_summary(folder: Path, summary: msgspec.Struct) -> None:
    (folder / SUMMARY_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(summary)) + b"\n")


def write_estimates(folder: Path, by_method: Mapping[str, Mapping[str, Estimate]]) -> None:
    rows = (
        (method, measure, it.mean, it.low, it.high, it.queries)
        for method, measures in by_method.items()
        for measure, it in measures.items()
    )
    write_csv(folder / "report.csv", ["method", "measure", "mean", "low", "high", "queries"], rows)


def write_query_measures(
    folder: Path, labels: Sequence[str], by_method: Mapping[str, Mapping[str, Floats]]
) -> None:
    """Each query's value of every measure at 10, and its MRR. One that does not apply is empty."""
    names = [name for name in next(iter(by_method.values())) if re.search(r"@10\b|^mrr$", name)]
    rows = (
        (label, method, *values)
        for method, measures in by_method.items()
        for label, *values in zip(labels, *(measures[name].tolist() for name in names), strict=True)
    )
    write_csv(folder / "rows.csv", ["query", "method", *names], rows)


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(map(_cell, row) for row in rows)


def _cell(value: object) -> object:
    """An id that starts like a formula must stay text in a spreadsheet."""
    if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")):
        return f"'{value}"
    return "" if value != value else value


def write_trec(
    folder: Path,
    labels: Sequence[str],
    answers: Sequence[Sequence[str]],
    runs: Mapping[str, Sequence[Sequence[str]]],
) -> None:
    """Scores are made from ranks, because trec_eval would break true ties its own way."""
    with (folder / "qrels.txt").open("w", encoding="utf-8") as file:
        for label, papers in zip(labels, answers, strict=True):
            file.writelines(f"{_token(label)} 0 {_token(paper)} 1\n" for paper in papers)
    for method, rankings in runs.items():
        with (folder / f"run.{method.replace(':', '_')}.txt").open("w", encoding="utf-8") as file:
            for label, papers in zip(map(_token, labels), rankings, strict=True):
                file.writelines(
                    f"{label} Q0 {_token(paper)} {rank} {LIST_LENGTH + 1 - rank} {method}\n"
                    for rank, paper in enumerate(papers, 1)
                )


def _token(text: str) -> str:
    """TREC's columns end at white space."""
    return re.sub(r"[\s%]", lambda found: quote(found[0]), text)
