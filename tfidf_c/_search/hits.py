"""From the rows that a search found to what the user gets."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import repeat, starmap
from operator import getitem
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfidf_c._matches import Matches
from tfidf_c._native.search import Searcher
from tfidf_c._search.parts import Batch
from tfidf_c._search.results import Id, Metadata

_FIRST_ROOM = 2**24  # hits: the most that a batch search sets aside before it has found them


class Hit:
    """A document that a search found: its ``id``, ``score``, ``text`` and ``metadata``.

    ``text`` is None unless the index stores it. A hit keeps showing the document as it was found,
    and unpacks into those four.

    >>> from tfidf_c import Index
    >>> index = Index()
    >>> index.add(["plum jam", "rye bread"], ids=["a", "b"])
    ['a', 'b']
    >>> [(hit.id, round(hit.score, 3), hit.text, hit.metadata) for hit in index.search("plum")]
    [('a', 0.277, None, {})]
    """

    # A place in its search's four columns. Filling in a thousand hits would outlast the search.
    __slots__ = "_columns", "_rank"
    _columns: tuple[Any, ...]
    _rank: int

    @property
    def id(self) -> Id:
        return self._columns[0][self._rank]  # type: ignore[no-any-return]

    @property
    def score(self) -> float:
        return self._columns[1][self._rank]  # type: ignore[no-any-return]

    @property
    def text(self) -> str | None:
        return self._columns[2][self._rank]  # type: ignore[no-any-return]

    @property
    def metadata(self) -> Metadata:
        """A new dict each time."""
        return dict(self._columns[3][self._rank] or ())

    def __iter__(self) -> Iterator[Any]:
        return iter((self.id, self.score, self.text, self.metadata))

    def __eq__(self, other: object) -> bool:
        return tuple(self) == tuple(other) if isinstance(other, Hit) else NotImplemented

    def __hash__(self) -> int:
        return hash((self.id, self.score))

    def __reduce__(self) -> tuple[Any, ...]:
        return hit_of, tuple(self)

    def __repr__(self) -> str:
        return "Hit(id={!r}, score={!r}, text={!r}, metadata={!r})".format(*self)


def hit_of(id: Id, score: float, text: str | None, metadata: Metadata) -> Hit:
    return _hits(([id], [score], [text], [metadata]))[0]


def _hits(columns: tuple[Any, ...]) -> list[Hit]:
    hits = list(starmap(Hit, repeat((), len(columns[1]))))
    for rank, hit in enumerate(hits):
        hit._columns = columns
        hit._rank = rank
    return hits


class _Nothing:
    """A column that is not stored."""

    def __getitem__(self, row: int) -> None:
        return None


_NOTHING = _Nothing()


class _ByRank:
    """A stored column, in the order of some hits."""

    __slots__ = "_by_part", "_parts", "_rows"

    def __init__(self, by_part: Sequence[Any], parts: Sequence[int], rows: Sequence[int]) -> None:
        self._by_part = by_part
        self._parts = parts
        self._rows = rows

    def __getitem__(self, rank: int) -> Any:
        return self._by_part[self._parts[rank]][self._rows[rank]]


class Found(NamedTuple):
    """The hits of a run of queries."""

    per_query: NDArray[np.int64]
    ids: NDArray[Any]
    scores: NDArray[np.float64]


class HitMaker:
    """Reads a searcher's hits, in the ids, texts and metadata of some batches."""

    def __init__(self, batches: Sequence[Batch]) -> None:
        self._text_ids = [batch.ids.by_row for batch in batches if batch.ids.numbers is None]
        self._texts = [batch.texts.by_row for batch in batches if batch.texts]
        self._metadata: list[Any] = []
        if any(batch.metadata for batch in batches):
            self._metadata = [b.metadata.by_row if b.metadata else _NOTHING for b in batches]
        self.id_dtype = np.dtype(object if self._text_ids else np.int64)

    def hits(self, searcher: Searcher) -> list[Hit]:
        if not (self._text_ids or self._texts or self._metadata):
            return _hits((searcher.numbers(), searcher.scores(), _NOTHING, _NOTHING))
        places = searcher.places()
        ids = _ByRank(self._text_ids, *places) if self._text_ids else searcher.numbers()
        texts = _ByRank(self._texts, *places) if self._texts else _NOTHING
        metadata = _ByRank(self._metadata, *places) if self._metadata else _NOTHING
        return _hits((ids, searcher.scores(), texts, metadata))

    def found(self, searcher: Searcher, queries: int) -> Found:
        if self._text_ids:
            parts, rows = searcher.places()
            by_hit = map(self._text_ids.__getitem__, parts)
            ids = np.fromiter(map(getitem, by_hit, rows), object, len(rows))
        else:
            ids = np.asarray(searcher.numbers())
        return Found(np.asarray(searcher.per_query(queries)), ids, np.asarray(searcher.scores()))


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
