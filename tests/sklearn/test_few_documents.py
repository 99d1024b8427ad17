"""A call on a few documents looks its terms up, and so takes no pass over the vocabulary."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from scipy import sparse
from sklearn.feature_extraction import text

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


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("kind", [int, np.int16, float])
def test_each_change_to_the_vocabulary_shows_in_the_next_call(name, kind):
    def use(module):
        vectorizer = getattr(module, name)(token_pattern=r"\S+").fit(["cat dog 猫 a\udc80"])
        texts, vocabulary = ["cat cat 猫 a\udc80 émeu", "猫", "", "猫"], vectorizer.vocabulary_
        before = vectorizer.transform(texts)
        vocabulary["émeu"] = kind(vocabulary.pop("cat"))
        return sparse.vstack([before, vectorizer.transform(texts)], format="csr")

    assert_same(use)
    assert use(ours).nnz == 10


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("column", [2, -2, 2**32, 2**80])
def test_a_column_outside_the_matrix_is_refused(name, column):
    vectorizer = getattr(ours, name)().fit(["cat dog"])
    vectorizer.vocabulary_["dog"] = column
    with pytest.raises(ValueError, match="outside the matrix"):
        vectorizer.transform(["cat dog"])


@pytest.mark.parametrize("n_features", [1, 7, 2**20, 2**31 - 1])
@pytest.mark.parametrize("norm", ["l1", "l2", None])
@pytest.mark.parametrize("alternate_sign", [True, False])
def test_a_few_documents_hash_alike_whether_or_not_terms_collide(n_features, norm, alternate_sign):
    options = {"n_features": n_features, "norm": norm, "alternate_sign": alternate_sign}
    for texts in [""], ["cat", "cat"], ["the cat sat on the mat 한국", "dog"], ["aa\udc80 bb"]:
        expected = text.HashingVectorizer(**options).transform(texts)
        found = ours.HashingVectorizer(**options).transform(texts)
        assert found.shape == expected.shape
        assert found.indptr.tolist() == expected.indptr.tolist()
        assert found.indices.tolist() == expected.indices.tolist()
        assert found.data == pytest.approx(expected.data, rel=1e-14)


CHANGES = {
    "nothing": lambda vectorizer: None,
    "lowercase": lambda vectorizer: vectorizer.set_params(lowercase=False),
    "dtype": lambda vectorizer: vectorizer.set_params(dtype=np.float32),
    "narrow dtype": lambda vectorizer: vectorizer.set_params(dtype=np.int8),
    "binary": lambda vectorizer: vars(vectorizer).update(binary=True),
    "stop list, in place": lambda vectorizer: vectorizer.stop_words.append("cat"),
    "method": lambda vectorizer: setattr(vectorizer, "build_tokenizer", lambda: str.split),
    "entry": lambda vectorizer: vectorizer.vocabulary_.update(émeu=0),
    "vocabulary": lambda vectorizer: setattr(vectorizer, "vocabulary_", {"cat": 0}),
    "fit": lambda vectorizer: vectorizer.fit(["émeu and cat"]),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_between_two_calls_on_one_text_shows_in_the_second(change):
    def use(module):
        vectorizer = module.CountVectorizer(stop_words=["the"]).fit(["the cat and dog"])
        assert vectorizer.transform(["dog"]).nnz == 1
        CHANGES[change](vectorizer)
        return vectorizer.transform(["The Cat, cat, cat and émeu"])

    assert_same(use)


@pytest.mark.parametrize("options", [{}, {"analyzer": "char", "ngram_range": (1, 3)}])
def test_texts_one_at_a_time_give_the_rows_of_all_together(options):
    many_terms = " ".join(f"w{number}" for number in range(3000))
    texts = [*DOCUMENTS, "", many_terms, "ǅŉ ᾈᾐ a\udc80b", many_terms * 3, b"cat", *DOCUMENTS]
    theirs = text.CountVectorizer(**options).fit(texts)
    fitted = ours.from_sklearn(theirs)
    rows = [fitted.transform([each]) for each in texts]
    assert (sparse.vstack(rows) != theirs.transform(texts)).nnz == 0


@pytest.mark.skipif("sparse_interface" not in sklearn.get_config(), reason="a newer setting")
def test_one_text_follows_the_sparse_interface_of_the_moment():
    vectorizer = ours.CountVectorizer().fit(DOCUMENTS)
    for interface, kind in [("spmatrix", sparse.csr_matrix), ("sparray", sparse.csr_array)] * 2:
        with sklearn.config_context(sparse_interface=interface):
            assert type(vectorizer.transform(["cat"])) is kind
