"""Damages a small corpus as the fuzzer's input directs, and runs every query on it."""

import json
import random
import struct
from contextlib import contextmanager

import numpy as np

import citewalk
from citewalk.corpus.store import Corpus
from citewalk.methods.registry import all_methods
from citewalk.operations.ranking.lenses import LENSES
from tests.support.corpora import import_papers
from tests.support.literature import WORDS, as_query, random_literature

MODEL = json.dumps(
    {
        "format_version": 1,
        "origin": "trained",
        "trained_on": "nothing",
        "features": ["query.seeds"],
        "roots": [0, 3],
        "node_features": [0, 0, 0, 0],
        "node_values": [0.5, 1, 2, 3],
        "node_lows": [1, 0, 0, 0],
    }
).encode()
EDIT = struct.Struct("<HBHB")
"""Which file, how it is changed, where, and to which value."""
_ODD_INTEGERS = np.array([0, 1, 2, 60, 61, 62, 255, 2**16, 2**30, 2**31 - 1, 2**31, -(2**63), -1])
_ODD_FLOATS = np.array([0, -1, 1e-38, 3e38, np.inf, -np.inf, np.nan])


class SmallCorpus:
    def __init__(self, folder):
        papers, contexts = random_literature(seed=0, count=60, citing=20)
        for number, paper in enumerate(papers):
            paper |= {"venue": f"v{number % 5}", "keywords": [f"k{number % 7}"]}
            paper |= {"doi": f"10.1000/{number}", "pmid": str(number + 1)}
            paper |= {"type": "article", "pages": f"1-{number + 2}", "worldwide_citations": number}
            paper["references"] = [*paper.get("references", []), f"10.1000/outside{number % 9}"]
        papers.append(papers[12] | {"id": "preprint", "doi": "10.48550/arxiv.2101.00001"})
        del papers[-1]["pmid"], papers[-1]["venue"]
        import_papers(folder, papers, contexts)
        self.folder, self._title, self._context = folder, papers[5]["title"], as_query(contexts[0])
        corpus = Corpus(folder)
        corpus.set_models(corpus.open(), {"fusion": MODEL})
        snapshot = corpus.open()
        self.manifest = snapshot.folder / "manifest.json"
        self._arrays = [
            (snapshot.folder / name, np.dtype(it.dtype))
            for name, it in sorted(snapshot.manifest.files.items())
            if it.bytes and not name.startswith("source.")
        ]

    def edits(self):
        """Huge values all through each array, and then some edits at random."""
        rng = random.Random(0)
        huge = [EDIT.pack(file, 2, file, 10) for file in range(len(self._arrays))]
        return huge + [rng.randbytes(2 * EDIT.size) for _ in range(50)]

    def with_arrays(self, edits):
        """Query with damaged arrays. Their sizes stay right, so the snapshot still opens."""
        changed = {}
        for file, *edit in EDIT.iter_unpack(edits[: min(4, len(edits) // EDIT.size) * EDIT.size]):
            path, dtype = self._arrays[file % len(self._arrays)]
            _damage(changed.setdefault(path, np.fromfile(path, dtype)), *edit)
        with _holding(changed):
            self._ask(random.Random(edits))

    def with_manifest(self, content):
        """Query with this manifest. A short input replaces CURRENT instead."""
        with _holding({self.manifest if len(content) > 40 else self.folder / "CURRENT": content}):
            citewalk.open(self.folder).search(self._title)

    def _ask(self, rng):
        engine = citewalk.open(self.folder)
        seeds = ["10.1000/3", "pmid:5", *(f"p{it}" for it in rng.sample(range(60), 10))]
        reranker = rng.choice([{}, {"diversity": 0.5, "novelty": 0.5}, {"min_year": 1991}])
        options = rng.choice([{}, {"as_of": "p50"}, {"max_links": 0, "unlike": ["p12"]}]) | reranker
        options |= {"exact": rng.random() < 0.3}
        pairs = rng.choice([{}, {"ngrams": 2, "common_words": 5}])
        calls = [
            *((engine.recommend, seeds, options | {"method": it}) for it in all_methods("seeds")),
            (engine.recommend, seeds, options | {"lens": rng.choice(list(LENSES))}),
            *(
                (
                    engine.cite,
                    self._context,
                    reranker | {"method": it, "seeds": seeds, "title": "bank"},
                )
                for it in all_methods("passage")
            ),
            (engine.cite, self._context, {"method": "naive-bayes", "params": pairs}),
            (engine.cite, rng.choice(WORDS), {"title": " ".join(WORDS)}),
            (engine.resolve, [self._title, "arXiv:2101.00001", *seeds], {}),
            (engine.search, self._title[:-2], {}),
            (engine.search, self._title[:5], {"k": 50, "min_year": 1991}),
            (engine.export, seeds, {"format": rng.choice(["bibtex", "ris", "csl-json", "csv"])}),
        ]
        refusal = None
        for call, asked, more in calls:
            try:
                call(asked, **more)
            except citewalk.CitewalkError as error:
                if isinstance(error.__context__, MemoryError):
                    raise error.__context__ from None  # A larger machine would have given it.
                refusal = error
        if refusal:
            raise refusal


def _damage(array, how, where, which):
    odd = _ODD_FLOATS if array.dtype.kind == "f" else _ODD_INTEGERS
    value, start = odd.astype(array.dtype)[which % len(odd)], where % len(array)
    match how % 6:
        case 0:
            array[start] = value
        case 1:
            array[start:] = value
        case 2:
            array[start % 7 :: 7] = value
        case 3:
            array[start:] = array[start:][::-1]
        case 4:
            array[start:] = array[start]
        case 5:
            array.view("u1")[where % array.nbytes :: 97] ^= which


@contextmanager
def _holding(contents):
    originals = {path: path.read_bytes() for path in contents}
    try:
        for path, content in contents.items():
            path.write_bytes(content)
        yield
    finally:
        for path, content in originals.items():
            path.write_bytes(content)
