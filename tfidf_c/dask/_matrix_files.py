"""A matrix as a folder: a Parquet file for each block, with its ids and labels, and a manifest."""

from __future__ import annotations

from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

import numpy as np

from tfidf_c._base import checks, files
from tfidf_c._base.container import Contents
from tfidf_c._base.errors import FormatError
from tfidf_c._base.files import FilePath
from tfidf_c._counts.sparse import csr_class
from tfidf_c.dask._folders import FolderLayout
from tfidf_c.dask._stages import Stage

_LAYOUT = FolderLayout("matrix", "matrix.tfidf", "block", "parquet")


class _Schema(NamedTuple):
    width: int
    dtype: str
    columns: dict[str, str]  # the type of "ids" and of "labels", if they are there


def save_matrix(path: FilePath, matrix: Any, ids: Any = None, labels: Any = None) -> None:
    """Write what ``transform`` returned to a folder that the workers share.

    A failure leaves an earlier save whole.
    """
    from dask.array import Array
    from scipy.sparse import issparse

    if not isinstance(matrix, Array) or not issparse(matrix._meta):
        raise TypeError(
            f"matrix must be the sparse Dask array from transform, not {type(matrix).__name__}; "
            "with ids or labels, write save_matrix(path, *transform(...))"
        )
    matrix = matrix if matrix.numblocks[1] == 1 else matrix.rechunk({1: -1})
    columns = {name: each for name, each in (("ids", ids), ("labels", labels)) if each is not None}
    for name, column in columns.items():
        if not isinstance(column, Array) or column.numblocks != matrix.numblocks[:1]:
            raise TypeError(f"{name} must be the array that transform returned with the matrix")
    types = {name: column.dtype.str for name, column in columns.items()}
    schema = _Schema(int(matrix.shape[1]), matrix.dtype.str, types)

    def described(heights: list[int]) -> Contents:
        return Contents(_LAYOUT.kind, schema._asdict(), {"rows": np.array(heights, np.uint64)})

    stages = list(map(Stage.of, [matrix, *columns.values()]))
    _LAYOUT.save(path, uuid4().hex, partial(_write, schema), stages, described)


def load_matrix(path: FilePath) -> Any:
    """Return what ``save_matrix`` was given, as lazy arrays whose number of rows is known."""
    from tfidf_c.dask._arrays import column_of, matrix_of

    token, (schema, heights) = _LAYOUT.manifest_in(path, _described)

    def reading(read: Any, *options: Any) -> Stage:
        return _LAYOUT.reading(path, token, [partial(read, *options, rows) for rows in heights])

    blocks = reading(_read_block, schema).map("block", itemgetter(0), wrap=False)
    matrix = matrix_of(blocks, heights, schema.width, schema.dtype)
    columns = [
        column_of(reading(_read_column, name, dtype), 0, heights, np.dtype(dtype))
        for name, dtype in schema.columns.items()
    ]
    return (matrix, *columns) if columns else matrix


def _described(manifest: Contents) -> tuple[_Schema, list[int]]:
    saved = manifest.settings
    columns = {name: np.dtype(dtype).str for name, dtype in saved["columns"].items()}
    width = checks.whole_number("width", saved["width"])
    if not (heights := manifest.array("rows", np.uint64).tolist()):
        raise ValueError("the manifest names no blocks")
    return _Schema(width, np.dtype(saved["dtype"]).str, columns), heights


def _write(schema: _Schema, file: Path, block: Any, *columns: Any) -> int:
    import pyarrow as pa
    import pyarrow.parquet as pq

    block = block.tocsr()
    starts = pa.array(block.indptr, pa.int64())
    table = {
        "indices": pa.LargeListArray.from_arrays(starts, block.indices),
        "values": pa.LargeListArray.from_arrays(starts, block.data),
    }
    for name, column in zip(schema.columns, columns, strict=True):
        if len(column) != block.shape[0]:
            raise ValueError(f"a block has {block.shape[0]:,} rows, but {name} for {len(column):,}")
        table[name] = pa.array(column, from_pandas=column.dtype.hasobject)
    with files.replacing(file) as stream:
        pq.write_table(pa.table(table), stream, use_dictionary=False, write_page_checksum=True)
    return int(block.shape[0])


def _read(file: Path, names: list[str], rows: int) -> list[Any]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with file.open("rb") as stream:
        try:
            reader = pq.ParquetFile(stream, page_checksum_verification=True)
            table = reader.read(names, use_threads=False)
        except (OSError, ValueError, pa.ArrowException) as error:
            raise FormatError(f"{file}: the file is damaged: {error}") from None
    if table.column_names != names or len(table) != rows:
        raise FormatError(f"{file}: the block is not the one that the manifest describes")
    return [column.combine_chunks() for column in table.columns]


def _read_block(schema: _Schema, rows: int, file: Path) -> tuple[Any]:
    indices, values = _read(file, ["indices", "values"], rows)
    arrays = (np.array(each) for each in (values.values, indices.values, indices.offsets))
    try:
        block = csr_class()(tuple(arrays), shape=(rows, schema.width), dtype=schema.dtype)
        block.check_format()  # SciPy would read out of bounds
    except ValueError as error:
        raise FormatError(f"{file}: the file is damaged: {error}") from None
    return (block,)


def _read_column(name: str, dtype: str, rows: int, file: Path) -> tuple[Any]:
    (column,) = _read(file, [name], rows)
    return (column if np.dtype(dtype).hasobject else np.array(column, dtype),)
