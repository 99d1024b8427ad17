import copy
import sqlite3
import weakref

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from tests import strategies
from tests.corpus import same_bits, zipf_texts
from tfidf_c import BM25, Analyzer, NotFittedError, TfIdf, Vectorizer, verify
from tfidf_c._native.base import use_vectors

KETTLES = ["red kettle", None, "blue kettle"]


def terms(vectorizer):
    return list(vectorizer.get_feature_names_out())


@pytest.mark.parametrize(
    "make",
    [
        list,
        tuple,
        iter,
        lambda texts: [texts[0], float("nan"), texts[2]],
        lambda texts: [texts[0], pd.NA, texts[2]],
        lambda texts: np.array(texts),
        lambda texts: np.array([text or "" for text in texts]),
        lambda texts: pd.Series(texts, index=[2.5, 0, 1]),
        lambda texts: pd.Series(texts, dtype="string[pyarrow]"),
        lambda texts: pd.Series(texts, dtype="category"),
        pl.Series,
        pa.array,
        lambda texts: pa.chunked_array([texts[:1], texts[1:]]),
    ],
)
def test_any_column_of_texts_keeps_a_row_for_a_missing_value(make):
    vectorizer = Vectorizer()
    matrix = vectorizer.fit_transform(make(KETTLES))
    assert terms(vectorizer) == ["blue", "kettle", "red"]
    assert (matrix.toarray() > 0).tolist() == [[0, 1, 1], [0, 0, 0], [1, 1, 0]]


@pytest.mark.parametrize(
    ("texts", "says"),
    [
        ("one text", r"\[text\]"),
        ({"a", "b"}, "no order"),
        ({"a": "b"}, "values"),
        (pd.DataFrame({"text": ["a"]}), "pass the column"),
        (pl.DataFrame({"text": ["a"]}), "pass the column"),
        (pa.table({"text": ["a"]}), "pass the column"),
        (np.array([["a"]]), "one column"),
        (None, "iterable"),
        (["a"] * 9000 + [7] + ["a"] * 9000 + [8], "row 9000 is of type int"),
        (["a", b"b"], "row 1 .* decode"),
        ([["a"]], 'row 0 is of type list.*tokens="given"'),
    ],
)
def test_wrong_texts_say_what_to_pass_and_change_nothing(texts, says):
    vectorizer = Vectorizer().fit(["kept"])
    for call in vectorizer.fit, vectorizer.partial_fit, vectorizer.transform:
        with pytest.raises(TypeError, match=says):
            call(texts)
    assert terms(vectorizer) == ["kept"]
    assert vectorizer.transform(["kept"]).toarray().tolist() == [[1]]


@pytest.mark.parametrize(("row", "says"), [("a b", "list of tokens"), (["a", 1], "type int")])
def test_given_tokens_must_be_lists_of_str(row, says):
    with pytest.raises(TypeError, match=f"row 1 .*{says}"):
        Vectorizer(Analyzer(tokens="given")).fit([["a"], row])


def test_a_nul_inside_a_text_does_not_shift_the_rows():
    assert Vectorizer().fit_transform(["a\0b", "c", "\0"]).getnnz(axis=1).tolist() == [2, 1, 0]


@pytest.mark.parametrize(
    ("options", "texts", "error", "says"),
    [
        ({}, [], ValueError, "no texts"),
        ({}, ["", "?"], ValueError, "empty"),
        ({"min_df": 3}, ["a", "a"], ValueError, "lower min_df"),
        ({"min_df": 1.5}, ["a"], ValueError, "share"),
        ({"min_df": 3, "max_df": 2}, ["a"], ValueError, "above max_df"),
        ({"max_features": 0}, ["a"], ValueError, "at least 1"),
        ({"dtype": int}, ["a"], ValueError, "'float64', 'float32'"),
        ({"analyzer": "char"}, ["a"], TypeError, r"Analyzer\(...\)"),
        ({"weighting": BM25}, ["a"], TypeError, r"BM25\(...\)"),
        ({"vocabulary": "abc"}, ["a"], TypeError, "list of str"),
        ({"vocabulary": ["Rome", "ROME"]}, ["a"], ValueError, "'Rome' and 'ROME'"),
        ({"vocabulary": {"a": 1}}, ["a"], ValueError, "each column"),
    ],
)
def test_a_fit_that_cannot_work_names_the_cause(options, texts, error, says):
    with pytest.raises(error, match=says):
        Vectorizer(**options).fit(texts)


def test_an_unfitted_vectorizer_says_to_fit_it(tmp_path):
    for use in (
        (lambda v: v.transform(["a"])),
        (lambda v: v.idf_),
        (lambda v: v.save(tmp_path / "v")),
    ):
        with pytest.raises(NotFittedError, match="call fit"):
            use(Vectorizer())


def test_a_given_vocabulary_is_folded_and_keeps_its_order():
    for vocabulary in ["Paris", "berlin"], {"berlin": 1, "Paris": 0}, iter(["Paris", "berlin"]):
        vectorizer = Vectorizer(vocabulary=vocabulary).fit(["x"])
        assert vectorizer.fit_transform(["PARIS"]).toarray().tolist() == [[1, 0]]


def test_ties_at_max_features_go_by_code_point():
    texts = [" ".join(f"w{n:02}" for n in reversed(range(40))), "w20 w30"]
    assert terms(Vectorizer(max_features=5).fit(texts)) == ["w00", "w01", "w02", "w20", "w30"]


def test_a_share_of_the_documents_is_inclusive():
    assert terms(Vectorizer(min_df=0.07, max_df=0.07).fit(["a"] * 7 + ["b"] * 93)) == ["a"]


def test_partial_fit_prunes_over_all_batches():
    vectorizer = Vectorizer(min_df=2).partial_fit(["oak elm"])
    with pytest.raises(ValueError, match="lower min_df"):
        vectorizer.transform(["oak"])
    assert terms(vectorizer.partial_fit(["oak fir"])) == ["oak"]
    assert terms(vectorizer.partial_fit(["elm ash", "ash yew"])) == ["ash", "elm", "oak"]


@given(
    st.lists(st.lists(strategies.sentences, max_size=3), max_size=8),
    st.sampled_from([{}, {"max_features": 3}, {"vocabulary": ["yew", "oak"]}]),
)
def test_partial_fit_over_any_split_is_one_fit(batches, options):
    stepwise = Vectorizer(weighting=BM25(), **options).fit(["oak"])
    for batch in batches:
        stepwise.partial_fit(batch)
    texts = ["oak", *(text for batch in batches for text in batch)]
    whole = Vectorizer(weighting=BM25(), **options)
    assert same_bits(whole.fit_transform(texts), stepwise.transform(texts))
    assert terms(whole) == terms(stepwise)


@pytest.mark.parametrize("copied", [copy.copy, copy.deepcopy])
def test_a_copy_goes_on_learning_by_itself(copied):
    original = Vectorizer(min_df=2).partial_fit(["oak elm"])
    assert terms(copied(original).partial_fit(["elm ash"])) == ["elm"]
    assert not hasattr(original, "vocabulary_")


def test_a_subclass_with_its_own_parameters_can_be_cloned():
    class Common(Vectorizer):
        def __init__(self, min_df=2):
            super().__init__(min_df=min_df)

    assert repr(clone(Common()).set_params(min_df=3)) == "Common(min_df=3)"


def test_partial_fit_says_why_it_cannot_go_on():
    with pytest.raises(ValueError, match="pruned"):
        Vectorizer(min_df=2).fit(["a b", "a"]).partial_fit(["b"])
    with pytest.raises(ValueError, match="has changed"):
        Vectorizer().fit(["a"]).set_params(analyzer__lowercase=False).partial_fit(["b"])


@pytest.mark.parametrize(
    "vectorizer",
    [
        Vectorizer(),
        Vectorizer(Analyzer(ngrams=(1, 2), stemmer="english"), BM25(), min_df=2, max_features=900),
        Vectorizer(Analyzer.chars(3), TfIdf(tf="augmented", idf="probabilistic")),
    ],
)
def test_bits_are_the_same_at_any_thread_count_and_on_either_path(set_threads, vectorizer):
    texts = zipf_texts(3000)
    set_threads(1)
    expected = vectorizer.fit_transform(texts)
    try:
        for threads, vectors in (2, True), (7, True), (3, False):
            set_threads(threads)
            use_vectors(vectors)
            assert same_bits(vectorizer.fit_transform(iter(texts)), expected)
            assert same_bits(vectorizer.transform(pd.Series(texts)), expected)
    finally:
        use_vectors(True)


def test_a_generators_texts_are_never_all_held(set_threads):
    class Text(str):
        pass

    alive, most = weakref.WeakValueDictionary(), 0

    def texts():
        nonlocal most
        for number in range(2000):
            alive[number] = text = Text("word " * 4000)
            most = max(most, len(alive))
            yield text

    set_threads(2)
    assert Vectorizer().fit_transform(texts()).shape == (2000, 1)
    assert most < 400


def test_texts_and_tokens_may_come_from_code_that_is_tied_to_the_callers_thread(set_threads):
    database = sqlite3.connect(":memory:")

    def ask(text):
        return database.execute("select ?", [text]).fetchone()[0]

    set_threads(4)
    analyzer = Analyzer(tokens=lambda text: ask(text).split())
    assert Vectorizer(analyzer).fit_transform(map(ask, zipf_texts(2000))).shape[0] == 2000
    database.close()


def test_progress_counts_up_to_all_the_rows():
    told, texts = [], zipf_texts(2000)
    Vectorizer().fit(texts, progress=lambda *state: told.append(state))
    assert len(told) > 2 and told == sorted(told) and told[-1] == (2000, 2000)
    Vectorizer().fit(iter(texts), progress=lambda *state: told.append(state))
    assert told[-1] == (2000, None)


def test_it_works_in_a_grid_search():
    texts, labels = ["not good", "good not"] * 4, [0, 1] * 4
    grid = {"vectorizer__analyzer__ngrams": [(1, 1), (2, 2)], "vectorizer__weighting__tf": ["log"]}
    search = GridSearchCV(make_pipeline(Vectorizer(), LogisticRegression()), grid, cv=2)
    best = search.fit(texts, labels).best_estimator_[0]
    assert repr(best.analyzer) == "Analyzer(ngrams=(2, 2))" and best.weighting.tf == "log"
    assert search.predict(texts).tolist() == labels
    assert not hasattr(clone(best), "idf_")
    with pytest.raises(ValueError, match="no parameter is named 'ngram_range'"):
        best.set_params(ngram_range=(1, 2))


def test_verify_passes_on_real_text_and_notices_a_difference(monkeypatch):
    texts = [*zipf_texts(30), "小猫 crème\0", None]
    assert verify(texts, weighting=BM25()).ok
    monkeypatch.setattr("tfidf_c.reference.weighting.tf", lambda *arguments: 1.0)
    result = verify(texts)
    assert not result.ok and result.differences["vectorize"] > 0.01


def test_a_notebook_shows_an_explanation_as_a_table_of_escaped_text():
    vectorizer = Vectorizer(Analyzer(tokens="whitespace")).fit(["<b> tea"])
    shown = vectorizer.explain("<b> <i>")._repr_html_()
    assert "<td>&lt;b&gt;</td>" in shown
    assert "unknown: &lt;i&gt;" in shown
