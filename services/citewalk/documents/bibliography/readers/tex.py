"""TeX as plain Unicode, in one pass. Maths stays as it is written.

pylatexenc supplies the symbols. Its parser recurses on braces, and is too slow for a large file.
"""

import re
from functools import cache

MATHS = r"\$(?:[^$\\]|\\.)++\$"
ACCENTS = dict(
    zip(
        "\"'`^~=.cdHkruvb",
        "\u0308\u0301\u0300\u0302\u0303\u0304\u0307\u0327\u0323\u030b\u0328\u030a\u0306\u030c\u0331",
        strict=True,
    )
)

_TOKEN = re.compile(
    rf"(?P<maths>{MATHS})|\\(?P<bare_accent>[~^])\{{\}}|\\(?P<word>[A-Za-z]++)\s*+|\\(?P<sign>.)"
    r"|(?P<text>[^\\${}~`'-]++)|---?|``|''|.",
    re.DOTALL,
)
_HAS_MARKUP = re.compile(r"[\\{}~]|--|``|''")
_TYPED = {"{": "", "}": "", "~": " ", "--": "\u2013", "---": "\u2014", "``": "“", "''": "”"}
_STYLES = (
    "bf bfseries cal em emph enquote ensuremath it itshape mathbf mathcal mathit mathrm mbox "
    "mkbibemph mkbibquote newblock nolinkurl normalfont protect relax rm sc scshape sf sl small "
    "text textbf textit textnormal textrm textsc textsf textsl textsubscript textsuperscript "
    "texttt textup tt upshape url"
)
_COMMANDS = {
    **dict.fromkeys([*_STYLES.split(), *"-/!@"], ""),
    **dict.fromkeys(" \n\t,;:\\", " "),
    **{sign: sign for sign in "&%$#_{}"},
    **{name: name for name in ("TeX", "LaTeX", "BibTeX")},
    "textasciicircum": "^",
    "textasciitilde": "~",
    "textbackslash": "\\",
    "textbar": "|",
    "textbraceleft": "{",
    "textbraceright": "}",
    "textgreater": ">",
    "textless": "<",
    "textquotesingle": "'",
    "textunderscore": "_",
}
_DOTTED = {"\u0131": "i", "\u0237": "j"}


def from_tex(source: str) -> str:
    """An unknown command leaves its arguments or, like the journal `\\apj`, its name."""
    if not _HAS_MARKUP.search(source):
        return source
    pieces, accents = [], []
    for token in _TOKEN.finditer(source):
        if (name := token["word"] or token["sign"]) in ACCENTS:
            accents.append(ACCENTS[name])
            continue
        if not name:
            piece = token["bare_accent"] or _TYPED.get(token[0], token[0])
        elif (known := symbol(name)) is None:
            piece = "" if source.startswith("{", token.end()) else token[0][1:]
        else:
            # "\alpha decay" is meant as two words, and "Gro\ss e" as one.
            spaced = token[0][-1].isspace() and known and len(name) > 2
            piece = known + " " if spaced else known
        if accents and (piece := piece.lstrip()):
            piece = _DOTTED.get(piece[0], piece[0]) + "".join(reversed(accents)) + piece[1:]
        if piece or token[0] == "}":
            accents.clear()
        pieces.append(piece)
    return "".join(pieces)


def is_only_typography(text: str) -> bool:
    """Whether it has commands outside maths, and all are accents, symbols or fonts."""
    tokens = [token for token in _TOKEN.finditer(text) if token["word"] or token["sign"]]
    names = {token["word"] or token["sign"] for token in tokens}
    return bool(names) and all(name in ACCENTS or symbol(name) is not None for name in names)


def symbol(name: str) -> str | None:
    return _COMMANDS[name] if name in _COMMANDS else _library_symbols().get(name)


@cache
def _library_symbols() -> dict[str, str]:
    from pylatexenc.latex2text import get_default_latex_context_db

    return {
        macro.macroname: macro.simplify_repl
        for macro in reversed(list(get_default_latex_context_db().iter_macro_specs()))
        if isinstance(macro.simplify_repl, str) and len(macro.simplify_repl) == 1
    }
