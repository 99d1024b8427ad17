"""What the user said about the inputs."""

from __future__ import annotations

from typing import NamedTuple

FORMAT_OF_SUFFIX = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), "xlsx"),
}
FORMATS = ["text", *dict.fromkeys(FORMAT_OF_SUFFIX.values())]


class Settings(NamedTuple):
    lines: bool = False
    column: tuple[str, ...] = ()
    id_column: str | None = None  # None: the usual one, if it is there; "": none
    sheet: str | None = None
    encoding: str = "utf-8"
    input_format: str | None = None
    separator: str | None = None
    quoting: bool | None = None  # None: quoted, with a watch for stray marks
    usual_id_column: str = "id"
    option_prefix: str = "--"  # of the options that messages should name
