"""Finds the keys that are cited right beside a gap."""

import re
from bisect import bisect_left

from citewalk.documents.manuscripts.manuscript import Citation, Span


def adjacent_keys(
    text: str, gap: Span, citations: list[Citation], joining: re.Pattern[str], most: int
) -> list[str]:
    """Those within the gap, and those that only `joining` parts from it, up to `most` each way.

    `citations` are those of the gap's file, in order.
    """
    first = last = bisect_left(citations, gap.start, key=lambda it: it.span.start)
    start, end = gap.start, gap.end
    for citation in citations[first : first + most]:
        if citation.span.start > end and not joining.fullmatch(text, end, citation.span.start):
            break
        last, end = last + 1, max(end, citation.span.end)
    for citation in reversed(citations[max(first - most, 0) : first]):
        if citation.span.end < start and not joining.fullmatch(text, citation.span.end, start):
            break
        first, start = first - 1, citation.span.start
    return [citation.key for citation in citations[first:last]]
