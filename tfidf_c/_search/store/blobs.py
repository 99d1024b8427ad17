"""Blobs: runs of bytes with a checksum for each page, in memory or in a file."""

from __future__ import annotations

import errno
import json
import mmap
import os
import stat
from array import array
from collections.abc import Callable
from operator import index
from typing import Any, NamedTuple

from xxhash import xxh3_64_intdigest

from tfidf_c._base.errors import FormatError
from tfidf_c._base.lazy import cached_property
from tfidf_c._native.base import empty_bytes
from tfidf_c._native.segment import PAGE
from tfidf_c._native.sources import copy_end_to_end

SMALL_BLOB = 2**16  # bytes: up to here, a blob in a file is read at once and held
_AT_ONCE = 2**20  # bytes that are written or copied at a time: whole pages
# Blobs of these sizes get pages of their own: malloc would keep those of a build's runs.
_MAPPED = range(2**18, 2**25)

checksum = xxh3_64_intdigest
_parse_json = json.JSONDecoder().raw_decode

Name = tuple[int, int]  # tells blobs apart wherever they are: the size and the checksum


def damaged(cause: str) -> FormatError:
    return FormatError(f"the index's file is damaged: {cause}")


def _checksums_size(size: int) -> int:
    return 8 * -(-size // PAGE)


class Reference(NamedTuple):
    """Where a blob is in a file, and the checksum of its pages' checksums."""

    offset: int
    size: int
    checksum: int

    @property
    def name(self) -> Name:
        return self.size, self.checksum

    @property
    def end(self) -> int:
        return self.offset + self.size + _checksums_size(self.size)


class OpenFile:
    """A file that is open for reading for as long as anything refers to it."""

    descriptor = -1

    def __init__(self, path: str) -> None:
        self.descriptor = os.open(path, os.O_RDONLY)
        if stat.S_ISDIR(os.fstat(self.descriptor).st_mode):
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), path)

    def __del__(self, close: Callable[[int], None] = os.close) -> None:
        if self.descriptor >= 0:
            close(self.descriptor)

    @property
    def size(self) -> int:
        return os.fstat(self.descriptor).st_size

    def peek(self, offset: int, size: int) -> bytes:
        """Return a few bytes, or as many of them as there are."""
        return os.pread(self.descriptor, size, offset)

    def read_into(self, offset: int, into: memoryview) -> None:
        while (size := os.preadv(self.descriptor, [into[: 2**30]], offset)) < len(into):
            if not size:
                raise damaged("it is cut short")
            offset, into = offset + size, into[size:]


class Bytes:
    """A whole file that is in memory."""

    def __init__(self, data: bytes) -> None:
        self._data, self.size = memoryview(data), len(data)

    def peek(self, offset: int, size: int) -> bytes:
        return bytes(self._data[offset : offset + size])

    def read_into(self, offset: int, into: memoryview) -> None:
        into[:] = self._data[offset : offset + len(into)]


def page_checksums(pages: memoryview) -> list[int]:
    return [checksum(pages[at : at + PAGE]) for at in range(0, len(pages), PAGE)]


class Blob:
    """Immutable. It has its ``data`` in memory, or else is at a ``reference`` in a ``file``."""

    size: int

    def __init__(self, data: Any, file: Any = None, reference: Reference | None = None) -> None:
        self.data, self.file = None if data is None else memoryview(data), file
        if reference is None:
            self.offset, self.size = 0, len(data)
        else:
            self.offset, self.size, self.checksum = reference

    @classmethod
    def at(cls, file: OpenFile | Bytes, reference: Reference, whole: bool = False) -> Blob:
        """Return a blob of a file. One that is small, or wanted ``whole``, is read now."""
        blob = cls(None, file, reference)
        is_held = whole or blob.size <= SMALL_BLOB
        return cls(blob.read(0, blob.size), None, reference) if is_held else blob

    def serves(self, file: OpenFile | Bytes, reference: Reference) -> bool:
        """Whether it is the blob referred to, and either is read from there or is rightly held."""
        is_there = self.file is file and self.offset == reference.offset
        is_held = self.data is not None and self.size <= SMALL_BLOB
        return self.name == reference.name and (is_there or is_held)

    @property
    def name(self) -> Name:
        return self.size, self.checksum

    @cached_property
    def checksum(self) -> int:
        return checksum(self._checksums)

    @cached_property
    def _checksums(self) -> Any:
        if self.data is not None:
            return array("Q", page_checksums(self.data))
        return self._read_checksums(_buffer(_checksums_size(self.size)))

    def _read_checksums(self, into: memoryview) -> memoryview:
        return self._read_checked(self.size, into, self.checksum).cast("Q")

    def _read_checked(self, offset: int, into: memoryview, expected: int) -> memoryview:
        self.file.read_into(self.offset + offset, into)
        if checksum(into) != expected:
            raise damaged("a checksum does not match")
        return into

    def read_pages(self, offset: int, into: memoryview) -> None:
        """Fill a buffer from the file with whole pages, or all that follow, and check them."""
        self.file.read_into(self.offset + offset, into)
        sums = self._checksums
        for at in range(0, len(into), PAGE):
            if checksum(into[at : at + PAGE]) != sums[(offset + at) // PAGE]:
                raise damaged("a checksum does not match")

    def read(self, offset: int, size: int) -> memoryview:
        self._check_within(offset, size)
        if self.data is not None:
            return self.data[offset : offset + size]
        start, end = offset - offset % PAGE, offset + size
        pages = _buffer(min(end + -end % PAGE, self.size) - start)
        self.read_pages(start, pages)
        return pages[offset - start : end - start]

    def read_part(self, part: Reference) -> memoryview:
        """Read bytes that have a checksum of their own, which is quicker than their pages'.

        The pages' checksums come along with a large part, since its huge page has room to spare.
        """
        if self.data is not None:
            return self.read(part.offset, part.size)
        self._check_within(part.offset, part.size)
        spare = _checksums_size(self.size) if part.size > SMALL_BLOB else 0
        data = _buffer(part.size + spare)
        if spare:
            self._checksums = self._read_checksums(data[part.size :])
        return self._read_checked(part.offset, data[: part.size], part.checksum)

    def _check_within(self, offset: int, size: int) -> None:
        if not 0 <= offset <= offset + size <= self.size:
            raise damaged("it refers to bytes that it does not have")


def _buffer(size: int) -> memoryview:
    return memoryview(bytearray(size) if size <= SMALL_BLOB else empty_bytes(size).data)


def json_in(data: Any) -> Any:
    return _parse_json(str(data, "ascii"))[0]


def checked_reference(saved: Any, file_size: int) -> Reference:
    reference = Reference(*map(index, saved))
    if min(reference) < 0 or reference.end > file_size:
        raise damaged("it is cut short")
    return reference


class Appender:
    """Puts blobs at the end of a file. ``write`` takes bytes and their offset."""

    def __init__(self, write: Callable[[Any, int], None], end: int, file: Any) -> None:
        self.write, self.end, self.file = write, end, file
        self.references: dict[Name, Reference] = {}  # of the blobs that are there

    def append(self, data: Any) -> None:
        self.write(data, self.end)
        self.end += len(data)

    def reference_to(self, blob: Blob) -> Reference:
        """Append a blob, unless it is already there."""
        if known := self.references.get(blob.name):
            return known
        copy = BlobWriter(self)
        copy.copy(blob, 0, blob.size)
        return self.references[copy.finish().name]


class BlobWriter:
    """Makes one blob: at the end of a file, or without one in memory."""

    def __init__(self, out: Appender | None) -> None:
        self.size = 0
        self._out, self._held, self._sums = out, bytearray(), array("Q")
        self._pieces: list[Any] = []  # come before what is held, and are copied on all threads

    def write(self, data: Any) -> None:
        """Take bytes that will not change."""
        self.size += len(data)
        if not self._out and len(data) >= SMALL_BLOB and self.size < _MAPPED.stop:
            self._pieces += self._held, data
            self._held = bytearray()
            return
        self._held += data
        if self._out and len(self._held) >= _AT_ONCE:
            held = memoryview(self._held)
            pages = held[: len(held) - len(held) % PAGE]
            self._sums.extend(page_checksums(pages))
            self._out.append(pages)
            self._held = bytearray(held[len(pages) :])

    def copy(self, source: Blob, start: int, end: int) -> None:
        for at in range(start, end, _AT_ONCE):
            self.write(source.read(at, min(end - at, _AT_ONCE)))

    def finish(self) -> Blob:
        out = self._out
        if out is None:
            pieces, self._pieces = self._pieces, []
            if self.size not in _MAPPED:
                self._held[:0] = b"".join(pieces)
                return Blob(self._held)
            pages = memoryview(mmap.mmap(-1, self.size, mmap.MAP_PRIVATE))
            copy_end_to_end([*pieces, self._held], pages)
            return Blob(pages)
        offset = out.end + len(self._held) - self.size
        self._sums.extend(page_checksums(memoryview(self._held)))
        out.append(self._held + self._sums.tobytes())
        reference = Reference(offset, self.size, checksum(self._sums))
        out.references[reference.name] = reference
        return Blob(None, out.file, reference)
