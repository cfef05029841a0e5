"""Divides a document's runs, so that something can be put between any two characters."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from copy import deepcopy
from itertools import pairwise

from citewalk.documents.manuscripts.word.content import Piece
from citewalk.documents.manuscripts.word.package import Element

KEEP_SPACES = {"{http://www.w3.org/XML/1998/namespace}space": "preserve"}


def split_texts(cuts: Iterable[tuple[Piece, int]]) -> None:
    """Divides each piece's text element at an offset of the document's text."""
    offsets: dict[Element, set[int]] = defaultdict(set)
    for piece, offset in cuts:
        if piece.start < offset < piece.end:
            offsets[piece.element].add(offset - piece.start)
    for element, inside in offsets.items():
        text, bounds = element.text or "", sorted(inside)
        for start, end in reversed(list(pairwise([*bounds, len(text)]))):
            rest = element.makeelement(element.tag, KEEP_SPACES)
            rest.text = text[start:end]
            element.addnext(rest)
        element.text = text[: bounds[0]]
        element.attrib.update(KEEP_SPACES)


def isolate(elements: Iterable[Element], w: str, ids: Iterator[str]) -> None:
    """Gives each of these children of runs a run to itself, with the same formatting."""
    alone = dict.fromkeys(elements)
    for run in dict.fromkeys(map(run_of, alone)):
        properties, current = run.find(f"{w}rPr"), run
        for previous, child in pairwise([it for it in run if it is not properties]):
            if previous in alone or child in alone:
                current.addnext(current := run.makeelement(run.tag, dict(run.attrib)))
                if properties is not None:
                    current.append(deepcopy(properties))
                    # No two tracked changes may have the same id.
                    for change in current.iterfind(f".//*[@{w}id]"):
                        change.set(f"{w}id", next(ids))
            if current is not run:
                current.append(child)


def run_of(element: Element) -> Element:
    run = element.getparent()
    assert run is not None
    return run
