import math

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

import tfidf_c
from tfidf_c import (
    compute_bm25,
    compute_idf,
    compute_tf,
    compute_tfidf,
    cosine_sim,
    reference,
    tokenize,
)

PETS = ["the cat sat on mat", "the dog sat on log", "cat dog ate food"]

texts = st.text("ab ,\t\né猫😀\ud800", max_size=70)
words = st.text("ab\0猫\udc80", max_size=6) | st.sampled_from(["x" * n for n in (12, 13, 32, 33)])
reals = st.floats(allow_nan=False, allow_infinity=False)


@st.composite
def count_matrices(draw):
    terms = draw(st.integers(0, 6))
    row = st.lists(st.sampled_from([0, 0, 1, 2, 0.25, 70_000]), min_size=terms, max_size=terms)
    return draw(st.lists(row, min_size=1, max_size=6))


def counts_of(documents):
    tokens = [tokenize(text) for text in documents]
    vocabulary = list(dict.fromkeys(token for some in tokens for token in some))
    return [compute_tf(some, vocabulary) for some in tokens]


@given(texts, st.text(" ,\t\na", max_size=4))
def test_tokenize_equals_the_reference(cpu_path, text, delimiters):
    assert tokenize(text, delimiters) == reference.tokenize(text, delimiters)


@given(st.lists(words), st.lists(words, unique=True))
def test_counts_equal_the_reference(cpu_path, tokens, vocabulary):
    counts, outside = compute_tf(tokens, vocabulary, return_oov=True)
    assert (counts.tolist(), outside) == reference.compute_tf(tokens, vocabulary, return_oov=True)


@given(count_matrices(), st.sampled_from([0, 1.2, 1.5, 1e6]))
def test_weights_equal_the_reference(cpu_path, tf, k1):
    idf = reference.compute_idf(tf)
    assert compute_idf(tf).tolist() == idf
    assert compute_tfidf(tf, idf).tolist() == reference.compute_tfidf(tf, idf)
    expected = reference.compute_bm25(tf, idf, k1)
    np.testing.assert_allclose(compute_bm25(tf, idf, k1), expected, rtol=1e-14)


@given(st.lists(st.tuples(reals, reals), max_size=40))
def test_cosine_equals_the_reference_at_any_magnitude(cpu_path, pairs):
    a, b = [x for x, _ in pairs], [y for _, y in pairs]
    assert cosine_sim(a, b) == pytest.approx(reference.cosine_sim(a, b), abs=1.1e-12)


@pytest.mark.parametrize("scale", [1e308, 1.0, 5e-324])
def test_cosine_neither_overflows_nor_vanishes(scale):
    assert cosine_sim([scale, scale], [scale, 0]) == round(math.sqrt(0.5), 12)


def test_cosine_with_an_empty_document_is_zero():
    assert cosine_sim([0, 0], [1, 2]) == cosine_sim([], []) == 0.0


def test_doubling_a_document_leaves_its_cosine_at_one():
    tf = counts_of([*PETS, f"{PETS[0]} {PETS[0]}"])
    weights = compute_tfidf(tf, compute_idf(tf))
    assert cosine_sim(weights[0], weights[3]) == 1.0


def test_a_term_in_every_document_or_in_none_has_no_idf():
    assert compute_idf([[2, 0, 1], [1, 0, 0]]).tolist() == [0, 0, math.log(2)]


def test_bm25_equals_tfidf_until_a_word_repeats():
    tf = counts_of(PETS)
    idf = compute_idf(tf)
    np.testing.assert_allclose(compute_bm25(tf, idf), compute_tfidf(tf, idf), rtol=1e-15)
    tf = counts_of(["cat cat", "dog"])
    assert compute_bm25(tf, compute_idf(tf))[0, 0] == pytest.approx(math.log(2) * 5 / 3.5)


def test_there_is_no_cap_on_tokens_or_terms():
    vocabulary = [f"w{number}" for number in range(100_000)]
    tokens = tokenize(" ".join(vocabulary) + " w7" * 70_000 + " " + "x" * 1_000_000)
    counts, outside = compute_tf(tokens, vocabulary, return_oov=True)
    assert (counts[7], counts.sum(), outside) == (70_001, 170_000, 1)


def test_any_layout_of_array_gives_the_same_weights():
    tf = np.arange(24, dtype=">i2").reshape(4, 6).T[::2]
    idf = np.arange(8.0)[::2]
    assert compute_tfidf(tf, idf).tolist() == reference.compute_tfidf(tf.tolist(), idf.tolist())


def test_no_documents_give_no_rows():
    assert compute_idf([]).shape == (0,)
    assert compute_bm25([], [1.0, 2.0]).shape == (0, 2)


@pytest.mark.parametrize(
    ("step", "arguments", "error", "message"),
    [
        (tokenize, ["a\0b"], ValueError, "NUL"),
        (tokenize, ["a b", "\0"], ValueError, "NUL"),
        (tokenize, ["a，b", "，"], ValueError, "ASCII"),
        (tokenize, [b"a b"], TypeError, "must be a str"),
        (compute_tf, ["a b", ["a"]], TypeError, "tokens must be a list"),
        (compute_tf, [["a", 1], ["a"]], TypeError, r"tokens\[1\]"),
        (compute_tf, [["a"], ["a", "b", "b"]], ValueError, "'b' more than once"),
        (compute_idf, [[[1, 2], [1]]], ValueError, "same length"),
        (compute_idf, [[1, 2]], ValueError, "list of rows"),
        (compute_idf, [[[-1]]], ValueError, "negative"),
        (compute_idf, [[["1"]]], TypeError, "numbers"),
        (compute_idf, [scipy.sparse.eye(2)], TypeError, "toarray"),
        (compute_tfidf, [[[1, 2]], [1.0]], ValueError, "2 columns but idf has 1"),
        (compute_bm25, [[[1]], [1.0], -1], ValueError, "k1"),
        (cosine_sim, [[1, 2], [1]], ValueError, "must match"),
        (cosine_sim, [[1], [math.nan]], ValueError, "NaN"),
        (cosine_sim, [[1], [None]], TypeError, "numbers"),
    ],
)
def test_bad_input_gets_an_error_that_names_the_cause(step, arguments, error, message):
    with pytest.raises(error, match=message):
        step(*arguments)


def test_counts_follow_the_columns_of_a_vocabulary_that_is_a_mapping():
    assert tfidf_c.compute_tf(["a", "b", "b"], {"b": 1, "a": 0}).tolist() == [1, 2]
