"""Writes CSL-JSON items as pandoc's CSL YAML, or as Typst's Hayagriva."""

import re
from collections.abc import Sequence
from typing import Any

Item = dict[str, Any]

_TAG = re.compile(r"<(/?)(su[bp])>")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>$@^~&]")
_IN_MARKDOWN = (
    "title",
    "container-title",
    "collection-title",
    "publisher",
    "volume",
    "issue",
    "page",
)
# Each CSL type's own, and that of the work that holds it.
_HAYAGRIVA_TYPES = {
    "article-journal": ("article", "periodical"),
    "paper-conference": ("article", "proceedings"),
    "chapter": ("anthos", "anthology"),
    "article": ("article", "repository"),
    "software": ("repository", "misc"),
    **{it: (it, "misc") for it in ("book", "thesis", "report")},
}


def csl_yaml(items: Sequence[Item], *, in_ascii: bool) -> str:
    """The items of a `references` list. Pandoc reads their text as Markdown."""
    return _dumped([_csl_item(it) for it in items], in_ascii)


def hayagriva(items: Sequence[Item], *, in_ascii: bool) -> str:
    return "\n".join(_dumped({it["id"]: _hayagriva_entry(it)}, in_ascii) for it in items)


def _csl_item(item: Item) -> Item:
    written = {name: _markdown(it) if name in _IN_MARKDOWN else it for name, it in item.items()}
    if "author" in item:
        people = item["author"]
        written["author"] = [{part: _markdown(it) for part, it in who.items()} for who in people]
    if "issued" in item:
        written["issued"] = item["issued"]["date-parts"][0][0]
    return {name: it for name, it in written.items() if name != "citation-key"}


def _markdown(text: str) -> str:
    pieces = re.split(r"<(su[bp])>([^<>\s]*+)</\1>", text)
    written = _MARKDOWN.sub(r"\\\g<0>", _TAG.sub("", pieces[0]))
    for tag, script, after in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        mark = "~" if tag == "sub" else "^"
        inside, rest = (_MARKDOWN.sub(r"\\\g<0>", _TAG.sub("", it)) for it in (script, after))
        written += f"{mark}{inside}{mark}{rest}"
    return written


def _hayagriva_entry(item: Item) -> Item:
    own, holder = _HAYAGRIVA_TYPES.get(item["type"], ("misc", "misc"))
    venue = item.get("container-title") or item.get("collection-title")
    details = {
        "volume": item.get("volume"),
        "issue": item.get("issue"),
        "publisher": _literal(item.get("publisher", "")),
    }
    arxiv = re.search(r"^arXiv: (\S+)", item.get("note", ""), re.MULTILINE)
    numbers = {"doi": item.get("DOI"), "pmid": item.get("PMID"), "arxiv": arxiv and arxiv[1]}
    people = [
        _given({"name": it.get("family") or it["literal"], "given-name": it.get("given")})
        for it in item.get("author", [])
    ]
    parent = _given({"type": holder, "title": _literal(venue), **details}) if venue else None
    fields = {
        "type": own,
        "title": _literal(_TAG.sub("", item["title"])),
        "author": people,
        "date": item["issued"]["date-parts"][0][0] if "issued" in item else None,
        "page-range": item.get("page"),
        "serial-number": _given(numbers),
        "url": None if "DOI" in item else item.get("URL"),
    }
    return _given(fields | ({"parent": parent} if parent else details))


def _literal(text: str) -> str:
    """Hayagriva takes braces and dollars for markup."""
    return re.sub(r"[\\{}$]", r"\\\g<0>", text)


def _given(fields: Item) -> Item:
    return {name: value for name, value in fields.items() if value}


def _dumped(value: object, in_ascii: bool) -> str:
    import yaml

    return yaml.safe_dump(value, allow_unicode=not in_ascii, sort_keys=False, width=1 << 20)
