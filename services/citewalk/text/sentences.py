"""Sentence boundaries in scientific prose."""

import re

_BOUNDARY = re.compile(r"""(?<=[.!?])["'\u201d\u2019)\]]{0,3}(\s+)(?=["'\u201c\u2018(]?\w)""")
_ABBREVIATION = re.compile(
    r"\b(?:[A-Z]|al|approx|ca|cf|[Ee]\.g|[Ee]qs?|[Ff]igs?|[Ii]\.e|[Nn]o|pp?|[Rr]efs?|resp|[Ss]ect?"
    r"|[Tt]ab|Thm|viz|[Vv]ol|vs|w\.r\.t|Dr|Prof)\.$"
)


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Each sentence's start and end, without the space between sentences."""
    spans, start = [], 0
    for gap in _BOUNDARY.finditer(text):
        abbreviated = _ABBREVIATION.search(text, max(0, gap.start() - 8), gap.start())
        if not abbreviated and not text[gap.end()].islower():
            spans.append((start, gap.start(1)))
            start = gap.end()
    return [*spans, (start, len(text))]
