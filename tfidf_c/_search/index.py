"""The ``Index``: what users call. It checks arguments, and hands them on."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

from tfidf_c._analysis import Analyzer
from tfidf_c._base import checks
from tfidf_c._base.files import FilePath
from tfidf_c._base.naming import public
from tfidf_c._base.text_input import Texts
from tfidf_c._base.threads import Progress
from tfidf_c._matches import Matches
from tfidf_c._native.search import Hit
from tfidf_c._search import queries as running
from tfidf_c._search import saving
from tfidf_c._search.metadata import checked_where
from tfidf_c._search.query import Query, counting, explaining, highlighting
from tfidf_c._search.query.paging import Page
from tfidf_c._search.results import Document, Explanation, Id, Snippet
from tfidf_c._search.settings import IndexSettings
from tfidf_c._search.snapshot import Snapshot
from tfidf_c._search.storage import FileStorage, Storage
from tfidf_c._search.store.cache import Cache
from tfidf_c._weighting import BM25, Weighting

Text = str | list[str]  # a list where the analyzer's tokens are "given"
Where = Mapping[str, Any]


@public
class Index:
    """An exact search index that can be changed at any time, and searched from many threads.

    This makes one in memory, and ``Index.open`` one on disk.

    Args:
        analyzer: how documents and queries become terms.
        weighting: how they are scored. With ``norm="l2"`` a score is a cosine, and otherwise the
            sum of the document's weights over the query's terms.
        store_text: whether to keep the texts, for hits and snippets.
        positions: whether to keep where each word stands, for phrases and ``field:``.
        fields: how many times each field counts, such as ``{"title": 3, "body": 1}``. A text is
            then a mapping, and the texts may be a table.

    >>> index = Index()
    >>> index.add(["plum jam", "rye bread", "plum tart"], ids=["jam", "rye", "tart"])
    ['jam', 'rye', 'tart']
    >>> [hit.id for hit in index.search("a tart of plum")]
    ['tart', 'jam']
    """

    def __init__(
        self,
        analyzer: Analyzer = Analyzer(),
        weighting: Weighting = BM25(),
        *,
        store_text: bool = False,
        positions: bool = True,
        fields: Mapping[str, int] | None = None,
    ) -> None:
        settings = IndexSettings(analyzer, weighting, store_text, positions, fields)  # type: ignore[arg-type]
        self._storage = Storage(Snapshot(settings, Cache()))

    @classmethod
    def open(
        cls,
        path: FilePath,
        analyzer: Analyzer | None = None,
        weighting: Weighting | None = None,
        *,
        store_text: bool | None = None,
        positions: bool | None = None,
        fields: Mapping[str, int] | None = None,
        readonly: bool = False,
        cache_mb: float = 128,
        mode: int = 0o666,
    ) -> Index:
        """Open an index that stays in its file, which is made if need be.

        Any number of processes may read and write it. A change is durable when it returns, and a
        search sees every change so far. Options that are left out come from the file, and one
        that differs from it is a ValueError.

        Args:
            readonly: whether to refuse changes, and a missing file.
            cache_mb: how much memory may hold what has been decoded.
            mode: the permissions of a new file, less the umask.

        >>> with Index.open("pantry.index") as index:
        ...     index.add(["plum jam", "rye bread"], ids=["jam", "rye"])
        ['jam', 'rye']
        >>> Index.open("pantry.index", readonly=True).search("bread")[0].id
        'rye'
        """
        path, readonly = os.fsdecode(path), checks.flag("readonly", readonly)
        cache_size = int(checks.number("cache_mb", cache_mb, 0, 2**30) * 2**20)
        options: dict[str, Any] = {"analyzer": analyzer, "weighting": weighting, "fields": fields}
        options |= {"store_text": store_text, "positions": positions}
        chosen = {name: value for name, value in options.items() if value is not None}
        store = FileStorage.opened(path, readonly, cache_size, chosen, mode)
        if chosen:
            store.settings().check_same(chosen, path)
        return cls._in(store)

    def close(self) -> None:
        """Let go of an open index's file and cache. Hits stay good. In memory it does nothing."""
        self._storage.close()

    def __enter__(self) -> Index:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def analyzer(self) -> Analyzer:
        return self._storage.settings().analyzer

    @property
    def weighting(self) -> Weighting:
        return self._storage.settings().weighting

    @property
    def store_text(self) -> bool:
        return self._storage.settings().store_text

    @property
    def positions(self) -> bool:
        return self._storage.settings().positions

    @property
    def fields(self) -> dict[str, int] | None:
        fields = self._storage.settings().fields
        return fields and fields.copy()

    def add(
        self,
        texts: Texts,
        ids: Iterable[Id] | None = None,
        metadata: Iterable[Mapping[str, Any] | None] | None = None,
        *,
        progress: Progress | None = None,
    ) -> list[Id]:
        """Add documents, replace those whose ids are known, and return their ids.

        ``ids`` are all str or all int; without them, numbers run on from the largest ever used.
        ``metadata`` has a dict for each text. All three are read once, as they are needed, so they
        may be generators. A failed call changes nothing.
        """
        checks.progress(progress)
        with self._storage.changing() as change:
            return change.add(texts, ids, metadata, progress)

    def delete(self, ids: Iterable[Id] | None = None, *, where: Where | None = None) -> int:
        """Delete the documents that have one of ``ids`` and pass ``where``; return how many.

        Unknown ids are skipped.
        """
        test = checked_where(where)
        if ids is None and test is None:
            raise ValueError("say what to delete, with ids or where; for all, pass index.ids()")
        with self._storage.changing() as change:
            return change.delete(ids, test)

    @contextmanager
    def transaction(self) -> Iterator[Index]:
        """Make the changes in a ``with`` block all at once, or none of them if it raises.

        No other writer comes in between, and only this thread sees them before the end.

        >>> index = Index()
        >>> with index.transaction():
        ...     added = index.add(["plum jam", "rye bread"])
        ...     deleted = index.delete([0])
        >>> index.ids()
        [1]
        """
        with self._storage.changing():
            yield self

    def compact(self) -> None:
        """Rewrite the index, so that deleted documents leave no trace, and it is at its smallest.

        Inside a transaction, that happens as part of the commit.
        """
        with self._storage.changing() as change:
            change.purge = True

    def __len__(self) -> int:
        return self._storage.snapshot().documents

    def __contains__(self, id: object) -> bool:
        try:
            self._storage.snapshot().place_of(id)
        except KeyError:
            return False
        return True

    def ids(self, where: Where | None = None) -> list[Id]:
        """Return the ids of the documents that pass ``where``, in order of insertion."""
        return self._storage.snapshot().ids(where)

    def get(self, id: Id) -> Document:
        """Return a document, or raise KeyError."""
        snapshot = self._storage.snapshot()
        return snapshot.document(*snapshot.place_of(id))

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
        """Return the best ``k`` documents that share a term with a text, or meet a ``Query``.

        Equal scores come in order of insertion.

        Args:
            require_all: whether a hit must have every term, pairs of CJK characters aside.
            min_score: the lowest score of a hit.
            ids: the only documents that may be hits.
            where: tests on metadata, such as ``{"tag": ["a", "b"], "year": {">=": 2020}}``.
            offset: how many of the best hits to leave out, for a later page.
            distinct: a metadata field; only the best hit for each of its values is kept.
        """
        search: Any = running.search_one
        if type(query) is not str:
            if isinstance(query, Query):
                search = running.search_query
            else:
                running.check_query(query, self.analyzer)
        if require_all is not False:
            require_all = checks.flag("require_all", require_all)
        snapshot = self._storage.snapshot()
        if offset == 0 and distinct is None:
            return search(snapshot, snapshot.request(k, min_score, ids, where), query, require_all)  # type: ignore[no-any-return]
        run = partial(search, query=query, require_all=require_all)
        return Page.checked(k, min_score, ids, where, offset, distinct).of(snapshot, run)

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
        progress: Progress | None = None,
    ) -> Matches:
        """Search for each query, on all cores. ``left`` is its position, ``right`` a hit's id.

        >>> index = Index()
        >>> index.add(["plum jam", "rye bread"])
        [0, 1]
        >>> index.search_many(["rye", "zinc", "jam"]).left
        array([0, 2])
        """
        checks.progress(progress)
        snapshot, strict = self._storage.snapshot(), checks.flag("require_all", require_all)
        page = Page.checked(k, min_score, ids, where, offset, distinct)

        def paged(query: Any) -> list[Hit]:
            return page.of(snapshot, partial(running.search_query, query=query, require_all=strict))

        request, is_first = page.request(snapshot), not page.offset and distinct is None
        return running.search_many(
            snapshot, request, queries, strict, progress, None if is_first else paged
        )

    def similar(
        self,
        id: Id,
        k: int = 10,
        *,
        require_all: bool = False,
        min_score: float | None = None,
        ids: Iterable[Id] | None = None,
        where: Where | None = None,
        offset: int = 0,
        distinct: str | None = None,
    ) -> list[Hit]:
        """Search with a document as the query, and leave that document out."""
        snapshot, strict = self._storage.snapshot(), checks.flag("require_all", require_all)
        run = partial(running.search_similar, id=id, require_all=strict)
        return Page.checked(k, min_score, ids, where, offset, distinct).of(snapshot, run)

    def count(
        self,
        query: Text | Query | None = None,
        *,
        where: Where | None = None,
        require_all: bool = False,
    ) -> int:
        """Return how many documents match the query, if there is one, and pass ``where``."""
        return counting.count(self._storage.snapshot(), query, where, require_all)

    def facets(
        self,
        field: str,
        query: Text | Query | None = None,
        *,
        where: Where | None = None,
        k: int | None = 10,
        require_all: bool = False,
    ) -> list[tuple[Any, int]]:
        """Return the ``k`` (None: all) commonest values of a field, among what ``count`` counts.

        Each item of a list is a value. Equal counts come in order of value.

        >>> index = Index()
        >>> tags = [{"tags": ["jar", "sweet"]}, {"tags": "sweet"}]
        >>> index.add(["plum jam", "plum tart"], metadata=tags)
        [0, 1]
        >>> index.facets("tags", "plum")
        [('sweet', 2), ('jar', 1)]
        """
        return counting.facets(self._storage.snapshot(), field, query, where, k, require_all)

    def metadata_fields(self) -> list[str]:
        """Return the names that the documents' metadata has, sorted."""
        segments = self._storage.snapshot().segments
        return sorted({name for each in segments for name in each.metadata.fields(each.mask)})

    def explain(self, query: Text | Query, id: Id) -> Explanation:
        """Return a document's score for a query, with the share of each term that they have."""
        return explaining.explain(self._storage.snapshot(), query, id)

    def corrections(self, query: Text | Query) -> dict[str, list[str]]:
        """Return each word that ``typos=True`` corrects, with its nearest, the commonest first."""
        return explaining.corrections(self._storage.snapshot(), query)

    def snippet(
        self,
        query: str | Query,
        id: Id,
        width: int = 160,
        *,
        text: str | Mapping[str, str] | None = None,
    ) -> Snippet:
        """Return the passage of at most ``width`` characters that best matches the query.

        ``text`` is the document's, for an index that does not store it.
        """
        return highlighting.snippet(self._storage.snapshot(), query, id, width, text)

    def save(self, path: FilePath) -> None:
        """Write the index to one file, which appears whole or not at all.

        Saving a loaded index over its file is a ValueError if that has changed in the meantime.
        """
        self._storage.save(os.fsdecode(path))

    @classmethod
    def load(cls, path: FilePath) -> Index:
        """Read an index into memory. It runs no code; any other file is a ``FormatError``."""
        return cls._in(Storage.loaded(os.fsdecode(path)))

    def __getstate__(self) -> dict[str, Any]:
        """An open index pickles as its path, so that another process opens the same file."""
        return self._storage.pickled()

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._storage = Storage.unpickled(state)

    def __copy__(self) -> Index:
        return self._in(self._storage.copy())

    def __repr__(self) -> str:
        return f"<Index of {self._storage.described()}, {self.analyzer!r}, {self.weighting!r}>"

    @classmethod
    def _in(cls, store: Storage) -> Index:
        index = cls.__new__(cls)
        index._storage = store
        return index

    @classmethod
    def _unpickle(cls, data: bytes, analyzer: Analyzer, corpus: None = None) -> Index:
        """The pickles of 0.1 name this, and its cloudpickles the next."""
        return cls._in(Storage(saving.from_bytes(data, analyzer)))

    _from_contents = _unpickle
