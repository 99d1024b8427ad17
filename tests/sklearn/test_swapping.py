"""Swapping our classes for scikit-learn's and back, and a scikit-learn that has changed."""

import copy
import pickle

import numpy as np
import pytest
from sklearn.feature_extraction import text
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union

from tests.sklearn.test_differential import DOCUMENTS, assert_equal
from tfidf_c import Vectorizer
from tfidf_c import sklearn as ours
from tfidf_c.sklearn import _count, _original

NAMES = ["CountVectorizer", "TfidfVectorizer", "HashingVectorizer"]
LABELS = [0, 1, 1, 0]


@pytest.fixture(params=[False, True], ids=["unpatched", "patched"])
def either_way(request):
    if request.param:
        ours.patch()
    yield
    ours.unpatch()


def test_patching_twice_is_undone_by_one_unpatch():
    ours.patch()
    ours.patch()
    assert text.TfidfTransformer is ours.TfidfTransformer
    ours.unpatch()
    ours.unpatch()
    assert text.TfidfTransformer is _original.TfidfTransformer


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("options", [{}, {"token_pattern": "a.|t"}, {"analyzer": lambda _: [1]}])
def test_assigning_our_classes_by_hand_does_not_recurse(monkeypatch, name, options):
    if name == "HashingVectorizer" and "analyzer" in options:
        options = {"analyzer": str.split}
    expected = getattr(text, name)(**options).fit_transform(DOCUMENTS)
    for each in *NAMES, "TfidfTransformer":
        monkeypatch.setattr(text, each, getattr(ours, each))
    assert_equal(getattr(text, name)(**options).fit_transform(DOCUMENTS), expected)


def test_scikit_learns_own_objects_still_pickle_and_copy_while_patched(either_way):
    fitted = _original.CountVectorizer(min_df=2).fit(DOCUMENTS)
    pickled, copies = pickle.dumps(fitted), [copy.copy(fitted), copy.deepcopy(fitted)]
    ours.unpatch()
    assert b"tfidf_c" not in pickled
    for again in *copies, pickle.loads(pickled):
        assert type(again) is _original.CountVectorizer
        assert_equal(again.transform(DOCUMENTS), fitted.transform(DOCUMENTS))


def model_of(module):
    counted = make_pipeline(module.CountVectorizer(min_df=2), module.TfidfTransformer())
    given = module.TfidfVectorizer(vocabulary=["dog", "cat"])
    features = make_union(
        module.TfidfVectorizer(ngram_range=(1, 2)), module.HashingVectorizer(n_features=8), given
    )
    return make_pipeline(make_union(features, counted), LogisticRegression())


def test_a_whole_model_converts_both_ways_and_the_original_stays(either_way):
    theirs = model_of(_original).fit(DOCUMENTS, LABELS)
    before, converted = pickle.dumps(theirs), ours.from_sklearn(theirs)
    assert b"sklearn.feature_extraction" not in pickle.dumps(converted)
    assert pickle.dumps(theirs) == before
    back = ours.to_sklearn(converted), ours.to_sklearn(model_of(ours).fit(DOCUMENTS, LABELS))
    assert b"tfidf_c" not in pickle.dumps(back)
    for model in converted, *back:
        assert_equal(model.predict_proba(DOCUMENTS), theirs.predict_proba(DOCUMENTS))


@pytest.mark.parametrize("name", NAMES)
def test_an_unfitted_vectorizer_converts_too(name):
    converted = ours.from_sklearn(getattr(text, name)(lowercase=False))
    assert type(converted) is getattr(ours, name) and not converted.lowercase
    assert type(ours.to_sklearn(converted)) is getattr(text, name)


def test_what_cannot_be_converted_is_an_error():
    class Mine(ours.CountVectorizer):
        pass

    for model in Vectorizer(), Mine():
        with pytest.raises(TypeError, match=type(model).__name__):
            ours.to_sklearn(make_pipeline(model, LogisticRegression()))
    with pytest.raises(TypeError, match="holds none"):
        ours.from_sklearn(LogisticRegression())


@pytest.mark.unsanitized
def test_a_converted_pipeline_predicts_the_same_in_onnxruntime():
    from onnxruntime import InferenceSession
    from skl2onnx import to_onnx
    from skl2onnx.common.data_types import StringTensorType

    texts = ["red kettle boils", "blue kettle boils", "oak tree grows", "elm tree grows"]
    model = make_pipeline(ours.TfidfVectorizer(), LogisticRegression()).fit(texts, [0, 0, 1, 1])
    exported = to_onnx(
        ours.to_sklearn(model),
        initial_types=[("texts", StringTensorType([None]))],
        options={text.TfidfVectorizer: {"locale": "C"}, LogisticRegression: {"zipmap": False}},
    )
    later = ["Red kettle", "an elm tree", "kettle oak grows"]
    session = InferenceSession(exported.SerializeToString(), providers=["CPUExecutionProvider"])
    labels, probabilities = session.run(None, {"texts": np.array(later)})
    assert labels.tolist() == model.predict(later).tolist() == [0, 1, 1]
    assert probabilities == pytest.approx(model.predict_proba(later), abs=1e-6)


def prunes_by_the_dict(self, X, vocabulary, *limits):
    for term in [term for term in vocabulary if term.startswith("a")]:
        vocabulary[term.upper()] = vocabulary.pop(term)
    return X


def uses_more_of_the_matrix(self, X, vocabulary, *limits):
    return X.multiply(2).tocsr()


@pytest.mark.parametrize("change", [prunes_by_the_dict, uses_more_of_the_matrix])
@pytest.mark.parametrize("name", NAMES[:2])
def test_a_scikit_learn_that_prunes_otherwise_runs_its_own_code(monkeypatch, name, change):
    monkeypatch.setattr(text.CountVectorizer, "_limit_features", change)
    documents, expected = [*DOCUMENTS, "an ant"], getattr(text, name)()
    _count._deferring_works.cache_clear()
    try:
        with pytest.warns(RuntimeWarning, match="upgrade tfidf-c"):
            matrix = (vectorizer := getattr(ours, name)()).fit_transform(documents)
    finally:
        _count._deferring_works.cache_clear()
    assert_equal(matrix, expected.fit_transform(documents))
    assert vectorizer.vocabulary_ == expected.vocabulary_
