"""Why a paper suits a sentence: the words that match, and how others have cited it."""

import numpy as np

from citewalk.api.recommend import CitingSentence
from citewalk.corpus.arrays import Numbers, Sparse, numbers
from citewalk.corpus.text.library import Library
from citewalk.corpus.text.texts import SENTENCE, Parts
from citewalk.methods.context.passage import Passage, term_counts
from citewalk.text.terms import terms_of

WORDS_SHOWN = 8
SENTENCES_SHOWN = 2
SENTENCES_READ = 300
SENTENCE_CHARACTERS = 600


def matched_words(library: Library, passage: Passage, papers: Numbers) -> list[list[str]]:
    """The passage's words in each paper's title, abstract or citing sentences.

    Those of the marker's own sentence come first, and among them the rarest.
    """
    index, own = library.index.search, set(passage.sentence)
    pairs = [(word, term) for word in dict.fromkeys(passage.window) for term in terms_of(word)]
    found = library.texts.terms.find(None, [term for _, term in pairs])
    words = [word for (word, _), term in zip(pairs, found, strict=True) if term is not None]
    terms = numbers(term for term in found if term is not None)
    order = np.lexsort((index.frequencies(terms), np.array([word not in own for word in words])))
    return [
        list(dict.fromkeys(words[place] for place in order[has]))[:WORDS_SHOWN]
        for has in index.counts(terms[order], papers).T > 0
    ]


def citing_sentences(
    library: Library, passage: Passage, papers: Numbers
) -> list[list[CitingSentence]]:
    """For each paper, the sentences most like the passage's, from different citing papers."""
    texts = library.texts
    terms = term_counts(texts, passage.sentence).numbers
    weights = Sparse(terms, library.index.search.idf(terms))
    chosen = []
    for paper in papers.tolist():
        contexts = library.index.contexts_citing(paper)[-SENTENCES_READ:]
        places = numbers(range(len(contexts)))
        where, has, _ = texts.bags().entries(
            Parts.of(places, texts.of_contexts(contexts, SENTENCE))
        )
        lengths = np.bincount(where, minlength=len(contexts))
        likeness = np.bincount(where, weights.at(has), len(contexts)) / np.sqrt(lengths + 10)
        contexts = contexts[np.argsort(-likeness, kind="stable")]
        firsts = np.unique(texts.citing[contexts], return_index=True)[1]
        best = contexts[np.sort(firsts)[:SENTENCES_SHOWN]]
        citers = library.snapshot.ids.take(texts.citing[best])
        sentences = (_shortened(sentence) for sentence in texts.sentences.take(best))
        chosen.append(list(map(CitingSentence, citers, sentences)))
    return chosen


def _shortened(text: str) -> str:
    return text if len(text) <= SENTENCE_CHARACTERS else f"{text[:SENTENCE_CHARACTERS]}…"
