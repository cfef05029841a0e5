"""Markdown drafts, with pandoc's front matter, citations and maths."""

import html
import re
from itertools import pairwise

from markdown_it import MarkdownIt

from citewalk.documents.manuscripts.commands import without_commands
from citewalk.documents.manuscripts.draft import Block, Part, blanked, names_a_section
from citewalk.text.markers import GAP, TAG_END, TAG_START, gap_for, tag_placeholders, tags_in

# The parser finds blocks only: the rules left out take quadratic time on unclosed markup.
_PARSER = MarkdownIt("commonmark", {"maxNesting": 100}).disable(
    ["inline", "reference", "blockquote"]
)
_QUOTE_MARKS = re.compile(r"^(?: {0,3}> ?)++", re.MULTILINE)
# A reserved character starts each block, followed by a heading's level or a field's initial.
_BLOCK = "\ufdd3"
_FIELDS: dict[str, Part] = {"t": "title", "a": "abstract", "-": "aside"}
FRONT_MATTER = re.compile(
    r"\s*+---[ \t]*+\n(?=[\w#\"'])(.*?)^(?:---|\.\.\.)[ \t]*+$", re.DOTALL | re.MULTILINE
)
_FIELD = re.compile(r"^([\w-]++)[ \t]*+:[ \t]*+(?:[|>][+\d-]{0,2}(?=\s))?|^#[^\n]*+", re.MULTILINE)
_HIDDEN = re.compile(
    r"\\[\\`<]|<!--.*?(?:-->|\Z)"
    r"|<(?P<tag>pre|code|script|style)\b(?:(?!</?(?P=tag)\b).)*+</(?P=tag)>"
    rf"|(?<!`)(?P<ticks>`{{1,8}}+)(?!`)(?P<code>[^{_BLOCK}]*?)(?<!`)(?P=ticks)(?!`)",
    re.DOTALL | re.IGNORECASE,
)
_NAME_IN_CODE = re.compile(r"[\w .-]+")
_ESCAPED_PLACEHOLDER = re.compile(r"\\\[\\?(@?\?|citation\s+needed)\\?\]", re.IGNORECASE)
_TARGET = r"\((?:[^()]|\([^()]*+\))*+\)"
_LINK = re.compile(rf"!?\[(?![\d, -]++\])([^\[\]]*+)\]({_TARGET}|\[[\w -]*+\])")
_NOT_PROSE = re.compile(
    rf"^\[\^[^\[\]]*+\]:|\[\^[^\[\]]*+\]|^\[[^\[\]\n]++\]: *+\S++(?: +\"[^\"\n]*+\")?$"
    rf"|(?<=[\]{GAP}{TAG_END}])\(#[^()]*+\)|<https?:[^<>]*+>"
    rf"|https?://[^\s<>(){TAG_START}]+(?<![.,;])|(?<![\w\\])@[A-Za-z][\w:-]*+",
    re.MULTILINE,
)
_ATTRIBUTES = re.compile(rf"\{{(?:[#.][A-Za-z][^{{}}{TAG_START}]*+|-)\}}")
_LAYOUT = re.compile(
    rf"</?(?:p|br|div|li|td|th)\b[^<>{TAG_START}]*+>|^[ |:>-]++|\||^\[[ xX]\] ", re.MULTILINE
)
_STYLE = re.compile(
    rf"</?[A-Za-z][^<>{TAG_START}]*+>|(?<![\s*])\*++|(?<!\*)\*++(?=\S)|(?<!\w)_++|(?<!_)_++(?!\w)"
    r"|~~|`"
)
_ENTITY = re.compile(r"&#?\w{1,30};")


def blocks(source: str) -> list[Block]:
    front_matter = FRONT_MATTER.match(source)
    fields, rest = "", source
    if front_matter:
        fields = blanked(source[: front_matter.start(1)]) + _FIELD.sub(_field, front_matter[1])
        rest = source[front_matter.end() :]
    text = _HIDDEN.sub(_hide, fields + _marked_blocks(rest))
    text = tag_placeholders(_ESCAPED_PLACEHOLDER.sub(r"[\1]", text))
    found = [_block(marked[0], marked[1:].strip()) for marked in text.split(_BLOCK)[1:] if marked]
    first_heading = next((index for index, block in enumerate(found) if block.level), None)
    if first_heading is not None and not any(block.part == "title" for block in found):
        heading = found[first_heading].text
        if not names_a_section(heading):
            found[first_heading] = Block(heading, "title")
    return found


def without_code(source: str) -> str:
    """The front matter and the prose, with their markup."""
    front_matter = FRONT_MATTER.match(source)
    start = front_matter.end() if front_matter else 0
    prose = _HIDDEN.sub(_hide, _marked_blocks(source[start:]))
    return source[:start] + re.sub(rf"{_BLOCK}\d", " ", prose)


def _field(key: re.Match[str]) -> str:
    if not key[1]:
        return ""
    return _BLOCK + {"title": "t", "abstract": "a"}.get(key[1].lower(), "-")


def _marked_blocks(source: str) -> str:
    """The text of paragraphs and headings, on its own lines. Code blocks are left empty."""
    source = _QUOTE_MARKS.sub("", source)
    lines = source.split("\n")
    kept = [""] * len(lines)
    tokens = _PARSER.parse(source)
    for before, token in pairwise([None, *tokens]):
        if token and token.map and token.type in ("inline", "html_block") and token.content.strip():
            level = before.tag[1] if before and before.type == "heading_open" else "0"
            content = (_BLOCK + level + token.content.strip()).split("\n")
            # A paragraph may open with lines of no-break spaces, which are now stripped.
            start = next(line for line in range(*token.map) if lines[line].strip())
            kept[start : start + len(content)] = content
    return "\n".join(kept)


def _hide(hidden: re.Match[str]) -> str:
    if hidden[0].startswith("\\"):
        return hidden[0]
    if hidden["code"] and _NAME_IN_CODE.fullmatch(hidden["code"]):
        return hidden["code"]
    return GAP * bool(hidden["code"]) + blanked(hidden[0])


def _block(kind: str, text: str) -> Block:
    if kind in _FIELDS and text[:1] in ("'", '"') and text.endswith(text[0]):
        text = text[1:-1].replace("''", "'").replace('\\"', '"').replace("\\\\", "\\")
    text = _LINK.sub(lambda link: link[1] + tags_in(link[2]), _ATTRIBUTES.sub("", text))
    text = _NOT_PROSE.sub(gap_for, text)
    text = _STYLE.sub("", _LAYOUT.sub(" ", without_commands(text)))
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    return Block(text, _FIELDS.get(kind, "body"), int(kind) if kind.isdecimal() else 0)
