"""Makes citation keys such as `wang2019designing`, which depend on no corpus."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, product
from string import ascii_lowercase

from anyascii import anyascii

from citewalk.core.entry import Entry
from citewalk.documents.bibliography.readers.markup import plain_text
from citewalk.documents.bibliography.readers.names import is_organisation
from citewalk.documents.bibliography.readers.records import make_entry
from citewalk.documents.export.unicode import without_tex
from citewalk.documents.tex import from_tex

_WORD_LETTERS = 20
# A change to these changes keys that people have put in their manuscripts.
_STOP_WORD_LIST = """
a about an and are as at be by can do does for from how in into is it its of on or the to toward
towards via we what when where which who why with das der die ein eine el la le les un une
"""
_STOP_WORDS = frozenset(_STOP_WORD_LIST.split())
_PREFIX_HYPHEN = re.compile(r"\b(anti|co|e|multi|non|pre|re|semi|sub)-")
_INSIDE_WORDS = re.compile(r"['`_^{}$]")
_SUFFIX = re.compile(r",? (?:[JS]r|II|III|IV)\b\.?")
_INITIAL_FIRST = re.compile(r"[A-Z][. ]")
_INITIALS = re.compile(r"(?:[A-Z]\.?-?){1,3}")
# What ends a key, or is markup, in a .bib file or in \cite.
_UNFIT_FOR_BIBTEX = re.compile(r"[\s,{}\\%#\"=@^]")


def citation_key(entry: Entry) -> str:
    """The first author's surname, the year and the title's first significant word."""
    return _key_and_later_words(entry)[0]


def citation_keys(entries: Sequence[Entry], format: str, reserved: Iterable[str] = ()) -> list[str]:
    """A key for each of these different papers, whatever their order.

    An entry keeps its own key if the format can hold it and no earlier entry has it. Papers that
    would share a key, or take a reserved one, each add the first word of the title that the
    others lack, or failing that a letter.
    """
    keys = [""] * len(entries)
    for key, index in {it.key: index for index, it in reversed(list(enumerate(entries)))}.items():
        keys[index] = key if is_valid_key(key, format) else ""
    # BibTeX ignores the case of keys.
    taken = {key.casefold() for key in (*reserved, *keys)}
    by_key: dict[str, dict[int, list[str]]] = defaultdict(dict)
    for index in sorted(range(len(entries)), key=lambda it: _sort_key(entries[it])):
        if not keys[index]:
            key, words = _key_and_later_words(entries[index])
            by_key[key][index] = words
    wanted = set(by_key)
    for key, titles in sorted(by_key.items()):
        uses = Counter(word for words in titles.values() for word in set(words))
        endings = {
            index: [word for word in words if uses[word] == 1] for index, words in titles.items()
        }
        plain = [index for index in titles if len(titles) == 1 or not endings[index]]
        letters = _letters()
        for index in titles:
            if plain == [index] and key not in taken:
                keys[index] = key
            else:
                longer = (key + it for more in (endings[index], letters) for it in more)
                keys[index] = next(it for it in longer if it not in taken and it not in wanted)
            taken.add(keys[index])
    return keys


def is_valid_key(key: str, format: str) -> bool:
    """Whether the format can hold the key as it is."""
    return plain_text(key) == key and not (format == "bibtex" and _UNFIT_FOR_BIBTEX.search(key))


def _sort_key(entry: Entry) -> tuple[str, ...]:
    """Orders entries the same way in every corpus, where their identifiers allow."""
    return entry.doi.lower(), entry.arxiv, entry.pmid, entry.title, entry.id, repr(entry)


def _letters() -> Iterator[str]:
    for length in count(1):
        yield from map("".join, product(ascii_lowercase, repeat=length))


def _key_and_later_words(entry: Entry) -> tuple[str, list[str]]:
    work = make_entry(line=None, title=entry.title or entry.text, authors=entry.authors[:3])
    surname = next(filter(None, map(_surname, work.authors)), "anon")
    words = _words(without_tex(work.title))
    significant = (it for it in words if len(it) > 1 and it[0].isalpha() and it not in _STOP_WORDS)
    first = next(significant, words[0] if words else "untitled")
    later = words[words.index(first) + 1 :] if words else []
    year = entry.year if entry.year and entry.year > 0 else ""
    return f"{surname}{year}{first}", [it for it in later if it not in _STOP_WORDS]


def _words(text: str) -> list[str]:
    text = _PREFIX_HYPHEN.sub(r"\1", _INSIDE_WORDS.sub("", anyascii(text).lower()))
    return [word[:_WORD_LETTERS] for word in re.findall("[a-z0-9]+", text)]


def _surname(name: str) -> str:
    """The surname's last word, since sources differ on whether "van" is part of it."""
    name = _SUFFIX.sub("", anyascii(from_tex(name)))
    if "," not in name and is_organisation(name):
        words = [word for word in name.split() if word.lower() not in _STOP_WORDS][:1]
    else:
        words = name.partition(",")[0].split()
        # PubMed writes "Wang DJ".
        initials_last = "," not in name and not _INITIAL_FIRST.match(name)
        while initials_last and words[1:] and _INITIALS.fullmatch(words[-1]):
            words.pop()
    spelt = (re.sub("[^a-z]", "", word.lower()) for word in reversed(words))
    return next(filter(None, spelt), "")[:_WORD_LETTERS]
