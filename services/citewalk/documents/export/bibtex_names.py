"""Writes authors' names so that BibTeX and Biber can both cut them to initials."""

import re
import unicodedata

from citewalk.documents.export.tex import text_as_tex

_ZERO_WIDTH_SPACE = "\u200b"
_SEPARATES_NAMES = re.compile(r",|^and$", re.IGNORECASE)
_WRITTEN_AS_COMMANDS = "\\{}^~&$#_%"
_LOOSE_HYPHEN = re.compile(r"(?<!\w)-|-(?![^\s,])|--")
_BARE_HYPHEN = re.compile(r"(?<!\{)-|-(?!\})")


def name_as_bibtex(name: str) -> str:
    """Escapes a name that is "Family, Given", or else an organisation's."""
    family, _, given = name.partition(", ")
    if given:
        parts = (" ".join(map(_word, map(_with_initials, it.split()))) for it in (family, given))
        written = ", ".join(parts)
    elif "\\" in (whole := _as_tex(_with_initials(name))):
        # The alpha style takes a name's first letters, and would cut a command in braces in two.
        written = "{ }".join(map(_word, _with_initials(name).split()))
    else:
        return f"{{{whole}}}"
    # Biber splits a word at every dash if one is bare, and then unbalances the others' braces.
    has_other_dash = any(it != "-" and _is_dash(it) for it in name)
    is_odd = has_other_dash or _LOOSE_HYPHEN.search(name)
    return _BARE_HYPHEN.sub("{-}", written) if is_odd else written


def _is_dash(character: str) -> bool:
    return unicodedata.category(character) == "Pd" or character in "\u2212\u207b\u208b\u2053"


def _with_initials(word: str) -> str:
    """Biber would take a command's backslash for the initial, so it gets an invisible one."""
    return "-".join(
        _ZERO_WIDTH_SPACE + part if part and _is_no_initial(part[0]) else part
        for part in word.split("-")
    )


def _is_no_initial(character: str) -> bool:
    return character in _WRITTEN_AS_COMMANDS or unicodedata.category(character).startswith("M")


def _word(word: str) -> str:
    return _SEPARATES_NAMES.sub(r"{\g<0>}", _as_tex(word))


def _as_tex(text: str) -> str:
    """BibTeX cuts names to initials by the byte, except in a group that starts with a command."""
    return re.sub(r"[^\x00-\x7f]", r"{\\relax \g<0>}", text_as_tex(text, maths=False))
