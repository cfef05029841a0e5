"""American spellings of British words. The stemmer already joins "modelling" and "modeling"."""

import re

_RULES = [
    (re.compile(british), american)
    for british, american in {
        r"(?<=[a-z]{3})our": "or",
        r"(?<=[a-z]{3})is(?=e|ing|ation|able)": "iz",
        r"(?<=ly)s(?=e[dr]?$|ing$)": "z",
        r"(cent|met|lit|fib|theat)re(?=s?$|line)": r"\1er",
        r"centr(?=ed$|ing$)": "center",
        r"logue(?=s?$)": "log",
        r"^grey": "gray",
        r"^artefact": "artifact",
    }.items()
]


def american_spelling(word: str) -> str:
    """Of a word in lower case. It may be no word, as for "contour", so check it in a corpus."""
    for british, american in _RULES:
        word = british.sub(american, word)
    return word
