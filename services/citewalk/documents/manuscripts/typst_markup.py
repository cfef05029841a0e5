"""Reads what Typst's parser leaves as text: escapes, emphasis and the details of a few calls."""

import re

from citewalk.documents.manuscripts.source import SourceText
from citewalk.documents.manuscripts.typst_files import TypstFile
from citewalk.documents.manuscripts.typst_syntax import Node
from citewalk.text.markers import REMOVED

_ESCAPED_PLACEHOLDER = re.compile(r"\\\[\\?(@?\?++|citation\s+needed)\\?\]", re.IGNORECASE)
_MARKUP = re.compile(
    r"\\u\{(?P<code>[0-9A-Fa-f]{1,5})\}|\\(?P<escaped>\S)|https?://[^\s<>()\ufdd0-\ufdd4]*(?<![.,;])"
    r"|---?|-\?|[~\\]|\*++|(?<![^\W_])_++|(?<!_)_++(?![^\W_])"
)
_SHORTHANDS = {"---": "\u2014", "--": "\u2013", "~": " ", "\\": " "}


def unescape_gaps(source: SourceText) -> SourceText:
    return source.sub(_ESCAPED_PLACEHOLDER, lambda it: f"[{it[1]}]")


def plain_text(source: SourceText) -> SourceText:
    return source.sub(_MARKUP, _plain)


def _plain(markup: re.Match[str]) -> str:
    if markup["code"]:
        character = chr(int(markup["code"], 16))
        return character if character.isprintable() else " "
    return markup["escaped"] or _SHORTHANDS.get(markup[0], REMOVED * markup[0].startswith("http"))


def shows(node: Node) -> bool:
    """Whether an argument puts prose or a citation on the page."""
    return node.kind == "content" or node.name in ("cite", "include")


def applies_to_all(file: TypstFile, show: Node) -> bool:
    """Whether it is `#show: template`, as opposed to a rule for some elements."""
    return bool(re.compile(r"#show *+:").match(file.source.text, show.start))


def is_prose(file: TypstFile, content: Node) -> bool:
    """A variable of a few words, such as `#let todo = [[citation needed]]`, is a macro."""
    return len(file.source.text[content.start : content.end].split(maxsplit=3)) > 3


def is_citation_needed(file: TypstFile, node: Node) -> bool:
    written = file.source.text[node.start : min(node.end, node.start + 20)]
    return node.kind == "content" and written.lower() == "[citation needed]"


def heading_level(file: TypstFile, call: Node) -> int:
    ends = [
        it.end for it in call.children if it.kind == "argument" and it.name in ("level", "depth")
    ]
    digit = ends and re.compile(r" *+([1-9])").match(file.source.text, ends[0])
    return int(digit[1]) if digit else 1
