"""The textbook steps. Arrays are contiguous, and their shapes have been checked."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfidf_c._native.base import CData, check, ffi, lib, pointer
from tfidf_c._native.strings import Strings, Table, decode, encode

Reals = NDArray[np.float64]


def tokenize(text: str, delimiters: str) -> list[str]:
    data = encode(text)
    tokens, written = ffi.new("char[]", len(data) + 1), ffi.new("uint64_t *")
    check(lib.tfidf_tokenize(data, encode(delimiters), tokens, written))
    return decode(ffi.buffer(tokens, written[0] - 1)).split("\0") if written[0] else []


def compute_tf(tokens: Sequence[str], vocabulary: Table) -> tuple[NDArray[np.int64], int]:
    strings = Strings.of(tokens)
    counts, outside = np.empty(len(vocabulary), np.int64), ffi.new("uint64_t *")
    check(lib.tfidf_compute_tf(strings.c, vocabulary.c, pointer(counts), outside))
    return counts, outside[0]


def compute_idf(tf: Reals) -> Reals:
    idf = np.empty(tf.shape[1])
    lib.tfidf_compute_idf(pointer(tf), *tf.shape, pointer(idf))
    return idf


def compute_tfidf(tf: Reals, idf: Reals) -> Reals:
    weights = np.empty(tf.shape)
    lib.tfidf_compute_tfidf(pointer(tf), pointer(idf), *tf.shape, pointer(weights))
    return weights


def compute_bm25(tf: Reals, idf: Reals, k1: float) -> Reals:
    weights = np.empty(tf.shape)
    lib.tfidf_compute_bm25(pointer(tf), pointer(idf), *tf.shape, k1, pointer(weights))
    return weights


def cosine_sim(a: Reals, b: Reals) -> float:
    return float(lib.tfidf_cosine_sim(pointer(a), pointer(b), len(a)))


def cosine_matrix(weights: Reals) -> Reals:
    cosines = np.empty((len(weights), len(weights)))
    lib.tfidf_cosine_matrix(pointer(weights), *weights.shape, pointer(cosines))
    return cosines


class Labels:
    """Labels, and how many cells of a terminal each takes."""

    def __init__(self, texts: Sequence[str], widths: Sequence[int]) -> None:
        self._texts = Strings.of(texts)
        self._widths = pointer(np.array(widths, np.uint64))
        self.c: CData = ffi.new("tfidf_labels *", [self._texts.c, self._widths])


def format_matrix(data: NDArray[Any], precision: int, labels: Labels, heads: Labels | None) -> str:
    """Lay out int64 or float64 ``data``. ``heads`` starts with the corner's label."""
    values = pointer(data)
    field = "integers" if data.dtype == np.int64 else "reals"
    rows, columns = data.shape
    matrix = ffi.new(
        "tfidf_matrix *", {"rows": rows, "columns": columns, field: values, "precision": precision}
    )
    text, length = ffi.new("char **"), ffi.new("uint64_t *")
    try:
        check(
            lib.tfidf_format_matrix(matrix, labels.c, heads.c if heads else ffi.NULL, text, length)
        )
        return decode(ffi.buffer(text[0], length[0])) if length[0] else ""
    finally:
        lib.tfidf_free(text[0])
