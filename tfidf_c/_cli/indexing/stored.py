"""What an index held before an update, for thousands of ids at a time."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

import tfidf_c
from tfidf_c._native.strings import Strings
from tfidf_c._search import snapshot_of

if TYPE_CHECKING:
    from tfidf_c._search.segments.segment import Segment

Entry = tuple[Any, dict[str, Any]]  # a text and its metadata

DENSE = 32  # decoding so many rows' metadata together costs about as much as one row's alone


class Stored:
    def __init__(self, index: tfidf_c.Index) -> None:
        self._segments = snapshot_of(index).segments
        self._records = lru_cache(2)(lambda chunk: chunk.records())

    def of(self, ids: list[str]) -> dict[Any, Entry]:
        found: dict[Any, Entry] = {}
        wanted = Strings.of(ids)
        for segment in self._segments:
            if segment.names and len(rows := np.sort(segment.rows_of(wanted))):
                texts = segment.texts.at(rows) if segment.texts else [None] * len(rows)
                entries = zip(texts, self._metadata(segment, rows), strict=True)
                found.update(zip(segment.names.at(rows), entries, strict=True))
        return found

    def _metadata(self, segment: Segment, rows: Any) -> Iterator[dict[str, Any]]:
        columns = segment.metadata
        if not columns.chunks:
            yield from ({} for _ in rows)
        by_chunk = np.split(rows, rows.searchsorted(columns.first_rows[1:-1]))
        for first, chunk, some in zip(columns.first_rows, columns.chunks, by_chunk, strict=False):
            is_dense = len(some) * DENSE >= chunk.rows
            record = self._records(chunk).__getitem__ if is_dense else chunk.record
            yield from map(record, (some - first).tolist())
