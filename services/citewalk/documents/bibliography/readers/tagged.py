"""Records in which each field starts a line with its tag."""

import re
from collections.abc import Mapping


class Tags:
    def __init__(self, values: Mapping[str, list[str]]) -> None:
        self._values = values

    @classmethod
    def parse(cls, record: str, tag: re.Pattern[str]) -> "Tags":
        """The pattern's one group is the tag. A value runs on to the next tag."""
        values: dict[str, list[str]] = {}
        _, *parts = tag.split(record)
        for name, value in zip(parts[::2], parts[1::2], strict=True):
            values.setdefault(name, []).append(value.strip())
        return cls(values)

    def every(self, *tags: str) -> list[str]:
        return [value for tag in tags for value in self._values.get(tag, ()) if value]

    def first(self, *tags: str) -> str:
        return next(iter(self.every(*tags)), "")
