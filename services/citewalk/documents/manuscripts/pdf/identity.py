"""Tells which paper a PDF is, from its first pages, its metadata and its name."""

import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

from citewalk.core.entry import Entry
from citewalk.core.errors import InvalidInputError
from citewalk.documents.bibliography.readers.identifiers import doi_in
from citewalk.documents.bibliography.readers.records import make_entry
from citewalk.documents.manuscripts.pdf.extraction import Document, why_unreadable
from citewalk.documents.manuscripts.pdf.headings import is_references_heading
from citewalk.documents.manuscripts.pdf.layout import read_lines
from citewalk.documents.manuscripts.pdf.lines import Line, fragments, text_of
from citewalk.documents.manuscripts.pdf.title import Title, find_title
from citewalk.text.identifiers import find_arxiv

FIRST_PAGES = 3
_BYLINE_CHARACTERS = 300
_STAMP = re.compile(r"arXiv: ?(\S{9,24}v\d{1,2}) +(?:\[|\d{1,2} [A-Z][a-z]{2} \d{4})")
_ARXIV_NAME = re.compile(
    r"(?:arxiv[-_. ]?)?(\d\d(?:0[1-9]|1[0-2])\.\d{4,5}|(?:cs|[a-z-]{4,8})_?\d{7})"
    r"(?:v\d+)?(?: ?\(\d\))?",
    re.I,
)
_PREPRINT = re.compile(r"(?:bio|med)Rxiv preprint doi: (\S++)")
_DOI_NAME = re.compile(r"(10\.\d{4,5})[_@:/-](\S++)")
# Repositories of data and code, funders, journals as a whole, and the blanks of templates.
_NOT_A_PAPER = re.compile(
    r"10\.(?:5281|5061|6084|17632|7910|17605|13039|1594|24433|15468)/|issn|n{5}|x{4}|/1122445\.1122456|\.doi$|/0+(?:\.0+)?$"
)
_OTHER_WORK = re.compile(
    r"\b(?:see|errat\w+|corrigend\w+|correction|comment|repl(?:y|ies)|response to|refers to"
    r"|related|companion|original (?:article|paper|version)|data(?:set)?s?|code|software"
    r"|(?:earlier|previous|preliminary|conference|extended) version)\b",
    re.IGNORECASE,
)
_CITED = re.compile(r"\[\d{1,3}\] |\d{1,3}\.? [A-Z]|[*\u2217†‡]")
_OWN = re.compile(
    r"\W*+(?:doi|digital object identifier|https?://(?:dx\.)?doi\.org|(?:article|published) )"
    r"|.*?(?:©|\bcit(?:e|ation)\b)",
    re.IGNORECASE,
)
# Without spaces, since labels are often letter-spaced. "Comment" alone is a section of Nature.
_SUPPLEMENT = (
    r"(?:online|electronic)?supp(?:lementa(?:ry|l)|orting)(?:online)?"
    r"(?:materials?|information|appendix|data|methods|figures)"
)
_LABEL = re.compile(
    r"(?:an?|authors?|publishers?)?(?:errat(?:um|a)|corrigend(?:um|a)|corrections?|addendum"
    rf"|retraction(?:not(?:ic)?e)?|bookreviews?|expressionofconcern|reply|{_SUPPLEMENT})(?:to|for|of)?"
    r"|(?:(?:reply|response)to)?(?:an?|the)?comment(?:s|ary)?on|(?:response|rejoinder)to"
    r"|reviewof|discussionof|(?:online)?(?:appendix|supplement)(?:to|for)"
)
_LINES_ABOVE_TITLE = 3


def entry_of(name: Path, document: Document) -> Entry:
    """Raises InvalidInputError with the cause if nothing tells which paper it is."""
    cause = why_unreadable(document.pages)
    lines = [] if cause else read_lines(document.pages, running_heads=True)
    title = find_title(lines, document.metadata.get("Title", ""))
    page = lines[title.start].page if title else 1
    arxiv = _stamped_arxiv(document, lines, page) or _arxiv_in_name(name) or ""
    dois = _dois(name, document, [line for line in lines if line.page <= page])
    doi = next((it for it in dois if it and not _NOT_A_PAPER.search(it)), "")
    if not (title or doi or arxiv):
        raise InvalidInputError(f"{name} {cause or 'shows no title, DOI or arXiv id.'}")
    if title and (label := _label(lines, title)):
        title = title._replace(text=f"{label}: {title.text}")
    return make_entry(
        line=None,
        key=name.as_posix(),
        title=title.text if title else "",
        text=f"{title.text.rstrip('.')}. {_byline(lines[title.end :], page)}" if title else "",
        doi=doi,
        arxiv=arxiv,
    )


def _label(lines: list[Line], title: Title) -> str:
    """A line such as "ERRATUM", which shows that the title is that of the paper discussed."""
    first = lines[title.start]
    above = [it for it in lines[:200] if it.page == first.page and it.y < first.y]
    above = sorted(above, key=lambda it: -it.y)[:_LINES_ABOVE_TITLE]
    for line in (*above, *lines[title.end : title.end + 1]):
        for part in fragments(line.words, line.page):
            if _LABEL.fullmatch(re.sub(r"[\W_]", "", part.text.lower())):
                return part.text.rstrip(" :.")
    return ""


def _byline(lines: list[Line], page: int) -> str:
    """The text under the title, with a comma wherever space or a footnote's mark divides it."""
    under = takewhile(lambda it: it.page == page and it.text.lower() != "abstract", lines[:40])
    parts = (part for line in under for part in fragments(line.level_words(), page))
    # A postcode or the day of printing would be taken for the year of publication.
    texts = (re.sub(r"\d++", "", part.text).strip(", ") for part in parts)
    return ", ".join(filter(None, texts))[:_BYLINE_CHARACTERS]


def _stamped_arxiv(document: Document, lines: list[Line], page: int) -> str | None:
    upright = (it.text for it in lines if it.page == page and it.text.startswith("arXiv:"))
    stamp = _STAMP.search(" ".join([*(it.sideways for it in document.pages[:page]), *upright]))
    return find_arxiv(stamp[1]) if stamp else None


def _dois(name: Path, document: Document, lines: list[Line]) -> Iterator[str]:
    """What may be the paper's own DOI, the surest first."""
    for key in ("doi", "DOI", "Subject", "Title"):
        yield doi_in(document.metadata.get(key, ""))
    printed = {doi for doi in _printed_dois(lines) if not _NOT_A_PAPER.search(doi)}
    # The DOIs of a paper's figures start with its own, and a book's is the start of a chapter's.
    shortest = min(printed, key=len, default="")
    if all(doi == shortest or doi.startswith(f"{shortest}.") for doi in printed):
        yield shortest
    elif all(doi.startswith(shortest) for doi in printed) and len(printed) == 2:
        yield max(printed, key=len)
    if preprint := _PREPRINT.search(" ".join(it.text for it in document.pages[0].words)):
        yield doi_in(preprint[1])
    if found := _DOI_NAME.fullmatch(unquote(name.stem)):
        yield doi_in(f"{found[1]}/{found[2]}")


def _printed_dois(lines: list[Line]) -> Iterator[str]:
    """The DOIs that stand by themselves or in a running head, and not in prose or a reference."""
    top, bottom = min((it.y for it in lines), default=0), max((it.y for it in lines), default=0)
    in_references = False
    for place, line in enumerate(lines):
        in_references = in_references or is_references_heading(line.text)
        if not (doi := doi_in(line.text)):
            continue
        before = [
            it
            for it in lines[max(0, place - 3) : place]
            if it.column == line.column and 0 < line.y - it.y < 4 * line.size
        ]
        is_alone = not before or line.y - before[-1].y > 1.7 * line.size
        at_edge = is_alone and min(line.y - top, bottom - line.y) < 2 * line.size
        context = [line] if is_alone else [*before, line]
        if any(_CITED.match(it.text) for it in context) and not (at_edge and line.y == top):
            continue
        if _OTHER_WORK.search(
            " ".join(word for it in context[-2:] for word in it.text.split() if "10." not in word)
        ):
            continue
        if at_edge or (not in_references and any(_OWN.match(it.text) for it in context)):
            linked = {it for it in map(doi_in, line.links) if it.startswith(doi)}
            is_broken = line.text.lower().rstrip(".").endswith(doi) and line.text.endswith(
                ("/", "-", ".")
            )
            yield (
                max(linked, key=len)
                if linked
                else doi_in(text_of(lines[place : place + 1 + is_broken]))
            )


def _arxiv_in_name(name: Path) -> str | None:
    found = _ARXIV_NAME.fullmatch(name.stem)
    if not found or not (found[1][0].isdigit() or "-" in found[1]):
        return None
    return find_arxiv(re.sub(r"(?<=[a-z])_?(?=\d)", "/", found[1]))
