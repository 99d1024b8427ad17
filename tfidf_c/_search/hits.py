"""From the rows that a search found to what the user gets."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from operator import getitem
from typing import Any

import numpy as np

from tfidf_c._matches import Matches
from tfidf_c._native.search import HitArrays, Searcher
from tfidf_c._search.parts import Batch
from tfidf_c._search.results import Hit

# Endless, so they can be shared. With map and zip they make hits without running any Python.
_HIT = repeat(Hit)
_NONE = repeat(None)
_EMPTY: Iterator[Any] = repeat({})
_new_tuple: Any = tuple.__new__


class HitMaker:
    """Reads the ids, texts and metadata of some batches, by part and row."""

    def __init__(self, batches: Sequence[Batch]) -> None:
        self._text_ids = [batch.ids.by_row for batch in batches if batch.ids.numbers is None]
        self._texts = [batch.texts.by_row for batch in batches if batch.texts]
        self._metadata: list[Any] = []
        if any(batch.metadata for batch in batches):
            self._metadata = [
                batch.metadata.by_row if batch.metadata else _NoMetadata() for batch in batches
            ]

    def hits(self, searcher: Searcher) -> list[Hit]:
        ids: Iterable[Any] | None = None
        texts: Iterable[Any] = _NONE
        metadata = _EMPTY
        if self._text_ids or self._texts or self._metadata:
            places = searcher.places()
            if self._text_ids:
                ids = _read(self._text_ids, *places)
            if self._texts:
                texts = _read(self._texts, *places)
            if self._metadata:
                metadata = _read(self._metadata, *places)
        fields = zip(ids or searcher.numbers(), searcher.scores(), texts, map(dict.copy, metadata))  # noqa: B905
        return list(map(_new_tuple, _HIT, fields))

    def ids(self, found: HitArrays) -> Any:
        """Return the id of each hit, as an array."""
        if not self._text_ids:
            return found.numbers
        ids = _read(self._text_ids, found.parts.tolist(), found.rows.tolist())
        return np.fromiter(ids, object, len(found.rows))

    def matches(self, chunks: Sequence[HitArrays]) -> Matches:
        """Join the hits of consecutive runs of queries."""
        per_query = np.concatenate([np.empty(0, np.int64), *(each.per_query for each in chunks)])
        left = np.repeat(np.arange(len(per_query), dtype=np.int64), per_query)
        no_ids = np.empty(0, object if self._text_ids else np.int64)
        right = np.concatenate([no_ids, *map(self.ids, chunks)])
        scores = np.concatenate([np.empty(0), *(each.scores for each in chunks)])
        return Matches(left, right, scores, shape=(len(per_query), None))


class _NoMetadata:
    def __getitem__(self, row: int) -> dict[str, Any]:
        return {}


def _read(columns: Sequence[Any], parts: list[int], rows: list[int]) -> Iterator[Any]:
    by_hit = repeat(columns[0]) if len(columns) == 1 else map(columns.__getitem__, parts)
    return map(getitem, by_hit, rows)
