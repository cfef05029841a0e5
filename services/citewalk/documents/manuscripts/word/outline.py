"""Tells a document's title, abstract, headings, body and list of references apart."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from citewalk.documents.manuscripts.word import section_names as names
from citewalk.documents.manuscripts.word.content import Content, Field, WordParagraph
from citewalk.documents.manuscripts.word.ranges import Ranges
from citewalk.documents.manuscripts.word.reference_shapes import is_reference, may_be_reference

Role = Literal["title", "abstract", "body", "reference", "other", "label"]
"""A label, such as "References", only names what follows."""

_HEADING_WORDS = 14
_TITLE_WORDS = 40
_TITLE_WITHIN = 6
_ABSTRACT_PARAGRAPHS = 12
_UNHEADED_REFERENCES = 3
_TITLE_STYLE = re.compile(r"(?:.*(?:paper|article|document|manuscript|[\d_]) ?)?title|titel|titre")
_ABSTRACT_STYLE = re.compile(r".*abstract(?! ?(?:title|head)).*")
_REFERENCE_STYLE = re.compile(r"(?!.*(?:title|head)).*(?:bibliogra|references?(?:item)?$).*")
_OTHER_STYLE = re.compile(r"toc .*|table of figures|authors?|date|.*affiliation.*|source code")
_NOT_A_TITLE = re.compile(
    r"running (?:head|title)|title page$|(?:original|research|review) (?:article|paper|research)$"
    r"|(?:article|review|manuscript|draft)$",
    re.IGNORECASE,
)


@dataclass
class Item:
    """A paragraph and what it is. Its first `skip` characters are a label."""

    paragraph: WordParagraph
    text: str
    """With single spaces."""
    role: Role = "body"
    level: int = 0
    skip: int = 0
    generated: bool = False
    """Whether it is in a list of references that a manager made."""


def outline(content: Content, generated_lists: Sequence[Field], rendered: Ranges) -> list[Item]:
    generated = Ranges((it.start, it.end) for it in generated_lists)
    items = [Item(it, " ".join(it.text.split())) for it in content.paragraphs]
    flow = [item for item in items if not item.paragraph.anchor]
    for item in flow:
        item.level = _level(item)
        covered = sum(end - start for start, end in generated.within(item.paragraph))
        item.generated = 2 * covered > len(item.paragraph.text)
        if _OTHER_STYLE.fullmatch(item.paragraph.format.style):
            item.role = "other"
    flow = [item for item in flow if item.role == "body"]
    _mark_references(flow)
    rest = [item for item in items if item.role == "body" and item.paragraph.place != "note"]
    _mark_abstract(rest)
    _mark_title(rest, rendered)
    roles = {item.paragraph.line: item.role for item in flow}
    for item in items:
        if item.paragraph.place == "note" and roles.get(item.paragraph.line, "other") != "body":
            item.role = "other"
    return items


def _level(item: Item) -> int:
    paragraph = item.paragraph
    if paragraph.format.level:
        return paragraph.format.level if len(item.text.split()) <= _TITLE_WORDS else 0
    is_short = len(item.text.split()) <= _HEADING_WORDS and not item.text.endswith((".", ",", "]"))
    if paragraph.place != "body" or not is_short:
        return 0
    if not (_is_bold(item) or names.FIRST_SECTION.fullmatch(item.text)):
        return 0
    number = re.match(r"\d++(?:\.\d++){0,8}", item.text)
    return number[0].count(".") + 1 if number else 1


def _is_bold(item: Item) -> bool:
    return all(it.format.bold for it in item.paragraph.pieces if (it.element.text or "").strip())


def _mark_references(flow: list[Item]) -> None:
    inside = False
    for index, item in enumerate(flow):
        following = [it.paragraph.text for it in flow[index + 1 : index + 3]]
        first_line, line_break, rest = item.paragraph.text.lstrip().partition("\v")
        leads_list = bool(item.level or len(item.text) < 40) and any(map(is_reference, following))
        # A table's column may be headed "Reference".
        is_named = item.paragraph.place == "body" and (item.level or not item.text.islower())
        if is_named and (
            names.REFERENCES_NAME.fullmatch(item.text)
            or (leads_list and names.MAYBE_REFERENCES_NAME.fullmatch(item.text))
        ):
            item.role, inside = "label", True
        elif line_break and names.REFERENCES_NAME.fullmatch(first_line.strip()):
            item.role, item.skip, inside = "reference", len(item.paragraph.text) - len(rest), True
        elif names.AFTER_REFERENCES.match(item.text):
            inside = False
        elif item.level and not is_reference(item.text):
            inside = inside and leads_list  # A subheading may divide the list.
            item.role = "other" if inside else "body"
        elif inside or item.generated or _has_reference_style(item):
            item.role, item.level = "reference", 0
    if not any(item.role == "reference" for item in flow):
        _mark_unheaded_references(flow)


def _has_reference_style(item: Item) -> bool:
    style = item.paragraph.format.style
    return bool(_REFERENCE_STYLE.fullmatch(style)) and not _ABSTRACT_STYLE.fullmatch(style)


def _mark_unheaded_references(flow: list[Item]) -> None:
    """A document that is mostly references, or that ends in several."""
    found = [index for index, item in enumerate(flow) if is_reference(item.paragraph.text)]
    if 2 * len(found) < sum(not item.level for item in flow):
        last = len(flow) - 1
        found = [it for count, it in enumerate(reversed(found)) if it == last - count][::-1]
        if len(found) < _UNHEADED_REFERENCES:
            return
    for index, item in enumerate(flow if found else []):
        if index >= found[0] or may_be_reference(item.text):
            is_heading = item.level and not is_reference(item.text)
            item.role, item.level = "other" if is_heading else "reference", 0


def _mark_abstract(items: list[Item]) -> None:
    styled = [it for it in items if _ABSTRACT_STYLE.fullmatch(it.paragraph.format.style)]
    for item in styled:
        item.role = "other" if names.KEYWORDS.match(item.text) else "abstract"
    for index, item in enumerate(items):
        if names.ABSTRACT_NAME.fullmatch(item.text):
            item.role = "label"
            if not any(it.role == "abstract" for it in styled):
                _mark_abstract_after(item, items[index + 1 : index + 2 * _ABSTRACT_PARAGRAPHS])
            return
        if (label := names.ABSTRACT_LABEL.match(item.paragraph.text)) and not item.level:
            item.role, item.skip = "abstract", label.end()
            return


def _mark_abstract_after(label: Item, following: list[Item]) -> None:
    """Up to the next heading or the keywords. If neither comes soon, one paragraph."""
    taken: list[Item] = []
    for index, item in enumerate(following):
        # "Background" is a part of the abstract if it comes first, or follows such parts.
        is_part = names.ABSTRACT_PART.fullmatch(item.text) and (
            not index or (taken[0].level and all(item.text != it.text for it in taken))
        )
        if names.KEYWORDS.match(item.text) or (item.level and not is_part):
            break
        taken.append(item)
    else:
        if not label.level or sum(not it.level for it in taken) > _ABSTRACT_PARAGRAPHS:
            taken = taken[:1]
    for item in taken:
        item.role = "abstract"


def _mark_title(items: list[Item], rendered: Ranges) -> None:
    """By its style, or else the largest of the short paragraphs that open the document."""
    styled = (it for it in items[:50] if _TITLE_STYLE.fullmatch(it.paragraph.format.style))
    title = next((it for it in styled if it.role == "body"), None)
    opening: list[Item] = []
    for item in items[:_TITLE_WITHIN]:
        is_prose = len(item.text.split()) > _TITLE_WORDS or item.text.endswith((".", "]"))
        if item.role != "body" or names.FIRST_SECTION.fullmatch(item.text):
            break
        if (is_prose or rendered.within(item.paragraph)) and not (item.level or _is_bold(item)):
            break
        if item.paragraph.place != "table" and not _NOT_A_TITLE.match(item.text):
            opening.append(item)
    if title := title or max(opening, key=_size, default=None):
        title.role, title.level = "title", 0
        if label := re.match(r"\s*+Title: *", title.paragraph.text):
            title.skip = label.end()


def _size(item: Item) -> int:
    """A heading after the first paragraph is no title, however large."""
    sizes: Counter[int] = Counter()
    for piece in item.paragraph.pieces:
        sizes[piece.format.size] += piece.end - piece.start
    is_first = item.paragraph.start == 0
    return sizes.most_common(1)[0][0] if is_first or not item.paragraph.format.level else 0
