"""Reads the YAML metadata of a Markdown document or of its project."""

import re
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from citewalk.core import limits
from citewalk.documents.manuscripts.inputs import InputFiles
from citewalk.documents.manuscripts.manuscript import Span
from citewalk.documents.manuscripts.source import SourceText

FIELD = re.compile(r"^[\"']?(\w[\w-]*+)[\"']?[ \t]*+:[ \t]*+(?:[|>][+\d-]{0,2}(?=\s))?", re.M)
_END = r"(.*?)^(?:---|\.\.\.)[ \t]*+$"
_FRONT_MATTER = re.compile(rf"\s*+---[ \t]*+\n(?=[\w#\"']){_END}", re.DOTALL | re.MULTILINE)
# Pandoc allows metadata anywhere, and references are often put last.
_LATER_BLOCK = re.compile(
    r"(?<=\n\n)---[ \t]*+\n(?=(?:references|bibliography|nocite):)"
    r"(.*?)(?:^(?:---|\.\.\.)[ \t]*+$|\Z)",
    re.DOTALL | re.MULTILINE,
)


class Value(NamedTuple):
    text: str
    span: Span


class Metadata:
    """Top-level fields. Each is parsed by itself, so a mistake in one spoils no other."""

    def __init__(self, file: Path | None, blocks: list[SourceText], inputs: InputFiles) -> None:
        """Fields that are not YAML are reported to `inputs`."""
        self.file = file
        self.fields: dict[str, SourceText] = {}
        self._inputs = inputs
        self._nodes: dict[str, Node | None] = {}
        for block in blocks:
            keys = list(FIELD.finditer(block.text))
            ends = [*(key.start() for key in keys[1:]), len(block.text)]
            for key, end in zip(keys, ends, strict=False):
                self.fields[key[1].lower()] = block[key.start() : end]

    def values(self, name: str, *keys: str) -> list[Value]:
        """The text, or each text of a list, under a field and then `keys`. "*" is any key."""
        nodes = [node] if (node := self._node(name)) else []
        for key in (name, *keys):
            pairs = [pair for node in nodes if isinstance(node, MappingNode) for pair in node.value]
            nodes = list(dict.fromkeys(it for k, it in pairs if key in ("*", _lower(k))))
        field = self.fields.get(name)
        return [
            Value(it.value.strip(), field.span(it.start_mark.index, it.end_mark.index))
            for it in _texts(nodes)
            if field and it.value.strip() and not it.tag.endswith((":null", ":bool"))
        ]

    def _node(self, name: str) -> Node | None:
        if name in self.fields and name not in self._nodes:
            self._nodes[name] = self._parse(name, self.fields[name])
        return self._nodes.get(name)

    def _parse(self, name: str, field: SourceText) -> Node | None:
        cause = (
            f"it has over {limits.METADATA_FIELD_CHARACTERS:,} characters, or "
            f"brackets over {limits.METADATA_FIELD_DEPTH} deep"
        )
        depths = accumulate(1 if it in "[{" else -1 for it in re.findall(r"[][{}]", field.text))
        try:
            if (
                len(field.text) <= limits.METADATA_FIELD_CHARACTERS
                and max(depths, default=0) <= limits.METADATA_FIELD_DEPTH
            ):
                # Composing builds no objects, and leaves aliases unexpanded.
                return yaml.compose(field.text.replace("\t", " "), yaml.SafeLoader)
        except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
            cause = "it is not valid YAML"
        self._inputs.report(field.span(0, 1), f"The field `{name}` was not read, since {cause}.")
        return None


def split_metadata(source: SourceText) -> tuple[list[SourceText], SourceText]:
    """A document's blocks of metadata, and the rest of it."""
    blocks = []
    if front_matter := _FRONT_MATTER.match(source.text):
        blocks, source = [source[slice(*front_matter.span(1))]], source[front_matter.end() :]
    blocks += [source[slice(*block.span(1))] for block in _LATER_BLOCK.finditer(source.text)]
    return blocks, source.sub(_LATER_BLOCK, "")


def _lower(key: Node) -> str:
    return str(key.value).lower() if isinstance(key, ScalarNode) else ""


def _texts(nodes: list[Node]) -> Iterator[Node]:
    """The scalars in order, through lists and the parts of a book."""
    stack, seen = nodes[::-1], set()
    while stack:
        if (node := stack.pop()) in seen:
            continue
        seen.add(node)
        if isinstance(node, ScalarNode):
            yield node
        elif isinstance(node, SequenceNode):
            stack += node.value[::-1]
        else:
            wanted = ("part", "chapters", "href", "file", "html", "latex")
            stack += [value for key, value in node.value if _lower(key) in wanted][::-1]
