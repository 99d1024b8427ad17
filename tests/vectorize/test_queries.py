"""Vectors whose dot products are an index's scores: ``SparseEncoder`` and ``transform_queries``."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import strategies
from tests.corpus import zipf_texts
from tfidf_c import BM25, Analyzer, Index, NotFittedError, SparseEncoder, TfIdf, Vectorizer
from tfidf_c.reference import analyze, search
from tfidf_c.reference.vectorizing import sparse_documents, sparse_queries

COLLIDING = "w30181", "w38066"
ENGLISH = Analyzer(stop_words="english", stemmer="english")
unnormalised = strategies.weightings.map(lambda weighting: weighting.replace(norm=None))
texts = st.lists(st.one_of(strategies.sentences, strategies.texts, st.just(" ".join(COLLIDING))))


def assert_like(vectors, expected):
    assert [vector.indices for vector in vectors] == [list(row) for row in expected]
    for vector, row in zip(vectors, expected, strict=True):
        assert vector.values == pytest.approx(list(row.values()), rel=1e-12)


@settings(max_examples=40)
@given(texts=texts, corpus=strategies.corpora, weighting=unnormalised)
def test_the_encoder_agrees_with_the_reference(cpu_path, texts, corpus, weighting):
    encoder, corpus = SparseEncoder(weighting=weighting, mean_length=5), [*corpus, "oak"]
    assert_like(encoder.documents(texts), sparse_documents(texts, encoder))
    assert_like(encoder.queries(iter(texts)), sparse_queries(texts, encoder))
    expected = sparse_queries(texts, encoder, corpus)
    assert_like(encoder.queries(texts, Vectorizer().fit(corpus)), expected)


def test_an_index_is_the_terms_murmurhash3_for_ever():
    from sklearn.utils import murmurhash3_32

    for term in "hello", "a", "ab", "abc", "猫", "internationalisation":
        assert SparseEncoder().queries([term])[0].indices == [murmurhash3_32(term) & 0x7FFFFFFF]
    assert SparseEncoder().queries(["hello"])[0].indices == [0x248BFA47]


def test_colliding_weights_add_within_a_text_only():
    encoder = SparseEncoder(weighting=BM25(b=0))
    one, other, both = encoder.documents([*COLLIDING, " ".join(COLLIDING)])
    assert one == other and both == (one.indices, [2 * one.values[0]])


def test_qdrant_gives_an_indexs_scores_and_adding_documents_changes_no_stored_vector():
    from qdrant_client import QdrantClient, models

    corpus, queries = zipf_texts(120, words=12), zipf_texts(10, words=3, seed=1)
    mean_length = np.mean([len(ENGLISH(text)) for text in corpus])
    encoder, index = SparseEncoder(ENGLISH, BM25(), mean_length), Index(ENGLISH)
    client = QdrantClient(":memory:")
    own_idf = models.SparseVectorParams(modifier=models.Modifier.IDF)
    kinds = {"ours": models.SparseVectorParams(), "theirs": own_idf}
    client.create_collection("notes", sparse_vectors_config=kinds)

    def store(first, last):
        vectors = encoder.documents(corpus[first:last])
        named = (dict.fromkeys(kinds, models.SparseVector(**v._asdict())) for v in vectors)
        points = [models.PointStruct(id=id, vector=v) for id, v in enumerate(named, first)]
        client.upsert("notes", points)
        return vectors

    assert store(0, 50) + store(50, 120) == encoder.documents(corpus)
    index.add(corpus)
    for using, model in ("ours", index), ("theirs", None):
        for query, vector in zip(queries, encoder.queries(queries, model), strict=True):
            sought = models.SparseVector(**vector._asdict())
            points = client.query_points("notes", sought, using=using, limit=120).points
            expected = {hit.id: hit.score for hit in index.search(query, 120)}
            assert {point.id: point.score for point in points} == pytest.approx(expected, rel=1e-5)


def test_a_term_that_was_pruned_for_being_common_is_not_taken_for_rare():
    model = Vectorizer(max_df=0.5).fit(["the oak", "the elm"])
    assert SparseEncoder().queries(["the oak"], model) == SparseEncoder().queries(["oak"], model)


@pytest.mark.parametrize(
    ("use", "error", "says"),
    [
        (lambda: SparseEncoder(weighting=TfIdf()), ValueError, "norm=None"),
        (lambda: SparseEncoder(mean_length=0), ValueError, "mean_length"),
        (lambda: SparseEncoder(mean_length=float("nan")), ValueError, "mean_length"),
        (lambda: SparseEncoder("english"), TypeError, "Analyzer"),
        (lambda: SparseEncoder().documents("one"), TypeError, r"\[text\]"),
        (lambda: SparseEncoder().queries(["a"], "model"), TypeError, "Vectorizer or an Index"),
        (lambda: SparseEncoder().queries(["a"], Vectorizer()), NotFittedError, "fit"),
        (lambda: SparseEncoder().queries(["a"], Index(ENGLISH)), ValueError, "one analyzer"),
    ],
)
def test_a_misused_encoder_says_what_to_do(use, error, says):
    with pytest.raises(error, match=says):
        use()


def test_an_encoder_and_its_vectors_pickle():
    encoder = SparseEncoder(ENGLISH, mean_length=3)
    made = encoder, encoder.documents(["cats"])
    assert pickle.loads(pickle.dumps(made)) == made


@settings(max_examples=60)
@given(
    corpus=strategies.corpora,
    queries=st.lists(strategies.sentences, min_size=1, max_size=4),
    weighting=strategies.weightings,
)
def test_queries_times_documents_are_the_scores_of_a_search(corpus, queries, weighting):
    corpus, queries = [*corpus, "oak"], [*queries, "oak oak unknown"]
    vectorizer, index = Vectorizer(weighting=weighting), Index(weighting=weighting)
    documents = vectorizer.fit_transform(corpus)
    scores = (vectorizer.transform_queries(queries) @ documents.T).toarray()
    index.add(corpus)
    terms = [[analyze(text, Analyzer()) for text in side] for side in (corpus, queries)]
    for row, query, hits in zip(scores, queries, search(*terms, weighting, None), strict=True):
        for found in dict(hits), {hit.id: hit.score for hit in index.search(query, 99)}:
            assert row == pytest.approx([found.get(id, 0) for id in range(len(row))], abs=1e-11)
