"""Formats papers as references, through real CSL styles with pandoc and real BibTeX styles.

The CSL styles are those of Debian's citation-style-language-styles, or in $CSL_STYLES.
"""

import gzip
import html
import json
import os
import random
import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from msgspec.structs import replace

from citewalk.core.entry import Entry
from citewalk.documents.export import export
from citewalk.text.fields import without_namesake_number

Record = dict[str, Any]

STYLES = Path(os.environ.get("CSL_STYLES", "/usr/share/citation-style-language/styles"))
_TOOLS = Path(__file__).parent.parent / ".tools/bin"
_ITEM = re.compile(r'<div id="ref-k(\d+)"[^>]*>(.*?)(?=<div id="ref-|\Z)', re.DOTALL)


def read_papers(path: Path) -> list[Record]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return list(map(json.loads, file))


def cited(paper: Record, rng: random.Random) -> Entry:
    """A paper as an author would enter it, without identifiers.

    Most corpora have no volumes or pages, so those are made up.
    """
    page = rng.randint(1, 2500)
    venue = paper.get("venue") or ""
    is_conference = bool(re.search("Proc|Conf|Workshop|Sympos", venue))
    return Entry(
        title=paper.get("title") or "",
        authors=[without_namesake_number(name) for name in paper.get("authors") or []],
        year=paper.get("year"),
        venue=venue,
        type="conference-paper" if is_conference else "article",
        volume=paper.get("volume") or ("" if is_conference else str(rng.randint(1, 300))),
        issue=paper.get("issue") or ("" if is_conference else str(rng.randint(1, 12))),
        pages=paper.get("pages") or f"{page}-{page + rng.randint(1, 30)}",
    )


def exported(entries: Sequence[Entry], format: str = "bibtex") -> str:
    """A bibliography file, in which the key of the entry at place N is kN."""
    return export([replace(it, key=f"k{n}", id="") for n, it in enumerate(entries)], format)


def through_csl(entries: Sequence[Entry], style: str) -> dict[int, str]:
    """Each entry's reference on one line, by its place, in the order that the style prints them."""
    pandoc = shutil.which("pandoc", path=f"{_TOOLS}{os.pathsep}{os.environ['PATH']}") or "pandoc"
    with TemporaryDirectory() as folder:
        (source := Path(folder, "refs.json")).write_text(exported(entries, "csl-json"), "utf-8")
        options = ["--citeproc", f"--bibliography={source}", f"--csl={STYLES / style}.csl"]
        page = subprocess.run(
            [pandoc, *options, "--to=html", "--wrap=none", "--quiet"],
            input="---\nnocite: '@*'\n---\n",
            capture_output=True,
            check=True,
            encoding="utf-8",
        ).stdout
    return {
        int(place): " ".join(
            html.unescape(re.sub("<[^>]*>", "", item.replace("</div>", " "))).split()
        )
        for place, item in _ITEM.findall(page)
    }


def through_bibtex(entries: Sequence[Entry], style: str) -> str:
    """The .bbl that BibTeX writes, whose keys are those of `exported`."""
    with TemporaryDirectory() as folder:
        Path(folder, "refs.bib").write_text(exported(entries), "utf-8")
        Path(folder, "a.aux").write_text(
            f"\\citation{{*}}\n\\bibstyle{{{style}}}\n\\bibdata{{refs}}\n"
        )
        # Its status is not 0 after a warning, such as for a missing journal.
        subprocess.run(["bibtex", "a"], cwd=folder, capture_output=True, check=False)
        return Path(folder, "a.bbl").read_text("utf-8", errors="replace")
