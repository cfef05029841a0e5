"""Joins words into lines, and lines into text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from citewalk.documents.bibliography.readers.pasted.splitting import join_lines
from citewalk.documents.manuscripts.pdf.extraction import Word

_LABEL = re.compile(r"\[[^\[\]]{1,12}\]|\(?\d{1,3}[.)]")


@dataclass(slots=True)
class Line:
    """Words on one baseline. Lines with the same `column` stand under one another on one page."""

    words: list[Word]
    text: str
    left: float
    right: float
    y: float
    size: float
    bold: bool
    page: int
    column: int = 0
    links: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, words: list[Word], page: int) -> "Line":
        main = max(words, key=lambda word: len(word.text))
        # Small capitals are smaller than their line, and an initial letter is far larger.
        lettered = (it for it in words if it.size < 1.5 * main.size and it.text[0].isalnum())
        largest = max(lettered, key=lambda word: word.size, default=main)
        parts = [words[0].text]
        for before, word in pairwise(words):
            raised = _is_raised(word, largest)
            apart = _is_apart(before, word) or raised != _is_raised(before, largest)
            # This is how LaTeX prints an undefined citation where citations are superscripts.
            parts += [" " * apart, "[?]" if raised and word.text == "?" else word.text]
        bold = all(word.bold for word in words if word.text[0].isalpha()) and main.bold
        right = max(word.right for word in words)
        return cls(words, "".join(parts), words[0].left, right, largest.y, largest.size, bold, page)

    def has_size(self, size: float, tolerance: float = 0.06) -> bool:
        return abs(self.size - size) <= tolerance * size

    def level_words(self) -> list[Word]:
        """Its words but for superscripts."""
        return [word for word in self.words if not _is_raised(word, self)]

    def without_superscripts(self) -> str:
        return Line.of(self.level_words(), self.page).text


def fragments(words: Iterable[Word], page: int) -> list[Line]:
    """Runs of words that were drawn in turn, with no gap that could be between columns."""
    runs: list[list[Word]] = []
    seen = set()
    for word in words:
        # Some programs make type bold by drawing it twice.
        if (place := (word.text, round(word.left), round(word.y))) in seen:
            continue
        seen.add(place)
        if runs and _continues(runs[-1], word):
            runs[-1].append(word)
        else:
            runs.append([word])
    return [Line.of(run, page) for run in runs]


def rows(parts: Iterable[Line]) -> list[list[Line]]:
    """Groups fragments by their baseline, from the top down and from left to right."""
    found: list[list[Line]] = []
    main = None
    for part in sorted(parts, key=lambda it: it.y):
        if main and part.y - main.y <= 0.55 * min(
            max(part.size, main.size), 1.6 * min(part.size, main.size)
        ):
            found[-1].append(part)
            main = max(main, part, key=lambda it: len(it.text))
        else:
            found.append([main := part])
    return [sorted(row, key=lambda it: it.left) for row in found]


def merged(row: list[Line]) -> Line:
    if len(row) == 1:
        return row[0]
    words = sorted((word for part in row for word in part.words), key=lambda word: word.left)
    return Line.of(words, row[0].page)


def text_of(lines: Iterable[Line]) -> str:
    return join_lines([line.text for line in lines])


def usual_size(lines: Iterable[Line]) -> float:
    """The size of type that most of the text has."""
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[round(line.size, 1)] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=10.0)


def usual_spacing(lines: Sequence[Line]) -> float:
    """The distance between the baselines of a paragraph, as a multiple of the size of type."""
    steps = sorted(
        (line.y - before.y) / line.size
        for before, line in pairwise(lines)
        if line.column == before.column and 0.8 * line.size < line.y - before.y < 3 * line.size
    )
    return steps[len(steps) // 4] if steps else 1.2


def is_under(before: Line, line: Line, spacing: float) -> bool:
    """Whether a line is the next in the same block of text."""
    near = 0 < line.y - before.y <= 1.3 * spacing * max(line.size, before.size)
    return (
        near
        and line.page == before.page
        and line.left < before.right
        and line.has_size(before.size, 0.13)
    )


def blocks(lines: Iterable[Line], spacing: float) -> Iterator[list[Line]]:
    """Divides lines where there is space between them, or the type changes its size."""
    block: list[Line] = []
    for line in lines:
        if block and not is_under(block[-1], line, spacing):
            yield block
            block = []
        block.append(line)
    if block:
        yield block


def _is_apart(before: Word, word: Word) -> bool:
    """An italic letter may reach across the space after it, so the gap alone does not tell."""
    is_spaced = word.spaced and before.size == word.size
    return is_spaced or word.left - before.right > 0.09 * max(before.size, word.size)


def _is_raised(word: Word, main: Word | Line) -> bool:
    return word.size < 0.9 * main.size and word.y < main.y - 0.2 * main.size


def _continues(run: list[Word], word: Word) -> bool:
    last = run[-1]
    size, gap = max(last.size, word.size), word.left - last.right
    if abs(word.y - last.y) > 0.6 * size or gap < -0.6 * size:
        return False
    # A line's number is in small type on its baseline, and may stand as close as a word.
    small = min(last, word, key=lambda it: it.size) if last.size != word.size else None
    if small and small.text.isdigit() and small.size < 0.85 * size and abs(word.y - last.y) < 0.5:
        return gap < 0.15 * size
    if len(run) == 1 and _LABEL.fullmatch(last.text):
        return gap < 4 * size
    return gap < 0.8 * min(last.size, word.size)
