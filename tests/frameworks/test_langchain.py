import pickle
from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest
from langchain_core.documents import Document
from langchain_core.language_models import FakeListChatModel
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import ConfigurableField, RunnablePassthrough
from langchain_core.structured_query import Comparison, Operation
from langchain_tests.integration_tests.retrievers import RetrieversIntegrationTests

from tests.frameworks.samples import SHOP
from tfidf_c import BM25, Analyzer, Index
from tfidf_c.langchain import BM25Retriever

DOCS = [Document(f"plum {id}", id=id, metadata=metadata) for id, metadata in SHOP.items()]


def ids(documents):
    return " ".join(document.id for document in documents)


class TestLangChainsSuite(RetrieversIntegrationTests):
    @property
    def retriever_constructor(self):
        return BM25Retriever

    @property
    def retriever_constructor_params(self):
        return {"docs": DOCS}

    @property
    def retriever_query_example(self):
        return "plums"


def test_documents_come_back_whole(path, metadata):
    documents = [Document("plum", metadata=metadata), Document("plum", id="a", metadata=metadata)]
    assert repr(BM25Retriever.from_documents(documents, path=path).invoke("plum")) == repr(
        documents
    )


def test_the_cells_of_a_dataframe_come_back_as_plain_values():
    row = {"n": np.int8(1), "at": pd.Timestamp("2024-01-02"), "end": pd.NaT, "by": pd.NA}
    retriever = BM25Retriever.from_texts(
        ["plum"], [row | {"day": np.datetime64("2024-01-02", "ns")}]
    )
    (found,) = retriever.invoke("plum", filter={"at": {">": date(2024, 1, 1)}, "end": None})
    moment = datetime(2024, 1, 2)
    assert found.metadata == {"n": 1, "at": moment, "end": None, "by": None, "day": moment}


def test_an_object_that_cannot_be_stored_is_named_and_nothing_is_added():
    retriever = BM25Retriever()
    with pytest.raises(TypeError, match="of type range"):
        retriever.add_documents([*DOCS, Document("plum", metadata={"pages": [range(3)]})])
    assert retriever.docs == []


@pytest.mark.parametrize(
    ("filter", "expected"),
    [
        ({"year": 2020}, "jam"),
        ({"year": None}, "cake"),
        ({"year": {">=": 2022}}, "tart wine"),
        ({"year": {"$gt": 2020, "$lte": 2022}}, "tart"),
        ({"year": {"$ne": 2020}}, "tart wine cake"),
        ({"tags": {"$in": ["red", "dry"]}}, "jam"),
        ({"$or": [{"tags": {"$nin": ["sweet"]}}, {"year": {"$eq": 2020}}]}, "jam wine cake"),
        ({"$not": {"maker": {"$exists": True}}}, "cake"),
        (
            Operation("not", [Comparison("lt", "year", 2021), Comparison("eq", "maker", "")]),
            "tart cake",
        ),
        (Operation("and", [Comparison("contain", "tags", "sweet")]), "jam tart"),
    ],
)
async def test_a_filter_passes_its_documents(filter, expected):
    assert ids(BM25Retriever(docs=DOCS).invoke("plum", filter=filter)) == expected
    assert ids(await BM25Retriever(docs=DOCS, filter=filter).ainvoke("plum", k=9)) == expected


def test_a_calls_filter_cannot_widen_the_retrievers():
    retriever = BM25Retriever(docs=DOCS, filter={"tags": "sweet"})
    assert ids(retriever.invoke("plum", filter={"year": {"$gt": 2020}})) == "tart"


def test_what_cannot_be_served_is_an_error():
    retriever = BM25Retriever(docs=DOCS)
    with pytest.raises(ValueError, match="like"):
        retriever.invoke("plum", filter=Comparison("like", "maker", "plum%"))
    with pytest.raises(TypeError, match="must be a dict"):
        retriever.invoke("plum", filter=lambda document: True)
    with pytest.raises(ValueError, match="say what to delete"):
        retriever.delete(filter={})
    with pytest.raises(TypeError, match="no option 'filters'"):
        BM25Retriever(filters={"year": 2020})
    with pytest.raises(TypeError, match="'filters'"):
        retriever.invoke("plum", filters={"year": 2020})
    with pytest.raises(ValueError, match="2 texts, but metadatas for 1"):
        BM25Retriever.from_texts(["a", "b"], [{}])
    with pytest.raises(ValueError, match="not both"):
        BM25Retriever(language="german", analyzer=Analyzer())


def test_documents_are_added_replaced_and_deleted(path):
    retriever = BM25Retriever(docs=DOCS, path=path)
    added = retriever.add_documents([Document("plum sauce"), Document("fig jam", id="jam")])
    assert (retriever.delete(added[:1]), retriever.delete(filter={"year": 2022})) == (1, 1)
    assert ids(retriever.invoke("plum")) == "wine cake"


def test_a_file_keeps_its_documents_and_language(tmp_path):
    BM25Retriever.from_texts(["Die Häuser"], ids=["a"], language="german", path=tmp_path / "index")
    assert ids(BM25Retriever(path=tmp_path / "index").invoke("Haus")) == "a"


def test_the_ranking_is_that_of_an_index_with_the_same_options():
    texts = ["Plum plum plum jam and more jam", "plum", "plum plum Plum tart"]
    index = Index(Analyzer(str.split, lowercase=False), BM25(k1=3, b=0))
    index.add(texts)
    retriever = BM25Retriever.from_texts(texts, None, None, {"k1": 3, "b": 0}, str.split)
    found = pickle.loads(pickle.dumps(retriever)).invoke("plum")
    assert [each.page_content for each in found] == [texts[hit.id] for hit in index.search("plum")]


def test_it_answers_in_a_chain():
    retriever = BM25Retriever(docs=DOCS).configurable_fields(k=ConfigurableField("k"))
    inputs = {"context": retriever | ids, "question": RunnablePassthrough()}
    prompt = inputs | ChatPromptTemplate.from_template("{context}: {question}")
    asked = prompt.invoke("plum wines?", {"configurable": {"k": 2}})
    assert asked.messages[0].content == "wine jam: plum wines?"
    chain = prompt | FakeListChatModel(responses=["yes"]) | StrOutputParser()
    assert chain.batch(["plum", "tart"]) == ["yes", "yes"]
