"""How much of a job cannot use more cores, measured on however few there are."""

from __future__ import annotations

import inspect
import sys
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from typing import Any
from unittest import mock

from benchmarks.harness import threads
from tfidf_c._base import threads as pool
from tfidf_c._native.base import lib

THREADS = 16


def serial_share(job: Callable[[], object], repeats: int = 3) -> float:
    """Return the share of a job's CPU time, on 16 threads, that is serial or holds the GIL.

    Only the C core counts as parallel, inside the tasks of the pool, and less so where there are
    fewer tasks than threads. NumPy and other libraries count as serial, GIL or not.
    """
    with threads(THREADS):
        job()
        return min(_share(job) for _ in range(repeats))


def _share(job: Callable[[], object]) -> float:
    parallel: list[float] = []
    task, run = threading.local(), pool.run

    class TimedCore:
        def __getattr__(self, name: str) -> Any:
            if not inspect.isbuiltin(found := getattr(lib, name)):
                return found

            def timed(*arguments: Any) -> Any:
                start = time.thread_time()
                result = found(*arguments)
                task.in_core = getattr(task, "in_core", 0) + time.thread_time() - start
                return result

            setattr(self, name, timed)
            return timed

    def timed_run(work: Callable[[Any], Any], tasks: Iterable[Any], *rest: Any) -> list[Any]:
        if getattr(task, "is_running", False):
            return run(work, tasks, *rest)
        times: list[float] = []

        def timed_work(each: Any) -> Any:
            task.in_core, task.is_running = 0, True
            result = work(each)
            task.is_running = False
            times.append(task.in_core)
            return result

        results = run(timed_work, tasks, *rest)
        width = max(min(len(times), pool.get_threads()), 1)
        parallel.append(sum(times) * (1 - 1 / width) / (1 - 1 / THREADS))
        return results

    with ExitStack() as patches:
        patches.enter_context(mock.patch.object(pool, "run", timed_run))
        for name, module in list(sys.modules.items()):
            if name.startswith("tfidf_c._native.") and name[16] != "_" and hasattr(module, "lib"):
                patches.enter_context(mock.patch.object(module, "lib", TimedCore()))
        start = time.process_time()
        result = job()
        total = time.process_time() - start
    del result
    return 1 - sum(parallel) / total
