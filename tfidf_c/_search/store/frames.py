"""Compressed sections: a list of zstd frames, and strings that share such frames."""

from __future__ import annotations

import threading
from array import array
from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from itertools import accumulate, compress
from typing import Any

import numpy as np
import zstandard
from numpy.typing import NDArray

from tfidf_c._base.lazy import cached_property
from tfidf_c._search.store.blobs import Blob, BlobWriter, damaged

Cached = Callable[[Hashable, Callable[[], tuple[Any, int]]], Any]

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


class StoredStrings:
    """One string for each of some ``rows``. ``strings[row]`` is what ``decode`` makes of it."""

    def __init__(
        self, frames: Frames, rows: int, cached: Cached, decode: Callable[[bytes], Any]
    ) -> None:
        self.frames, self._rows, self._cached, self._decode = frames, rows, cached, decode

    @cached_property
    def first_rows(self) -> memoryview:
        firsts = self.frames.table[1]
        as_array = np.asarray(firsts)
        if firsts[0] or firsts[-1] != self._rows or (as_array[1:] <= as_array[:-1]).any():
            raise damaged("a table of frames does not fit its rows")
        return firsts

    def items(self, frame: int) -> list[bytes]:
        items: list[bytes] = self.frames[frame].split(BETWEEN_ITEMS)
        if len(items) != self.first_rows[frame + 1] - self.first_rows[frame]:
            raise damaged("a frame does not fit its rows")
        return items

    def _sized_items(self, frame: int) -> tuple[list[bytes], int]:
        items = self.items(frame)
        return items, sum(map(len, items)) + _ITEM_BYTES * (len(items) + 4)

    def __getitem__(self, row: int) -> Any:
        firsts = self.first_rows
        frame = bisect_right(firsts, row) - 1
        item = self._cached(frame, partial(self._sized_items, frame))[row - firsts[frame]]
        try:
            return self._decode(item)
        except ValueError:
            raise damaged("a stored string is not sound") from None

    def chosen(self, mask: NDArray[np.bool_] | None) -> Iterator[Any]:
        """Go through the strings of some rows (None: all), past the cache."""
        firsts = self.first_rows
        for frame in range(len(self.frames)):
            kept = [True] if mask is None else mask[firsts[frame] : firsts[frame + 1]].tolist()
            if any(kept):
                items = self.items(frame)
                try:
                    decoded = list(map(self._decode, items if all(kept) else compress(items, kept)))
                except ValueError:
                    raise damaged("a stored string is not sound") from None
                yield from decoded


class FrameWriter:
    """Appends frames to a blob. Strings are gathered until they fill ``frame_size`` bytes."""

    def __init__(self, out: BlobWriter, frame_size: int = 0) -> None:
        self._out, self._frame_size = out, frame_size
        self._table = array("Q", [out.size, 0])
        self._waiting: list[bytes] = []

    def add_frame(self, frame: Any, items: int = 1) -> None:
        self._out.write(frame)
        self._table.extend([self._out.size, self._table[-1] + items])

    def add_strings(self, strings: list[bytes]) -> None:
        self._waiting += strings
        ends = list(
            accumulate(map(len, self._waiting), lambda end, size: end + size + 1, initial=0)
        )
        first = 0
        while (end := bisect_right(ends, ends[first] + self._frame_size)) < len(ends):
            self._add_joined(self._waiting[first:end])
            first = end
        del self._waiting[:first]

    def copy_strings(self, strings: StoredStrings, live: NDArray[np.bool_] | None) -> None:
        """Add the strings of some rows (None: all). A whole, full frame is not opened."""
        firsts = strings.first_rows
        for number in range(len(strings.frames)):
            first, end = firsts[number], firsts[number + 1]
            if live is not None and not live[first:end].all():
                self.add_strings(list(compress(strings.items(number), live[first:end].tolist())))
            elif 2 * _size_in(frame := strings.frames.raw(number)) < self._frame_size:
                self.add_strings(strings.items(number))
            else:
                self._flush()
                self.add_frame(frame, end - first)

    def finish(self) -> bytes:
        """Return the table, which is empty if there is no frame."""
        self._flush()
        return self._table.tobytes() if len(self._table) > 2 else b""

    def _flush(self) -> None:
        if self._waiting:
            self._add_joined(self._waiting)
            self._waiting = []

    def _add_joined(self, strings: list[bytes]) -> None:
        self.add_frame(compressed(BETWEEN_ITEMS.join(strings)), len(strings))
