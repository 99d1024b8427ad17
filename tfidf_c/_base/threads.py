"""The one thread pool, and so the one home of Ctrl-C and progress."""

from __future__ import annotations

import math
import os
import queue
import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Generic, TypeVar

from tfidf_c._base import checks

Task = TypeVar("Task")
Result = TypeVar("Result")
Progress = Callable[[int, int | None], object]

MOST_THREADS = 256
_TASKS_AHEAD = 3  # per helper: enough that none waits while the caller works, and no more held

_chosen: int | None = None
_alone = ContextVar("alone", default=False)


class _Pool:
    """All calls share it. A caller that finds the helpers busy does its own work.

    A ``ThreadPoolExecutor`` would hold the GIL for a twentieth of a fit on 16 threads.
    """

    def __init__(self, size: int) -> None:
        self._size, self._unstarted = size, list(range(size, 0, -1))
        self._calls: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        weakref.finalize(self, self._calls.put, None).atexit = False

    def ask(self, call: Callable[[], None], helpers: int) -> None:
        """Have a helper make a call, if one comes to it. The caller has work for ``helpers``."""
        if self._size - len(self._unstarted) < min(helpers, self._size):
            self._start_one()
        if len(self._unstarted) < self._size:
            self._calls.put(call)

    def _start_one(self) -> None:
        try:
            number = self._unstarted.pop()
            threading.Thread(None, _serve, f"tfidf-c_{number}", [self._calls], daemon=True).start()
        except IndexError:  # another caller has just started the last
            pass
        except RuntimeError:  # the interpreter is exiting, or may start no more threads
            self._unstarted.append(number)


def _serve(calls: queue.SimpleQueue[Callable[[], None] | None]) -> None:
    while call := calls.get():
        call()
        del call
    calls.put(None)  # for the next helper


_pool = lru_cache(maxsize=1)(_Pool)
os.register_at_fork(after_in_child=_pool.cache_clear)


def set_threads(n: int | None) -> None:
    """Use ``n`` threads from now on. Results never depend on the number.

    None goes back to the default: ``TFIDF_C_THREADS``, else ``OMP_NUM_THREADS``, else the
    usable cores, within a container's CPU quota.
    """
    global _chosen
    _chosen = None if n is None else checks.whole_number("n", n, 1, MOST_THREADS)


def get_threads() -> int:
    """Return the number of threads that long calls use."""
    if _alone.get():
        return 1
    if _chosen is not None:
        return _chosen
    for name in ("TFIDF_C_THREADS", "OMP_NUM_THREADS"):
        setting = os.environ.get(name, "").split(",")[0].strip()
        if setting.isdecimal() and int(setting):
            return min(int(setting), MOST_THREADS)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _cpu_quota(), MOST_THREADS)


@lru_cache(maxsize=1)
def _cpu_quota(root: Path = Path("/")) -> int:
    """Return the CPUs that Linux's control groups allow, as a container's limit does."""
    allowed = MOST_THREADS
    for membership in _words(root / "proc/self/cgroup"):
        _, controllers, group = f"{membership}::".split(":")[:3]
        if controllers and "cpu" not in controllers.split(","):
            continue
        # Version 2 has no controller's name and one file; version 1 has two. A group is bound by
        # its ancestors, and a container sees its own group as the root.
        names = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)
        own = Path(group.lstrip("/"))
        for level in (own, *own.parents):
            folder = root / "sys/fs/cgroup" / controllers / level
            limit = [word for name in names for word in _words(folder / name)]
            if len(limit) == 2 and all(word.isdecimal() for word in limit):  # not "max" or -1
                allowed = min(allowed, math.ceil(int(limit[0]) / int(limit[1])))
    return allowed


def _words(path: Path) -> list[str]:
    try:
        return os.fsdecode(path.read_bytes()).split()
    except OSError:
        return []


@contextmanager
def alone() -> Iterator[None]:
    """Keep this thread's calls on it, where another scheduler already fills the cores."""
    token = _alone.set(True)
    try:
        yield
    finally:
        _alone.reset(token)


def run(
    work: Callable[[Task], Result],
    tasks: Iterable[Task],
    finished: Callable[[Result], object] | None = None,
) -> list[Result]:
    """Return ``work(task)`` for each task, in order, computed on all threads.

    ``tasks`` is read a little ahead of the work, and ``finished`` is told of each result in
    order; both happen on the caller's thread, which works too. A lone task uses no other thread.
    Ctrl-C is noticed between tasks, so keep each well under a second. However the call ends, no
    task is still running.
    """
    tasks = iter(tasks)
    first = list(islice(tasks, 2))
    job = _Job(work, finished, get_threads() - 1 if len(first) > 1 else 0)
    try:
        for number, task in enumerate(chain(_drain(first), tasks)):
            job.add(number, task)
        return job.finish()
    finally:
        job.stop()
        job.forget()


def _drain(items: list[Task]) -> Iterable[Task]:
    while items:
        yield items.pop(0)


class PerThread(Generic[Result]):
    """Scratch space for the tasks of a call: one object for each thread that asks."""

    def __init__(self, make: Callable[[], Result]) -> None:
        self._make = make
        self._made: dict[int, Result] = {}

    def get(self) -> Result:
        thread = threading.get_ident()
        if thread not in self._made:
            self._made[thread] = self._make()
        return self._made[thread]

    def all(self) -> list[Result]:
        return list(self._made.values())


class _Job(Generic[Task, Result]):
    def __init__(
        self,
        work: Callable[[Task], Result],
        finished: Callable[[Result], object] | None,
        most_helpers: int,
    ) -> None:
        self._work = work
        self._finished = finished
        self._most_helpers = most_helpers
        self._waiting: deque[tuple[int, Task]] = deque()
        self._helping: set[threading.Lock] = set()  # each is held by a helper
        self._done: dict[int, Result] = {}
        self._errors: dict[int, BaseException] = {}
        self._results: list[Result] = []

    def add(self, number: int, task: Task) -> None:
        self._waiting.append((number, task))
        if self._most_helpers:
            _pool(self._most_helpers).ask(self._help, number + 1)
        if len(self._waiting) > _TASKS_AHEAD * self._most_helpers:
            self._work_on_one(catching=Exception)
            self._collect()

    def finish(self) -> list[Result]:
        while self._work_on_one(catching=Exception):
            self._collect()
        self.stop()
        self._collect()
        return self._results

    def stop(self) -> None:
        self._waiting.clear()
        for helping in self._helping.copy():  # a helper that comes later finds no task
            with helping:
                pass

    def forget(self) -> None:
        """Let go of everything: the pool may hold the job for a while."""
        del self._work, self._finished, self._results
        self._done.clear()
        self._errors.clear()

    def _help(self) -> None:
        helping = threading.Lock()
        with helping:
            self._helping.add(helping)
            while not self._errors and self._work_on_one(catching=BaseException):
                pass
            self._helping.remove(helping)

    def _work_on_one(self, catching: type[BaseException]) -> bool:
        try:
            number, task = self._waiting.popleft()
        except IndexError:
            return False
        try:
            self._done[number] = self._work(task)
        except catching as error:
            self._errors[number] = error
        return True

    def _collect(self) -> None:
        if self._errors:
            self.stop()  # then every earlier task has ended, and the first error is the same always
            try:
                raise self._errors[min(self._errors)]
            finally:
                self._errors.clear()  # or the traceback's cycle would hold the call's memory
        while len(self._results) in self._done:
            self._results.append(self._done.pop(len(self._results)))
            if self._finished:
                self._finished(self._results[-1])
