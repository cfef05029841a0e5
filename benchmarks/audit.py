"""How often an audit is wrong, what it finds of planted faults, and where it places a paper.

python -m benchmarks.audit crossed CORPUS PAPERS...
python -m benchmarks.audit planted PAPERS
python -m benchmarks.audit placed CORPUS CONTEXTS TEST_PAPERS [--training]
"""

import json
import random
import time
from collections import Counter, defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from msgspec.structs import replace

import citewalk
from benchmarks.rendering import Record, cited, exported, read_papers
from citewalk.core.entry import Bibliography, Entry
from citewalk.corpus.arrays import numbers
from citewalk.corpus.lookup import find_papers
from citewalk.corpus.store import Corpus
from citewalk.corpus.view import View
from citewalk.ingest.importer import import_files
from citewalk.operations.audit.placing import Paragraphs
from citewalk.operations.messages.audit import DraftParagraph
from citewalk.text.fields import without_namesake_number
from citewalk.text.folding import fold

app = typer.Typer(add_completion=False)
SENTENCES_A_PARAGRAPH = 4


@app.command()
def crossed(corpus: Path, sources: list[Path], most: int = 1000, show: bool = False) -> None:
    """Audits another source's records of the corpus's papers, each as a bibliography of one."""
    snapshot, engine = Corpus(corpus).open(), citewalk.open(corpus)
    titles = set(map(fold, snapshot.titles.take(numbers(range(len(snapshot.years))))))
    for source in sources:
        shared = [it for it in read_papers(source) if fold(it.get("title") or "?") in titles]
        shared = random.Random(1).sample(shared, min(most, len(shared)))
        tally = Counter[str]()
        for paper in shared:
            entry = _entry(paper)
            for it in engine.audit(Bibliography(entries=[entry]), k=0).findings:
                tally[it.kind] += 1
                if show and it.kind != "published":
                    print(
                        it.kind,
                        it.evidence,
                        entry.title,
                        entry.authors[:4],
                        entry.venue,
                        entry.year,
                        [p.venue for p in it.papers],
                        sep=" | ",
                    )
        print(f"{source}: {len(shared):,} references, {dict(tally)}")


def _entry(paper: Record) -> Entry:
    return Entry(
        title=paper["title"],
        authors=list(map(without_namesake_number, paper.get("authors") or []))[:100],
        year=paper.get("year"),
        venue=paper.get("venue") or "",
        doi=(paper.get("doi") or "").lower(),
    )


@app.command()
def planted(source: Path, drafts: int = 20, seed: int = 1) -> None:
    """Drafts of 100 references from a corpus with DOIs, each with one fault of each kind."""
    rng, papers = random.Random(seed), read_papers(source)
    usable = [it for it in papers if all(map(it.get, ("doi", "title", "authors", "year", "venue")))]
    chosen = rng.sample(usable, 101 * drafts)
    lists = [chosen[start::drafts] for start in range(drafts)]
    for listed in lists:
        listed[0]["retracted"] = True
    found, others, seconds = Counter[str](), Counter[str](), 0.0
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "papers.jsonl").write_text("".join(json.dumps(it) + "\n" for it in papers))
        import_files(Corpus(folder / "corpus"), [folder / "papers.jsonl"])
        engine = citewalk.open(folder / "corpus")
        for listed in lists:
            expected = _write_draft(listed, folder, rng)
            started = time.process_time()
            findings = engine.audit(folder / "draft.tex").findings
            seconds += time.process_time() - started
            raised = {(it.kind, it.key) for it in findings if it.kind != "missing"}
            found.update(name for name, fault in expected.items() if fault in raised)
            others.update(kind for kind, _ in raised - {*expected.values()})
    print(f"Of {drafts} of each: {dict(found)}. Others: {dict(others)}.")
    print(f"{seconds / drafts:.2f} CPU seconds an audit")


def _write_draft(
    papers: list[Record], folder: Path, rng: random.Random
) -> dict[str, tuple[str, str]]:
    *listed, other = papers
    entries = [replace(cited(it, rng), doi=it["doi"].lower()) for it in listed]
    entries[1] = replace(entries[1], doi=other["doi"].lower())
    entries[2] = replace(entries[2], doi=entries[2].doi[:-4] + "x9x9")
    entries[3] = replace(entries[3], year=(entries[3].year or 0) - 4)
    entries[4] = replace(entries[4], authors=other["authors"])
    entries[5] = replace(entries[5], title=" ".join(entries[5].title.split()[::-1]), doi="")
    entries += [replace(entries[6], doi="", title=entries[6].title.upper()), cited(other, rng)]
    (folder / "refs.bib").write_text(exported(entries), "utf-8")
    keys = [*(f"k{number}" for number in range(101)), "nokey"]
    prose = (f"{it.title} \\cite{{{key}}}." for it, key in zip(entries, keys, strict=True))
    text = "\n\n".join(prose).replace("%", "")
    (folder / "draft.tex").write_text(f"{text}\n\\bibliography{{refs}}\n", "utf-8")
    return {
        "retraction": ("retracted", "k0"),
        "another paper's DOI": ("mismatch", "k1"),
        "unknown DOI": ("mismatch", "k2"),
        "year": ("mismatch", "k3"),
        "authors": ("mismatch", "k4"),
        "invention": ("unmatched", "k5"),
        "duplicate": ("duplicate", "k100"),
        "unused": ("unused", "k101"),
        "undefined": ("undefined", "nokey"),
    }


@app.command()
def placed(
    corpus: Path, contexts: Path, test_papers: Path, count: int = 150, training: bool = False
) -> None:
    """Places a paper's own references. A paragraph is a run of its citing sentences, unmarked."""
    snapshot, rng = Corpus(corpus).open(), random.Random(1)
    tested = set(test_papers.read_text().split())
    rows: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for row in read_papers(contexts):
        if (row["citing"] in tested) != training:
            rows[row["citing"]][_masked(row)].add(row["cited"])
    long = [name for name in rows if len(rows[name]) >= 5 * SENTENCES_A_PARAGRAPH]
    citing = rng.sample(long, count)
    view = View.present(snapshot).for_testing(
        numbers(sorted(filter(None, find_papers(snapshot, citing))))
    )
    right, by_chance, tried = 0, 0.0, 0
    for name in citing:
        sentences = list(rows[name].items())
        groups = [
            sentences[start : start + SENTENCES_A_PARAGRAPH]
            for start in range(0, len(sentences), SENTENCES_A_PARAGRAPH)
        ]
        ids = sorted({it for _, each in sentences for it in each})
        papers = find_papers(snapshot, ids)
        cites = [{ids.index(it) for _, each in group for it in each} for group in groups]
        texts = (" ".join(text for text, _ in group) for group in groups)
        paragraphs = Paragraphs(
            view, [DraftParagraph(text=it, line=n) for n, it in enumerate(texts)]
        )
        for hidden in rng.sample(range(len(ids)), 5):
            best = paragraphs.best_for(papers[hidden] or 0)
            right += bool(best and hidden in cites[best.line or 0])
            by_chance += sum(hidden in it for it in cites) / len(cites)
            tried += 1
    print(f"Right for {right / tried:.1%} of {tried:,}, and by chance {by_chance / tried:.1%}")


def _masked(row: Record) -> str:
    """The citing sentence, without its markers."""
    letters = list(row["text"])
    for start, end in row["markers"]:
        letters[start:end] = " " * (end - start)
    return " ".join("".join(letters[slice(*row["sentence"])]).split())


if __name__ == "__main__":
    app()
