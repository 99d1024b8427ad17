"""Sorting terms, and merging vocabularies in ranges."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.corpus import zipf_texts
from tfidf_c import Analyzer, Vectorizer
from tfidf_c._native import vocabulary
from tfidf_c._native.strings import Strings

# Terms that agree for about as long as a key, or two.
starts = st.sampled_from(["", "abcde", "abcdefg", "abcdefghijklm", "é" * 20])
terms = st.builds(str.__add__, starts, st.text("ab\0猫\U0010ffff", max_size=4))


@settings(max_examples=40)
@given(strings=st.lists(terms, max_size=40), copies=st.sampled_from([1, 4, 20]))
def test_strings_sort_as_in_python_and_equal_ones_keep_their_order(cpu_path, strings, copies):
    strings = [f"{text}{'a' * (n % 3)}" for n in range(copies) for text in strings]
    expected = sorted(range(len(strings)), key=strings.__getitem__)
    assert Strings.of(strings).order().tolist() == expected


@settings(max_examples=60)
@given(lists=st.lists(st.dictionaries(terms, st.integers(1, 9)), min_size=1, max_size=6))
def test_merged_vocabularies_are_their_sum_however_they_are_cut(lists):
    expected = sum(map(Counter, lists), Counter())
    counts = [np.array([each[term] for term in sorted(each)], np.uint64) for each in lists]
    inputs = [
        (Strings.of(sorted(each)), df, 2 * df) for each, df in zip(lists, counts, strict=True)
    ]
    for range_terms in 1, 10**6:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(vocabulary, "_RANGE_TERMS", range_terms)
            union, df, totals, places = vocabulary.merge(inputs)
        assert list(zip(union.tolist(), df.tolist(), strict=True)) == sorted(expected.items())
        assert (totals == 2 * df).all()
        assert [union.take(each).tolist() for each in places] == list(map(sorted, lists))


@pytest.mark.parametrize("analyzer", [Analyzer(), Analyzer(ngrams=(1, 2))])
def test_texts_of_every_length_count_alike_together_and_alone(analyzer):
    words = zipf_texts(1, words=12_000)[0].split()
    texts = [" ".join(words[:length]) for length in (3, 0, 90, 4095, 1, 4096, 130, 9000, 2)]
    texts += [""] * 5000 + texts
    vectorizer = Vectorizer(analyzer).fit(texts)
    df = Counter(term for text in filter(None, texts) for term in set(analyzer(text)))
    assert dict(zip(vectorizer.vocabulary_, vectorizer.df_.tolist(), strict=True)) == df
    together = vectorizer.transform(texts)
    for row in *range(9), *range(-9, 0):
        assert (together[row] != vectorizer.transform([texts[row]])).nnz == 0
