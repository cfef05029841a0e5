"""`bm25` against bm25s and `naive-bayes` against MultinomialNB, a query at a time on one core.

python -m benchmarks.context_speed CORPUS

Each pair has the same documents and queries. Every side starts from the query's tokens, and ends
with its top 10. Then whole `cite` calls are timed, on a long draft made of the corpus's sentences.
With `draft` after CORPUS, only those are.
"""

import random
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import Any

import bm25s
import numpy as np
from msgspec.structs import replace
from scipy.sparse import csr_array
from sklearn.naive_bayes import MultinomialNB

from citewalk import _native
from citewalk.core.entry import Bibliography, Entry
from citewalk.corpus.arrays import Numbers, Sparse, numbers
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.store import Corpus
from citewalk.corpus.text.texts import SENTENCE, WINDOW, PaperText, Parts
from citewalk.corpus.view import View
from citewalk.evaluation.contexts.bands import FoldName, fold_of
from citewalk.evaluation.contexts.passages import context_queries
from citewalk.methods.base import spread
from citewalk.methods.context import bm25, naive_bayes
from citewalk.methods.fusion.signals import best
from citewalk.methods.query import Query
from citewalk.methods.terms import weighted_terms
from citewalk.operations import cite, recent_drafts
from citewalk.operations.messages.cite import CiteRequest, Placeholder

K = 10
GAPS = 400
REFERENCES = 50
Ranker = Callable[[Query], Sequence[int] | Numbers]


def compare(name: str, ours: Ranker, peer: Ranker, queries: list[Query]) -> None:
    times: tuple[list[float], list[float]] = ([], [])
    shared = []
    for query in queries:
        found = []
        for ranker, taken in zip((ours, peer), times, strict=True):
            start = time.perf_counter()
            found.append(ranker(query))
            taken.append(1000 * (time.perf_counter() - start))
        shared.append(len(set(found[0]) & set(found[1])) / K)
    mine, theirs = map(median, times)
    print(f"| {name} | {mine:.2f} | {theirs:.2f} | {theirs / mine:.1f} | {np.mean(shared):.3f} |")


def search(snapshot: Snapshot) -> tuple[Ranker, Ranker]:
    view = View.present(snapshot)
    texts, index = view.text.texts, view.text
    parts = Parts.merged(
        index.content_parts(index.papers()),
        Parts.of(texts.cited, texts.of_contexts(index.contexts(), SENTENCE)),
    )
    papers, terms, counts = texts.bags().entries(parts)
    cuts = np.searchsorted(papers.repeat(counts.astype(int)), np.arange(1, snapshot.size))
    documents = [it.tolist() for it in np.split(terms.repeat(counts.astype(int)), cuts)]
    peer = bm25s.BM25(k1=2, b=0.5)
    vocabulary = {str(term): term for term in range(texts.term_count)}
    peer.index((documents, vocabulary), show_progress=False)
    # bm25s has no weights on query terms, so both sides take the sentence alone.
    params = bm25.Bm25Params(near_weight=0, window_weight=0)

    def theirs(query: Query) -> Any:
        scores = peer.get_scores_from_ids(
            weighted_terms(texts, (query.passage.sentence, 1)).numbers.tolist()
        )
        return np.argpartition(-scores, K)[:K]

    def ours(query: Query) -> Numbers:
        return _native.top(bm25.matches(view, query.passage, params).leading(K), K, numbers([]))[0]

    return ours, theirs


def bayes(snapshot: Snapshot, name: FoldName) -> tuple[Ranker, Ranker]:
    fold, params, texts = fold_of(snapshot, name), naive_bayes.BayesParams(), snapshot.text.texts
    counts, training = fold.counts, fold.training
    words = np.flatnonzero(counts.lexicon.keeps(params.rules))

    def fitted(sources: list[Numbers]) -> Any:
        rows, columns, times = counts.lexicon.bags.entries(
            Parts.of(numbers(range(len(training))), sources)
        )
        examples = csr_array((times, (rows, columns)), (len(training), texts.word_count))[:, words]
        return MultinomialNB().fit(examples, texts.cited[training])

    whole = fitted(texts.of_papers(texts.citing[training], PaperText))
    local = fitted(texts.of_contexts(training, WINDOW))

    def row(found: Any) -> Any:
        columns = np.searchsorted(words, found.numbers)
        return csr_array((found.values, columns, [0, len(columns)]), (1, len(words)))

    def theirs(query: Query) -> Any:
        top = naive_bayes.top_words(counts, query.about.tokens, params)
        admitted = whole.feature_count_[:, np.searchsorted(words, top.numbers)].any(axis=1)
        whole.predict_joint_log_proba(row(top))
        joint = local.predict_joint_log_proba(
            row(naive_bayes.features(counts, query.passage.window, params.rules))
        )
        return local.classes_[np.argpartition(np.where(admitted, -joint[0], np.inf), K)[:K]]

    def ours(query: Query) -> Numbers:
        classes = naive_bayes.candidates(counts, query.about.tokens, params)
        return _native.top(
            naive_bayes.local_stage(counts, query.passage, classes, params), K, numbers([])
        )[0]

    return ours, theirs


def long_draft(snapshot: Snapshot) -> CiteRequest:
    """A paper's title, abstract and references, with sentences from papers that share them."""
    texts = snapshot.text.texts
    citing = np.unique(texts.citing)
    paper = citing[snapshot.references.degrees(citing) >= REFERENCES][:1]
    references = snapshot.references.entries(paper)[1][:REFERENCES]
    related = best(spread(Sparse.ones(references), snapshot.citers), 60).numbers
    contexts = random.Random(0).sample(
        np.flatnonzero(np.isin(texts.citing, related)).tolist(), GAPS
    )
    paragraphs = []
    for context in contexts:
        parts = texts.read(texts.of_contexts(numbers([context]), WINDOW))
        paragraphs.append("{}. {} [?] {}. {}.".format(*(" ".join(it).capitalize() for it in parts)))
    title, abstract, _ = map(" ".join, texts.read(texts.of_papers(paper, PaperText)))
    return CiteRequest(
        placeholders=[Placeholder(it) for it in paragraphs],
        title=title,
        abstract=abstract,
        body="\n\n".join(paragraphs),
        k=5,
        bibliographies=[
            Bibliography(entries=[Entry(id=it) for it in snapshot.ids.take(references)])
        ],
        draft_bibliographies=1,
    )


def time_draft(snapshot: Snapshot) -> None:
    draft = long_draft(snapshot)

    def milliseconds(request: CiteRequest, batch: int, *, is_kept: bool = True) -> float:
        gaps, start = request.placeholders, time.process_time()
        for first in range(0, len(gaps), batch):
            if not (first and is_kept):
                recent_drafts.forget()
            asked = replace(request, placeholders=gaps[first : first + batch])
            cite.cite(snapshot, asked, _native.Deadline())
        return 1000 * (time.process_time() - start) / len(gaps)

    sample = replace(draft, placeholders=draft.placeholders[::10])
    milliseconds(sample, GAPS)
    alone = milliseconds(sample, 1, is_kept=False)
    print(f"| {GAPS} gaps | processor ms a gap | each alone / this |\n|---|---|---|")
    for label, taken in (
        ("each alone, with nothing kept", alone),
        ("in one request", milliseconds(draft, GAPS)),
        ("in batches of 20", milliseconds(draft, 20)),
        ("in one request, by `bm25`", milliseconds(replace(draft, method="bm25"), GAPS)),
    ):
        print(f"| {label} | {taken:.1f} | {alone / taken:.1f} |")


def time_methods(snapshot: Snapshot) -> None:
    name = FoldName("most cited", 0, False, 0)
    test = fold_of(snapshot, name).test
    asked = context_queries(snapshot, test[:: len(test) // 100 + 1].tolist(), _native.Deadline())
    queries = [query for _, query in asked]
    print(
        "| method and peer | ours, ms | peer, ms | peer / ours | top 10 shared |\n"
        + "|---" * 5
        + "|"
    )
    compare("`bm25`, bm25s", *search(snapshot), queries)
    compare("`naive-bayes`, MultinomialNB", *bayes(snapshot, name), queries)


def main(corpus: str, part: str = "") -> None:
    snapshot = Corpus(Path(corpus)).open()
    if part != "draft":
        time_methods(snapshot)
    time_draft(snapshot)


if __name__ == "__main__":
    main(*sys.argv[1:])
