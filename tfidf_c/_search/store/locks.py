"""Writers take turns through ``flock`` on the file itself, so the lock dies with its holder."""

from __future__ import annotations

import fcntl
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_holders: dict[int, int | None] = {}  # each descriptor that is open for a lock: the thread with it


def _forget_after_fork() -> None:
    """A child shares its parent's locks, and would keep them if the parent died."""
    for descriptor in _holders:
        nothing = os.open(os.devnull, os.O_RDONLY)
        os.dup2(nothing, descriptor, inheritable=False)
        os.close(nothing)
    _holders.clear()


os.register_at_fork(after_in_child=_forget_after_fork)


@contextmanager
def locked(path: str, flags: int = os.O_RDWR) -> Iterator[int]:
    """Open and lock whatever is at a path once the lock is free, and give its descriptor."""
    thread = threading.get_ident()
    while True:
        descriptor = os.open(path, flags)
        try:
            _holders[descriptor] = None
            mine = (held for held, holder in list(_holders.items()) if holder == thread)
            if any(os.path.sameopenfile(held, descriptor) for held in mine):
                raise RuntimeError(
                    f"this thread is already writing to {path} through another Index, so it "
                    "would wait for itself: use that one, or end its transaction first"
                )
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            _holders[descriptor] = thread
            if os.path.samestat(os.fstat(descriptor), os.stat(path)):  # or it has been replaced
                yield descriptor
                return
        finally:
            with suppress(OSError):  # closing would not do, if a fork has just copied it
                fcntl.flock(descriptor, fcntl.LOCK_UN)
            _holders.pop(descriptor, None)
            os.close(descriptor)
