import subprocess
import sys
from dataclasses import replace
from datetime import datetime

import pytest
from haystack import Document, Pipeline
from haystack.components.builders import PromptBuilder
from haystack.components.preprocessors import DocumentSplitter
from haystack.components.retrievers import SentenceWindowRetriever
from haystack.components.writers import DocumentWriter
from haystack.dataclasses import ByteStream, SparseEmbedding
from haystack.document_stores.errors import DuplicateDocumentError
from haystack.document_stores.in_memory import InMemoryDocumentStore
from haystack.testing import document_store as suite

from tfidf_c import Analyzer, Index
from tfidf_c.haystack import BM25Retriever, DocumentStore

DOCS = [
    Document(id="a", content="plum jam", meta={"at": "2024-01-02T01:00+02:00", "box": {"n": 1}}),
    Document(id="b", content="plum tart", meta={"at": "2024-01-01T23:30+00:00", "tags": ["x"]}),
    Document(id="c", content="plum plums", meta={"at": datetime(2024, 3, 1), "id": "a", "n": 2}),
    Document(id="d"),
]


@pytest.fixture
def store():
    store = DocumentStore()
    store.write_documents(DOCS)
    return store


class TestHaystacksSuite(
    suite.DocumentStoreBaseTests,
    suite.DeleteByFilterTest,
    suite.UpdateByFilterTest,
    suite.CountDocumentsByFilterTest,
):
    @pytest.fixture
    def document_store(self):
        return DocumentStore()

    def test_write_documents(self, document_store):
        assert document_store.write_documents(DOCS[:1]) == 1
        with pytest.raises(DuplicateDocumentError):
            document_store.write_documents(DOCS[::-1])
        assert document_store.filter_documents() == DOCS[:1]
        document_store.delete_all_documents()
        assert document_store.count_documents() == 0


def test_documents_come_back_whole(path, metadata):
    documents = [
        Document(id="a", content="plum", meta=metadata, embedding=[0.1, 2.0], score=0.5),
        Document(id="b", blob=ByteStream(b"\xff", {"a": None}, "image/png"), meta=metadata),
        Document(id="c", content="", sparse_embedding=SparseEmbedding([3], [0.5]), meta=metadata),
    ]
    store = DocumentStore(path)
    store.write_documents(documents)
    assert store.filter_documents() == documents
    assert repr(store.bm25_retrieval("plum")[0].meta) == repr(metadata)


@pytest.mark.parametrize(
    ("field", "operator", "value"),
    [
        ("id", "in", ["a", "d"]),
        ("meta.id", "==", "a"),
        ("n", "<", 3),
        ("meta.n", "not in", [None, 3]),
        ("content", "!=", None),
        ("content", "==", "plum jam"),
        ("meta.box.n", ">=", 1),
        ("meta.tags", "==", ["x"]),
        ("meta.at", ">", "2024-01-01T23:15+00:00"),
        ("meta.at", "==", "2024-01-01T23:00+00:00"),
        ("meta.at", "!=", "2024-03-01"),
        ("meta.at", "<", datetime(2024, 2, 1)),
    ],
)
def test_a_filter_passes_what_it_does_in_haystacks_own_store(store, field, operator, value):
    theirs, filters = (
        InMemoryDocumentStore(),
        {"field": field, "operator": operator, "value": value},
    )
    theirs.write_documents(DOCS)
    expected = theirs.filter_documents(filters)
    assert 0 < len(expected) < len(DOCS)
    assert store.filter_documents(filters) == expected


async def test_the_retriever_gives_an_indexs_scores(store):
    index = Index(Analyzer.language("english"))
    index.add([each.content for each in DOCS])
    expected = [replace(DOCS[hit.id], score=hit.score) for hit in index.search("plum jams", 2)]
    retriever = BM25Retriever(store, top_k=2)
    assert retriever.run("plum jams") == {"documents": expected}
    assert await retriever.run_async("plum jams", top_k=1) == {"documents": expected[:1]}
    assert 0.5 < retriever.run("plum jams", scale_score=True)["documents"][0].score < 0.6


def test_a_runs_filters_replace_or_join_the_retrievers(store):
    own, given = ({"field": name, "operator": "!=", "value": "a"} for name in ("id", "meta.id"))
    for policy, expected in ("replace", ["a", "b"]), ("merge", ["b"]):
        found = BM25Retriever(store, own, filter_policy=policy).run("plum", given)["documents"]
        assert [each.id for each in found] == expected


def test_it_runs_in_pipelines_that_are_saved_and_loaded(path):
    store, indexing, asking = DocumentStore(path, language="german"), Pipeline(), Pipeline()
    indexing.add_component("split", DocumentSplitter(split_length=3, split_overlap=1))
    indexing.add_component("write", DocumentWriter(store))
    indexing.connect("split", "write")
    asking.add_component("find", BM25Retriever(store, top_k=1))
    asking.add_component("widen", SentenceWindowRetriever(store, window_size=1))
    asking.add_component("prompt", PromptBuilder("{{ windows[0] }}", ["windows"]))
    asking.connect("find.documents", "widen.retrieved_documents")
    asking.connect("widen.context_windows", "prompt.windows")
    indexing, asking = (
        Pipeline.loads(each.dumps(), allowed_modules=["tfidf_c.haystack"])
        for each in (indexing, asking)
    )
    indexing.run({"documents": [Document(content="a b c d e Häuser f g h i j")]})
    assert asking.run({"query": "Haus"})["prompt"]["prompt"] == "c d e Häuser f g h "
    assert type(store.filter_documents()[0].meta["_split_overlap"][0]["range"]) is tuple


@pytest.mark.parametrize(
    ("module", "package"),
    [("haystack", "haystack"), ("langchain", "langchain_core"), ("llama_index", "llama_index")],
)
def test_a_missing_extra_is_named_with_its_install_command(module, package):
    program = f"import sys; sys.modules['{package}'] = None; import tfidf_c.{module}"
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert f'pip install "tfidf-c[{module.replace("_", "-")}]"' in ran.stderr
