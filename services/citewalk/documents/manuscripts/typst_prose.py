"""Turns parsed Typst into paragraphs and headings, and records their gaps and citations."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from citewalk.documents.manuscripts import typst_markup as markup
from citewalk.documents.manuscripts.builder import Block
from citewalk.documents.manuscripts.manuscript import Part
from citewalk.documents.manuscripts.source import SourceText
from citewalk.documents.manuscripts.typst_files import TypstFile, TypstFiles
from citewalk.documents.manuscripts.typst_syntax import Node, descendants
from citewalk.text.markers import CITATION, REMOVED

_FRONT_PARTS: dict[str, Part] = {"title": "title", "abstract": "abstract"}
# In a chapter that is read alone, only its prefix tells that a label is not a citation key.
_LABEL_PREFIX = re.compile(
    r"(?:fig|tab|tbl|sec|subsec|ch|chap|chapter|eq|eqn|eqt|app|alg|thm|lst)[:-](?!\d{4})"
)
_SET_APART = ("figure", "table", "grid", "block", "align", "list", "enum", "columns", "stack")
_TAKE_LABELS = ("link", "query", "counter", "locate", "selector", "state")
_NAME_IN_RAW = re.compile(r"[\w .-]+")


class TypstProse:
    """`blocks` has the prose of the main file and of those that it includes."""

    def __init__(self, files: TypstFiles) -> None:
        self.blocks: list[Block] = []
        self._files, self._builder = files, files.inputs.builder
        self._pieces: list[SourceText] = []
        self._part: Part = "body"
        self._level = 0
        # A variable is read where it is defined, as the part that a template takes it for.
        self._variable_parts = _FRONT_PARTS | {
            value.name: _FRONT_PARTS[node.name]
            for node in descendants(files.main.nodes)
            if node.kind == "argument" and node.name in _FRONT_PARTS
            for value in node.children[:1]
            if value.kind == "name"
        }
        self._read(files.main, files.main.nodes)
        self._end_block()

    def _read(self, file: TypstFile, nodes: Sequence[Node]) -> None:
        for node in nodes:
            match node.kind:
                case "text":
                    self._pieces.append(file.source[node.start : node.end])
                case "break":
                    self._end_block()
                case "heading":
                    with self._apart(self._part, len(node.name)):
                        self._read(file, node.children)
                case "reference":
                    self._reference(file, node)
                case "raw" if _NAME_IN_RAW.fullmatch(node.name):
                    self._put(file, node, node.name)
                case "raw" | "maths" | "name":
                    self._put(file, node, REMOVED)
                    self._read(file, [it for it in node.children if it.kind == "call"])
                case "string":
                    self._string(file, node)
                case "statement":
                    self._statement(file, node)
                case "call":
                    self._call(file, node)
                case "argument" if node.name == "caption":
                    self._value(file, node.children, self._part)
                case "argument":
                    with self._apart(self._part):
                        self._read(file, node.children)
                case "content" | "group":
                    self._read(file, node.children)

    def _string(self, file: TypstFile, node: Node) -> None:
        """Most strings are settings, such as a font's name."""
        if included := file.includes.get(node.start):
            with self._apart(self._part):
                self._read(included, included.nodes)

    def _statement(self, file: TypstFile, node: Node) -> None:
        first, *rest = node.children or [node._replace(name="")]
        if node.name in ("show", "set"):
            for call in node.children:
                is_template = node.name == "show" and call.kind in ("call", "group")
                if call.name == "document" or (is_template and markup.applies_to_all(file, node)):
                    self._front_matter(file, call.children)
        elif node.name == "let" and first.kind == "name" and rest:
            if part := self._variable_parts.get(first.name):
                self._value(file, rest, part)
            elif rest[0].kind == "content" and markup.is_prose(file, rest[0]):
                self._value(file, rest, "other")
        elif node.name not in ("let", "import"):
            self._read(file, node.children)

    def _front_matter(self, file: TypstFile, arguments: Sequence[Node]) -> None:
        for argument in arguments:
            if argument.kind == "argument" and argument.name in _FRONT_PARTS:
                self._value(file, argument.children, _FRONT_PARTS[argument.name])
            elif argument.kind == "call" and "abstract" in (it.name for it in argument.children):
                self._front_matter(file, argument.children)
            else:
                with self._apart("other"):
                    self._read(file, [argument])

    def _value(self, file: TypstFile, nodes: Sequence[Node], part: Part) -> None:
        """Content or a string, as paragraphs of their own."""
        with self._apart(part):
            for node in nodes:
                if node.kind == "string" and node.start not in file.includes:
                    string = file.source[node.start + 1 : node.start + 1 + len(node.name)]
                    self._pieces.append(string.sub(re.compile(r"\\[nt]"), " "))
                elif node.kind != "name":
                    self._read(file, [node])

    def _call(self, file: TypstFile, node: Node) -> None:
        names = {it.name for it in node.children if it.kind == "argument"}
        positional = [it for it in node.children if it.kind != "argument"]
        if node.name == "cite" or self._is_given_a_key(node):
            self._cite(file, node)
        elif node.name in ("bibliography", "outline"):
            self._end_block()
        elif node.name in _FRONT_PARTS:
            self._value(file, positional, _FRONT_PARTS[node.name])
        elif "abstract" in names or {"title", "authors"} <= names:
            self._front_matter(file, node.children)
        elif node.name == "heading":
            with self._apart(self._part, markup.heading_level(file, node)):
                self._read(file, positional)
        elif node.name == "footnote":
            self._pieces.append(file.source[node.start : node.start + 1].rewritten(" ("))
            self._read(file, positional)
            self._pieces.append(file.source[node.end - 1 : node.end].rewritten(")"))
        elif node.name in _SET_APART or node.name in ("pagebreak", "parbreak"):
            for child in node.children:
                with self._apart(self._part):
                    self._read(file, [child])
            self._end_block()
        elif positional and markup.is_citation_needed(file, positional[-1]):
            self._put(file, node, self._builder.add_gap(file.span(node)))
        else:
            self._inline_call(file, node)

    def _is_given_a_key(self, call: Node) -> bool:
        """Authors wrap `cite` in functions of their own, as in `#citet(<key>)`."""
        labels = [it.name for it in call.children if it.kind == "label"]
        is_key = any(map(self._is_key, labels))
        return is_key and call.name.partition(".")[0] not in _TAKE_LABELS

    def _is_key(self, label: str) -> bool:
        return label not in self._files.labels and not _LABEL_PREFIX.match(label)

    def _inline_call(self, file: TypstFile, node: Node) -> None:
        """An unknown function goes, but the content given to it stays."""
        shown = [it for it in node.children if any(map(markup.shows, descendants([it])))]
        if not shown:
            self._put(file, node, REMOVED)
        self._read(file, shown)
        for source in (it for it in node.children if it.name == "attribution"):
            if self._is_given_a_key(source):
                self._cite(file, source._replace(end=source.children[-1].end))

    def _reference(self, file: TypstFile, node: Node) -> None:
        if not node.name.strip("?"):
            self._put(file, node, self._builder.add_gap(file.span(node)))
        elif not self._is_key(node.name):
            self._put(file, node, REMOVED)
        else:
            self._add_citation(file, node.name, node.start + 1)
            self._put(file, node, CITATION)
        for inner in node.children[0].children if node.children else ():
            if inner.kind == "reference":
                self._reference(file, inner)

    def _cite(self, file: TypstFile, node: Node) -> None:
        """A key is a label, `label("key")` or, before Typst 0.9, a string."""
        positional = [it for it in node.children if it.kind not in ("argument", "content")]
        keys = [it for it in descendants(positional) if it.kind in ("label", "string")]
        for key in keys:
            if key.name.strip("?"):
                self._add_citation(file, key.name, key.start + 1)
        is_gap = not positional or any(not key.name.strip("?") for key in keys)
        self._put(file, node, self._builder.add_gap(file.span(node)) if is_gap else CITATION)

    def _add_citation(self, file: TypstFile, key: str, start: int) -> None:
        self._builder.add_citation(key, file.source.span(start, start + len(key)))

    def _put(self, file: TypstFile, node: Node, text: str) -> None:
        self._pieces.append(file.source[node.start : node.end].rewritten(text))

    @contextmanager
    def _apart(self, part: Part, level: int = 0) -> Iterator[None]:
        self._end_block()
        outer, self._part, self._level = (self._part, self._level), part, level
        yield
        self._end_block()
        self._part, self._level = outer

    def _end_block(self) -> None:
        if not self._pieces:
            return
        source, self._pieces = SourceText.joined(self._pieces), []
        prose = self._builder.tag_markers(markup.unescape_gaps(source)).strip()
        if prose.text:
            self.blocks.append(Block(markup.plain_text(prose), self._part, self._level))
