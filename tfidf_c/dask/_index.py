"""The ``ShardedIndex``: it sends queries to the shards, and merges their hits."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain
from operator import attrgetter
from typing import Any, TypeVar
from uuid import uuid4

import numpy as np

from tfidf_c._analysis import Analyzer
from tfidf_c._base import text_input
from tfidf_c._base.files import FilePath
from tfidf_c._base.text_input import Texts
from tfidf_c._matches import Matches
from tfidf_c._search import Hit, Index
from tfidf_c._search.index import Text, Where
from tfidf_c._search.metadata import checked_where
from tfidf_c._search.results import Id
from tfidf_c._weighting import BM25, Weighting
from tfidf_c.dask import _shards, _storage
from tfidf_c.dask._inputs import SHUFFLED, partitions
from tfidf_c.dask._order import best_first
from tfidf_c.dask._pinning import pinned
from tfidf_c.dask._stages import Stage
from tfidf_c.dask._storage import Manifest

Found = TypeVar("Found", list[Hit], Matches)


class ShardedIndex:
    """A search index whose shards stay on the workers. Hits are those of one ``Index``.

    Make one with ``build`` or ``load``. It cannot be changed.

    >>> import dask.bag
    >>> texts = dask.bag.from_sequence(["plum jam", "rye bread", "plum tart"], npartitions=2)
    >>> [hit.id for hit in ShardedIndex.build(texts).search("a tart of plum")]
    [2, 0]
    """

    def __init__(self, manifest: Manifest, shards: Stage) -> None:
        self._manifest = manifest
        self._shards = _shards.scored(shards, manifest.blank).persist()
        self._shards.map("ready", len).compute()

    @classmethod
    def build(
        cls,
        texts: Any,
        ids: Any = None,
        metadata: Any = None,
        *,
        analyzer: Analyzer = Analyzer(),
        weighting: Weighting = BM25(),
        store_text: bool = False,
    ) -> ShardedIndex:
        """Index a Bag or Series of texts, with a shard for each partition.

        Args:
            ids: partitioned like the texts. Without them, rows are numbered from 0.
            metadata: a Bag of flat dicts, or a DataFrame, partitioned like the texts.
        """
        blank = Index(analyzer, weighting, store_text=store_text)
        parts = partitions(texts, ids=ids, metadata=metadata)
        if parts.shuffled and ids is None and metadata is None and not store_text:
            warnings.warn(SHUFFLED, stacklevel=2)
        shards = pinned(parts, "index", _shards.built, Stage.shared("settings", blank))
        sizes = shards.map("size", _shards.size_of).compute()
        if ids is None:
            shards = _shards.numbered(shards, sizes)
        else:
            _shards.check_ids(shards, sum(size.documents for size in sizes))
        return cls(Manifest(uuid4().hex, blank, sizes), shards)

    @property
    def analyzer(self) -> Analyzer:
        return self._manifest.blank.analyzer

    @property
    def weighting(self) -> Weighting:
        return self._manifest.blank.weighting

    def __len__(self) -> int:
        return sum(size.documents for size in self._manifest.sizes)

    def search(
        self,
        query: Text,
        k: int = 10,
        *,
        require_all: bool = False,
        min_score: float | None = None,
        ids: Iterable[Id] | None = None,
        where: Where | None = None,
    ) -> list[Hit]:
        """Do as ``Index.search``. Each call is a round of tasks, so prefer ``search_many``."""
        options = _options(k, require_all, min_score, ids, where)
        return self._ask(partial(Index.search, query=query, **options), partial(_best_hits, k))

    def search_many(
        self,
        queries: Texts,
        k: int = 10,
        *,
        require_all: bool = False,
        min_score: float | None = None,
        ids: Iterable[Id] | None = None,
        where: Where | None = None,
    ) -> Matches:
        """Do as ``Index.search_many``. The queries and their hits are held on the client."""
        options = _options(k, require_all, min_score, ids, where)
        search = partial(Index.search_many, queries=list(text_input.rows_of(queries)), **options)
        return self._ask(search, partial(_best_matches, k))

    def save(self, path: FilePath) -> None:
        """Write to a folder that the workers share. A failure leaves an earlier save whole."""
        _storage.save(path, self._manifest, self._shards)

    @classmethod
    def load(cls, path: FilePath) -> ShardedIndex:
        """Read a saved folder on the workers. A missing or damaged shard is a ``FormatError``."""
        return cls(*_storage.load(path))

    def __repr__(self) -> str:
        size = f"{len(self):,} documents in {len(self._shards):,} shards"
        return f"<ShardedIndex of {size}, {self.analyzer!r}, {self.weighting!r}>"

    def _ask(self, search: Callable[[Index], Found], best: Callable[..., Found]) -> Found:
        search(self._manifest.blank)  # refuses bad arguments before any task is sent
        found = self._shards.map("search", _called, Stage.shared("request", search))
        results: list[Found] = found.reduce("best", best).compute()
        return results[0]


def _options(k: Any, require_all: Any, min_score: Any, ids: Any, where: Any) -> dict[str, Any]:
    """Return a search's options, with lists for what could be read only once."""
    if isinstance(ids, Iterable) and not isinstance(ids, str | bytes) and not hasattr(ids, "shape"):
        ids = list(ids)
    where = checked_where(where)
    return {"k": k, "require_all": require_all, "min_score": min_score, "ids": ids, "where": where}


def _called(shard: Index, search: Callable[[Index], Found]) -> Found:
    return search(shard)


# Shards come in order of insertion and both sorts are stable, so ties fall as in one index.


def _best_hits(k: int, *found: list[Hit]) -> list[Hit]:
    return sorted(chain.from_iterable(found), key=attrgetter("score"), reverse=True)[:k]


def _best_matches(k: int, *found: Matches) -> Matches:
    left, right, score = (
        np.concatenate([getattr(each, name) for each in found])
        for name in ("left", "right", "score")
    )
    order = best_first(left, score)
    left = left[order]
    kept = np.ones(len(left), bool)
    kept[k:] = left[k:] != left[: max(len(left) - k, 0)]  # else k better hits come before
    return Matches(left[kept], right[order[kept]], score[order[kept]], found[0].shape)
