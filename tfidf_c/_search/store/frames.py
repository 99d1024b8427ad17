"""Compressed sections: numbered items of bytes, which share small zstd frames."""

from __future__ import annotations

import sys
import threading
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import compress, groupby
from operator import itemgetter
from typing import Any

import numpy as np
import zstandard
from numpy.typing import NDArray

from tfidf_c._base.lazy import cached_property
from tfidf_c._native.strings import Strings
from tfidf_c._search.store.blobs import Blob, BlobWriter, damaged
from tfidf_c._search.store.cache import OBJECT_BYTES, Cache, Shelf

BETWEEN_ITEMS = b"\xf8"  # UTF-8 never holds it
# A frame is full at either. A larger one compresses better, and costs more to read for one hit.
FRAME_BYTES = 2**12
FRAME_ITEMS = 64
_RECENT_FRAMES = 8  # are held beside the cache, for reading rows in turn
_FEW_FRAMES = 16  # a merge cuts so few anew, or small commits would leave many half full
_UNPACKED = 3  # about how many times its blob's size a segment's texts take
_MOST_RATIO = 2**15  # that zstd can reach
_SAMPLE = 128  # points: enough to tell a share to within a tenth
_NO_TABLE = (memoryview(bytes(8)).cast("q"),) * 2


class _Codecs(threading.local):
    def __init__(self) -> None:
        self.compress = zstandard.ZstdCompressor(level=1).compress
        self.decompress = zstandard.ZstdDecompressor().decompress


_codecs = _Codecs()


def compressed(data: Any) -> bytes:
    return _codecs.compress(data)


def decompressed(frame: memoryview) -> bytes:
    try:
        if 0 <= zstandard.frame_content_size(frame) <= _MOST_RATIO * len(frame):
            return _codecs.decompress(frame)
    except zstandard.ZstdError:
        pass
    raise damaged("a compressed frame is not sound")


def sampled(edges: Any) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Spread points over the spans between rising edges: return their spans, and how far along."""
    import random  # slow to import, and seldom needed

    edges, draw = np.asarray(edges, float), random.Random(0).random
    points = np.array([(each + draw()) / _SAMPLE for each in range(_SAMPLE)])
    places = np.interp(edges[0] + points * (edges[-1] - edges[0]), edges, range(len(edges)))
    spans = places.astype(np.intp).clip(max=len(edges) - 2)
    return spans, places - spans


class Frames:
    """A blob's items, given the offset and size of their frames' table."""

    def __init__(self, blob: Blob, table: Sequence[int], cache: Cache) -> None:
        self.blob, self.cache, self._kept = blob, cache, Shelf(cache)
        self._table_at = table
        self._recent: dict[int, list[bytes]] = {}

    @cached_property
    def table(self) -> tuple[memoryview, memoryview]:
        """Each frame's offset, and how many items come before it; then the same for the end."""
        if not self._table_at[1]:
            return _NO_TABLE
        data = self.blob.read(*self._table_at)
        pairs = np.frombuffer(data, np.int64, len(data) // 16 * 2).reshape(-1, 2)
        if len(data) % 16 or pairs[0, 1] or (pairs[1:] <= pairs[:-1]).any():
            raise damaged("a table of frames is out of order")
        numbers = data.cast("q")
        return numbers[::2], numbers[1::2]

    @property
    def items(self) -> int:
        return self.table[1][-1]

    @property
    def size(self) -> int:
        """In the blob, with the table."""
        return self.table[0][-1] - self.table[0][0] + self._table_at[1]

    def frame_of(self, item: int) -> int:
        firsts = self.table[1]
        if not 0 <= item < firsts[-1]:
            raise damaged("it refers to an item that it does not have")
        return bisect_right(firsts, item) - 1

    def read(self, frame: int) -> bytes:
        offsets = self.table[0]
        return decompressed(self.blob.read(offsets[frame], offsets[frame + 1] - offsets[frame]))

    def split(self, frame: int) -> list[bytes]:
        items = self.read(frame).split(BETWEEN_ITEMS)
        if len(items) != self.table[1][frame + 1] - self.table[1][frame]:
            raise damaged("a frame does not fit its table")
        return items

    def item(self, number: int, keep: bool = False) -> bytes:
        """Return an item. To ``keep`` its frame is for when its neighbours will be wanted."""
        frame = self.frame_of(number)
        items = self._kept(frame, self._sized, frame) if keep else self._recently(frame)
        return items[number - self.table[1][frame]]

    def _recently(self, frame: int) -> list[bytes]:
        if (items := self._recent.get(frame)) is None:
            items = self.split(frame)
            if len(self._recent) >= _RECENT_FRAMES:
                self._recent.clear()
            if len(items) > 1:  # and so not large
                self._recent[frame] = items
        return items

    def _sized(self, frame: int) -> tuple[list[bytes], int]:
        items = self.split(frame)
        return items, sum(map(len, items)) + OBJECT_BYTES * len(items)

    def between(self, first: int, end: int) -> list[bytes]:
        """Return one or more neighbouring items."""
        start, items = self.frame_of(first), []
        for frame in range(start, self.frame_of(end - 1) + 1):
            items += self.split(frame)
        skipped = self.table[1][start]
        return items[first - skipped : end - skipped]

    def sample(self) -> list[int]:
        """Return some items, each about as often as it has bytes in the blob."""
        offsets, firsts = self.table
        items = []
        for frame, along in zip(*(each.tolist() for each in sampled(offsets)), strict=True):
            place = 0
            if firsts[frame + 1] - firsts[frame] > 1:
                data = self.read(frame)
                place = data.count(BETWEEN_ITEMS, 0, int(along * len(data)))
            items.append(min(firsts[frame] + place, firsts[frame + 1] - 1))
        return items


class StoredStrings(Shelf):
    """One item for each of some rows. ``strings[row]`` is what ``decode`` makes of it.

    If they are ``short``, and so are read by the thousand, or all would fit, their frames are
    cached too.
    """

    def __init__(
        self, frames: Frames, rows: int, decode: Callable[[bytes], Any], short: bool
    ) -> None:
        super().__init__(frames.cache)
        self._frames, self._rows, self._decode, self._short = frames, rows, decode, short

    def __bool__(self) -> bool:
        return True

    @cached_property
    def frames(self) -> Frames:
        if self._frames.items != self._rows:
            raise damaged("a table of frames does not fit its rows")
        return self._frames

    def __missing__(self, row: int) -> Any:
        found = self._old.get(row) or self._read(row)
        return self.keep(row, found) if type(found[0]) is str else found[0]  # a dict may be changed

    def _read(self, row: int) -> tuple[Any, int]:
        keep = self._short or _UNPACKED * self._frames.blob.size < self._frames.cache.room
        value = self._decoded(self.frames.item(row, keep))
        return value, sys.getsizeof(value)

    def take(self, rows: NDArray[Any]) -> Iterator[Any]:
        """Go through the strings of any rows. For many, all are unpacked, if the cache has room."""
        is_few = len(rows) * FRAME_ITEMS < self._rows
        if is_few or self._unpacked_size > self._frames.cache.room // 2:
            return map(self.__getitem__, rows.tolist())
        whole: Strings = self("whole", lambda: (self.undecoded(None), self._unpacked_size))
        return iter(whole.take(rows).tolist())

    @cached_property
    def _unpacked_size(self) -> int:
        frames = range(len(self.frames.table[0]) - 1)
        return sum(len(self.frames.read(frame)) for frame in frames) + 8 * self._rows

    def at(self, rows: NDArray[Any]) -> Iterator[Any]:
        """Go through the strings of some ascending rows, past the cache."""
        firsts = np.asarray(self.frames.table[1])
        frames = firsts.searchsorted(rows, "right") - 1
        places = zip(frames.tolist(), (rows - firsts[frames]).tolist(), strict=True)
        for frame, some in groupby(places, itemgetter(0)):
            items = self.frames.split(frame)
            yield from [self._decoded(items[place]) for _, place in some]

    def chosen(self, mask: NDArray[np.bool_] | None) -> Iterator[Any]:
        """Go through the strings of some rows (None: all), past the cache."""
        return self.at(np.arange(self._rows) if mask is None else np.flatnonzero(mask))

    def undecoded(self, mask: NDArray[np.bool_] | None) -> Strings:
        """Return the strings of some rows (None: all) at once, with no Python object for each."""
        frames = map(self.frames.read, range(len(self.frames.table[0]) - 1))
        data = np.frombuffer(BETWEEN_ITEMS.join([*frames, b""]), np.uint8)
        ends = np.flatnonzero(data == BETWEEN_ITEMS[0])
        if len(ends) != self._rows:
            raise damaged("a frame does not fit its table")
        offsets = np.append(0, ends - np.arange(len(ends))).astype(np.uint64)
        strings = Strings.checked(np.delete(data, ends), offsets)
        return strings if mask is None else strings.take(np.flatnonzero(mask))

    def _decoded(self, item: bytes) -> Any:
        try:
            return self._decode(item)
        except ValueError:
            raise damaged("a stored string is not sound") from None


class FrameWriter:
    """Appends items to a blob."""

    def __init__(self, out: BlobWriter) -> None:
        self._out = out
        self._table = array("q", [out.size, 0])
        self._waiting = b""  # items, each with BETWEEN_ITEMS after it

    def add_strings(self, joined: Any) -> None:
        """Take one or more items, with ``BETWEEN_ITEMS`` between them."""
        waiting = b"".join([self._waiting, joined, BETWEEN_ITEMS])
        ends = (np.frombuffer(waiting, np.uint8) == BETWEEN_ITEMS[0]).nonzero()[0].data
        first = start = 0
        while (
            last := min(bisect_left(ends, start + FRAME_BYTES, first), first + FRAME_ITEMS - 1)
        ) < len(ends):
            if last > first and ends[last] - start > 2 * FRAME_BYTES:
                last -= 1  # or reading a small item would mean reading a large one
            self._add(waiting[start : ends[last]], last + 1 - first)
            first, start = last + 1, ends[last] + 1
        self._waiting = waiting[start:]

    def add_alone(self, item: bytes) -> None:
        """Give an item a frame of its own, in which it may hold any byte."""
        self._flush()
        self._add(item, 1)

    def copy(self, source: Frames, first: int, end: int) -> None:
        """Add some frames, unopened."""
        self._flush()
        offsets, firsts = (np.asarray(each)[first : end + 1] for each in source.table)
        moved = offsets - offsets[0] + self._out.size, firsts - firsts[0] + self._table[-1]
        self._out.copy(source.blob, int(offsets[0]), int(offsets[-1]))
        self._table.frombytes(np.column_stack(moved)[1:].tobytes())

    def copy_strings(self, strings: StoredStrings, live: NDArray[np.bool_] | None) -> None:
        """Add the strings of some rows (None: all). Only the frames that change are opened."""
        source, copied = strings.frames, 0
        firsts = source.table[1]
        stays = np.full(len(firsts) - 1, len(firsts) > _FEW_FRAMES)
        stays[-1] = False  # which has room for more
        if live is not None:
            stays &= np.logical_and.reduceat(live, np.asarray(firsts)[:-1])
        for frame in np.flatnonzero(~stays).tolist():
            if copied < frame:
                self.copy(source, copied, frame)
            copied = frame + 1
            if live is None:
                self.add_strings(BETWEEN_ITEMS.join(source.split(frame)))
            elif any(kept := live[firsts[frame] : firsts[frame + 1]].tolist()):
                self.add_strings(BETWEEN_ITEMS.join(compress(source.split(frame), kept)))

    def finish(self) -> bytes:
        """Return the table, which is empty if there is no frame."""
        self._flush()
        return self._table.tobytes() if len(self._table) > 2 else b""

    def _flush(self) -> None:
        if waiting := self._waiting:
            self._add(waiting[:-1], waiting.count(BETWEEN_ITEMS))
        self._waiting = b""

    def _add(self, data: bytes, items: int) -> None:
        self._out.write(compressed(data))
        self._table.extend([self._out.size, self._table[-1] + items])
