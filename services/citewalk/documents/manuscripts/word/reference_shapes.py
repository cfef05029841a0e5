"""Tells a typed reference from prose. A harvest sends titles out, so prose must not pass."""

import re

from citewalk.documents.bibliography.readers.lists import MARKER

CAPITAL = "[A-Z\u00c0-\u00de\u0100-\u017d\u0391-\u03a9\u0400-\u042f]"
PARTICLE = r"(?:(?:[Vv][ao]n|[Dd]e[lnr]?|[Dd][aiu]|[Dd]os|[Ll][ae]|te[nr]?|al|bin)[ -]|d['\u2019])"
NOT_A_NAME = (
    r"(?!(?:See|Cf|Compare|Contra|Vgl|Siehe|Voir|Véase|Ver|In|As|For|But|Also|And|Ibid|Id|Idem"
    r"|On|The|This|These|That|From|By|With|Since|After|Before|However|Thus|Here|There|Both|While"
    r"|Although|Following|Quoted|Cited|According|Table|Figure|Fig|Appendix|Vitamin|Group|We|Our"
    r"|A|An|At|It|When|If|Unlike|Like|Later|Recently|Finally|Moreover|Similarly)\b[^.])"
)
YEAR = r"(?:1[5-9]|20)\d\d"

_WORD = rf"{CAPITAL}[\w'\u2019-]{{1,30}}+"
_SURNAME = rf"{NOT_A_NAME}{PARTICLE}{{0,2}}{_WORD}(?: {PARTICLE}{{0,2}}{_WORD}){{0,2}}"
_INITIALS = rf"(?:{CAPITAL}\.[ -]?){{1,4}}"
_AUTHOR = re.compile(
    rf"{_SURNAME},? {_INITIALS}(?![a-z])|{_SURNAME},? {CAPITAL}{{1,3}}(?:[,.:;]| \(| et al| \d)"
    rf"|{_INITIALS}{_SURNAME}(?:[,.:]| and | & | et al)"
    rf"|{_SURNAME}, {_WORD}(?: {_WORD}| {CAPITAL}\.?){{0,2}}(?:[.,:;/]| \(| and )"
    rf"|{_SURNAME}(?: {CAPITAL}\.)? {_SURNAME}(?:\.|, {CAPITAL}| and {_SURNAME}[.,]|, [\u201c\"])"
    r"|[\u3400-\u9fff\uac00-\ud7af]{2,4}[,\uff0c\u3001.]"
)
_UNDATED = r"(?i:n\.d\.|in press|forthcoming|submitted|o\. ?J\.)"
_DATE = re.compile(
    rf"\((?:{YEAR}[a-z]?(?:[,/][^()]{{1,25}})?|{_UNDATED})\)(?:[.,:]| ?$| [^a-z])"
    rf"|[.,;:\uff0c] ?(?:[A-Z][a-z]{{2,8}}\.? )?(?:{YEAR}[a-z]?(?:[.,;:()]| ?$| [A-Z])|{_UNDATED})"
    rf"| {YEAR}[;,] ?\d| {CAPITAL}\w{{1,20}} {YEAR}\)?(?:\.? ?$|, [Sp]p?\. )"
)
_YEAR = re.compile(rf"(?<!\d){YEAR}(?!\d)|{_UNDATED}")
_IDENTIFIER = re.compile(r"\b10\.\d{4,9}/\S|\barxiv[:.]|\bpmid:? ?\d|https?://", re.IGNORECASE)
_ONLY_IDENTIFIER = re.compile(
    r"(?:https?://(?:dx\.)?doi\.org/|doi: ?)?10\.\d{4,9}/\S++|(?:arxiv|pmid): ?\S++", re.IGNORECASE
)
_ORGANISATION = re.compile(rf"[^.()]{{2,100}}(?:\.? \({YEAR}[a-z]?\)[.:]|\. {YEAR}[a-z]?\.) \S")
# What follows the names in a sentence, and never in a reference.
_SENTENCE = re.compile(
    rf"[^.]{{0,80}}?(?:et al\.|\({YEAR}[a-z]?\)|, who) (?!in |eds?\b|and )[a-z]{{2}}"
    r"|(?:[^.:\u201c\"(]|\b[A-Z]\.){0,120}? (?:is|was|were|are|has|had|have|argue[sd]|wrote|said) "
)
_LONGEST = 2_000


def without_marker(text: str) -> tuple[str, str]:
    """The number that a list gives a reference, if any, and the rest."""
    text = text.strip()
    marker = MARKER.match(text)
    number = marker[marker.lastindex] if marker and marker.lastindex else ""
    return number, " ".join(text[marker.end() if marker else 0 :].split())


def starts_with_author(text: str) -> bool:
    return bool(_AUTHOR.match(without_marker(text[:_LONGEST])[1]))


def is_reference(text: str) -> bool:
    """Whether the text is a reference, wherever it stands."""
    text = without_marker(text[:_LONGEST])[1]
    if _ONLY_IDENTIFIER.fullmatch(text):
        return True
    return bool(_AUTHOR.match(text) and _DATE.search(text) and not _SENTENCE.match(text))


def may_be_reference(text: str) -> bool:
    """Whether the text is a reference, given that it stands in a list of them."""
    text = without_marker(text[:_LONGEST])[1]
    if is_reference(text):
        return True
    if _SENTENCE.match(text):
        return False
    if _AUTHOR.match(text):
        return bool(_YEAR.search(text) or _IDENTIFIER.search(text) or text.count(". ") > 1)
    return bool(_ORGANISATION.match(text) or _DATE.search(text) or _IDENTIFIER.search(text))
