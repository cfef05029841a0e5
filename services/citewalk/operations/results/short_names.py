"""Papers in brief, such as "Small 1973"."""

from collections import Counter, defaultdict
from itertools import chain

from citewalk.corpus.arrays import Numbers
from citewalk.corpus.snapshot import Snapshot
from citewalk.documents.bibliography.readers.names import family_and_given, with_initials_last
from citewalk.text.fields import without_namesake_number
from citewalk.text.stopwords import STOP_WORDS

NAME_CHARACTERS = 30
TITLE_CHARACTERS = 50
TITLE_WORDS = 2


def short_names(snapshot: Snapshot, papers: Numbers) -> list[str]:
    """First author and year, with title words to tell namesakes apart. Or else the title."""
    titles = [
        title or paper_id
        for title, paper_id in zip(
            snapshot.titles.take(papers), snapshot.ids.take(papers), strict=True
        )
    ]
    names = [
        _author_and_year(authors[0], year) if authors else ""
        for authors, year in zip(
            snapshot.bylines(papers), snapshot.years[papers].tolist(), strict=True
        )
    ]
    namesakes: dict[str, dict[int, set[str]]] = defaultdict(dict)
    works = snapshot.works[papers].tolist()
    for name, work, title in zip(names, works, titles, strict=True):
        namesakes[name][work] = set(_words(title.lower()))
    uses = {name: Counter(chain(*it.values())) for name, it in namesakes.items() if len(it) > 1}

    def short_name(name: str, title: str) -> str:
        if not name:
            return f'"{cut(title, TITLE_CHARACTERS)}"'
        if name not in uses:
            return name
        words = _words(title)
        own = next((at for at, it in enumerate(words) if uses[name][it.lower()] <= 1), 0)
        return f"{name} ({cut(' '.join(words[own : own + TITLE_WORDS]), NAME_CHARACTERS)})"

    return list(map(short_name, names, titles))


def _words(title: str) -> list[str]:
    words = (it.strip(".,:;?!()") for it in title[:400].split())
    return [it for it in words if it and it.lower() not in STOP_WORDS] or [title]


def cut(text: str, characters: int) -> str:
    """The text, or as many of its first words as fit."""
    if len(text) <= characters:
        return text
    return f"{text[: characters + 1].rpartition(' ')[0].rstrip(' ,;:') or text[:characters]}…"


def _author_and_year(author: str, year: int) -> str:
    family = family_and_given(with_initials_last(without_namesake_number(author[:200])))[0]
    return family and f"{cut(family, NAME_CHARACTERS)} {year or 'n.d.'}"
