"""A call on a few documents looks its terms up, and so takes no pass over the vocabulary."""

import pandas as pd
import pytest

from tests.sklearn.test_differential import DOCUMENTS, assert_same
from tfidf_c import sklearn as ours
from tfidf_c.sklearn import _columns

NAMES = ["CountVectorizer", "TfidfVectorizer"]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("collection", [list, tuple, iter, pd.Series])
@pytest.mark.parametrize("options", [{}, {"preprocessor": str.upper}, {"analyzer": str.split}])
def test_a_few_documents_cost_no_pass_over_the_vocabulary(monkeypatch, name, collection, options):
    def use(module):
        fitted = getattr(module, name)(**options).fit(DOCUMENTS)
        assert fitted.vocabulary_
        return fitted.transform(collection(DOCUMENTS))

    monkeypatch.delattr(_columns.Columns, "of")
    assert_same(use)
    assert use(ours).nnz


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("repeats", [1, 100])
@pytest.mark.parametrize("analyzer", ["word", str.split])
def test_two_terms_given_one_column_are_counted_together(name, repeats, analyzer):
    def use(module):
        vectorizer = getattr(module, name)(analyzer=analyzer, binary=True).fit(DOCUMENTS)
        vectorizer.vocabulary_["dog"] = vectorizer.vocabulary_["cat"]
        return vectorizer.transform(iter(["cat dog sat", "dog"] * repeats))

    assert_same(use)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("repeats", [1, 100])
def test_a_vocabulary_may_mix_text_with_other_features(name, repeats):
    def use(module):
        vectorizer = getattr(module, name)(analyzer=list, vocabulary=["a", ("a", "b"), 7])
        return vectorizer.fit_transform([["a", "z"], [7, ("a", "b"), 7], [None]] * repeats)

    assert_same(use)


@pytest.mark.parametrize("name", NAMES)
def test_deleting_an_unread_vocabulary_unfits_the_vectorizer(name):
    def use(module):
        vectorizer = getattr(module, name)().fit(DOCUMENTS)
        del vectorizer.vocabulary_
        return vectorizer.transform(DOCUMENTS)

    assert_same(use)
