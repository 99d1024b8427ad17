"""The ``Index``: what users call. It checks arguments, and holds the current snapshot."""

from __future__ import annotations

import dataclasses
import os
import threading
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfidf_c._analysis import Analyzer, analyzer_from_json, analyzer_to_json
from tfidf_c._base import checks, container, text_input
from tfidf_c._base.files import FilePath
from tfidf_c._base.text_input import Texts
from tfidf_c._base.threads import Progress
from tfidf_c._counts.counting import count
from tfidf_c._counts.vocabulary import Vocabulary
from tfidf_c._matches import Matches
from tfidf_c._native.search import Hit
from tfidf_c._native.segment import Segment
from tfidf_c._native.strings import Strings
from tfidf_c._search import queries as running
from tfidf_c._search import storage
from tfidf_c._search.columns import Column
from tfidf_c._search.ids import new_ids, numbered_ids
from tfidf_c._search.metadata import METADATA, new_metadata
from tfidf_c._search.parts import Batch, checked_choice, merged
from tfidf_c._search.results import Document, Explanation, Id, Snippet, Value
from tfidf_c._search.snapshot import Counts, Snapshot
from tfidf_c._search.snippet import best_passage
from tfidf_c._weighting import BM25, TfIdf, Weighting, formula

Text = str | list[str]  # a list where the analyzer's tokens are "given"
Where = Mapping[str, Any]


class Index:
    """An exact search index that can be changed at any time, and searched from many threads.

    Args:
        analyzer: how documents and queries become terms.
        weighting: how they are scored. With ``norm="l2"`` a score is a cosine, and otherwise the
            sum of the document's weights over the query's terms.
        store_text: whether to keep the texts, for hits and snippets.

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
    ) -> None:
        checks.instance("analyzer", analyzer, Analyzer)
        checks.instance("weighting", weighting, BM25, TfIdf)
        self._analyzer = analyzer
        self._store_text = checks.flag("store_text", store_text)
        if store_text and analyzer.tokens == "given":
            raise ValueError("store_text needs texts, and this analyzer takes lists of tokens")
        self._snapshot = Snapshot(weighting)
        self._locks: dict[int, threading.Lock] = {}

    @property
    def analyzer(self) -> Analyzer:
        return self._analyzer

    @property
    def weighting(self) -> Weighting:
        return self._snapshot.weighting

    @property
    def store_text(self) -> bool:
        return self._store_text

    def add(
        self,
        texts: Texts,
        ids: Iterable[Id] | None = None,
        metadata: Iterable[Mapping[str, Value] | None] | None = None,
        *,
        progress: Progress | None = None,
    ) -> list[Id]:
        """Add documents, replace those whose ids are known, and return their ids.

        ``ids`` are all str or all int; without them, numbers run on from the largest ever used.
        ``metadata`` has a flat dict for each text. A failed call changes nothing.
        """
        given = None if ids is None else new_ids(ids)
        records = None if metadata is None else new_metadata(metadata)
        stored = text_input.text_list(texts) if self._store_text else None
        tally = count(
            texts if stored is None else stored, self._analyzer.pipeline, progress=progress
        )
        terms, sizes = tally.vocabulary, tally.documents()
        for name, values in (("ids", given), ("metadata", records)):
            if values is not None and len(values) != len(sizes):
                raise ValueError(f"there are {len(sizes):,} texts, but {name} for {len(values):,}")
        if not len(sizes):
            return []
        segment = Segment.inverted(terms.terms, terms.df, tally.rows(), sizes)
        text_column = Column(stored) if stored else None
        metadata_column = Column(records, METADATA) if records and any(records) else None
        with self._lock():
            snapshot = self._snapshot
            added = given or numbered_ids(snapshot.next_id, len(sizes))
            result = added.tolist()
            self._snapshot = snapshot.with_added(
                Batch(segment, added, text_column, metadata_column)
            )
        return result

    def delete(self, ids: Iterable[Id] | None = None, *, where: Where | None = None) -> int:
        """Delete the documents that have one of ``ids`` and pass ``where``; return how many.

        Unknown ids are skipped.
        """
        choice = checked_choice(ids, where)
        if choice.ids is None and not choice.conditions:
            raise ValueError("say what to delete, with ids or where; for all, pass index.ids()")
        with self._lock():
            before = self._snapshot
            self._snapshot = after = before.without(choice)
        return before.documents - after.documents

    def __len__(self) -> int:
        return self._snapshot.documents

    def __contains__(self, id: object) -> bool:
        try:
            self._snapshot.place_of(id)
        except KeyError:
            return False
        return True

    def ids(self, where: Where | None = None) -> list[Id]:
        """Return the ids of the documents that pass ``where``, in order of insertion."""
        return self._snapshot.ids(checked_choice(None, where))

    def get(self, id: Id) -> Document:
        """Return a document, or raise KeyError."""
        snapshot = self._snapshot
        part, row = snapshot.place_of(id)
        return snapshot.parts[part].batch.document(row)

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
        """Return the best ``k`` of the documents that share a term with the query.

        Equal scores come in order of insertion.

        Args:
            require_all: whether a hit must have every term, pairs of CJK characters aside.
            min_score: the lowest score of a hit.
            ids: the only documents that may be hits.
            where: tests on metadata, such as ``{"tag": ["a", "b"], "year": {">=": 2020}}``.
        """
        if type(query) is not str:
            running.check_query(query, self._analyzer)
        if require_all is not False:
            require_all = checks.flag("require_all", require_all)
        snapshot = self._snapshot
        request = snapshot.request(k, min_score, ids, where)
        return running.search_one(snapshot, self._analyzer, request, query, require_all)

    def search_many(
        self,
        queries: Texts,
        k: int = 10,
        *,
        require_all: bool = False,
        min_score: float | None = None,
        ids: Iterable[Id] | None = None,
        where: Where | None = None,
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
        snapshot, strict = self._snapshot, checks.flag("require_all", require_all)
        request = snapshot.request(k, min_score, ids, where)
        return running.search_many(snapshot, self._analyzer, request, queries, strict, progress)

    def similar(
        self,
        id: Id,
        k: int = 10,
        *,
        require_all: bool = False,
        min_score: float | None = None,
        ids: Iterable[Id] | None = None,
        where: Where | None = None,
    ) -> list[Hit]:
        """Search with a document as the query, and leave that document out."""
        snapshot, strict = self._snapshot, checks.flag("require_all", require_all)
        request = snapshot.request(k, min_score, ids, where)
        return running.search_similar(snapshot, self._analyzer, request, id, strict)

    def explain(self, query: Text, id: Id) -> Explanation:
        """Return a document's score for a query, with the share of each term that they have."""
        running.check_query(query, self._analyzer)
        return running.explain(self._snapshot, self._analyzer, query, id)

    def snippet(self, query: str, id: Id, width: int = 160, *, text: str | None = None) -> Snippet:
        """Return the passage of at most ``width`` characters that best matches the query.

        ``text`` is the document's, for an index that does not store it.
        """
        if self._analyzer.tokens == "given":
            raise ValueError("a snippet needs texts, and this analyzer takes lists of tokens")
        running.check_query(query, self._analyzer)
        width = checks.whole_number("width", width, 1)
        stored = self.get(id).text
        if (text := stored if text is None else text) is None:
            raise ValueError("a snippet needs the text: use Index(store_text=True), or pass text")
        if not isinstance(text, str):
            raise TypeError(f"text must be a str, not {type(text).__name__}")
        terms = list(set(self._analyzer(query)))
        documents, df = self._frequencies(Strings.of(terms))
        idf = formula(BM25()).idf(documents, df)  # always positive, unlike some weightings'
        weights = dict(zip(terms, idf.tolist(), strict=True))
        return best_passage(text, self._analyzer.spans(text), weights, width)

    def save(self, path: FilePath) -> None:
        """Write the index to one file, which appears whole or not at all."""
        analyzer = analyzer_to_json(self._analyzer)
        container.save(path, storage.to_contents(self._snapshot, analyzer, self._store_text))

    @classmethod
    def load(cls, path: FilePath) -> Index:
        """Read a saved index. It runs no code, and raises ``FormatError`` on any other file."""
        return container.load(path, storage.KIND, cls._from_contents)

    def __reduce__(self) -> tuple[Any, ...]:
        snapshot = self._snapshot
        data = container.dumps(storage.to_contents(snapshot, None, self._store_text))
        return type(self)._unpickle, (data, self._analyzer, snapshot.corpus)

    def __copy__(self) -> Index:
        return self._with(self._snapshot)

    def __repr__(self) -> str:
        return f"<Index of {len(self):,} documents, {self.analyzer!r}, {self.weighting!r}>"

    # For the rest of the package.

    def _vocabulary(self) -> Vocabulary:
        """Return the live documents' own terms and statistics."""
        return self._snapshot.vocabulary()

    def _counts(self) -> Counts:
        """Return the live documents as rows of counts, all from one state of the index."""
        return self._snapshot.counts()

    def _scored_by(self, corpus: Vocabulary) -> Index:
        """Return a copy that scores as a shard of a corpus. Pickles keep that; files do not."""
        return self._with(dataclasses.replace(self._snapshot, corpus=corpus))

    def _numbered_from(self, first: int) -> Index:
        """Return a copy whose ids count up from ``first``, in order of insertion."""
        snapshot = Snapshot(self.weighting)
        if len(self):
            batch = merged(self._snapshot.parts)
            ids = numbered_ids(first, len(self))
            snapshot = snapshot.with_added(Batch(batch.segment, ids, batch.texts, batch.metadata))
        return self._with(snapshot)

    def _frequencies(self, terms: Strings) -> tuple[int, NDArray[np.uint64]]:
        """Return the number of documents, and the document frequency of each term."""
        snapshot = self._snapshot
        return (snapshot.corpus or snapshot).documents, snapshot.df(terms)

    def _with(self, snapshot: Snapshot) -> Index:
        index = type(self)(self._analyzer, snapshot.weighting, store_text=self._store_text)
        index._snapshot = snapshot
        return index

    def _lock(self) -> threading.Lock:
        """Return the writers' lock. A forked child gets its own: the parent's may be held."""
        return self._locks.setdefault(os.getpid(), threading.Lock())

    @classmethod
    def _from_contents(
        cls, contents: container.Contents, analyzer: Analyzer | None = None
    ) -> Index:
        snapshot, store_text = storage.from_contents(contents)
        analyzer = analyzer or analyzer_from_json(contents.settings["analyzer"])
        return cls(analyzer, store_text=store_text)._with(snapshot)

    @classmethod
    def _unpickle(cls, data: bytes, analyzer: Analyzer, corpus: Vocabulary | None) -> Index:
        index = container.loads(data, storage.KIND, lambda read: cls._from_contents(read, analyzer))
        return index if corpus is None else index._scored_by(corpus)
