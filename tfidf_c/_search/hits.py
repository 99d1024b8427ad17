"""From the rows that a search found to what the user gets."""

from __future__ import annotations

from collections.abc import Sequence
from operator import getitem
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfidf_c._matches import Matches
from tfidf_c._native.search import Searcher
from tfidf_c._search.parts import Batch

_FIRST_ROOM = 2**24  # hits: the most that a batch search sets aside before it has found them


class Found(NamedTuple):
    """The hits of a run of queries."""

    per_query: NDArray[np.int64]
    ids: NDArray[Any]
    scores: NDArray[np.float64]


class HitMaker:
    """Reads a searcher's hits, in the ids, texts and metadata of some batches."""

    def __init__(self, batches: Sequence[Batch]) -> None:
        self._text_ids = [batch.ids.by_row for batch in batches if batch.ids.numbers is None]
        texts = [batch.texts.by_row if batch.texts else None for batch in batches]
        metadata = [batch.metadata.by_row if batch.metadata else None for batch in batches]
        self.stored = self._text_ids or None, texts, metadata
        self.id_dtype = np.dtype(object if self._text_ids else np.int64)

    def found(self, searcher: Searcher, queries: int) -> Found:
        if self._text_ids:
            parts, rows = searcher.places()
            by_hit = map(self._text_ids.__getitem__, parts)
            ids = np.fromiter(map(getitem, by_hit, rows), object, len(rows))
        else:
            ids = searcher.numbers()
        return Found(searcher.per_query(queries), ids, searcher.scores())


class Gathering:
    """Hits on their way into one ``Matches``. Each run's arrays can then serve the next run."""

    def __init__(self, id_dtype: np.dtype[Any], most: int) -> None:
        # Numbers take no memory until they are written, but objects do.
        room = 0 if id_dtype.hasobject else min(most, _FIRST_ROOM)
        self._arrays = np.empty(room, np.int64), np.empty(room, id_dtype), np.empty(room)
        self._hits = self.queries = 0

    def add(self, found: Found) -> None:
        left = np.arange(self.queries, self.queries + len(found.per_query)).repeat(found.per_query)
        end = self._hits + len(left)
        for array, more in zip(self._arrays, (left, found.ids, found.scores), strict=True):
            if end > len(array):
                array.resize(end + end // 2, refcheck=False)
            array[self._hits : end] = more
        self._hits = end
        self.queries += len(found.per_query)

    def matches(self) -> Matches:
        for array in self._arrays:
            array.resize(self._hits, refcheck=False)
        return Matches(*self._arrays, shape=(self.queries, None))
