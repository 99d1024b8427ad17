"""Opening an input as bytes or as text, whether or not it is gzipped."""

from __future__ import annotations

import codecs
import io
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from types import SimpleNamespace
from typing import Any, BinaryIO, TextIO

from tfidf_c._cli.reading.settings import InputOptions

STANDARD_INPUT = "-"
PROBED_BYTES = 8192  # a binary file nearly always has a NUL this early

# A packed file may unpack to this size, or to so many times its own. Text packs about fivefold.
MOST_UNPACKED = 256 << 20
MOST_EXPANSION = 100
LOOKED_AHEAD = 1 << 20  # bytes at a time

_GZIP = b"\x1f\x8b\x08"
_BOMS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32",  # before UTF-16's, which it starts with
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


@contextmanager
def open_bytes(path: str) -> Iterator[io.BufferedReader]:
    with ExitStack() as stack:
        if path == STANDARD_INPUT:
            file: Any = io.BufferedReader(sys.stdin.buffer)
            stack.callback(file.detach)
        else:
            file = stack.enter_context(open(path, "rb"))
        yield io.BufferedReader(_Gunzipped(file)) if file.peek().startswith(_GZIP) else file


def seekable(file: BinaryIO) -> BinaryIO:
    return file if file.seekable() else io.BytesIO(file.read())


def check_archive(file: BinaryIO) -> None:
    """Refuse a zip archive, such as a docx or xlsx file, that unpacks past the limit."""
    import zipfile

    members = zipfile.ZipFile(file).infolist()
    _check_size(sum(member.file_size for member in members), file.seek(0, io.SEEK_END))


def read_text(path: str, settings: InputOptions) -> str:
    with open_bytes(path) as file:
        return decoded(file, settings)


def decoded(file: io.BufferedReader, settings: InputOptions) -> str:
    with _as_text(file, settings, None) as text:
        return _start_of_file(text.read())


@contextmanager
def open_lines(
    path: str, settings: InputOptions, newline: str | None = None
) -> Iterator[Iterator[str]]:
    with open_bytes(path) as file, _as_text(file, settings, newline) as text:
        first = _start_of_file(text.readline())
        yield chain([first] if first else [], text)


def is_binary(path: str, settings: InputOptions) -> bool:
    with open_bytes(path) as file:
        start = file.read(PROBED_BYTES)
    encoding = _encoding(start, settings)
    if encoding.startswith(("utf-16", "utf-32")):
        return "\0" in start.decode(encoding, "replace")
    return b"\0" in start or start.startswith(b"%PDF-")


def _encoding(start: bytes, settings: InputOptions) -> str:
    return next((name for bom, name in _BOMS.items() if start.startswith(bom)), settings.encoding)


@contextmanager
def _as_text(
    file: io.BufferedReader, settings: InputOptions, newline: str | None
) -> Iterator[TextIO]:
    encoding = _encoding(file.peek(), settings)
    text = io.TextIOWrapper(file, encoding, newline=newline)
    try:
        yield text
    except UnicodeError:
        raise ValueError(
            f"it is not {encoding.upper()} text; if it is text, name its encoding "
            f"with {settings.option_prefix}encoding, such as gbk, cp1252 or utf-16-le"
        ) from None
    finally:
        text.detach()


def _start_of_file(text: str) -> str:
    if "\0" in text[:2]:  # UTF-16 without a BOM decodes as UTF-8, with a NUL beside each letter
        raise UnicodeError
    return text.removeprefix("\ufeff")


def _check_size(unpacked: int, packed: int) -> None:
    if unpacked > max(MOST_UNPACKED, MOST_EXPANSION * packed):
        raise ValueError(
            f"it unpacks past the limit of {MOST_UNPACKED >> 20} MB and {MOST_EXPANSION} times "
            "its size"
        )


class _Gunzipped(io.RawIOBase):
    def __init__(self, file: BinaryIO) -> None:
        import gzip

        self._file, self._packed = file, 0
        counted: Any = SimpleNamespace(read=self._read_packed)
        self._gzip = gzip.GzipFile(fileobj=counted, mode="rb")
        self._ahead = bytearray()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._ahead:
            more = self._unpack(len(buffer))
            # What expands so much may be past the limit: find out before anyone works through it.
            while more and self._gzip.tell() > MOST_EXPANSION * self._packed:
                more = self._unpack(LOOKED_AHEAD)
        size = min(len(buffer), len(self._ahead))
        buffer[:size] = self._ahead[:size]
        del self._ahead[:size]
        return size

    def _read_packed(self, size: int) -> bytes:
        data = self._file.read(size)
        self._packed += len(data)
        return data

    def _unpack(self, size: int) -> bool:
        import gzip
        import zlib

        try:
            data = self._gzip.read(size)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise ValueError(f"it is a damaged gzip file: {error}") from None
        _check_size(self._gzip.tell(), self._packed)
        self._ahead += data
        return bool(data)
