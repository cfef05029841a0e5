"""Citation markers, and the placeholders that stand where a citation is wanted.

Every pattern is bounded or stops at the next opening bracket, so time is linear in the text.
"""

import re
from bisect import bisect_right
from dataclasses import dataclass

from citewalk.text.sentences import sentence_spans

# Unicode sets these code points aside for a program's own use. GAP stands for something removed,
# and TAG for a placeholder, whose line number it carries through the removal of markup.
GAP, TAG_START, TAG_END = "\ufdd0", "\ufdd1", "\ufdd2"
TAG = re.compile(rf"{TAG_START}(\d+){TAG_END}")
_RESERVED = re.compile("[\ufdd0-\ufdef]")

_NOTE = r"\[[^\[\]]{0,300}+\]"
_KEYS = rf"(?:\s*+(?:{_NOTE}|\([^()]{{0,300}}+\)|<[^<>]{{0,300}}+>)){{0,4}}+\s*+\{{[^{{}}]*+\}}"
_CITE = r"\\(?:paren|text|auto|foot|smart|super|full|footfull|short|online|new)?cite(?!style)"
_KEYED = re.compile(
    rf"(?P<command>{_CITE}(?:s\*?(?:{_KEYS})++|[a-z]{{0,10}}+\*?{_KEYS}))"
    r"|\[(?P<bracketed>[^\[\]\\]*+)\]",
    re.IGNORECASE,
)
_KEY_LISTS = re.compile(rf"{_NOTE}|(\{{[^{{}}]*+\}})")
_MISSING_KEY = re.compile(r"\{[\s,]*+\}|[{,]\s*+\?++\s*+[,}]")
_WANTED = re.compile(r"\s*+citation[\s~]++needed\s*+|(?=[^?]*+\?)[\s\d,;?\u2013-]++", re.IGNORECASE)
_PANDOC_KEY = re.compile(r"(?<!\w)@\w")
_MISSING_PANDOC_KEY = re.compile(r"(?<!\w)@ ?\?")

_LOCATOR = r"(?:[,:] ?(?:(?i:pp?|ch|chap|chapter|sec|section|fig|thm)\.? ?)?\d[\d.\u2013-]{0,12})?"
# No reference is numbered 0, which spares the interval [0, 1].
_NUMBERED = re.compile(rf"\[ ?[1-9]\d{{0,2}}(?: ?[,;\u2013\u2014-]+ ?\d{{1,3}})*+{_LOCATOR} ?\]")
_CAPITAL = "[A-Z\u00c0-\u00de\u0100-\u017d]"
_PARTICLES = r"(?:(?:[Vv][ao]n|[Dd]e[lnr]?|[Dd][aiu]|[Ll][ae]) ){0,2}"
_NOT_A_NAME = (
    r"(?!(?:January|February|March|April|May|June|July|August|September|October|November|December"
    r"|Spring|Summer|Autumn|Fall|Winter|In|Since|From|Until|Before|After|Figure|Table)\b)"
)
_NAME = rf"{_PARTICLES}{_CAPITAL}[\w'\u2019-]{{1,40}}+"
# With no "et al." or comma to go by, only the shape tells Smith 2020 from ImageNet 2012.
_SURNAME = (
    rf"{_PARTICLES}{_NOT_A_NAME}(?:Ma?c|Le|De|O['\u2019])?{_CAPITAL}[a-z\u00df-\u017f]{{1,30}}+"
    rf"(?:-{_NAME})?"
)
_TEAM = rf"{_NAME}(?: et\.? al\.?| (?:and|&) {_NAME})"
_LISTED = rf"(?:{_NAME}, ){{1,5}}(?:and |& ){_NAME}"
_YEAR = r"(?:(?:1[6-9]|20)\d\d[a-z]?\b|in press|n\.d\.)"
_YEARS = rf"{_YEAR}(?:, ?(?:{_YEAR}|[a-z]\b)){{0,9}}{_LOCATOR}"
_WORD_START = r"(?<![\w'\u2019-])"
_NARRATIVE = re.compile(
    rf"{_WORD_START}(?:{_NAME} et\.? al\.?,?|{_SURNAME}(?:(?:, {_SURNAME}){{1,4}},? (?:and|&) "
    rf"{_SURNAME}| (?:and|&) {_SURNAME})?)(?:['\u2019]s)? ?[(\[]{_YEARS}[)\]]"
)
_AUTHOR_YEAR = re.compile(
    rf"{_WORD_START}(?:(?:{_LISTED}|{_TEAM}),?|{_NOT_A_NAME}{_NAME},|{_SURNAME}) {_YEARS}"
    r"(?= ?(?:[;,)\]]|and ))"
)
_BRACKETS = re.compile(r"[(\[][^()\[\]]*+[)\]]")
_HOLE = rf"(?:{GAP}|{TAG_START}\d+{TAG_END})"
_LEAD_IN = r"(?:[ ,;~]|(?i:see|also|and|e\.g\.|i\.e\.|cf\.|for example|reviewed in|refs?\.?))"
_EMPTIED = re.compile(rf"[(\[]{_LEAD_IN}*+{_HOLE}(?:{_HOLE}|{_LEAD_IN})*+[)\]]")
_HOLES = re.compile(rf"[ ~]?{_HOLE}(?:[ ,;~\u2013-]{{0,3}}{_HOLE})*+ ?")
_CLOSING = tuple(".,;:!?)]\u201d")


@dataclass(frozen=True)
class Slot:
    """Where a placeholder stood: its offset in the masked text, and its line in the source."""

    offset: int
    line: int


@dataclass(frozen=True)
class Masked:
    """Text without markers, on one line."""

    text: str
    slots: list[Slot]
    sentences: list[tuple[int, int]]

    def sentence_of(self, slot: Slot) -> int:
        return bisect_right(self.sentences, slot.offset, key=lambda span: span[0]) - 1


def mask_markers(text: str) -> str:
    """The text without citation markers and placeholders, and with single spaces."""
    return mask_tagged(tag_placeholders(without_reserved(text))).text


def split_context(text: str) -> tuple[str, str, str, str]:
    """What precedes the first placeholder's sentence, that sentence's two halves, and the rest."""
    masked = mask_tagged(tag_placeholders(without_reserved(text)))
    if not masked.slots:
        return "", masked.text, "", ""
    text, offset = masked.text, masked.slots[0].offset
    start, end = masked.sentences[masked.sentence_of(masked.slots[0])]
    return (
        text[:start].strip(),
        text[start:offset].strip(),
        text[offset:end].strip(),
        text[end:].strip(),
    )


def without_reserved(text: str) -> str:
    """Input made safe for tagging: it cannot forge a tag."""
    return _RESERVED.sub("", text)


def tag_placeholders(text: str) -> str:
    """Each placeholder as a TAG, and each other LaTeX or pandoc citation as a GAP."""
    line, counted = 1, 0

    def replace(marker: re.Match[str]) -> str:
        nonlocal line, counted
        if not _is_placeholder(marker):
            return GAP if marker["command"] or _PANDOC_KEY.search(marker[0]) else marker[0]
        line += text.count("\n", counted, marker.start())
        counted = marker.start()
        return f"{TAG_START}{line}{TAG_END}"

    return _KEYED.sub(replace, text)


def tags_in(removed: str) -> str:
    """What must stay of removed text, so that no placeholder is lost."""
    return "".join(tag[0] for tag in TAG.finditer(removed))


def gap_for(removed: re.Match[str]) -> str:
    return GAP + tags_in(removed[0])


def mask_tagged(tagged: str) -> Masked:
    """Removes numbered and author-year markers too, and closes up what they all leave behind."""
    tagged = _NARRATIVE.sub(GAP, _NUMBERED.sub(GAP, " ".join(tagged.split())))
    tagged = _BRACKETS.sub(lambda brackets: _AUTHOR_YEAR.sub(GAP, brackets[0]), tagged)
    tagged = _EMPTIED.sub(gap_for, tagged)
    first, *pieces = _HOLES.split(tagged)
    kept, capitalised, slots, length = [first], [first], [], len(first)
    for holes, piece in zip(_HOLES.findall(tagged), pieces, strict=True):
        if piece.startswith(_CLOSING) and kept[-1].endswith((",", ";")):
            kept[-1], capitalised[-1], length = kept[-1][:-1], capitalised[-1][:-1], length - 1
        joined = not length or piece.startswith(_CLOSING) or kept[-1].endswith(("(", "["))
        space = "" if joined or not piece else " "
        # "[3] showed that" starts a sentence, although "showed that" would not.
        opens = piece[:1].islower() and kept[-1].endswith((".", "!", "?"))
        slots += [Slot(length + opens * len(space), int(line)) for line in TAG.findall(holes)]
        kept.append(space + piece)
        capitalised.append(f"{space}X{piece[1:]}" if opens else kept[-1])
        length += len(kept[-1])
    return Masked("".join(kept), slots, sentence_spans("".join(capitalised)))


def _is_placeholder(marker: re.Match[str]) -> bool:
    if marker["command"]:
        return any(_MISSING_KEY.search(keys) for keys in _KEY_LISTS.findall(marker[0]))
    return bool(_WANTED.fullmatch(marker["bracketed"]) or _MISSING_PANDOC_KEY.search(marker[0]))
