"""Reads Hayagriva, Typst's bibliography format: a YAML mapping from keys to entries."""

import re
from collections.abc import Iterator

from citewalk.core.entry import Entry
from citewalk.documents.bibliography.readers.extras import Extras
from citewalk.documents.bibliography.readers.records import Problem, Record, make_entry
from citewalk.documents.bibliography.readers.yaml_values import Mapping
from citewalk.text.work_types import work_type

_OF_WORKS = {"author", "editor", "date", "parent", "serial-number", "doi", "url"}
_TYPES = {"anthos": "chapter", "repository": "software", "anthology": "book"}
_EMPTY = "it has no fields"
# Braces keep capitals as they are, unless they are escaped.
_BRACE = re.compile(r"\\([{}$])|[{}]")


def records(document: Mapping) -> Iterator[Record]:
    """Nothing if the mapping is something else, such as a program's settings."""
    if any(_is_work(value) for _, _, value in document.pairs):
        for key, line, value in document.pairs:
            is_entry = isinstance(value, dict)
            yield _entry(key, line, _fields(value)) if is_entry else Problem(line, _EMPTY, key)


def _is_work(value: object) -> bool:
    names = _fields(value).keys()
    is_named = bool(names & {"title", "serial-number", "doi"})
    is_typed = bool(work_type(_text(_fields(value).get("type"))[:100]))
    return is_named and (is_typed or len(names & (_OF_WORKS | {"type"})) > 1)


def _entry(key: str, line: int, fields: dict[str, object]) -> Entry:
    parent, numbers = _fields(fields.get("parent")), _fields(fields.get("serial-number"))

    def inherited(name: str) -> str:
        return _text(fields.get(name)) or _text(parent.get(name))

    kind, serial = _text(fields.get("type")).lower(), _text(fields.get("serial-number"))
    if kind == "article" and _text(parent.get("type")).lower() in ("proceedings", "conference"):
        kind = "conference-paper"
    people = fields.get("author") or fields.get("editor") or []
    return make_entry(
        line=line,
        key=key,
        title=_unbraced(_text(fields.get("title"))),
        authors=map(_name, people if isinstance(people, list) else [people]),
        date=inherited("date"),
        venue=_unbraced(_text(parent.get("title"))),
        doi=_text(numbers.get("doi")) or _text(fields.get("doi")),
        arxiv=_text(numbers.get("arxiv")),
        pmid=_text(numbers.get("pmid")),
        links=[_text(fields.get("url")), serial],
        notes=[_text(fields.get("note"))],
        types=[_TYPES.get(kind, kind)],
        volume=inherited("volume"),
        issue=inherited("issue"),
        pages=_text(fields.get("page-range")),
        publisher=inherited("publisher"),
        extras=lambda: Extras(_text(fields.get("abstract"))),
    )


def _fields(value: object) -> dict[str, object]:
    """A mapping, or the first of a list of them, as of several parents."""
    value = value[0] if isinstance(value, list) and value else value
    return {name.lower(): it for name, it in value.items()} if isinstance(value, dict) else {}


def _text(value: object) -> str:
    """A string, which may be the `value` of a title or URL, or the `name` of a publisher."""
    if isinstance(value, dict):
        value = value.get("value") or value.get("name")
    return value if isinstance(value, str) else ""


def _unbraced(text: str) -> str:
    return _BRACE.sub(r"\1", text)


def _name(person: object) -> str:
    fields = _fields(person)
    family = f"{_text(fields.get('prefix'))} {_text(person)}".strip()
    return ", ".join(filter(None, (family, _text(fields.get("given-name")))))
