"""Similarity joins by brute force: score every pair, then sort.

A row is a dict of weights by column. A result is a list of ``(left, right, score)``.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

Row = Mapping[Any, float]
Pair = tuple[int, int, float]
Keys = Sequence[object]  # None is a missing key


def row_cosine(a: Row, b: Row) -> float:
    """Return the cosine, summed in column order and rounded to 12 decimals; 0 for an empty row."""
    return cosine_of(_dot(a, b), _dot(a, a) * _dot(b, b))


def cosine_of(dot: float, squares: float) -> float:
    """Return a cosine from a dot product and the product of the two squared lengths."""
    return round(max(-1, min(dot / math.sqrt(squares), 1)) * 1e12) / 1e12 if squares else 0.0


def row_score(a: Row, b: Row, measure: str = "cosine") -> float:
    """Return two rows' score. "query containment" is what ``match`` means by containment.

    >>> row_score({"hot": 1, "tea": 5}, {"tea": 2}, "jaccard")
    0.5
    """
    if measure == "cosine":
        return row_cosine(a, b)
    one, other = ({column for column in row if row[column]} for row in (a, b))
    whole = {
        "jaccard": one | other,
        "containment": min(one, other, key=len),
        "query containment": one,
    }[measure]
    return len(one & other) / len(whole) if whole else 0.0


def weighted_row(cells: Sequence[Row], weights: Sequence[float]) -> Row:
    """Return the cells' unit vectors, each times the root of its weight, end to end.

    >>> weighted_row([{"tea": 2.0}, {"tea": 5.0}], [4, 1])
    {(0, 'tea'): 2.0, (1, 'tea'): 1.0}
    """
    row: dict[Any, float] = {}
    for number, (cell, weight) in enumerate(zip(cells, weights, strict=True)):
        length = math.sqrt(_dot(cell, cell)) or 1
        row |= {(number, term): value / length * math.sqrt(weight) for term, value in cell.items()}
    return row


def _dot(a: Row, b: Row) -> float:
    total = 0.0
    for column in sorted(a.keys() & b.keys()):
        total += a[column] * b[column]
    return total


def _scored(
    left: Sequence[Row],
    right: Sequence[Row],
    threshold: float,
    keys: tuple[Keys, Keys] | None,
    measure: str,
) -> list[list[Pair]]:
    """Return, for each left row, its pairs that count: best first, then by right row."""
    squares, result = [_dot(b, b) for b in right], []
    for i, a in enumerate(left):
        square, found = _dot(a, a), []
        for j, b in enumerate(right):
            if keys is None or (keys[0][i] is not None and keys[0][i] == keys[1][j]):
                score = (
                    cosine_of(_dot(a, b), square * squares[j])
                    if measure == "cosine"
                    else row_score(a, b, measure)
                )
                if score > 0 and score >= threshold:
                    found.append((i, j, score))
        result.append(sorted(found, key=lambda pair: -pair[2]))
    return result


def _scored_within(
    rows: Sequence[Row], threshold: float, keys: Keys | None, measure: str
) -> list[list[Pair]]:
    scored = _scored(rows, rows, threshold, None if keys is None else (keys, keys), measure)
    return [[(i, j, score) for i, j, score in found if i != j] for found in scored]


def pairs(
    rows: Sequence[Row], threshold: float, keys: Keys | None = None, measure: str = "cosine"
) -> list[Pair]:
    """Return every pair that reaches the threshold, once.

    >>> pairs([{"tea": 1.0}, {"jam": 1.0}, {"tea": 3.0, "jam": 4.0}], 0.7)
    [(1, 2, 0.8)]
    """
    scored = _scored_within(rows, threshold, keys, measure)
    return [(i, j, score) for found in scored for i, j, score in found if i < j]


def neighbors(
    rows: Sequence[Row],
    k: int = 10,
    threshold: float = 0.0,
    keys: Keys | None = None,
    measure: str = "cosine",
) -> list[Pair]:
    """Return each row's best ``k`` other rows."""
    return [pair for found in _scored_within(rows, threshold, keys, measure) for pair in found[:k]]


def groups(
    rows: Sequence[Row],
    threshold: float,
    linkage: str = "center",
    keys: Keys | None = None,
    measure: str = "cosine",
) -> list[tuple[int, float]]:
    """Return each row's representative, and its score against it."""
    labels = list(range(len(rows)))
    for found in _scored_within(rows, threshold, keys, measure):
        for i, j, _ in found:
            if linkage == "connected":
                first, last = sorted((labels[i], labels[j]))
                labels = [first if label == last else label for label in labels]
            elif j < i and labels[j] == j:
                labels[i] = j
                break
    return [
        (label, row_score(row, rows[label], measure))
        for row, label in zip(rows, labels, strict=True)
    ]


def match(
    queries: Sequence[Row],
    reference: Sequence[Row],
    k: int = 1,
    threshold: float = 0.0,
    keys: tuple[Keys, Keys] | None = None,
    one_to_one: bool = False,
    measure: str = "cosine",
) -> list[Pair]:
    """Return each query's best ``k`` rows, or else the best pairs that use no row twice."""
    measure = "query containment" if measure == "containment" else measure
    scored = _scored(queries, reference, threshold, keys, measure)
    if not one_to_one:
        return [pair for found in scored for pair in found[:k]]
    chosen: list[Pair] = []
    for i, j, score in sorted((pair for found in scored for pair in found), key=lambda p: -p[2]):
        if all(i != left and j != right for left, right, _ in chosen):
            chosen.append((i, j, score))
    return sorted(chosen)
