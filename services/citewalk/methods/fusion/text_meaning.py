"""What embeddings add to `fusion`: the papers nearest a text in meaning, and what those cite."""

import numpy as np

from citewalk.corpus.arrays import Floats, Numbers, Sparse
from citewalk.corpus.view import View
from citewalk.methods.fusion.model import Columns
from citewalk.methods.fusion.seed_signals import ages
from citewalk.methods.fusion.signals import best, distinct, powered, relative, signal_columns
from citewalk.methods.fusion.text_signals import TextSignals
from citewalk.methods.fusion.voters import voter_columns, votes_of

NEAREST = 150
SHARPNESS = 18
"""A neighbour's vote falls by a factor of e for each 1/18 that its cosine is below the best."""


class Meaning:
    """The signals and features of a text's embedding, in a corpus that has its papers'."""

    def __init__(self, view: View, vector: np.ndarray, words: TextSignals) -> None:
        assert view.snapshot.vectors
        self._view, self._vector, self._vectors = view, vector, view.snapshot.vectors
        found = self._vectors.nearest(vector, NEAREST + len(view.withheld), view.end)
        nearest = best(found.where(view.has(found.numbers)), NEAREST)
        self._leaders = nearest.values[:10] if len(nearest.numbers) else np.zeros(1)

        pool = distinct([nearest.numbers, words.neighbours.numbers, words.peers.numbers])
        pool = pool[view.references.degrees(pool) > 0]
        cosines, recency = self._cosines(pool), 0.75 ** ages(view, pool)
        closeness = Sparse(pool, np.exp(SHARPNESS * (cosines - cosines.max(initial=0))))
        in_words = np.maximum(words.matches.at(pool), words.neighbours.at(pool))
        in_references = words.signals["about.sharing"].at(pool)
        both = powered(closeness, 0.7).scaled((0.2 + in_words) ** 2 * (0.2 + in_references) ** 2)
        self._voters = {"near": closeness, "joint": relative(both.scaled(recency))}
        self.signals = {
            "meaning.nearest": nearest,
            "meaning.votes": votes_of(view, closeness.scaled(recency)),
            "meaning.joint_votes": votes_of(view, self._voters["joint"]),
        }

    def columns(self, papers: Numbers, seeds: Numbers) -> Columns:
        vectors = self._vectors.of(papers)
        cosines, leading = vectors @ self._vector, best(self._voters["joint"], 20)
        centroid = leading.values @ self._vectors.of(leading.numbers)
        votes = {name: it for name, it in self.signals.items() if name.endswith("votes")}
        columns = signal_columns(votes, papers, seeds)
        for name, voters in self._voters.items():
            columns |= voter_columns(self._view, f"meaning.{name}", papers, voters)
        return columns | {
            "meaning.cosine": cosines,
            "meaning.cosine_less_best": cosines - self._leaders[0],
            "meaning.cosine_less_tenth": cosines - self._leaders[-1],
            "meaning.voters_cosine": vectors @ centroid / (np.linalg.norm(centroid) or 1),
        }

    def _cosines(self, papers: Numbers) -> Floats:
        return np.asarray(self._vectors.of(papers) @ self._vector, float)
