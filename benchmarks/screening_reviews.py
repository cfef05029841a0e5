"""Labelled reviews in SYNERGY's layout, the measures of a screening, and ASReview's screenings."""

import csv
import gzip
import hashlib
import json
import subprocess
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

RECALL = 0.95


@dataclass(frozen=True)
class Review:
    name: str
    ids: list[str]
    titles: list[str]
    abstracts: list[str]
    labels: NDArray[np.bool_]

    @classmethod
    def read(cls, folder: Path) -> "Review":
        """From a folder with works.jsonl.gz and labels.csv."""
        with gzip.open(folder / "works.jsonl.gz") as lines:
            works = {work["id"]: work for work in map(json.loads, lines)}
        with (folder / "labels.csv").open(encoding="utf-8") as file:
            included = {
                it["openalex_id"] for it in csv.DictReader(file) if int(it["label_included"])
            }
        return cls(
            folder.name,
            [it.rpartition("/")[2] for it in works],
            [it["title"] or "" for it in works.values()],
            [_abstract(it["abstract_inverted_index"] or {}) for it in works.values()],
            np.array([it in included for it in works]),
        )

    def start(self, seed: int) -> list[int]:
        """One included and one excluded record, drawn at random."""
        random = np.random.default_rng([zlib.crc32(self.name.encode()), seed])
        return [int(random.choice(np.flatnonzero(self.labels == it))) for it in (True, False)]

    def measures(self, order: list[int]) -> tuple[float, float]:
        """The loss, and the share of all records read at 95% recall. The start counts as read."""
        read = self.labels[order]
        loss = np.cumsum(~read)[read].mean() / np.sum(~self.labels)
        enough = np.flatnonzero(read)[int(np.ceil(RECALL * self.labels.sum())) - 1] + 1
        return float(loss), float(enough / len(self.labels))


def asreview_orders(review: Review, seeds: range, python: Path, cache: Path) -> list[list[int]]:
    """The order in which ASReview reads the records from each start, until all are found."""
    task = {
        "titles": review.titles,
        "abstracts": review.abstracts,
        "labels": review.labels.astype(int).tolist(),
        "starts": [review.start(seed) for seed in seeds],
    }
    given = json.dumps(task).encode()
    saved = cache / f"asreview-{hashlib.sha256(given).hexdigest()[:16]}.json"
    if not saved.exists():
        script = Path(__file__).with_name("screening_asreview.py")
        saved.write_bytes(subprocess.check_output([python, "-I", script], input=given))
    orders: list[list[int]] = json.loads(saved.read_bytes())
    return orders


def _abstract(places: dict[str, list[int]]) -> str:
    words = sorted((place, word) for word, own in places.items() for place in own)
    return " ".join(word for _, word in words)
