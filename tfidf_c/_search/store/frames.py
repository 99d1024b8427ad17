"""Compressed sections: a list of zstd frames, and strings that share such frames."""

from __future__ import annotations

import sys
import threading
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import compress, groupby, pairwise
from operator import itemgetter
from typing import Any

import numpy as np
import zstandard
from numpy.typing import NDArray

from tfidf_c._base.lazy import cached_property
from tfidf_c._native.strings import Strings
from tfidf_c._search.store.blobs import Blob, BlobWriter, damaged
from tfidf_c._search.store.cache import Cache

BETWEEN_ITEMS = b"\xf8"  # UTF-8 never holds it
_MOST_RATIO = 2**15  # that zstd can reach
_ITEM_BYTES = 64  # that Python takes for each, beside its contents


class _Codecs(threading.local):
    def __init__(self) -> None:
        self.compress = zstandard.ZstdCompressor(level=1).compress
        self.decompress = zstandard.ZstdDecompressor().decompress


_codecs = _Codecs()


def compressed(data: Any) -> bytes:
    return _codecs.compress(data)


def _size_in(frame: memoryview) -> int:
    try:
        if 0 <= (size := zstandard.frame_content_size(frame)) <= _MOST_RATIO * len(frame):
            return size
    except zstandard.ZstdError:
        pass
    raise damaged("a compressed frame has no sound size")


def decompressed(frame: memoryview) -> bytes:
    _size_in(frame)
    try:
        return _codecs.decompress(frame)
    except zstandard.ZstdError as error:
        raise damaged(str(error)) from None


class Frames(Sequence[bytes]):
    """A blob's frames, given the offset and size of their table. Nothing is cached."""

    def __init__(self, blob: Blob, table: Sequence[int]) -> None:
        self._blob, self._table_at = blob, table

    @cached_property
    def table(self) -> tuple[memoryview, memoryview]:
        """Each frame's offset, and how many items come before it; then the same for the end."""
        data = bytes(self._blob.read(*self._table_at)) or bytes(16)
        if len(data) % 16:
            raise damaged("a table of frames is cut short")
        pairs = memoryview(data).cast("Q")
        return pairs[::2], pairs[1::2]

    def __len__(self) -> int:
        return len(self.table[0]) - 1

    def __getitem__(self, number: Any) -> Any:
        return decompressed(self.raw(number))

    def raw(self, number: int) -> memoryview:
        offsets = self.table[0]
        return self._blob.read(offsets[number], offsets[number + 1] - offsets[number])


class StoredStrings(dict[int, Any]):
    """One string for each of some rows. ``strings[row]`` is what ``decode`` makes of it.

    As a dict it holds the rows that were read lately, which a hit then finds without a call.
    """

    def __init__(
        self, frames: Frames, rows: int, cache: Cache, decode: Callable[[bytes], Any]
    ) -> None:
        self.frames, self._rows, self._cache, self._decode = frames, rows, cache, decode
        self._cached = cache.scope()

    def __bool__(self) -> bool:
        return True

    @cached_property
    def first_rows(self) -> memoryview:
        firsts = self.frames.table[1]
        as_array = np.asarray(firsts)
        if firsts[0] or firsts[-1] != self._rows or (as_array[1:] <= as_array[:-1]).any():
            raise damaged("a table of frames does not fit its rows")
        return firsts

    def __missing__(self, row: int) -> Any:
        frame = bisect_right(self.first_rows, row) - 1
        item = self._cached(frame, partial(self._split, frame))[row - self.first_rows[frame]]
        [value] = self._decoded([item])
        if type(value) is str:  # which no one can change
            self._cache.lend(self, row, value, sys.getsizeof(value) + _ITEM_BYTES)
        return value

    def chosen(self, mask: NDArray[np.bool_] | None) -> Iterator[Any]:
        """Go through the strings of some rows (None: all), past the cache."""
        for frame in range(len(self.frames)):
            yield from self._decoded(self.encoded(frame, mask))

    def at(self, rows: NDArray[Any]) -> Iterator[Any]:
        """Go through the strings of some ascending rows, without a look at the other frames."""
        frames = np.asarray(self.first_rows).searchsorted(rows, "right") - 1
        places = rows - np.asarray(self.first_rows)[frames]
        for frame, some in groupby(
            zip(frames.tolist(), places.tolist(), strict=True), itemgetter(0)
        ):
            items = self._cached(frame, partial(self._split, frame))
            yield from self._decoded([items[place] for _, place in some])

    def undecoded(self, mask: NDArray[np.bool_] | None) -> Strings:
        """Return the strings of some rows (None: all) at once, with no Python object for each."""
        data = np.frombuffer(BETWEEN_ITEMS.join([*self.frames, b""]), np.uint8)
        ends = np.flatnonzero(data == BETWEEN_ITEMS[0])
        if len(ends) != self._rows:
            raise damaged("a frame does not fit its rows")
        offsets = np.append(0, ends - np.arange(len(ends))).astype(np.uint64)
        strings = Strings.checked(np.delete(data, ends), offsets)
        return strings if mask is None else strings.take(np.flatnonzero(mask))

    def encoded(self, frame: int, mask: NDArray[np.bool_] | None) -> list[bytes]:
        """Return a frame's strings for some rows (None: all)."""
        if mask is None:
            return self._split(frame)[0]
        kept = mask[self.first_rows[frame] : self.first_rows[frame + 1]]
        return list(compress(self._split(frame)[0], kept.tolist())) if kept.any() else []

    def _split(self, frame: int) -> tuple[list[bytes], int]:
        data = self.frames[frame]
        items = data.split(BETWEEN_ITEMS)
        if len(items) != self.first_rows[frame + 1] - self.first_rows[frame]:
            raise damaged("a frame does not fit its rows")
        return items, len(data) + _ITEM_BYTES * (len(items) + 4)

    def _decoded(self, items: list[bytes]) -> list[Any]:
        try:
            return list(map(self._decode, items))
        except ValueError:
            raise damaged("a stored string is not sound") from None


class FrameWriter:
    """Appends frames to a blob. Strings are gathered until they fill ``frame_size`` bytes."""

    def __init__(self, out: BlobWriter, frame_size: int = 0) -> None:
        self._out, self._frame_size = out, frame_size
        self._table = array("Q", [out.size, 0])
        self._waiting = b""  # strings, each with BETWEEN_ITEMS after it

    def add_frame(self, frame: Any, items: int = 1) -> None:
        self._out.write(frame)
        self._table.extend([self._out.size, self._table[-1] + items])

    def add_strings(self, joined: Any) -> None:
        """Take one or more strings, with ``BETWEEN_ITEMS`` between them."""
        self._waiting = b"".join([self._waiting, joined, BETWEEN_ITEMS])
        self._cut(self._frame_size)

    def copy_strings(self, strings: StoredStrings, live: NDArray[np.bool_] | None) -> None:
        """Add the strings of some rows (None: all). A whole, full frame is not opened."""
        for number, (first, end) in enumerate(pairwise(strings.first_rows)):
            frame = strings.frames.raw(number)
            if (live is None or live[first:end].all()) and 2 * _size_in(frame) > self._frame_size:
                self._cut(len(self._waiting) - 1)
                self.add_frame(frame, end - first)
            elif kept := strings.encoded(number, live):
                self.add_strings(BETWEEN_ITEMS.join(kept))

    def finish(self) -> bytes:
        """Return the table, which is empty if there is no frame."""
        self._cut(len(self._waiting) - 1)
        return self._table.tobytes() if len(self._table) > 2 else b""

    def _cut(self, size: int) -> None:
        """Write what is waiting, as long as it makes frames of at least that size."""
        waiting, start = self._waiting, 0
        while (end := waiting.find(BETWEEN_ITEMS, start + size)) >= 0:
            items = waiting.count(BETWEEN_ITEMS, start, end) + 1
            self.add_frame(compressed(waiting[start:end]), items)
            start = end + 1
        self._waiting = waiting[start:]
