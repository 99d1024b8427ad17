"""The retrievers for LangChain, LlamaIndex and Haystack, each beside the framework's own."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from benchmarks.harness import Inputs, Row, best_time, quality, versus
from benchmarks.judged import JudgedSet

K = 10
NDCG = 0.685
SLOW_QUERIES = 60  # timed where the peer takes tens of milliseconds for each

Search = Callable[[str], list[Any]]  # from a query to the framework's documents
Build = Callable[[], Search]


class Framework(NamedTuple):
    peer: str
    builders: Callable[[JudgedSet], tuple[Build, Build]]  # ours, and the peer's
    query_target: float
    build_target: float
    queries: int | None
    is_judged: bool = True


def rows(inputs: Inputs) -> Iterator[Row]:
    os.environ |= {"HAYSTACK_TELEMETRY_ENABLED": "false", "LANGSMITH_TRACING": "false"}
    if inputs.judged is None:
        return
    judged = JudgedSet(inputs.judged / "retrieval" / "scifact")
    frameworks = {
        "LangChain": Framework("rank_bm25", _langchain, 100, 1, SLOW_QUERIES),
        "Haystack": Framework("in memory", _haystack, 100, 1, SLOW_QUERIES),
        "LlamaIndex": Framework("bm25s", _llama_index, 3, 3, None),
        "LlamaIndex, split": Framework(
            "bm25s", partial(_llama_index, split=True), 1, 1, None, False
        ),
    }
    for name, framework in frameworks.items():
        if inputs.wants(name):
            yield from _compared(name, framework, judged)
    if inputs.wants("Qdrant"):
        yield quality("Qdrant: nDCG@10", "scifact", judged.ndcg(_qdrant(judged)), {}, NDCG)


def _compared(name: str, framework: Framework, judged: JudgedSet) -> Iterator[Row]:
    builders, peer = framework.builders(judged), framework.peer
    searches = [build() for build in builders]
    ours, theirs = (best_time(build, warm_up=False) for build in builders)
    yield versus(f"{name}: build", "scifact", ours, {peer: theirs}, framework.build_target)
    queries = judged.queries[: framework.queries]
    first = (best_time(partial(_ask, each, queries), 1, False) / len(queries) for each in searches)
    yield versus(f"{name}: the first queries", "scifact", next(first), {peer: next(first)})
    ours, theirs = (best_time(partial(_ask, each, queries)) / len(queries) for each in searches)
    yield versus(f"{name}: a query", "scifact", ours, {peer: theirs}, framework.query_target)
    if framework.is_judged:
        ours, theirs = (judged.ndcg(partial(_ids, each)) for each in searches)
        yield quality(f"{name}: nDCG@10", "scifact", ours, {peer: theirs}, NDCG)


def _ask(search: Search, queries: list[str]) -> None:
    for query in queries:
        search(query)


def _ids(search: Search, query: str) -> list[str]:
    return [getattr(each, "node_id", None) or each.id for each in search(query)]


def _langchain(judged: JudgedSet) -> tuple[Build, Build]:
    from langchain_community.retrievers import BM25Retriever as Theirs
    from langchain_core.documents import Document

    from tfidf_c.langchain import BM25Retriever

    documents = [Document(text, id=id) for text, id in zip(judged.texts, judged.ids, strict=True)]

    def build(kind: type) -> Search:
        retriever = kind.from_documents(documents, k=K)
        return retriever.invoke

    return partial(build, BM25Retriever), partial(build, Theirs)


def _haystack(judged: JudgedSet) -> tuple[Build, Build]:
    from haystack import Document
    from haystack.components.retrievers import InMemoryBM25Retriever
    from haystack.document_stores.in_memory import InMemoryDocumentStore

    from tfidf_c.haystack import BM25Retriever, DocumentStore

    documents = list(map(Document, judged.ids, judged.texts))

    def build(new_store: Callable[[], DocumentStore], kind: type) -> Search:
        store = new_store()
        store.write_documents(documents)
        retriever = kind(store, top_k=K)
        return lambda query: retriever.run(query)["documents"]

    theirs = partial(InMemoryDocumentStore, shared=False), InMemoryBM25Retriever
    return partial(build, DocumentStore, BM25Retriever), partial(build, *theirs)


def _llama_index(judged: JudgedSet, split: bool = False) -> tuple[Build, Build]:
    """A splitter's nodes have metadata and links to their neighbours, which must be stored too."""
    from llama_index.core.node_parser import TokenTextSplitter
    from llama_index.core.schema import Document, TextNode
    from llama_index.retrievers.bm25 import BM25Retriever as Theirs

    from tfidf_c.llama_index import BM25Retriever

    nodes = [TextNode(text=text, id_=id) for text, id in zip(judged.texts, judged.ids, strict=True)]
    if split:
        splitter = TokenTextSplitter(chunk_size=150, tokenizer=str.split)
        nodes = splitter([Document(text=node.text, metadata={"file": node.id_}) for node in nodes])

    def build(kind: type) -> Search:
        retriever = kind.from_defaults(nodes=nodes, similarity_top_k=K)
        return retriever.retrieve

    return partial(build, BM25Retriever), partial(build, Theirs)


def _qdrant(judged: JudgedSet) -> Callable[[str], list[str]]:
    """Store ``SparseEncoder``'s vectors in Qdrant's local mode, which applies the IDF."""
    from qdrant_client import QdrantClient, models

    from tfidf_c import Analyzer, SparseEncoder

    analyzer = Analyzer.language("english")
    mean_length = sum(len(analyzer(text)) for text in judged.texts) / len(judged.texts)
    encoder, client = SparseEncoder(analyzer, mean_length=mean_length), QdrantClient(":memory:")
    bm25 = models.SparseVectorParams(modifier=models.Modifier.IDF)
    client.create_collection("texts", vectors_config={}, sparse_vectors_config={"bm25": bm25})
    vectors = [models.SparseVector(**each._asdict()) for each in encoder.documents(judged.texts)]
    client.upsert("texts", models.Batch(ids=list(range(len(vectors))), vectors={"bm25": vectors}))

    def search(query: str) -> list[str]:
        vector = models.SparseVector(**encoder.queries([query])[0]._asdict())
        found = client.query_points("texts", vector, using="bm25", limit=K).points
        return [judged.ids[point.id] for point in found]

    return search
