"""From the rows that a search found to what the user gets."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfidf_c._matches import Matches
from tfidf_c._native.search import Hit, Searcher
from tfidf_c._search.snapshot import Snapshot

_FIRST_ROOM = 2**24  # hits: the most that a batch search sets aside before it has found them


class Found(NamedTuple):
    """The hits of a run of queries."""

    per_query: NDArray[np.int64]
    ids: NDArray[Any]
    scores: NDArray[np.float64]


def found_by(searcher: Searcher, snapshot: Snapshot, queries: int) -> Found:
    if snapshot.id_kind is str:
        numbers, rows = searcher.places()
        ids = np.empty(len(rows), object)
        for number, segment in enumerate(snapshot.segments):
            if (here := numbers == number).any():
                ids[here] = segment.ids_at(rows[here])
    else:
        ids = searcher.numbers()
    return Found(searcher.per_query(queries), ids, searcher.scores())


def found_in(hits: list[list[Hit]], id_kind: type) -> Found:
    every = [hit for each in hits for hit in each]
    ids = np.array([hit.id for hit in every], object if id_kind is str else np.int64)
    return Found(np.array(list(map(len, hits))), ids, np.array([hit.score for hit in every], float))


class Gathering:
    """Hits on their way into one ``Matches``. Each run's arrays can then serve the next run."""

    def __init__(self, id_kind: type, most: int) -> None:
        id_dtype = np.dtype(object if id_kind is str else np.int64)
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
