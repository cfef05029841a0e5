"""Names a bibliography in a draft that has none, with the least change that makes it compile."""

import json
import os
import re
from pathlib import Path

from citewalk.documents.applying.draft import Draft, lines_before
from citewalk.documents.applying.markers import uses_package
from citewalk.documents.manuscripts.latex_comments import without_comments

Insertion = tuple[int, str]

_FRONT_MATTER = re.compile(
    r"\s*+---[ \t]*+[\r\n]++(?=[\w#\"']).*?^(?=(?:---|\.\.\.)[ \t\r]*+$)", re.DOTALL | re.MULTILINE
)
# BibTeX stops at a second style.
_SETS_STYLE = re.compile(r"\\bibliographystyle\b|\{(?:revtex|acl\b|acl\d|emnlp|naacl|aaai|achemso)")


def naming(draft: Draft, bibliography: Path) -> list[Insertion]:
    """What to insert in the main file. Nothing if it is only a part of a document."""
    name = Path(os.path.relpath(bibliography, draft.main.parent)).as_posix()
    text = draft.text(draft.main)
    if draft.manuscript.format == "plain":
        return []
    if draft.syntax == "latex":
        return _in_latex(draft, name)
    quoted = json.dumps(name, ensure_ascii=False)
    if draft.syntax == "typst":
        has_one = any(re.search(r"\bbibliography\(", draft.text(it)) for it in draft.sources)
        return [] if has_one else [lines_before(text, len(text), f"\n#bibliography({quoted})\n")]
    line = f"bibliography: {name if re.fullmatch(r'[A-Za-z0-9_./-]+', name) else quoted}\n"
    if not (front := _FRONT_MATTER.match(text)):
        return [(0, f"---\n{line}---\n\n")]
    return [] if re.search(r"^bibliography:", front[0], re.MULTILINE) else [(front.end(), line)]


def _in_latex(draft: Draft, name: str) -> list[Insertion]:
    text = draft.text(draft.main)
    visible = without_comments(text)
    begin, end = (re.search(rf"\\{edge} *+\{{document\}}", visible) for edge in ("begin", "end"))
    if not (begin and end):
        return []
    everything = "\n".join(without_comments(draft.text(it)) for it in draft.sources)
    if uses_package(draft, "biblatex"):
        resource = lines_before(text, begin.start(), f"\\addbibresource{{{name}}}\n")
        printing = lines_before(text, end.start(), "\\printbibliography\n")
        return [resource] if "\\printbibliography" in everything else [resource, printing]
    has_natbib = uses_package(draft, "natbib") or re.search(r"\\cite[pt]\b", everything)
    style = "apacite" if uses_package(draft, "apacite") else "plainnat" if has_natbib else "plain"
    lines = "" if _SETS_STYLE.search(everything) else f"\\bibliographystyle{{{style}}}\n"
    lines += f"\\bibliography{{{name.removesuffix('.bib')}}}\n"
    return [lines_before(text, end.start(), lines)]
