"""The target for applying. Its input is a digit for the formats, a draft, a NUL and entries."""

from pathlib import Path
from types import SimpleNamespace

from citewalk.core.entry import Entry
from citewalk.documents.applying import apply_to_upload
from citewalk.documents.export import export
from citewalk.documents.manuscripts import manuscript_from_content

_NAMES = [("d.tex", "r.bib"), ("d.md", "r.json"), ("d.md", "r.yaml"), ("d.typ", "r.yml")]
SEEDS = [
    "0\\documentclass{a}\\usepackage[x]{biblatex}\\begin{document}A \\citep[a][b]{x, ?} b [3, ?] "
    "\\cites{?}[c]{}.\n\\end{document}\0@book{x, title = {T}}",
    "0A [?] \\begin{thebibliography}{9}\n\\bibitem[A(1990)]{x} A. B.\\end{thebibliography}\0",
    '1---\nbibliography: r.json\n---\nA [see @x; -@?, p. 3; @?] b \\cite{?}.\0[{"id": "x"}]',
    "2---\nreferences:\n- id: y\n  title: U\n---\nA [?].\0references:\n- id: x\n  title: T\n...\n",
    '3= H <h>\nA @?[2] \\[?\\] #cite(<?>, form: "prose") #f(cite(<?>), "[?]").\0x:\n  title: T\n',
]


def _export(papers, format, own):
    entries = [Entry(id=it, key=f"zq{it}", title=f"Dąb {it}", year=2000) for it in papers]
    return SimpleNamespace(text=export(entries, format), keys=[it.key for it in entries])


def apply(data):
    name, bibliography = _NAMES[sum(data[:1]) % len(_NAMES)]
    draft, _, entries = data[1:].partition(b"\0")
    manuscript = manuscript_from_content(Path(name), draft)
    chosen = [["a", "b"][: 2 - number % 2] for number in range(len(manuscript.gaps))]
    apply_to_upload(manuscript, name, draft, {bibliography: entries}, chosen, _export)
