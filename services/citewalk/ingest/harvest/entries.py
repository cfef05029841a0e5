"""What can be asked of OpenAlex about an entry, and what the entry is called."""

import hashlib
import re
from collections.abc import Sequence

from citewalk.core import limits
from citewalk.core.entry import Entry
from citewalk.ingest.harvest.works import ARXIV_DOI_PREFIX, bare_id
from citewalk.text.folding import fold
from citewalk.text.stopwords import STOP_WORDS

TITLE_WORDS = 10
TEXT_WORDS = 6
MOST_TEXTS = 4
_BETWEEN_WORDS = re.compile(r"""[\s,:;|!?()\[\]"\u201c\u201d/\u2010-\u2015-]+|\.(?:\s|$)""")


def identifiers(entry: Entry) -> list[str]:
    """An entry's identifiers, spelled as the cache has them.

    The surest first. A journal's DOI leads to more citations than arXiv's does.
    """
    doi, arxiv = entry.doi.lower(), entry.arxiv.lower()
    if doi.startswith(ARXIV_DOI_PREFIX):
        doi, arxiv = "", arxiv or doi.removeprefix(ARXIV_DOI_PREFIX)
    # OpenAlex has "math/0211159" for "math.DG/0211159".
    arxiv = re.sub(r"\.[a-z]{2}/", "/", arxiv)
    named = {"doi": doi, "pmid": entry.pmid, "arxiv": arxiv}
    found = [bare_id(entry.id), *(f"{kind}:{value}" for kind, value in named.items() if value)]
    return [
        name
        for name in found
        if 0 < len(name) <= limits.IDENTIFIER_CHARACTERS and name.isprintable()
    ]


def title_of(entry: Entry) -> str:
    """In a formatted reference, the title is the part with the most words that are no names."""
    if entry.title or not entry.text:
        return entry.title
    parts = re.split(r'[.?!]\s+|["\u201c\u201d]', entry.text)
    return max(parts, key=lambda part: len(re.findall(r"\w{3,}(?=\s|$)", part)))


def title_query(entry: Entry) -> str:
    """The words to search for an entry's title by.

    Words that a search must all find, so only those with one spelling and no syntax in them.
    """
    title = title_of(entry)
    words = [word for word in _BETWEEN_WORDS.split(title.lower()) if word not in STOP_WORDS]
    plain = [word for word in words if word.isascii() and word.isalpha() and len(word) > 1]
    if len(plain) < 3:
        plain = [word for word in words if word.isalnum()] or fold(title).split()
    return " ".join(word[:40] for word in list(dict.fromkeys(plain))[:TITLE_WORDS])


def text_words(text: str) -> list[str]:
    """The words of a draft's sentence that may be sent as a search.

    A draft's sentence gives away only its longest words, which tend to be its rarest.
    """
    words = dict.fromkeys(word[:40] for word in fold(text).split() if word not in STOP_WORDS)
    telling = [word for word in words if len(word) > 1 and not word.isdigit()]
    return sorted(telling, key=len, reverse=True)[:TEXT_WORDS]


def is_usable(entry: Entry) -> bool:
    return bool(identifiers(entry) or title_query(entry))


def searchable_texts(texts: Sequence[str]) -> list[str]:
    """The passages of a draft to search for.

    A few, from all over the draft, and the first among them.
    """
    worded = [text for text in dict.fromkeys(texts) if text_words(text)]
    return worded[:: -(-len(worded) // MOST_TEXTS) or 1]


def label(entry: Entry) -> str:
    names = (entry.key, entry.title, entry.doi, entry.arxiv, entry.pmid, entry.id, entry.text)
    return next(filter(None, names), f"line {entry.line}" if entry.line else "an empty entry")


def fingerprint(entry: Entry) -> str:
    """A digest that stands for an entry.

    The same wherever the entry moves in its file, and whatever its key.
    """
    return digest(identifiers(entry) or [fold(title_of(entry)), entry.year, entry.authors[:1]])


def digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]
