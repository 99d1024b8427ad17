"""Results as a table to read."""

from __future__ import annotations

import re
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from tfidf_c._base.display import harmless, shortened
from tfidf_c._cli.cells import Cells, as_text
from tfidf_c._cli.feedback import note

# More than anyone scrolls through, and few enough to lay out at once.
SHOWN_ROWS = 500
SHOWN_BLOCKS = 50
SHOWN_CHARACTERS = 400  # of a cell

NARROWEST_COLUMN = 16  # that long cells are wrapped to
GAP = 2  # between columns

_NUMBER_FORMATS = {"score": ".4f", "difference": ".1e"}
_WHITE_SPACE = re.compile(r"\s+")


def show_table(names: list[str], columns: list[Cells]) -> None:
    size = len(columns[0])
    if not size:
        note("No results.")
        return
    console, table = Console(), dict(zip(names, columns, strict=True))
    widths = (_width(name, column[:SHOWN_ROWS]) for name, column in table.items())
    fits = sum(min(width, NARROWEST_COLUMN) + GAP for width in widths) <= console.width
    layout, most = (_across, SHOWN_ROWS) if fits else (_down, SHOWN_BLOCKS)
    console.print(layout({name: column[:most] for name, column in table.items()}))
    if size > most:
        note(f"These are the first {most} of {size:,} rows. -o FILE or --format csv gives all.")


def _across(columns: dict[str, Cells]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name, column in columns.items():
        numeric = set(map(type, column)) <= {int, float, type(None)}
        table.add_column(_text(name), justify="right" if numeric else "left", overflow="fold")
    for row in zip(*columns.values(), strict=True):
        table.add_row(*map(_cell, columns, row))
    return table


def _down(columns: dict[str, Cells]) -> Table:
    """Lay out a block of lines for each row, where columns would be too narrow to read."""
    table = Table(box=None, show_header=False, pad_edge=False)
    table.add_column(style="bold", overflow="fold")
    table.add_column(overflow="fold")
    for row in zip(*columns.values(), strict=True):
        for name, cell in zip(columns, row, strict=True):
            table.add_row(_text(name), _cell(name, cell))
        table.add_row()
    return table


def _width(name: str, column: Cells) -> int:
    return max(_text(name).cell_len, *(_cell(name, cell).cell_len for cell in column))


def _cell(name: str, cell: Any) -> Text:
    if type(cell) is float and name in _NUMBER_FORMATS:
        return Text(format(cell, _NUMBER_FORMATS[name]))
    return _text(cell)


def _text(cell: Any) -> Text:
    """Return a cell as one harmless line, which rich does not read as markup."""
    whole = shortened(as_text(cell), SHOWN_CHARACTERS)
    text, done = Text(), 0
    for start, end in sorted(getattr(cell, "spans", ())):
        start = max(start, done)  # the spans of Chinese terms overlap
        text.append(_flat(whole[done:start]))
        text.append(_flat(whole[start:end]), "bold red")
        done = max(done, end)
    return text.append(_flat(whole[done:]))


def _flat(text: str) -> str:
    return harmless(_WHITE_SPACE.sub(" ", text))
