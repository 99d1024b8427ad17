"""The one thread pool, and so the one home of Ctrl-C and progress."""

from __future__ import annotations

import math
import os
import queue
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from tfidf_c._base import checks

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

Task = TypeVar("Task")
Result = TypeVar("Result")
Progress = Callable[[int, int | None], object]

MOST_THREADS = 256
_TASKS_AHEAD = 3  # per helper: enough that none waits while the caller works, and no more held

_chosen: int | None = None
_alone = ContextVar("alone", default=False)


@lru_cache(maxsize=1)
def _pool(helpers: int) -> ThreadPoolExecutor:
    """All calls share it. A caller that finds the helpers busy does its own work."""
    from concurrent.futures import ThreadPoolExecutor  # slow to import, and a search needs none

    return ThreadPoolExecutor(helpers, "tfidf-c")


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
        vars(job).clear()  # the pool's queue holds a cancelled helper, and so the job, for a while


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
        self._helpers: list[Future[None]] = []
        self._waiting: queue.SimpleQueue[tuple[int, Task] | None] = queue.SimpleQueue()
        self._done: dict[int, Result] = {}
        self._errors: dict[int, BaseException] = {}
        self._results: list[Result] = []

    def add(self, number: int, task: Task) -> None:
        self._waiting.put((number, task))
        if len(self._helpers) < self._most_helpers:
            try:
                self._helpers.append(_pool(self._most_helpers).submit(self._help))
            except RuntimeError:  # the interpreter is exiting, or may start no more threads
                self._most_helpers = len(self._helpers)
        if self._waiting.qsize() > _TASKS_AHEAD * self._most_helpers:
            self._work_on_one()

    def finish(self) -> list[Result]:
        while self._work_on_one():
            pass
        self.stop()
        self._collect()
        return self._results

    def stop(self) -> None:
        while self._take():
            pass
        for _ in range(len(self._helpers) + 1):  # one more, for a helper that Ctrl-C left unlisted
            self._waiting.put(None)
        for helper in self._helpers:
            if not helper.cancel():
                helper.result()
        self._helpers.clear()

    def _take(self) -> tuple[int, Task] | None:
        try:
            return self._waiting.get_nowait()
        except queue.Empty:
            return None

    def _work_on_one(self) -> bool:
        if taken := self._take():
            self._attempt(*taken, catching=Exception)
        self._collect()
        return taken is not None

    def _help(self) -> None:
        while not self._errors and (taken := self._waiting.get()):
            self._attempt(*taken, catching=BaseException)

    def _attempt(self, number: int, task: Task, catching: type[BaseException]) -> None:
        try:
            self._done[number] = self._work(task)
        except catching as error:
            self._errors[number] = error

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
