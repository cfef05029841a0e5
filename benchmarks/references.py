"""How well formatted references match, and how often near misses do.

python -m benchmarks.references PAPERS... [--unseen]
"""

import json
import random
import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import typer
from msgspec.structs import replace

import citewalk
from benchmarks import rendering
from benchmarks.rendering import Record
from citewalk.core.entry import Entry
from citewalk.corpus.store import Corpus
from citewalk.documents.bibliography.readers import read_bibliography
from citewalk.ingest.importer import import_files
from citewalk.text.folding import fold

# The rules were tuned on the first styles, and never on the second. All print titles.
STYLES = """apa ieee vancouver nature chicago-author-date modern-language-association science
    harvard-cite-them-right american-chemical-society springer-lecture-notes-in-computer-science
    plain.bst ieeetr.bst elsarticle-num.bst ACM-Reference-Format.bst amsplain.bst agsm.bst
    apacite.bst fields.bib
    bmj sage-harvard modern-humanities-research-association the-geological-society-of-america
    emerald-harvard kluwer.bst"""
UNSEEN_STYLES = """american-anthropological-association american-society-for-microbiology frontiers
    copernicus-publications elsevier-vancouver institute-of-mathematical-statistics the-lancet
    springer-mathphys-author-date taylor-and-francis-harvard-x oxford-university-press-humsoc
    turabian-fullnote-bibliography american-society-of-civil-engineers unsrt.bst apalike.bst
    chicago.bst dcu.bst alpha.bst elsarticle-harv.bst"""
_PREFIXES = (
    "Correction to: ",
    "Erratum: ",
    "Corrigendum to ",
    "Author Correction: ",
    "Addendum to ",
)
_SUFFIXES = (": Reply", ": the authors respond", " (vol 12, pg 34, 2001)", ". Erratum", ": Comment")
_NO_JOURNAL = re.compile(r"rxiv|press\b|books|publish|springer|wiley|pearson", re.IGNORECASE)


class Case(NamedTuple):
    kind: str
    entry: Entry
    meant: str | None
    """The paper that it may match."""


def near_misses(rng: random.Random, papers: list[Record]) -> dict[str, Callable[[Entry], Entry]]:
    """Ways to turn a paper's entry into that of a work which the corpus lacks."""
    bylines = [it["authors"] for it in papers if it.get("authors")]
    dois = [it["doi"] for it in papers if it.get("doi")]

    def others(entry: Entry) -> list[str]:
        own = {fold(name).rpartition(" ")[2] for name in entry.authors}
        names = entry.authors
        while {fold(name).rpartition(" ")[2] for name in names} & own:
            names = rng.choice(bylines)
        return rendering.cited({"authors": names}, rng).authors

    def titled(entry: Entry, title: str) -> Entry:
        page = rng.randint(1, 900)
        year = entry.year and entry.year + rng.randint(0, 1)
        return replace(entry, title=title, year=year, pages=f"{page}-{page + 1}")

    def issued(entry: Entry, kind: str, title: str, publishers: list[str]) -> Entry:
        publisher = rng.choice(publishers)
        venue = publisher if kind == "dataset" else ""
        blank = replace(entry, volume="", issue="", pages="")
        return replace(blank, type=kind, title=title, venue=venue, publisher=publisher)

    data = ("Data from: {}", "{}: supplementary data", "Replication data for: {}", "{}")
    kinds: dict[str, Callable[[Entry], Entry]] = {
        "other authors": lambda it: replace(it, authors=others(it)),
        "erratum": lambda it: titled(it, rng.choice(_PREFIXES) + it.title),
        "reply": lambda it: titled(it, it.title.rstrip(".") + rng.choice(_SUFFIXES)),
        "comment": lambda it: titled(it, f"Response to comment on \u201c{it.title}\u201d"),
        "sequel": lambda it: titled(it, it.title.rstrip(".") + rng.choice([" II", ". Part 2"])),
        "data set": lambda it: issued(
            it, "dataset", rng.choice(data).format(it.title), ["Zenodo", "Dryad", "figshare"]
        ),
        "book": lambda it: issued(it, "book", it.title, ["Sage", "MIT Press", "Routledge"]),
    }
    if dois:
        kinds["another's DOI"] = lambda it: replace(it, doi=rng.choice(dois))
    return kinds


def make_cases(
    present: list[Record], absent: list[Record], count: int, rng: random.Random
) -> list[Case]:
    """`count` papers of the corpus, as many near misses, and a quarter as many absent papers."""
    kinds = near_misses(rng, present)
    usable = [it for it in present if it.get("title") and it.get("authors") and it.get("year")]
    # Only its venue tells a review from the book, or an article from a data set of its name.
    published = [it for it in usable if it.get("venue") and not _NO_JOURNAL.search(it["venue"])]
    cases = [
        Case("present", rendering.cited(it, rng), it["id"]) for it in rng.sample(usable, count)
    ]
    for paper in rng.sample(published, count):
        kind = rng.choice(list(kinds))
        meant = paper["id"] if kind == "another's DOI" else None
        cases.append(Case(kind, kinds[kind](rendering.cited(paper, rng)), meant))
    return cases + [Case("absent", rendering.cited(it, rng), None) for it in absent]


def write_references(entries: list[Entry], style: str, path: Path) -> list[int]:
    """Writes the file, and gives each of its references' place in `entries`."""
    if style.endswith((".bst", ".bib")):
        text = rendering.exported(entries)
        text = rendering.through_bibtex(entries, style[:-4]) if style.endswith(".bst") else text
        path.write_text(text, "utf-8")
        return [int(place) for place in re.findall(r"\{%?\s*k(\d+)[,}]", text)]
    references = rendering.through_csl(entries, style)
    path.write_text("\n".join(references.values()) + "\n", "utf-8")
    return list(references)


def measure(
    papers: list[Record], styles: list[str], count: int, seed: int, *, show: bool = False
) -> dict[str, Counter[str]]:
    """For each kind of case, how many were tried, right and wrong, and the time for all."""
    rng = random.Random(seed)
    # A corpus's second record of a paper would make its absence untrue.
    titles = Counter(fold(it.get("title") or "") for it in papers)
    single = [it for it in papers if it.get("authors") and titles[fold(it.get("title") or "")] == 1]
    absent = rng.sample(single, min(count * len(styles) // 4, len(single) // 5))
    gone = {it["id"] for it in absent}
    present = [it for it in papers if it["id"] not in gone]
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    with TemporaryDirectory() as name:
        folder = Path(name)
        engine = _corpus_of(present, folder)
        for number, style in enumerate(styles):
            cases = make_cases(present, absent[number :: len(styles)], count, rng)
            # Styles put a dash for the previous reference's authors, so none may repeat.
            cases = list({tuple(it.entry.authors): it for it in cases}.values())
            places = write_references([it.entry for it in cases], style, folder / "references")
            started = time.process_time()
            matches = engine.resolve(folder / "references").entries
            tallies["all"].update(milliseconds=round(1000 * (time.process_time() - started)))
            if len(matches) != len(cases):
                raise ValueError(f"{style}: read {len(matches)} of {len(cases)} references")
            read = read_bibliography(folder / "references").entries
            for order, (place, match) in enumerate(
                zip(dict.fromkeys(places), matches, strict=True)
            ):
                kind, _, meant = cases[place]
                if not _is_printed(cases[place], read[order]):
                    continue
                is_right, is_wrong = match.id == meant, match.id not in (None, meant)
                for total in (kind, "all"):
                    tallies[total].update(tried=1, right=is_right, wrong=is_wrong)
                if show and (is_wrong or (kind == "present" and not is_right)):
                    found = [it.as_entry() for it in (match.paper, *match.candidates) if it]
                    said = read[order].text or read[order]
                    print(f"{style} {kind} {match.status}: {said}")
                    print(
                        *(
                            f"    {it.authors[:6]} {it.title} | {it.venue} {it.year}"
                            for it in found[:2]
                        ),
                        sep="\n",
                    )
    return tallies


def _is_printed(case: Case, read: Entry) -> bool:
    """Some styles leave out the DOI or the repository, and so all that makes it a near miss."""
    if case.kind == "data set":
        return not read.text or "data" in read.text.lower() or case.entry.venue in read.text
    return bool(read.doi) or not case.entry.doi


def _corpus_of(papers: list[Record], folder: Path) -> citewalk.Recommender:
    kept = ("id", "title", "authors", "year", "venue", "doi", "arxiv", "type", "volume", "pages")
    lines = (json.dumps({name: it.get(name) for name in kept}) + "\n" for it in papers)
    (folder / "papers.jsonl").write_text("".join(lines))
    import_files(Corpus(folder / "corpus"), [folder / "papers.jsonl"])
    return citewalk.open(folder / "corpus")


def main(
    files: list[Path], count: int = 100, seed: int = 1, unseen: bool = False, show: bool = False
) -> None:
    styles = (UNSEEN_STYLES if unseen else STYLES).split()
    for path in files:
        tallies = measure(rendering.read_papers(path), styles, count, seed, show=show)
        total, present = tallies.pop("all"), tallies.pop("present")
        near = sum(tallies.values(), Counter[str]())
        print(
            f"{path}: matched {present['right'] / present['tried']:.2%} of {present['tried']:,} "
            f"({present['wrong']} wrongly), and {near['wrong'] / near['tried']:.2%} of "
            f"{near['tried']:,} near misses, in {total['milliseconds'] / total['tried']:.2f} CPU "
            "seconds for 1,000"
        )
        print(*(f"  {kind} {it['wrong']}/{it['tried']}" for kind, it in sorted(tallies.items())))


if __name__ == "__main__":
    typer.run(main)
