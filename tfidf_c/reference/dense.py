"""The textbook steps, on lists."""

from __future__ import annotations

import math
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Literal, TextIO, overload

from rich.cells import cell_len

Vector = Sequence[float]
Matrix = Sequence[Vector]


def tokenize(text: str, delimiters: str = " \t\n\r\f\v") -> list[str]:
    """Split a text at any of the delimiters.

    >>> tokenize("The cat,  the hat", " ,")
    ['The', 'cat', 'the', 'hat']
    """
    if "\0" in text or "\0" in delimiters or not delimiters.isascii():
        raise ValueError("a text cannot hold NUL, and delimiters must be other ASCII characters")
    for delimiter in delimiters:
        text = text.replace(delimiter, "\0")
    return [token for token in text.split("\0") if token]


@overload
def compute_tf(
    tokens: Sequence[str], vocabulary: Sequence[str], return_oov: Literal[False] = False
) -> list[int]: ...
@overload
def compute_tf(
    tokens: Sequence[str], vocabulary: Sequence[str], return_oov: Literal[True]
) -> tuple[list[int], int]: ...
def compute_tf(
    tokens: Sequence[str], vocabulary: Sequence[str], return_oov: bool = False
) -> list[int] | tuple[list[int], int]:
    """Count each term among the tokens and, with ``return_oov``, the tokens that are no term.

    >>> compute_tf(["to", "be", "or", "not", "to", "be"], ["be", "not", "is"], return_oov=True)
    ([2, 1, 0], 3)
    """
    if len(set(vocabulary)) < len(vocabulary):
        raise ValueError("the vocabulary holds a term more than once")
    seen = Counter(tokens)
    counts = [seen[term] for term in vocabulary]
    return (counts, len(tokens) - sum(counts)) if return_oov else counts


def compute_idf(tf_matrix: Matrix) -> list[float]:
    """Return ln(N / df) for each term, or 0 where df is 0.

    >>> compute_idf([[1, 3, 0], [1, 0, 0]]) == [0, math.log(2), 0]
    True
    """
    frequencies = [sum(tf > 0 for tf in column) for column in zip(*tf_matrix, strict=True)]
    return [math.log(len(tf_matrix) / df) if df else 0.0 for df in frequencies]


def compute_tfidf(tf_matrix: Matrix, idf: Vector) -> list[list[float]]:
    """Return tf × idf.

    >>> compute_tfidf([[1, 3], [2, 0]], [0.5, 2.0])
    [[0.5, 6.0], [1.0, 0.0]]
    """
    return [[tf * rarity for tf, rarity in zip(row, idf, strict=True)] for row in tf_matrix]


def compute_bm25(tf_matrix: Matrix, idf: Vector, k1: float = 1.5) -> list[list[float]]:
    """Return idf × tf (k1 + 1) / (tf + k1).

    >>> compute_bm25([[1], [3]], [1.0], k1=1)
    [[1.0], [1.5]]
    """
    saturated = [[tf * (k1 + 1) / (tf + k1) if tf else 0.0 for tf in row] for row in tf_matrix]
    return compute_tfidf(saturated, idf)


def cosine_sim(a: Vector, b: Vector) -> float:
    """Return the cosine of two vectors, to 12 decimals, or 0.0 if either is all zero.

    >>> cosine_sim([3, 4], [1, 0])
    0.6
    """
    return round(math.fsum(x * y for x, y in zip(_unit(a), _unit(b), strict=True)), 12)


def print_matrix(
    title: str,
    row_labels: Iterable[object],
    col_labels: Iterable[object] | None,
    data: Matrix,
    *,
    precision: int = 4,
    file: TextIO | None = None,
) -> None:
    """Print a table whose columns are at least 6 wide.

    >>> print_matrix("Counts", ["D0"], ["cat", "elephant"], [[1, 20]])
    === Counts ===
              cat elephant
    D0          1       20
    """
    whole = all(isinstance(value, Integral) for row in data for value in row)
    lines = [
        [_shown(label), *(f"{value:d}" if whole else f"{value:.{precision}f}" for value in row)]
        for label, row in zip(row_labels, data, strict=True)
    ]
    if col_labels is not None:
        lines.insert(0, ["", *map(_shown, col_labels)])
    widths = [max(6, *map(cell_len, column)) for column in zip(*lines, strict=True)]

    print(f"=== {_shown(title)} ===", file=file)
    for line in lines:
        gaps = [" " * (width - cell_len(cell)) for width, cell in zip(widths, line, strict=True)]
        cells = [gap + cell for gap, cell in zip(gaps[1:], line[1:], strict=True)]
        print(line[0] + (gaps[0] if cells else ""), *cells, file=file)


def _unit(vector: Vector) -> list[float]:
    largest = max(map(abs, vector), default=0)
    if not largest:
        return [0.0] * len(vector)
    scaled = [value / largest for value in vector]  # so that the length cannot overflow
    length = math.hypot(*scaled)
    return [value / length for value in scaled]


def _shown(label: object) -> str:
    """Spell out the characters that a terminal would obey."""
    reordering = ("LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI")
    return "".join(
        ascii(character)[1:-1]
        if unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp")
        or unicodedata.bidirectional(character) in reordering
        else character
        for character in str(label)
    )
