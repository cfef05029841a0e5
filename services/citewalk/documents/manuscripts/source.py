"""Text that can be cut and edited, and still tell where each character came from."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from citewalk.documents.manuscripts.manuscript import Span
from citewalk.text.edits import Edit, apply_edits
from citewalk.text.markers import RESERVED

_LINE_END = re.compile(r"\r\n?|\n")
_FOREIGN_LINE_END = re.compile(r"\r\n?")


@dataclass(frozen=True, slots=True)
class SourceText:
    """Text that was derived from a manuscript's files."""

    text: str
    span: Callable[[int, int], Span]
    """Where a range of `text` came from. The range must not be empty."""

    @classmethod
    def of_file(cls, file: Path | None, content: str) -> "SourceText":
        """A file's content, with line feeds for its line ends and no reserved characters."""
        lines = array("i", (found.end() for found in _LINE_END.finditer(content)))
        whole = cls(
            content, lambda start, end: Span(file, start, end, bisect_right(lines, start) + 1)
        )
        return whole.sub(RESERVED, "").sub(_FOREIGN_LINE_END, "\n")

    @classmethod
    def joined(cls, parts: Sequence["SourceText"]) -> "SourceText":
        """One text of several. A range that ends in another file is cut to its first part."""
        offsets = [0, *accumulate(len(part.text) for part in parts)]

        def span(start: int, end: int) -> Span:
            i, j = bisect_right(offsets, start) - 1, bisect_right(offsets, end - 1) - 1
            first = parts[i].span(start - offsets[i], min(end, offsets[i + 1]) - offsets[i])
            if i < j and (last := parts[j].span(0, end - offsets[j])).file == first.file:
                return first._replace(end=last.end)
            return first

        return cls("".join(part.text for part in parts), span)

    def __getitem__(self, part: slice) -> "SourceText":
        offset, span = part.start or 0, self.span
        return SourceText(self.text[part], lambda start, end: span(offset + start, offset + end))

    def strip(self) -> "SourceText":
        return self[len(self.text) - len(self.text.lstrip()) : len(self.text.rstrip())]

    def split(self, separator: re.Pattern[str]) -> Iterator["SourceText"]:
        """Like `re.split`, for a pattern with at most one group."""
        start = 0
        for found in separator.finditer(self.text):
            yield self[start : found.start()]
            if separator.groups:
                yield self[found.start(1) : found.end(1)]
            start = found.end()
        yield self[start:]

    def sub(
        self, pattern: re.Pattern[str], new: str | Callable[[re.Match[str]], str]
    ) -> "SourceText":
        """Like `re.sub`, but a string is taken literally."""
        found = pattern.finditer(self.text)
        return self.edited((*it.span(), new if isinstance(new, str) else new(it)) for it in found)

    def rewritten(self, new: str) -> "SourceText":
        return self.edited([(0, len(self.text), new)])

    def edited(self, edits: Iterable[Edit]) -> "SourceText":
        """The text after edits in order. A replacement comes from all of the range it replaced."""
        # Arrays, since a large draft has millions of edits. Each starts with an empty edit at 0.
        old_starts, old_ends, new_starts, new_ends = (array("i", [0]) for _ in range(4))

        def recorded() -> Iterator[Edit]:
            for start, end, new in edits:
                new_starts.append(new_ends[-1] + start - old_ends[-1])
                new_ends.append(new_starts[-1] + len(new))
                old_starts.append(start)
                old_ends.append(end)
                yield start, end, new

        def origin(offset: int) -> tuple[int, int]:
            edit = bisect_right(new_starts, offset) - 1
            if offset < new_ends[edit]:
                return old_starts[edit], old_ends[edit]
            copied = old_ends[edit] + offset - new_ends[edit]
            return copied, copied + 1

        text, span = apply_edits(self.text, recorded()), self.span
        if len(old_starts) == 1:
            return self
        return SourceText(text, lambda start, end: span(origin(start)[0], origin(end - 1)[1]))
