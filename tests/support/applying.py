"""A tiny corpus of made-up papers, and ways to apply them to drafts."""

from functools import cache

import citewalk
from tests.support.corpora import engine_for


def paper(id, title, author, year, **fields):
    return {"id": id, "title": title, "authors": [author], "year": year, **fields}


ATTACKS = [
    r"\input{secret} \write18{touch ran} $\input{secret}$ ^^5cinput \end{thebibliography}",
    "Unbalanced } { and $ # _ ~ ^ \\ ] [ * ` ``` @ref <label> #panic()",
    "x}, } @article{injected, title = {y --- ... : - 'q' \"r\" !!python &a",
    "$x^a^b$ $\\frac1$ $\\unknown$ $\\mathbb{Z}_2$ $5 to $10 100% <script>",
    '\N{GREEK SMALL LETTER BETA} ≤ 中文 Ж ą ð «a» -- "b" ``c',
]
HOSTILE = [f"h{number}" for number in range(len(ATTACKS))]
PAPERS = [
    paper("tides", "Tides of the salt marsh", "Ada Quill", 2019, doi="10.1000/tides",
          venue="Marsh Letters", abstract="Tides flood the salt marsh twice a day."),
    paper("moons", "Moons and their orbits", "Bo Reed", 2020, references=["tides"]),
    paper("knots", "Knots in wet rope", "Łucja Dąbrowska-Nguyễn", 2021, venue="Rope & Twine"),
    paper("bees", "Bees dance by magnetism", "Cy Hive", 2018, retracted=True),
    paper("glass", "Glass flows slowly in cold windows", "Di Pane", 2017, venue="Optics",
          doi="10.1000/glass"),
    paper("early", "Glass flows slowly in cold windows", "Di Pane", 2016, arxiv="1601.00001"),
    *(
        paper(id, f"Start {text} finish{id}", "", 2000, venue=text, volume=text, pages=text)
        | {"authors": ["Éa 中文", "+A and B, C, D, E", "Πα-Ré\u2013b, & ą]", text]}
        for id, text in zip(HOSTILE, ATTACKS, strict=True)
    ),
]  # fmt: skip
TIDES, MOONS, KNOTS = "quill2019tides", "reed2020moons", "dabrowskanguyen2021knots"


@cache
def corpus_in(folder):
    engine_for(folder / "applying", PAPERS)
    return folder / "applying"


def engine_in(tmp_path_factory):
    return citewalk.open(corpus_in(tmp_path_factory.getbasetemp()))


def exporter(engine):
    return lambda papers, format, own: engine.export(papers, format, bibliographies=own)


def write(folder, files):
    """Writes text or bytes under their names, and gives the first file."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / next(iter(files))


def contents(folder):
    files = (it for it in sorted(folder.rglob("*")) if it.is_file())
    return {it.relative_to(folder).as_posix(): it.read_bytes() for it in files}


def cite(engine, draft, *chosen, **options):
    """Applies the papers for each gap, given as ids with spaces between them."""
    papers = [[citewalk.Paper(id=id) for id in it.split()] for it in chosen]
    return engine.apply(draft, chosen=papers, **(options or {"in_place": True}))


def latex(body, preamble=""):
    return (
        f"\\documentclass{{article}}\n{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"
    )
