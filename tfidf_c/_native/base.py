"""Statuses, ownership, array pointers and the CPU path."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tfidf_c._base.errors import FormatError
from tfidf_c._native._core import ffi as ffi
from tfidf_c._native._core import lib as lib

CData = Any

# Hash tables are seeded per process, so no text can be written to collide in them.
SEED = int.from_bytes(os.urandom(8), "little")

_NUMPY_SERVES_FROM = 2**23  # bytes: it puts most of such an array on huge pages itself

_C_ARRAYS = {
    np.dtype(name): ffi.typeof(f"{c_type}[]")
    for name, c_type in {
        "bool": "bool",
        "float32": "float",
        "float64": "double",
        **{
            f"{sign}int{bits}": f"{sign}int{bits}_t"
            for sign in ("", "u")
            for bits in (8, 16, 32, 64)
        },
    }.items()
}


# cffi would work out each function when it is first called, which takes several times as long.
vars(lib)


def pointer_type(struct: str) -> Any:
    """Return the type for ``ffi.new`` of a struct, worked out once and for all."""
    return ffi.typeof(ffi.new(f"{struct} *", {}))


def check(status: int) -> None:
    """Raise the exception that a C status stands for."""
    if status == lib.TFIDF_OK:
        return
    if status == lib.TFIDF_NO_MEMORY:
        raise MemoryError("tfidf-c ran out of memory")
    if status == lib.TFIDF_DAMAGED:
        raise FormatError("the file is damaged: its contents contradict each other")
    raise ValueError(
        "the input is past a limit of tfidf-c: 2**31 - 1 documents or distinct terms, "
        "or 2**31 - 1 bytes or terms in one analysed document"
    )


def owned(made: CData, free: Callable[[CData], None]) -> CData:
    """Give a new C object its owner: it is freed when the result is."""
    if made == ffi.NULL:
        check(lib.TFIDF_NO_MEMORY)
    return ffi.gc(made, free)


def empty_bytes(size: int) -> NDArray[np.uint8]:
    """Large ones lie on huge pages, which are quicker to fill and to read at random."""
    if size < lib.TFIDF_LARGE_BLOCK:
        return np.empty(size, np.uint8)
    block = owned(lib.tfidf_alloc(size, 1), lib.tfidf_free)
    return np.frombuffer(ffi.buffer(block, size), np.uint8)


def pointer(array: NDArray[Any] | None) -> CData:
    """Point to a contiguous array's items (NULL for None).

    The result keeps the array alive. A struct field that it is stored in does not.
    """
    return ffi.NULL if array is None else ffi.from_buffer(_C_ARRAYS[array.dtype], array)


def empty(count: int, dtype: DTypeLike) -> NDArray[Any]:
    """Like ``np.empty``, but on huge pages, which are far quicker to fault in."""
    size = count * np.dtype(dtype).itemsize
    is_mid_sized = lib.TFIDF_LARGE_BLOCK <= size < _NUMPY_SERVES_FROM
    return np.frombuffer(empty_bytes(size).data, dtype) if is_mid_sized else np.empty(count, dtype)


def copied(items: CData, count: int, dtype: type[np.generic]) -> NDArray[Any]:
    """Return a copy of C memory as an array."""
    array = np.empty(count, dtype)
    if count:
        ffi.memmove(array, items, array.nbytes)
    return array


def use_vectors(wanted: bool) -> bool:
    """Choose the vector kernels or the portable ones, and return whether vectors are in use."""
    return bool(lib.tfidf_use_vectors(wanted))


use_vectors(os.environ.get("TFIDF_C_SIMD", "").lower() != "scalar")
