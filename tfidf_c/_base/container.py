"""The one file container: settings as JSON, then named arrays. See docs/file-format.md."""

from __future__ import annotations

import io
import json
import os
import struct
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import ContextDecorator
from dataclasses import dataclass
from typing import Any, BinaryIO, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tfidf_c._base.errors import FormatError
from tfidf_c._base.files import FilePath, replacing

T = TypeVar("T")

MAGIC = b"\x89TFIDF\r\n"
VERSION = 2
# How an index starts, whose layout is its own: the size of a container's JSON is never 0.
INDEX_PREFIX = MAGIC + struct.pack("<II", VERSION, 0)
ALIGNMENT = 64
_PREFIX = struct.Struct("<8sIIQ")  # magic, version, size of the JSON, size of the file
_CHECKSUM = struct.Struct("<I")
_DTYPES = {"|u1", "<u2", "<u4", "<u8", "<i4", "<i8", "<f4", "<f8"}


@dataclass(frozen=True)
class Contents:
    """What a file holds. ``kind`` is the class that opens it; arrays have one dimension."""

    kind: str
    settings: dict[str, Any]
    arrays: Mapping[str, NDArray[Any]]
    version: int = VERSION  # of the file that it was read from

    def array(self, name: str, dtype: DTypeLike, length: int | None = None) -> NDArray[Any]:
        """Return an array, checked to be of this type and length."""
        array = self.arrays[name]
        if array.dtype != dtype or length not in (None, len(array)):
            raise ValueError(f"{name} has the wrong type or length")
        return array


def is_index(start: bytes) -> bool:
    """Whether a file that starts so is an index in its own layout, and not a container."""
    return start.startswith(INDEX_PREFIX)


def save(path: FilePath, contents: Contents) -> None:
    with replacing(path) as file:
        file.writelines(_pieces(contents))


def dumps(contents: Contents) -> bytes:
    return b"".join(_pieces(contents))


def load(path: FilePath, kind: str, build: Callable[[Contents], T]) -> T:
    """Read a file of this kind and return ``build(contents)``.

    ``build`` checks what it uses: any lookup, type or value error in it means damage.
    """
    with open(os.fspath(path), "rb") as file:
        try:
            return _read(file, kind, build)
        except FormatError as error:
            raise FormatError(f"{os.fspath(path)}: {error}") from None


def loads(data: bytes, kind: str, build: Callable[[Contents], T]) -> T:
    return _read(io.BytesIO(data), kind, build)


def _pieces(contents: Contents) -> Iterator[Any]:
    arrays = contents.arrays
    listing = [[name, array.dtype.str, len(array)] for name, array in arrays.items()]
    header = json.dumps({"kind": contents.kind, "settings": contents.settings, "arrays": listing})
    body: list[Any] = [header.encode()]
    size = _PREFIX.size + len(header)
    for array in arrays.values():
        padding = -size % ALIGNMENT
        body += [bytes(padding), np.ascontiguousarray(array).data]
        size += padding + array.nbytes
    checksum = 0
    for piece in (_PREFIX.pack(MAGIC, VERSION, len(header), size + _CHECKSUM.size), *body):
        checksum = zlib.crc32(piece, checksum)
        yield piece
    yield _CHECKSUM.pack(checksum)


def _read(file: BinaryIO, kind: str, build: Callable[[Contents], T]) -> T:
    prefix = file.read(_PREFIX.size)
    if is_index(prefix):
        raise FormatError(f"the file holds a saved Index, not a saved {kind}")
    data = _verified_bytes(file, prefix)
    with malformed():
        contents = _parse(data, _PREFIX.unpack(prefix)[2])
        if contents.kind != kind:
            raise FormatError(f"the file holds a saved {contents.kind}, not a saved {kind}")
        return build(contents)


_OF_BAD_DATA = ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError


class malformed(ContextDecorator):
    """Take any lookup, type or value error in the block for damage to the file that it reads."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if isinstance(error, _OF_BAD_DATA) and not isinstance(error, FormatError):
            raise FormatError(f"the file is damaged: {error!r}") from None


def _verified_bytes(file: Any, prefix: bytes) -> NDArray[np.uint8]:
    """Return the file without its checksum."""
    if not prefix or not MAGIC.startswith(prefix[: len(MAGIC)]):
        raise FormatError("the file was not saved by tfidf-c")
    if len(prefix) < _PREFIX.size:
        raise FormatError("the file is damaged: it is cut short")
    _, version, _, size = _PREFIX.unpack(prefix)
    if version > VERSION:  # nothing after the version need keep its layout
        raise FormatError(
            f"the file has format version {version}, newer than this tfidf-c reads ({VERSION}), "
            "or is damaged; upgrade tfidf-c"
        )
    if (found := file.seek(0, os.SEEK_END)) != size:
        raise FormatError(f"the file is damaged: it has {found} bytes, and should have {size}")
    file.seek(0)
    data = np.empty(size - _CHECKSUM.size, np.uint8)
    file.readinto(data)
    if file.read() != _CHECKSUM.pack(zlib.crc32(data.data)):
        raise FormatError("the file is damaged: its checksum does not match")
    data.flags.writeable = False
    return data


def _parse(data: NDArray[np.uint8], header_size: int) -> Contents:
    at = _PREFIX.size + header_size
    header = json.loads(data[_PREFIX.size : at].tobytes())
    arrays = {}
    for name, dtype, length in header["arrays"]:
        if dtype not in _DTYPES or length < 0:
            raise ValueError(f"{name} has an impossible type or length")
        at += -at % ALIGNMENT
        arrays[name] = np.frombuffer(data, dtype, length, at)
        at += arrays[name].nbytes
    if at != len(data):
        raise ValueError("the arrays do not fill the file")
    return Contents(header["kind"], header["settings"], arrays, _PREFIX.unpack_from(data.data)[1])
