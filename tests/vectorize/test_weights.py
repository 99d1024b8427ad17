import math

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests import strategies
from tfidf_c import (
    BM25,
    Analyzer,
    TfIdf,
    Vectorizer,
    compute_bm25,
    compute_idf,
    distance,
    reference,
    similarity,
)
from tfidf_c.sklearn import TfidfVectorizer

JULIE = [
    "Julie loves me more than Linda loves me",
    "Jane likes me more than Julie loves me",
    "He likes basketball more than baseball",
]
AS_WRITTEN = Analyzer(tokens="whitespace", lowercase=False)


def weights_of(vectorizer, matrix):
    terms = vectorizer.get_feature_names_out()
    return [dict(zip(terms[row.indices], row.data, strict=True)) for row in matrix]


def assert_like_reference(vectorizer, matrix, expected):
    terms, vectors = expected
    assert list(vectorizer.get_feature_names_out()) == terms
    assert weights_of(vectorizer, matrix) == [pytest.approx(row, rel=1e-12) for row in vectors]
    matrix.check_format()
    assert all((np.diff(row.indices) > 0).all() for row in matrix)
    assert matrix.indices.dtype == matrix.indptr.dtype == np.int32


pruning = st.fixed_dictionaries(
    {},
    optional={
        "min_df": st.sampled_from([2, 0.25]),
        "max_df": st.sampled_from([3, 0.75]),
        "max_features": st.integers(1, 6),
        "vocabulary": st.sampled_from([None, None, ["Yew", "oak", "unseen", "猫"]]),
    },
)


@settings(max_examples=300)
@given(strategies.corpora, strategies.corpora, strategies.weightings, pruning)
def test_every_weighting_and_pruning_is_the_references(cpu_path, texts, later, weighting, options):
    vectorizer = Vectorizer(weighting=weighting, **options)
    expected = reference.vectorize(texts, Analyzer(), weighting, **options)
    if not expected[0]:
        with pytest.raises(ValueError, match="vocabulary is empty"):
            vectorizer.fit(texts)
        return
    assert_like_reference(vectorizer, vectorizer.fit_transform(texts), expected)
    expected = reference.vectorize(texts, Analyzer(), weighting, **options, transform=later)
    assert_like_reference(vectorizer, vectorizer.transform(later), expected)
    assert_like_reference(vectorizer, vectorizer.transform(iter(later)), expected)


@settings(max_examples=150)
@given(st.lists(strategies.texts, max_size=5), strategies.analyzers())
def test_every_analyzer_counts_as_the_reference(cpu_path, texts, analyzer):
    expected = reference.vectorize(texts, analyzer, TfIdf())
    assume(expected[0])
    vectorizer = Vectorizer(analyzer)
    assert_like_reference(vectorizer, vectorizer.fit_transform(texts), expected)


@given(st.lists(st.text("ab\0é", max_size=4), min_size=1, max_size=200), st.integers(0, 30))
def test_terms_with_a_common_prefix_sort_by_code_point(ends, prefix):
    terms = ["p" * prefix + end + "x" * (len(end) % 2) for end in ends]
    vectorizer = Vectorizer(Analyzer(tokens="given")).partial_fit([["z", *terms[::2]]])
    vectorizer.partial_fit([terms])
    assert list(vectorizer.vocabulary_) == sorted({"z", *terms} - {""})


@pytest.mark.parametrize("size", [15, 16, 17, 63, 64, 65, 160, 161, 513, 3000])
def test_rows_of_every_length_are_sorted(cpu_path, size):
    texts = [" ".join(f"w{n * 7919 % size} " * (1 + n % 3) for n in range(size)), "w1 w2"]
    vectorizer = Vectorizer()
    expected = reference.vectorize(texts, Analyzer(), TfIdf())
    assert_like_reference(vectorizer, vectorizer.fit_transform(texts), expected)


@given(strategies.corpora, strategies.corpora, strategies.weightings)
def test_similarity_and_distance_are_the_references(cpu_path, a, b, weighting):
    terms, vectors = reference.vectorize(a + b, Analyzer(), weighting)
    dense = [[vector.get(term, 0) for term in terms] for vector in vectors]
    cosines = [[reference.cosine_sim(x, y) for y in dense[len(a) :]] for x in dense[: len(a)]]
    np.testing.assert_allclose(similarity(a, b, weighting=weighting), cosines, atol=2e-12)
    for metric in "euclidean", "manhattan":
        left, right = vectors[: len(a)], vectors[len(a) :]
        expected = [[reference.distance(x, y, metric) for y in right] for x in left]
        found = distance(a, b, metric=metric, weighting=weighting)
        np.testing.assert_allclose(found, expected, atol=1e-12)


def test_equal_texts_are_exactly_alike():
    texts = [JULIE[0], JULIE[0] + " " + JULIE[0], JULIE[0], None]
    assert similarity(texts)[0].tolist() == [1, 1, 1, 0]
    assert distance(texts)[0, 2] == 0
    assert similarity([], texts).shape == (0, 4)


def test_a_dense_result_past_the_limit_is_refused():
    with pytest.raises(ValueError, match="use pairs"):
        similarity(["a"] * 40_000)


DEFAULT_JULIE = {"julie": 0.28945906, "linda": 0.38060387} | {
    **dict.fromkeys(["loves", "me"], 0.57891811),
    **dict.fromkeys(["more", "than"], 0.22479078),
}


@pytest.mark.parametrize(
    ("vectorizer", "expected"),
    [
        (
            Vectorizer(AS_WRITTEN, TfIdf(idf="none")),
            dict.fromkeys(["me", "loves"], 0.57735027)
            | dict.fromkeys(["Julie", "Linda", "than", "more"], 0.28867513),
        ),
        (
            Vectorizer(AS_WRITTEN, TfIdf(idf="df_plus_one")),
            {"Linda": 0.70590555, "than": -0.50084796, "more": -0.50084796},
        ),
        (Vectorizer(), DEFAULT_JULIE),
        (TfidfVectorizer(), DEFAULT_JULIE),
    ],
)
def test_julie_has_her_known_weights(vectorizer, expected):
    matrix = vectorizer.fit_transform(JULIE)
    assert weights_of(vectorizer, matrix)[0] == pytest.approx(expected, abs=1e-8)


def test_frequency_and_df_plus_one_have_their_known_values():
    frequency = Vectorizer(weighting=TfIdf(tf="frequency", idf="none", norm=None))
    assert frequency.fit_transform(["apple apple banana"])[0, 0] == 2 / 3
    texts = [
        "machine learning is interesting",
        "deep learning is fascinating",
        "machine deep reinforcement",
    ]
    fitted = Vectorizer(weighting=TfIdf(idf="df_plus_one")).fit(texts)
    assert fitted.idf_[fitted.vocabulary_["is"]] == 0
    assert fitted.idf_[fitted.vocabulary_["reinforcement"]] == pytest.approx(0.405465, abs=1e-6)


def test_an_unknown_term_is_ignored_and_explained():
    fitted = Vectorizer().fit(["hello world", "machine learning"])
    assert weights_of(fitted, fitted.transform(["hello unknown"])) == [{"hello": 1.0}]
    explanation = fitted.explain("hello unknown hello")
    assert explanation.terms == [("hello", 2, 2.0, 1, math.log(3 / 2) + 1, 1.0)]
    assert explanation.oov == ["unknown"]


@given(strategies.corpora, strategies.sentences, strategies.weightings)
def test_explain_gives_the_weights_of_transform(texts, text, weighting):
    fitted = Vectorizer(weighting=weighting).fit([*texts, "oak"])
    explained = {term.term: term.weight for term in fitted.explain(text).terms if term.weight}
    assert [explained] == weights_of(fitted, fitted.transform([text]))


def test_atire_without_length_is_the_textbook_bm25():
    counts = Vectorizer(weighting=TfIdf(idf="none", norm=None)).fit_transform(JULIE).toarray()
    weights = Vectorizer(weighting=BM25(b=0, variant="atire")).fit_transform(JULIE).toarray()
    np.testing.assert_allclose(weights, compute_bm25(counts, compute_idf(counts)), rtol=1e-15)


def test_a_count_past_sixteen_bits_is_exact():
    counting = Vectorizer(weighting=TfIdf(idf="none", norm=None))
    assert counting.fit_transform(["echo " * 70_000]).data.tolist() == [70_000]


def test_float32_is_float64_rounded():
    single = Vectorizer(dtype=np.float32).fit_transform(JULIE).data
    assert single.tobytes() == Vectorizer().fit_transform(JULIE).data.astype(np.float32).tobytes()


@pytest.mark.parametrize(
    ("make", "says"),
    [
        (lambda: TfIdf(tf="sublinear"), "tf must be one of 'raw'"),
        (lambda: TfIdf(log_base=1), "log_base"),
        (lambda: BM25(b=2), "b must be from 0 to 1"),
        (lambda: BM25(k1=math.nan), "k1"),
        (lambda: BM25(delta=1), "delta is for"),
        (lambda: distance(["a"], metric="cosine"), "'euclidean', 'manhattan'"),
    ],
)
def test_a_wrong_setting_says_what_is_allowed(make, says):
    with pytest.raises(ValueError, match=says):
        make()
