"""Texts that C reads where they lie: in Python's strings, or in an Arrow column's buffers."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import nullcontext
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfidf_c._base import threads
from tfidf_c._native._objects import items_at, string_sources
from tfidf_c._native.base import empty, ffi, lib, pointer
from tfidf_c._native.text import SEPARATOR

Utf8 = bytes | NDArray[np.uint8]

SOURCE = np.dtype([("start", np.uintp), ("length", np.uint32), ("encoding", np.uint32)])

_NOT_UTF8 = 2**64 - 1
_LARGEST_SCRATCH = 2**23  # bytes: only a huge text takes more, and that is not kept
_HUGE_PAGE_FROM = 2**18 + 2**12  # bytes: more than a call on a few texts takes
_SHARED_COPY = 2**22  # bytes


def copy_end_to_end(pieces: list[Any], target: Any) -> None:
    """Fill a buffer from others, without the GIL, and a large one on all threads."""
    to = ffi.from_buffer(target, require_writable=True)
    sources = list(map(ffi.from_buffer, pieces))
    *starts, size = accumulate(map(len, sources), initial=0)
    assert size == len(to)
    copies = [(to + at, each, len(each)) for at, each in zip(starts, sources, strict=True)]
    with threads.alone() if size < _SHARED_COPY else nullcontext():
        threads.run(lambda copy: lib.tfidf_copy(*copy), copies)


class Scratch:
    """Memory for one chunk after another. malloc would hand it back to the system in between."""

    def __init__(self) -> None:
        self._kept: dict[str, NDArray[np.uint8]] = {}

    def take(self, use: str, size: int) -> NDArray[np.uint8]:
        if size > _LARGEST_SCRATCH:
            return empty(size, np.uint8)
        if use not in self._kept or len(self._kept[use]) < size:
            least = lib.TFIDF_LARGE_BLOCK if size > _HUGE_PAGE_FROM else 0
            self._kept[use] = empty(max(size + size // 2, least), np.uint8)
        return self._kept[use]

    def for_code_points(self, size: int) -> tuple[int, object]:
        room = self.take("code points", size)
        return int(ffi.cast("uintptr_t", pointer(room))), room


class Sources:
    """Some rows. ``owner`` keeps their texts alive."""

    def __init__(
        self, items: NDArray[Any], owner: object, trusted: bool = False, texts_in_row: int = 1
    ) -> None:
        self.items = items
        self.owner = owner
        self._trusted, self._texts_in_row = trusted, texts_in_row

    @classmethod
    def of(
        cls,
        rows: Iterable[Any],
        first_row: int,
        text_of: Callable[[Any, int], str],
        scratch: Scratch,
    ) -> Sources:
        items, owner = string_sources(rows, first_row, text_of, scratch.for_code_points)
        return cls(np.frombuffer(items, SOURCE), owner, trusted=True)

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, rows: slice | NDArray[np.intp]) -> Sources:
        items = np.ascontiguousarray(self.items[rows])
        return Sources(items, self.owner, self._trusted, self._texts_in_row)

    def missing(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.items["encoding"] == lib.TFIDF_MISSING)

    def gathered(self, first_row: int, scratch: Scratch) -> NDArray[np.uint8]:
        """Return the texts as UTF-8, with ``SEPARATOR`` between them. A missing one is empty."""
        sources = ffi.from_buffer("tfidf_source[]", self.items), len(self.items)
        out = scratch.take("UTF-8", lib.tfidf_gather_room(*sources))
        size = lib.tfidf_gather(*sources, SEPARATOR[0], not self._trusted, pointer(out))
        if size != _NOT_UTF8:
            return out[:size]
        if len(self) > 1:  # find the row by halves
            self[: len(self) // 2].gathered(first_row, scratch)
            self[len(self) // 2 :].gathered(first_row + len(self) // 2, scratch)
        row = first_row // self._texts_in_row
        raise ValueError(f"row {row} is not valid UTF-8: decode its bytes first")


def rows_at(rows: list[Any] | Sources, places: NDArray[np.int64]) -> list[Any] | Sources:
    return rows[places] if isinstance(rows, Sources) else items_at(rows, places.tobytes())
