"""Reads BibTeX and BibLaTeX."""

import logging
import re
from collections.abc import Iterator, Set
from contextlib import suppress
from functools import lru_cache

from bibtexparser import model
from bibtexparser.middlewares.names import split_multiple_persons_names
from bibtexparser.splitter import Splitter

from citewalk.core import limits
from citewalk.core.entry import Entry
from citewalk.documents.bibliography.readers.bibtex_values import BrokenValueError, Macros
from citewalk.documents.bibliography.readers.extras import Extras, between_commas, extras_wanted
from citewalk.documents.bibliography.readers.identifiers import ID_LABEL
from citewalk.documents.bibliography.readers.records import (
    Problem,
    Record,
    make_entry,
    split_records,
)
from citewalk.documents.tex import from_tex
from citewalk.text.work_types import IN_SERIES, work_type

# Its warnings would repeat the problems on standard error.
logging.getLogger("bibtexparser").addHandler(logging.NullHandler())

# A line that starts with % may also be the end of a wrapped value.
_COMMENT = re.compile(r"^[ \t]*+%(?![ \t]*+\w[^=@{}\n]*+\},?$)[^\n]*+", re.MULTILINE)
_BLOCK = re.compile(r"^[ \t]*+@\w++\s*+[{(]", re.MULTILINE)
_BREAK_AFTER_TYPE = re.compile(r"\A(@\w++)(\s++)([{(])")
# The parser stops at every comma, and most are in abstracts.
_UNUSED_PROSE = re.compile(r"((?:[Aa]bstract|[Kk]eywords) *+= *+\{)([^{}\\]*+)(?=\})")
_HEAD = re.compile(r"@(\w++)\s*+[{(]\s*+([^,{}=@\n]*+)")
_STRAY_FIELD = re.compile(r"\b(?:title|author|doi|year|eprint)\s*+=\s*+[{\"\d]", re.IGNORECASE)
_NOT_ENTRIES = ("comment", "preamble")
_VENUES = ("journal", "journaltitle", "booktitle", "eventtitle")
_INSTITUTIONS = ("school", "institution")
_LINKS = ("url", "ee", "link", "bdsk-url-1", "eprint", "volume", "number", "pages", "eid")
_NOTES = ("note", "howpublished", "addendum", "extra")
_USED = {
    *(*_VENUES, *_INSTITUTIONS, *_LINKS, *_NOTES),
    *("entrysubtype", "issue", "publisher", "series"),
    *(
        "title",
        "subtitle",
        "titleaddon",
        "author",
        "editor",
        "year",
        "date",
        "crossref",
        "doi",
        "pmid",
    ),
    *("arxiv", "arxivid", "archiveprefix", "eprinttype", "pubstate", "citewalk-id"),
}
_KEYWORDS = ("keywords", "keyword", "author_keywords", "keywords-plus")
_EXTRAS = {*_KEYWORDS, "abstract", "source", "type", "annote"}
_INHERITED = ("year", "date", "journal", "journaltitle", "booktitle", "volume", "publisher")
_NAMES_NO_VENUE = re.compile(r"://|\\url|www\.|^(?:arxiv|doi):", re.IGNORECASE)
_CODE_HOST = re.compile(r"\b(?:github\.com|gitlab\.com|bitbucket\.org|pypi\.org|cran\.r-project)")

# Escaped text can be this long before it is cut as a field.
_SOURCE_CHARACTERS = 40 * limits.FIELD_CHARACTERS
# Thousands of entries may inherit one venue.
_text = lru_cache(maxsize=64)(from_tex)

Fields = dict[str, str]


def read(text: str, keys: Set[str] | None) -> Iterator[Record]:
    """Parses only the blocks that `keys` need, so a few keys cost little in a huge file."""
    text = _COMMENT.sub("", text)
    macros = Macros(budget=len(text))
    parents = _Parents(text, macros)
    for line, source in split_records(text, _BLOCK):
        if keys is None or any(
            kind.lower() == "string" or key.strip().casefold() in keys
            for kind, key in _HEAD.findall(source)
        ):
            for block in _blocks(source):
                yield from _records(block, line + (block.start_line or 0), macros, parents)


class _Parents:
    """Finds the fields that entries inherit through crossref, parsing each parent once."""

    def __init__(self, text: str, macros: Macros) -> None:
        self._text, self._macros = text, macros
        self._unread: dict[str, int] | None = None
        self._sources: list[str] = []
        self._fields: dict[str, Fields] = {}

    def inherited_from(self, key: str) -> Fields:
        if self._unread is None:
            self._sources = [source for _, source in split_records(self._text, _BLOCK)]
            self._unread = {
                name.strip().casefold(): index
                for index, source in enumerate(self._sources)
                for _, name in _HEAD.findall(source)
            }
        if (index := self._unread.pop(key.casefold(), None)) is not None:
            source, self._sources[index] = self._sources[index], ""
            for block in _blocks(source):
                if isinstance(block, model.Entry):
                    with suppress(BrokenValueError):  # It is reported in its own place.
                        self._remember(block.key, _fields(block, self._macros))
        return self._fields.get(key.casefold(), {})

    def _remember(self, key: str, fields: Fields) -> None:
        fields = {"booktitle": fields.get("title", ""), **fields}
        self._fields[key.casefold()] = {
            name: fields[name][: limits.FIELD_CHARACTERS] for name in _INHERITED if name in fields
        }


def _blocks(source: str) -> Iterator[model.Block]:
    if not extras_wanted():
        source = _UNUSED_PROSE.sub(lambda field: field[1] + "\n" * field[2].count("\n"), source)
    for block in Splitter(_BREAK_AFTER_TYPE.sub(r"\1\3\2", source)).split().blocks:
        # A repeated key or field is an error to the parser, which keeps the block inside it.
        while isinstance(block, model.ParsingFailedBlock) and block.ignore_error_block is not None:
            block = block.ignore_error_block
        yield block


def _records(block: model.Block, line: int, macros: Macros, parents: _Parents) -> Iterator[Record]:
    head = _HEAD.match(block.raw or "")
    kind, key = (head[1].lower(), head[2].strip()) if head else ("", "")
    try:
        if isinstance(block, model.String):
            macros.define(block.key, block.value)
        elif isinstance(block, model.Entry):
            fields = _fields(block, macros)
            if parent := fields.get("crossref"):
                fields = parents.inherited_from(parent) | fields
            yield _entry(block.key, line, block.entry_type, fields)
        elif isinstance(block, model.ParsingFailedBlock) and kind not in _NOT_ENTRIES:
            yield Problem(line, "a brace, quote, comma or = is missing or misplaced", key)
        elif isinstance(block, model.ImplicitComment) and _is_stray(block):
            yield Problem(line, "these fields are outside any entry, for want of an @ or a brace")
    except BrokenValueError as error:
        yield Problem(line, str(error), key)


def _is_stray(comment: model.ImplicitComment) -> bool:
    return bool(_STRAY_FIELD.search(comment.comment))


def _fields(entry: model.Entry, macros: Macros) -> Fields:
    fields: Fields = {}
    for field in entry.fields:
        # A comment at the end of a line becomes part of the next field's name.
        name = field.key.rpartition("\n")[2].strip().lower()
        if name in _EXTRAS and extras_wanted():
            with suppress(BrokenValueError):
                fields.setdefault(name, macros.expand(name, field.value))
        if name not in _USED:
            macros.check(name, field.value)
        elif (value := macros.expand(name, field.value)) and name not in fields:
            fields[name] = value
    return fields


def _entry(key: str, line: int, kind: str, fields: Fields) -> Entry:
    def first(*names: str) -> str:
        return next((fields[name] for name in names if name in fields), "")

    def text(*names: str) -> str:
        return _text(first(*names)[:_SOURCE_CHARACTERS])

    if work_type(kind) in IN_SERIES:
        venue = text(*_VENUES, "series", *_INSTITUTIONS)
    elif _NAMES_NO_VENUE.search(first("howpublished")):
        venue = text(*_VENUES, *_INSTITUTIONS)
    else:
        venue = text(*_VENUES, *_INSTITUTIONS, "howpublished")
    archive = first("eprinttype", "archiveprefix").strip("{}").lower()
    eprint = {archive or "arxiv": first("eprint")}
    names = split_multiple_persons_names(" ".join(first("author", "editor").split()))
    titles = [first("title"), first("subtitle")]
    if "titleaddon" in fields:
        from citewalk.documents.bibliography.titles import marks_other_work

        # It may also be a translation or a remark, which no record of the paper has.
        titles.append(first("titleaddon") if marks_other_work(text("titleaddon")) else "")
    is_untyped = kind.lower() in ("misc", "online")
    is_code = not (venue or first("eprint", "doi")) and _CODE_HOST.search(
        first("howpublished", "url")
    )
    return make_entry(
        line=line,
        key=key,
        title=from_tex(": ".join(filter(None, titles))[:_SOURCE_CHARACTERS]),
        authors=map(from_tex, names),
        date=f"{first('year')} {first('date')}",
        venue=venue,
        doi=first("doi"),
        arxiv=first("arxiv", "arxivid") or eprint.get("arxiv", ""),
        pmid=first("pmid") or eprint.get("pmid") or eprint.get("pubmed", ""),
        links=map(first, _LINKS),
        notes=[*map(first, _NOTES), f"{ID_LABEL}: {first('citewalk-id')}"],
        kinds=[first("pubstate"), first("type")],
        types=[first("entrysubtype"), "software" if is_code else kind] if is_untyped else [kind],
        volume=text("volume"),
        issue=text("number", "issue"),
        pages=text("pages", "eid"),
        publisher=text("publisher", *_INSTITUTIONS),
        extras=lambda: _extras(fields),
    )


def _extras(fields: Fields) -> Extras:
    def text(name: str) -> str:
        return from_tex(fields.get(name, "")[:_SOURCE_CHARACTERS])

    keywords = [it for name in _KEYWORDS for it in between_commas(text(name))]
    notes = [fields.get(name, "") for name in ("note", "annote")]
    return Extras(text("abstract"), keywords, text("source"), notes)
