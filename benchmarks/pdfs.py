"""How well PDFs are read: python -m benchmarks.pdfs FOLDER PAPERS... [--seed N] [--layouts REGEX]

It needs texlive-publishers, Typst, LibreOffice and Chromium. FOLDER keeps the PDFs and the corpora
for the next run. A fifth of the papers are left out of each corpus, so any match of one is wrong.
"""

import json
import random
import re
import shutil
import zlib
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from rapidfuzz.fuzz import ratio

import citewalk
from benchmarks.pdf_typesetting import LAYOUTS, WITHOUT_TITLES, Draft, typeset
from benchmarks.rendering import Record, cited, read_papers
from citewalk.corpus.store import Corpus
from citewalk.documents.library import identify
from citewalk.documents.manuscripts import read_manuscript
from citewalk.ingest.importer import import_files
from citewalk.text.folding import fold

REFERENCES = 40
_KEPT = ("id", "title", "authors", "year", "venue", "doi", "arxiv", "volume", "pages")


def is_present(paper: Record) -> bool:
    return zlib.crc32(paper["id"].encode()) % 5 > 0


def build_corpus(papers: list[Record], folder: Path) -> None:
    with TemporaryDirectory() as scratch:
        records = (
            json.dumps({key: it.get(key) for key in _KEPT}) for it in papers if is_present(it)
        )
        (file := Path(scratch, "papers.jsonl")).write_text("\n".join(records))
        import_files(Corpus(folder), [file])


def write_pdf(papers: list[Record], layout: str, path: Path) -> None:
    """Writes the right answers beside it."""
    rng = random.Random(path.name)
    whole = [
        it
        for it in papers
        if it.get("title") and it.get("year") and 0 < len(it.get("authors") or []) < 20
    ]
    paper, *others = rng.sample([it for it in whole if len(it.get("abstract") or "") > 300], 30)
    references = rng.sample(whole, REFERENCES)
    paragraphs = [it["abstract"] for it in others[: rng.randint(8, 29)]]
    draft = Draft(
        cited(paper, rng), paper["abstract"], paragraphs, [cited(it, rng) for it in references]
    )
    with TemporaryDirectory() as scratch:
        if (made := typeset(draft, layout, Path(scratch), rng)).exists():
            shutil.copy(made, path)
            path.with_suffix(".json").write_text(json.dumps([paper, *references]))


def measure(path: Path, engine: citewalk.Recommender, *, has_titles: bool) -> Counter[str]:
    paper, *references = json.loads(path.with_suffix(".json").read_text())
    manuscript = read_manuscript(path)
    entries = [entry for it in manuscript.bibliographies for entry in it.entries]
    own = identify(path, path.read_bytes()).entries
    matches = (
        engine.resolve(citewalk.Bibliography(entries=[*entries, *own])).entries
        if entries or own
        else []
    )
    found = [it.paper for it in matches[: len(entries)] if it.paper]
    itself = [it.paper for it in matches[len(entries) :] if it.paper]
    # A corpus may hold a paper twice, so papers are compared by their titles.
    titles = {_letters(it["title"]) for it in references}
    present = [_letters(it["title"]) for it in references if is_present(it) and has_titles]
    matched = {_letters(it.title) for it in found}
    texts = [_letters(entry.text) for entry in entries]
    alone = [text for text in texts if sum(len(it) > 20 and it in text for it in titles) < 2]
    right_paper = any(_letters(it.title) == _letters(paper["title"]) for it in itself)
    return Counter(
        files=1,
        references=len(references),
        entries=len(entries),
        whole=sum(any(_shows(text, it, has_titles) for text in alone) for it in references),
        present=len(present),
        matched=sum(title in matched for title in present),
        wrong=sum(_letters(it.title) not in titles for it in found),
        titles=ratio(_letters(manuscript.title), _letters(paper["title"])) > 95,
        abstracts=ratio(_letters(manuscript.abstract), _letters(paper["abstract"])) > 90,
        files_present=is_present(paper),
        identified=is_present(paper) and right_paper,
        misidentified=bool(itself) and not right_paper,
    )


def _shows(text: str, paper: Record, has_titles: bool) -> bool:
    family = paper["authors"][0].split()[-1]
    parts = (
        [paper["title"]] if has_titles else [family, paper.get("venue") or "", str(paper["year"])]
    )
    return all(_letters(part) in text for part in parts)


def _letters(text: str) -> str:
    return fold(text).replace(" ", "")


def main(folder: Path, files: list[Path], seed: int = 1, layouts: str = "") -> None:
    """Each layout gets one PDF, from the corpora in turn."""
    folder.mkdir(parents=True, exist_ok=True)
    total = Counter[str]()
    for turn, file in enumerate(files):
        corpus, papers = folder / file.parent.name, list[Record]()
        if not corpus.exists():
            build_corpus(papers := read_papers(file), corpus)
        engine = citewalk.open(corpus)
        for layout in filter(
            re.compile(layouts).search, LAYOUTS[(turn + seed) % len(files) :: len(files)]
        ):
            if not (path := folder / f"{layout}-{corpus.name}-{seed}.pdf").exists():
                write_pdf(papers := papers or read_papers(file), layout, path)
            tally = (
                measure(path, engine, has_titles=layout not in WITHOUT_TITLES)
                if path.exists()
                else Counter(not_typeset=1)
            )
            print(path.name, *(f"{name} {int(count)}" for name, count in tally.items()), flush=True)
            total.update(tally)
    print("all", *(f"{name} {int(count)}" for name, count in total.items()))


if __name__ == "__main__":
    typer.run(main)
