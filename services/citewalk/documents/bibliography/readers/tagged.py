"""Reads the formats in which each field starts a line with its tag."""

# rispy 0.10 drops a record that lacks TY or ER, and wosfile 0.7 stops at a missing header, ER or
# EF. Neither gives a record's line.

import re
from collections.abc import Iterator

from citewalk.documents.bibliography.readers.records import split_records


class Tags(dict[str, list[str]]):
    """One record's values, by tag."""

    def every(self, *tags: str) -> list[str]:
        """The values of these tags that are not empty, in the order of `tags`."""
        return [value for tag in tags for value in self.get(tag, ()) if value]

    def first(self, *tags: str) -> str:
        return next(iter(self.every(*tags)), "")


def tagged_records(
    text: str, boundary: re.Pattern[str], tag: re.Pattern[str]
) -> Iterator[tuple[int, Tags]]:
    """Each record's line and fields. `tag` has one group, and a value runs on to the next tag."""
    for line, record in split_records(text, boundary):
        tags = Tags()
        _, *parts = tag.split(record)
        for name, value in zip(parts[::2], parts[1::2], strict=True):
            tags.setdefault(name, []).append(value.strip())
        if tags:
            yield line, tags
