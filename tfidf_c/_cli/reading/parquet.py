"""Parquet files, alone or in a folder such as Spark writes."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from typing import Any

from tfidf_c._cli.cells import PIECE_ROWS, Cells, as_whole_number, distinct_names
from tfidf_c._cli.feedback import import_extra, read_by_library
from tfidf_c._cli.reading.files import InputFile
from tfidf_c._cli.reading.grid import Piece
from tfidf_c._cli.reading.opening import open_bytes, seekable

_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def read_parquet(file: InputFile) -> Iterator[Piece]:
    parquet = import_extra("pyarrow.parquet", "tables", "reading Parquet")
    partition = dict(_partition(file))
    with open_bytes(file.path) as stream, read_by_library("Parquet"):
        for batch in parquet.ParquetFile(seekable(stream)).iter_batches(PIECE_ROWS):
            names = distinct_names(batch.schema.names)
            piece = dict(zip(names, map(_cells, batch.columns), strict=True))
            for name, value in partition.items():
                piece.setdefault(name, [value] * len(batch))
            yield piece


def _partition(file: InputFile) -> Iterator[tuple[str, str | int | None]]:
    """Yield the columns that the names of its folders give, as in ``year=2021/``."""
    from urllib.parse import unquote

    for folder in os.path.relpath(file.path, file.folder or file.path).split("/")[:-1]:
        name, equals, value = map(unquote, folder.partition("="))
        if equals:
            yield name, None if value == _NULL_PARTITION else as_whole_number(value)


def _cells(column: Any) -> Cells:
    """Return values as they are shown. A time that Python would round stays text."""
    import pyarrow as pa

    def is_fine(kind: Any) -> bool:
        return getattr(kind, "unit", None) == "ns"

    def in_microseconds(kind: Any) -> Any:
        if pa.types.is_timestamp(kind):
            return pa.timestamp("us", kind.tz)
        return pa.time64("us") if pa.types.is_time(kind) else pa.duration("us")

    kinds = column.type
    if (as_text := _changed(kinds, pa.types.is_float32, lambda _: pa.string())) != kinds:
        # The shortest digits that give the float back, and not those of its binary value.
        kinds = _changed(kinds, pa.types.is_float32, lambda _: pa.float64())
        column = column.cast(as_text).cast(kinds)
    if (coarse := _changed(kinds, is_fine, in_microseconds)) != kinds:
        try:
            column = column.cast(coarse)
        except pa.ArrowInvalid:
            column = column.cast(_changed(kinds, is_fine, lambda _: pa.string()))
    cells: Cells = column.to_pylist()
    return cells


def _changed(kind: Any, test: Callable[[Any], bool], change: Callable[[Any], Any]) -> Any:
    """Change the types that pass a test, inside lists and structs too."""
    import pyarrow as pa

    if test(kind):
        return change(kind)
    old = [kind.field(number) for number in range(kind.num_fields)]
    new = [field.with_type(_changed(field.type, test, change)) for field in old]
    if new == old or pa.types.is_map(kind):
        return kind
    return pa.struct(new) if pa.types.is_struct(kind) else pa.large_list(new[0])
