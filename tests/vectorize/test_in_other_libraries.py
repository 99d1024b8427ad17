"""What other libraries ask of a ``Vectorizer``, and what it asks of SciPy."""

import pickle

import dask.bag
import dask.dataframe
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import sklearn

import tfidf_c
from tfidf_c import Analyzer, Index, TfIdf, Vectorizer
from tfidf_c._counts import sparse
from tfidf_c.sklearn import HashingVectorizer, TfidfVectorizer

TEXTS = ["red kettle", "blue kettle kettle", ""]


def test_df_counts_texts_and_cannot_be_changed():
    df = Vectorizer().fit(TEXTS).df_
    assert df.tolist() == [1, 2, 1] and (df - 2).min() == -1
    with pytest.raises(ValueError, match="read-only"):
        df[0] = 5


@pytest.mark.parametrize("form", [lambda X: X, lambda X: X.toarray(), scipy.sparse.coo_array])
def test_inverse_transform_gives_each_rows_terms(form):
    vectorizer = Vectorizer()
    matrix = vectorizer.fit_transform(TEXTS)
    matrix.data[0] = 0
    found = [list(row) for row in vectorizer.inverse_transform(form(matrix))]
    assert found == [["red"], ["blue", "kettle"], []] and matrix.nnz == 4
    with pytest.raises(ValueError, match="3 columns"):
        vectorizer.inverse_transform(form(matrix[:, :2]))


@pytest.mark.parametrize(
    ("analyzer", "tokens"),
    [
        (Analyzer(stop_words="english", stemmer="english", ngrams=(2, 2)), "The Cats 喝 牛 奶"),
        (Analyzer(cjk="words"), "The Cats 喝牛奶"),
        (Analyzer(tokens="whitespace"), "The Cats, 喝牛奶"),
        (Analyzer(tokens=str.split), "The Cats, 喝牛奶"),
        (Analyzer.chars(3), "The Cats 喝 牛 奶"),
    ],
)
def test_the_tokenizer_gives_words_as_written_and_the_analyzer_terms(analyzer, tokens):
    vectorizer, text = Vectorizer(analyzer), "The Cats, 喝牛奶"
    assert pickle.loads(pickle.dumps(vectorizer.build_tokenizer()))(text) == tokens.split()
    assert vectorizer.build_analyzer()(text) == analyzer(text)


def test_it_answers_the_calls_that_bertopic_makes_for_chinese():
    analyzer = Analyzer(cjk="words", stop_words="chinese")
    vectorizer = Vectorizer(analyzer, TfIdf(idf="none", norm=None))
    topics = pd.Series(["小猫喜欢牛奶，小猫的牛奶", "股票市场的价格上涨"])
    counts = vectorizer.fit_transform(topics)
    words = vectorizer.get_feature_names_out()
    assert counts[0, list(words).index("牛奶")] == 2 and "的" not in words
    assert np.asarray(counts.sum(axis=0)).shape == (1, len(words))
    # approximate_distribution joins windows of tokens again, and transforms those.
    tokens = vectorizer.build_tokenizer()(topics[0])
    assert (vectorizer.transform([" ".join(tokens)]) != counts[0]).nnz == 0
    vectorizer.stop_words_ = None  # as its save does
    assert pickle.loads(pickle.dumps(vectorizer)).vocabulary_ == vectorizer.vocabulary_


def results():
    native, theirs = Vectorizer(), TfidfVectorizer()
    made = [native.fit_transform(TEXTS), native.transform(TEXTS * 200)[:3]]
    return [*made, theirs.fit_transform(TEXTS), theirs.transform(TEXTS)]


@pytest.fixture
def expected():
    yield results()[0].toarray()
    for cached in sparse.csr_class, sparse._can_fill_in, sparse.matrix_maker:
        cached.cache_clear()


@pytest.mark.skipif("sparse_interface" not in sklearn.get_config(), reason="an older scikit-learn")
def test_scikit_learns_setting_for_sparse_arrays_is_followed(expected):
    with sklearn.config_context(sparse_interface="sparray"):
        made = [*results(), Vectorizer().fit(TEXTS).transform_queries(TEXTS)]
    for matrix in made:
        assert type(matrix) is scipy.sparse.csr_array
        assert matrix.toarray() == pytest.approx(expected)


def test_a_scipy_without_csr_matrix_gives_arrays(expected, monkeypatch):
    monkeypatch.delattr(scipy.sparse, "csr_matrix")
    sparse.csr_class.cache_clear()
    for matrix in results():
        assert type(matrix) is scipy.sparse.csr_array
        assert matrix.toarray() == pytest.approx(expected)
    assert HashingVectorizer().transform(TEXTS).nnz == 4
    vectors = {"red": [1, 0], "blue": [0, 1]}
    assert Vectorizer().fit(TEXTS).embed(TEXTS, vectors).tolist() == [[1, 0], [0, 1], [0, 0]]
    assert tfidf_c.similarity(TEXTS) == pytest.approx(expected @ expected.T)


def test_a_scipy_that_keeps_more_in_a_matrix_makes_it_itself(expected, monkeypatch):
    class Counting(scipy.sparse.csr_array):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            self.stored = len(self.data)

    monkeypatch.setattr(scipy.sparse, "csr_matrix", Counting)
    sparse.csr_class.cache_clear()
    assert Vectorizer().fit_transform(TEXTS).stored == 4


@pytest.mark.parametrize("call", [Vectorizer().fit, Index().add, tfidf_c.similarity])
def test_a_dask_collection_points_to_the_dask_functions(call):
    series = dask.dataframe.from_pandas(pd.Series(TEXTS), npartitions=2)
    for texts in series, dask.bag.from_sequence(TEXTS):
        with pytest.raises(TypeError, match=r"tfidf_c\.dask"):
            call(texts)
