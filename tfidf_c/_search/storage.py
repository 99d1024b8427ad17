"""Where an index lives: in memory, or in a file that processes share."""

from __future__ import annotations

import dataclasses
import errno
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from typing import Any, NamedTuple

from tfidf_c._base import checks, files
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

KIND = "Index"  # the cloudpickles of 0.1 name this
_SPARE_BYTES = 2**16  # beyond twice what a file needs, or a small one would always be rewritten
_OVERWRITTEN = "it was cut short or overwritten while it was open"


class Storage:
    """In memory. ``origin`` is the file that it was loaded from, and that file's version then.

    A transaction is seen by its own thread alone, and may be nested.
    """

    def __init__(self, snapshot: Snapshot, origin: tuple[str, Any] | None = None) -> None:
        self._snapshot, self._origin = snapshot, origin
        self._changes: dict[tuple[int, int], Change] = {}  # by process and thread
        self._locks: dict[int, threading.Lock] = {}  # by process: a parent's may be held in a fork

    @staticmethod
    def loaded(path: str) -> Storage:
        file = OpenFile(path)
        with _naming(path):
            version = saving.version_of(file)
            commit = saving.read_commit(file, saving.read_head(file), Cache(), whole=True)
        return Storage(commit.snapshot, (os.path.realpath(path), commit.head or version))

    @staticmethod
    def unpickled(state: dict[str, Any]) -> Storage:
        if "path" in state:
            return FileStorage(**state)
        snapshot = saving.from_bytes(state["data"], state["analyzer"])
        return Storage(dataclasses.replace(snapshot, corpus=state["corpus"]))

    def pickled(self) -> dict[str, Any]:
        snapshot = self.snapshot()
        data = saving.to_bytes(snapshot, saving.settings_blob(snapshot.settings, False))
        return {"data": data, "analyzer": snapshot.settings.analyzer, "corpus": snapshot.corpus}

    def copy(self) -> Storage:
        return Storage(self.snapshot(), self._origin)

    def snapshot(self) -> Snapshot:
        if self._changes and (change := self._changes.get((os.getpid(), threading.get_ident()))):
            return change.snapshot
        return self._committed()

    def settings(self) -> IndexSettings:
        return self._snapshot.settings

    def described(self) -> str:
        return f"{self.snapshot().documents:,} documents"

    def close(self) -> None:
        pass

    def save(self, path: str) -> None:
        snapshot, target = self.snapshot(), os.path.realpath(path)
        settings = saving.settings_blob(snapshot.settings)
        version = self._origin[1] if self._origin and self._origin[0] == target else None
        is_there = os.path.isfile(path) and files.descriptor_of(path) is None
        files.check_writable(path)
        with locked(path) if is_there else nullcontext():
            if is_there and version and saving.version_of(OpenFile(path)) != version:
                raise ValueError(
                    f"{path} has changed since this index was loaded from it, and saving would "
                    "lose that change: use Index.open, with which several writers can share a file"
                )
            head = saving.write_file(path, snapshot, settings, purge=True)
        if version:
            self._origin = target, head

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

    def _committed(self) -> Snapshot:
        return self._snapshot

    @contextmanager
    def _committing(self) -> Iterator[Change]:
        """Shut other writers out, and commit the change if the block succeeds."""
        with self._locks.setdefault(os.getpid(), threading.Lock()):
            yield (change := Change(self._snapshot))
            if change.purge:
                change.snapshot = change.snapshot.purged(change.place)
            elif change.snapshot is not self._snapshot:
                change.tidy()
            self._snapshot = change.snapshot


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
    """In a file. The snapshot in memory is an empty one, whose settings outlast ``close``."""

    def __init__(self, path: str, readonly: bool, cache_size: int) -> None:
        self.path = path if path.startswith("/") else os.path.join(os.getcwd(), path)
        self.readonly, self.cache_size = readonly, cache_size
        self._cache: Cache | None = Cache(cache_size)
        self._seen: _Seen | None = None
        super().__init__(Snapshot(self._look().commit.snapshot.settings, self._cache))

    @staticmethod
    def opened(
        path: str, readonly: bool, cache_size: int, options: dict[str, Any], mode: int
    ) -> FileStorage:
        """If there is no file, make an empty index, unless another process is first."""
        try:
            return FileStorage(path, readonly, cache_size)
        except FileNotFoundError:
            if readonly:
                raise
        mode, settings = checks.whole_number("mode", mode, 0, 0o777), IndexSettings(**options)
        empty, described = Snapshot(settings, Cache()), saving.settings_blob(settings)
        with locked(os.path.dirname(os.path.realpath(path)), os.O_RDONLY):
            if not os.path.exists(path):
                saving.write_file(path, empty, described, purge=False, mode=mode)
        return FileStorage(path, readonly, cache_size)

    def pickled(self) -> dict[str, Any]:
        return {"path": self.path, "readonly": self.readonly, "cache_size": self.cache_size}

    def copy(self) -> Storage:
        return FileStorage(**self.pickled())

    def settings(self) -> IndexSettings:
        return (self.snapshot() if self._cache else self._snapshot).settings

    def described(self) -> str:
        if self._cache is None:
            return f"{self.path!r}, closed"
        return f"{super().described()} in {self.path!r}"

    def close(self) -> None:
        if seen := self._seen:
            seen.commit.snapshot.cache.forget_postings()  # hits may keep the cache
            self._snapshot = Snapshot(seen.commit.snapshot.settings, Cache())
        self._seen = self._cache = None

    def save(self, path: str) -> None:
        if os.path.realpath(path) != os.path.realpath(self.path):
            return super().save(path)
        with self.changing() as change:
            change.purge = True

    def _committed(self) -> Snapshot:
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
            if last and is_same and head and head == last.head and head.commit.end <= file.size:
                commit = last
            else:
                commit = saving.read_commit(file, head, cache, last=last, made=made)
        is_settled = head is None or status.st_size == head.commit.end
        marks = status.st_ino, status.st_size, status.st_mtime_ns
        self._seen = seen = _Seen(file, commit, marks if is_settled else None)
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
                write = partial(self._append, descriptor, file, last)
                out = Appender(write, last.head.commit.end, appended)
                out.references.update((each.name, each) for each in last.references)
                _cut_off(descriptor, file)  # what a writer that died has left
            try:
                yield (change := Change(last.snapshot, out))
                if change.purge or change.snapshot is not last.snapshot:
                    self._check_untouched(file, last, out.end if out else 0)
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

    def _append(self, descriptor: int, file: OpenFile, last: Commit, data: Any, end: int) -> None:
        self._check_untouched(file, last, end)
        header.write_at(descriptor, data, end)

    def _check_untouched(self, file: OpenFile, last: Commit, end: int) -> None:
        """The lock keeps out other writers, but not a copy over the file."""
        with _naming(self.path):
            if file.size < end or saving.read_head(file) != last.head:
                raise damaged(_OVERWRITTEN)

    def _check_locked(self, descriptor: int, status: os.stat_result) -> None:
        if not os.path.samestat(os.fstat(descriptor), status):
            raise FileNotFoundError(errno.ENOENT, "the index was moved or replaced", self.path)


class _naming:
    """Puts a path before what a ``FormatError`` in the block says."""

    def __init__(self, path: str) -> None:
        self._path = path

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if isinstance(error, FormatError):
            raise type(error)(f"{self._path}: {error}") from None


def _check_succession(last: header.Head | None, head: header.Head | None) -> None:
    if last is None or head == last:
        return
    if head is None or head.identity != last.identity or head.generation <= last.generation:
        raise damaged(_OVERWRITTEN)


def _cut_off(descriptor: int, file: OpenFile) -> None:
    """Drop whatever follows the newest commit."""
    head = saving.read_head(file)
    if head and os.fstat(descriptor).st_size > head.commit.end:
        os.ftruncate(descriptor, head.commit.end)
