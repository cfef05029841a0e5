"""Parses YAML into lists, mappings and strings, within limits on nesting and on aliases."""

from dataclasses import dataclass, field

import yaml

from citewalk.core import limits
from citewalk.documents.bibliography.readers.records import UnreadableError

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_NULLS = ("~", "null", "Null", "NULL")
_CHARACTERS_A_VALUE = 100


class Mapping(dict[str, object]):
    """A YAML mapping that knows the line on which it starts, and that of each key."""

    line: int = 1
    pairs: list[tuple[str, int, object]]
    """Each key, line and value, with repeated keys."""


@dataclass
class _Open:
    """A list or mapping whose end has not come yet."""

    anchor: str | None = None
    size_before: int = 0
    line: int = 1
    items: list[tuple[int, object]] = field(default_factory=list)


class Parser:
    """Counts an alias at its full size, across all that it parses, so that none can blow up.

    Scalars stay strings: a loader would turn the key `no` into False and `1203.4740` into a float.
    """

    def __init__(self) -> None:
        self._size = 0

    def documents(self, text: str, first_line: int = 1) -> list[object]:
        """Raises `yaml.YAMLError` for bad syntax, and UnreadableError past a limit."""
        stack = [_Open()]
        anchors: dict[str | None, tuple[object, int]] = {}
        for event in yaml.parse(text, _LOADER):
            line = first_line + (event.start_mark.line if event.start_mark else 0)
            value: object
            if isinstance(event, yaml.ScalarEvent):
                value = "" if not event.style and event.value in _NULLS else event.value
                anchors[event.anchor] = (
                    value,
                    self._add(len(event.value) // _CHARACTERS_A_VALUE + 1),
                )
            elif isinstance(event, yaml.AliasEvent):
                if event.anchor not in anchors:
                    raise yaml.YAMLError
                value, size = anchors[event.anchor]
                self._add(size)
            elif isinstance(event, yaml.CollectionStartEvent):
                stack.append(_Open(event.anchor, self._size, line))
                self._add(1)
                if len(stack) > limits.YAML_DEPTH + 1:
                    raise UnreadableError(f"is YAML nested over {limits.YAML_DEPTH} deep.")
                continue
            elif isinstance(event, yaml.CollectionEndEvent):
                ended = stack.pop()
                is_list = isinstance(event, yaml.SequenceEndEvent)
                value = [item for _, item in ended.items] if is_list else _mapping(ended)
                anchors[ended.anchor] = value, self._size - ended.size_before
            else:
                continue
            stack[-1].items.append((line, value))
        return [document for _, document in stack[0].items]

    def _add(self, size: int) -> int:
        self._size += size
        if self._size > limits.YAML_VALUES:
            raise UnreadableError(
                f"has over {limits.YAML_VALUES:,} YAML values, counting aliases. Split it up."
            )
        return size


def _mapping(ended: _Open) -> Mapping:
    mapping = Mapping()
    pairs = zip(ended.items[::2], ended.items[1::2], strict=True)
    mapping.line = ended.line
    mapping.pairs = [
        (key, line, value) for (line, key), (_, value) in pairs if isinstance(key, str)
    ]
    mapping.update((key, value) for key, _, value in mapping.pairs)
    merged = mapping.pop("<<", [])
    for other in merged if isinstance(merged, list) else [merged]:
        if isinstance(other, Mapping):
            mapping.update({key: value for key, value in other.items() if key not in mapping})
    return mapping
