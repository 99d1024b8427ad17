"""Writing a file so that it appears whole or not at all, and only to those who should read it."""

from __future__ import annotations

import errno
import fcntl
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import BinaryIO

FilePath = str | os.PathLike[str]

_DRAFT_START, _DRAFT_END = ".tfidf-c-", ".tmp"
_MOST_LINKS = 40  # that Linux follows


@contextmanager
def replacing(
    path: FilePath, widest: int = 0o777, like: FilePath | None = None
) -> Iterator[BinaryIO]:
    """Open a draft that takes the place of ``path``, durably, if the block succeeds.

    It has the owner, group and permissions of the old file, or of ``like``, but none outside the
    mode ``widest``. It is under ``flock`` until the block ends. A device, a pipe or an open
    descriptor is just written to.
    """
    descriptor = descriptor_of(path)
    if descriptor is not None or (os.path.exists(path) and not os.path.isfile(path)):
        with open(path if descriptor is None else os.dup(descriptor), "wb") as stream:
            yield stream
        return
    check_writable(path)
    target = os.path.realpath(path)  # a link stays a link
    folder, like = os.path.dirname(target), like or target
    clear_drafts(folder)
    # Until it has the old file's permissions, it is private.
    with _draft(path, folder, 0o600 if os.path.exists(like) else 0o666 & widest) as file:
        with suppress(FileNotFoundError):
            _inherit(file, like, widest)
        yield file
        file.flush()
        os.fsync(file.fileno())
        os.replace(file.name, target)
    sync_folder(folder)


def check_writable(path: FilePath) -> None:
    """Refuse a read-only file, which a rename would replace, and root could write to."""
    if os.path.exists(path) and not (os.access(path, os.W_OK) and os.stat(path).st_mode & 0o222):
        raise PermissionError(errno.EACCES, "the file is read-only", os.fspath(path))


def sync_folder(folder: FilePath) -> None:
    """Make the names in a folder durable, if it can be read and its file system can do that."""
    with suppress(PermissionError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        except OSError as error:
            if error.errno not in (errno.EINVAL, errno.ENOTSUP):
                raise
        finally:
            os.close(descriptor)


def descriptor_of(path: FilePath) -> int | None:
    """Return the open descriptor that a name such as ``/dev/stdout`` stands for."""
    for _ in range(_MOST_LINKS):
        folder, name = os.path.split(path)
        if name.isdecimal() and os.path.realpath(folder) == os.path.realpath("/dev/fd"):
            return int(name)
        if not os.path.islink(path):
            break
        path = os.path.join(folder, os.readlink(path))
    return None


def widest_modes(path: FilePath, sources: Iterable[str]) -> Iterator[int]:
    """Yield for each source the widest mode at which ``path`` is no more readable than it.

    A folder that shuts people out of a source counts too, unless ``path`` is also in it.
    """
    target = os.path.realpath(path)
    home = os.path.dirname(target)
    if os.path.exists(target):
        group = os.stat(target).st_gid
    else:
        group = os.stat(home).st_gid if os.stat(home).st_mode & stat.S_ISGID else os.getegid()

    def allowed(gate: str, by_group: int, by_others: int) -> int:
        status = os.stat(gate)
        if status.st_mode & by_others:
            return 0o777
        return 0o770 if status.st_mode & by_group and status.st_gid == group else 0o700

    @cache
    def reached(folder: str) -> int:
        if os.path.join(home, "").startswith(os.path.join(folder, "")):
            return 0o777
        return allowed(folder, stat.S_IXGRP, stat.S_IXOTH) & reached(os.path.dirname(folder))

    for source in sources:
        if os.path.isfile(source):
            folder = os.path.dirname(os.path.realpath(source))
            yield allowed(source, stat.S_IRGRP, stat.S_IROTH) & reached(folder)
        else:
            yield 0o777


@contextmanager
def _draft(path: FilePath, folder: str, mode: int) -> Iterator[BinaryIO]:
    """Open a new hidden file, whose lock tells other saves that its writer is alive."""
    while True:
        name = os.path.join(folder, f"{_DRAFT_START}{os.urandom(8).hex()}{_DRAFT_END}")
        try:
            with open(name, "x+b", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                with suppress(OSError):  # where there are no locks, no draft is cleared either
                    fcntl.flock(file, fcntl.LOCK_EX)
                try:
                    if os.path.exists(name):  # or another save cleared it before it was locked
                        yield file
                        return
                finally:
                    with suppress(OSError):  # or a child that was forked meanwhile keeps the lock
                        fcntl.flock(file, fcntl.LOCK_UN)
        except OSError as error:
            if error.filename == name:
                raise OSError(error.errno, error.strerror, os.fspath(path)) from None
            raise
        finally:
            with suppress(OSError):
                os.unlink(name)


def clear_drafts(folder: str) -> None:
    """Remove what killed saves left behind, which may hold text that has since been deleted."""
    with suppress(OSError):
        for name in os.listdir(folder):
            if name.startswith(_DRAFT_START) and name.endswith(_DRAFT_END):
                with suppress(OSError), open(os.path.join(folder, name), "r+b") as draft:
                    fcntl.flock(draft, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    os.unlink(draft.name)


def _inherit(draft: BinaryIO, like: FilePath, widest: int) -> None:
    import shutil

    old = os.stat(like)
    for owner in (-1, old.st_uid):  # a member may give a file its group, and only root its owner
        with suppress(OSError):
            os.fchown(draft.fileno(), owner, old.st_gid)
    if os.fstat(draft.fileno()).st_gid != old.st_gid:
        widest &= 0o707 | (old.st_mode & 0o007) << 3  # another group gets no more than anyone
    if old.st_mode & 0o777 & ~widest:
        os.fchmod(draft.fileno(), old.st_mode & widest)
    else:
        shutil.copystat(like, draft.name)  # the mode, and on Linux the access control list
        os.utime(draft.name)
