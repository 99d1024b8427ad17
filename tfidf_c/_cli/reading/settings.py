"""What the user said about the inputs."""

from __future__ import annotations

from typing import NamedTuple

DOCUMENT_FORMATS = {
    ".pdf": "pdf",
    ".docx": "docx",
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
}
TABLE_FORMATS = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), "xlsx"),
}
FORMATS = ["text", *dict.fromkeys((DOCUMENT_FORMATS | TABLE_FORMATS).values())]


class InputOptions(NamedTuple):
    lines: bool = False
    column: tuple[str, ...] = ()
    id_column: str | None = None  # None: the usual one, if it is there; "": none
    no_header: bool = False
    sheet: str | None = None
    encoding: str = "utf-8"
    input_format: str | None = None
    separator: str | None = None
    quoting: bool | None = None  # None: quoted, with a watch for stray marks
    backslash_escapes: bool = False
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    column_is_typed: bool = True  # and not an index's fields, which make no table of a text file
    every_column: bool = False  # whether all but the ids are the text, unless some are named
    usual_id_column: str = "id"
    option_prefix: str = "--"  # of the options that messages should name
