"""Makes a file of changes to a synthetic corpus, and the corpus's file as it is after them."""

import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, get_args

Kind = Literal["add", "correct", "retract", "merge", "delete"]
KINDS: tuple[Kind, ...] = get_args(Kind)


def write_changes(corpus_file: Path, kinds: list[Kind], share: float, path: Path) -> None:
    """Change a share of the papers, drawn from all years, in each of these ways by turns."""
    rng = random.Random(0)
    with corpus_file.open("rb") as file:
        drawn = [json.loads(line) for line in file if rng.random() < 2 * share]
    rng.shuffle(drawn)
    pairs = zip(drawn[::2], drawn[1::2], strict=False)
    lines = (_change(kinds[at % len(kinds)], *pair) for at, pair in enumerate(pairs))
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))


def _change(kind: Kind, paper: dict[str, Any], other: dict[str, Any]) -> dict[str, Any]:
    own, title = {"id": paper["id"]}, f"{other['title']} revisited"
    new = {"id": f"N{paper['id']}", "doi": f"{paper['doi']}.2", "date": "2016-01-01"}
    changes: dict[Kind, dict[str, Any]] = {
        "add": paper | new | {"title": title},
        "correct": other | own | {"title": title, "doi": paper["doi"]},
        "retract": own | {"retracted": True},
        "merge": own | {"merged_into": other["id"]},
        "delete": own | {"deleted": True},
    }
    return changes[kind]


def edited(corpus_file: Path, changes_file: Path) -> Iterator[dict[str, Any]]:
    """The records with the changes made, without citewalk's help."""
    changes = {it["id"]: it for it in map(json.loads, changes_file.read_text().splitlines())}
    survivors = {name: it["merged_into"] for name, it in changes.items() if "merged_into" in it}

    def records() -> Iterator[dict[str, Any]]:
        with corpus_file.open("rb") as file:
            yield from (it | changes.pop(it["id"], {}) for it in map(json.loads, file))
        yield from changes.values()

    for record in records():
        if not record.keys() & {"deleted", "merged_into"}:
            yield record | {"references": [survivors.get(it, it) for it in record["references"]]}
