"""Each format of table as a stream of pieces."""

from __future__ import annotations

import io
import json
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, BinaryIO

from tfidf_c._cli.cells import distinct_names
from tfidf_c._cli.feedback import import_extra, listed, note
from tfidf_c._cli.reading.files import STANDARD_INPUT, open_bytes, open_lines, read_text
from tfidf_c._cli.reading.grid import PIECE_ROWS, SAMPLED_ROWS, Piece, in_pieces, under_header
from tfidf_c._cli.reading.layout import ColumnError, folded, holds
from tfidf_c._cli.reading.separated import SEPARATORS, read_separated
from tfidf_c._cli.reading.settings import Settings


def read_table(path: str, format: str, settings: Settings) -> Iterator[Piece]:
    if format in SEPARATORS:
        return read_separated(path, format, settings)
    readers: dict[str, Callable[[str, Settings], Iterator[Piece]]] = {
        "json": _json,
        "jsonl": _json_lines,
        "parquet": _parquet,
        "xlsx": _workbook,
    }
    return readers[format](path, settings)


def _json(path: str, settings: Settings) -> Iterator[Piece]:
    content = _parsed(read_text(path, settings), 1)
    if isinstance(content, dict):
        lists = [value for value in content.values() if isinstance(value, list)]
        if len(lists) == 1 and all(isinstance(record, dict) for record in lists[0]):
            content = lists[0]  # as in {"count": 2, "items": [...]}
    if not isinstance(content, list):
        raise ValueError("it must hold a list of records or of texts")
    yield from map(_by_column, in_pieces(content))


def _json_lines(path: str, settings: Settings) -> Iterator[Piece]:
    with open_lines(path, settings) as lines:
        records = (
            _parsed(line.rstrip(), number)
            for number, line in enumerate(lines, 1)
            if not line.isspace()
        )
        yield from map(_by_column, in_pieces(records))


def _parsed(text: str, line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"line {line + error.lineno - 1}, column {error.colno}"
        more = error.msg == "Extra data" and "\n" in text
        advice = "; for one record a line, pass --input-format jsonl" if more else ""
        raise ValueError(f"{place} is not JSON ({error.msg}){advice}") from None
    except RecursionError:
        raise ValueError(f"line {line} starts JSON that is nested too deeply") from None


def _by_column(values: list[Any]) -> Piece:
    if any(isinstance(value, list) for value in values):
        raise ValueError("each record must be an object or a text, not a list")
    records = [value if isinstance(value, dict) else {"text": value} for value in values]
    names = dict.fromkeys(chain.from_iterable(records))
    return {name: [record.get(name) for record in records] for name in names}


def _parquet(path: str, settings: Settings) -> Iterator[Piece]:
    parquet = import_extra("pyarrow.parquet", "tables", "Reading Parquet")
    from pyarrow import ArrowException

    with open_bytes(path) as file:
        try:
            for batch in parquet.ParquetFile(_seekable(path, file)).iter_batches(PIECE_ROWS):
                columns = (column.to_pylist() for column in batch.columns)
                yield dict(zip(distinct_names(batch.schema.names), columns, strict=True))
        except (ArrowException, OSError, OverflowError) as error:
            raise ValueError(f"it cannot be read as Parquet: {error}") from None


def _workbook(path: str, settings: Settings) -> Iterator[Piece]:
    calamine = import_extra("python_calamine", "tables", "Reading a workbook")
    with open_bytes(path) as file:
        try:
            book = calamine.CalamineWorkbook.from_filelike(_seekable(path, file))
            shown = [
                sheet.name
                for sheet in book.sheets_metadata
                if sheet.visible == calamine.SheetVisibleEnum.Visible
            ]
            names = (
                shown
                if settings.sheet is None
                else [_sheet_named(path, book.sheet_names, settings)]
            )
            with warnings.catch_warnings():
                # The option that this asks for is not in the releases that run on Python 3.10.
                warnings.filterwarnings("ignore", ".*load_merged_cells", DeprecationWarning)
                sheet = _first_with(settings.column, map(book.get_sheet_by_name, names))
        except calamine.CalamineError as error:
            raise ValueError(f"it cannot be read as a workbook: {error}") from None
    if sheet is None:
        return
    if len(names) > 1:
        note(
            f"{path}: read the sheet '{sheet.name}' of {listed(names)}; "
            f"{settings.option_prefix}sheet chooses another"
        )
    rows = (list(map(_as_typed, row)) for row in sheet.to_python())
    yield from under_header(path, rows, settings)


def _first_with(columns: Sequence[str], sheets: Iterable[Any]) -> Any:
    """Return the first sheet that has these columns, or else the first that is not empty."""
    first = None
    for sheet in sheets:
        if sheet.start:
            if any(holds(row, columns) for row in sheet.to_python(nrows=SAMPLED_ROWS)):
                return sheet
            first = first or sheet
    return first


def _sheet_named(path: str, names: list[str], settings: Settings) -> str:
    for name in names:
        if folded(name) == folded(settings.sheet):
            return name
    raise ColumnError(
        f"{path} has no sheet '{settings.sheet}'. Its sheets are {listed(names, len(names))}."
    )


def _as_typed(cell: Any) -> Any:
    """A workbook holds every number as a float, but whoever typed 7 did not type 7.0."""
    return int(cell) if type(cell) is float and cell.is_integer() and abs(cell) < 2**53 else cell


def _seekable(path: str, file: BinaryIO) -> BinaryIO:
    return io.BytesIO(file.read()) if path == STANDARD_INPUT else file
