"""The manifest, which says what a snapshot's files hold and whether they are whole."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from citewalk.core.errors import CorpusError

FORMAT_VERSION = 1
MANIFEST_NAME = "manifest.json"
REMEDY = "Import the corpus again to mend it."

Dtype = Literal["u1", "<i4", "<u4", "<u8", "<f4", "<f8"]


class ArrayFile(Struct, frozen=True):
    dtype: Dtype
    bytes: int
    sha256: str


class Manifest(Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    keyword_strategy: str
    files: dict[str, ArrayFile]

    @property
    def snapshot_id(self) -> str:
        """A digest of everything in the snapshot, so equal imports get equal names."""
        return hashlib.sha256(msgspec.json.encode(self, order="sorted")).hexdigest()[:16]

    def encode(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self, order="sorted")) + b"\n"


class _Versioned(Struct):
    format_version: int


def read_manifest(folder: Path) -> Manifest:
    """Read the manifest in a folder that is named after its snapshot."""
    path = folder / MANIFEST_NAME
    try:
        text = path.read_bytes()
        version = msgspec.json.decode(text, type=_Versioned).format_version
        if version > FORMAT_VERSION:
            raise CorpusError(
                f"Snapshot {folder.name} has format version {version}, which is newer than the "
                f"version {FORMAT_VERSION} that this citewalk reads. Upgrade citewalk."
            )
        manifest = msgspec.json.decode(text, type=Manifest)
    except OSError as error:
        raise CorpusError(f"Cannot read {path}: {error.strerror}. {REMEDY}") from None
    except (ValueError, RecursionError) as error:
        raise CorpusError(f"{path} is damaged or truncated ({error}). {REMEDY}") from None
    if manifest.snapshot_id != folder.name:
        raise CorpusError(f"{path} is damaged: it does not match the snapshot's name. {REMEDY}")
    return manifest


def find_damage(
    folder: Path,
    manifest: Manifest,
    *,
    checksums: bool,
    before_each: Callable[[], None] = lambda: None,
) -> list[str]:
    """What is wrong with each file. Sizes take constant time; checksums read everything.

    `before_each` may raise, to stop between two files.
    """
    faults = []
    for name, entry in manifest.files.items():
        before_each()
        if fault := _fault(folder / name, entry, checksums):
            faults.append(fault)
    return faults


def damage_error(snapshot_id: str, faults: list[str]) -> CorpusError:
    return CorpusError(f"Snapshot {snapshot_id} is damaged: {'; '.join(faults)}. {REMEDY}")


def _fault(path: Path, expected: ArrayFile, checksum: bool) -> str | None:
    try:
        size = path.stat().st_size
        if size != expected.bytes:
            change = "truncated" if size < expected.bytes else "too long"
            return f"{path.name} is {change} ({size:,} bytes, not {expected.bytes:,})"
        if checksum:
            with path.open("rb") as file:
                if hashlib.file_digest(file, "sha256").hexdigest() != expected.sha256:
                    return f"{path.name} does not match its checksum"
    except OSError as error:
        return f"{path.name} cannot be read ({error.strerror})"
    return None
