"""Degrees and clustering of imported corpora: python -m benchmarks.synthetic.shape CORPUS..."""

from pathlib import Path

import numpy as np
import typer
from numpy.typing import NDArray

from citewalk.corpus.snapshot import ENTITY_KINDS, Snapshot
from citewalk.corpus.store import Corpus

SAMPLED_PAPERS = 50_000


def clustering(snapshot: Snapshot) -> float:
    """The mean local coefficient of papers with two links or more, or of a sample of them."""
    offsets, targets = snapshot.array("links.offsets"), snapshot.array("links.targets")
    papers = np.flatnonzero(np.diff(offsets) > 1)
    shares, is_near = [], np.zeros(snapshot.size, bool)
    for paper in np.random.default_rng(0).permutation(papers)[:SAMPLED_PAPERS]:
        near = targets[offsets[paper] : offsets[paper + 1]]
        is_near[near] = True
        closed = is_near[snapshot.links.entries(near)[1]].sum()
        is_near[near] = False
        shares.append(closed / (len(near) * (len(near) - 1)))
    return float(np.mean(shares)) if shares else 0.0


def _spread(counts: NDArray[np.int64]) -> str:
    if not len(counts):
        return ""
    points = np.percentile(counts, [50, 90, 99, 99.9, 100], method="lower")
    return " / ".join([f"{counts.mean():,.1f}", *(f"{point:,}" for point in points)])


def shape(snapshot: Snapshot) -> dict[str, str]:
    def degrees(matrix: str) -> NDArray[np.int64]:
        return np.diff(snapshot.array(f"{matrix}.offsets")).astype(np.int64)

    cited = np.sort(degrees("citers"))[::-1]
    top_share = cited[: max(1, len(cited) // 100)].sum() / max(1, cited.sum())
    rows = {
        "papers": f"{snapshot.size:,}",
        "citations": f"{snapshot.citation_count:,}",
        "citers of a paper": _spread(cited),
        "references of a paper": _spread(degrees("references")),
        "uncited": f"{np.mean(cited == 0):.1%}",
        "citations to the top 1%": f"{top_share:.1%}",
        "clustering coefficient": f"{clustering(snapshot):.3f}",
    }
    for kind in ENTITY_KINDS:
        papers = degrees(f"{kind}.papers")
        rows[f"{kind} (links)"] = f"{len(papers):,} ({papers.sum():,})"
        rows[f"papers per {kind.removesuffix('s')}"] = _spread(papers)
    return rows


def main(corpora: list[Path]) -> None:
    shapes = [shape(Corpus(path).open()) for path in corpora]
    print("| |", " | ".join(path.name for path in corpora), "|")
    print("|---" * (len(corpora) + 1) + "|")
    for name in shapes[0]:
        print(f"| {name} |", " | ".join(rows[name] for rows in shapes), "|")
    print("\nA spread is mean / p50 / p90 / p99 / p99.9 / maximum.")


if __name__ == "__main__":
    typer.run(main)
