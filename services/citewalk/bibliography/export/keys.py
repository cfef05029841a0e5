"""Citation keys that depend on nothing but the paper."""

import base64
import hashlib
import re
import unicodedata

from citewalk.bibliography.entry import Entry
from citewalk.bibliography.readers.names import family_and_given
from citewalk.bibliography.readers.records import make_entry

_DIGEST_BYTES = 5
_WORD_LETTERS = 20
_FILLERS = {"a", "an", "the", "on", "of", "in", "to", "for", "is", "are", "and", "from", "with"}
_UNACCENTED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "\u0131": "i"})


def citation_key(entry: Entry) -> str:
    """Surname, year, the title's first word and a digest of the id: `maldacena1997large-…`."""
    work = make_entry(line=None, title=entry.title, authors=entry.authors, date=str(entry.year))
    surname = _letters(family_and_given(work.authors[0])[0]) if work.authors else ""
    words = map(_letters, re.sub(r"\\[A-Za-z]++|[-/]", " ", work.title).split())
    word = next((word for word in words if word and word not in _FILLERS), "")
    identity = entry.id or entry.doi or entry.arxiv or entry.pmid or f"{work.title}{entry.text}"
    digest = hashlib.sha256(identity.encode(errors="backslashreplace")).digest()[:_DIGEST_BYTES]
    return f"{surname or 'anon'}{work.year or ''}{word}-{base64.b32encode(digest).decode().lower()}"


def _letters(text: str) -> str:
    folded = unicodedata.normalize("NFKD", text).casefold().translate(_UNACCENTED)
    return re.sub("[^a-z]", "", folded)[:_WORD_LETTERS]
