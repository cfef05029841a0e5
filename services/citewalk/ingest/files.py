"""Opens a user's file, plain or gzipped, and reads its lines within the size limit."""

import gzip
import io
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from citewalk.core import limits
from citewalk.core.errors import InvalidInputError
from citewalk.core.progress import Progress
from citewalk.text.decoding import decode_stream

BLOCK_CHARACTERS = 16 << 20
# filetype 1.2 knows no Parquet, and misses a gzip file that is cut short after two bytes.
_SIGNATURES = {"gzip": (b"\x1f\x8b", 0), "parquet": (b"PAR1", 0), "tar": (b"ustar", 257)}


def has_signature(head: bytes, kind: Literal["gzip", "parquet", "tar"]) -> bool:
    return head.startswith(*_SIGNATURES[kind])


@contextmanager
def opened(path: Path) -> Iterator[tuple[IO[bytes], Callable[[], float | None]]]:
    """The file's uncompressed content, and a function that gives the share read so far."""
    try:
        with path.open("rb") as file:
            size = path.stat().st_size if file.seekable() else 0
            content = gzip.GzipFile(fileobj=file) if has_signature(file.peek(2), "gzip") else file
            yield content, lambda: file.tell() / size if size else None  # type: ignore[misc]
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InvalidInputError(f"{path} is a truncated or damaged gzip file ({error}).") from None
    except OSError as error:
        raise InvalidInputError(f"Cannot read {path}: {error.strerror}.") from None


def decode_head(head: bytes) -> str:
    """The start of a file as text, for recognising its format. It may end within a character."""
    return decode_stream(io.BytesIO(head)).read()


def bounded_lines(text: IO[str]) -> Iterator[str]:
    """The lines of the text. One over the limit raises `InvalidInputError`."""
    for number, line in enumerate(iter(lambda: text.readline(limits.LINE_CHARACTERS + 2), ""), 1):
        if len(line) > limits.LINE_CHARACTERS + 1:
            raise InvalidInputError(
                f"{text.name} line {number} is longer than {limits.LINE_CHARACTERS:,} characters."
            )
        yield line


def line_blocks(path: Path, progress: Progress) -> Iterator[pa.Table]:
    """The file as tables of `line` numbers and `raw` bytes, which need not be valid UTF-8."""
    with opened(path) as (content, share_read):
        text = decode_stream(content)
        first_line = 1
        while block := text.read(BLOCK_CHARACTERS):
            block += text.readline(limits.LINE_CHARACTERS + 1)
            whole = block.removesuffix("\n")
            if len(whole) - whole.rfind("\n") - 1 > limits.LINE_CHARACTERS:
                line = first_line + whole.count("\n")
                raise InvalidInputError(
                    f"{path} line {line} is longer than {limits.LINE_CHARACTERS:,} characters. "
                    "Put one record on each line."
                )
            encoded = pa.array([whole.encode(errors="surrogateescape")], pa.binary())
            lines = pc.split_pattern(encoded, b"\n").flatten()
            yield pa.table({"line": np.arange(len(lines)) + first_line, "raw": lines})
            first_line += len(lines)
            progress(f"Reading {path.name}", share_read())
