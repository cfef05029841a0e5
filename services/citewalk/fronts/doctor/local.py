"""Checks of the installation, the corpus and its models."""

import platform
import tempfile
from collections.abc import Iterator
from importlib import import_module, metadata
from pathlib import Path
from typing import TYPE_CHECKING

from packaging.requirements import Requirement
from platformdirs import user_cache_path

from citewalk.core.errors import StateError
from citewalk.fronts.doctor.check import Check, checked

if TYPE_CHECKING:
    from citewalk.corpus.snapshot import Snapshot

CHECKSUMMED_BYTES = 1 << 30
"""A larger snapshot would take more than seconds."""
_REINSTALL = "Install citewalk again, in a new virtual environment."


def local_checks(folder: Path | None) -> Iterator[Check]:
    yield (installation := checked("installation", _installation))
    yield checked("training", _training)
    yield (cache := checked("cache folder", _cache_folder))
    # The sample is built in the cache folder.
    if installation.ok and (folder or cache.ok):
        yield (corpus := checked("corpus", lambda: _corpus(folder)))
        if corpus.ok:
            snapshot = _opened(folder)
            yield checked("model", lambda: _models(snapshot))
            yield checked("embeddings", lambda: _embeddings(snapshot))
            if snapshot.notices:
                yield Check("whole corpus", ok=False, advice=" ".join(snapshot.notices))


def _installation() -> str:
    required = map(Requirement, metadata.requires("citewalk") or ())
    faults = [fault for it in required if not it.marker and (fault := _unmet(it))]
    try:
        import_module("citewalk._native")
    except ImportError as error:
        faults.append(f"its Rust core does not load ({error})")
    if faults:
        raise StateError(f"citewalk is not whole: {'; '.join(faults)}. {_REINSTALL}")
    return f"citewalk {metadata.version('citewalk')} on Python {platform.python_version()}"


def _unmet(requirement: Requirement) -> str:
    try:
        version = metadata.version(requirement.name)
    except metadata.PackageNotFoundError:
        return f"it lacks {requirement}"
    is_met = requirement.specifier.contains(version, prereleases=True)
    return "" if is_met else f"it needs {requirement}, and has {version}"


def _training() -> str:
    try:
        return f"LightGBM {import_module('lightgbm').__version__}"
    except (ImportError, OSError) as error:
        raise StateError(
            f"LightGBM does not load ({error}). Only `citewalk train` needs it. Install the "
            "system's OpenMP library: libgomp1 on Debian, libomp on macOS."
        ) from None


def _cache_folder() -> str:
    folder = user_cache_path("citewalk")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise StateError(
            f"Cannot write to {folder}: {error.strerror}. The sample and --online keep their "
            "corpora there. Set XDG_CACHE_HOME to a folder of your own, or use --corpus."
        ) from None
    return str(folder)


def _opened(folder: Path | None, *, checksums: bool = False) -> "Snapshot":
    from citewalk.corpus.store import Corpus
    from citewalk.ingest.sample import sample_corpus

    return (Corpus(folder) if folder else sample_corpus()).open(checksums=checksums)


def _corpus(folder: Path | None) -> str:
    snapshot = _opened(folder)
    found = (
        f"{folder or 'the bundled sample'}: {snapshot.size:,} papers and "
        f"{snapshot.citation_count:,} citations, snapshot {snapshot.id}"
    )
    if sum(file.bytes for file in snapshot.manifest.files.values()) > CHECKSUMMED_BYTES:
        return f"{found}. Only file sizes were checked: `citewalk verify` reads every byte."
    _opened(folder, checksums=True)
    return found


def _embeddings(snapshot: "Snapshot") -> str:
    """They are optional, so this fails only if the corpus has vectors that cannot be used."""
    from citewalk.text.embedding_model import load_encoder, model_folder

    if not (vectors := snapshot.vectors):
        try:
            load_encoder()
        except StateError as error:
            return f"optional, and not in use. {error}"
        return "the model is installed, and `citewalk embed` would give this corpus vectors"
    try:
        encoder = vectors.encoder()
    except StateError as error:
        raise StateError(f"The corpus has vectors, which go unused. {error}") from None
    vectors.nearest(encoder.encode("citation"), 1, snapshot.size)
    search = "an approximate index" if vectors.has_index else "exact search"
    return f"{snapshot.size:,} vectors with {search}, and the model in {model_folder()}"


def _models(snapshot: "Snapshot") -> str:
    """Each ranker answers one query, which also shows that its model has its features."""
    from citewalk.corpus.arrays import numbers
    from citewalk.fronts.python.engine import Engine

    engine, last = Engine(snapshot), numbers([snapshot.size - 1])
    for_seeds = engine.recommend(snapshot.ids.take(last), k=1).model
    for_sentences = engine.cite(
        f"Evidence on {snapshot.titles.take(last)[0][:200]} [?].", k=1
    ).model
    return f"{for_seeds} for seeds, {for_sentences} for sentences"
