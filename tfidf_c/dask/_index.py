"""The ``ShardedIndex``: it sends queries to the shards, and merges their hits."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from operator import itemgetter
from typing import Any, TypeVar
from uuid import uuid4

import numpy as np

from tfidf_c._analysis import Analyzer
from tfidf_c._base import checks, text_input
from tfidf_c._base.files import FilePath
from tfidf_c._base.text_input import Texts
from tfidf_c._matches import Matches
from tfidf_c._search import Document, Hit, Index, Query, shard_of
from tfidf_c._search.index import Text, Where
from tfidf_c._search.metadata import checked_where, distinct_hits, merged_facets
from tfidf_c._search.query.paging import Page
from tfidf_c._search.results import Explanation, Id, Snippet
from tfidf_c._weighting import BM25, Weighting
from tfidf_c.dask import _shards, _storage
from tfidf_c.dask._inputs import SHUFFLED, is_table, partitions
from tfidf_c.dask._order import best_distinct, best_hits, best_matches
from tfidf_c.dask._pinning import pinned
from tfidf_c.dask._stages import Stage
from tfidf_c.dask._storage import Manifest
from tfidf_c.dask._wrapping import unwrapped

T = TypeVar("T")
Options = dict[str, Any]

GROWTH = 8  # how many times more hits each round asks for, while too few of them are distinct


class ShardedIndex:
    """A search index whose shards stay on the workers. Hits are those of one ``Index``.

    Make one with ``build`` or ``load``. It cannot be changed.

    >>> import dask.bag
    >>> texts = dask.bag.from_sequence(["plum jam", "rye bread", "plum tart"], npartitions=2)
    >>> [hit.id for hit in ShardedIndex.build(texts).search("a tart of plum")]
    [2, 0]
    """

    __module__ = "tfidf_c.dask"  # which pickles name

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
        positions: bool = True,
        fields: Mapping[str, int] | None = None,
    ) -> ShardedIndex:
        """Index a Bag or Series of texts, with a shard for each partition.

        With ``fields``, the texts are a DataFrame or a Bag of dicts.

        Args:
            ids: partitioned like the texts. Without them, rows are numbered from 0.
            metadata: a Bag of dicts, or a DataFrame, partitioned like the texts.
        """
        blank = Index(
            analyzer, weighting, store_text=store_text, positions=positions, fields=fields
        )
        if fields and is_table(texts, "DataFrame") and set(fields) <= set(texts.columns):
            texts = texts[list(fields)]  # so that no other column is read
        source = partitions(texts, table=bool(fields), ids=ids, metadata=metadata)
        if source.shuffled and ids is None and metadata is None and not store_text:
            warnings.warn(SHUFFLED, stacklevel=2)
        shards = pinned(source, "index", _shards.built, Stage.shared("settings", blank))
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

    @property
    def fields(self) -> dict[str, int] | None:
        return self._manifest.blank.fields

    def __len__(self) -> int:
        return sum(size.documents for size in self._manifest.sizes)

    def __contains__(self, id: object) -> bool:
        return bool(self._ask(partial(_if_held, id, len), _joined))

    def get(self, id: Id) -> Document:
        """Return a document, or raise KeyError."""
        return self._ask_about(id, partial(Index.get, id=id))

    def search(
        self,
        query: Text | Query,
        k: int = 10,
        *,
        require_all: bool = False,
        min_score: float | None = None,
        ids: Iterable[Id] | None = None,
        where: Where | None = None,
        offset: int = 0,
        distinct: str | None = None,
    ) -> list[Hit]:
        """Do as ``Index.search``. Each call is a round of tasks, so prefer ``search_many``."""
        options = _for_shards(Page.checked(k, min_score, ids, where, offset, distinct), require_all)
        if distinct is None:
            return self._best(query, options)[offset:]
        return self._best_distinct([query], options)[0][offset:]

    def search_many(
        self,
        queries: Texts,
        k: int = 10,
        *,
        require_all: bool = False,
        min_score: float | None = None,
        ids: Iterable[Id] | None = None,
        where: Where | None = None,
        offset: int = 0,
        distinct: str | None = None,
    ) -> Matches:
        """Do as ``Index.search_many``. The queries and their hits are held on the client."""
        options = _for_shards(Page.checked(k, min_score, ids, where, offset, distinct), require_all)
        queries = list(text_input.rows_of(queries))
        if distinct is not None:
            found = self._best_distinct(queries, options)
            return _as_matches([hits[offset:] for hits in found])
        search, end = partial(Index.search_many, queries=queries, **options), options["k"]
        matches = self._ask(search, partial(best_matches, end))
        return best_matches(end, matches, offset=offset) if offset else matches

    def count(
        self,
        query: Text | Query | None = None,
        *,
        where: Where | None = None,
        require_all: bool = False,
    ) -> int:
        """Do as ``Index.count``."""
        options: Options = {"where": checked_where(where), "require_all": require_all}
        return self._ask(partial(Index.count, query=query, **options), _total)

    def facets(
        self,
        field: str,
        query: Text | Query | None = None,
        *,
        where: Where | None = None,
        k: int | None = 10,
        require_all: bool = False,
    ) -> list[tuple[Any, int]]:
        """Do as ``Index.facets``. One worker holds a count for each of the field's values."""
        k = None if k is None else checks.whole_number("k", k)
        options: Options = {"where": checked_where(where), "require_all": require_all, "k": None}
        count = partial(Index.facets, field=field, query=query, **options)
        return self._ask(count, _added_facets, itemgetter(slice(k)))

    def explain(self, query: Text | Query, id: Id) -> Explanation:
        """Do as ``Index.explain``."""
        return self._ask_about(id, partial(Index.explain, query=query, id=id))

    def snippet(
        self,
        query: str | Query,
        id: Id,
        width: int = 160,
        *,
        text: str | Mapping[str, str] | None = None,
    ) -> Snippet:
        """Do as ``Index.snippet``."""
        return self._ask_about(
            id, partial(Index.snippet, query=query, id=id, width=width, text=text)
        )

    def save(self, path: FilePath) -> None:
        """Write to a folder that the workers share. A failure leaves an earlier save whole."""
        _storage.save(path, self._manifest, self._shards)

    @classmethod
    def load(cls, path: FilePath) -> ShardedIndex:
        """Read a saved folder on the workers. A missing or damaged shard is a ``FormatError``."""
        return cls(*_storage.load(path))

    def __getstate__(self) -> dict[str, Any]:
        """Without a cluster, a pickle holds the shards. With one, it only says where they are."""
        held = [unwrapped(self._shards.graph.get(key)) for key in self._shards.keys]
        if not all(isinstance(shard, Index) for shard in held):
            return vars(self)
        token, blank, sizes = self._manifest
        shards = list(map(shard_of, held))  # without the statistics, which follow from them
        return {"manifest": (token, blank, list(map(tuple, sizes))), "shards": shards}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "shards" in state:
            (token, blank, sizes), shards = state["manifest"], state["shards"]
            self._manifest = Manifest(token, blank, list(map(_shards.ShardSize._make, sizes)))
        else:
            vars(self).update(state)
            shards = [self._shards.graph.get(key) for key in self._shards.keys]
        if all(isinstance(shard, Index) for shard in shards):  # as they also are in 0.1's pickles
            self._shards = _shards.scored_here(shards)

    def __repr__(self) -> str:
        size = f"{len(self):,} documents in {len(self._shards):,} shards"
        return f"<ShardedIndex of {size}, {self.analyzer!r}, {self.weighting!r}>"

    def _ask(
        self,
        question: Callable[[Index], T],
        combine: Callable[..., T],
        finish: Callable[[T], T] | None = None,
    ) -> T:
        """Put a question to every shard, and combine the answers in a tree."""
        question(self._manifest.blank)  # refuses bad arguments before any task is sent
        answers = self._shards.map("ask", _called, Stage.shared("question", question))
        combined = answers.reduce("combine", combine)
        results: list[T] = (combined.map("finish", finish) if finish else combined).compute()
        return results[0]

    def _ask_about(self, id: Id, question: Callable[[Index], T]) -> T:
        """Put a question to the shard that has a document."""
        answers: list[T] = self._ask(partial(_if_held, id, question), _joined)
        if not answers:
            raise KeyError(id)
        return answers[0]

    def _best(self, query: Any, options: Options) -> list[Hit]:
        search = partial(Index.search, query=query, **options)
        return self._ask(search, partial(best_hits, options["k"]))

    def _best_distinct(self, queries: list[Any], options: Options) -> list[list[Hit]]:
        merge = partial(best_distinct, options["k"], options["distinct"])
        found = self._ask(partial(_search_each, queries, options), partial(_merged_each, merge))
        return [
            self._sifted(query, options) if hits is None else hits
            for query, hits in zip(queries, found, strict=True)
        ]

    def _sifted(self, query: Any, options: Options) -> list[Hit]:
        """Take ever more plain hits, until ``k`` of them are distinct or there are no more."""
        k = asked = options["k"]
        while True:
            asked *= GROWTH
            hits = self._best(query, options | {"k": asked, "distinct": None})
            kept = distinct_hits(hits, options["distinct"], most=k)
            if len(kept) == k or len(hits) < asked:
                return kept


def _for_shards(page: Page, require_all: bool) -> Options:
    """Any shard may have all of a page's hits, and all those before it."""
    return page._asdict() | {"k": page.offset + page.k, "offset": 0, "require_all": require_all}


def _as_matches(found: list[list[Hit]]) -> Matches:
    ids = [hit.id for hits in found for hit in hits]
    left = np.arange(len(found)).repeat(list(map(len, found)))
    right = np.array(ids, object if ids and isinstance(ids[0], str) else np.int64)
    scores = np.array([hit.score for hits in found for hit in hits], float)
    return Matches(left, right, scores, (len(found), None))


def _called(shard: Index, question: Callable[[Index], T]) -> T:
    return question(shard)


def _if_held(id: Any, question: Callable[[Index], T], shard: Index) -> list[T]:
    return [question(shard)] if id in shard else []


def _search_each(queries: list[Any], options: Options, shard: Index) -> list[list[Hit] | None]:
    return [shard.search(query, **options) for query in queries]


def _merged_each(merge: Callable[..., T], *found: list[T]) -> list[T]:
    return list(map(merge, *found))


def _joined(*found: list[T]) -> list[T]:
    return [each for some in found for each in some]


def _total(*counts: int) -> int:
    return sum(counts)


def _added_facets(*found: list[tuple[Any, int]]) -> list[tuple[Any, int]]:
    return merged_facets(found, None)
