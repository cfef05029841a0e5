"""How well noisy entries without identifiers match: python -m benchmarks.matching PAPERS..."""

import gzip
import json
import random
import re
import string
import time
import unicodedata
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import typer

import citewalk
from citewalk.corpus.store import Corpus
from citewalk.ingest.importer import import_files

Record = dict[str, Any]

ABSENT_SHARE = 0.2
_TEX_ACCENTS = {"\u0301": "'", "\u0300": "`", "\u0308": '"', "\u0302": "^", "\u0303": "~"}


def noisy_entry(paper: Record, rng: random.Random) -> str:
    """BibTeX with each kind of noise half the time."""

    def half() -> bool:
        return rng.random() < 0.5

    title = re.sub(r"[{}]|\\$", "", paper["title"])
    if half():
        title = _with_typo(title, rng)
    if half():
        title = rng.choice([str.upper, str.lower, str.title])(title) if "\\" not in title else title
    if half():
        title = re.sub(r"(?<![\\\w])([A-Z]{2,})\b", r"{\1}", _tex_accents(title))
    authors = [re.sub(r"[{}]|\\$| and ", " ", name) for name in paper.get("authors") or []]
    if half():
        authors = list(map(_with_initials, authors))
    year = paper.get("year") and paper["year"] + rng.choice([-1, 0, 0, 1])
    fields = {"title": title, "author": _tex_accents(" and ".join(authors)), "year": year}
    return "@article{k,\n" + "".join(f" {k} = {{{v}}},\n" for k, v in fields.items() if v) + "}\n"


def _with_typo(title: str, rng: random.Random) -> str:
    places = [found.start() for found in re.finditer("[A-Za-z](?=.)", title)]
    if not places:
        return title
    at, letter = rng.choice(places), rng.choice(string.ascii_lowercase)
    own, after = title[at], title[at + 1]
    return (
        title[:at]
        + rng.choice([after, letter + after, own + letter + after, after + own])
        + title[at + 2 :]
    )


def _with_initials(name: str) -> str:
    *given, family = name.split() or [""]
    return (
        name if "," in name or not given else f"{family}, {' '.join(it[0] + '.' for it in given)}"
    )


def _tex_accents(text: str) -> str:
    marks = "".join(_TEX_ACCENTS)
    return re.sub(
        f"([A-Za-z])([{marks}])",
        lambda found: f"{{\\{_TEX_ACCENTS[found[2]]}{found[1]}}}",
        unicodedata.normalize("NFD", text),
    )


def measure(papers: list[Record], folder: Path, count: int, seed: int) -> dict[str, float]:
    """A fifth of the entries are left out of the corpus, so any match of one is wrong."""
    rng = random.Random(seed)
    asked = rng.sample([paper for paper in papers if paper.get("title")], count)
    absent = {paper["id"] for paper in asked[: int(count * ABSENT_SHARE)]}
    kept = ("id", "title", "authors", "year", "venue", "doi", "arxiv")
    with (folder / "papers.jsonl").open("w") as file:
        for paper in papers:
            if paper["id"] not in absent:
                print(json.dumps({name: paper.get(name) for name in kept}), file=file)
    import_files(Corpus(folder / "corpus"), [folder / "papers.jsonl"])
    (folder / "refs.bib").write_text("".join(noisy_entry(paper, rng) for paper in asked), "utf-8")

    started = time.process_time()
    matches = citewalk.open(folder / "corpus").resolve(folder / "refs.bib").entries
    seconds = time.process_time() - started
    tally = Counter[str]()
    for paper, match in zip(asked, matches, strict=True):
        tally["right"] += match.id == paper["id"]
        tally["wrong"] += match.id not in (None, paper["id"])
        tally["ambiguous"] += match.status == "ambiguous" and paper["id"] not in absent
    present = count - len(absent)
    return {
        "matched": tally["right"] / present,
        "ambiguous": tally["ambiguous"] / present,
        "wrong": tally["wrong"] / count,
        "seconds for 1,000": seconds * 1000 / count,
    }


def read_papers(path: Path) -> list[Record]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return list(map(json.loads, file))


def main(files: list[Path], entries: int = 2000, seed: int = 1) -> None:
    for path in files:
        with TemporaryDirectory() as folder:
            figures = measure(read_papers(path), Path(folder), entries, seed)
        print(path, *(f"{name} {value:.4f}" for name, value in figures.items()), sep="  ")


if __name__ == "__main__":
    typer.run(main)
