"""The Dask arrays that ``transform`` gives: a sparse matrix, and columns in step with its rows."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import dask.array
import numpy as np
from dask.array import Array
from numpy.typing import NDArray
from scipy.sparse import issparse

from tfidf_c._base import text_input
from tfidf_c._counts.sparse import csr_class
from tfidf_c.dask._stages import Stage, unique_name

_Array: Any = Array  # whose methods have no types


def _staying_sparse(method: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any, **options: Any) -> Any:
        result = method(*arguments, **options)
        if not isinstance(result, Array) or result.ndim != 2 or not issparse(result._meta):
            return result
        return SparseMatrix(result.dask, result.name, result.chunks, meta=result._meta)

    return call


class SparseMatrix(_Array):
    """A Dask array of SciPy blocks, with the sums and products that Dask cannot take of them."""

    def sum(self, axis: int | None = None, dtype: Any = None, keepdims: bool = False) -> Any:
        axis = 0 if axis == -2 else 1 if axis == -1 else axis
        summed = {"ij"[each]: 1 for each in ((0, 1) if axis is None else (axis,))}
        call = partial(_block_sum, axis, dtype := np.dtype(dtype or self.dtype))
        meta = np.empty((0, 0), dtype)
        sums = dask.array.blockwise(call, "ij", self, "ij", adjust_chunks=summed, meta=meta)
        return sums.sum(axis, keepdims=keepdims)

    def mean(self, axis: int | None = None, dtype: Any = None, keepdims: bool = False) -> Any:
        shapes = dask.array.blockwise(
            partial(_block_count, axis), "ij", self, "ij",
            adjust_chunks={"i": 1, "j": 1}, meta=np.empty((0, 0), self.dtype),
        )  # fmt: skip
        counts = shapes if axis is None else shapes[:, 0] if axis in (0, -2) else shapes[0]
        return self.sum(axis, dtype, keepdims) / counts.sum()

    def __matmul__(self, other: Any) -> Any:
        if issparse(other):
            other = dask.array.from_array(other.tocsr(), chunks=-1, asarray=False)
        other = dask.array.asarray(other, **({} if isinstance(other, Array) else {"chunks": -1}))
        if other.ndim not in (1, 2) or abs(self.shape[1] - other.shape[0]) > 0:  # NaN: unknown
            raise ValueError(f"cannot multiply shapes {self.shape} and {other.shape}")
        if issparse(other._meta):
            return _staying_sparse(dask.array.dot)(self, other)
        k = "k" * (other.ndim - 1)
        meta = np.empty((0,) * (other.ndim + 1), np.result_type(self.dtype, other.dtype))
        products = dask.array.blockwise(
            _block_product, "ij" + k, self, "ij", other, "j" + k, adjust_chunks={"j": 1}, meta=meta
        )
        return products.sum(axis=1)

    def __rmatmul__(self, other: Any) -> Any:
        return (self.T @ other.T).T

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        if ufunc is np.matmul:  # which is how an ndarray on the left asks
            return self @ inputs[1] if inputs[0] is self else self.__rmatmul__(inputs[0])
        return super().__array_ufunc__(ufunc, method, *inputs, **options)

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        if function in (np.sum, np.mean, np.dot) and arguments[0] is self:
            return getattr(self, function.__name__)(*arguments[1:], **options)
        return super().__array_function__(function, types, arguments, options)

    dot = __matmul__
    __getitem__ = _staying_sparse(Array.__getitem__)
    __mul__ = _staying_sparse(Array.__mul__)
    __rmul__ = _staying_sparse(Array.__rmul__)
    __truediv__ = _staying_sparse(Array.__truediv__)
    _rebuild = _staying_sparse(Array._rebuild)  # what persist calls
    astype = _staying_sparse(Array.astype)
    map_blocks = _staying_sparse(Array.map_blocks)
    rechunk = _staying_sparse(Array.rechunk)
    transpose = _staying_sparse(Array.transpose)


def matrix_of(blocks: Stage, heights: Sequence[float], width: int, dtype: Any) -> SparseMatrix:
    name = unique_name("matrix")
    graph = blocks.graph | {(name, number, 0): key for number, key in enumerate(blocks.keys)}
    chunks = tuple(heights), (width,)
    return SparseMatrix(graph, name, chunks, meta=csr_class()((0, 0), dtype=dtype))


def column_of(rows: Stage, place: int, heights: Sequence[float], dtype: Any) -> Array:
    """Return one item of each partition's tuple as an array: of objects, unless NumPy's type."""
    dtype = dtype if isinstance(dtype, np.dtype) else np.dtype(object)
    blocks = rows.map("values", partial(_column, place, dtype), wrap=False)
    name = unique_name("column")
    graph = blocks.graph | {(name, number): key for number, key in enumerate(blocks.keys)}
    return Array(graph, name, (tuple(heights),), meta=np.empty(0, dtype))


def _column(place: int, dtype: np.dtype[Any], columns: tuple[Any, ...]) -> NDArray[Any]:
    values = columns[place]
    if dtype.hasobject:
        return np.fromiter(text_input.rows_of(values), object, len(values))
    return np.asarray(values)


def _block_sum(axis: int | None, dtype: np.dtype[Any], block: Any) -> NDArray[Any]:
    sums = np.asarray(block.sum(axis=axis, dtype=dtype))
    return sums.reshape((-1, 1) if axis == 1 else (1, -1))


def _block_count(axis: int | None, block: Any) -> NDArray[Any]:
    return np.full((1, 1), np.prod(block.shape) if axis is None else block.shape[axis], block.dtype)


def _block_product(block: Any, dense: NDArray[Any]) -> NDArray[Any]:
    return np.expand_dims(block @ dense, 1)
