"""An audit as text, as `file:line:` lines, or as one HTML page."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from citewalk.documents.manuscripts.files import unit_of
from citewalk.operations.messages.audit import KINDS, NOT_ON_OPENALEX, Audit, Finding
from citewalk.operations.messages.recommend import Paper
from citewalk.text.fields import without_namesake_number

BRIEF_KINDS = ("unmatched", "unused")
"""There may be hundreds of these, all with the same evidence and remedy."""
MOST_BRIEF = 10
_SUBJECT_CHARACTERS = 160


class Section(NamedTuple):
    kind: str
    heading: str
    findings: list[Finding]
    shared: str
    """The evidence and remedy of them all, if they are the same."""


def summary(audit: Audit) -> str:
    counts = [
        f"{len(list(its)):,} {kind}" for kind, its in groupby(it.kind for it in audit.findings)
    ]
    checked = f"{audit.matched:,} of {audit.references:,} references were found. "
    if counts:
        result = f"Findings: {', '.join(counts)}."
    elif audit.notices:
        result = "There are no findings, but not everything could be checked."
    else:
        result = "There is nothing to report."
    return checked * bool(audit.references) + result


def sections(audit: Audit) -> Iterator[Section]:
    def group(it: Finding) -> tuple[int, str]:
        shared = f"{it.evidence} {it.remedy}" if it.kind in BRIEF_KINDS else ""
        return list(KINDS).index(it.kind), shared

    for (_, shared), its in groupby(sorted(audit.findings, key=group), key=group):
        found = list(its)
        yield Section(found[0].kind, KINDS[found[0].kind], found, shared)


def place(finding: Finding) -> str:
    if not finding.line:
        return finding.file
    unit = unit_of(Path(finding.file))
    return f"{finding.file}{':' if unit == 'line' else f', {unit} '}{finding.line}"


def name(finding: Finding) -> str:
    key = f"[{finding.key}]" if finding.key.isdecimal() else finding.key
    subject = finding.subject
    if len(subject) > _SUBJECT_CHARACTERS:
        subject = subject[:_SUBJECT_CHARACTERS].rsplit(" ", 1)[0] + "\u2026"
    return ": ".join(filter(None, [key, subject]))


def described(paper: Paper, finding: Finding) -> str:
    """Its authors, year, venue and identifier, with its title unless the finding has shown it."""
    authors = [without_namesake_number(it) for it in paper.authors[:3]]
    byline = f"{authors[0]} et al." if len(authors) > 2 else " and ".join(authors)
    title = "" if finding.kind == "missing" or not paper.title else f"\u201c{paper.title}\u201d"
    parts = [title, byline, paper.venue, str(paper.year or ""), paper.doi or paper.id]
    return ", ".join(filter(None, parts))


def as_text(audit: Audit, draft: str) -> Iterator[str]:
    yield f"{draft}: {summary(audit)}"
    for kind, heading, findings, shared in sections(audit):
        yield from ("", f"{heading} ({kind})")
        is_brief = shared and findings[0].evidence != NOT_ON_OPENALEX
        shown = findings[:MOST_BRIEF] if is_brief else findings
        for it in shown:
            yield "  " + "  ".join(filter(None, [place(it), name(it)]))
            label = "Similar: " if shared else ""
            yield from (f"      {label}{described(paper, it)}" for paper in it.papers)
            yield from (f"      {text}" for text in (it.evidence, it.remedy) if text and not shared)
        if len(findings) > len(shown):
            yield f"  And {len(findings) - len(shown):,} more, which the other formats list."
        if shared:
            yield f"  {shared}"


def as_lines(audit: Audit, draft: str) -> Iterator[str]:
    for it in audit.findings:
        papers = [f"({described(paper, it)})" for paper in it.papers[: it.kind == "missing"]]
        about = " ".join([name(it), *papers])
        about += "." * (about[-1:] not in ("", ".", "?", "!", "\u2026"))
        message = " ".join(filter(None, [about, it.evidence, it.remedy]))
        yield f"{it.file or draft}:{it.line or 1}: {it.kind}: {message}"


def as_html(audit: Audit, draft: str) -> str:
    from jinja2 import Environment, StrictUndefined

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    template = environment.from_string(Path(__file__).with_suffix(".html").read_text("utf-8"))
    return template.render(
        draft=draft,
        audit=audit,
        summary=summary(audit),
        sections=list(sections(audit)),
        place=place,
        name=name,
        described=described,
        link=lambda paper: paper.doi and f"https://doi.org/{quote(paper.doi)}",
    )
