"""Finds lists of references that have no numbers, and divides them by their indents or spacing."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from citewalk.documents.bibliography.readers.wrapped import split_references
from citewalk.documents.manuscripts.pdf.headings import (
    follows_references,
    is_caption,
    is_references_heading,
)
from citewalk.documents.manuscripts.pdf.lines import Line, blocks, usual_size, usual_spacing
from citewalk.documents.manuscripts.pdf.reference_text import (
    Reference,
    could_be_reference,
    is_surely_reference,
    starts_with_author,
)

_FEWEST_WITHOUT_HEADING = 5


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
            if sure >= 0.6 * len(texts) or (not found and any(map(is_surely_reference, texts[:4]))):
                found += _without_trailing_text(references, texts)
            elif not found and len(part) > 3:
                break
        if found:
            yield found


def list_without_heading(lines: list[Line]) -> list[Reference]:
    """The longest run of paragraphs that are nearly all references."""
    best: list[Reference] = []
    for size in {usual_size(page) for _, page in groupby(lines[-3000:], lambda it: it.column)}:
        for part in _parts(lines[-3000:], size):
            start = next((i for i, line in enumerate(part) if _starts_list(part, i)), len(part))
            references = _divided(part[start:])
            texts = [reference.text for reference in references]
            kept = _without_trailing_text(references, texts)
            sure = sum(is_surely_reference(it.text) for it in kept)
            if sure >= max(_FEWEST_WITHOUT_HEADING, 0.7 * len(kept)) and len(kept) > len(best):
                best = kept
    return best


def _starts_list(lines: list[Line], place: int) -> bool:
    line, before = lines[place], lines[place - 1]
    is_apart = not place or line.column != before.column or line.y - before.y > 1.8 * line.size
    if not is_apart or not starts_with_author(line.text):
        return False
    first = _divided(lines[place : place + 20])[:3]
    return all(is_surely_reference(reference.text) for reference in first)


def _parts(lines: list[Line], size: float) -> Iterator[list[Line]]:
    """The lines between headings, without captions and type of other sizes."""
    part: list[Line] = []
    for block in blocks(lines, usual_spacing(lines[:60])):
        if is_caption(block[0].text) or not any(
            line.has_size(size) or line.size > size for line in block
        ):
            continue
        for line in block:
            is_first = line is block[0]
            stands_out = (
                line.size > 1.08 * size or line.bold or (line.text.isupper() and len(block) == 1)
            )
            if follows_references(line.text) or (
                is_first and stands_out and not starts_with_author(line.text)
            ):
                if part:
                    yield part
                part = []
            elif line.size < 1.08 * size or not is_first:
                part.append(line)
    if part:
        yield part


def _divided(lines: list[Line]) -> list[Reference]:
    if not lines:
        return []
    starts = _starts_by_indent(lines) or _starts_by_spacing(lines)
    starts = starts or [place for place, _ in split_references([line.text for line in lines])]
    spacing = usual_spacing(lines)
    bounds = pairwise(sorted({0, *starts, len(lines)}))
    return [Reference(_without_strays(lines[start:end], spacing)) for start, end in bounds]


def _without_strays(lines: list[Line], spacing: float) -> list[Line]:
    """A reference is one block of text, or two if it runs on into the next column."""
    own, *rest = blocks(lines, spacing)
    runs_on = rest and rest[-1][0].column != own[-1].column
    return own + rest[-1] if runs_on else own


def _starts_by_indent(lines: list[Line]) -> list[int]:
    """Either each reference's first line is indented, or all its others are."""
    size = lines[0].size
    shifts = [b.left - a.left for a, b in pairwise(lines) if a.column == b.column]
    shifts = [shift for shift in shifts if 0.35 * size < abs(shift) < 8 * size]
    if len(shifts) < max(1, 0.1 * len(lines)):
        return []
    indent = sorted(map(abs, shifts))[len(shifts) // 2]
    starts: list[int] = []
    place = 0
    for _, group in groupby(lines, lambda line: line.column):
        column = list(group)
        margins = [
            min(a.left, b.left)
            for a, b in pairwise(column)
            if abs(abs(a.left - b.left) - indent) < 0.3 * size
        ]
        margin = sorted(margins)[len(margins) // 2] if margins else None
        for line in column:
            if margin is None:
                is_start = _reads_as_start(lines, place)
            else:
                is_start = (line.left - margin < indent / 2) == (shifts[0] > 0)
            starts += [place] * is_start
            place += 1
    return starts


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
