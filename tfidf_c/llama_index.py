"""A BM25 retriever for LlamaIndex, in place of llama-index-retrievers-bm25's."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable
from functools import partial, partialmethod
from pathlib import Path
from typing import Any

import numpy as np

from tfidf_c import _adapting
from tfidf_c._adapting import Fields, Where
from tfidf_c._analysis import Analyzer
from tfidf_c._base import files
from tfidf_c._base.files import FilePath
from tfidf_c._search import Hit, Index, snapshot_of
from tfidf_c._weighting import Weighting

with _adapting.needing("llama-index"):
    from llama_index.core import schema
    from llama_index.core.base.base_retriever import BaseRetriever
    from llama_index.core.constants import DEFAULT_SIMILARITY_TOP_K
    from llama_index.core.schema import BaseNode, MetadataMode, NodeWithScore, QueryBundle, TextNode
    from llama_index.core.vector_stores.types import MetadataFilter, MetadataFilters

__all__ = ["BM25Retriever"]

Makers = dict[Any, Callable[[], BaseNode]]  # by id

KEPT_NODES = 4096  # decoded, until the index changes: decoding takes longer than searching
_MUTABLE = list, dict, set, tuple, np.ndarray
_INDEX_FILE, _OPTIONS_FILE = "retriever.tfidf", "retriever.json"
_SOURCE = "$source"  # the id of the document that a node was cut from
_SOURCE_KEYS = "ref_doc_id", "doc_id", "document_id"  # as filters name it
_BARE: Fields = {"class_name": "TextNode", "text": 0}  # a node of text and metadata alone
_NODES: dict[str, Any] = {
    kind.class_name(): kind
    for kind in (
        TextNode,
        schema.Node,
        schema.ImageNode,
        schema.IndexNode,
        schema.Document,
        schema.ImageDocument,
    )
}
_LANGUAGES = {  # the codes that bm25s takes
    "en": "english",
    "de": "german",
    "nl": "dutch",
    "fr": "french",
    "es": "spanish",
    "pt": "portuguese",
    "it": "italian",
    "ru": "russian",
    "tr": "turkish",
    "zh": "chinese",
}


class BM25Retriever(BaseRetriever):
    """Finds the best nodes that share a term with the query and pass ``filters``.

    A node is indexed as an embedding model would see it, metadata included. Its embedding is not
    kept.

    Args:
        nodes: nodes to add.
        language: for ``Analyzer.language``. Without this or ``analyzer``, it is English.
        path: a file for the index, as for ``Index.open``. Without it, the index is in memory.
        index: an ``Index`` that stores its texts, to use in place of a new one.
        options: those of ``BaseRetriever``, such as ``callback_manager`` and ``objects``.
    """

    def __init__(
        self,
        nodes: Iterable[BaseNode] | None = None,
        *,
        similarity_top_k: int = DEFAULT_SIMILARITY_TOP_K,
        filters: MetadataFilters | None = None,
        language: str | None = None,
        analyzer: Analyzer | None = None,
        weighting: Weighting | None = None,
        path: FilePath | None = None,
        index: Index | None = None,
        stemmer: Any = None,
        skip_stemming: bool = False,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        language = language and _LANGUAGES.get(language, language)
        if skip_stemming:
            analyzer = (analyzer or Analyzer.language(language or "english")).replace(stemmer=None)
            language = stemmer = None
        self.index = _adapting.opened(index, path, language, analyzer, weighting)
        self.similarity_top_k, self.filters = similarity_top_k, filters
        self._decoded: tuple[object, Makers] = None, {}
        if stemmer is not None:
            _check_stemmer(stemmer, self.index.analyzer)
        self.insert_nodes(nodes or ())

    @classmethod
    def from_defaults(
        cls,
        index: Any = None,
        nodes: Iterable[BaseNode] | None = None,
        docstore: Any = None,
        **options: Any,
    ) -> BM25Retriever:
        """Make a retriever of a LlamaIndex index, a list of nodes, or a document store."""
        sources = sum(each is not None for each in (index, nodes, docstore))
        if sources > 1 or (not sources and options.get("path") is None):
            raise ValueError("pass exactly one of index, nodes or docstore, or else a path")
        if index is not None and not (docstore := index.docstore).docs:
            raise ValueError("the index's docstore has no nodes, so pass nodes")
        return cls(nodes if docstore is None else docstore.docs.values(), **options)

    def insert_nodes(self, nodes: Iterable[BaseNode]) -> None:
        """Add nodes, and replace those whose ids are known."""
        nodes = list(nodes)
        if not all(isinstance(node, BaseNode) for node in nodes):
            raise TypeError("nodes must be LlamaIndex nodes, such as TextNode(text=...)")
        if nodes:
            texts = [node.get_content(MetadataMode.EMBED) for node in nodes]
            self.index.add(texts, [node.id_ for node in nodes], list(map(_stored, nodes, texts)))

    def delete_nodes(
        self, node_ids: Iterable[str] | None = None, filters: MetadataFilters | None = None
    ) -> int:
        """Delete the nodes that have one of ``node_ids`` and pass ``filters``; return how many."""
        return self.index.delete(node_ids, where=self._where(filters) or None)

    def delete_ref_doc(self, ref_doc_id: str) -> int:
        """Delete the nodes that were cut from a document; return how many."""
        return self.index.delete(where={_SOURCE: ref_doc_id})

    def persist(self, path: FilePath) -> None:
        """Write the index, ``similarity_top_k`` and ``filters`` to a folder."""
        filters = self.filters and self.filters.model_dump(mode="json")
        options = json.dumps({"similarity_top_k": self.similarity_top_k, "filters": filters})
        Path(path).mkdir(parents=True, exist_ok=True)
        with files.replacing(Path(path, _OPTIONS_FILE)) as file:
            file.write(options.encode())
            self.index.save(Path(path, _INDEX_FILE))

    @classmethod
    def from_persist_dir(cls, path: FilePath, **options: Any) -> BM25Retriever:
        """Read what ``persist`` wrote into memory."""
        index = Index.load(Path(path, _INDEX_FILE))
        saved = json.loads(Path(path, _OPTIONS_FILE).read_bytes())
        filters = saved["filters"] and MetadataFilters.model_validate(saved["filters"])
        defaults = {"similarity_top_k": saved["similarity_top_k"], "filters": filters}
        return cls(index=index, **defaults | options)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_decoded": (None, {})}

    def _find(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        where = None if self.filters is None else self._where(self.filters)
        snapshot, known = self._decoded
        hits = self.index.search(query_bundle.query_str, self.similarity_top_k, where=where)
        if (latest := snapshot_of(self.index)) is not snapshot or len(known) > KEPT_NODES:
            self._decoded, known = (latest, {}), {}
        found = []
        for hit in hits:
            make = known.get(hit.id) or _maker(hit, known)
            found.append(NodeWithScore(node=make(), score=hit.score))
        return found

    # A plain method would get a second span inside that of retrieve, which outlasts the search.
    _retrieve = partialmethod(_find)

    def _where(self, filters: MetadataFilters | MetadataFilter | None) -> Where:
        if isinstance(filters, MetadataFilter):
            return self._comparison(filters.key, filters.operator.value, filters.value)
        if filters is not None and not isinstance(filters, MetadataFilters):
            raise TypeError(f"filters must be MetadataFilters, not {type(filters).__name__}")
        if filters is None or not (tests := list(map(self._where, filters.filters))):
            return {}
        if filters.condition == "not":
            return {"$not": {"$or": tests}}
        return {"$or" if filters.condition == "or" else "$and": tests}

    def _comparison(self, key: str, operator: str, value: Any) -> Where:
        own = self._test(key, operator, value)
        if key not in _SOURCE_KEYS:
            return own
        source = self._test(_SOURCE, operator, value)
        cases = ([{key: {"exists": has}}, test] for has, test in ((True, own), (False, source)))
        return {"$or": [{"$and": case} for case in cases]}

    def _test(self, field: str, operator: str, value: Any) -> Where:
        if operator == "is_empty":
            return _adapting.compared(field, "in", [None, ""])
        if operator == "all":
            values = value if isinstance(value, list) else [value]
            return {"$and": [{field: {"exists": True}}, *({field: each} for each in values)]}
        if operator in ("text_match", "text_match_insensitive"):
            if not isinstance(value, str):
                raise TypeError(f"the filter {operator} needs a str, not {value!r}")
            fold = str if operator == "text_match" else str.lower
            return _adapting.passing(
                self.index,
                field,
                lambda found: isinstance(found, str) and fold(value) in fold(found),
            )
        named = {"nin": "not in", "any": "in", "contains": "=="}
        return _adapting.compared(field, named.get(operator, operator), value)


def _check_stemmer(stemmer: Any, analyzer: Analyzer) -> None:
    """A PyStemmer does not say its language, so see that it stems some words as ours does."""
    import Stemmer

    words = ["generously", "aufeinanderfolgenden", "continuellement", "corriendo", "книгами"]
    if not analyzer.stemmer or stemmer.stemWords(words) != (
        Stemmer.Stemmer(analyzer.stemmer).stemWords(words)
    ):
        raise ValueError(
            "stemmer is not that of the language: pass only language, such as language='german', "
            "or analyzer=Analyzer(stemmer=...)"
        )


def _stored(node: BaseNode, indexed: str) -> Fields:
    rest = node.model_dump(exclude_defaults=True, exclude={"id_", "embedding", "metadata"})
    if rest["class_name"] not in _NODES:  # a subclass comes back as the class that it extends
        rest["class_name"] = next(
            name for base in type(node).__mro__ for name, kind in _NODES.items() if base is kind
        )
    text = rest.get("text")
    if isinstance(text, str) and indexed.endswith(text):  # so it need not be stored twice
        rest["text"] = len(indexed) - len(text)
    fields = _adapting.stored(node.metadata, {} if rest == _BARE else rest)
    if source := node.source_node:
        fields[_SOURCE] = source.node_id
    return fields


def _maker(hit: Hit, known: Makers) -> Callable[[], BaseNode]:
    """Return what makes a hit's node, and note it if the nodes would share nothing mutable."""
    metadata, rest = _adapting.restored(hit.metadata)
    rest = rest or _BARE.copy()
    if isinstance(rest.get("text"), int):
        rest["text"] = (hit.text or "")[rest["text"] :]
    kind = _NODES[rest.pop("class_name")]
    rest |= {"id_": str(hit.id), "metadata": metadata}
    if kind is not TextNode:
        return partial(kind.from_dict, rest)
    make = partial(TextNode, **rest)  # which copies each list and dict, but not what they hold
    if not any(isinstance(value, _MUTABLE) for value in metadata.values()):
        known[hit.id] = make
    return make
