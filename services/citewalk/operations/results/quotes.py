"""For each paper of a list, the citing sentence that says most about it to the user."""

import numpy as np

from citewalk.corpus.arrays import NONE, Floats, Numbers, Sparse, among, evenly_spaced, numbers
from citewalk.corpus.text.texts import SENTENCE, ContextText, Parts
from citewalk.corpus.view import View
from citewalk.methods.text_vectors import TextVectors
from citewalk.operations.about import About
from citewalk.operations.messages.recommend import CitingSentence, Paper
from citewalk.operations.results.short_names import cut, short_names
from citewalk.text.markers import split_context

THIS_PAPER = "[this paper]"
SENTENCES_READ = 60
SEEDS_READ = 50
LEAST_TERMS, MOST_TERMS = 6, 30
"""A shorter sentence says little, and a longer one is often a table or a list."""
CHARACTERS_READ = 2000
CHARACTERS_BEFORE, CHARACTERS_SHOWN = 200, 320


def add_quotes(
    view: View, described: list[Paper], papers: Numbers, seeds: Numbers, about: About
) -> None:
    """A sentence is quoted for two papers only if the later one has no other."""
    texts = view.snapshot.text.texts
    if not len(texts.cited):
        return
    each = [texts.contexts_citing(paper) for paper in papers.tolist()]
    each = [it[view.has(texts.citing[it])][-SENTENCES_READ:] for it in each]
    contexts = np.concatenate([NONE, *each])
    if not len(contexts):
        return
    places = np.arange(len(each)).repeat([len(it) for it in each])
    order = np.lexsort((-_merits(view, contexts, papers[places], seeds, about), places))
    chosen: dict[int, int] = {}
    quoted: set[int] = set()
    for place, own in enumerate(
        np.split(contexts[order], np.cumsum([len(it) for it in each])[:-1])
    ):
        if len(own):
            markers = texts.markers[own].tolist()
            best = next((at for at, it in enumerate(markers) if it not in quoted), 0)
            chosen[place] = own[best]
            quoted.add(markers[best])

    shown = numbers(chosen.values())
    citing = texts.ends_of(shown)[0]
    rows = zip(
        chosen,
        view.snapshot.ids.take(citing),
        texts.sentences.take(shown),
        texts.read(texts.of_contexts(shown, [ContextText.BEFORE_MARKER])),
        short_names(view.snapshot, citing),
        strict=True,
    )
    for place, citing_id, sentence, before, source in rows:
        described[place].cited_as.append(
            CitingSentence(citing_id, _tidied(sentence, before), source)
        )


def _merits(view: View, contexts: Numbers, cited: Numbers, seeds: Numbers, about: About) -> Floats:
    """Likeness to the text or else the seeds, with a bonus for coming from a seed."""
    index, count = view.snapshot.text, len(contexts)
    if about:
        wanted = Sparse(about.terms, (1 + np.log(about.counts)) * index.content.idf(about.terms))
        wanted = wanted.scaled(1 / np.linalg.norm(wanted.values))
    else:
        read = evenly_spaced(seeds, SEEDS_READ) if len(seeds) else np.unique(cited)
        wanted = TextVectors(index, read).centroid(np.ones(len(read)))
    parts = Parts.of(numbers(range(count)), index.texts.of_contexts(contexts, SENTENCE))
    where, terms, _ = index.texts.bags().entries(parts)
    lengths = np.bincount(where, minlength=count)
    likeness = np.bincount(where, wanted.at(terms), count) / np.sqrt(lengths + 10)
    is_readable = (lengths >= LEAST_TERMS) & (lengths <= MOST_TERMS)
    is_by_seed = among(index.texts.citing[contexts], seeds)
    return np.asarray((likeness + 0.01) * np.where(is_readable, 1, 0.3) * (1 + is_by_seed))


def _tidied(sentence: str, words_before: list[str]) -> str:
    """The sentence without markers, but for one that shows where the paper is cited."""
    # A snapshot has the words before the marker, but not its position.
    sentence, end = sentence[:CHARACTERS_READ], 0
    lowered = "".join(it.lower()[0] for it in sentence)
    for word in words_before:
        if (start := lowered.find(word, end)) >= 0:
            end = start + len(word)
    end += lowered.endswith("et al", 0, end) and lowered.startswith(".", end)
    earlier, before, after, later = split_context(f"{sentence[:end]} [?] {sentence[end:]}")
    before, after = f"{earlier} {before}".strip(), f"{after} {later}".strip()
    before = cut(before[::-1], CHARACTERS_BEFORE)[::-1]
    space = "" if after.startswith(tuple(".,;:!?)]")) else " "
    after = cut(after, CHARACTERS_SHOWN - len(before))
    return f"{before}{'' if before.endswith('(') else ' '}{THIS_PAPER}{space}{after}".strip()
