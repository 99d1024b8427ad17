"""A snapshot as a commit in a file, and back. docs/index-format.md describes it."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

from tfidf_c._analysis import Analyzer
from tfidf_c._base import checks, container
from tfidf_c._base.files import FilePath, replacing
from tfidf_c._search import format_1
from tfidf_c._search.segments.ids import NUMBERS
from tfidf_c._search.segments.merging import purged
from tfidf_c._search.segments.segment import Segment
from tfidf_c._search.settings import IndexSettings
from tfidf_c._search.snapshot import Snapshot
from tfidf_c._search.store import blobs
from tfidf_c._search.store.blobs import Appender, Blob, Bytes, File, Name, Reference
from tfidf_c._search.store.cache import Cache
from tfidf_c._search.store.header import HEADER_SIZE, Head, head_in, write_at


class Commit(NamedTuple):
    """A state of an index, as it was read. One in format 1 has only the first."""

    snapshot: Snapshot
    head: Head | None = None
    settings: Blob | None = None
    references: tuple[Reference, ...] = ()  # of all its blobs

    @property
    def size(self) -> int:
        """About the bytes of a file that its live documents need."""
        segments = self.snapshot.segments
        deleted = sum(
            each.blob.size * (each.rows - each.documents) // each.rows for each in segments
        )
        return sum(each.end - each.offset for each in self.references) - deleted


def settings_blob(settings: IndexSettings, with_analyzer: bool = True) -> Blob:
    return Blob(json.dumps(settings.to_json(with_analyzer)).encode())


def append_commit(out: Appender, snapshot: Snapshot, settings: Blob) -> Reference:
    """Append the blobs that the file lacks, and then the commit."""
    segments = [
        [
            out.reference_to(each.blob),
            each.deletions and out.reference_to(each.deletions),
            each.documents,
            each.total_length,
        ]
        for each in snapshot.segments
    ]
    commit = {
        "settings": out.reference_to(settings),
        "next_id": snapshot.next_id,
        "segments": segments,
    }
    out.references.clear()  # a commit always ends the file, even if an older one was the same
    return out.reference_to(Blob(json.dumps(commit).encode()))


def _write(
    write: Callable[[Any, int], None], snapshot: Snapshot, settings: Blob, purge: bool
) -> Head:
    out = Appender(write, HEADER_SIZE, None)
    if purge:
        snapshot = snapshot.with_segments(
            purged(snapshot.segments, lambda _: out, snapshot.pipeline)
        )
    commit = append_commit(out, snapshot, settings)
    # The same documents make the same file. One that starts empty needs an identity of its own.
    identity = (
        commit.checksum if purge or snapshot.segments else int.from_bytes(os.urandom(8), "little")
    )
    head = Head(identity, 0, commit)
    write(head.header(), 0)
    return head


def write_file(
    path: FilePath, snapshot: Snapshot, settings: Blob, *, purge: bool, mode: int = 0o777
) -> Head:
    """Put a new file at ``path``. To ``purge`` is to leave no trace of deleted documents."""
    with replacing(path, mode) as file:
        if isinstance(file.name, str) and os.path.isfile(file.name):
            return _write(partial(write_at, file.fileno()), snapshot, settings, purge)
        file.write(data := to_bytes(snapshot, settings))  # a pipe or a device
        return head_in(data[:HEADER_SIZE])


def to_bytes(snapshot: Snapshot, settings: Blob) -> bytes:
    data = bytearray(HEADER_SIZE)

    def write(more: Any, offset: int) -> None:
        data[offset : offset + len(more)] = more

    _write(write, snapshot, settings, purge=True)
    return bytes(data)


def from_bytes(data: bytes, analyzer: Analyzer) -> Snapshot:
    if not container.is_index(data):
        return format_1.migrated(data, Cache(), analyzer)
    head = head_in(data[:HEADER_SIZE])
    return _Reading(Bytes(data), len(data), True).commit(head, Cache(), None, (), analyzer).snapshot


def read_head(file: File) -> Head | None:
    """Return None for a file that is not in this format."""
    header = os.pread(file.descriptor, HEADER_SIZE, 0)
    return head_in(header) if container.is_index(header) else None


def read_commit(
    file: File,
    head: Head | None,
    cache: Cache,
    *,
    whole: bool = False,
    last: Commit | None = None,
    segments: Iterable[Segment] = (),
) -> Commit:
    """Read a commit, ``whole`` or as it is needed. What is already known is used again."""
    size = os.fstat(file.descriptor).st_size  # after the head, since the file grows first
    if head is not None:
        return _Reading(file, size, whole).commit(head, cache, last, segments, None)
    is_ours = os.pread(file.descriptor, len(container.MAGIC), 0) == container.MAGIC
    data = bytearray(size if is_ours else min(size, HEADER_SIZE))
    file.read_into(0, memoryview(data))
    return Commit(format_1.migrated(bytes(data), cache, None))


class _Reading:
    def __init__(self, file: File | Bytes, size: int, whole: bool) -> None:
        self._file, self._size, self._whole = file, size, whole
        self._references: list[Reference] = []
        self._known: dict[Name, Blob] = {}

    def commit(
        self,
        head: Head,
        cache: Cache,
        last: Commit | None,
        segments: Iterable[Segment],
        analyzer: Analyzer | None,
    ) -> Commit:
        known = {each.blob.name: each for each in segments}
        for blob in (last and last.settings, *(each.blob for each in known.values())):
            if blob:
                self._known[blob.name] = blob
        self._known |= {
            each.deletions.name: each.deletions for each in known.values() if each.deletions
        }
        with container.malformed():
            saved = self._json(self._blob(head.commit))
            described = self._blob(saved["settings"])
            if last and last.settings and last.settings.name == described.name:
                settings = last.snapshot.settings
            else:
                settings, known = IndexSettings.from_json(self._json(described), analyzer), {}
            found = []
            for reference, deletions, documents, length in saved["segments"]:
                blob = self._blob(reference)
                segment = known.get(blob.name)
                if segment is None or segment.blob is not blob:
                    segment = Segment.read(blob, settings, cache)
                documents = checks.whole_number("documents", documents, 1)
                length = checks.whole_number("a length", length, 0, 2**63)
                found.append(
                    segment.as_saved(deletions and self._blob(deletions), documents, length)
                )
            if len({each.names is None for each in found}) > 1:
                raise ValueError("some ids are str, and some int")
            next_id = checks.whole_number("next_id", saved["next_id"], 0, NUMBERS.stop)
        snapshot = Snapshot(settings, cache, tuple(found), next_id)
        return Commit(snapshot, head, described, tuple(self._references))

    def _blob(self, saved: Any) -> Blob:
        self._references.append(reference := blobs.checked_reference(saved, self._size))
        known = self._known.get(reference.name)
        is_there = known and known.file is self._file and known.offset == reference.offset
        if known and (is_there or (known.data is not None and known.size <= blobs.SMALL_BLOB)):
            return known
        return Blob.at(self._file, reference, self._whole)

    @staticmethod
    def _json(blob: Blob) -> Any:
        return json.loads(bytes(blob.read(0, blob.size)))
