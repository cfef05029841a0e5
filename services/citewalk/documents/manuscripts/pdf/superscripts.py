"""Finds the raised numbers of a paragraph, which may be citations."""

import re
from collections.abc import Iterator
from itertools import groupby

from citewalk.documents.manuscripts.pdf.prose import Passage
from citewalk.documents.manuscripts.typed_labels import NUMBERS

# A raised number after a short word or a digit is an exponent, as in cm2 and 10^6.
_BEFORE_CITATION = re.compile(r"(?:[^\W\d]{3}|[.,;:)\u201d]) ?$")
_MOST_LOST_IN_JOINING = 3


def raised_numbers(passage: Passage) -> Iterator[tuple[int, int]]:
    """Their starts and ends in its text."""
    text, position = passage.text, 0
    for line in passage.lines:
        # Joining lines takes out hyphens and spaces, so a line is sought near where it should be.
        window = (max(position - _MOST_LOST_IN_JOINING, 0), position + len(line.text) + 3)
        if (start := text.find(line.text[:-1], *window)) < 0:
            position += len(line.text) + 1
            continue
        position, offset = start + len(line.text), 0
        level = set(map(id, line.level_words()))
        levels = [(id(word) in level, word) for word in line.words]
        for is_level, words in groupby(levels, lambda it: it[0]):
            first = None
            for _, word in words:
                if (found := line.text.find(word.text, offset)) >= 0:
                    first, offset = found if first is None else first, found + len(word.text)
            if is_level or first is None:
                continue
            before = text[max(start + first - 4, 0) : start + first]
            if NUMBERS.fullmatch(line.text[first:offset].rstrip(",;")) and (
                _BEFORE_CITATION.search(before)
            ):
                yield start + first, start + offset
