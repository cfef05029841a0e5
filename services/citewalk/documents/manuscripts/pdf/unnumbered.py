"""Finds lists of references that have no numbers, and divides them by their indents or spacing."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, islice, pairwise

from citewalk.documents.bibliography.readers.pasted.splitting import split_references
from citewalk.documents.manuscripts.pdf.headings import (
    follows_references,
    is_caption,
    is_references_heading,
)
from citewalk.documents.manuscripts.pdf.lines import Line, blocks, usual_size, usual_spacing
from citewalk.documents.manuscripts.pdf.reference_text import (
    Reference,
    could_be_reference,
    is_likely_reference,
    is_surely_reference,
    own_lines,
    starts_with_author,
)

_MOST_TRIES = 30
_FEWEST_WITHOUT_HEADING = 5
_MOST_LINES_WITHOUT_HEADING = 5_000


def lists_under_headings(lines: list[Line], taken: set[int]) -> Iterator[list[Reference]]:
    """`taken` has the identities of the lines that are in other lists."""
    headings = [place for place, line in enumerate(lines) if is_references_heading(line.text)]
    for start, end in pairwise([*headings, len(lines)]):
        section = lines[start + 1 : end]
        if any(id(line) in taken for line in section[:3]):
            continue
        found: list[Reference] = []
        for part in _parts([it for it in section if id(it) not in taken], usual_size(section[:6])):
            if found and part[0].page > found[-1].lines[-1].page + 3:
                break
            references = _divided(part)
            texts = [reference.text for reference in references]
            # A later part may be the rest of the list, under a subheading or a table.
            sure = sum(map(is_surely_reference, texts))
            opens_list = any(map(is_surely_reference, texts[:4])) or all(
                map(is_likely_reference, texts[:3])
            )
            if sure >= 0.6 * len(texts) or (opens_list and not found):
                found += _without_trailing_text(references, texts)
            elif not found and len(part) > 3:
                break
        if found:
            yield found


def list_without_heading(lines: list[Line]) -> list[Reference]:
    """The longest run of paragraphs that are nearly all references."""
    best: list[Reference] = []
    lines = lines[-_MOST_LINES_WITHOUT_HEADING:]
    sizes = Counter(round(line.size, 1) for line in lines if starts_with_author(line.text))
    for size, _ in sizes.most_common(3):
        for part in _parts(lines, size):
            references = _divided(part[_start_of_list(part) :])
            texts = [reference.text for reference in references]
            kept = _without_trailing_text(references, texts)
            sure = sum(is_surely_reference(it.text) for it in kept)
            if sure >= max(_FEWEST_WITHOUT_HEADING, 0.7 * len(kept)) and len(kept) > len(best):
                best = kept
    return best


def _start_of_list(lines: list[Line]) -> int:
    """The first line that has space above it and starts three references, or else the end."""
    apart = [0] + [
        place
        for place, (before, line) in enumerate(pairwise(lines), 1)
        if line.column != before.column or line.y - before.y > 1.8 * line.size
    ]
    dated = (
        it
        for it in apart
        if is_surely_reference(" ".join(line.text for line in lines[it : it + 4]))
    )
    for place in islice(dated, _MOST_TRIES):
        if all(is_surely_reference(it.text) for it in _divided(lines[place : place + 20])[:3]):
            return place
    return len(lines)


def _parts(lines: list[Line], size: float) -> Iterator[list[Line]]:
    """The lines between headings, without captions and type of other sizes."""
    part: list[Line] = []
    for block in blocks(lines, usual_spacing([it for it in lines[:60] if it.has_size(size)])):
        first = block[0]
        is_footnote = first.words[0] is not first.level_words()[0]
        if is_footnote or is_caption(first.text):
            continue
        fits = any(line.has_size(size) for line in block)
        stands_out = (
            first.size > 1.08 * size or first.bold or (first.text.isupper() and len(block) == 1)
        )
        interrupts = part and _is_unfinished(part[-1], first)
        is_heading = stands_out and not interrupts and not (fits and starts_with_author(first.text))
        for line in block:
            if follows_references(line.text) or (line is first and is_heading):
                if part:
                    yield part
                part = []
            elif fits:
                part.append(line)
    if part:
        yield part


def _is_unfinished(line: Line, following: Line) -> bool:
    """Whether what follows is a float in the middle of a reference, and so is no heading."""
    if line.column != following.column:
        return not line.text.endswith(".")
    return line.text.endswith(("-", ",")) or line.text.rsplit(" ", 1)[-1].isalpha()


def _divided(lines: list[Line]) -> list[Reference]:
    if not lines:
        return []
    starts = _starts_by_indent(lines) or _starts_by_spacing(lines)
    starts = starts or [place for place, _ in split_references([line.text for line in lines])]
    spacing = usual_spacing(lines)
    return [
        Reference(own_lines(lines[start:end], lines[end] if end < len(lines) else None, spacing))
        for start, end in pairwise(sorted({0, *starts, len(lines)}))
    ]


def _starts_by_indent(lines: list[Line]) -> list[int]:
    """Either each reference's first line is indented, or all its others are."""
    size = lines[0].size
    shifts = [b.left - a.left for a, b in pairwise(lines) if a.column == b.column]
    shifts = [shift for shift in shifts if 0.35 * size < abs(shift) < 10 * size]
    if len(shifts) < max(1, 0.1 * len(lines)):
        return []
    indent = sorted(map(abs, shifts))[len(shifts) // 2]
    levels = [
        level
        for _, column in groupby(lines, lambda line: line.column)
        for level in _levels(list(column), indent)
    ]

    def share_with_authors(wanted: int) -> float:
        texts = [line.text for line, level in zip(lines, levels, strict=True) if level == wanted]
        return sum(map(starts_with_author, texts)) / max(1, len(texts))

    first = int(share_with_authors(1) > share_with_authors(0) + 0.2 and levels[0] != 0)
    return [
        place
        for place, level in enumerate(levels)
        if (_reads_as_start(lines, place) if level is None else level == first)
    ]


def _levels(column: list[Line], indent: float) -> Sequence[int | None]:
    """How many times each line is indented. None where the column does not show its margin."""
    margins = sorted(
        min(a.left, b.left)
        for a, b in pairwise(column)
        if abs(abs(a.left - b.left) - indent) < 0.3 * a.size
    )
    if not margins:
        return [None] * len(column)
    return [max(0, round((line.left - margins[len(margins) // 2]) / indent)) for line in column]


def _starts_by_spacing(lines: list[Line]) -> list[int]:
    steps = [b.y - a.y if a.column == b.column else None for a, b in pairwise(lines)]
    known = sorted(step for step in steps if step and step > 0.8 * lines[0].size)
    if not known:
        return []
    wide = known[len(known) // 10] + 0.15 * lines[0].size
    if sum(step > wide for step in known) < 0.12 * len(known):
        return []
    return [
        place
        for place, step in enumerate(steps, 1)
        if (_reads_as_start(lines, place) if step is None else step > wide)
    ]


def _reads_as_start(lines: list[Line], place: int) -> bool:
    is_open = place > 0 and lines[place - 1].text.endswith((",", "-", " and", "&", ":", " In"))
    return not is_open and starts_with_author(lines[place].text)


def _without_trailing_text(references: list[Reference], texts: list[str]) -> list[Reference]:
    """Ends the list at the last reference that is among others, and drops what is no reference."""
    sure = [is_surely_reference(text) for text in texts]
    among_others = [i for i, it in enumerate(sure) if it and (i < 3 or any(sure[i - 3 : i]))]
    end = max(among_others, default=-1) + 1
    while end < len(texts) and could_be_reference(texts[end]):
        end += 1
    return [
        it for it, text in zip(references[:end], texts, strict=False) if could_be_reference(text)
    ]
