"""Measures the Word reader on documents that pandoc writes with real CSL styles, and on prose.

python -m benchmarks.word_documents PAPERS.jsonl.gz CONTEXTS.jsonl.gz
"""

import argparse
import gzip
import json
import random
import subprocess
import time
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.rendering import STYLES, cited, exported, read_papers
from citewalk._native import fold
from citewalk.core.entry import Entry
from citewalk.documents.manuscripts import manuscript_from_content
from tests.support import word

LISTS = """apa ieee nature vancouver chicago-author-date modern-language-association cell
elsevier-harvard harvard-cite-them-right american-chemical-society springer-basic-author-date
association-for-computing-machinery din-1505-2 american-medical-association"""
NOTES = """chicago-fullnote-bibliography modern-humanities-research-association oscola
turabian-fullnote-bibliography bluebook-law-review australian-guide-to-legal-citation
infoclio-de infoclio-fr-nocaps"""
PAPERS = 60
PROSE = 5_000
PANDOC = Path(__file__).parent.parent / ".tools/bin/pandoc"


def entries_in(content: bytes) -> list[Entry]:
    found = manuscript_from_content(Path("draft.docx"), content)
    return [entry for it in found.bibliographies for entry in it.entries]


def through_pandoc(entries: list[Entry], style: str, *, in_notes: bool) -> bytes:
    """Each work is cited twice, so that notes have short forms too."""
    claims = "\n\n".join(f"A claim [@k{n}, {n + 1}]." for n in [*range(len(entries))] * 2)
    with TemporaryDirectory() as folder:
        (source := Path(folder, "refs.json")).write_text(exported(entries, "csl-json"), "utf-8")
        options = [f"--bibliography={source}", f"--csl={STYLES / style}.csl", "--citeproc"]
        options += ["-M", f"suppress-bibliography={in_notes}", "--to=docx", "--output=-"]
        command = [str(PANDOC), "--quiet", *options]
        return subprocess.run(
            command, input=claims.encode(), capture_output=True, check=True
        ).stdout


def measure_styles(papers: list[Entry]) -> None:
    titles = {fold(it.title) for it in papers}
    for style in (LISTS + " " + NOTES).split():
        in_notes = style in NOTES.split()
        found = entries_in(through_pandoc(papers, style, in_notes=in_notes))
        texts = [fold(it.title if in_notes else it.text) for it in found]
        right = sum(
            title in texts if in_notes else any(title in it for it in texts) for title in titles
        )
        print(f"{style}: {right} of {len(titles)} works, in {len(found)} entries")


def measure_prose(passages: list[str]) -> None:
    """Passages of papers, each in a footnote. None should give an entry."""
    claims = (word.paragraph("A claim.", word.note(n + 1)) for n in range(len(passages)))
    found = entries_in(word.document(*claims, footnotes=map(word.paragraph, passages)))
    print(f"{len(found)} entries from {len(passages):,} passages of prose in footnotes")


def measure_speed(papers: list[Entry], passages: list[str]) -> None:
    """About 300 pages: 150,000 words in runs of five, and a Zotero field in every passage."""
    items, body, words = json.loads(exported(papers, "csl-json")), [], 0
    for number, passage in enumerate(passages):
        split = passage.split()
        runs = (" ".join(split[start : start + 5]) + " " for start in range(0, len(split), 5))
        body.append(word.paragraph(*runs, word.zotero("[1]", items[number % len(items)])))
        if (words := words + len(split)) >= 150_000:
            break
    content, start = word.document(*body), time.process_time()
    entries_in(content)
    print(f"{words:,} words, {len(body):,} fields: {time.process_time() - start:.1f} CPU seconds")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("papers", type=Path)
    parser.add_argument("contexts", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rng = random.Random(arguments.seed)
    whole = [it for it in read_papers(arguments.papers) if it.get("authors") and it.get("venue")]
    papers = [cited(it, rng) for it in rng.sample(whole, 500)]
    with gzip.open(arguments.contexts, "rt", encoding="utf-8") as file:
        texts = sorted({json.loads(line)["text"] for line in islice(file, 10 * PROSE)})
    passages = rng.sample(texts, PROSE)
    measure_styles(papers[:PAPERS])
    measure_prose(passages)
    measure_speed(papers, passages)


if __name__ == "__main__":
    main()
