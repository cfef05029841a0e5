"""Blanks the parts of a LaTeX file that hold no commands."""

import re

_HIDDEN_IN_LATEX = re.compile(
    r"(?P<hidden>%[^\r\n]*+|\\begin\{(?P<name>verbatim|lstlisting|minted|comment)\}"
    r".*?(?:\\end\{(?P=name)\}|\Z)|\\verb\*?(?P<mark>[^\w\s])[^\r\n]{0,200}?(?P=mark))|\\.",
    re.DOTALL,
)
_WITHIN_LINE = re.compile(r"[^\r\n]")


def without_comments(latex: str) -> str:
    """LaTeX with spaces for its comments and verbatim text. Offsets and lines stay as they are."""
    return _HIDDEN_IN_LATEX.sub(
        lambda it: _WITHIN_LINE.sub(" ", it[0]) if it["hidden"] else it[0], latex
    )
