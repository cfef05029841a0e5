"""Adds entries to a bibliography, in its own format, layout and encoding."""

import json
import re
import textwrap
from typing import NamedTuple

from citewalk.core.errors import InvalidInputError
from citewalk.documents.applying.bibliographies import Place
from citewalk.documents.applying.draft import Draft, lines_before
from citewalk.documents.applying.keys import Exporter, exported
from citewalk.documents.applying.markers import uses_package
from citewalk.documents.bibliography.readers import parse_bibliography
from citewalk.documents.export import bibitem, yaml_formats
from citewalk.documents.export.ascii import bibtex_in_ascii, tex_in_ascii, transliterated
from citewalk.text.edits import Edit, apply_edits

_EIGHT_BIT_INPUT = re.compile(r"\[(?:latin\d++|ansinew|cp\d++|applemac)\]\s*+\{inputenc\}")
_LIST_ITEM = re.compile(r"^( *+)-\s", re.MULTILINE)
_DOCUMENT_END = re.compile(r"^(?:\.\.\.|---)\s*+\Z", re.MULTILINE)
_JSON_ITEMS = re.compile(r"\"(?:items|references)\"\s*+:\s*+(?=\[)")


class Addition(NamedTuple):
    edit: Edit
    lost: set[str]
    """Letters that the file's encoding lacks, and that are written as others."""


def addition(draft: Draft, place: Place, keys: dict[str, str], export: Exporter) -> Addition | None:
    """The edit that adds the papers, or None if the bibliography would not read back with them."""
    whole = draft.text(place.file)
    old, lost = whole[place.start : place.end], set[str]()
    in_ascii = not draft.is_unicode(place.file) or (
        draft.syntax == "latex"
        and any(_EIGHT_BIT_INPUT.search(draft.text(it)) for it in draft.sources)
    )
    if place.format in ("bibtex", "bibitem"):
        new = exported(keys, "bibtex", export)
        if place.format == "bibitem":
            entries = parse_bibliography(new.encode(), "The export").entries
            labelled = "\\bibitem[" in old or (
                "\\bibitem" not in old and uses_package(draft, "natbib")
            )
            new = bibitem.write(entries, labelled=labelled)
            new = tex_in_ascii(new, lost) if in_ascii else bibitem.with_definitions(new)
        elif in_ascii:
            new = bibtex_in_ascii(new, lost)
        at, new = _after(old, new)
    elif place.format == "ris":
        new = exported(keys, "ris", export)
        at, new = _after(old, transliterated(new, lost) if in_ascii else new)
        if old.strip() and not re.search(r"^ER +-\s*\Z", old, re.MULTILINE):
            new = re.sub(r"\A\n?(?=\nTY)", lambda it: f"{it[0]}ER  - \n", new)
    else:
        items = json.loads(exported(keys, "csl-json", export))
        add = _in_json if place.format == "csl-json" else _in_yaml
        at, new = add(old, items, place.format, in_ascii)
    new = draft.with_line_ends(place.file, new)
    if not _reads_back(apply_edits(old, [(at, at, new)]), place, set(keys.values())):
        return None
    return Addition((place.start + at, place.start + at, new), lost)


def _after(old: str, entries: str) -> tuple[int, str]:
    return lines_before(old, len(old), "\n" * bool(old.strip()) + entries)


def _in_json(
    old: str, items: list[dict[str, object]], format: str, in_ascii: bool
) -> tuple[int, str]:
    if not old.strip():
        return len(old), json.dumps(items, ensure_ascii=in_ascii, indent=2) + "\n"
    held = _JSON_ITEMS.search(old) if old.lstrip().startswith("{") else None
    start = held.end() if held else len(old) - len(old.lstrip())
    try:
        present, end = json.JSONDecoder().raw_decode(old, start)
    except (ValueError, RecursionError):
        return 0, ""
    if not isinstance(present, list):
        return 0, ""
    found = re.compile(r"\[[ \t]*+[\r\n]++([ \t]*+)\{").match(old, start)
    indent = found[1] if found else "  "
    written = (json.dumps(it, ensure_ascii=in_ascii, indent=indent or 2) for it in items)
    lines = ",\n".join(indent + it.replace("\n", f"\n{indent}") for it in written)
    return len(old[: end - 1].rstrip()), f"{',' * bool(present)}\n{lines}"


def _in_yaml(
    old: str, items: list[dict[str, object]], format: str, in_ascii: bool
) -> tuple[int, str]:
    end = found.start() if (found := _DOCUMENT_END.search(old, 1)) else len(old)
    if format == "hayagriva":
        new = "\n" * bool(old.strip()) + yaml_formats.hayagriva(items, in_ascii=in_ascii)
    else:
        new = yaml_formats.csl_yaml(items, in_ascii=in_ascii)
        heading = re.search(r"^references:", old, re.MULTILINE)
        if first := _LIST_ITEM.search(old, heading.end() if heading else 0):
            new = textwrap.indent(new, first[1])
            if later := re.compile(r"^\w", re.MULTILINE).search(old, first.end()):
                end = later.start()
        elif not heading:
            new = f"references:\n{new}"
    at, new = lines_before(old, end, new)
    # A field of the front matter is followed by its own line end.
    return at, new.removesuffix("\n") if old and at == len(old) and old[-1] not in "\r\n" else new


def _reads_back(text: str, place: Place, keys: set[str]) -> bool:
    if place.format in ("csl-yaml", "hayagriva"):
        import yaml

        # Our reader skips a broken entry, but pandoc and Typst would refuse the file.
        try:
            for _ in yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
                pass
        except yaml.YAMLError:
            return False
    try:
        found = parse_bibliography(text.encode(), place.file.name, keys=keys)
    except InvalidInputError:
        return False
    return keys <= {entry.key for entry in found.entries}
