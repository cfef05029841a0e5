"""Reads a PDF as a manuscript. Where other formats count lines, it counts pages.

`extraction` gets the words, `layout` orders them into lines, `numbered` and `unnumbered` find the
references among those, and `title` and `prose` read the rest.
"""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from citewalk.core import limits
from citewalk.core.entry import Bibliography
from citewalk.core.errors import InvalidInputError
from citewalk.documents.manuscripts.builder import Block, ManuscriptBuilder
from citewalk.documents.manuscripts.manuscript import Manuscript, Span
from citewalk.documents.manuscripts.pdf.extraction import Document, Extractor, why_unreadable
from citewalk.documents.manuscripts.pdf.headings import is_references_heading
from citewalk.documents.manuscripts.pdf.layout import read_lines
from citewalk.documents.manuscripts.pdf.lines import Line
from citewalk.documents.manuscripts.pdf.numbered import numbered_lists
from citewalk.documents.manuscripts.pdf.prose import Passage, passages
from citewalk.documents.manuscripts.pdf.reference_text import Reference, entries_of
from citewalk.documents.manuscripts.pdf.superscripts import raised_numbers
from citewalk.documents.manuscripts.pdf.title import find_title
from citewalk.documents.manuscripts.pdf.unnumbered import list_without_heading, lists_under_headings
from citewalk.documents.manuscripts.source import SourceText


def read(name: Path, content: bytes) -> Manuscript:
    """Raises InvalidInputError if the file is scanned, encrypted, damaged or past a limit."""
    with Extractor() as extractor:
        document = extractor.extract(name, content)
    return manuscript_of(name, document)


def read_references(name: Path, content: bytes) -> list[Bibliography]:
    """The bibliographies that `read` gives, without the work of reading the prose."""
    with Extractor() as extractor:
        document = extractor.extract(name, content)
    return _bibliographies(name, document, *_lines_and_references(name, document))


def manuscript_of(name: Path, document: Document) -> Manuscript:
    lines, references = _lines_and_references(name, document)
    title = find_title(lines, document.metadata.get("Title", ""))
    builder = ManuscriptBuilder()
    blocks = list(_blocks(builder, name, passages(lines, title, _identities(references))))
    return builder.build(blocks, _bibliographies(name, document, lines, references))


def _lines_and_references(name: Path, document: Document) -> tuple[list[Line], list[Reference]]:
    if cause := why_unreadable(document.pages):
        raise InvalidInputError(f"{name} {cause}")
    lines = read_lines(document.pages)
    references = _references(lines)
    if len(references) > limits.ENTRIES:
        raise InvalidInputError(f"{name} has over {limits.ENTRIES:,} references. Split it up.")
    return lines, references


def _bibliographies(
    name: Path, document: Document, lines: list[Line], references: list[Reference]
) -> list[Bibliography]:
    problems = list(_problems(document, lines, has_references=bool(references)))
    entries = list(entries_of(references))
    listed = Bibliography(name=str(name), entries=entries, problems=problems)
    return [listed] if entries or problems else []


def _problems(document: Document, lines: list[Line], *, has_references: bool) -> Iterator[str]:
    for number, page in enumerate(document.pages, 1):
        if page.damaged:
            yield f"page {number} is damaged, and was not read"
    if has_references:
        return
    if (blank := len(document.pages) - len({line.page for line in lines})) > len(
        document.pages
    ) / 3:
        yield f"{blank} of its {len(document.pages)} pages have no text, and may be scans"
    elif any(is_references_heading(line.text) for line in lines):
        yield "it has a heading for references, but none could be read under it"


def _references(lines: list[Line]) -> list[Reference]:
    found: list[Reference] = []
    taken: set[int] = set()
    for listed in sorted(numbered_lists(lines), key=len, reverse=True):
        if sum(id(it.lines[0]) in taken for it in listed) < len(listed) / 2:
            found += listed
            taken |= _identities(listed)
    found += [it for listed in lists_under_headings(lines, taken) for it in listed]
    places = {id(line): place for place, line in enumerate(lines)}
    return sorted(found, key=lambda it: places[id(it.lines[0])]) or list_without_heading(lines)


def _identities(references: list[Reference]) -> set[int]:
    return {id(line) for reference in references for line in reference.lines}


def _blocks(builder: ManuscriptBuilder, name: Path, found: list[Passage]) -> Iterator[Block]:
    """The extracted text has a paragraph on each line, and its spans give pages."""
    starts = [0, *accumulate(len(passage.text) + 1 for passage in found)]
    offsets, pages = [0], [1]
    for start, passage in zip(starts, found, strict=False):
        # Joining lines changes their length a little, so a page's start is known to a few words.
        lengths = [0, *accumulate(len(line.text) + 1 for line in passage.lines)]
        for length, line in zip(lengths, passage.lines, strict=False):
            if line.page != pages[-1]:
                offsets.append(start + length * len(passage.text) // lengths[-1])
                pages.append(line.page)
    text = builder.add_file(name, "\n".join(passage.text for passage in found)).text

    def span(start: int, end: int) -> Span:
        return Span(name, start, end, pages[bisect_right(offsets, start) - 1])

    source = SourceText(text, span)
    for start, passage in zip(starts, found, strict=False):
        paragraph = source[start : start + len(passage.text)]
        for raised in raised_numbers(passage):
            builder.add_superscript(paragraph.span(*raised))
        yield Block(builder.tag_markers(paragraph), passage.part, passage.level)
