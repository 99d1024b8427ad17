"""Each format of table as a stream of pieces: some rows at a time, by column."""

from __future__ import annotations

import csv
import io
import json
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, dropwhile, islice
from typing import Any, BinaryIO

from tfidf_c._cli.cells import Column, as_text, distinct_names
from tfidf_c._cli.feedback import counted, import_extra, listed, note
from tfidf_c._cli.reading.files import STANDARD_INPUT, open_bytes, open_text
from tfidf_c._cli.reading.layout import ColumnError, Row, filled, find_header, folded, holds
from tfidf_c._cli.reading.settings import Settings

Piece = dict[str, Column]

PIECE_ROWS = 4096  # enough to hide the cost per piece, and few enough to stay in the cache
SAMPLED_ROWS = 50  # to find the header in
SAMPLED_CHARACTERS = 1 << 15  # and the rest of that line, to find the separator in
SEPARATORS = {"csv": ",;\t|", "tsv": "\t,;|"}  # likeliest first


def read_table(path: str, format: str, settings: Settings) -> Iterator[Piece]:
    if format in SEPARATORS:
        return _separated(path, settings.separator or SEPARATORS[format], settings)
    readers: dict[str, Callable[[str, Settings], Iterator[Piece]]] = {
        "json": _json,
        "jsonl": _json_lines,
        "parquet": _parquet,
        "xlsx": _workbook,
    }
    return readers[format](path, settings)


def in_pieces(items: Iterable[Any]) -> Iterator[list[Any]]:
    rest = iter(items)
    return iter(lambda: list(islice(rest, PIECE_ROWS)), [])


def _separated(path: str, separators: str, settings: Settings) -> Iterator[Piece]:
    csv.field_size_limit(sys.maxsize)
    with open_text(path, settings, newline="") as file:
        start = file.readlines(SAMPLED_CHARACTERS)
        reader = None
        try:
            trials = (_try_separator(separator, start, settings) for separator in separators)
            _, dialect = max(trials, key=lambda trial: trial[0])
            reader = csv.reader(chain(start, file), strict=True, **dialect)
            yield from _under_header(path, reader, settings)
        except csv.Error as error:
            raise ValueError(
                f"line {reader.line_num if reader else 1}: {error}; look for a stray quotation "
                "mark there or above, or pass --no-quoting if cells are never quoted"
            ) from None


def _try_separator(
    separator: str, lines: list[str], settings: Settings
) -> tuple[tuple[bool, bool, float], dict[str, Any]]:
    """Return how well a separator explains a file's first lines, and the dialect that it implies.

    ``csv.Sniffer`` counts characters, quoted ones too, so prose in the cells misleads it.
    """
    quoting = csv.QUOTE_NONE if settings.no_quoting else csv.QUOTE_MINIMAL
    dialect: dict[str, Any] = {"delimiter": separator, "quoting": quoting}
    rows = list(islice(dropwhile(_is_empty, csv.reader(lines, **dialect)), SAMPLED_ROWS))
    header = rows[find_header(rows, settings.column) or 0] if rows else []
    alike = sum(len(row) == len(header) for row in rows) / max(sum(map(bool, rows)), 1)
    dialect["skipinitialspace"] = {name[:1] for name in header[1:]} == {" "}
    return (holds(header, settings.column), len(header) > 1, alike), dialect


def _under_header(path: str, rows: Iterator[Row], settings: Settings) -> Iterator[Piece]:
    """Read a grid whose header may lie under a title."""
    start = list(islice(dropwhile(_is_empty, rows), SAMPLED_ROWS))
    if (position := find_header(start, settings.column)) is None:
        return
    if titles := [as_text(row[cells[0]]) for row in start[:position] if (cells := filled(row))]:
        note(f"{path}: skipped {counted(len(titles), 'row')} above the header: {listed(titles)}")

    header = [as_text(cell).strip() for cell in start[position]]
    names = distinct_names(name or f"column_{number}" for number, name in enumerate(header, 1))
    pieces = in_pieces(filter(None, chain(start[position + 1 :], rows)))
    for piece in chain([next(pieces, [])], pieces):  # a header alone is an empty piece
        if set(map(len, piece)) != {len(names)}:
            piece = [_fitted(row, len(names)) for row in piece]
        columns = zip(*piece, strict=True) if piece else [()] * len(names)
        yield {
            name: column
            for name, heading, column in zip(names, header, columns, strict=True)
            if heading or filled(column)
        }


def _is_empty(row: Row) -> bool:
    return not filled(row)


def _fitted(row: Row, width: int) -> Row:
    if filled(row[width:]):
        raise ValueError(
            f"the row {listed(list(map(as_text, row)), width + 1)} has more cells than the "
            f"header's {width}; quote any cell that holds the separator, or pass --separator"
        )
    return [*row[:width], *[""] * (width - len(row))]


def _json(path: str, settings: Settings) -> Iterator[Piece]:
    with open_text(path, settings) as file:
        text = file.read()
    content = _parsed(text, 1)
    if isinstance(content, dict):
        lists = [value for value in content.values() if isinstance(value, list)]
        if len(lists) == 1 and all(isinstance(record, dict) for record in lists[0]):
            content = lists[0]  # as in {"count": 2, "items": [...]}
    if not isinstance(content, list):
        raise ValueError("it must hold a list of records or of texts")
    yield from map(_by_column, in_pieces(content))


def _json_lines(path: str, settings: Settings) -> Iterator[Piece]:
    with open_text(path, settings) as file:
        records = (
            _parsed(line.rstrip(), number)
            for number, line in enumerate(file, 1)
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
    yield from _under_header(path, rows, settings)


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
