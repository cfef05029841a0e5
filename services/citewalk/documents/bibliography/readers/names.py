"""Splits and normalises authors' names, written "Given Family" or "Family, Given"."""

import re

_NOBODY = re.compile(r"others|et\.? al\.?|\[no author name available\]|\[anonymous\]|\W*+", re.I)
_SUFFIX = r"(?:[JS]r|III)\.?"
_COMMA_BEFORE_SUFFIX = re.compile(rf"^([^,]++), ({_SUFFIX})(?=,|$)")
_INITIALS_LAST = re.compile(rf"([^,]+) ((?:[^\W\d_]\.?-?){{1,4}})(?: {_SUFFIX})?")
_ORGANISATION = re.compile(
    r"\b(?:collaborat|consorti|committee|group\b|team\b|network|institut|universit|society"
    r"|association|organi[sz]ation|administration|agency|council|project|investigators)",
    re.IGNORECASE,
)
_AND = re.compile(r" (?:and|&) ")


def tidy_name(name: str) -> str:
    """Normalises a name's punctuation. Gives "" for "others", "et al." and the like."""
    name = _COMMA_BEFORE_SUFFIX.sub(r"\1 \2", name.replace(";", ",").strip(", "))
    return "" if _NOBODY.fullmatch(name) else name


def is_organisation(name: str) -> bool:
    return bool(_ORGANISATION.search(name))


def family_and_given(name: str) -> tuple[str, str]:
    """Splits a name in two. An organisation has an empty given name."""
    if "," in name:
        family, _, given = name.partition(",")
        return family.strip(), given.strip()
    if is_organisation(name):
        return name, ""
    words = name.split()
    last = max(0, len(words) - 1 - bool(words and re.fullmatch(_SUFFIX, words[-1])))
    start = next((index for index in range(last) if words[index].islower()), last)
    return " ".join(words[start:]), " ".join(words[:start])


def with_initials_last(name: str) -> str:
    """PubMed's and Scopus's "Smith JR" as "Smith, JR"."""
    found = _INITIALS_LAST.fullmatch(name.strip())
    return f"{found[1]}, {found[2]}" if found and found[2].isupper() else name


def names_in_cell(cell: str) -> list[str]:
    """The names in a list whose separator is not known."""
    cell = " ".join(cell.split())
    if ";" in cell:
        names = cell.split(";")
    else:
        names = [name for part in _AND.split(cell) for name in _between_commas(part)]
    return [with_initials_last(name) for name in names]


def _between_commas(text: str) -> list[str]:
    parts = [part.strip() for part in text.split(",") if part.strip()]
    if len(parts) % 2 == 0 and (
        all(part.isupper() for part in parts[1::2]) or any(" " not in part for part in parts[::2])
    ):
        return [", ".join(pair) for pair in zip(parts[::2], parts[1::2], strict=True)]
    return parts
