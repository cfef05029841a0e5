"""Removes citation markers from sentences that come without the markers' offsets."""

import re
from typing import Any

from citewalk.core import limits
from citewalk.text.markers import mask_markers

_NAME = r"[A-Z\u00c0-\u00de\u0100-\u017d][\w'\u2019-]{1,40}+"
_YEAR = r"(?:1[6-9]|20)\d\d[a-z]?\b"
# Sentences cut from PDFs lose brackets and years, and the names alone would give the answer away.
_LOOSE_MARKER = re.compile(
    rf"(?<![\w'\u2019-])(?:(?:{_NAME} ?(?:et\.? ?al\b\.?|and (?:colleagues|others|co-?workers))"
    rf"(?:,? ?{_YEAR})?)|{_NAME}(?:,? (?:and|&) {_NAME})?"
    rf"(?:, ?{_YEAR}(?= ?[;,)\]\u2026]|$)|,? ?\({_YEAR}\)))"
)


def masked_sentence(sentence: str) -> tuple[str, int] | None:
    """The sentence without markers, and the offset of the first, or else of the sentence's end."""
    sentence = " ".join(sentence[: limits.CONTEXT_CHARACTERS].split())
    # As numbered markers, the loose ones get their brackets and spaces closed up like the rest.
    masked = mask_markers(_LOOSE_MARKER.sub("[1]", mask_markers(sentence)))
    if not any(map(str.isalpha, masked)):
        return None
    pairs = enumerate(zip(sentence, masked, strict=False))
    offset = next((place for place, (was, now) in pairs if was != now), len(masked))
    return masked, len(masked[:offset].rstrip())


def sentence_context(text: str, offset: int) -> dict[str, Any]:
    """A masked sentence as a context's text and offsets."""
    return {"text": text, "start": offset, "end": offset, "sentence": [0, len(text)], "markers": []}
