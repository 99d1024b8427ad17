"""A BM25 retriever for LangChain, in place of langchain-community's."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any
from uuid import uuid4

from tfidf_c import _adapting
from tfidf_c._analysis import Analyzer
from tfidf_c._base import text_input
from tfidf_c._base.files import FilePath
from tfidf_c._search import Index
from tfidf_c._weighting import BM25, Weighting

with _adapting.needing("langchain"):
    from langchain_core.documents import Document
    from langchain_core.retrievers import BaseRetriever
    from langchain_core.runnables.config import run_in_executor
    from langchain_core.structured_query import Comparison, Operation

__all__ = ["BM25Retriever"]

_OPERATORS = {
    "$eq": "==",
    "$ne": "!=",
    "$lt": "<",
    "$lte": "<=",
    "$gt": ">",
    "$gte": ">=",
    "$in": "in",
    "$nin": "not in",
    "$contain": "==",
}


class BM25Retriever(BaseRetriever):
    """Finds the best ``k`` documents that share a term with the query and pass ``filter``.

    ``invoke`` takes ``k`` and ``filter`` too. A filter is a ``where``, in which ``$eq``, ``$gte``,
    ``$in`` and the like also work, or a structured query's ``Comparison`` or ``Operation``.

    Args:
        docs: documents to add.
        language: for ``Analyzer.language``. Without this or ``analyzer``, it is English.
        path: a file for the index, as for ``Index.open``. Without it, the index is in memory.
        index: an ``Index`` that stores its texts, to use in place of a new one.
    """

    index: Index
    k: int = 4
    filter: Any = None

    def __init__(
        self,
        *,
        docs: Iterable[Document] = (),
        language: str | None = None,
        analyzer: Analyzer | None = None,
        weighting: Weighting | None = None,
        path: FilePath | None = None,
        index: Index | None = None,
        **fields: Any,
    ) -> None:
        if unknown := fields.keys() - type(self).model_fields.keys():
            raise TypeError(f"BM25Retriever has no option {min(unknown)!r}")
        fields["index"] = _adapting.opened(index, path, language, analyzer, weighting)
        super().__init__(**fields)
        self.add_documents(docs)

    @classmethod
    def from_documents(
        cls,
        documents: Iterable[Document],
        *,
        bm25_params: Mapping[str, float] | None = None,
        preprocess_func: Callable[[str], list[str]] | None = None,
        **options: Any,
    ) -> BM25Retriever:
        """Make a retriever. ``bm25_params`` go to ``BM25``; ``preprocess_func`` gives the terms."""
        given: dict[str, Any] = {}
        if bm25_params:
            given["weighting"] = BM25().replace(**bm25_params)
        if preprocess_func is not None:
            given["analyzer"] = Analyzer(preprocess_func, lowercase=False)
        return cls(docs=documents, **given, **options)

    @classmethod
    def from_texts(
        cls,
        texts: Iterable[str],
        metadatas: Iterable[dict[str, Any]] | None = None,
        ids: Iterable[str | None] | None = None,
        bm25_params: Mapping[str, float] | None = None,
        preprocess_func: Callable[[str], list[str]] | None = None,
        **options: Any,
    ) -> BM25Retriever:
        """Do as ``from_documents``, for texts."""
        texts = text_input.text_list(texts)
        documents = [
            Document(text, id=id, metadata=metadata or {})
            for text, metadata, id in zip(
                texts, _each("metadatas", metadatas, texts), _each("ids", ids, texts), strict=True
            )
        ]
        return cls.from_documents(
            documents, bm25_params=bm25_params, preprocess_func=preprocess_func, **options
        )

    @property
    def docs(self) -> list[Document]:
        """All the documents, in order of insertion."""
        return list(map(_document, _adapting.documents(self.index)))

    def add_documents(
        self, documents: Iterable[Document], *, ids: Iterable[str] | None = None
    ) -> list[str]:
        """Add documents, replace those whose ids are known, and return ids for ``delete``."""
        documents = list(documents)
        if not all(isinstance(document, Document) for document in documents):
            raise TypeError("documents must be LangChain Documents; for texts, use from_texts")
        if not documents:
            return []
        given = [each.id for each in documents] if ids is None else _each("ids", ids, documents)
        keys = [id or uuid4().hex for id in given]
        fields = [
            _adapting.stored(document.metadata, {} if id else {"id": None})
            for document, id in zip(documents, given, strict=True)
        ]
        self.index.add([document.page_content for document in documents], keys, fields)
        return keys

    def delete(self, ids: Iterable[str] | None = None, *, filter: Any = None) -> int:
        """Delete the documents that have one of ``ids`` and pass ``filter``; return how many."""
        return self.index.delete(ids, where=_where(filter))

    def _get_relevant_documents(
        self,
        query: str,
        *,
        run_manager: Any,
        k: int | None = None,
        filter: Any = None,
        verbose: bool = False,
    ) -> list[Document]:
        tests = [_where(each) for each in (self.filter, filter) if each]
        where = {"$and": tests} if tests else None
        hits = self.index.search(query, self.k if k is None else k, where=where)
        return list(map(_document, hits))

    async def _aget_relevant_documents(self, query: str, **options: Any) -> list[Document]:
        return await run_in_executor(None, self._get_relevant_documents, query, **options)


def _each(name: str, values: Iterable[Any] | None, texts: list[Any]) -> list[Any]:
    values = [None] * len(texts) if values is None else list(values)
    if len(values) != len(texts):
        raise ValueError(f"there are {len(texts):,} texts, but {name} for {len(values):,}")
    return values


def _document(found: Any) -> Document:
    metadata, rest = _adapting.restored(found.metadata)
    return Document(found.text, id=rest.get("id", found.id), metadata=metadata)


def _where(filter: Any) -> Any:
    if isinstance(filter, Operation):
        tests = list(map(_where, filter.arguments))
        return (
            {"$not": {"$or": tests}}
            if filter.operator == "not"
            else {f"${filter.operator.value}": tests}
        )
    if isinstance(filter, Comparison):
        return _test(filter.attribute, f"${filter.comparator.value}", filter.value)
    if not filter or not isinstance(filter, Mapping):
        return filter  # the index says what is wrong with it
    tests = []
    for field, test in filter.items():
        if field in ("$and", "$or"):
            tests.append({field: list(map(_where, test))})
        elif field == "$not":
            tests.append({field: _where(test)})
        elif test and isinstance(test, Mapping):
            tests += [_test(field, operator, value) for operator, value in test.items()]
        else:
            tests.append({field: {"exists": False} if test is None else test})
    return {"$and": tests}


def _test(field: str, operator: str, value: Any) -> _adapting.Where:
    if operator in _OPERATORS:
        return _adapting.compared(field, _OPERATORS[operator], value)
    return {field: {"exists" if operator == "$exists" else operator: value}}
