"""Matrices of every kind, bad input, limits, progress and failure."""

import gc
import signal
import tracemalloc
from itertools import islice

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from tests.join.matrices import JOINS, random_matrix
from tfidf_c import groups, iter_pairs, match, neighbors, pairs
from tfidf_c._join import engine
from tfidf_c._native.base import lib

DENSE = np.array([[1, 2, 0, 0], [0, 0, 0, 0], [2, 1, 0, 1], [1, 2, 0, 0], [0, 0, 3, 1]])
EXPECTED = list(pairs(sparse.csr_matrix(DENSE), 0))

every_join = pytest.mark.parametrize("join", JOINS.values(), ids=JOINS)


@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.csr_array])
@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "lil", "dok", "dia", "bsr"])
@pytest.mark.parametrize("dtype", ["float64", "float32", "uint8"])
def test_every_format_gives_the_same_pairs(kind, layout, dtype):
    assert len(EXPECTED) == 4
    assert list(pairs(kind(DENSE.astype(dtype)).asformat(layout), 0)) == EXPECTED


@pytest.mark.parametrize("layout", ["csr", "coo"])
def test_unsorted_and_repeated_entries_are_summed_in_a_copy(layout):
    values = np.array([200, 200, 200, 0, 2, 1], np.uint8)
    matrix = sparse.csr_matrix((values, [1, 0, 1, 2, 1, 0], [0, 4, 6])).asformat(layout)
    matrix.data.flags.writeable = False
    assert list(pairs(matrix, 1)) == [(0, 1, 1.0)]
    assert matrix.data.tolist() == values.tolist()


def test_columns_may_have_64_bit_numbers():
    narrow = sparse.csr_matrix(DENSE)
    columns = narrow.indices.astype(np.int64) << 40
    wide = sparse.csr_matrix((narrow.data, columns, narrow.indptr), shape=(5, 2**43))
    assert list(pairs(wide, 0)) == EXPECTED
    assert match(wide[4:], wide, k=2) == match(narrow[4:], narrow, k=2)


def test_rows_of_stored_zeros_pair_with_nothing():
    assert not pairs(sparse.csr_matrix(([0.0, 0.0, 1.0], [0, 0, 0], [0, 1, 2, 3])), 0)


def test_huge_and_tiny_values_score_like_ordinary_ones():
    scales = 2.0 ** np.array([[1000], [0], [-1070], [-300], [400]])
    assert list(pairs(sparse.csr_matrix(DENSE * scales), 0)) == EXPECTED


def test_changing_the_matrix_between_batches_changes_nothing():
    matrix = random_matrix(5000)
    expected, batches = pairs(matrix, 0.7), iter_pairs(matrix, 0.7, batch_size=1)
    first = next(batches)
    matrix.indices[:] = 2**30
    assert [*first, *(pair for batch in batches for pair in batch)] == list(expected)


@every_join
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_a_value_that_is_not_finite_is_refused_with_its_row(join, value):
    with pytest.raises(ValueError, match=r"row 2 of \w+ holds NaN or an infinite value"):
        join(sparse.csr_matrix([[1, 2], [0, 0], [value, 1]]))


@pytest.mark.parametrize("layout", ["csr", "csc", "bsr"])
@pytest.mark.parametrize(
    ("array", "damage"),
    [
        ("indices", lambda array: array + 100),
        ("indices", lambda array: array - 100),
        ("indices", lambda array: array[:-1]),
        ("indices", lambda array: array + 0.5),
        ("data", lambda array: array[:-1]),
        ("indptr", lambda array: array[:-1]),
        ("indptr", lambda array: array * 100),
        ("indptr", lambda array: array[::-1]),
        ("indptr", lambda array: np.r_[0, 1000, array[2:]]),
    ],
)
def test_a_malformed_compressed_matrix_is_refused(layout, array, damage):
    matrix = sparse.csr_matrix(DENSE).asformat(layout)
    setattr(matrix, array, damage(getattr(matrix, array)))
    with pytest.raises(ValueError, match="items is a malformed sparse matrix"):
        pairs(matrix, 0.5)


def test_other_malformed_matrices_are_refused():
    entries, lists = sparse.coo_matrix(DENSE), sparse.lil_matrix(DENSE)
    entries.row[0] = 99
    lists.data[0].append(1)
    diagonals = sparse.dia_matrix(DENSE)
    diagonals.data = diagonals.data[:1]
    for matrix in (entries, lists, diagonals):
        with pytest.raises(ValueError, match="malformed sparse matrix"):
            pairs(matrix, 0.5)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: pairs(["a"], 80), ValueError, "threshold must be from 0 to 1, not 80"),
        (lambda: iter_pairs(["a"], -0.1), ValueError, "threshold"),
        (lambda: groups(["a"], float("nan")), ValueError, "threshold"),
        (lambda: neighbors(["a"], threshold="0.5"), TypeError, "threshold"),
        (lambda: neighbors(["a"], 0), ValueError, "k must be at least 1"),
        (lambda: match(["a"], ["a"], 0.8), TypeError, "k must be a whole number"),
        (lambda: iter_pairs(["a"], 1, batch_size=0), ValueError, "batch_size"),
        (lambda: groups(["a"], 1, linkage="single"), ValueError, "'center', 'connected'"),
        (lambda: pairs(["a"], 1, analyzer="char"), TypeError, "analyzer must be Analyzer"),
        (lambda: pairs(["a"], 1, progress=True), TypeError, "progress must be a function"),
        (lambda: pairs("a", 1), TypeError, "list of texts"),
        (lambda: pairs(["a", "b"], 1, keys=[1]), ValueError, "keys has 1 values, but there are 2"),
        (lambda: pairs(["a", "b"], 1, keys="ab"), TypeError, "one value per row"),
        (lambda: pairs(["a"], 1, keys=pd.DataFrame({"a": [1]})), TypeError, "zip them"),
        (lambda: pairs(["a"], 1, keys=[[1]]), TypeError, "keys must be strings, numbers"),
        (lambda: match(["a"], ["a"], keys=[1]), TypeError, "keys must be two lists"),
        (lambda: match(["a"], ["a"], keys=([1], [])), ValueError, r"keys\[1\] has 0 values"),
        (lambda: match(["a"], sparse.eye(2)), TypeError, "both be texts"),
        (lambda: match(sparse.eye(3), sparse.eye(2)), ValueError, "same columns"),
        (lambda: pairs(sparse.eye(2, dtype=complex), 1), TypeError, "real numbers"),
    ],
)
def test_a_bad_argument_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_too_many_equal_rows_are_refused_before_any_search():
    with pytest.raises(ValueError, match=r"more than 100,000,000 pairs.*iter_pairs.*groups"):
        pairs(["tea"] * 20_000, 0.9, progress=pytest.fail)


@pytest.mark.parametrize("join", [JOINS["pairs"], neighbors, JOINS["match"]])
def test_the_limit_on_pairs_is_exact(join, monkeypatch):
    matrix = sparse.vstack([random_matrix(2000)] * 2)
    expected = join(matrix)
    monkeypatch.setattr(engine, "MOST_PAIRS", len(expected))
    assert join(matrix) == expected
    monkeypatch.setattr(engine, "MOST_PAIRS", len(expected) - 1)
    with pytest.raises(ValueError, match="would have more than"):
        join(matrix)


def test_batches_of_five_billion_pairs_take_little_memory(set_threads):
    set_threads(2)
    batches = iter_pairs(["tea"] * 100_000, 0.9)
    tracemalloc.start()
    try:
        assert sum(map(len, islice(batches, 8))) == 2_000_000
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()


@every_join
def test_progress_rises_to_the_number_of_rows(join, set_threads):
    set_threads(2)
    calls = []
    join(random_matrix(5000), progress=lambda *call: calls.append(call))
    assert len(calls) > 1 and calls == sorted(calls) and calls[-1] == (5000, 5000)


@every_join
def test_ctrl_c_stops_a_join_and_frees_its_memory(join, set_threads):
    set_threads(2)
    gc.collect()
    before = lib.tfidf_live_allocations()
    with pytest.raises(KeyboardInterrupt):
        join(random_matrix(5000), progress=lambda *_: signal.raise_signal(signal.SIGINT))
    gc.collect()
    assert lib.tfidf_live_allocations() == before
