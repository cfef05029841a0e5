"""Escapes text as TeX that prints it, with LaTeX's default fonts and no package."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache

from anyascii import anyascii

from citewalk.documents.export.maths import FALLBACKS, SYMBOLS, is_safe
from citewalk.documents.tex import ACCENTS, MATHS, symbol

_TEXT_SYMBOLS = (
    "ss o O l L ae AE oe OE i textendash textemdash textquoteleft textquoteright textquotedblleft "
    "textquotedblright textasciicircum textasciitilde textbackslash textbar textbraceleft "
    "textbraceright textgreater textless"
)
_OGONEK = ACCENTS["k"]
_ACCENT_COMMANDS = {mark: name for name, mark in ACCENTS.items() if mark != _OGONEK}
_SPECIAL = re.compile(r"[^A-Za-z0-9 .,:;()/+=*@!?'`-]|(?<=-)-|(?<=')'|(?<=[`!?])`")
# "$5 to $10" is not maths.
_MATHS = re.compile(rf"(?!\$\d[^$]*+\$\d){MATHS}")
# Nor is "US$ 5 or US$ 6".
_MONEY = re.compile(r"\$(?=[^$]*?[^\W\d]{2})(?: [^\\_^=$]*+|[^\\_^=$]*+(?<= ))\$")
_WORD = re.compile(r"\S++")
# LaTeX knows these, but stops at them unless the document has chosen the T1 font encoding.
_ONLY_IN_T1 = {
    **dict(zip("ĄąĘęĮįŲųǪǫÐðĐđŊŋ", "AaEeIiUuOoDdDdNn", strict=True)),
    "Þ": "Th",
    "þ": "th",
    "«": "``",
    "»": "''",
    "\u201e": ",,",
    "\u201a": ",",
    "\u2039": "`",
    "\u203a": "'",
    "\u02db": "",
}
_IF_T1 = (
    r"\edef\citewalkused{\encodingdefault}\def\citewalkwanted{T1}"
    r"\ifx\citewalkused\citewalkwanted"
)
_LETTER_IN_NAME = re.compile(r"\{\\relax [^\x00-\x7f]")
_WRITE_TO_AUX = (
    r"\ifdefined\printbibliography\else\immediate\write\csname @auxout\endcsname"
    r"{\unexpanded\expandafter{\citewalkletters}}\fi"
)


def maths_in(text: str) -> Iterator[re.Match[str]]:
    """Each formula, with its dollars."""
    return (maths for maths in _MATHS.finditer(text) if not _MONEY.fullmatch(maths[0]))


def text_as_tex(text: str, *, maths: bool = True) -> str:
    """Escapes text. Without `maths`, Greek letters stay in UTF-8, for the preamble to define."""

    def escaped(character: re.Match[str]) -> str:
        tex = _escaped(character[0])
        return tex if maths or "ensuremath" not in tex else character[0]

    return _SPECIAL.sub(escaped, text)


def title_as_tex(title: str) -> str:
    """Escapes a title, with capitals and maths in braces so that no style changes their case."""
    return _around_maths(title, lambda words: _WORD.sub(_protected, words))


def abstract_as_tex(abstract: str) -> str:
    return _around_maths(abstract, text_as_tex)


def _around_maths(text: str, escaped: Callable[[str], str]) -> str:
    pieces, copied = [], 0
    for maths in maths_in(text):
        if is_safe(maths[0][1:-1]):
            pieces += [escaped(text[copied : maths.start()]), f"{{{maths[0]}}}"]
            copied = maths.end()
    return "".join([*pieces, escaped(text[copied:])])


def preamble_for(entries: str) -> str:
    """TeX that defines the commands and characters in `entries` that a document may lack."""
    commands = [
        rf"\providecommand{{\{name}}}{{\{fallback}}}"
        for name, fallback in FALLBACKS.items()
        if re.search(rf"\\{name}(?![A-Za-z])", entries)
    ]
    characters = {character for character in set(entries) if not character.isascii()}
    # BibLaTeX capitalises the first letter of some fields.
    characters |= {it.upper() for it in characters if len(it.upper()) == 1 and it.upper() > "~"}
    definitions = [*map(_fallback_definition, sorted(characters))]
    if _LETTER_IN_NAME.search(entries):
        definitions = also_in_aux(definitions)
    return "\n  ".join([*commands, *definitions])


def also_in_aux(definitions: list[str]) -> list[str]:
    """TeX that makes these definitions now, and at the start of the next run.

    natbib and the alpha style print names from the .aux file, before the bibliography is read.
    """
    return [r"\def\citewalkletters{", *definitions, r"}\citewalkletters", _WRITE_TO_AUX]


def _protected(word: re.Match[str]) -> str:
    escaped = text_as_tex(word[0])
    return f"{{{escaped}}}" if word[0] != word[0].lower() else escaped


@cache
def _escaped(character: str) -> str:
    """A character as a TeX group, which BibTeX takes as one letter, or else unchanged."""
    if character in "&%$#_":
        return f"{{\\{character}}}"
    if character in _commands():
        return _commands()[character]
    if character.isascii():
        return f"{{{character}}}"  # Which breaks a ligature, and hides a bracket or a quote.
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENT_COMMANDS:
        accent = _ACCENT_COMMANDS[marks[0]]
        return f"{{\\{accent}{' ' * accent.isalpha()}{letter}}}"
    return character


@cache
def _commands() -> dict[str | None, str]:
    return {
        **{symbol(name): f"{{\\ensuremath{{\\{name}}}}}" for name in reversed(SYMBOLS)},
        **{symbol(name): f"{{\\{name}}}" for name in _TEXT_SYMBOLS.split()},
    }


def _fallback_definition(character: str) -> str:
    """Defines a character for pdfLaTeX, which looks it up as "u8:" and its bytes."""
    name = rf"u8:\detokenize{{{character}}}\endcsname"
    if character in _ONLY_IN_T1:
        condition, printed = _IF_T1, _ONLY_IN_T1[character]
    else:
        condition, printed = rf"\ifcsname {name}", _nearest(character)
    return rf"{condition}\else\expandafter\gdef\csname {name}{{{printed}}}\fi"


def _nearest(character: str) -> str:
    parts = unicodedata.normalize("NFKD", character)
    escaped = text_as_tex("".join(part for part in parts if not unicodedata.combining(part)))
    printed = escaped if escaped.isascii() else text_as_tex(_in_ascii(character))
    return printed.replace('{"}', "''")  # A quote would end the preamble.


def _in_ascii(character: str) -> str:
    is_invisible = unicodedata.category(character) == "Cf"
    return anyascii(character) or ("" if is_invisible else "?")
