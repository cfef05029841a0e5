"""Keeps titles and notes plain text in the Markdown and XML that a project writes."""

import re

_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_MARKUP = re.compile(r"[\\`*_{}\[\]<>&#|~^$@!]|:(?=//)|(?<=www)\.")


def one_line(text: str) -> str:
    """Without line breaks, control characters, or those that XML forbids."""
    return " ".join(_UNSAFE.sub(" ", text).split())


def escaped(text: str) -> str:
    """One line that no Markdown reader takes for markup, a link or the end of a table's cell."""
    return _MARKUP.sub(r"\\\g<0>", one_line(text))
