"""Workbooks: xlsx through openpyxl, and xls and ods through calamine.

calamine is faster, but it lays out a sheet's whole rectangle, so one far cell aborts the process.
"""

from __future__ import annotations

import datetime
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any, BinaryIO, NamedTuple

from tfidf_c._cli.feedback import import_extra, listed, note, read_by_library
from tfidf_c._cli.reading.files import suffix_of
from tfidf_c._cli.reading.grid import SAMPLED_ROWS, Piece, under_header
from tfidf_c._cli.reading.layout import ColumnError, Row, find_name, holds
from tfidf_c._cli.reading.opening import check_archive, open_bytes, seekable
from tfidf_c._cli.reading.settings import InputOptions

# A sheet may span this many cells, or so many times those that it fills.
MOST_CELLS = 20_000_000
MOST_SPARSENESS = 100
WHOLE_BELOW = 1e21  # from here, a spreadsheet shows a power of ten

_ESCAPED_CONTROL = re.compile("_x(00[01][0-9A-Fa-f])_")


class _Sheet(NamedTuple):
    shown: bool
    rows: Callable[[], Iterable[Row]]


def read_workbook(path: str, settings: InputOptions) -> Iterator[Piece]:
    with open_bytes(path) as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of styles and extensions that the libraries pass over
        warnings.filterwarnings("error", "Cell .* is marked as a date")
        sheets = (_xls if suffix_of(path) in (".xls", ".ods") else _xlsx)(seekable(file))
        if settings.sheet is None:
            names = [name for name in sheets if sheets[name].shown]
        elif found := find_name(sheets, settings.sheet):
            names = [found]
        else:
            every = listed(list(sheets), len(sheets))
            raise ColumnError(f"{path} has no sheet '{settings.sheet}'. Its sheets are {every}.")
        with read_by_library("a workbook"):
            # The first that has the columns, or else the first that is not empty.
            starts = ((name, _start(sheets[name])) for name in names)
            fits = {
                name: any(holds(row, settings.column) for row in start)
                for name, start in starts
                if start
            }
            if not fits:
                return
            name = max(fits, key=fits.__getitem__)
            rows = _rectangle(sheets[name].rows())
    if len(names) > 1:
        note(
            f"{path}: read the sheet '{name}' of {listed(names)}; "
            f"{settings.option_prefix}sheet chooses another"
        )
    yield from under_header(path, rows, settings)


def _xlsx(file: BinaryIO) -> dict[str, _Sheet]:
    openpyxl = import_extra("openpyxl", "tables", "reading a workbook")
    with read_by_library("a workbook"):
        check_archive(file)
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs state them wrongly
    return {
        sheet.title: _Sheet(
            sheet.sheet_state == "visible", partial(sheet.iter_rows, values_only=True)
        )
        for sheet in book.worksheets
    }


def _xls(file: BinaryIO) -> dict[str, _Sheet]:
    calamine = import_extra("python_calamine", "tables", "reading a workbook")
    with read_by_library("a workbook"):
        book = calamine.CalamineWorkbook.from_filelike(file)

    def rows(name: str) -> Iterable[Row]:
        # The releases that give error cells need Python 3.11.
        errors = {"preserve_errors": True} if sys.version_info >= (3, 11) else {}
        for row in book.get_sheet_by_name(name).to_python(**errors):
            yield [getattr(cell, "value", cell) for cell in row]

    visible = calamine.SheetVisibleEnum.Visible
    return {
        sheet.name: _Sheet(sheet.visible == visible, partial(rows, sheet.name))
        for sheet in book.sheets_metadata
    }


def _start(sheet: _Sheet) -> list[Row]:
    return list(islice(filter(any, sheet.rows()), SAMPLED_ROWS))


def _rectangle(sheet: Iterable[Row]) -> Iterator[Row]:
    """Read every row, and cut them all to the columns that are used."""
    rows: list[Row] = []
    left, right, cells = sys.maxsize, 0, 0
    for row in sheet:
        used = row and [place for place, cell in enumerate(row) if cell not in (None, "")]
        rows.append(row[: used[-1] + 1] if used else ())
        if used:
            left, right, cells = min(left, used[0]), max(right, used[-1] + 1), cells + len(used)
            if len(rows) * (right - left) > max(MOST_CELLS, MOST_SPARSENESS * cells):
                raise ValueError(
                    f"the sheet reaches row {len(rows):,} and column {right:,}, but is nearly "
                    "empty; delete the cells that lie far from the table"
                )
    return (
        [*map(_as_shown, row[left:]), *[""] * (right - len(row))] if row else () for row in rows
    )


def _as_shown(cell: Any) -> Any:
    kind = type(cell)
    if kind is str and "_x00" in cell:
        return _ESCAPED_CONTROL.sub(lambda found: chr(int(found[1], 16)), cell)
    # A workbook holds every number as a float, but whoever typed 7 did not type 7.0.
    if kind is float and cell.is_integer() and abs(cell) < WHOLE_BELOW:
        from decimal import Decimal

        return int(Decimal(repr(cell)))
    if kind is datetime.datetime and cell.time() == datetime.time():
        return cell.date()
    return "" if cell is None else cell
