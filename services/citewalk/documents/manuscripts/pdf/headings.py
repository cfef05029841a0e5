"""Tells the headings and captions that divide a paper, by their words."""

import re

from citewalk.documents.manuscripts.reference_headings import REFERENCES
from citewalk.text.folding import fold

# These are matched without spaces or accents, since headings are often letter-spaced.
_REFERENCES = re.compile(
    r"(?:\d{1,3}|[ivx]{1,4}|[a-h])?"
    r"(?:methods?(?:only)?|si)?"
    rf"(?:{REFERENCES.replace(' ', '')}|litt?erature)"
)
_AFTER_REFERENCES = re.compile(
    r"(?:[A-Z\d]\.? )?(?=[A-Z])(?i:appendi(?:x|ces)\b|acknowledge?ments?\b|supporting information"
    r"|supplementa(?:ry|l) (?:mat|inf|fig|tab|meth)|figure (?:legends|captions)|publisher.s note"
    r"|author contributions|competing (?:financial )?interests|conflicts? of interest"
    r"|(?:data|code) availability|additional information|how to cite|cite this article"
    r"|(?:manuscript )?received:? (?:\d|\w+ \d)|about the authors?|funding(?:$|:)"
    r"|(?:biograph(?:y|ies)|online methods|index)$)"
)
_CAPTION = re.compile(
    r"(?:Extended Data |Supplementary )?(?:Fig(?:ure|\.)?|FIG(?:URE|\.)?|Table|TABLE|Algorithm)"
    r" ?[A-Z]?[\dIVX]++(?:\.\d++)?(?:[.:|]| [A-Z|]|$)"
)


def is_references_heading(text: str) -> bool:
    if len(text) > 60 or text.islower() or (text.endswith(".") and text[0].islower()):
        return False
    letters = re.sub(r"[\W_]", "", text.lower())
    return bool(
        _REFERENCES.fullmatch(letters) or _REFERENCES.fullmatch(fold(letters).replace(" ", ""))
    )


def follows_references(text: str) -> bool:
    """Whether a line starts something that papers put after their references."""
    return bool(_AFTER_REFERENCES.match(text))


def is_caption(text: str) -> bool:
    return bool(_CAPTION.match(text))
