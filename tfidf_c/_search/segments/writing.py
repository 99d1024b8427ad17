"""Laying out a segment's sections in a blob. docs/index-format.md describes them."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfidf_c._native.segment import DictionaryWriter, Listed, Written
from tfidf_c._native.strings import PADDING, Strings
from tfidf_c._search.metadata import MetadataWriter
from tfidf_c._search.segments.ids import Ids, are_rising, as_keys
from tfidf_c._search.segments.segment import Segment
from tfidf_c._search.settings import IndexSettings
from tfidf_c._search.store import blobs
from tfidf_c._search.store.blobs import Appender, BlobWriter, Reference
from tfidf_c._search.store.cache import Cache
from tfidf_c._search.store.frames import BETWEEN_ITEMS, FrameWriter

# Lengths take one byte each if the rows that it cannot hold have at most this share of the words.
# Their lengths are slower to look up.
_LONG_SHARE = 1 / 32


def narrowed(numbers: NDArray[Any]) -> NDArray[Any]:
    return numbers.astype(np.min_scalar_type(int(numbers.max())))


class SegmentWriter:
    """Takes the sections in any order, but one at a time. Without a file, it writes to memory."""

    def __init__(self, settings: IndexSettings, cache: Cache, out: Appender | None = None) -> None:
        self.settings, self._cache = settings, cache
        self._out = BlobWriter(out)
        self._sections: dict[str, tuple[int, int]] = {}
        self._held: dict[str, bytes] = {}  # the sections that go last, to be read at once
        self._first_id: int | None = 0
        self.rows = self._total_length = 0
        self._ranges: list[Written] = []  # of the dictionary in hand, without their data

    @property
    def size(self) -> int:
        """About the bytes so far."""
        return self._out.size

    def add_range(self, writer: DictionaryWriter) -> Strings | None:
        """Take the next keys of a dictionary, and return the terms that a merge dropped."""
        written = writer.written()
        if self._out.size:
            written.blocks[:, 2] += np.uint64(self._out.size)
        self._out.write(written.data)
        self._ranges.append(written._replace(data=None))
        return written.dropped

    def end_dictionary(self, name: str) -> None:
        data_end, keys = self._out.size, 0
        ranges, self._ranges = self._ranges, []
        for each in ranges:
            each.blocks[:, :2] += np.array([keys, self._out.size], np.uint64)
            self._out.write(each.entries)
            keys += len(each.keys)
        if count := sum(len(each.blocks) for each in ranges):
            head, last = (
                np.array(each, np.uint64) for each in (count, [keys, self._out.size, data_end])
            )
            blocks = [head, *(each.blocks for each in ranges), last]
            parts = *(each.tobytes() for each in blocks), *(each.keys for each in ranges)
            self._held[name] = b"".join(parts)

    def postings(self, name: str, listing: Any) -> NDArray[np.uint32]:
        """Write a whole dictionary of postings, and return each document's sizes."""
        is_terms = name == "terms"
        writer = DictionaryWriter(self.settings.layout) if is_terms else DictionaryWriter()
        sizes = writer.invert(listing, self.settings.weights if is_terms else [1])
        self.add_range(writer)
        self.end_dictionary(name)
        return sizes

    def words(self, words: Strings, stems: Strings) -> None:
        writer = DictionaryWriter()
        writer.words(words, stems)
        self.add_range(writer)
        self.end_dictionary("words")

    def sizes(self, sizes: NDArray[np.uint32]) -> None:
        lengths = sizes[:, 0]
        self.rows, self._total_length = len(sizes), int(lengths.sum(dtype=np.uint64))
        rows = (lengths > 255).nonzero()[0]
        if len(rows) and lengths[rows].sum(dtype=np.uint64) <= _LONG_SHARE * self._total_length:
            self._held["long_rows"] = np.column_stack([rows, lengths[rows]]).astype("u4").tobytes()
            lengths = lengths.clip(max=255)
        self._held["lengths"] = narrowed(lengths).tobytes()
        if self.settings.needs_largest_counts:
            self._held["largest_counts"] = narrowed(sizes[:, 1]).tobytes()

    def ids(self, ids: Ids) -> None:
        """Without this call, each id is its row."""
        if isinstance(ids, Strings):
            self._first_id = None
            with self.frames("names") as frames:
                frames.add_strings(
                    np.insert(ids.data, ids.offsets[1:-1].view(np.int64), BETWEEN_ITEMS[0])
                )
        else:
            self._first_id, rising = int(ids.min()), are_rising(ids)
            if not rising or int(ids[-1]) - self._first_id >= len(ids):
                self._section("numbers", narrowed((ids - ids.min()).view(np.uint64)).tobytes())
            if rising:
                return
        places = np.arange(len(ids) + 1)
        self.postings("ids", Listed(as_keys(ids), places, places[:-1]))

    @contextmanager
    def metadata(self) -> Iterator[MetadataWriter]:
        with self.frames("metadata") as frames:
            yield (writer := MetadataWriter(frames))
            writer.finish()

    @contextmanager
    def frames(self, name: str) -> Iterator[FrameWriter]:
        frames = FrameWriter(self._out)
        yield frames
        if table := frames.finish():
            self._section(name, table)

    def finish(self, stale_words: bool = False) -> Segment:
        self._align()
        start, held = self._out.size, bytearray()
        for name, data in sorted(self._held.items()):
            self._sections[name] = start + len(held), len(data)
            held += data
            held += bytes(-len(held) % 8)
        held += PADDING
        self._out.write(held)
        described = {
            "rows": self.rows,
            "length": self._total_length,
            "sections": self._sections,
            "held": (start, len(held), blobs.checksum(held)),
            "first_id": self._first_id,
            "stale_words": stale_words,
        }
        text = json.dumps(described).encode()
        description = Reference(self._out.size, len(text), blobs.checksum(text))
        self._out.write(text)
        return Segment(self._out.finish(), description, self.settings, self._cache, described)

    def _section(self, name: str, data: bytes) -> None:
        self._align()
        self._sections[name] = self._out.size, len(data)
        self._out.write(data)

    def _align(self) -> None:
        """So that numbers can be used in place."""
        self._out.write(bytes(-self._out.size % 8))
