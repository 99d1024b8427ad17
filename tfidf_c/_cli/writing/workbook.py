"""Results as an Excel workbook."""

from __future__ import annotations

import datetime
import io
from typing import Any, BinaryIO

from tfidf_c._cli.cells import Column, as_text, as_texts, encoded
from tfidf_c._cli.feedback import import_extra, progress_bar

# Excel's own limits.
MOST_ROWS = 1_048_576
MOST_COLUMNS = 16_384
LONGEST_CELL = 32_767  # in UTF-16, where an emoji counts twice
EXACT_BELOW = 10**15  # it keeps 15 digits of a number
FIRST_YEAR = 1900

MEASURED_ROWS = 100  # decide a column's width
WIDEST_COLUMN = 60
_DATE_STYLES = {datetime.date: "yyyy-mm-dd", datetime.datetime: "yyyy-mm-dd hh:mm:ss"}


def library() -> Any:
    return import_extra("xlsxwriter", "tables", "Writing a workbook")


def write_workbook(file: BinaryIO, names: list[str], columns: list[Column]) -> None:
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
                elif kind in (int, float) and abs(cell) < EXACT_BELOW:
                    sheet.write_number(row, place, cell)
                elif (
                    kind in dates and cell.year >= FIRST_YEAR and not getattr(cell, "tzinfo", None)
                ):
                    sheet.write_datetime(row, place, cell, dates[kind])
                elif text := as_text(cell):
                    _write_text(sheet, row, place, text)
            progress(place + 1, len(names))
        book.close()
    file.write(packed.getbuffer())


def _has_too_long_a_cell(column: Column) -> bool:
    long = (text for text in as_texts(column) if 2 * len(text) > LONGEST_CELL)
    return any(len(encoded(text).decode().encode("utf-16-le")) > 2 * LONGEST_CELL for text in long)


def _write_text(sheet: Any, row: int, place: int, text: str, style: Any = None) -> None:
    text = text if text.isascii() else encoded(text).decode()
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take such a string for the XML of rich text, and store it unescaped.
        sheet.write_rich_string(row, place, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, place, text, style)
