"""Finds where references start in a list without markers, from their text and layout."""

import re
from collections import Counter
from collections.abc import Sequence

from citewalk.documents.bibliography.readers.bylines import (
    HAS_YEAR,
    REPEATED_AUTHORS,
    Byline,
    byline,
)
from citewalk.documents.bibliography.readers.pasted.joining import join_lines
from citewalk.documents.bibliography.readers.pasted.printed_lines import SHORT, Line, usual_width

_LINES_OF_AUTHORS = 12
_LINES_ABOVE = 4
_ENOUGH, _BEYOND_DOUBT = 4, 6
_LAST_DETAIL = re.compile(r"(?:\d[-\u2013.]\d++|/\S++|\(\d{4}\))\.?$")
_NEVER_FIRST = re.compile(
    r"https?:|www\.|doi\b|url\b|arxiv\b|is[bs]n\b|pmc?id\b"
    r"|retrieved|accessed|available|in[: ]|[\d(\[]",
    re.IGNORECASE,
)


def find_starts(lines: Sequence[Line], *, are_sentences: bool = False) -> list[int]:
    """The places of the references' first lines. Empty if no line starts with authors.

    Each reference has a year, so at most one starts between a year and the next: the line that
    is most like the list's other first lines. Sentences have no layout to judge by.
    """
    bylines = [_byline_at(lines, place) for place in range(len(lines))]
    dated = [place for place, line in enumerate(lines) if HAS_YEAR.search(line.text)]
    # The first names after each year are nearly always a reference's first.
    runs = [range(a + 1, b + 1) for a, b in zip([-1, *dated], dated, strict=False)]
    firsts = [place for run in runs for place in [it for it in run if bylines[it].form][:1]]
    if not firsts:
        return []
    scores = _scores(lines, bylines, firsts, 0 if are_sentences else usual_width(lines))
    starts = {max(run, key=scores.__getitem__) for run in runs[1:]}
    starts = {place for place in starts if scores[place] >= _ENOUGH}
    # The layout may also show a reference that has no year.
    starts.update(
        place
        for place in range(1, len(lines))
        if scores[place] >= _BEYOND_DOUBT and _is_set_off(lines, place)
    )
    first = 0 if are_sentences else max(runs[0][:_LINES_ABOVE], key=scores.__getitem__)
    return sorted({*range(first + 1), *starts})


def _byline_at(lines: Sequence[Line], place: int) -> Byline:
    if place and lines[place - 1].is_open and not lines[place - 1].text.endswith(":"):
        return Byline()
    found = byline(join_lines([line.text[:600] for line in lines[place : place + 3]]))
    if not found.year_mark and lines[place].text.count(",") >= 2 and lines[place].text[0].isalpha():
        texts = [line.text[:600] for line in lines[place : place + _LINES_OF_AUTHORS]]
        return byline(join_lines(texts))
    return found


def _is_set_off(lines: Sequence[Line], place: int) -> bool:
    line, above = lines[place], lines[place - 1]
    return line.indent < above.indent or line.gap > above.gap


def _scores(
    lines: Sequence[Line], bylines: list[Byline], firsts: list[int], width: float
) -> list[int]:
    """How much speaks for each line being a reference's first."""
    [(form, _)] = Counter(bylines[place].form for place in firsts).most_common(1)
    [(year_mark, _)] = Counter(bylines[place].year_mark for place in firsts).most_common(1)
    least_gap = min((line.gap for line in lines[1:]), default=0)
    later = [place for place in firsts if place]
    has_gaps = sum(lines[place].gap > least_gap for place in later) > 0.8 * len(later)
    hangs = sum(lines[it].indent < lines[it - 1].indent for it in later) > 0.3 * len(later)

    def of_text(line: Line, names: Byline) -> int:
        if REPEATED_AUTHORS.match(line.text):
            return 5
        if _NEVER_FIRST.match(line.text) and not names.year_mark:
            return -3
        if names.year_mark and names.year_mark == year_mark:
            return 5 if names.form == form else 3
        if names.form and names.year_mark:
            is_plain = names.form == "Henry Small" and names.year_mark.startswith("Y")
            return 1 if is_plain else 3 + (names.form == form)
        if names.form == form:
            return 2 if year_mark else 3
        return 2 if names.form else -line.text[0].islower()

    def of_layout(line: Line, above: Line) -> int:
        score = -5 if above.is_open else int(above.is_closed) + (len(above.text) < SHORT * width)
        score += bool(_LAST_DETAIL.search(above.text[-200:]))
        if line.starts_page:
            return score
        if has_gaps:
            score += 2 if line.gap > least_gap else -1
        if hangs and line.indent != above.indent:
            score += 3 if line.indent < above.indent else -4
        return score

    scores, names_left = [], 0
    for place, (line, names) in enumerate(zip(lines, bylines, strict=True)):
        score = of_text(line, names) + (of_layout(line, lines[place - 1]) if place else 2)
        # A line among the authors looks like the first, but comes after it.
        scores.append(score - 2 * (names_left > 0))
        if names_left <= 0 and score >= _ENOUGH + (names.form != form) and "," in line.text:
            names_left = names.end
        names_left -= len(line.text) + 1
    return scores
