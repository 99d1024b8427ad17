"""Matching texts, against a list or an Index, and pairs in ``verify``."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from tfidf_c import BM25, Analyzer, Index, TfIdf, match, pairs, reference, verify
from tfidf_c._join import indexed
from tfidf_c._textbook import verify as _verify

words = st.sampled_from(["oak", "elm", "fir", "yew", "ash", "茶叶", "K9"])
texts = st.lists(st.lists(words, max_size=5).map(" ".join), max_size=12)
weightings = st.sampled_from(
    [TfIdf(), TfIdf(tf="augmented", idf="plain"), TfIdf(idf="df_plus_one"), BM25(norm="l2")]
)


@settings(max_examples=60)
@given(texts, texts.filter(len), weightings)
def test_texts_are_weighed_by_the_reference_alone(queries, rows, weighting):
    analyzer = Analyzer()
    terms = sorted({term for text in queries + rows for term in analyzer(text)})
    left, right = (
        reference.vectorize(rows, analyzer, weighting, vocabulary=terms, transform=side)[1]
        for side in (queries, rows)
    )
    found = match(queries, rows, k=99, analyzer=analyzer, weighting=weighting)
    expected = {(i, j): score for i, j, score in reference.match(left, right, k=99)}
    assert {(i, j): score for i, j, score in found} == pytest.approx(expected, abs=2e-12)


@pytest.mark.parametrize("join_from_one_in", [0, 10**9])
@settings(max_examples=40)
@given(texts, texts, weightings, st.sampled_from([0, 0.5, 1]), st.booleans(), st.booleans())
def test_an_index_matches_as_its_live_texts_do(
    join_from_one_in, monkeypatch, queries, rows, weighting, threshold, keyed, one_to_one
):
    monkeypatch.setattr(indexed, "JOIN_FROM_ONE_IN", join_from_one_in)
    rows = [*rows, "oak " * 300 + "elm"]
    index, ids = Index(Analyzer(), weighting), [f"row {row}" for row in range(len(rows))]
    index.add([*rows[:-1], "pine oak"], [*ids[:-1], "gone"])
    index.add(rows[-1:], ids[-1:])
    index.delete(["gone"])
    keys = [[len(text) % 2 for text in side] for side in (queries, rows)] if keyed else None
    options = {"k": 2, "threshold": threshold, "keys": keys, "one_to_one": one_to_one}
    expected = match(queries, rows, analyzer=Analyzer(), weighting=weighting, **options)
    found = match(iter(queries), index, **options)
    assert list(found) == [(left, ids[right], score) for left, right, score in expected]
    assert found.shape == (len(queries), None)


def test_an_empty_index_matches_nothing():
    assert not match(["oak"], Index(weighting=TfIdf()))


def test_an_index_that_cannot_be_matched_against_says_why():
    with pytest.raises(ValueError, match="scores by cosine"):
        match(["oak"], Index())
    index = Index(weighting=TfIdf())
    with pytest.raises(ValueError, match="its own analyzer"):
        match(["oak"], index, analyzer=Analyzer.chars(2))
    with pytest.raises(TypeError, match="queries must be texts"):
        match(sparse.eye(2), index)


def test_verify_notices_a_lost_pair(monkeypatch):
    sample = ["oak elm", "oak fir", "elm fir yew"]
    assert verify(sample).differences["pairs"] == 0
    monkeypatch.setattr(_verify, "pairs", lambda *arguments: list(pairs(*arguments))[1:])
    assert verify(sample).differences["pairs"] == math.inf
