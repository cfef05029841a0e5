"""Update a synthetic corpus in each way, beside an import of the edited file. Linux only.

python -m benchmarks.update_scale papers.jsonl CORPUS_DIR
"""

import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from benchmarks.import_scale import measure
from benchmarks.speed.timing import header, row
from benchmarks.synthetic.changes import KINDS, edited, write_changes
from citewalk.corpus.store import Corpus

_NAMES_OF_MERGED_PAPERS = ("aliases.", "source.")


def main(file: Path, corpus: Path, share: float = 0.001) -> None:
    """CORPUS_DIR holds an import of FILE, and is left as it was."""
    base, costs = Corpus(corpus).open(), {}
    with TemporaryDirectory(dir=corpus) as folder:
        changes, copy, fresh = (Path(folder, it) for it in ("changes.jsonl", "copy", "fresh"))
        for kinds in [*([it] for it in KINDS), list(KINDS)]:
            shutil.rmtree(copy, ignore_errors=True)
            shutil.copytree(base.folder, copy / "snapshots" / base.id, copy_function=_link)
            shutil.copy(corpus / "CURRENT", copy)
            write_changes(file, kinds, share, changes)
            costs[", ".join(kinds)] = measure("-m", "citewalk", "update", changes, "--corpus", copy)
        with Path(folder, "edited.jsonl").open("w") as whole:
            whole.writelines(json.dumps(it) + "\n" for it in edited(file, changes))
        imported = measure("-m", "citewalk", "import", whole.name, "--corpus", fresh)
        updated, expected = (Corpus(it).open().manifest.files for it in (copy, fresh))
    header("", "wall, s", "CPU, s", "peak anonymous, GB", "the import's wall time / this")
    for name, it in {"import": imported, **costs}.items():
        row(name, it.seconds, it.cpu_seconds, it.anonymous_gb, imported.seconds / it.seconds)
    names = (it for it in {*updated, *expected} if not it.startswith(_NAMES_OF_MERGED_PAPERS))
    differing = sorted(it for it in names if updated.get(it) != expected.get(it))
    print(f"\nArrays that differ from the import's, after all kinds of change: {differing}")


def _link(source: str, target: str) -> None:
    Path(target).hardlink_to(source)


if __name__ == "__main__":
    typer.run(main)
