"""TF-IDF one step at a time, on dense arrays. The steps themselves are in csrc/dense."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any, Literal, TextIO, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tfidf_c._base import checks
from tfidf_c._base.display import harmless
from tfidf_c._native import dense
from tfidf_c._native.dense import Reals
from tfidf_c._native.strings import Strings, Table
from tfidf_c._weighting import LARGEST_PARAMETER

Counts = NDArray[np.int64]

MOST_DECIMALS = 100  # a float64 holds 17 digits


def tokenize(text: str, delimiters: str = " \t\n\r\f\v") -> list[str]:
    """Split a text at any of some ASCII characters. Case and all else is kept.

    >>> tokenize("The cat,  the hat", " ,")
    ['The', 'cat', 'the', 'hat']
    """
    for name, value in (("text", text), ("delimiters", delimiters)):
        if not isinstance(value, str):
            raise TypeError(f"{name} must be a str, not {type(value).__name__}")
        if "\0" in value:
            raise ValueError(f"{name} holds a NUL, which ends a C string; Analyzer takes any text")
    if not delimiters.isascii():
        raise ValueError("delimiters must be ASCII characters; Analyzer splits any script")
    return dense.tokenize(text, delimiters)


@overload
def compute_tf(
    tokens: Iterable[str], vocabulary: Iterable[str], return_oov: Literal[False] = False
) -> Counts: ...
@overload
def compute_tf(
    tokens: Iterable[str], vocabulary: Iterable[str], return_oov: Literal[True]
) -> tuple[Counts, int]: ...
def compute_tf(
    tokens: Iterable[str], vocabulary: Iterable[str], return_oov: bool = False
) -> Counts | tuple[Counts, int]:
    """Count each term of the vocabulary among the tokens.

    With ``return_oov``, also return the number of tokens outside the vocabulary.

    >>> compute_tf(["to", "be", "or", "not", "to", "be"], ["be", "not", "is"], return_oov=True)
    (array([2, 1, 0]), 3)
    """
    return_oov = checks.flag("return_oov", return_oov)
    table = vocabulary_table(vocabulary_list(vocabulary))
    counts, outside = dense.compute_tf(string_list("tokens", tokens), table)
    return (counts, outside) if return_oov else counts


def compute_idf(tf_matrix: ArrayLike) -> Reals:
    """Return ln(N / df) for each column of N rows of counts, or 0 for an unused term.

    >>> compute_idf([[1, 3, 0], [1, 0, 0]]).round(4).tolist()
    [0.0, 0.6931, 0.0]
    """
    return dense.compute_idf(_counts(tf_matrix, 0))


def compute_tfidf(tf_matrix: ArrayLike, idf: ArrayLike) -> Reals:
    """Multiply each count by its term's IDF.

    >>> compute_tfidf([[1, 3], [2, 0]], [0.5, 2.0]).tolist()
    [[0.5, 6.0], [1.0, 0.0]]
    """
    return dense.compute_tfidf(*_counts_and_idf(tf_matrix, idf))


def compute_bm25(tf_matrix: ArrayLike, idf: ArrayLike, k1: float = 1.5) -> Reals:
    """Return idf × tf (k1 + 1) / (tf + k1): each repeat of a term adds less than the last.

    >>> compute_bm25([[1], [2], [100]], [1.0]).round(2).tolist()
    [[1.0], [1.43], [2.46]]
    """
    k1 = checks.number("k1", k1, 0, LARGEST_PARAMETER)
    return dense.compute_bm25(*_counts_and_idf(tf_matrix, idf), k1)


def cosine_sim(a: ArrayLike, b: ArrayLike) -> float:
    """Return the cosine of two vectors, to 12 decimals, or 0.0 if either is all zero.

    >>> cosine_sim([3, 4], [1, 0])
    0.6
    """
    first, second = _finite("a", _numbers("a", a, 1)), _finite("b", _numbers("b", b, 1))
    if len(first) != len(second):
        raise ValueError(f"a has {len(first)} values and b has {len(second)}; they must match")
    return dense.cosine_sim(first, second)


def print_matrix(
    title: str,
    row_labels: Iterable[object],
    col_labels: Iterable[object] | None,
    data: ArrayLike,
    *,
    precision: int = 4,
    file: TextIO | None = None,
) -> None:
    """Print a table of integers, or of floats with ``precision`` decimals, under a title.

    >>> print_matrix("Weights", ["D0", "D1"], ["cat", "elephant"], [[0.5, 0], [0, 12.25]])
    === Weights ===
              cat elephant
    D0     0.5000   0.0000
    D1     0.0000  12.2500
    """
    precision = checks.whole_number("precision", precision, 0, MOST_DECIMALS)
    rows = [str(label) for label in _items("row_labels", row_labels)]
    columns = None if col_labels is None else list(map(str, _items("col_labels", col_labels)))
    values = _numbers("data", data, 2, len(columns or ()))
    if len(rows) != len(values):
        raise ValueError(f"data has {len(values)} rows but there are {len(rows)} row labels")
    if columns is not None and len(columns) != values.shape[1]:
        raise ValueError(
            f"data has {values.shape[1]} columns but there are {len(columns)} column labels"
        )
    print(
        heading(str(title)),
        format_matrix(rows, columns, values, precision),
        sep="\n",
        end="",
        file=file,
    )


def heading(title: str) -> str:
    return f"=== {harmless(title)} ==="


def format_matrix(
    rows: Sequence[str],
    columns: Sequence[str] | None,
    values: NDArray[Any],
    precision: int = 4,
    corner: str = "",
) -> str:
    """Return the lines of a table whose labels fit its values."""
    whole = values.dtype.kind != "f" and values.max(initial=0) <= np.iinfo(np.int64).max
    data = np.require(values, np.int64 if whole else np.float64, ["C", "A"])
    heads = None if columns is None else _labels([corner, *columns])
    return dense.format_matrix(data, precision, _labels(rows), heads)


def string_list(name: str, values: Iterable[str]) -> list[str]:
    strings = _items(name, values)
    for position, value in enumerate(strings):
        if not isinstance(value, str):
            raise TypeError(f"{name}[{position}] must be a str, not {type(value).__name__}")
    return strings


def vocabulary_list(vocabulary: Iterable[str]) -> list[str]:
    """Return the terms in order. A mapping to columns, such as ``vocabulary_``, gives its own."""
    terms = string_list("vocabulary", vocabulary)
    if (
        isinstance(vocabulary, Mapping)
        and all(isinstance(column, Integral) for column in vocabulary.values())
        and sorted(vocabulary.values()) == list(range(len(terms)))
    ):
        terms.sort(key=vocabulary.__getitem__)
    return terms


def vocabulary_table(terms: list[str]) -> Table:
    table = Strings.of(terms).table
    if len(table) < len(terms):
        [(repeated, _)] = Counter(terms).most_common(1)
        raise ValueError(f"the vocabulary holds {repeated!r} more than once")
    return table


def _labels(texts: Sequence[str]) -> dense.Labels:
    from rich.cells import cell_len

    shown = [harmless(text) for text in texts]
    return dense.Labels(shown, [len(text) if text.isascii() else cell_len(text) for text in shown])


def _items(name: str, values: Iterable[Any]) -> list[Any]:
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise TypeError(f"{name} must be a list, not {type(values).__name__}")
    return list(values)


def _numbers(name: str, values: ArrayLike, dimensions: int, columns: int = 0) -> NDArray[Any]:
    """Return an array of real numbers. As a matrix, ``[]`` has no rows of ``columns`` each."""
    if hasattr(values, "toarray"):
        raise TypeError(f"{name} must be dense: pass {name}.toarray()")
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"the rows of {name} must all have the same length") from None
    if array.dtype == object and all(isinstance(value, Real) for value in array.flat):
        array = array.astype(np.float64)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must be a list or array of numbers")
    if dimensions == 2 and array.shape == (0,):
        return array.reshape(0, columns)
    if array.ndim != dimensions:
        wanted = "a flat list" if dimensions == 1 else "a list of rows"
        raise ValueError(f"{name} must be {wanted}, but its shape is {array.shape}")
    return array


def _finite(name: str, array: NDArray[Any]) -> Reals:
    reals: Reals = np.require(array, np.float64, ["C", "A"])
    if array.dtype.kind == "f" and not np.isfinite(reals).all():
        raise ValueError(f"{name} holds NaN or infinity")
    return reals


def _counts(tf_matrix: ArrayLike, columns: int) -> Reals:
    counts = _finite("tf_matrix", _numbers("tf_matrix", tf_matrix, 2, columns))
    if counts.min(initial=0) < 0:
        raise ValueError("tf_matrix holds a negative count")
    return counts


def _counts_and_idf(tf_matrix: ArrayLike, idf: ArrayLike) -> tuple[Reals, Reals]:
    factors = _finite("idf", _numbers("idf", idf, 1))
    counts = _counts(tf_matrix, len(factors))
    if counts.shape[1] != len(factors):
        raise ValueError(
            f"tf_matrix has {counts.shape[1]} columns but idf has {len(factors)} values"
        )
    return counts, factors
