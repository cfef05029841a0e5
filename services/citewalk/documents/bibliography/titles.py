"""Compares two titles, and grades how similar they are."""

import re
from enum import IntEnum
from functools import cached_property

from rapidfuzz.distance import OSA, Indel

from citewalk.text.folding import fold

STOCK_TITLES = (
    r"(?:guest )?editorial|introduction|preface|foreword|erratum|corrigendum|correction|reply"
    r"|(?:book )?reviews?|letters? to the editors?|discussion|conclusions?|untitled|index"
    r"|(?:personal|private) communications?|in (?:preparation|press)|front matter"
)
_STOCK = re.compile(STOCK_TITLES)
_STOP_WORDS = frozenset({"a", "an", "the", "and", "of", "on", "in", "for", "to"})
_NUMERALS = {
    word: str(value)
    for words in (
        "i ii iii iv v vi vii viii ix",
        "one two three four five six seven eight nine ten eleven",
    )
    for value, word in enumerate(words.split(), 1)
}
_WITHDRAWN = re.compile(r"^\W*(?:retracted(?: article)?|withdrawn)\s*[:\]]", re.IGNORECASE)
# Folding drops these as Unicode, but would keep their names in TeX.
_OPERATOR = re.compile(
    r"\\(?:neq?|[lg]eq?|pm|mp|wedge|o(?:times|plus|ver)|sim|approx|to|(?:left)?rightarrow|ast|cdot"
    r"|dagger|prime|partial|sqrt|frac)(?![A-Za-z])"
)
_SUBTITLE = re.compile(r"[:?!\u2014]| [-\u2013]+ |\.\s| \(")
_NOTICE_WORDS = (
    r"errat\w+|corrigend\w+|corrections?|addend\w+|comments?|commentary|repl(?:y|ies)|retraction"
    r"|respon(?:se|ds?)|rejoinder|supplement\w*|supporting information|revisited|reconsidered"
)
_MATERIALS = r"(?:replication |raw |source )?(?:data ?sets?|data|code|software|slides|poster)"
NOTICE = re.compile(
    rf"(?:(?:an?|the|in|authors?|publisher|notice of|book) ){{0,2}}(?:{_NOTICE_WORDS})\b.*"
    rf"|{_MATERIALS}(?: (?:and code|files?|package))?(?: (?:for|from)\b.*)?"
    r"|book review\b.*|review of(?: the book\b.*)?|expression of concern\b.*|vol \d+ pg \d.*|re$"
)
"""Folded words that, beside a paper's title, make it the title of a work about that paper."""
_LATER_WORK = re.compile(rf"\b(?:{_NOTICE_WORDS}|an update|follow up|years (?:later|on))\b")
_REPLY = re.compile(r"\W*+re(?: ?:|\.? [\"'\u201c\u2018]|\. )", re.IGNORECASE)
_LABEL = re.compile(r"([^:]{3,40}+): (?=.{12})")


class Similarity(IntEnum):
    DIFFERENT = 0
    RELATED = 1
    """Worth showing, but as likely a sequel, an erratum or a sibling."""
    SHORTENED = 2
    """One lacks the other's subtitle."""
    TYPO = 3
    SAME = 4


class Title:
    """A title folded for comparison, without a prefix such as "Retracted:"."""

    def __init__(self, text: str) -> None:
        self._text = _OPERATOR.sub(" ", _WITHDRAWN.sub("", text))
        self.words = fold(self._text).split()
        self.letters = "".join(self.words)

    @property
    def is_stock(self) -> bool:
        """Whether many unrelated works have it, like "Editorial"."""
        return bool(_STOCK.fullmatch(" ".join(self.words)))

    @property
    def is_distinctive(self) -> bool:
        return (len(self.words) >= 4 and len(self.letters) >= 20) or len(self.letters) >= 28

    @cached_property
    def content_words(self) -> list[str]:
        return [_NUMERALS.get(word, word) for word in self.words if word not in _STOP_WORDS]

    @cached_property
    def without_subtitle(self) -> "Title":
        return Title(_SUBTITLE.split(self._text, maxsplit=1)[0])

    @cached_property
    def without_label(self) -> "Title":
        """Without a journal's heading for it, as in "Bibliometrics: The Leiden Manifesto"."""
        label = _LABEL.match(self._text)
        is_label = label and not marks_other_work(label[1])
        return Title(self._text[label.end() :]) if label and is_label else self

    @property
    def is_reply(self) -> bool:
        return bool(_REPLY.match(self._text))


def marks_other_work(phrase: str) -> bool:
    """Whether, added to a title, it makes that of an erratum, a reply or a further part."""
    words = fold(phrase).split()
    folded = " ".join(words)
    is_numbered = any(map(_is_numbering, words[:2]))
    return is_numbered or bool(_LATER_WORK.search(folded) or NOTICE.fullmatch(folded))


def mentions_other_work(text: str) -> bool:
    """Whether a reference has a word such as "Erratum" or "Re:" anywhere."""
    return bool(_LATER_WORK.search(fold(text)) or re.search(r"\bR[Ee]:|\(vol \d", text))


def title_similarity(one: Title, other: Title) -> Similarity:
    if not one.letters or not other.letters:
        return Similarity.DIFFERENT
    if one.letters == other.letters:
        return Similarity.SAME
    if _is_typo(one, other):
        return Similarity.TYPO if one.is_reply == other.is_reply else Similarity.RELATED
    shorter, longer = sorted((one, other), key=lambda title: len(title.letters))
    if shorter.letters == longer.without_subtitle.letters and len(shorter.letters) >= 12:
        subtitle = longer.words[len(longer.without_subtitle.words) :]
        return Similarity.RELATED if marks_other_work(" ".join(subtitle)) else Similarity.SHORTENED
    close = Indel.normalized_similarity(one.letters, other.letters) >= 0.85
    return Similarity.RELATED if close else Similarity.DIFFERENT


def shared_words(one: Title, other: Title) -> float:
    """The share of the shorter title's words that the other has."""
    first, second = set(one.content_words), set(other.content_words)
    return len(first & second) / max(1, min(len(first), len(second)))


def is_follow_up(one: Title, other: Title) -> bool:
    """Whether only one of them is marked as an erratum, a reply or a further part."""
    ends = [{*filter(_is_numbering, it.content_words[-2:])} for it in (one, other)]
    if ends[0] != ends[1]:
        return True
    words = [set(_LATER_WORK.findall(" ".join(it.words))) for it in (one, other)]
    starts = [bool(NOTICE.fullmatch(" ".join(it.without_subtitle.words))) for it in (one, other)]
    return bool(words[0]) != bool(words[1]) or starts[0] != starts[1]


def _is_typo(one: Title, other: Title) -> bool:
    length = min(len(one.letters), len(other.letters))
    allowed = (length >= 8) + (length >= 40) + (length >= 90)
    edits = min(
        OSA.distance(one.letters, other.letters, score_cutoff=allowed),
        OSA.distance(
            "".join(one.content_words), "".join(other.content_words), score_cutoff=allowed
        ),
    )
    return edits <= allowed and not _differ_in_meaning(one, other)


def _is_numbering(word: str) -> bool:
    return word.isdigit() or word in _NUMERALS or word in ("part", "vol", "iia", "iib")


def _differ_in_meaning(one: Title, other: Title) -> bool:
    """Whether a small difference is no typo: Part I and II, N=2 and N=4, D-branes and M-branes."""
    first, second = ([_NUMERALS.get(word, word) for word in it.words] for it in (one, other))
    changes: list[tuple[list[str], list[str]]] = [([], [])]
    for step in Indel.opcodes(first, second):
        if step.tag == "equal":
            changes.append(([], []))
        else:
            changes[-1][0].extend(first[step.src_start : step.src_end])
            changes[-1][1].extend(second[step.dest_start : step.dest_end])
    for old, new in changes:
        if "".join(old) == "".join(new):
            continue
        labels = [[word for word in side if _is_numbering(word)] for side in (old, new)]
        whole_words = [
            len(found) == len(side) for found, side in zip(labels, (old, new), strict=True)
        ]
        if labels[0] != labels[1] and (
            all(labels) or all(whole_words) or _digits_differ(one, other)
        ):
            return True
        if len(old) == len(new) == 1 and len(old[0]) == len(new[0]) == 1:
            return True
        if sorted(("".join(old), "".join(new)), key=len)[1] in _negations(old, new):
            return True
    return False


def _digits_differ(one: Title, other: Title) -> bool:
    """Whether their digits differ, other than by a number that is written out."""
    digits = [re.sub(r"\D", "", title.letters) for title in (one, other)]
    spelt = [re.sub(r"\D", "", "".join(title.content_words)) for title in (one, other)]
    return digits[0] != digits[1] and spelt[0] != spelt[1]


def _negations(old: list[str], new: list[str]) -> list[str]:
    shorter = min("".join(old), "".join(new), key=len)
    return [prefix + shorter for prefix in ("non", "un", "in", "ir", "im", "no", "not")]
