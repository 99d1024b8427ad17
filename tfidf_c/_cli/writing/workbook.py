"""Results as an Excel workbook."""

from __future__ import annotations

import datetime
import io
import math
from decimal import Decimal
from typing import Any, BinaryIO

from tfidf_c._cli.cells import Cells, as_text, as_texts, encoded
from tfidf_c._cli.feedback import import_extra, progress_bar

# Excel's own limits.
MOST_ROWS = 1_048_576
MOST_COLUMNS = 16_384
LONGEST_CELL = 32_767  # in UTF-16, where an emoji counts twice
DIGITS = 15  # that it keeps of a number
DAY_ZERO = datetime.datetime(1899, 12, 31)
FALSE_LEAP_DAY = 60  # it counts 29 February 1900

MEASURED_ROWS = 100  # decide a column's width
WIDEST_COLUMN = 60
_DATE_STYLES = {
    datetime.date: "yyyy-mm-dd",
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


class _Exact(float):
    """A number that is written with all its digits, where XlsxWriter would round it to 16."""

    def __format__(self, style: str) -> str:
        return repr(self).removesuffix(".0")


def library() -> Any:
    return import_extra("xlsxwriter", "tables", "Writing a workbook")


def write_workbook(file: BinaryIO, names: list[str], columns: list[Cells]) -> None:
    size = len(columns[0])
    if size >= MOST_ROWS or len(names) > MOST_COLUMNS:
        raise ValueError("the results have more rows or columns than a workbook holds; write CSV")
    for name, column in zip(names, columns, strict=True):
        if _has_too_long_a_cell([name, *column]):
            raise ValueError(
                f"the column '{name}' has a cell of more than {LONGEST_CELL:,} characters, "
                "which a workbook cannot hold; write CSV or JSON Lines"
            )

    packed = io.BytesIO()  # so that a failure to write the file is an OSError like any other
    book = library().Workbook(packed, {"in_memory": True, "use_zip64": True})
    sheet = book.add_worksheet("Results")
    bold = book.add_format({"bold": True})
    dates = {kind: book.add_format({"num_format": style}) for kind, style in _DATE_STYLES.items()}
    sheet.freeze_panes(1, 0)
    with progress_bar("Writing") as progress:
        for place, (name, column) in enumerate(zip(names, columns, strict=True)):
            widest = max(len(as_text(cell)) for cell in [name, *column[:MEASURED_ROWS]])
            sheet.set_column(place, place, min(widest + 2, WIDEST_COLUMN))
            _write_text(sheet, 0, place, name, bold)
            for row, cell in enumerate(column, 1):
                kind = type(cell)
                if kind is bool:
                    sheet.write_boolean(row, place, cell)
                elif kind is not str and (number := _as_number(cell)) is not None:
                    sheet.write_number(row, place, _Exact(number), dates.get(kind))
                elif text := as_text(cell):
                    _write_text(sheet, row, place, text)
            progress(place + 1, len(names))
        book.close()
    file.write(packed.getbuffer())


def _as_number(cell: Any) -> float | None:
    """Return the number that a workbook keeps for a cell, if one holds it without loss."""
    if isinstance(cell, float):
        return cell if math.isfinite(cell) else None
    if isinstance(cell, int | Decimal):
        number = float(Decimal(cell))
        return number if Decimal(f"{number:.{DIGITS}g}") == cell else None
    if type(cell) not in _DATE_STYLES or getattr(cell, "tzinfo", None):
        return None
    day = datetime.timedelta(days=1)
    if isinstance(cell, datetime.timedelta):
        return cell / day
    if isinstance(cell, datetime.time):
        return (datetime.datetime.combine(DAY_ZERO, cell) - DAY_ZERO) / day
    if not isinstance(cell, datetime.datetime):
        cell = datetime.datetime.combine(cell, datetime.time())
    days: float = (cell - DAY_ZERO) / day
    return days + (days >= FALSE_LEAP_DAY) if days >= 1 else None


def _has_too_long_a_cell(column: Cells) -> bool:
    long = (text for text in as_texts(column) if 2 * len(text) > LONGEST_CELL)
    return any(len(encoded(text).decode().encode("utf-16-le")) > 2 * LONGEST_CELL for text in long)


def _write_text(sheet: Any, row: int, place: int, text: str, style: Any = None) -> None:
    text = text if text.isascii() else encoded(text).decode()
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take such a string for the XML of rich text, and store it unescaped.
        sheet.write_rich_string(row, place, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, place, text, style)
