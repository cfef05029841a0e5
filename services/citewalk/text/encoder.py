"""Turns a text into a vector of its meaning, with MiniLM on ONNX Runtime."""

import os
from importlib import import_module
from types import ModuleType

import numpy as np
from numpy.typing import NDArray

DIMENSIONS = 384
MAX_TOKENS = 128
"""The length of text that the model was trained on: a title and about 80 words."""
# Far more than the tokens can cover, so that an enormous text costs no more than an abstract.
_MAX_CHARACTERS = 4_000


def import_onnxruntime() -> ModuleType:
    # Otherwise importing it starts a thread that reports usage to its maker.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    return import_module("onnxruntime")


class Encoder:
    """It starts no threads, so threads may share it and a forked process may keep it."""

    def __init__(self, weights: bytes, tokeniser: bytes) -> None:
        from tokenizers import Tokenizer

        onnxruntime = import_onnxruntime()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._tokeniser = Tokenizer.from_str(tokeniser.decode()).compile()

    def encode(self, text: str) -> NDArray[np.float32]:
        """The unit vector of the text's first tokens."""
        text = text[:_MAX_CHARACTERS].encode(errors="replace").decode()
        *ids, last = self._tokeniser.encode(text, padding=None, truncation=None).ids
        # One text at a time: the model is quantised, so the rest of a batch would alter its vector.
        tokens = np.array([[*ids[: MAX_TOKENS - 1], last]], np.int64)
        inputs = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        total: NDArray[np.float32] = self._session.run(None, inputs)[0][0].sum(axis=0)
        return total / np.linalg.norm(total)
