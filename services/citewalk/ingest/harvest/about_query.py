"""What is sent to OpenAlex of a text about the user's work: its opening, and a few keywords."""

import re
from collections import Counter
from dataclasses import dataclass
from urllib.parse import quote

from citewalk.core.validation import check_text
from citewalk.ingest.harvest.client import FILTER_BYTES, MEANING_CHARACTERS
from citewalk.ingest.harvest.entries import digest
from citewalk.text.folding import fold
from citewalk.text.sentences import sentence_spans
from citewalk.text.terms import terms_of

KEYWORDS = 5
TITLE_BONUS = 1.5
"""A word of the first sentence counts as if it came this many more times."""

_SYNTAX = re.compile(r'["\u201c\u201d*?!~|()\\\x00-\x1f\x7f-\x9f]')
_OPERATOR = re.compile(r"\b(?:AND|OR|NOT)\b")
_COMPOUND = re.compile(r"(?<![\w-])(?:\w{1,2}-\w+|\w+-\d{1,3})(?![\w-])")
_STOCK_WORDS = """
abstract analyse analysis analyze approach article based case consider demonstrate describe
different discuss find first found general give given important including introduce investigate
method new novel obtain paper particular possible present problem propose provide recent research
result show shown study suggest three two various work
"""
_IN_ANY_ABSTRACT = frozenset(term for word in _STOCK_WORDS.split() for term in terms_of(word))


@dataclass(frozen=True)
class AboutQuery:
    """All that leaves the machine of such a text. It is false if there is nothing to search for."""

    opening: str
    """As much of the text as the meaning search takes."""
    keywords: list[str]
    """Words of the opening, the most telling first."""
    is_cut: bool

    @classmethod
    def of(cls, text: str) -> "AboutQuery":
        words = text.split(maxsplit=MEANING_CHARACTERS)
        start = " ".join(word[: MEANING_CHARACTERS + 1] for word in words[:MEANING_CHARACTERS])
        opening = _within_limits(check_text(start[: MEANING_CHARACTERS + 1]))
        return cls(opening, _keywords(opening), len(opening) < len(start))

    def __bool__(self) -> bool:
        return bool(self.keywords)

    @property
    def without_syntax(self) -> str:
        """The opening, without the quotes, wildcards and operators that a search might obey."""
        plain = _OPERATOR.sub(lambda found: found[0].lower(), _SYNTAX.sub(" ", self.opening))
        return " ".join(plain.split())

    @property
    def fingerprints(self) -> set[str]:
        """A digest of each sentence, by which an edited text is still known."""
        spans = sentence_spans(self.opening) if self else []
        return {digest(["about", fold(self.opening[start:end])]) for start, end in spans}


def _within_limits(text: str) -> str:
    """As much as the meaning search takes and a URL holds, ending with a whole word if it can."""
    size = 0
    for length, character in enumerate(text):
        size += len(quote(character, safe=" "))
        if length == MEANING_CHARACTERS or size > FILTER_BYTES:
            space = text.rfind(" ", length // 2, length + 1)
            return text[: space if space > 0 else length]
    return text


def _words(text: str) -> list[str]:
    """Folded. The parts of "co-citation" or "IL-6" say little apart, so they stay one keyword."""
    compounds, words = set(map(fold, _COMPOUND.findall(text))), list[str]()
    for word in fold(text).split():
        if words and f"{words[-1]} {word}" in compounds:
            words[-1] += f" {word}"
        else:
            words.append(word)
    return words


def _keywords(text: str) -> list[str]:
    """The commonest words, and among equals the longest, which tend to be the rarest."""
    title = set(_words(text[: sentence_spans(text)[0][1]]))
    counts, spellings = Counter[str](), dict[str, str]()
    for word in _words(text):
        if not word.replace(" ", "").isdigit() and (
            stems := [it for part in word.split() for it in terms_of(part)]
        ):
            term = " ".join(stems)
            counts[term] += 1
            spellings.setdefault(term, word[:40])

    def worth(term: str) -> tuple[bool, float, int]:
        word = spellings[term]
        return term not in _IN_ANY_ABSTRACT, counts[term] + TITLE_BONUS * (word in title), len(word)

    return [spellings[term] for term in sorted(counts, key=worth, reverse=True)[:KEYWORDS]]
