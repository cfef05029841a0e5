"""Does an embedding of titles add to `fusion`? One small model is fitted with it and without.

pip install onnxruntime tokenizers huggingface_hub
python -m benchmarks.embedding_trial CORPUS QUERIES.jsonl BEFORE_YEAR
"""

import sys
import time
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from onnxruntime import InferenceSession
from tokenizers import Tokenizer

from benchmarks.fusion_study import ABLATION_EXAMPLES, ABLATION_TREES, change, figure
from citewalk.core.progress import no_progress
from citewalk.core.validation import parse
from citewalk.corpus.arrays import Numbers, numbers
from citewalk.corpus.store import Corpus
from citewalk.corpus.view import View
from citewalk.evaluation.query_files import read_queries
from citewalk.evaluation.seeds.queries import choose_trials
from citewalk.evaluation.training import seed_examples
from citewalk.evaluation.training.fit import fit
from citewalk.methods.fusion.model import Columns
from citewalk.methods.fusion.seed_features import seed_features
from citewalk.methods.query import Query
from citewalk.operations.messages.evaluate import EvaluationRequest, HiddenQuery

MODEL = "Xenova/all-MiniLM-L6-v2"


def embed(texts: list[str]) -> NDArray[np.float32]:
    session = InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"))
    tokeniser = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokeniser.enable_padding()
    vectors = np.empty((len(texts), 384), np.float32)
    for batch in np.array_split(np.argsort([len(text) for text in texts]), len(texts) // 64 + 1):
        encoded = tokeniser.encode_batch([texts[place] for place in batch])
        mask = np.array([it.attention_mask for it in encoded])
        tokens = np.array([it.ids for it in encoded])
        inputs = {"input_ids": tokens, "attention_mask": mask, "token_type_ids": 0 * tokens}
        sums = (session.run(None, inputs)[0] * mask[..., None]).sum(axis=1)
        vectors[batch] = sums / np.linalg.norm(sums, axis=1, keepdims=True)
    return vectors


def main(corpus: str, queries_file: str, before: str) -> None:
    snapshot, start = Corpus(Path(corpus)).open(), time.perf_counter()
    vectors = embed(snapshot.titles.take(numbers(range(snapshot.size))))
    print(f"{time.perf_counter() - start:.0f} s and {vectors.nbytes / 1e6:.0f} MB for the vectors")

    def with_embedding(view: View, query: Query) -> tuple[Numbers, Columns]:
        papers, columns = seed_features(view, query)
        cosines = np.sort(vectors[papers] @ vectors[query.seeds.numbers].T)
        nearest = {f"embedding.{it}": cosines[:, -it:].mean(axis=1) for it in (1, 3, 10_000)}
        return papers, columns | nearest

    queries = read_queries(Path(queries_file), lambda fields: parse(fields, HiddenQuery))
    trials, _ = choose_trials(snapshot, EvaluationRequest(methods=["fusion"], queries=queries))
    with patch.object(seed_examples, "seed_features", with_embedding):
        made = seed_examples.seed_examples(
            snapshot, int(before), numbers([]), ABLATION_EXAMPLES, no_progress
        )
        test = [seed_examples.example_for(snapshot, it, with_baseline=False) for it in trials]
    rankers = [
        fit(made.training, "", "", features=features, trees=ABLATION_TREES)
        for features in (test[0].names[:-3], test[0].names)
    ]
    unlinked = [it.only(it.column("links.delta") == 0) for it in test]
    found = [replace(it, answers=int(it.cited.sum())) for it in unlinked if it.cited.any()]
    for name, examples in (("all papers", test), ("unlinked papers among the candidates", found)):
        before_it, after_it = (
            np.array([it.recall(ranker) for it in examples]) for ranker in rankers
        )
        print(f"{name}: {figure(before_it)} without, {change(after_it - before_it)} with")


if __name__ == "__main__":
    main(*sys.argv[1:])
