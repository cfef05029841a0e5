"""Reads Markdown manuscripts, with pandoc's front matter, citations and maths."""

import html
import re
from collections.abc import Iterator
from itertools import accumulate, pairwise
from pathlib import Path

from markdown_it import MarkdownIt

from citewalk.documents.manuscripts.bibliographies import read_bibliographies
from citewalk.documents.manuscripts.builder import HIDDEN, Block, ManuscriptBuilder, is_section_name
from citewalk.documents.manuscripts.manuscript import Manuscript, Part
from citewalk.documents.manuscripts.prose import command_edits
from citewalk.documents.manuscripts.reference_list import reference_list
from citewalk.documents.manuscripts.source import SourceText
from citewalk.text.edits import Edit, apply_edits
from citewalk.text.markers import REMOVED, TAG_END, TAG_START, removed, tags_in

# The parser finds blocks only: the rules left out take quadratic time on unclosed markup.
_PARSER = MarkdownIt("commonmark", {"maxNesting": 100}).disable(
    ["inline", "reference", "blockquote"]
)
_QUOTE_MARKS = re.compile(r"^(?: {0,3}> ?)++", re.MULTILINE)
# A reserved character starts each block, followed by a heading's level or a field's initial.
_BLOCK = "\ufdd3"
_BLOCK_START = re.compile(_BLOCK)
_FIELDS: dict[str, Part] = {"t": "title", "a": "abstract", "-": "other"}
_FRONT_MATTER = re.compile(
    r"\s*+---[ \t]*+\n(?=[\w#\"'])(.*?)^(?:---|\.\.\.)[ \t]*+$", re.DOTALL | re.MULTILINE
)
_FIELD = re.compile(r"^([\w-]++)[ \t]*+:[ \t]*+(?:[|>][+\d-]{0,2}(?=\s))?|^#[^\n]*+", re.MULTILINE)
_BIBLIOGRAPHY_FIELD = re.compile(r"^bibliography[ \t]*+:([^\n]*+(?:\n[ \t-][^\n]*+)*+)", re.M)
_YAML_ITEM = re.compile(r"#[^\n]*+|\"([^\"\n]++)\"|'([^'\n]++)'|- |([^\s,\[\]][^\n,\[\]#]*+)")
_CODE_OR_COMMENT = re.compile(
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
    rf"|(?<=[\]{REMOVED}{TAG_END}])\(#[^()]*+\)|<https?:[^<>]*+>"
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


def read(path: Path | None, content: str, cited_only: bool) -> Manuscript:
    builder = ManuscriptBuilder()
    source = builder.add_file(path, content)
    fields, rest = source[:0], source
    if front_matter := _FRONT_MATTER.match(source.text):
        fields, rest = source[slice(*front_matter.span(1))], source[front_matter.end() :]
    rest = rest.sub(_QUOTE_MARKS, "")
    marked = SourceText.joined([fields.sub(_FIELD, _field), rest.edited(_block_edits(rest.text))])
    visible = marked.sub(_CODE_OR_COMMENT, _hide).sub(_ESCAPED_PLACEHOLDER, lambda it: f"[{it[1]}]")
    blocks = _blocks(builder.tag_markers(visible, pandoc=True))
    if not (path and (named := _BIBLIOGRAPHY_FIELD.search(fields.text))):
        return builder.build(blocks, reference_list(path, source.text))
    names = ("".join(item).strip() for item in _YAML_ITEM.findall(named[1]))
    files = [path.parent / name for name in dict.fromkeys(names) if name]
    keys = builder.cited_keys() if cited_only else None
    return builder.build(blocks, read_bibliographies(files, keys))


def _blocks(source: SourceText) -> list[Block]:
    _, *marked = source.split(_BLOCK_START)
    found = [_block(block.text[0], block[1:].strip()) for block in marked if block.text]
    first_heading = next((index for index, block in enumerate(found) if block.level), None)
    if first_heading is not None and not any(block.part == "title" for block in found):
        heading = found[first_heading].source
        if not is_section_name(heading.text):
            found[first_heading] = Block(heading, "title")
    return found


def _field(key: re.Match[str]) -> str:
    if not key[1]:
        return ""
    return _BLOCK + {"title": "t ", "abstract": "a "}.get(key[1].lower(), "- ")


def _block_edits(source: str) -> Iterator[Edit]:
    """Marks the start of each paragraph and heading, and removes code blocks and list markers."""
    source = source.replace("\0", "\ufffd")  # As the parser does.
    lines = source.split("\n")
    line_starts = [0, *accumulate(len(line) + 1 for line in lines)]
    kept_end = 0
    for before, token in pairwise([None, *_PARSER.parse(source)]):
        if token and token.map and token.type in ("inline", "html_block") and token.content.strip():
            level = before.tag[1] if before and before.type == "heading_open" else "0"
            # A paragraph may open with lines of no-break spaces, which are now stripped.
            first = next(line for line in range(*token.map) if lines[line].strip())
            for number, line in enumerate(token.content.strip().split("\n"), first):
                words = line.lstrip()
                start = source.index(words, line_starts[number])
                opening = f"{_BLOCK}{level} " if number == first else line.removesuffix(words)
                yield kept_end, start, f"\n{opening}"
                kept_end = start + len(words)
    yield kept_end, len(source), ""


def _hide(hidden: re.Match[str]) -> str:
    if hidden[0].startswith("\\"):
        return hidden[0]
    if hidden["code"] and _NAME_IN_CODE.fullmatch(hidden["code"]):
        return hidden["code"]
    return REMOVED * bool(hidden["code"]) + HIDDEN


def _block(kind: str, source: SourceText) -> Block:
    text = source.text
    if kind in _FIELDS and text[:1] in ("'", '"') and text.endswith(text[0]):
        text = text[1:-1].replace("''", "'").replace('\\"', '"').replace("\\\\", "\\")
    text = _LINK.sub(lambda link: link[1] + tags_in(link[2]), _ATTRIBUTES.sub("", text))
    text = _NOT_PROSE.sub(removed, text)
    text = _STYLE.sub("", _LAYOUT.sub(" ", apply_edits(text, command_edits(text))))
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    level = int(kind) if kind.isdecimal() else 0
    return Block(source.rewritten(text), _FIELDS.get(kind, "body"), level)
