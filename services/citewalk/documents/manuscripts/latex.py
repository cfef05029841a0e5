"""LaTeX drafts."""

import re

from citewalk.documents.manuscripts.commands import Groups, without_commands
from citewalk.documents.manuscripts.draft import Block, Part, blanked, split_paragraphs
from citewalk.text.markers import tags_in

_CODE = r"comment|[BL]?[Vv]erbatim|lstlisting|minted|alltt|filecontents|CCSXML"
_OPTION = r"(?:\[[^\[\]\n]*+\])?"
_TOKEN = re.compile(
    r"(?P<hidden>%[^\n]*+"
    rf"|\\begin *+\{{(?P<code>(?:{_CODE})\*?)\}}(?s:.*?)(?:\\end *+\{{(?P=code)\}}|\Z)"
    r"|\\(?:url|nolinkurl|path|href) *+\{[^{}\n]*+\}"
    r"|\\let\s*+\\[A-Za-z@]++\s*+=?\s*+\\[A-Za-z@]++|\\newif\s*+\\[A-Za-z@]++"
    rf"|\\(?:[Vv]erb\*?|lstinline{_OPTION}|mint(?:inline)?{_OPTION}\{{[^{{}}]*+\}})"
    r"(?:\{(?:[^{}\n]|\{[^{}\n]*+\})*+\}|(?P<fence>[^A-Za-z\s]).{0,500}?(?P=fence))"
    r"|\\\\\*?(?:\[-?[\d.]++ ?[a-z]{2}\])?|\\end *+\{document\}(?s:.*))"
    r"|(?P<switched_off>\\if(?:false(?![A-Za-z])| ?0(?=\s)))"
    r"|\\(?:(?:re)?new|provide|Declare|New|Renew|Provide)(?P<xparse>Document)?(?:Robust)?"
    r"(?P<defined>[Cc]ommand|[Ee]nvironment)\*?(?P<unbraced_name>\s*+\\[A-Za-z@]++)?"
    r"|(?P<primitive>\\[egx]?def\s*+\\[A-Za-z@]++[^{}\\\n]*+)"
    r"|\\."
)
_COMMENT = re.compile(r"[ \t]*+%[^\n]*+")
# \iff is a symbol, and \ifthenelse{...} and its kin have no \fi.
_CONDITIONAL = re.compile(r"%[^\n]*+|\\(if(?!f\b)[A-Za-z@]*+(?!\{)|(?:else|fi)(?![A-Za-z]))|\\.")
_LEVELS = {"chapter": 1, "section": 2, "subsection": 3, "subsubsection": 4, "paragraph": 5}
_STRUCTURE = re.compile(
    rf"\\(?P<command>(?:icml)?title|abstract|{'|'.join(_LEVELS)})(?![A-Za-z])"
    r"|\\(?P<edge>begin|end) *+\{(?P<environment>document|abstract|thebibliography)\}"
)
_ENVIRONMENTS: dict[str, Part] = {"abstract": "abstract", "thebibliography": "aside"}
_PUNCTUATION = {"``": '"', "''": '"', "---": "\u2014", "--": "\u2013", "~": " ", "&": " "}
_TYPED_PUNCTUATION = re.compile(rf"\\.|{'|'.join(_PUNCTUATION)}")


def blocks(text: str) -> list[Block]:
    """The blocks of visible text whose placeholders are tagged."""
    has_preamble = any(mark["environment"] == "document" for mark in _STRUCTURE.finditer(text))
    outer: Part = "aside" if has_preamble else "body"
    part, groups, found, position = outer, Groups(text), [], 0
    while mark := _STRUCTURE.search(text, position):
        found += split_paragraphs(_prose(text[position : mark.start()]), part)
        position = mark.end()
        if mark["environment"] == "document":
            part = outer = "body"
        elif mark["environment"]:
            part = _ENVIRONMENTS[mark["environment"]] if mark["edge"] == "begin" else outer
        elif argument := groups.argument(position):
            found.append(Block(tags_in(text[position : argument[0]]), "aside"))
            prose, position = _prose(text[slice(*argument)]), argument[1] + 1
            if mark["command"] in _LEVELS:
                found.append(Block(prose, part, _LEVELS[mark["command"]]))
            elif mark["command"] == "abstract":
                found += split_paragraphs(prose, "abstract")
            else:
                found.append(Block(prose, "title"))
    return found + split_paragraphs(_prose(text[position:]), part)


def _prose(text: str) -> str:
    text = _TYPED_PUNCTUATION.sub(lambda typed: _PUNCTUATION.get(typed[0], typed[0]), text)
    return without_commands(text, every_dollar_is_maths=True)


def visible(source: str) -> str:
    """The source without comments, code and definitions, each line still in its place."""
    groups, pieces, copied, position = Groups(source, comments=True), [], 0, 0
    while token := _TOKEN.search(source, position):
        position = token.end()
        if token["switched_off"]:
            position = _after_false_branch(source, position)
        elif token["defined"]:
            bodies = 2 if token["defined"].lower() == "environment" else 1
            count = (not token["unbraced_name"]) + bool(token["xparse"]) + bodies
            for _ in range(count):
                position = groups.skip(_after_comment(source, position, groups), 1)
        elif token["primitive"]:
            position = groups.skip(position, 1)
        elif not token["hidden"]:
            continue
        pieces += [source[copied : token.start()], blanked(source[token.start() : position])]
        copied = position
    return "".join([*pieces, source[copied:]])


def _after_comment(source: str, position: int, groups: Groups) -> int:
    """A definition often hides the line break before its body behind a `%`."""
    comment = _COMMENT.match(source, groups.skip(position, 0))
    return comment.end() if comment else position


def _after_false_branch(source: str, position: int) -> int:
    depth = 1
    for token in _CONDITIONAL.finditer(source, position):
        word = token[1] or ""
        depth += word.startswith("if") - (word == "fi")
        if depth == 0 or (depth == 1 and word == "else"):
            return token.end()
    return len(source)
