"""What to call each subtopic: the keywords and title phrases that set it apart."""

import math
import re
from collections import Counter
from functools import partial
from itertools import pairwise

from citewalk import _native
from citewalk.corpus.arrays import Numbers
from citewalk.corpus.view import View
from citewalk.methods.terms import term_counts
from citewalk.text.stopwords import STOP_WORDS
from citewalk.text.terms import terms_of

NAMES = 3
LONGEST_PHRASE = 3
LENGTH_WEIGHTS = (1, 1.7, 2)
"""A phrase says more than a word."""
_BREAK = re.compile(r"\$[^$]*\$|\\\w+|[^\w\s/=+'-]|\s-+\s")
_MODIFIER_AT_END = re.compile(r"(?:[glstv]e?ly|[^e]ed)$")
_FILLER = """accurate analysis approach aspect based basic case comment construct data different
effect efficient evidence exact general improve introduction large method model new note novel paper
problem remark research result review role scientific simple study system theory three towards two
"""
_FILLERS = {term for word in _FILLER.split() for term in terms_of(word)}

Key = tuple[str, ...]
"""A phrase's stems, so that "black hole" and "Black Holes" count together."""


def keywords_of_groups(view: View, groups: list[Numbers]) -> list[list[str]]:
    spellings: dict[Key, Counter[str]] = {}
    counts = [_count(view, papers, spellings) for papers in groups]
    everywhere, total = sum(counts, Counter()), sum(map(len, groups))
    named = []
    for papers, own in zip(groups, counts, strict=True):
        scores = {}
        for key, count in own.items():
            elsewhere = (everywhere[key] - count) / max(total - len(papers), 1)
            share = count / len(papers)
            weight = LENGTH_WEIGHTS[min(len(key), LONGEST_PHRASE) - 1] * (1 if count > 1 else 0.2)
            scores[key] = weight * share * share / (share + 3 * elsewhere)
        leaders = sorted(scores, key=lambda key: (-scores[key], key))[:40]
        for key in leaders:
            scores[key] *= math.sqrt(_rarity(view, min(spellings[key])))
        chosen: list[Key] = []
        for key in sorted(leaders, key=lambda key: -scores[key]):
            is_weak = chosen and scores[key] < 0.3 * scores[chosen[0]]
            if len(chosen) < NAMES and not is_weak and not any(_overlap(key, it) for it in chosen):
                chosen.append(key)
        prose = "\n".join(text[:2000] for text in view.snapshot.abstracts.take(papers))
        named.append([_spelling(spellings[key], prose) for key in chosen])
    return named


def _overlap(one: Key, other: Key) -> bool:
    """They share a word, if only as "noncommutative" and "non-commutative" do."""
    first, second = ({*key, *map("".join, pairwise(key))} for key in (one, other))
    return not first.isdisjoint(second)


def _count(view: View, papers: Numbers, spellings: dict[Key, Counter[str]]) -> Counter[Key]:
    """The number of the papers that have each phrase."""
    counts: Counter[Key] = Counter()
    titles, keywords = (
        view.snapshot.titles.take(papers),
        view.snapshot.entity_names("keywords", papers),
    )
    for title, own in zip(titles, keywords, strict=True):
        # OpenAlex tells senses apart, often wrongly, as in "Rank (graph theory)".
        keys, words = set(), [keyword.partition(" (")[0] for keyword in own[:30]]
        for phrase in [*filter(partial(_stands_alone, title), words), *_phrases(title[:400])]:
            parts = phrase.lower().replace("/", " ").split()
            key = tuple(term for word in parts for term in terms_of(word))
            is_name = len(phrase) in range(3, 50) and not _MODIFIER_AT_END.search(phrase)
            if is_name and not _FILLERS.issuperset(key):
                keys.add(key)
                spellings.setdefault(key, Counter())[phrase] += 1
        counts.update(keys)
    return counts


def _stands_alone(title: str, keyword: str) -> bool:
    """Keywords that were taken from titles may be halves, as "mills" is of "Yang-Mills"."""
    return f"{keyword}-".lower() not in title.lower() and f"-{keyword}".lower() not in title.lower()


def _phrases(title: str) -> list[str]:
    found = []
    for clause in _BREAK.split(title):
        run: list[str] = []
        for word in clause.split():
            is_word = word.lower() not in STOP_WORDS and any(map(str.isalpha, word))
            run = [*run[1 - LONGEST_PHRASE :], word] if is_word else []
            found += [" ".join(run[start:]) for start in range(len(run))]
    return found


def _rarity(view: View, phrase: str) -> float:
    terms = term_counts(view.snapshot.text.texts, _native.tokenise(phrase)).numbers
    return float(view.snapshot.text.content.idf(terms).max(initial=0.1))


def _spelling(seen: Counter[str], prose: str) -> str:
    """The commonest form, with the capitals that abstracts give it, or else with the fewest."""
    folded = Counter(text.lower() for text in seen.elements())
    form = min(folded, key=lambda text: (-folded[text], text))
    found = [text for text in seen if text.lower() == form]
    # A sentence's first word has a capital whatever it is.
    used = Counter(re.findall(rf"(?<=[^.?!\s] ){re.escape(form)}\b", prose, re.IGNORECASE))
    return min([*found, *used], key=lambda text: (-used[text], sum(map(str.isupper, text)), text))
