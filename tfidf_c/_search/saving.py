"""A snapshot as a commit in a file, and back. docs/index-format.md describes it."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from operator import index
from typing import Any, NamedTuple

from tfidf_c._analysis import Analyzer
from tfidf_c._base import checks, container
from tfidf_c._base.errors import FormatError
from tfidf_c._base.files import FilePath, replacing
from tfidf_c._search import format_1
from tfidf_c._search.segments.ids import NUMBERS
from tfidf_c._search.segments.segment import Segment
from tfidf_c._search.settings import IndexSettings
from tfidf_c._search.snapshot import Snapshot
from tfidf_c._search.store import blobs
from tfidf_c._search.store.blobs import Appender, Blob, Bytes, OpenFile, Reference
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
        dead = sum(each.blob.size * (1 - each.live_share) for each in self.snapshot.segments)
        return sum(each.end - each.offset for each in self.references) - int(dead)


def settings_blob(settings: IndexSettings, with_analyzer: bool = True) -> Blob:
    return Blob(json.dumps(settings.to_json(with_analyzer)).encode())


def append_commit(out: Appender, snapshot: Snapshot, settings: Blob) -> Reference:
    """Append the blobs that the file lacks, and then the commit."""
    segments = [
        [
            out.reference_to(each.blob),
            each.description,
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
        snapshot = snapshot.purged(lambda _: out)
    commit = append_commit(out, snapshot, settings)
    # The same documents make the same file. One that starts empty needs an identity of its own.
    is_new = not (purge or snapshot.segments)
    head = Head(int.from_bytes(os.urandom(8), "little") if is_new else commit.checksum, 0, commit)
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
    file = Bytes(data)
    return read_commit(file, read_head(file), Cache(), whole=True, analyzer=analyzer).snapshot


def read_head(file: OpenFile | Bytes) -> Head | None:
    """Return None for a file that is not in this format."""
    header = file.peek(0, HEADER_SIZE)
    return head_in(header) if container.is_index(header) else None


def version_of(file: OpenFile) -> Any:
    """Return what tells this state of a file from others. Format 1 ends with its checksum."""
    with suppress(FormatError):
        if head := read_head(file):
            return head
    return file.size, file.peek(max(file.size - 4, 0), 4)


def read_commit(
    file: OpenFile | Bytes,
    head: Head | None,
    cache: Cache,
    *,
    whole: bool = False,
    analyzer: Analyzer | None = None,
    last: Commit | None = None,
    made: Iterable[Segment] = (),
) -> Commit:
    """Read a commit, ``whole`` or as it is needed. Without a head, the file may be in format 1.

    The segments of the ``last`` one, and those that were just ``made``, keep what they have cached.
    """
    if head is None:
        return Commit(format_1.migrated(file, cache, analyzer))
    references, size = [], file.size  # after the head, since the file grows first

    def blob_at(saved: Any, known: Blob | None = None) -> Blob:
        references.append(reference := blobs.checked_reference(saved, size))
        return known if known and known.serves(file, reference) else Blob.at(file, reference, whole)

    with container.malformed():
        saved = _json_in(blob_at(head.commit))
        described = blob_at(saved["settings"], last and last.settings)
        if last and described is last.settings:
            settings = last.snapshot.settings
            known = {each.blob.checksum: each for each in (*last.snapshot.segments, *made)}
        else:
            settings, known = IndexSettings.from_json(_json_in(described), analyzer), {}
        segments = []
        for reference, description, deletions, documents, length in saved["segments"]:
            segment = known.get(reference[2])
            blob = blob_at(reference, segment.blob if segment else None)
            if segment is None or segment.blob is not blob:
                segment = Segment.read(blob, Reference(*map(index, description)), settings, cache)
            deletions = deletions and blob_at(deletions, segment.deletions)
            segments.append(segment.as_saved(deletions, documents, length))
        if len({each.names is None for each in segments}) > 1:
            raise ValueError("some ids are str, and some int")
        next_id = checks.whole_number("next_id", saved["next_id"], 0, NUMBERS.stop)
    snapshot = Snapshot(settings, cache, tuple(segments), next_id)
    return Commit(snapshot, head, described, tuple(references))


def _json_in(blob: Blob) -> Any:
    return blobs.json_in(blob.read(0, blob.size))
