"""How often a list of references that is copied from a PDF is divided into its references.

    python -m benchmarks.pasted_lists CORPORA [--held-out] [--show LAYOUT]

Papers of the corpora are formatted by real CSL styles, typeset by pdflatex with page numbers and
running heads, and copied by pdftotext and PDFium. A reference is right if one item has exactly its
letters and digits. Lists with one item a line check that nothing is joined that should not be.
"""

import argparse
import random
import re
import subprocess
import textwrap
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pypdfium2
from msgspec.structs import replace

from benchmarks.rendering import cited, read_papers, through_csl
from citewalk.documents.bibliography.readers.pasted.splitting import MARKER, split_references
from citewalk.text.identifiers import find_doi

TUNING = (
    "ieeevis aan",
    "apa ieee vancouver chicago-author-date modern-language-association elsevier-harvard"
    " springer-basic-author-date association-for-computational-linguistics nature the-lancet",
)
HELD_OUT = (
    "elife neurips2025",
    "harvard-cite-them-right american-medical-association american-chemical-society cell plos"
    " american-sociological-association association-for-computing-machinery elife bmj"
    " springer-lecture-notes-in-computer-science chicago-note-bibliography"
    " council-of-science-editors-author-date",
)
REFERENCES = 60
_DOCUMENT = r"""\documentclass[%s]{article}
\usepackage[%s]{fontenc}\usepackage{%s}\usepackage[hyphens]{url}\urlstyle{same}
\pagestyle{myheadings}\markright{Studies of Science}\sloppy\columnsep18pt\parindent0pt\parskip%dpt
\begin{document}\section*{References}\everypar{\hangindent1.5em}
%s
\end{document}"""
_NUMBER = re.compile(r"^[\[(]?\d{1,3}(?:[\]).]|(?= ))\s*")

Case = tuple[str, list[str], list[str]]
"""A layout's name, its lines, and the items that they hold."""


def typeset(references: list[str], rng: random.Random, folder: Path) -> Path:
    def escaped(word: str) -> str:
        if "/" in word and re.search(r"https?:|10\.\d{4}", word):
            return rf"\url{{{word}}}"
        return re.sub(r"[&%$#_{}]", r"\\\g<0>", word).replace("\u2e3b", "---" * 3)

    body = "\n\n".join(" ".join(map(escaped, text.split())) for text in references)
    encoding, font = rng.choice([("OT1", "ifthen"), ("T1", "lmodern"), ("T1", "times")])
    options = rng.choice(["twocolumn", "11pt"])
    source = _DOCUMENT % (options, encoding, font, rng.choice([0, 0, 6]), body)
    (folder / "a.tex").write_text(source, "utf-8")
    command = ["pdflatex", "-interaction=batchmode", "a.tex"]
    subprocess.run(command, cwd=folder, capture_output=True, check=False)
    if not (folder / "a.pdf").exists():
        raise RuntimeError((folder / "a.log").read_text("latin-1")[-1000:])
    return folder / "a.pdf"


def copies(references: list[str], rng: random.Random) -> Iterator[Case]:
    with TemporaryDirectory() as folder:
        path = typeset(references, rng, Path(folder))
        for name, options in (("pdftotext", []), ("pdftotext -raw", ["-raw"])):
            text = subprocess.check_output(["pdftotext", *options, path, "-"], encoding="utf-8")
            yield name, text.split("\n"), references
        pages = [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path)]
        yield "PDFium", re.split(r"\r?\n", "\n".join(pages)), references
    width = rng.randint(50, 100)
    blocks = [textwrap.wrap(text, width, break_long_words=False) for text in references]
    lines = [line for block in blocks for line in block]
    yield "blank lines", [line for block in blocks for line in [*block, ""]], references
    hanging = ["    " * bool(n) + line for block in blocks for n, line in enumerate(block)]
    yield "hanging indents", hanging, references
    yield "double spacing", [it for line in lines for it in (line, "")], references
    yield "line numbers", [f"{n} {line}" for n, line in enumerate(lines, 412)], references
    yield "all on one line", [" ".join(references)], references
    for start in range(0, len(references), 3):
        few = [line for block in blocks[start : start + 3] for line in block]
        yield "three references", few, references[start : start + 3]


def clean_lists(references: list[str], titles: list[str], rng: random.Random) -> Iterator[Case]:
    plain = [_NUMBER.sub("", text) for text in references if text[0] != "\u2014"]
    dois = [f"10.1234/x.{rng.randrange(10**6)}" for _ in range(20)]
    spellings = (str, str.lower, str.upper, str.title, "{}.".format, "{},".format)
    lists = [references, plain, *(list(map(spell, titles)) for spell in spellings)]
    lists += [[text.lower() for text in plain], [text.rstrip(".") for text in plain]]
    for size in (2, 3, 4, 6, 10, 40):
        for others in (titles, dois, [*titles, *dois, *map(str.lower, titles)]):
            lists.append(rng.sample([*plain, *others], size))
        lists.append(rng.sample(titles, size))
    for items in lists:
        yield "one a line", items, items
        yield (
            "one a line",
            [it for item in items for it in [item, ""][: rng.choice([1, 1, 2])]],
            items,
        )


def cases(corpora: Path, names: str, styles: str) -> Iterator[tuple[str, Case]]:
    for name in names.split():
        # pdflatex sets only Latin letters, and a title's own TeX would be run.
        papers = [
            paper
            for paper in read_papers(corpora / name / "papers.jsonl.gz")
            if paper.get("authors")
            and re.fullmatch(r"[ -\[\]_a-z\u00c0-\u00ff]+", f"{paper['title']}{paper['authors']}")
        ]
        for style in styles.split():
            rng = random.Random(f"{name} {style}")
            sample = rng.sample(papers, REFERENCES)
            entries = [replace(cited(it, rng), doi=it.get("doi") or "") for it in sample]
            references = list(through_csl(entries, style).values())
            titles = [entry.title for entry in entries]
            for case in (*copies(references, rng), *clean_lists(references, titles, rng)):
                yield style, case


def letters(text: str) -> str:
    marker = MARKER.match(text) or _NUMBER.match(text)
    text = unicodedata.normalize("NFKD", text[marker.end() :] if marker else text)
    return re.sub("[^a-z0-9]", "", text.lower())


def report(all_cases: Iterator[tuple[str, Case]], shown: str) -> None:
    totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for style, (layout, lines, items) in all_cases:
        found = {letters(text): text for _, text in split_references(lines)}
        for item in items:
            key = letters(item)
            if re.match(r"[\u2014\u2e3b-]", item):  # The dash is replaced by the authors.
                key = next((it for it in found if it.endswith(key)), key)
            totals[layout].update(items=1, right=key in found)
            if key in found and (doi := find_doi(item)):
                totals[layout].update(dois=1, whole=find_doi(found[key]) == doi)
        if layout == shown:
            wanted = set(map(letters, items))
            for key in found.keys() - wanted:
                print(f"{style}: {found[key][:500]}")
    print("| layout | references | divided rightly | DOIs intact |\n|---|---|---|---|")
    for layout, count in totals.items():
        right, whole = count["right"] / count["items"], count["whole"] / max(1, count["dois"])
        print(f"| {layout} | {count['items']:,} | {right:.2%} | {whole:.1%} of {count['dois']:,} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--held-out", action="store_true", help="other styles and corpora")
    parser.add_argument("--show", default="", help="print the wrong items of this layout")
    given = parser.parse_args()
    report(cases(given.corpora, *(HELD_OUT if given.held_out else TUNING)), given.show)
