"""LaTeX commands and maths as plain text. Drafts of every format contain them."""

import re
import unicodedata

from citewalk.text.markers import GAP, gap_for, tags_in

_BRACE = re.compile(r"\\(?:url|href)\{[^{}]*+\}|\\.|%[^\n]*+|[{}]", re.DOTALL)
_OPTIONS = re.compile(r"\*?(?:[ \t]*+\[[^\[\]]*+\]){0,3}+")
_GROUP_START = re.compile(r"[ \t\r]*+\n?[ \t\r]*+\{")

_DISPLAYS = (
    r"\{(?:equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|math|tikzpicture)"
    r"\*?\}"
)
_IN_DOLLARS = r"(?:[^$\\\n]|\\.|\n(?![ \t]*+\n))++"
_MATHS = (
    rf"\\begin{_DISPLAYS}(?:(?!\\(?:begin|end){_DISPLAYS}).)*+\\end{_DISPLAYS}"
    r"|\\\((?:[^\\]|\\[^()])*+\\\)|\\\[(?:[^\\]|\\[^\[\]])*+\\\]|\$\$(?:[^$]|\$(?!\$))*+\$\$"
)
_COMMANDS = (
    r"\\(?P<accent>[\"'`^~=.]|[cdHkruvb](?![A-Za-z]))"
    r" ?(?P<brace>\{)?(?P<letter>[A-Za-z]|\\[ij]\b ?)(?(brace)\})"
    r"|\\begin\{(?P<environment>[A-Za-z]++)\*?\}|\\(?P<name>[A-Za-z]++)\*?|\\(?P<symbol>.)|[{}]"
)
_LATEX_MARKUP = re.compile(rf"(?P<maths>{_MATHS}|\${_IN_DOLLARS}\$)|{_COMMANDS}", re.DOTALL)
# Pandoc's rule for dollars, which leaves "$5 and $10" alone.
_MARKUP = re.compile(
    rf"(?P<maths>{_MATHS}|\$(?!\s){_IN_DOLLARS}(?<!\s)\$(?!\d))|{_COMMANDS}", re.DOTALL
)
_ACCENTS = dict(
    zip(
        "\"'`^~=.cdHkruvb",
        "\u0308\u0301\u0300\u0302\u0303\u0304\u0307\u0327\u0323\u030b\u0328\u030a\u0306\u030c\u0331",
        strict=True,
    )
)
_LETTERS = dict(
    zip(
        ["ss", "o", "O", "l", "L", "aa", "AA", "ae", "AE", "oe", "OE", "i"],
        "ßøØłŁåÅæÆœŒi",
        strict=True,
    )
)
_WORDS = {
    "LaTeX": "LaTeX",
    "eg": "e.g.",
    "ie": "i.e.",
    "etal": "et al.",
    "par": "\n\n",
    "item": "\n\n",
}
_SYMBOLS = {**dict.fromkeys("\\,;:", " "), **dict.fromkeys("-/!@\"'`^~=", "")}
# How many of a command's or environment's first arguments are not prose.
_SETTINGS = {
    name: count
    for count, names in {
        1: "Cref addbibresource address affil affiliation author autoref bibitem bibliography "
        "bibliographystyle citestyle color colorbox cref date documentclass email end "
        "ensuremath eqref hspace include includegraphics input institute label index minipage "
        "multicols nocite pageref pagestyle ref setcitestyle subfigure tabular longtable textcolor "
        "thanks thispagestyle todo usepackage vspace lstinputlisting scalebox",
        2: "addtolength multicolumn multirow resizebox rule setcounter setlength tabularx "
        "wrapfigure wraptable",
        3: "addcontentsline definecolor",
    }.items()
    for name in names.split()
}
_SEPARATED = {"caption": ("\n\n", "\n\n"), "footnote": (" (", ")")}
_BLOCK_END = re.compile(r"\{(?:figure|table|itemize|enumerate|description)\*?\}")


class Groups:
    """Where brace groups end. One pass pairs them all, so an unclosed one costs nothing extra."""

    def __init__(self, text: str, *, comments: bool = False) -> None:
        self._text = text
        self._ends: dict[int, int] = {}
        starts = []
        for token in _BRACE.finditer(text if comments else text.replace("%", " ")):
            if token[0] == "{":
                starts.append(token.end())
            elif token[0] == "}" and starts:
                self._ends[starts.pop()] = token.start()

    def argument(self, position: int) -> tuple[int, int] | None:
        """The inside of the next group, if only optional arguments come before it."""
        opening = _GROUP_START.match(self._text, self._after_options(position))
        end = opening and self._ends.get(opening.end())
        return (opening.end(), end) if opening and end else None

    def skip(self, position: int, count: int) -> int:
        """The position after optional arguments and up to `count` groups."""
        for _ in range(count):
            if argument := self.argument(position):
                position = argument[1] + 1
        return position if count else self._after_options(position)

    def _after_options(self, position: int) -> int:
        options = _OPTIONS.match(self._text, position)
        return options.end() if options else position


def without_commands(text: str, *, every_dollar_is_maths: bool = False) -> str:
    """An unknown command goes and its arguments stay. Placeholder tags always stay."""
    markup = _LATEX_MARKUP if every_dollar_is_maths else _MARKUP
    groups, pieces, position = Groups(text), [], 0
    at_brace: dict[int, str] = {}
    while token := markup.search(text, position):
        pieces.append(text[position : token.start()])
        position = token.end()
        name = token["name"] or token["environment"]
        if token["maths"]:
            pieces.append(gap_for(token))
        elif token["accent"]:
            letter = token["letter"].strip("\\ ") + _ACCENTS[token["accent"]]
            pieces.append(unicodedata.normalize("NFC", letter))
        elif token["symbol"]:
            pieces.append(_SYMBOLS.get(token["symbol"], token["symbol"]))
        elif not name:
            between_arguments = text.startswith("}{", token.start())
            pieces.append(at_brace.get(token.start(), " " if between_arguments else ""))
        elif name in _LETTERS:
            pieces.append(_LETTERS[name])
            position += text.startswith(" ", position)
        elif name in _SEPARATED and (argument := groups.argument(position)):
            opening, at_brace[argument[1]] = _SEPARATED[name]
            pieces += [opening, tags_in(text[position : argument[0]])]
            position = argument[0]
        elif name in _SETTINGS:
            ends_block = name == "end" and _BLOCK_END.match(text, position)
            position = groups.skip(position, _SETTINGS[name])
            pieces += [GAP, tags_in(text[token.end() : position]), "\n\n" if ends_block else ""]
        else:
            if token["environment"] or groups.argument(position):
                position = groups.skip(position, 0)
            bare = not text.startswith("{", position)
            pieces += [_WORDS.get(name, " " * bare), tags_in(text[token.end() : position])]
    return "".join([*pieces, text[position:]])
