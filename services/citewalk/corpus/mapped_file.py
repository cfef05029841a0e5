"""Memory-maps a file without keeping a descriptor open.

Python's `mmap` keeps one for each file until 3.13, and a snapshot has 85 files or more.
"""

import ctypes
import mmap
import os
import weakref
from ctypes import c_int, c_long, c_size_t, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

_libc = ctypes.CDLL(None, use_errno=True)
_libc.mmap.argtypes = (c_void_p, c_size_t, c_int, c_int, c_int, c_long)
_libc.mmap.restype = c_void_p
_libc.munmap.argtypes = (c_void_p, c_size_t)
_libc.madvise.argtypes = (c_void_p, c_size_t, c_int)
_MAP_FAILED = c_void_p(-1).value


class _Mapping:
    """Read-only pages, which are unmapped when the last array that uses them is freed."""

    def __init__(self, address: int, size: int) -> None:
        self.__array_interface__ = {
            "version": 3,
            "shape": (size,),
            "typestr": "|u1",
            "data": (address, True),
        }
        # Not at exit, when other threads may still be reading.
        weakref.finalize(self, _libc.munmap, address, size).atexit = False


def map_file(path: Path, dtype: str, *, huge_pages: bool = False) -> NDArray[Any]:
    """The file as a read-only array. `huge_pages` asks for them where the system has them."""
    with path.open("rb") as file:
        if not (size := os.fstat(file.fileno()).st_size):
            return np.empty(0, dtype)
        address = _libc.mmap(None, size, mmap.PROT_READ, mmap.MAP_SHARED, file.fileno(), 0)
        if address == _MAP_FAILED:
            raise OSError(number := ctypes.get_errno(), os.strerror(number))
    if huge_pages and hasattr(mmap, "MADV_HUGEPAGE"):
        _libc.madvise(address, size, mmap.MADV_HUGEPAGE)
    return np.asarray(_Mapping(address, size)).view(dtype)
