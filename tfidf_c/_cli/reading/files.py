"""Finding the files that the inputs name, and opening them."""

from __future__ import annotations

import codecs
import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import BinaryIO, NamedTuple, TextIO

from tfidf_c._cli.feedback import counted, listed, note
from tfidf_c._cli.reading.settings import FORMAT_OF_SUFFIX, Settings

STANDARD_INPUT = "-"
PROBED_BYTES = 8192  # a binary file nearly always has a NUL this early


class File(NamedTuple):
    path: str
    format: str


def find_files(inputs: Iterable[str], settings: Settings) -> list[File]:
    """List each file once, and say what the folders hold that is left out."""
    files: dict[str, File] = {}
    skipped: dict[str, list[str]] = {}
    walked = False
    for given in inputs:
        path = given if given == STANDARD_INPUT else _tidy(given)
        if path != STANDARD_INPUT and os.path.isdir(path):
            walked = True
            for file in _walk(path, settings, skipped):
                files.setdefault(file.path, file)
        else:
            files[path] = File(path, _format_of(path, settings))
    for kind, paths in skipped.items():
        note(f"Skipped {counted(len(paths), kind)}: {listed(paths)}")
    if (settings.column or settings.separator) and {it.format for it in files.values()} == {"text"}:
        if not (walked or settings.lines or settings.input_format):
            # Spreadsheets also export tables as .txt, and a pipe has no name to go by.
            return [File(path, "csv") for path in files]
        note(f"Read {listed(list(files))} as text; --input-format csv reads a table")
    return list(files.values())


@contextmanager
def open_bytes(path: str) -> Iterator[BinaryIO]:
    if path == STANDARD_INPUT:
        yield sys.stdin.buffer
    else:
        with open(path, "rb") as file:
            yield file


def read_text(path: str, settings: Settings) -> str:
    with _open_text(path, settings, None) as text:
        return _start_of_file(text.read())


@contextmanager
def open_lines(
    path: str, settings: Settings, newline: str | None = None
) -> Iterator[Iterator[str]]:
    with _open_text(path, settings, newline) as text:
        first = _start_of_file(text.readline())
        yield chain([first] if first else [], text)


@contextmanager
def _open_text(path: str, settings: Settings, newline: str | None) -> Iterator[TextIO]:
    with open_bytes(path) as file:
        text = io.TextIOWrapper(file, settings.encoding, newline=newline)
        try:
            yield text
        except UnicodeError:
            raise ValueError(
                f"it is not {settings.encoding.upper()} text; if it is text, name its encoding "
                f"with {settings.option_prefix}encoding, such as gbk, cp1252, utf-16 or utf-16-le"
            ) from None
        finally:
            text.detach()


def _start_of_file(text: str) -> str:
    if "\0" in text[:2]:  # UTF-16 without a BOM decodes as UTF-8, with a NUL beside each letter
        raise UnicodeError
    return text.removeprefix("\ufeff")


def _tidy(path: str) -> str:
    """Spell a path one way, since it is an id. Unlike normpath, this leaves ``link/..`` alone."""
    from pathlib import PurePath

    os.stat(path)  # a mistyped name stops the command before any work is done
    tidied = str(PurePath(path))
    return path if tidied == STANDARD_INPUT else tidied


def _format_of(path: str, settings: Settings) -> str:
    if settings.input_format:
        return settings.input_format
    if path == STANDARD_INPUT:
        return "csv" if settings.column else "text"
    found = FORMAT_OF_SUFFIX.get(os.path.splitext(path)[1].lower(), "text")
    return "text" if found in ("csv", "tsv") and settings.lines and not settings.column else found


def _walk(top: str, settings: Settings, skipped: dict[str, list[str]]) -> Iterator[File]:
    folders = [top]
    while folders:
        with os.scandir(folders.pop()) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        inner = []
        for entry in entries:
            path = entry.path.removeprefix("./") if top == "." else entry.path
            # Without --column, a folder is notes, and a table among them is one more text.
            as_table = settings.column or settings.input_format
            file = File(path, _format_of(path, settings) if as_table else "text")
            if entry.name.startswith((".", "~$")):  # the second marks a workbook as open
                skipped.setdefault("hidden item", []).append(path)
            elif entry.is_symlink():
                skipped.setdefault("link", []).append(path)
            elif entry.is_dir():
                inner.append(path)
            elif not entry.is_file() or (file.format == "text" and _is_binary(path, settings)):
                skipped.setdefault("binary file", []).append(path)
            else:
                yield file
        folders += reversed(inner)


def _is_binary(path: str, settings: Settings) -> bool:
    with open(path, "rb", buffering=0) as file:
        start = file.read(PROBED_BYTES)
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return False  # text, which is read or gets the error about its encoding
    if settings.encoding.startswith(("utf-16", "utf-32")):
        return "\0" in start.decode(settings.encoding, "replace")
    return b"\0" in start or start.startswith(b"%PDF-")
