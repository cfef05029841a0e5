"""The lines of a printed list, and which of them belong to the page and not to the list."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

SHORT = 0.75
"""A line under this share of the usual width was not broken for lack of room."""
LOCATION = re.compile(r"\d[-\u2013]\d|\d ?\(\d|\d[,:;] ?\w?\d|\bpp?\. ?\d")
"""A volume or pages."""

_HEADING = re.compile(
    r"(?:[\dIVX]{1,4}\.?\s++)?(?:references?(?: list| cited| and notes)?|r eferences|bibliography"
    r"|(?:works|literature) cited|literatur(?:verzeichnis)?|r[e\u00e9]f[e\u00e9]renc[ei]a?s"
    r"|bibliograph?ie|bibliograf[i\u00ed]a):?",
    re.IGNORECASE,
)
_OPEN_END = re.compile(
    r"(?:[-,;:&(\u2013\u00ad\u2010]|,[\u201d\"\u2019]|\b(?:and|of|the|for|in|In|on|to|with|an?|from|by"
    r"|pages|volume|URL|pp?\.|[Vv]ol\.|[Nn]o\.))$"
)
_CLOSED_END = re.compile(r"(?:[.\d)\]]|\.[\u201d\"\u2019]|(?:://|10\.\d{4,9}/)\S++)$")
_PAGE_NUMBER = re.compile(
    r"(?:[-\u2013] ?)?(\d{1,5})(?: ?[-\u2013](?<=\s.))?|page \d++(?: of \d++)?|\d++ of \d++",
    re.IGNORECASE,
)
_JOURNAL_HEAD = re.compile(r".{3,60} / .{3,100} \(\d{4}\) [\d\u2013 -]++")
_LINE_NUMBERS = (re.compile(r"^(\d{1,5})(?:\s++|$)"), re.compile(r"\s(\d{1,5})$"))
_LEAST_PAGE_LINES = 12


class Line(NamedTuple):
    number: int
    """Its index among the lines as given."""
    text: str
    indent: int
    gap: int
    """How many blank lines are above it."""
    starts_page: bool

    @property
    def is_open(self) -> bool:
        """Whether it ends as no reference does, such as with a comma or "of"."""
        return bool(_OPEN_END.search(self.text[-12:]))

    @property
    def is_closed(self) -> bool:
        """Whether it ends as references do: with a full stop, a number or a link."""
        return not self.is_open and bool(_CLOSED_END.search(self.text[-200:]))


def usual_width(lines: Sequence[Line]) -> float:
    """How many characters fill a line."""
    full = [len(line.text) for line in lines if not line.is_closed]
    return median(full or [len(line.text) for line in lines])


def filled_lines(lines: Sequence[str]) -> list[Line]:
    """The lines that are neither blank nor a heading such as "References"."""
    filled, gap, starts_page = [], 0, False
    for number, line in enumerate(lines):
        starts_page = starts_page or "\f" in line
        text = line.strip()
        if not text or _HEADING.fullmatch(text):
            gap += 1
            continue
        margin = line[: len(line) - len(line.lstrip())].replace("\f", "")
        filled.append(Line(number, text, len(margin.expandtabs()), gap, starts_page))
        gap, starts_page = 0, False
    return filled


def without_line_numbers(lines: list[Line]) -> list[Line]:
    """Takes off the numbers of a manuscript's margin, if nearly every line has the next one."""
    for pattern in _LINE_NUMBERS:
        found = [pattern.search(line.text) for line in lines]
        numbers = [int(number[1]) for number in found if number]
        in_order = sum(after == before + 1 for before, after in pairwise(numbers))
        if in_order >= max(2, 0.7 * (len(lines) - 1)):
            lines = [line._replace(text=pattern.sub("", line.text).strip()) for line in lines]
            return [line for line in lines if line.text and not _HEADING.fullmatch(line.text)]
    return lines


def without_page_margins(lines: list[Line]) -> list[Line]:
    """Leaves out page numbers and running heads."""
    numbers = _page_numbers(lines)
    dropped = numbers | _running_heads(lines, numbers)
    # The space around them divides nothing.
    usual_gap = min((line.gap for line in lines[1:]), default=0)
    return [
        line._replace(gap=usual_gap, starts_page=True) if place - 1 in dropped else line
        for place, line in enumerate(lines)
        if place not in dropped
    ]


def _page_numbers(lines: list[Line]) -> set[int]:
    found = {
        place: int(number[1] or 0)
        for place, line in enumerate(lines)
        if (number := _PAGE_NUMBER.fullmatch(line.text))
    }
    values = set(found.values())

    def is_part_of_reference(place: int, value: int) -> bool:
        if not place or not value or lines[place].gap > lines[place - 1].gap:
            return False
        before = lines[place - 1].text[-200:]
        after = lines[place + 1].text if place + 1 < len(lines) else ""
        if re.search(r"(?:\d[-\u2013:,]|/\S*[-/_])$", before):
            return not re.match(r"\d++(?:[,.]|$)(?! [A-Z])", after)
        ends_link = value > 999 and "/" in before.rpartition(" ")[2]
        return (ends_link or 1900 < value < 2100) and values.isdisjoint((value - 1, value + 1))

    return {place for place, value in found.items() if not is_part_of_reference(place, value)}


def _running_heads(lines: list[Line], numbers: set[int]) -> set[int]:
    """Lines that stand at a page's edge, and either recur or are set apart."""
    heads = set()
    alike = defaultdict(list)
    for place, line in enumerate(lines):
        if place in numbers or len(line.text) > 150 or line.is_open:
            continue
        if _JOURNAL_HEAD.fullmatch(line.text):
            heads.add(place)
        elif not line.text.endswith(".") or re.search(r"\bet al\.$", line.text, re.IGNORECASE):
            alike[" ".join(line.text.strip("0123456789").split())].append(place)

    def is_at_edge(place: int) -> bool:
        return lines[place].starts_page or not numbers.isdisjoint((place - 1, place + 1))

    def is_apart(place: int) -> bool:
        return all(line.gap for line in lines[place : place + 2])

    has_spacing = all(line.gap for line in lines[1:])
    for words, places in alike.items():
        if not re.search(r"[^\W\d]{3}", words) or re.search(r"://|10\.\d{4}|^\[", words):
            continue
        if len(places) == 1:
            is_head = is_at_edge(places[0]) and is_apart(places[0]) and not has_spacing
            is_head = is_head and not re.search(r"[,.] .*[,.] ", words)
        elif places[-1] - places[0] < _LEAST_PAGE_LINES * (len(places) - 1):
            is_head = False
        else:
            at_edges = sum(is_at_edge(it) or (is_apart(it) and not has_spacing) for it in places)
            is_head = 2 * at_edges > len(places) or _counts_pages([lines[it].text for it in places])
        if is_head:
            heads.update(places)
    return heads


def _counts_pages(texts: list[str]) -> bool:
    """Whether a number at one end of the texts rises as those of pages do."""
    found = [re.search(r"^\d{1,5}(?=\s)|(?<=\s)\d{1,5}$", text) for text in texts]
    numbers = [int(number[0]) for number in found if number]
    return 2 * sum(0 < after - before <= 2 for before, after in pairwise(numbers)) >= len(texts)
