"""Finding the files that the inputs name."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from tfidf_c._cli.feedback import listed, note, note_skipped
from tfidf_c._cli.reading.opening import STANDARD_INPUT
from tfidf_c._cli.reading.settings import DOCUMENT_FORMATS, TABLE_FORMATS, InputOptions


class InputFile(NamedTuple):
    path: str  # as it was typed, or reached from the folder that was
    format: str
    place: str  # the one path that every spelling leads to
    folder: str | None = None  # the input that it was found in
    depth: int = 0  # 1 for that folder's own files, 2 for its folders', and so on

    @property
    def is_table(self) -> bool:
        return self.format in TABLE_FORMATS.values()


def find_files(inputs: Iterable[str], settings: InputOptions) -> dict[str, list[InputFile]]:
    """List each input's files, and say what the folders hold that is left out."""
    found: dict[str, list[InputFile]] = {}
    skipped: dict[str, list[str]] = {}
    for path in map(_tidy, inputs):
        if path == STANDARD_INPUT:
            found[path] = [InputFile(path, _format_of(path, settings), path)]
        elif os.path.isdir(path):
            found[path] = _as_dataset(list(_walk(path, settings, skipped)))
        else:
            found[path] = [InputFile(path, _format_of(path, settings), os.path.realpath(path))]
    note_skipped(skipped)
    files = [file for some in found.values() for file in some]
    typed = settings.column and settings.column_is_typed
    means_table = typed or settings.separator or settings.every_column
    if means_table and {it.format for it in files} == {"text"}:
        if not (any(file.folder for file in files) or settings.lines or settings.input_format):
            # Spreadsheets also export tables as .txt, and a pipe has no name to go by.
            return {path: [it._replace(format="csv") for it in found[path]] for path in found}
        names = listed([file.path for file in files])
        note(f"Read {names} as text; --input-format csv reads a table")
    return found


def suffix_of(path: str) -> str:
    stem, dot, ending = path.rpartition("/")[2].lower().removesuffix(".gz").rpartition(".")
    return dot + ending if stem else ""


def _tidy(path: str) -> str:
    """Spell a path plainly, since it is an id. Unlike normpath, this leaves ``link/..`` alone."""
    from pathlib import PurePath

    if path == STANDARD_INPUT:
        return path
    os.stat(path)  # a mistyped name stops the command before any work is done
    tidied = str(PurePath(path))
    return path if tidied == STANDARD_INPUT else tidied


def _format_of(path: str, settings: InputOptions, tables: bool = True) -> str:
    if settings.input_format:
        return settings.input_format
    if path == STANDARD_INPUT:
        return "csv" if settings.column or settings.every_column else "text"
    suffix = suffix_of(path)
    found = DOCUMENT_FORMATS.get(suffix) or (tables and TABLE_FORMATS.get(suffix)) or "text"
    return "text" if found in ("csv", "tsv") and settings.lines and not settings.column else found


def _walk(top: str, settings: InputOptions, skipped: dict[str, list[str]]) -> Iterator[InputFile]:
    place = os.path.join(os.path.realpath(top), "")
    start = "" if top == "." else os.path.join(top, "")
    folders = [("", not settings.include)]
    while folders:
        folder, all_included = folders.pop()
        with os.scandir(os.path.join(top, folder)) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        inner = []
        for entry in entries:
            below = folder + entry.name
            path = start + below if start + below != STANDARD_INPUT else entry.path
            included = all_included or _matches(settings.include, entry.name, below, path)
            if _matches(settings.exclude, entry.name, below, path):
                continue
            if not (included or entry.is_dir()):
                continue
            if entry.name.startswith((".", "~$")):  # the second marks a workbook as open
                skipped.setdefault("hidden item", []).append(path)
            elif entry.is_symlink():
                skipped.setdefault("link", []).append(path)
            elif entry.is_dir():
                inner.append((below + "/", included))
            elif not entry.is_file():
                skipped.setdefault("special file", []).append(path)
            else:
                # Without --column, a folder is notes, and a table among them is one more text.
                format = _format_of(path, settings, bool(settings.column or settings.every_column))
                yield InputFile(path, format, place + below, top, below.count("/") + 1)
        folders += reversed(inner)


def _matches(globs: tuple[str, ...], *spellings: str) -> bool:
    return bool(globs) and any(
        fnmatchcase(spelling.lower(), pattern.lower().removeprefix("./").rstrip("/"))
        for glob in globs
        for pattern in (glob, glob.replace("**/", ""))  # which may stand for no folder
        for spelling in spellings
    )


def _as_dataset(files: list[InputFile]) -> list[InputFile]:
    """Take a folder of Parquet files for one table, without such markers as Spark's _SUCCESS."""
    parts = []
    for file in files:
        if "/_" not in "/" + file.path.removeprefix(f"{file.folder}/"):
            if suffix_of(file.path) != ".parquet":
                return files
            parts.append(file._replace(format="parquet"))
    return parts or files
