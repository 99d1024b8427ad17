"""Our classes beside scikit-learn's: the same results, errors and warnings."""

import copy
import io
import pickle
import sys
import unicodedata
import warnings

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import sklearn
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.feature_extraction import text as theirs

from tests import strategies
from tfidf_c import sklearn as ours

VECTORIZERS = ["CountVectorizer", "TfidfVectorizer", "HashingVectorizer"]
DOCUMENTS = ["The cat sat", "the dog sat down", "", "a cat, a DOG, a café"]


def outcome(use, module):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = use(module)
        except Exception as error:
            # A codec's message gives a position in whatever it was handed.
            result = type(error), "" if isinstance(error, UnicodeError) else str(error)
    return result, {(warning.category, str(warning.message)) for warning in caught}


def assert_equal(a, b):
    assert type(a) is type(b)
    if isinstance(a, list):
        assert len(a) == len(b)
        for pair in zip(a, b, strict=True):
            assert_equal(*pair)
    elif scipy.sparse.issparse(a):
        a.check_format()
        assert (a.dtype, a.shape, a.nnz) == (b.dtype, b.shape, b.nnz)
        a, b = a.sorted_indices(), b.sorted_indices()
        assert_equal([a.indptr, a.indices, a.data], [b.indptr, b.indices, b.data])
    elif isinstance(a, np.ndarray) and a.dtype.kind == "f":
        assert a.dtype == b.dtype
        np.testing.assert_allclose(a, b, rtol=0, atol=1e-12 if a.itemsize == 8 else 1e-6)
    elif isinstance(a, np.ndarray):
        assert a.tolist() == b.tolist()
    else:
        assert a == b


def assert_same(use):
    """``use(module)`` gives the same for both. Return what it gives."""
    (result, warned), (expected, expected_warnings) = outcome(use, ours), outcome(use, theirs)
    assert_equal(result, expected)
    assert warned == expected_warnings
    return result


def whole_life(vectorizer, documents, later):
    results = [vectorizer.fit_transform(documents), vectorizer.transform(later)]
    if hasattr(vectorizer, "get_feature_names_out") and hasattr(vectorizer, "max_df"):
        results += [vectorizer.get_feature_names_out(), vectorizer.vocabulary_]
        results += [vectorizer.transform(later), vectorizer.transform(iter(later))]
    return [*results, getattr(vectorizer, "idf_", None)]


def split_at_commas(text):
    return text.split(",")


def options(**more):
    choices = {
        "analyzer": ["word", "char", "char_wb", "char", str.split],
        "lowercase": [False],
        "strip_accents": ["ascii", "unicode", str.swapcase],
        "ngram_range": [(1, 2), (2, 2), (2, 4), (3, 3), (0, 1)],
        "stop_words": ["english", ["the", "É", "cats"]],
        "token_pattern": [r"(?u)\b\w\w+\b", r"(?u)\b\w\w+\b", r"\S+"],
        "tokenizer": [None, None, None, split_at_commas],
        "preprocessor": [None, None, None, str.upper],
        "binary": [True],
        "dtype": [np.float64, np.float32, np.int64, np.int32],
        **more,
    }
    return st.fixed_dictionaries({}, optional={k: st.sampled_from(v) for k, v in choices.items()})


PRUNING = {
    "min_df": [2, 0.3],
    "max_df": [3, 0.8],
    "max_features": [1, 3, 20],
    "vocabulary": [None, None, ["the", "cats", "a", "É"], {"ab": 1, " a": 0}],
}
WEIGHTS = {"norm": ["l1", None], "use_idf": [False], "smooth_idf": [False], "sublinear_tf": [True]}
OPTIONS = {
    "CountVectorizer": options(**PRUNING),
    "TfidfVectorizer": options(**PRUNING, **WEIGHTS),
    "HashingVectorizer": options(
        n_features=[1, 7, 2**31 - 2], norm=["l1", None], alternate_sign=[False]
    ),
}
documents = st.lists(st.one_of(strategies.any_texts, strategies.sentences), max_size=6)


@pytest.mark.parametrize("name", VECTORIZERS)
@settings(max_examples=300)
@given(st.data(), documents, documents)
def test_random_text_and_options_give_the_same(name, data, fitted, later):
    chosen = data.draw(OPTIONS[name])
    assert_same(lambda module: whole_life(getattr(module, name)(**chosen), fitted, later))


@pytest.mark.parametrize("analyzer", ["word", "char", "char_wb"])
@pytest.mark.parametrize("accents", [None, "ascii", "unicode"])
def test_the_text_rules_hold_for_all_of_unicode(analyzer, accents):
    characters = [
        character
        for character in map(chr, range(sys.maxunicode + 1))
        if unicodedata.category(character) not in ("Cn", "Co", "Lo")
        or unicodedata.decomposition(character)
        or ord(character) % 97 == 0
    ]
    texts = [f"a{character}b {character} " for character in characters]
    texts += [f"{character}Σ{character}" for character in characters[:3000]]
    chosen = {"analyzer": analyzer, "strip_accents": accents}
    result = assert_same(lambda module: whole_life(module.CountVectorizer(**chosen), texts, ["a"]))
    assert result[0].shape[0] == len(texts)


@pytest.mark.parametrize("name", VECTORIZERS)
def test_a_large_corpus_with_many_ties_gives_the_same(cpu_path, name):
    words = np.random.default_rng(0).zipf(1.3, (1500, 60)) % 5000
    texts = [" ".join(f"w{word}" for word in row) for row in words] + ["w1 w2 " * 300]
    chosen = {"n_features": 500} if name == "HashingVectorizer" else {"max_features": 2000}
    make = lambda module: getattr(module, name)(ngram_range=(1, 4), **chosen)  # noqa: E731
    assert assert_same(lambda module: whole_life(make(module), texts, texts))[0].nnz > 10_000


@pytest.mark.parametrize("name", VECTORIZERS)
@pytest.mark.parametrize(
    ("chosen", "make"),
    [
        ({}, lambda: pd.Series(DOCUMENTS, index=[3, 1, 2, 0])),
        ({}, lambda: np.array(DOCUMENTS)),
        ({}, lambda: dict.fromkeys(DOCUMENTS)),
        ({}, lambda: pd.DataFrame({"some text": DOCUMENTS})),
        ({}, lambda: np.array([DOCUMENTS])),
        ({}, lambda: "one text"),
        ({}, lambda: 5),
        ({}, lambda: []),
        ({}, lambda: [*DOCUMENTS, np.nan]),
        ({}, lambda: [*DOCUMENTS, None]),
        ({"lowercase": False}, lambda: [*DOCUMENTS, 7]),
        ({}, lambda: [text.encode() for text in DOCUMENTS]),
        ({}, lambda: [text.encode("latin-1") for text in DOCUMENTS]),
        ({"encoding": "latin-1"}, lambda: [text.encode("latin-1") for text in DOCUMENTS]),
        ({"decode_error": "replace"}, lambda: [text.encode("latin-1") for text in DOCUMENTS]),
        ({"input": "file"}, lambda: map(io.StringIO, DOCUMENTS)),
        ({"input": "filename"}, lambda: [__file__]),
        ({"input": "filename"}, lambda: ["no such file"]),
        ({"analyzer": list}, lambda: [[], [3, 1, 3], [2]]),
        ({"analyzer": list}, lambda: [[("a", "b")], [("a", "c")]]),
        ({"analyzer": list}, lambda: [[b"ab"], [b"cd", b"ab"]]),
        ({"analyzer": iter}, lambda: ["ab\0", "b"]),
        ({"dtype": np.int8}, lambda: ["ab " * 300]),
        ({"dtype": bool}, lambda: DOCUMENTS),
        ({"dtype": np.float16}, lambda: DOCUMENTS),
        ({"dtype": ">f8"}, lambda: DOCUMENTS),
        ({"preprocessor": str.encode}, lambda: DOCUMENTS),
        ({"strip_accents": lambda text: np.nan}, lambda: DOCUMENTS),
        ({"analyzer": str.lower}, lambda: DOCUMENTS),
        ({"analyzer": lambda text: text.split() or "none"}, lambda: DOCUMENTS * 100),
        ({"dtype": "no type"}, lambda: DOCUMENTS),
        ({"ngram_range": (1, 50)}, lambda: DOCUMENTS),
    ],
)
def test_every_kind_of_input_gives_the_same(name, chosen, make):
    def use(module):
        vectorizer = getattr(module, name)(**chosen)
        return [vectorizer.fit_transform(make()), vectorizer.transform(make())]

    assert_same(use)


@pytest.mark.parametrize("name", VECTORIZERS)
@pytest.mark.parametrize(
    "method",
    [
        {"build_analyzer": lambda self: lambda text: [text[:3]]},
        {"build_tokenizer": lambda self: str.split},
        {"build_preprocessor": lambda self: str.upper},
        {"get_stop_words": lambda self: {"cat"}},
        {"decode": lambda self, text: text[::-1]},
        {"_word_ngrams": lambda self, tokens, stop_words=None: tokens[:1]},
        {"_limit_features": lambda self, X, *rest: X * 2},
    ],
)
def test_a_subclass_has_its_overrides_used(name, method):
    def use(module):
        return whole_life(type("Mine", (getattr(module, name),), method)(), DOCUMENTS, DOCUMENTS)

    assert isinstance(assert_same(use), list)


@pytest.mark.parametrize("name", VECTORIZERS[:2])
def test_tokens_in_one_list_too_many_are_refused(name):
    def use(module):
        return getattr(module, name)(analyzer=list).fit([["a", "b"]]).transform([[["a", "b"]]])

    assert assert_same(use)[0] is TypeError


@pytest.mark.parametrize("name", VECTORIZERS)
@pytest.mark.parametrize("step", ["preprocessor", "analyzer"])
def test_a_function_that_raises_stop_iteration_does_not_end_the_documents(name, step):
    vectorizer = getattr(ours, name)(**{step: lambda text: next(iter(text.split()))})
    with pytest.raises(RuntimeError, match="StopIteration"):
        vectorizer.fit_transform(DOCUMENTS)


def rename_a_term(vectorizer):
    vectorizer.vocabulary_["bird"] = vectorizer.vocabulary_.pop("cat")


@pytest.mark.parametrize(
    "change",
    [
        rename_a_term,
        lambda v: setattr(v, "vocabulary_", {"dog": 0}),
        lambda v: delattr(v, "vocabulary_") if v.vocabulary_ else None,
        lambda v: setattr(v, "idf_", np.arange(6.0)),
        lambda v: setattr(v, "idf_", np.arange(6, dtype=np.float32)),
        lambda v: v.idf_.fill(2),
        lambda v: v.set_params(lowercase=False, norm=None, binary=True),
        lambda v: v.stop_words.append("dog"),
        lambda v: setattr(v, "build_tokenizer", lambda: str.split),
        lambda v: v.fit(["another bird"]),
    ],
)
@pytest.mark.parametrize("repeats", [1, 200])
@pytest.mark.parametrize("pattern", [r"(?u)\b\w\w+\b", r"\w\w+"])
def test_a_change_after_fitting_takes_effect(change, repeats, pattern):
    def use(module):
        vectorizer = module.TfidfVectorizer(stop_words=["an"], token_pattern=pattern).fit(DOCUMENTS)
        later = ["The cat, the dog dog", "a bird"] * repeats
        before = vectorizer.transform(later)
        change(vectorizer)
        return [before, vectorizer.transform(later)]

    assert_same(use)


@pytest.mark.parametrize("name", VECTORIZERS)
def test_copies_work_and_pickles_hold_nothing_private(name):
    vectorizer = getattr(ours, name)(ngram_range=(1, 2))
    expected = vectorizer.fit_transform(DOCUMENTS)
    pickled = pickle.dumps(vectorizer)
    assert b"tfidf_c._" not in pickled and b"tfidf_c.sklearn._" not in pickled
    for twin in pickle.loads(pickled), copy.deepcopy(vectorizer), clone(vectorizer).fit(DOCUMENTS):
        assert_equal(twin.transform(DOCUMENTS), expected)


@pytest.mark.parametrize("name", [*VECTORIZERS, "TfidfTransformer"])
def test_a_pickle_from_another_version_of_scikit_learn_gets_its_warning(name):
    def use(module):
        made = getattr(module, name)().fit([[1]] if name == "TfidfTransformer" else DOCUMENTS)
        version = sklearn.__version__.encode()
        return sorted(vars(pickle.loads(pickle.dumps(made).replace(version, b"0" * len(version)))))

    warned = outcome(use, ours)[1]
    assert warned and warned == outcome(use, theirs)[1]
    assert "_sklearn_version" not in outcome(use, ours)[0]


@pytest.mark.filterwarnings("error")
def test_a_pickle_that_names_no_version_loads_quietly():
    state = ours.CountVectorizer().fit(DOCUMENTS).__getstate__()
    del state["_sklearn_version"]
    loaded = object.__new__(ours.CountVectorizer)
    loaded.__setstate__(state)
    assert loaded.transform(["cat"]).nnz == 1


@given(
    st.fixed_dictionaries({}, optional={k: st.sampled_from(v) for k, v in WEIGHTS.items()}),
    st.lists(st.lists(st.sampled_from([0, 0, 1, 2, 70, -1]), min_size=3, max_size=3), max_size=4),
    st.sampled_from([np.array, scipy.sparse.csr_matrix, scipy.sparse.csc_array]),
    st.sampled_from([np.int64, np.float32, np.float64]),
)
def test_the_transformer_gives_the_same_and_leaves_its_input_alone(chosen, rows, kind, dtype):
    def use(module):
        counts = kind(np.array(rows, dtype).reshape(-1, 3))
        return [module.TfidfTransformer(**chosen).fit_transform(counts), counts]

    assert_same(use)
