"""The one writer: a table on a terminal, and otherwise a format that other programs read."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Mapping
from typing import Any

import click

from tfidf_c._cli.cells import Cells, distinct_names, encoded

FORMATS = ["table", "csv", "tsv", "jsonl", "json", "xlsx"]
SCORE_DECIMALS = 6


class Highlighted(str):
    """A text, with the (start, end) of each part that stands out on a terminal."""

    spans: Iterable[tuple[int, int]] = ()


class Output:
    """Where the results go. It is checked when it is made, before any work is done."""

    def __init__(self, file: str | None, format: str | None, raw: bool = False) -> None:
        from tfidf_c._base.files import descriptor_of

        self._path = None if file == "-" else file
        self._is_stream = self._path is None or descriptor_of(self._path) is not None
        self._raw, self._widest = raw, 0o777
        if format == "table" and self._path and descriptor_of(self._path) != 1:
            raise click.UsageError("--format table goes to standard output: leave out -o.")
        if self._is_stream:
            self._format = format or ("table" if not self._path and sys.stdout.isatty() else "csv")
        else:
            self._format = format or os.path.splitext(self._path or "")[1][1:].lower()
            if self._format not in FORMATS[1:]:
                endings = ", ".join(FORMATS[1:])
                raise click.UsageError(f"-o writes {endings}: end its name so, or pass --format.")
        if self._format == "xlsx":
            if self._path is None:
                raise click.UsageError("A workbook needs a file: pass -o FILE.xlsx.")
            from tfidf_c._cli.writing.workbook import library

            library()

    def spare(self, inputs: Iterable[str]) -> None:
        """Make sure that the file will neither replace an input nor be more readable than one."""
        if self._path is not None:
            self._widest = check_target(self._path, inputs)

    def write(self, *groups: Mapping[str, Cells]) -> None:
        """Write groups of columns side by side. A repeated name gets a number."""
        names = distinct_names(name for group in groups for name in group)
        columns = [column for group in groups for column in group.values()]
        if self._format == "table":
            from tfidf_c._cli.writing.terminal import show_table

            show_table(names, columns)
        elif self._path is None:
            from tfidf_c._cli.writing.text import lines_of

            shown = sys.stdout.isatty()
            for lines in lines_of(self._format, names, columns, on_terminal=shown, raw=self._raw):
                write_standard_output(lines)
        else:
            self._write_file(self._path, names, columns)

    def _write_file(self, path: str, names: list[str], columns: list[Cells]) -> None:
        from tfidf_c._base.files import replacing
        from tfidf_c._cli.writing.text import lines_of
        from tfidf_c._cli.writing.workbook import write_workbook

        with replacing(path, self._widest) as file:
            if self._format == "xlsx":
                write_workbook(file, names, columns)
            else:
                lines = lines_of(
                    self._format, names, columns, not self._is_stream, file.isatty(), self._raw
                )
                file.writelines(map(encoded, lines))


def check_target(path: str, inputs: Iterable[str]) -> int:
    """Refuse a file to write that is an input, is read-only or has no folder to go in.

    Return the widest mode that it may have.
    """
    from tfidf_c._base.files import check_writable, widest_modes

    if not os.path.isdir(folder := os.path.dirname(path) or "."):
        raise ValueError(f"{path}: there is no folder {folder}")
    sources = ["/dev/stdin" if source == "-" else source for source in inputs]
    if os.path.isfile(path):
        if any(os.path.exists(source) and os.path.samefile(path, source) for source in sources):
            raise click.UsageError(f"{path} is one of the inputs. Write to another file.")
        check_writable(path)
    return min(widest_modes(path, sources), default=0o777)


def scores(values: Any) -> list[float | None]:
    """Round scores for showing. NaN, for no score, becomes None."""
    import numpy as np

    rounded = np.round(np.asarray(values, float), SCORE_DECIMALS)
    shown: list[float | None] = np.where(np.isnan(rounded), np.array(None), rounded).tolist()
    return shown


def write_standard_output(text: str) -> None:
    rest = memoryview(encoded(text))
    while rest:  # under PYTHONUNBUFFERED, a write may take only a part
        rest = rest[sys.stdout.buffer.write(rest) :]
    sys.stdout.buffer.flush()
