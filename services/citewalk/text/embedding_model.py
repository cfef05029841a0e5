"""Finds, checks and downloads the files of the embedding model."""

import hashlib
import os
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from citewalk.core.errors import StateError, UnavailableError
from citewalk.core.progress import Progress, no_progress
from citewalk.text.encoder import MAX_TOKENS, Encoder

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
WEIGHTS, TOKENISER = "onnx/model_quantized.onnx", "tokenizer.json"
MODEL_ID = f"{REPOSITORY}@{REVISION}/{WEIGHTS}, {MAX_TOKENS} tokens"
"""Stored with a corpus's vectors, which can be compared only with vectors of the same id."""
FOLDER_VARIABLE = "CITEWALK_EMBEDDING_MODEL"

_SHA256 = {
    WEIGHTS: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    TOKENISER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}
_LIBRARIES = ("onnxruntime", "tokenizers", "numkong", "usearch")
_INSTALL = "Install the extra citewalk[embeddings]."
_DOWNLOAD = f"Run `citewalk embed --model-only`, or set {FOLDER_VARIABLE} to its folder."


def model_folder() -> Path:
    from platformdirs import user_cache_path

    given = os.environ.get(FOLDER_VARIABLE)
    return Path(given) if given else user_cache_path("citewalk") / "all-MiniLM-L6-v2"


def load_encoder() -> Encoder:
    """The encoder, from local files only. Raises a `StateError` that says what is missing."""
    folder = model_folder()
    loaded = _load(folder, tuple(_written_at(folder / name) for name in _SHA256))
    if isinstance(loaded, str):
        raise StateError(loaded)
    return loaded


def install_model(progress: Progress = no_progress) -> Path:
    """Download the files that the model's folder lacks, check that it loads, and give it."""
    _check_libraries()
    folder = model_folder()
    for name in _SHA256:
        if _written_at(folder / name) is None:
            progress("Downloading the embedding model (24 MB)", None)
            _download(name, folder)
    load_encoder()
    return folder


def _written_at(path: Path) -> int | None:
    try:
        return path.stat().st_ctime_ns if path.is_file() else None
    except OSError:
        return None


@lru_cache(maxsize=1)
def _load(folder: Path, written_at: tuple[int | None, ...]) -> Encoder | str:
    """The encoder, or why there is none. Either is remembered until the files change."""
    try:
        _check_libraries()
        if None in written_at:
            return f"The embedding model is not in {folder}. {_DOWNLOAD}"
        return Encoder(_read(folder, WEIGHTS), _read(folder, TOKENISER))
    except StateError as error:
        return str(error)
    except ImportError as error:
        return f"A library for embeddings does not load ({error}). {_INSTALL}"


def _check_libraries() -> None:
    if missing := [name for name in _LIBRARIES if not find_spec(name)]:
        raise StateError(f"Embeddings need {missing[0]}, which is not installed. {_INSTALL}")


def _read(folder: Path, name: str) -> bytes:
    try:
        content = (folder / name).read_bytes()
    except OSError as error:
        raise StateError(f"Cannot read {folder / name}: {error.strerror}.") from None
    if not _is_pinned(name, content):
        raise StateError(
            f"{folder / name} is damaged, or is not from {REPOSITORY} at revision {REVISION[:8]}. "
            "Remove it, and run `citewalk embed --model-only`."
        )
    return content


def _is_pinned(name: str, content: bytes) -> bool:
    return hashlib.sha256(content).hexdigest() == _SHA256[name]


def _download(name: str, folder: Path) -> None:
    """The file appears whole and checked, or not at all."""
    try:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder, prefix=".downloading-") as temporary:
            _fetch(name, Path(temporary)).replace(folder / name)
    except OSError as error:
        raise StateError(
            f"Cannot write to {folder}: {error.strerror}. Set {FOLDER_VARIABLE} to another folder."
        ) from None


def _fetch(name: str, folder: Path) -> Path:
    # Otherwise the client describes the user's environment in its requests.
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        from huggingface_hub import hf_hub_download

        path = Path(
            hf_hub_download(REPOSITORY, name, revision=REVISION, local_dir=folder, token=False)
        )
        if _is_pinned(name, path.read_bytes()):
            return path
        fault = "what came does not match its checksum"
    except Exception as error:  # noqa: BLE001  The hub's client lets its HTTP library's errors out.
        fault = str(error.__cause__ or error).strip().partition("\n")[0].rstrip(".")
    raise UnavailableError(
        f"Cannot download {name} of {REPOSITORY} from Hugging Face: {fault}. Try again, or set "
        f"{FOLDER_VARIABLE} to a folder that has {WEIGHTS} and {TOKENISER}."
    )
