"""Where an index lives: in memory, or in a file that processes share."""

from __future__ import annotations

import errno
import os
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import partial
from typing import Any, NamedTuple

from tfidf_c._base import files
from tfidf_c._base.errors import FormatError
from tfidf_c._search import saving
from tfidf_c._search.changes import Change
from tfidf_c._search.saving import Commit
from tfidf_c._search.segments.segment import Segment
from tfidf_c._search.settings import IndexSettings
from tfidf_c._search.snapshot import Snapshot
from tfidf_c._search.store import header
from tfidf_c._search.store.blobs import Appender, OpenFile, damaged
from tfidf_c._search.store.cache import Cache
from tfidf_c._search.store.locks import locked

_SPARE_BYTES = 2**16  # beyond twice what a file needs, or a small one would always be rewritten


class Storage:
    """What both kinds share: a transaction is seen by its own thread alone, and may be nested."""

    settings: IndexSettings  # as they were last seen

    def __init__(self) -> None:
        self._changes: dict[tuple[int, int], Change] = {}  # by process and thread

    def snapshot(self) -> Snapshot:
        if self._changes and (change := self._changes.get((os.getpid(), threading.get_ident()))):
            return change.snapshot
        return self.committed()

    def committed(self) -> Snapshot:
        raise NotImplementedError

    def copy(self) -> Storage:
        raise NotImplementedError

    def current_settings(self) -> IndexSettings:
        return self.settings

    def described(self) -> str:
        return f"{self.snapshot().documents:,} documents"

    def _committing(self) -> AbstractContextManager[Change]:
        """Shut other writers out, and commit the change if the block succeeds."""
        raise NotImplementedError

    @contextmanager
    def changing(self) -> Iterator[Change]:
        owner = os.getpid(), threading.get_ident()
        if change := self._changes.get(owner):
            before = change.snapshot, change.purge
            try:
                yield change
            except BaseException:
                change.snapshot, change.purge = before
                raise
            return
        with self._committing() as change:
            try:
                self._changes[owner] = change
                yield change
            finally:
                self._changes.pop(owner, None)


class MemoryStorage(Storage):
    """``origin`` is the file that it was loaded from, and how to tell that it is still the same."""

    def __init__(self, snapshot: Snapshot, origin: tuple[str, Any] | None = None) -> None:
        super().__init__()
        self._snapshot, self.settings, self.origin = snapshot, snapshot.settings, origin
        self._locks: dict[int, threading.Lock] = {}  # by process: a parent's may be held in a fork

    @classmethod
    def loaded(cls, path: str) -> MemoryStorage:
        file = OpenFile(path)
        with _naming(path):
            version, head, cache = _version_of(file), saving.read_head(file), Cache()
            if head:
                commit = saving.read_commit(file, head, cache, whole=True)
            else:
                commit = saving.read_format_1(file, cache)
        return cls(commit.snapshot, (os.path.realpath(path), head or version))

    def committed(self) -> Snapshot:
        return self._snapshot

    def copy(self) -> Storage:
        return MemoryStorage(self.snapshot(), self.origin)

    @contextmanager
    def _committing(self) -> Iterator[Change]:
        with self._locks.setdefault(os.getpid(), threading.Lock()):
            yield (change := Change(self._snapshot))
            if change.purge:
                change.snapshot = change.snapshot.purged(change.place)
            elif change.snapshot is not self._snapshot:
                change.tidy()
            self._snapshot = change.snapshot


def save(store: Storage, path: str) -> None:
    target = os.path.realpath(path)
    if isinstance(store, FileStorage) and target == os.path.realpath(store.path):
        with store.changing() as change:
            change.purge = True
        return
    snapshot = store.snapshot()
    settings = saving.settings_blob(snapshot.settings)
    origin = store.origin if isinstance(store, MemoryStorage) else None
    is_there = os.path.isfile(path) and files.descriptor_of(path) is None
    files.check_writable(path)
    with locked(path) if is_there else nullcontext():
        if is_there and origin and origin[0] == target and _version_of(OpenFile(path)) != origin[1]:
            raise ValueError(
                f"{path} has changed since this index was loaded from it, and saving would lose "
                "that change: use Index.open, with which several writers can share a file"
            )
        head = saving.write_file(path, snapshot, settings, purge=True)
    if isinstance(store, MemoryStorage) and origin and origin[0] == target:
        store.origin = target, head


def _version_of(file: OpenFile) -> Any:
    """Return what tells this state of a file from others. Format 1 ends with its checksum."""
    with suppress(FormatError):
        if head := saving.read_head(file):
            return head
    return file.size, os.pread(file.descriptor, 4, max(file.size - 4, 0))


@contextmanager
def _naming(path: str) -> Iterator[None]:
    try:
        yield
    except FormatError as error:
        raise type(error)(f"{path}: {error}") from None


class _Seen(NamedTuple):
    """The newest commit that is known, and its file."""

    file: OpenFile
    commit: Commit
    # While a file's status is this, it has no newer commit, since every commit makes it grow.
    status: tuple[int, int, int] | None


class _Appended:
    """A file, as the blobs of one transaction read it. A hit may outlive them."""

    def __init__(self, file: OpenFile) -> None:
        self.file: OpenFile | None = file

    def read_into(self, offset: int, into: memoryview) -> None:
        if self.file is None:
            raise ValueError("the document is gone: it was added in a transaction that failed")
        self.file.read_into(offset, into)


class FileStorage(Storage):
    def __init__(self, path: str, readonly: bool, cache_size: int) -> None:
        super().__init__()
        self.path, self.readonly, self.cache_size = os.path.abspath(path), readonly, cache_size
        self._cache: Cache | None = Cache(cache_size)
        self._seen: _Seen | None = None
        self._look()

    @staticmethod
    def create(path: str, settings: IndexSettings, mode: int) -> None:
        """Make an empty index, unless another process is first."""
        described = saving.settings_blob(settings)
        with locked(os.path.dirname(os.path.realpath(path)), os.O_RDONLY):
            if not os.path.exists(path):
                saving.write_file(
                    path, Snapshot(settings, Cache()), described, purge=False, mode=mode
                )

    def copy(self) -> Storage:
        return FileStorage(self.path, self.readonly, self.cache_size)

    def described(self) -> str:
        return (
            f"{super().described()} in {self.path!r}" if self._cache else f"{self.path!r}, closed"
        )

    def current_settings(self) -> IndexSettings:
        return self.snapshot().settings if self._cache else self.settings

    def close(self) -> None:
        if self._cache:
            self._cache.forget_postings()  # hits may keep the cache
        self._seen = self._cache = None

    def committed(self) -> Snapshot:
        if seen := self._seen:
            try:
                status = os.stat(self.path)
            except OSError:
                pass
            else:
                if (status.st_ino, status.st_size, status.st_mtime_ns) == seen.status:
                    return seen.commit.snapshot
        return self._look().commit.snapshot

    def _look(self, made: tuple[Segment, ...] = ()) -> _Seen:
        """Find the newest commit. ``made`` are segments that it may have."""
        seen, cache = self._seen, self._cache
        if cache is None:
            raise ValueError("the index is closed")
        file = self._file_now(seen)
        status = os.fstat(file.descriptor)
        with _naming(self.path):
            head, last = saving.read_head(file), seen and seen.commit
            is_same = seen is not None and file is seen.file
            _check_succession(last.head if last and is_same else None, head)
            if head is None:
                commit = saving.read_format_1(file, cache)
            elif last and is_same and head == last.head and head.commit.end <= file.size:
                commit = last
            else:
                commit = saving.read_commit(file, head, cache, last=last, made=made)
        is_settled = head is None or status.st_size == head.commit.end
        marks = status.st_ino, status.st_size, status.st_mtime_ns
        self._seen = seen = _Seen(file, commit, marks if is_settled else None)
        self.settings = commit.snapshot.settings
        return seen

    def _file_now(self, seen: _Seen | None) -> OpenFile:
        """Return the file at the path, or the one that was there if it has gone."""
        try:
            if seen and os.path.samestat(os.stat(self.path), os.fstat(seen.file.descriptor)):
                return seen.file
            return OpenFile(self.path)
        except (FileNotFoundError, PermissionError):
            if seen and not os.path.exists(self.path):
                return seen.file
            raise

    @contextmanager
    def _committing(self) -> Iterator[Change]:
        if self.readonly:
            raise PermissionError(
                errno.EACCES, "the index was opened with readonly=True", self.path
            )
        files.check_writable(self.path)
        with locked(self.path) as descriptor:
            file, last, _ = self._look()
            self._check_locked(descriptor, os.fstat(file.descriptor))
            out, appended = None, _Appended(file)
            if last.head:
                out = Appender(partial(header.write_at, descriptor), last.head.commit.end, appended)
                out.references.update((each.name, each) for each in last.references)
                _cut_off(descriptor, file)  # what a writer that died has left
            try:
                yield (change := Change(last.snapshot, out))
                if change.purge or change.snapshot is not last.snapshot:
                    self._commit(descriptor, last, change)
            except BaseException:
                appended.file = None
                with suppress(OSError, FormatError):
                    _cut_off(descriptor, file)
                raise

    def _commit(self, descriptor: int, last: Commit, change: Change) -> None:
        settings = last.settings or saving.settings_blob(change.snapshot.settings)
        self._check_locked(descriptor, os.stat(self.path))
        if change.purge or not (change.out and last.head):
            saving.write_file(self.path, change.snapshot, settings, purge=True)
        else:
            change.tidy()
            appended = saving.append_commit(change.out, change.snapshot, settings)
            header.publish(descriptor, last.head, appended)
            # The commit stands, even if the index has been closed or the file must stay larger.
            with suppress(OSError, MemoryError, ValueError):
                commit = self._look(change.snapshot.segments).commit
                if appended.end > 2 * commit.size + _SPARE_BYTES:
                    saving.write_file(self.path, commit.snapshot, settings, purge=False)

    def _check_locked(self, descriptor: int, status: os.stat_result) -> None:
        if not os.path.samestat(os.fstat(descriptor), status):
            raise FileNotFoundError(errno.ENOENT, "the index was moved or replaced", self.path)


def _check_succession(last: header.Head | None, head: header.Head | None) -> None:
    if last is None or head == last:
        return
    if head is None or head.identity != last.identity or head.generation <= last.generation:
        raise damaged("it was overwritten while it was open")


def _cut_off(descriptor: int, file: OpenFile) -> None:
    """Drop whatever follows the newest commit."""
    head = saving.read_head(file)
    if head and os.fstat(descriptor).st_size > head.commit.end:
        os.ftruncate(descriptor, head.commit.end)
