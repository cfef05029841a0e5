"""Rewrites exports in ASCII, for a file whose encoding is not Unicode."""

import re
import unicodedata

from anyascii import anyascii

from citewalk.documents.export.tex import also_in_aux, preamble_for, text_as_tex
from citewalk.documents.tex import ACCENTS

_NOT_ASCII = re.compile(r"\{\\relax ([^\x00-\x7f])\}|([^\x00-\x7f])")
_PREAMBLE = re.compile(r"\A@preamble\{\".*?\"\}\n\n", re.DOTALL)
_ACCENT_NAMES = {mark: name for name, mark in ACCENTS.items()}
_LETTERS = dict(
    zip("ÐðĐđŊŋÞþ«»", "DH dh DJ dj NG ng TH th guillemotleft guillemotright".split(), strict=True)  # noqa: SIM905
)
# LaTeX stops at these unless the document has chosen the T1 font encoding.
_DEFAULTS = {"k": r"\c", **{name: anyascii(letter) for letter, name in _LETTERS.items()}}


def bibtex_in_ascii(bibtex: str, lost: set[str]) -> str:
    """An export with TeX's commands for its letters. Those that have none are added to `lost`."""
    entries = _with_commands(_PREAMBLE.sub("", bibtex), lost)
    definitions = _definitions(entries)
    return f'@preamble{{"{definitions}"}}\n\n{entries}' if definitions else entries


def tex_in_ascii(tex: str, lost: set[str]) -> str:
    """The same for TeX that stands in a document."""
    tex = _with_commands(tex, lost)
    return f"{definitions}\n{tex}" if (definitions := _definitions(tex)) else tex


def transliterated(text: str, lost: set[str]) -> str:
    """Text in the letters that Windows-1252 and Latin-1 share."""

    def nearest(character: re.Match[str]) -> str:
        lost.update(filter(str.isalpha, character[0]))
        return anyascii(character[0])

    return re.sub(r"[^\x00-\x7f\xa0-\xff]", nearest, text)


def accented_or_plain(text: str) -> str:
    """Text as TeX that needs no definition."""
    return "".join(
        tex if (tex := text_as_tex(it)).isascii() else text_as_tex(anyascii(it)) for it in text
    )


def _with_commands(tex: str, lost: set[str]) -> str:
    return _NOT_ASCII.sub(lambda it: _command(it[1] or it[2], bool(it[1]), lost), tex)


def _command(character: str, is_in_name: bool, lost: set[str]) -> str:
    if is_in_name and character == "\u200b":
        return "{.}"  # Biber needs an initial before a command, and ASCII has no invisible one.
    if character in _LETTERS:
        return f"{{\\{_LETTERS[character]}}}"
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and all(it in _ACCENT_NAMES for it in marks):
        # Biber drops a pair of braces from an accent on an accent, so each has its own group.
        for mark in marks:
            letter = f"{{\\{_ACCENT_NAMES[mark]}{{{letter}}}}}"
        return letter
    if (tex := text_as_tex(character, maths=not is_in_name)).isascii():
        return tex
    lost.update(filter(str.isalpha, character))
    return text_as_tex(anyascii(character))


def _definitions(tex: str) -> str:
    """With what LaTeX is to print for a command that the font encoding lacks."""
    defaults = [
        rf"\expandafter\gdef\csname?\string\{name}\endcsname{{{printed}}}"
        for name, printed in _DEFAULTS.items()
        if re.search(rf"\\{name}(?![A-Za-z])", tex)
    ]
    return "\n  ".join(filter(None, [preamble_for(tex), *(defaults and also_in_aux(defaults))]))
