"""Typesets made-up papers with publishers' LaTeX classes, Typst, LibreOffice and Chromium."""

import html
import json
import random
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from benchmarks.rendering import exported, through_csl
from citewalk.core.entry import Entry


class Draft(NamedTuple):
    """A real paper's title, authors and abstract, over other papers' text and references."""

    paper: Entry
    abstract: str
    paragraphs: list[str]
    references: list[Entry]


_PLAIN = r"\title{TITLE}\author{AUTHORS}\maketitle\begin{abstract}ABSTRACT\end{abstract}"
_EARLY = r"\title{TITLE}\author{AUTHORS}\begin{abstract}ABSTRACT\end{abstract}\maketitle"
_FRONT = r"\begin{frontmatter}\title{TITLE}\author{AUTHORS}\begin{abstract}ABSTRACT\end{abstract}\end{frontmatter}"  # noqa: E501
_COMMAND = r"\title{TITLE}\author{AUTHORS}\abstract{ABSTRACT}\maketitle"
_NATBIB, _LINENO = r"\usepackage{natbib}", r"\usepackage{lineno}\linenumbers"

# The class with its options, the BibTeX style, the opening and the preamble.
LATEX = {
    "acmart-sigconf": ("[sigconf]{acmart}", "ACM-Reference-Format", _EARLY, ""),
    "acmart-review": ("[manuscript,review]{acmart}", "ACM-Reference-Format", _EARLY, ""),
    "acmart-tog": (
        "[acmtog]{acmart}",
        "ACM-Reference-Format",
        _EARLY,
        r"\citestyle{acmauthoryear}",
    ),
    "ieee-conference": ("[conference]{IEEEtran}", "IEEEtran", _PLAIN, ""),
    "ieee-journal": (
        "[journal,compsoc]{IEEEtran}",
        "IEEEtranSA",
        _PLAIN,
        r"\markboth{Journal of Tests, Vol. 14, 2015}{Short title}",
    ),
    "elsarticle-5p": ("[5p,times]{elsarticle}", "elsarticle-num", _FRONT, ""),
    "elsarticle-review": ("[review,authoryear]{elsarticle}", "elsarticle-harv", _FRONT, _LINENO),
    "llncs": ("[runningheads]{llncs}", "splncs04", _PLAIN, r"\institute{A University}"),
    "revtex-pra": ("[aps,pra,reprint,longbibliography]{revtex4-2}", "", _EARLY, ""),
    "revtex-aip": ("[aip,cha,reprint,longbibliography]{revtex4-2}", "", _EARLY, ""),
    "revtex-rmp": ("[aps,rmp,reprint,nolongbibliography]{revtex4-2}", "", _EARLY, ""),
    "article": ("[twocolumn]{article}", "apalike", _PLAIN, _NATBIB),
    "amsart": ("{amsart}", "amsalpha", _EARLY, ""),
    "acmart-small": ("[acmsmall]{acmart}", "ACM-Reference-Format", _EARLY, ""),
    "elsarticle-3p": ("[3p,twocolumn,authoryear]{elsarticle}", "elsarticle-harv", _FRONT, ""),
    "revtex-preprint": (
        "[aps,prb,preprint,linenumbers,nolongbibliography]{revtex4-2}",
        "",
        _EARLY,
        "",
    ),
    "aomart": ("{aomart}", "aomplain", _EARLY, ""),
    "scrartcl": ("{scrartcl}", "chicago", _PLAIN, _NATBIB),
    "jmlr": ("[pmlr]{jmlr}", "", _PLAIN, ""),
    "apa7": ("[jou,natbib]{apa7}", "apacite", _COMMAND, r"\shorttitle{Short title}"),
    "paper": ("[twocolumn]{paper}", "vancouver", _PLAIN, ""),
    "memoir": ("[article,twocolumn]{memoir}", "naturemag", _PLAIN, r"\usepackage[super]{natbib}"),
}
# The program, the CSL style, and the number of columns.
OTHERS = {
    "chromium-apa": ("chromium", "apa", 2),
    "chromium-nature": ("chromium", "nature", 3),
    "writer-harvard": ("soffice", "harvard-cite-them-right", 1),
    "typst-ieee": ("typst", "ieee", 2),
    "chromium-plos": ("chromium", "plos", 1),
    "writer-chicago": ("soffice", "chicago-author-date", 1),
    "typst-elife": ("typst", "elife", 2),
}
LAYOUTS = [*LATEX, *OTHERS]
WITHOUT_TITLES = {"revtex-rmp", "revtex-preprint"}
"""Their references can be matched only by volume and page, which the corpora lack."""


def typeset(draft: Draft, layout: str, folder: Path, rng: random.Random) -> Path:
    """Writes paper.pdf in an empty folder."""
    if layout in LATEX:
        _with_latex(draft, layout, folder, rng)
    else:
        program, style, columns = OTHERS[layout]
        references = list(through_csl(draft.references, style).values())
        write = _with_typst if program == "typst" else _from_html
        write(draft, references, program, columns, folder)
    return folder / "paper.pdf"


def _run(folder: Path, *command: str) -> None:
    subprocess.run(command, cwd=folder, capture_output=True, check=False, timeout=180)


def _tex(text: str) -> str:
    return re.sub(r"[^\w .,:;()?'/-]|[_\u0180-\U0010ffff]", " ", text)


def _with_latex(draft: Draft, layout: str, folder: Path, rng: random.Random) -> None:
    document_class, style, opening, preamble = LATEX[layout]
    fields = {
        "TITLE": draft.paper.title,
        "AUTHORS": ", ".join(draft.paper.authors[:4]),
        "ABSTRACT": draft.abstract,
    }
    opening = re.sub("|".join(fields), lambda found: _tex(fields[found[0]]), opening)
    texts = list(map(_tex, draft.paragraphs))
    body = "\n\n".join(
        rf"{text} \cite{{k{rng.randrange(len(draft.references))}}}"
        + rng.choice(
            ["", "", r"\footnote{See Smith, J. (2001) for more.}", "\n\\section{More results}"]
        )
        for text in texts
    )
    table = r"\begin{tabular}{lrr}" + r"Baseline & 2019 & 0.51\\" * 8 + r"\end{tabular}"
    # These come too late for the body, and so land among the references.
    floats = "".join(
        rf"\begin{{{kind}}}[{rng.choice('tb')}]\centering {table}"
        rf"\caption{{{texts[0][:200]}}}\end{{{kind}}}"
        for kind in rng.sample(["table", "table*", "figure", "figure*"], 2)
    )
    appendix = rng.choice(["", rf"\appendix\section{{Proofs}}{texts[1]}\par {texts[2]}"])
    (folder / "refs.bib").write_text(exported(draft.references), "utf-8")
    (folder / "paper.tex").write_text(
        rf"\documentclass{document_class}{preamble}\begin{{document}}{opening}"
        rf"\section{{Introduction}}{body}{floats} The end.\nocite{{*}}"
        + rf"\bibliographystyle{{{style}}}" * bool(style)
        + rf"\bibliography{{refs}}{appendix}\end{{document}}",
        "utf-8",
    )
    latex = ("pdflatex", "-interaction=batchmode", "paper")
    for command in (latex, ("bibtex", "paper"), latex, latex):
        _run(folder, *command)


def _from_html(
    draft: Draft, references: list[str], program: str, columns: int, folder: Path
) -> None:
    hanging = "margin:0 0 0 24pt;text-indent:-24pt" if columns < 3 else "margin:0"
    heading = "<h2>References</h2>" * (columns < 3)
    (folder / "paper.html").write_text(
        f"<meta charset=utf-8><body style='font-size:10pt'>"
        f"<h1>{html.escape(draft.paper.title)}</h1>"
        f"<p>{html.escape(', '.join(draft.paper.authors))}"
        f"<h2>Abstract</h2><p>{html.escape(draft.abstract)}"
        f"<div style='columns:{columns}'><h2>Introduction</h2>"
        + "".join(f"<p>{html.escape(text)}" for text in draft.paragraphs)
        + heading
        + "".join(f"<p style='{hanging}'>{html.escape(text)}</p>" for text in references)
        + f"<h2>Acknowledgements</h2><p>{html.escape(draft.paragraphs[0])}</div>",
        "utf-8",
    )
    if program == "chromium":
        options = [
            "--no-sandbox",
            "--disable-background-networking",
            f"--user-data-dir={folder}/profile",
            "--print-to-pdf=paper.pdf",
        ]
    else:
        options = [
            f"-env:UserInstallation={folder.as_uri()}/profile",
            "--writer",
            "--convert-to",
            "pdf",
        ]
    _run(folder, program, "--headless", *options, "paper.html")


def _with_typst(
    draft: Draft, references: list[str], program: str, columns: int, folder: Path
) -> None:
    def quoted(*texts: str) -> str:
        return "\n\n".join(f"#{json.dumps(text, ensure_ascii=False)}" for text in texts)

    (folder / "paper.typ").write_text(
        f'#set page(columns: {columns}, numbering: "1")\n#set par(justify: true)\n'
        f'#place(top + center, float: true, scope: "parent")'
        f"[#text(17pt)[{quoted(draft.paper.title)}]\n\n"
        f"{quoted(', '.join(draft.paper.authors))}]\n= Abstract\n{quoted(draft.abstract)}\n"
        f"= Introduction\n{quoted(*draft.paragraphs)}\n= Bibliography\n{quoted(*references)}",
        "utf-8",
    )
    _run(folder, program, "compile", "paper.typ")
