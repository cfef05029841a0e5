"""Tells a typed reference from prose. A harvest sends titles out, so prose must not pass."""

import re

from citewalk.documents.bibliography.readers.pasted.splitting import MARKER
from citewalk.text.particles import PARTICLE

CAPITAL = "[A-Z\u00c0-\u00de\u0100-\u017d\u0391-\u03a9\u0400-\u042f]"
NAME_PREFIX = rf"(?:(?i:{PARTICLE})[ -]|d['\u2019])"
NOT_A_NAME = (
    r"(?!(?:See|Cf|Compare|Contra|Vgl|Siehe|Voir|Véase|Ver|In|As|For|But|Also|And|Ibid|Id|Idem"
    r"|On|The|This|These|That|From|By|With|Since|After|Before|However|Thus|Here|There|Both|While"
    r"|Although|Following|Quoted|Cited|According|Table|Figure|Fig|Appendix|Vitamin|Group|We|Our"
    r"|A|At|It|When|If|Unlike|Like|Later|Recently|Finally|Moreover|Similarly)\b[^.])"
)
YEAR = r"(?:1[5-9]|20)\d\d"

_WORD = rf"{CAPITAL}[\w'\u2019-]{{1,30}}+"
_SURNAME = rf"{NOT_A_NAME}{NAME_PREFIX}{{0,2}}{_WORD}(?: {NAME_PREFIX}{{0,2}}{_WORD}){{0,2}}"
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
_VERB = "(?:is|was|were|are|has|had|have|can|argue[sd]|wrote|said|show(?:s|ed)?)"
# What follows the names in a sentence, and never in a reference.
_SENTENCE = re.compile(
    rf"[^.]{{0,80}}?(?:et al\.|\({YEAR}[a-z]?\)|, who) (?!in |eds?\b|and )[a-z]++[ ,]"
    rf"|[^.:\u201c\u2018\"(\d]{{0,120}}?\.? {_VERB} "
)
# "(Springer, 2001)" may end a reference, so one name counts only if the text goes on.
_CITATION_IN_TEXT = re.compile(
    rf"[(\[][^()\[\]:]{{0,200}}?(?:et al\.?,? {YEAR}|\w,? {YEAR}[a-z]?"
    rf"(?:; {CAPITAL}|[)\]](?:,? [a-z]{{2,}}+ |\. (?!Available|Retrieved){CAPITAL}\w*+,? [a-z])))"
)
_WORD_OF_PROSE = re.compile(rf"\b(?:[Ww]e|[Oo]ur|[Tt]his|[Tt]hese|which|that|be|been|{_VERB})\b")
_VOLUME_AND_PAGES = re.compile(
    r"\d\)? ?[:,] ?(?:pp?\. ?)?\w{1,6}(?:[\u2013-]\w{1,6})?(?:[.,]| \(|$)"
)
_LONGEST = 2_000
_HYPHENS = str.maketrans("\u2010\u2011", "--")


def without_marker(text: str) -> tuple[str, str]:
    """The number that a list gives a reference, if any, and the rest."""
    text = text.strip().translate(_HYPHENS)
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
    return bool(_AUTHOR.match(text) and _DATE.search(text) and not _is_prose(text))


def may_be_reference(text: str) -> bool:
    """Whether the text is a reference, given that it stands in a list of them."""
    text = without_marker(text[:_LONGEST])[1]
    if is_reference(text):
        return True
    if _is_prose(text):
        return False
    if _AUTHOR.match(text):
        return bool(_YEAR.search(text) or _IDENTIFIER.search(text) or text.count(". ") > 1)
    has_details = _DATE.search(text) or _IDENTIFIER.search(text)
    return bool(_ORGANISATION.match(text) or (has_details and not _has_words_of_prose(text, 2)))


def _is_prose(text: str) -> bool:
    if _SENTENCE.match(text) or _CITATION_IN_TEXT.search(text):
        return True
    return _has_words_of_prose(text, 4) and not _VOLUME_AND_PAGES.search(text)


def _has_words_of_prose(text: str, count: int) -> bool:
    return len(_WORD_OF_PROSE.findall(text)) >= count
