import copy

import pytest
import Stemmer
from llama_index.core import Document, MockEmbedding, VectorStoreIndex
from llama_index.core.llms import MockLLM
from llama_index.core.node_parser import TokenTextSplitter
from llama_index.core.query_engine import RetrieverQueryEngine
from llama_index.core.retrievers import QueryFusionRetriever
from llama_index.core.schema import ImageNode, IndexNode, TextNode
from llama_index.core.vector_stores import FilterOperator, MetadataFilter, MetadataFilters

from tests.frameworks.samples import SHOP
from tfidf_c import Analyzer, Index
from tfidf_c.llama_index import BM25Retriever

NODES = [
    TextNode(id_=id, text=f"plum {id}", metadata=metadata, excluded_embed_metadata_keys=[*metadata])
    for id, metadata in SHOP.items()
]
FILTERS = {
    "==": ("year", 2020, "jam"),
    "!=": ("year", 2020, "tart wine cake"),
    ">": ("year", 2022, "wine"),
    ">=": ("year", 2022, "tart wine"),
    "<": ("year", 2022, "jam"),
    "<=": ("year", 2022, "jam tart"),
    "in": ("year", [2020, 2022], "jam tart"),
    "nin": ("year", [2020, 2022], "wine cake"),
    "any": ("tags", ["red", "dry"], "jam"),
    "all": ("tags", ["sweet", "red"], "jam"),
    "contains": ("tags", "sweet", "jam tart"),
    "text_match": ("maker", "um Tree", "jam"),
    "text_match_insensitive": ("maker", "UM tree", "jam tart"),
    "is_empty": ("tags", None, "wine cake"),
}


def found(retriever, query="plum"):
    return " ".join(each.node_id for each in retriever.retrieve(query))


def filtered(*tests, condition="and"):
    filters = MetadataFilters(filters=list(tests), condition=condition)
    return BM25Retriever(NODES, similarity_top_k=9, filters=filters)


def split(*documents):
    return TokenTextSplitter(chunk_size=60, chunk_overlap=0, tokenizer=str.split)(list(documents))


@pytest.mark.parametrize("operator", FilterOperator)
def test_a_filter_operator_passes_its_nodes(operator):
    key, value, expected = FILTERS[operator.value]
    assert found(filtered(MetadataFilter(key=key, value=value, operator=operator))) == expected


def test_filters_combine_and_nest():
    old, sweet = MetadataFilter(key="year", value=2020), MetadataFilter(key="tags", value="sweet")
    assert found(filtered(old, sweet)) == "jam"
    assert found(filtered(old, sweet, condition="not")) == "wine cake"
    neither = MetadataFilters(filters=[sweet], condition="not")
    assert found(filtered(old, neither, condition="or")) == "jam wine cake"
    assert found(filtered()) == "jam tart wine cake"


def test_a_filter_that_cannot_be_served_is_an_error():
    with pytest.raises(TypeError, match="needs a str"):
        found(filtered(MetadataFilter(key="year", value=20, operator="text_match")))
    with pytest.raises(TypeError, match="not list"):
        found(filtered(MetadataFilter(key="year", value=[1], operator=">")))
    with pytest.raises(TypeError, match="must be MetadataFilters"):
        found(BM25Retriever(NODES, filters={"year": 2020}))


def test_nodes_of_every_class_come_back_whole(path, metadata):
    document = Document(text="plum jam " * 50, metadata=metadata, id_="source")
    document.excluded_embed_metadata_keys = document.excluded_llm_metadata_keys = list(metadata)
    nodes = [
        document,
        *split(document),
        TextNode(text=" plum \n", metadata=metadata, text_template="{content}|{metadata_str}"),
        ImageNode(text="plum", metadata=metadata, image_path="plum.png"),
        IndexNode(text="plum", metadata=metadata, index_id="elsewhere"),
    ]
    hits = BM25Retriever(nodes, similarity_top_k=99, path=path).retrieve("plum")
    assert {each.node_id: each.node for each in hits} == {node.node_id: node for node in nodes}
    assert {repr(each.metadata) for each in hits} == {repr(metadata)}


def test_a_node_is_new_each_time_and_follows_the_index(path):
    (node,) = split(Document(text="plum jam", metadata={"year": 2020}))
    listed = TextNode(text="plum", metadata={"tags": ["red"]})
    retriever = BM25Retriever([node, listed], path=path)
    for _ in range(3):
        first, second = sorted(
            (each.node for each in retriever.retrieve("plum")), key=lambda each: -len(each.text)
        )
        assert (first, second) == (node, listed)
        first.metadata.clear()
        first.source_node.metadata.clear()
        second.metadata["tags"].clear()
    retriever.index.add(["plum tart"], [node.node_id])
    assert {each.text for each in copy.deepcopy(retriever).retrieve("plum")} == {
        "plum",
        "plum tart",
    }
    assert {each.text for each in retriever.retrieve("plum")} == {"plum", "plum tart"}


def test_scores_are_an_indexs_of_what_an_embedding_model_would_see():
    nodes = [TextNode(text="jams", metadata={"fruit": "plum"}), *NODES]
    index = Index(Analyzer.language("english"))
    index.add(["fruit: plum jams", *(node.text for node in NODES)])
    retriever = BM25Retriever.from_defaults(
        nodes=nodes, similarity_top_k=3, stemmer=Stemmer.Stemmer("english"), language="en"
    )
    expected = [(nodes[hit.id].node_id, hit.score) for hit in index.search("plum jam", 3)]
    assert [(each.node_id, each.score) for each in retriever.retrieve("plum jam")] == expected
    assert found(BM25Retriever(NODES, skip_stemming=True), "plums") == ""
    with pytest.raises(ValueError, match="stemmer is not that of the language"):
        BM25Retriever(NODES, stemmer=Stemmer.Stemmer("german"))


def test_nodes_are_filtered_and_deleted_by_their_source(path):
    nodes = split(Document(text="plum jam", id_="a"), Document(text="plum tart", id_="b"))
    filters = MetadataFilters(filters=[MetadataFilter(key="ref_doc_id", value="b")])
    retriever = BM25Retriever([*nodes, *NODES], path=path, filters=filters)
    assert found(retriever) == nodes[1].node_id
    assert (retriever.delete_ref_doc("a"), retriever.delete_nodes(filters=filters)) == (1, 1)
    assert retriever.delete_nodes(["jam"]) == 1
    retriever.filters = None
    assert found(retriever) == "tart wine"


def test_a_persisted_retriever_keeps_its_filters(tmp_path):
    filtered(MetadataFilter(key="year", value=2020, operator="!=")).persist(tmp_path / "saved")
    loaded = BM25Retriever.from_persist_dir(tmp_path / "saved")
    assert found(loaded) == "tart wine cake"
    loaded.delete_nodes(["tart"])
    loaded.persist(tmp_path / "saved")
    assert found(BM25Retriever.from_persist_dir(tmp_path / "saved")) == "wine cake"


async def test_it_is_fused_with_a_vector_index_in_a_query_engine(monkeypatch):
    monkeypatch.setattr("llama_index.core.global_tokenizer", str.split)
    vectors = VectorStoreIndex(NODES, embed_model=MockEmbedding(2), transformations=[split])
    retrievers = [BM25Retriever.from_defaults(vectors), vectors.as_retriever(similarity_top_k=4)]
    fused = QueryFusionRetriever(retrievers, MockLLM(), mode="reciprocal_rerank", num_queries=1)
    answer = await RetrieverQueryEngine.from_args(fused, MockLLM()).aquery("wines")
    assert answer.source_nodes[0].node_id == "wine"
    assert "plum wine" in answer.response  # this model repeats its prompt
