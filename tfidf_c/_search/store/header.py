"""The header, which points to the newest commit and is all that a writer ever overwrites."""

from __future__ import annotations

import os
import struct
from contextlib import suppress
from typing import Any, NamedTuple

from tfidf_c._base.container import INDEX_PREFIX
from tfidf_c._search.store import blobs
from tfidf_c._search.store.blobs import Reference

_FIELDS = struct.Struct("<5Q")
_COPY = _FIELDS.size + 8
_COPIES = len(INDEX_PREFIX), len(INDEX_PREFIX) + _COPY
HEADER_SIZE = len(INDEX_PREFIX) + 2 * _COPY


class Head(NamedTuple):
    identity: int  # of the file
    generation: int  # rises with each commit
    commit: Reference

    def packed(self) -> bytes:
        fields = _FIELDS.pack(self.identity, self.generation % 2**64, *self.commit)
        return fields + blobs.checksum(fields).to_bytes(8, "little")

    def header(self) -> bytes:
        return INDEX_PREFIX + 2 * self.packed()


def _head_of(copy: bytes) -> Head | None:
    fields = copy[: _FIELDS.size]
    if blobs.checksum(fields).to_bytes(8, "little") != copy[_FIELDS.size :]:
        return None
    identity, generation, *commit = _FIELDS.unpack(fields)
    return Head(identity, generation, Reference(*commit))


def head_in(header: bytes) -> Head:
    """Return the newer of the copies that are whole. A writer is never at work on both."""
    if len(header) < HEADER_SIZE:
        raise blobs.damaged("it is cut short")
    if heads := [*filter(None, map(_head_of, {header[at : at + _COPY] for at in _COPIES}))]:
        return max(heads)
    raise blobs.damaged("its header's checksum does not match")


def write_at(descriptor: int, data: Any, offset: int) -> None:
    left = memoryview(data)
    while left:
        written = os.pwrite(descriptor, left[: 2**30], offset)
        left, offset = left[written:], offset + written


def publish(descriptor: int, old: Head, commit: Reference) -> None:
    """Make a commit that has been appended the newest, durably, or else leave the old one so."""
    _sync(descriptor)
    try:
        _rewrite(descriptor, Head(old.identity, old.generation + 1, commit))
    except BaseException:
        with suppress(OSError):
            _rewrite(descriptor, old._replace(generation=old.generation + 2))
        raise


def _rewrite(descriptor: int, head: Head) -> None:
    """The worse copy goes first, so that the better one is whole if this write fails."""
    header = os.pread(descriptor, HEADER_SIZE, 0).ljust(HEADER_SIZE)
    for at in sorted(_COPIES, key=lambda at: _head_of(header[at : at + _COPY]) or ()):
        write_at(descriptor, head.packed(), at)
    _sync(descriptor)


def _sync(descriptor: int) -> None:
    getattr(os, "fdatasync", os.fsync)(descriptor)
