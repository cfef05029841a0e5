"""Tells the headings and captions that divide a paper, by their words."""

import re

from citewalk.text.folding import fold

# These are matched without spaces or accents, since headings are often letter-spaced.
_REFERENCES = re.compile(
    r"(?:\d{1,3}|[ivx]{1,4}|[a-h])?"
    r"(?:(?:supplementa(?:ry|l)|additional|methods?(?:only)?|selected|cited|listof|si|appendix|notesand)?"
    r"(?:references?(?:list|cited|andnotes|notes|andfootnotes|andlinks|andrecommendedreading)?|bibliography)"
    r"|(?:works|literature|sources)cited|(?:cited)?literature|literatur(?:verzeichnis|a|uur|liste)?"
    r"|quellen(?:verzeichnis)?|referenzen|bibliogra(?:ph|f)i[ae]|referenc[ei]a?sbibliogra(?:phique|fica)s"
    r"|referencias|riferimenti(?:bibliografici)?|referenties|referenser|referanser|litteratur"
    r"|kaynak(?:ca|lar)|pismiennictwo|daftarpustaka|lahteet|(?:список)?литератур[аы]|参考文献|引用文献)"  # noqa: RUF001
)
_AFTER_REFERENCES = re.compile(
    r"(?:[A-Z\d]\.? )?(?=[A-Z])(?i:appendi(?:x|ces)\b|acknowledge?ments?\b|supplementa(?:ry|l) (?:mat|inf|fig|tab|meth)"
    r"|supporting information|author contributions|competing (?:financial )?interests|conflicts? of interest"
    r"|(?:authors?'? )?biograph(?:y|ies)$|about the authors?|figure (?:legends|captions)|funding(?:$|:)|publisher.s note"
    r"|(?:data|code) availability|additional information|(?:manuscript )?received:? (?:\d|\w+ \d)|how to cite|cite this article"
    r"|(?:online )?methods$|index$)"
)
_CAPTION = re.compile(
    r"(?:Extended Data |Supplementary )?(?:Fig(?:ure|\.)?|FIG(?:URE|\.)?|Table|TABLE|Algorithm|Listing) ?[A-Z]?[\dIVX]++(?:\.\d++)?(?:[.:|]| [A-Z|]|$)"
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
