"""Results as a table to read."""

from __future__ import annotations

import re
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from tfidf_c._cli.cells import Column, as_text
from tfidf_c._cli.feedback import note
from tfidf_c._display import harmless, shortened

# More than anyone scrolls through, and few enough to lay out at once.
SHOWN_ROWS = 500
SHOWN_CHARACTERS = 400  # of a cell

_WHITE_SPACE = re.compile(r"\s+")


def show_table(names: list[str], columns: list[Column]) -> None:
    size = len(columns[0])
    if not size:
        note("No results.")
        return
    shown = [column[:SHOWN_ROWS] for column in columns]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name, column in zip(names, shown, strict=True):
        numeric = set(map(type, column)) <= {int, float, type(None)}
        table.add_column(_text(name), justify="right" if numeric else "left", overflow="fold")
    cells = [
        [
            _text(f"{cell:.4f}" if name == "score" and type(cell) is float else cell)
            for cell in column
        ]
        for name, column in zip(names, shown, strict=True)
    ]
    for row in zip(*cells, strict=True):
        table.add_row(*row)
    Console().print(table)
    if size > SHOWN_ROWS:
        note(
            f"These are the first {SHOWN_ROWS} of {size:,} rows. -o FILE or --format csv gives all."
        )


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
