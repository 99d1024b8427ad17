"""A document store and a BM25 retriever for Haystack, in place of its in-memory ones."""

# No postponed annotations: Haystack reads those of ``run`` to connect components.

import asyncio
import math
import os
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any
from uuid import uuid4
from weakref import WeakValueDictionary

from tfidf_c import _adapting
from tfidf_c._adapting import Fields, Where
from tfidf_c._analysis import Analyzer, analyzer_from_json, analyzer_to_json
from tfidf_c._base import checks
from tfidf_c._base.files import FilePath
from tfidf_c._search import Index
from tfidf_c._weighting import Weighting, weighting_from_json, weighting_to_json

with _adapting.needing("haystack"):
    from haystack import Document, component, default_from_dict, default_to_dict
    from haystack.document_stores.errors import DuplicateDocumentError
    from haystack.document_stores.types import DuplicatePolicy, FilterPolicy, apply_filter_policy
    from haystack.utils.filters import document_matches_filter

__all__ = ["BM25Retriever", "DocumentStore"]

Filters = dict[str, Any]

_ID = "$id"
_ATTRIBUTES = "content", "blob", "meta", "score", "embedding", "sparse_embedding"
_DATE = re.compile(r"\d{4}-\d\d-\d\d")  # Haystack compares such strings as moments
_SCALE = 8  # Haystack's scaled score is the logistic function of a score over this
_BLANK = Document(id="blank")

# So that a pipeline that is serialised and read again in this process finds its documents.
_IN_MEMORY: WeakValueDictionary[str, Index] = WeakValueDictionary()


class DocumentStore:
    """Holds Haystack's documents whole, in an ``Index``.

    Args:
        path: a file for the index, as for ``Index.open``. Without it, the index is in memory.
        language: for ``Analyzer.language``. Without this or ``analyzer``, it is English.
        index: an ``Index`` that stores its texts, to use in place of a new one.
    """

    def __init__(
        self,
        path: FilePath | None = None,
        *,
        language: str | None = None,
        analyzer: Analyzer | None = None,
        weighting: Weighting | None = None,
        index: Index | None = None,
    ) -> None:
        self.index = _adapting.opened(index, path, language, analyzer, weighting)
        self._path = None if path is None else os.path.abspath(path)
        self._name = uuid4().hex

    def to_dict(self) -> dict[str, Any]:
        """Return the settings. Only a store with a path has its documents in another process."""
        if self._path is None:
            _IN_MEMORY[self._name] = self.index
        return default_to_dict(
            self,
            path=self._path,
            name=self._name,
            analyzer=analyzer_to_json(self.index.analyzer),
            weighting=weighting_to_json(self.index.weighting),
        )

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "DocumentStore":
        options = dict(data["init_parameters"])
        name = options.pop("name", None) or uuid4().hex
        for option, read in ("analyzer", analyzer_from_json), ("weighting", weighting_from_json):
            if options.get(option) is not None:
                options[option] = read(options[option])
        known = _IN_MEMORY.get(name)
        store = cls(**options) if known is None else cls(index=known)
        store._name = name
        if store._path is None:
            _IN_MEMORY[name] = store.index
        return store

    def count_documents(self) -> int:
        return len(self.index)

    def count_documents_by_filter(self, filters: Filters) -> int:
        return self.index.count(where=self._where(filters) if filters else None)

    def filter_documents(self, filters: Filters | None = None) -> list[Document]:
        """Return the documents that pass, in order of insertion."""
        where = self._where(filters) if filters else None
        return list(map(_document, _adapting.documents(self.index, where)))

    def write_documents(
        self, documents: list[Document], policy: DuplicatePolicy = DuplicatePolicy.NONE
    ) -> int:
        """Add documents, all or none, and return how many. By default a known id is an error."""
        documents = list(documents) if isinstance(documents, Iterable) else [documents]
        if not all(isinstance(document, Document) for document in documents):
            raise ValueError("documents must be a list of Haystack Documents")
        policy = DuplicatePolicy(policy)
        with self.index.transaction():
            kept: dict[str, Document] = {}
            overwrite, stocked = policy is DuplicatePolicy.OVERWRITE, len(self.index)
            for each in documents:
                if overwrite or not (each.id in kept or (stocked and each.id in self.index)):
                    kept[each.id] = each
                elif policy is not DuplicatePolicy.SKIP:
                    raise DuplicateDocumentError(f"the id {each.id!r} is already in the store")
            texts = [each.content for each in kept.values()]
            self.index.add(texts, list(kept), list(map(_stored, kept.values())))
        return len(documents if overwrite else kept)

    def delete_documents(self, document_ids: list[str]) -> None:
        self.index.delete(document_ids)

    def delete_all_documents(self) -> None:
        with self.index.transaction():
            self.index.delete(self.index.ids())

    def delete_by_filter(self, filters: Filters) -> int:
        return self.index.delete(where=self._where(filters))

    def update_by_filter(self, filters: Filters, meta: dict[str, Any]) -> int:
        """Add to the metadata of the documents that pass, and return how many there are."""
        with self.index.transaction():
            found = map(_document, _adapting.documents(self.index, self._where(filters)))
            changed = [replace(document, meta=document.meta | meta) for document in found]
            return self.write_documents(changed, DuplicatePolicy.OVERWRITE)

    def bm25_retrieval(
        self, query: str, filters: Filters | None = None, top_k: int = 10, scale_score: bool = False
    ) -> list[Document]:
        """Return the best documents that share a term with the query, each with its score."""
        hits = self.index.search(query, top_k, where=self._where(filters) if filters else None)
        if scale_score:
            return [_document(hit, 1 / (1 + math.exp(-hit.score / _SCALE))) for hit in hits]
        return [_document(hit, hit.score) for hit in hits]

    async def count_documents_async(self) -> int:
        return self.count_documents()

    async def filter_documents_async(self, filters: Filters | None = None) -> list[Document]:
        return await asyncio.to_thread(self.filter_documents, filters)

    async def write_documents_async(
        self, documents: list[Document], policy: DuplicatePolicy = DuplicatePolicy.NONE
    ) -> int:
        return await asyncio.to_thread(self.write_documents, documents, policy)

    async def delete_documents_async(self, document_ids: list[str]) -> None:
        await asyncio.to_thread(self.delete_documents, document_ids)

    def _where(self, filters: Filters) -> Where:
        document_matches_filter(filters, _BLANK)  # so that Haystack refuses a malformed one
        if "field" not in filters:
            tests = list(map(self._where, filters["conditions"]))
            where: Where = {"$or" if filters["operator"] == "OR" else "$and": tests}
            return {"$not": where} if filters["operator"] == "NOT" else where
        name, operator, value = filters["field"], filters["operator"], filters["value"]
        if operator in ("!=", "not in"):
            opposite = "==" if operator == "!=" else "in"
            return {"$not": self._where(filters | {"operator": opposite})}
        field = _ID if name == "id" else name.removeprefix("meta.")
        values = value if operator == "in" else [value]
        is_column = "." not in field and name not in _ATTRIBUTES
        if is_column and all(_is_plain(operator, each) for each in values):
            return _adapting.compared(field, operator, value)
        if is_column and not any(isinstance(each, list | dict | None) for each in values):
            test, holder = filters | {"field": "meta.value"}, replace(_BLANK, meta={})

            def passes(found: Any) -> bool:
                holder.meta["value"] = found
                return document_matches_filter(test, holder)

            return _adapting.passing(self.index, field, passes)
        every = self.filter_documents()
        return {_ID: [each.id for each in every if document_matches_filter(filters, each)]}


@component
class BM25Retriever:
    """Finds the best ``top_k`` documents of a ``DocumentStore`` that pass ``filters``.

    The arguments are those of Haystack's ``InMemoryBM25Retriever``.
    """

    def __init__(
        self,
        document_store: DocumentStore,
        filters: dict[str, Any] | None = None,
        top_k: int = 10,
        scale_score: bool = False,
        filter_policy: FilterPolicy | str = FilterPolicy.REPLACE,
    ) -> None:
        checks.instance("document_store", document_store, DocumentStore)
        self.document_store, self.filters, self.scale_score = document_store, filters, scale_score
        self.top_k = checks.whole_number("top_k", top_k, 1)
        self.filter_policy = FilterPolicy(filter_policy)

    def to_dict(self) -> dict[str, Any]:
        return default_to_dict(
            self,
            document_store=self.document_store,
            filters=self.filters,
            top_k=self.top_k,
            scale_score=self.scale_score,
            filter_policy=self.filter_policy.value,
        )

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "BM25Retriever":
        return default_from_dict(cls, data)

    @component.output_types(documents=list[Document])
    def run(
        self,
        query: str,
        filters: dict[str, Any] | None = None,
        top_k: int | None = None,
        scale_score: bool | None = None,
    ) -> dict[str, list[Document]]:
        documents = self.document_store.bm25_retrieval(
            query,
            apply_filter_policy(self.filter_policy, self.filters, filters),
            self.top_k if top_k is None else top_k,
            self.scale_score if scale_score is None else scale_score,
        )
        return {"documents": documents}

    @component.output_types(documents=list[Document])
    async def run_async(
        self,
        query: str,
        filters: dict[str, Any] | None = None,
        top_k: int | None = None,
        scale_score: bool | None = None,
    ) -> dict[str, list[Document]]:
        return await asyncio.to_thread(self.run, query, filters, top_k, scale_score)


def _is_plain(operator: str, value: Any) -> bool:
    """Return whether ``where`` compares with this value as Haystack does."""
    if isinstance(value, str):
        return operator in ("==", "in") and not _DATE.match(value)
    return isinstance(value, int | float | None)


def _stored(document: Document) -> Fields:
    rest = {
        name: value.to_dict() if hasattr(value, "to_dict") else value
        for name in ("blob", "score", "embedding", "sparse_embedding")
        if (value := getattr(document, name)) is not None
    }
    if document.content is None:
        rest["content"] = None
    return _adapting.stored(document.meta, rest) | {_ID: document.id}


def _document(found: Any, score: float | None = None) -> Document:
    meta, rest = _adapting.restored(found.metadata)
    if score is not None:
        rest["score"] = score
    rest = {"id": str(found.id), "content": found.text, "meta": meta} | rest
    has_objects = "blob" in rest or "sparse_embedding" in rest
    return Document.from_dict(rest) if has_objects else Document(**rest)
